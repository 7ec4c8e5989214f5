"""Runs an outside checker against a gateway of its own on loopback. Each takes minutes, so neither is in the suite.

python -m tests.api.checkers rest [--database URL] [-- schemathesis options]   # needs `schemathesis` on PATH
python -m tests.api.checkers mcp                       # needs `conformance` 0.2 on PATH, and Node 22
"""

import argparse
import asyncio
import json
import sys
import tempfile
from copy import deepcopy
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from gateway.clock import now
from gateway.executor.audit import audit
from gateway.ids import new_id
from tests.api.programs import key_for
from tests.shop import config_of
from tiergate.operations.logs import configure_logs
from tiergate.testing.sandbox import sandbox

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# The others need the suite's own fixture tools, prompts or resources.
SCENARIOS = {
    "2025-06-18": ["server-initialize", "ping", "tools-list"],
    "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
    "2026-07-28": ["tools-list", "dns-rebinding-protection", "http-header-validation"],
}


async def fill(shop):
    """Makes a record of each kind. Returns what names them, by parameter, or by domain for a plain `id`."""

    async def made(name, /, **arguments):
        data = await shop.data(name, **arguments)
        return data.get("id") or next(each["id"] for each in data.values() if isinstance(each, dict))

    day = (now() + timedelta(days=3)).date().isoformat()
    await shop.data("inventory_create", name="Bell", price=10, sku="BELL", stock=10_000)
    await shop.data(
        "appointments_set_hours",
        **dict.fromkeys(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "09:00-18:00"),
    )
    await shop.data("appointments_save_service", name="Tuning", minutes=30, price=20)
    contacts = [
        await made("contacts_upsert", name=f"Customer {n}", email=f"c{n}@example.com") for n in range(12)
    ]
    sale = {"items": [{"item": "BELL", "quantity": 5}], "contact_id": contacts[0]}
    orders = [await made("orders_create", **sale) for _ in range(8)]
    payments = [await made("payments_record", method="cash", order_id=each, amount=20) for each in orders[:4]]
    booking = {"service": "Tuning", "date": day, "contact_id": contacts[0]}
    return {
        **dict.fromkeys(("contacts", "contact_id", "into_id"), contacts),
        **dict.fromkeys(("payments", "payment_id"), payments),
        "order_id": orders,
        "item": ["BELL"],
        "service": ["Tuning"],
        "role": ["manager"],
        "scopes": [["orders:read"]],
        "date": [day],
        "amount": [1, 2.5],
        "phone": ["+54 9 11 5550 0111"],
        "email": ["new@example.com"],
        "time": ["09:00", "09:30", "16:00", "16:30", "17:00"],
        "appointments": [await made("appointments_create", **booking, time=f"{n}:00") for n in range(10, 16)],
        "tasks": [await made("tasks_create", subject="Call back")],
        "knowledge": [await made("knowledge_add", name="Returns", text="Within 30 days.")],
        "team": [await made("team_add", name="Marta", role="manager")],
        "apikeys": [(await key_for(shop, "*")).id],
    }


def aim(schema, known, domain):
    """Random ids would find nothing, and leave every success unchecked."""
    for name, each in schema.get("properties", {}).items():
        if values := known.get(domain if name == "id" else name):
            schema["properties"][name] = {"enum": values}
        aim(each.get("items", {}), known, domain)


def relay(shop, admin):
    """Adds the credential, which the MCP suite cannot send, and a fresh idempotency key where there is none."""

    async def forward(request):
        headers = request.headers.copy()
        headers["Authorization"] = f"Bearer {admin.token}"
        headers.setdefault("Idempotency-Key", new_id("key"))
        # The fuzzer reuses the ids that it has seen, and would revoke its own key.
        body = (await request.read()).replace(admin.id.encode(), new_id("crd").encode())
        async with shop.http.request(request.method, request.raw_path, headers=headers, data=body) as answer:
            return web.Response(
                status=answer.status, body=await answer.read(), content_type=answer.content_type
            )

    return RawTestServer(forward)


async def check_rest(shop, admin, url, folder, options):
    """First as published. Then with real ids and no random headers, so that commands succeed too."""
    known, published = await fill(shop), (await admin.send("GET", "/api/shop/openapi.json")).body
    aimed, ends = deepcopy(published), []
    for operation in (path["post"] for path in aimed["paths"].values()):
        operation["parameters"] = []
        aim(operation["requestBody"]["content"]["application/json"]["schema"], known, operation["tags"][0])
    for document, mode in ((published, "all"), (aimed, "positive")):
        Path(folder, "openapi.json").write_text(json.dumps(document))
        target = [
            "openapi.json",
            "--url",
            f"{url}/api/shop",
            "--mode",
            mode,
            "--checks",
            CHECKS,
            "--seed",
            "1",
        ]
        ends.append(await run(folder, "schemathesis", "run", *target, *options))
    succeeded = sa.select(audit.c.capability).where(audit.c.origin == "api", audit.c.outcome == "ok")
    never = await admin.names() - await shop.assistant.read(lambda db: set(db.run(succeeded).scalars()))
    sys.stdout.write(f"Never succeeded, so their results were not checked: {', '.join(sorted(never))}\n")
    return max(ends)


async def check_mcp(shop, admin, url, folder, options):
    command = ["conformance", "server", "--url", f"{url}/mcp/shop", *options]
    ends = [
        await run(folder, *command, "--scenario", scenario, "--spec-version", revision)
        for revision, scenarios in SCENARIOS.items()
        for scenario in scenarios
    ]
    return max(ends)


async def run(folder, *command):
    return await (await asyncio.create_subprocess_exec(*command, cwd=folder)).wait()


async def main(arguments, folder):
    config = Path(folder, "tiergate.yaml")
    config.write_text(json.dumps(config_of({"limits": {"calls_per_minute": 10**6}})))
    async with sandbox(config, scripted=False, database=arguments.database) as shop:
        configure_logs(shop.gateway)
        admin = await key_for(shop, "*", tier="owner", unattended=True)
        check = check_rest if arguments.entrance == "rest" else check_mcp
        async with relay(shop, admin) as server:
            return await check(shop, admin, server.make_url("").origin(), folder, arguments.options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("entrance", choices=["rest", "mcp"])
    parser.add_argument("--database", help="The URL of an empty PostgreSQL database.")
    parser.add_argument("options", nargs="*", help="Passed on to the checker.")
    with tempfile.TemporaryDirectory() as folder:
        raise SystemExit(asyncio.run(main(parser.parse_intermixed_args(), folder)))
