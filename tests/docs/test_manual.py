"""The manual describes the product as it is."""

import base64
import re
import sys
from datetime import UTC, datetime
from decimal import Decimal
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML
from standardwebhooks import Webhook

from tests.docs.examples import PAGES, ROOT, blocks
from tests.shop import owner
from tiergate import reference
from tiergate.config import load
from tiergate.config.problems import models_in
from tiergate.config.schema import AssistantConfig, Config
from tiergate.testing.model import use

WEBHOOK_SECRET = "whsec_" + base64.b64encode(b"k" * 32).decode()


def test_the_reference_is_what_the_code_says():
    stored = {path.name: path.read_text() for path in (ROOT / "docs/reference").iterdir()}
    assert stored == reference.pages(), "Run `python -m tiergate.reference docs/reference`."


def test_every_setting_is_described():
    def undescribed(model):
        for name, field in model.model_fields.items():
            yield from [] if field.description else [f"{model.__name__}.{name}"]
            for inner in models_in(field.annotation):
                yield from undescribed(inner)

    assert list(undescribed(Config)) == []


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme] == []


def config_examples():
    for page in PAGES:
        for number, block in enumerate(blocks(page, "yaml"), 1):
            data = YAML(typ="safe").load(block)
            keys = data.keys() if isinstance(data, dict) else {None}
            # Scenarios, and connections that need files or servers of their own, run in their own areas' tests.
            if (
                keys <= AssistantConfig.model_fields.keys() | Config.model_fields.keys()
                and "connections:" not in block
            ):
                yield pytest.param(block, data, id=f"{page.stem}-{number}")


@pytest.mark.parametrize(("block", "data"), list(config_examples()))
def test_every_config_example_loads(write_config, block, data):
    variables = {name: f"{name}-{'x' * 32}" for name in re.findall(r"\$\{(\w+)", block)}
    variables |= {name: WEBHOOK_SECRET for name in variables if "WEBHOOK" in name}
    variables |= {name: "AC" + "0" * 32 for name in variables if name.endswith("_SID")}
    variables |= {name: "https://calendar.example.com/a.ics" for name in variables if "CALENDAR" in name}
    if "provider" not in data.get("whatsapp", {"provider": None}):
        data["whatsapp"] |= YAML(typ="safe").load(blocks("docs/whatsapp.md", "yaml")[1])["whatsapp"]
        variables |= dict.fromkeys(("META_ACCESS_TOKEN", "META_APP_SECRET", "META_VERIFY_TOKEN"), "dummy")
    own = {key: data.pop(key) for key in data.keys() & AssistantConfig.model_fields.keys() - {"model"}}
    for assistant in data.get("assistants", {}).values():
        for key, value in {"name": "Shop", "scopes": ["*"], "owners": [{"name": "Ana"}]}.items():
            assistant.setdefault(key, value)
    assert load(write_config(top=data, **own), variables).gateway.assistants


async def test_the_example_capabilities_run(start, tmp_path, monkeypatch):
    async def repairs_of(site_id):
        return [{"id": f"r-{site_id}", "price": 10, "parts_cost": 4}]

    async def paid(repair_id):
        return Decimal(10)

    async def refund(repair_id, amount, key):
        return amount

    monkeypatch.setitem(
        sys.modules, "workshop", SimpleNamespace(repairs_of=repairs_of, paid=paid, refund=refund)
    )
    (tmp_path / "tools.py").write_text(blocks("docs/capabilities.md", "python")[0])
    shop = await start(capabilities=["tools.py"])
    shop.model.script(use("my_repairs"))
    await (await shop.visitor("7")).say("My repairs?")
    assert shop.model.requests[-1].results[0].json["data"] == [{"id": "r-7", "price": "10"}]

    shop.model.script(use("repairs_refund", repair_id="r-7", amount=11))
    ana = await owner(shop)
    asked = await ana.say("Refund it")
    assert "Refund 11 of r-7" in asked.text
    assert "more than was paid" in (await ana.answer(asked.confirmation)).text


def test_the_example_receiver_verifies_a_delivery():
    example, moment = {}, datetime.now(UTC)
    exec(blocks("docs/webhooks.md", "python")[0], example)
    signature = Webhook(WEBHOOK_SECRET).sign("evt_1", moment, '{"type":"x"}')
    headers = {
        "webhook-id": "evt_1",
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": signature,
    }
    assert example["read_event"](WEBHOOK_SECRET, b'{"type":"x"}', headers) == {"type": "x"}
