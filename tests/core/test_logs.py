import json
import logging

import structlog

from tests.core import world
from tests.shop import SECRET
from tiergate.operations.logs import configure_logs
from tiergate.testing.model import use


async def test_a_log_names_a_fault_but_holds_no_secret_and_nothing_that_was_written(
    shop, capsys, request, monkeypatch
):
    monkeypatch.setattr(logging.root, "handlers", [])
    request.addfinalizer(structlog.reset_defaults)
    configure_logs(shop.gateway)
    written = "my private words"

    async def explode():
        raise KeyError(written)

    world.hooks["parts_search"] = explode
    shop.model.script(use("parts_search", query=written))
    await (await shop.visitor()).say(written)
    logging.getLogger("a.library").warning("GET /?key=%s", SECRET)

    fault, library = map(json.loads, capsys.readouterr().err.splitlines())
    assert (fault["event"], fault["capability"]) == ("capability_failed", "parts_search")
    assert fault["exception"].endswith("KeyError")
    assert written not in str(fault)
    assert library["event"] == "GET /?key=[secret]"
