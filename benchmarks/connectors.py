"""Times the HTTP connector: loading an OpenAPI document, and a query whose answer is a list of records.

python -m benchmarks.connectors --operations 10 1000 --records 1 20000
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import orjson
from aiohttp import web
from aiohttp.test_utils import TestServer
from ruamel.yaml import YAML

from assistants.connectors.http.openapi import OpenApi
from tiergate.testing.sandbox import sandbox


def time_document(folder: Path, operations: int) -> None:
    def item(number: int) -> dict[str, Any]:
        fields = {f"field{each}": {"type": "string", "description": "A field."} for each in range(10)}
        content = {"application/json": {"schema": {"type": "object", "properties": fields}}}
        return {"get": {"operationId": f"get{number}", "responses": {"200": {"content": content}}}}

    document = {"openapi": "3.1.0", "paths": {f"/things{each}": item(each) for each in range(operations)}}
    (folder / "api.json").write_bytes(orjson.dumps(document))
    YAML(typ="safe").dump(document, folder / "api.yaml")
    for path in (folder / "api.json", folder / "api.yaml"):
        started = time.process_time()
        OpenApi(path)
        spent = time.process_time() - started
        print(
            f"{path.name}, {operations} operations, {path.stat().st_size // 1024} KB: {spent * 1000:.0f} ms CPU"
        )


async def time_query(folder: Path, records: int, calls: int) -> None:
    body = orjson.dumps([{"id": each, "status": "shipped", "note": "x" * 100} for each in range(records)])

    async def answer(_: web.Request) -> web.Response:
        return web.Response(body=body)

    app = web.Application()
    app.router.add_get("/orders", answer)
    async with TestServer(app) as api:
        orders = {"description": "Orders.", "request": "GET /orders", "returns": ["id", "status"]}
        erp = {"connector": "http", "base_url": str(api.make_url("")), "capabilities": {"erp_orders": orders}}
        shop = {"name": "Shop", "scopes": ["*"], "owners": [{"name": "Ana"}], "connections": {"erp": erp}}
        (folder / "tiergate.yaml").write_bytes(
            orjson.dumps({"secret": "s" * 32, "assistants": {"shop": shop}})
        )
        async with sandbox(folder / "tiergate.yaml") as gateway:
            spent = []
            for _ in range(calls):
                started = time.process_time()
                await gateway.data("erp_orders")
                spent.append(time.process_time() - started)
    print(f"query, {records} records, {len(body) // 1024} KB: {statistics.median(spent) * 1000:.1f} ms CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, nargs="+", default=[10, 1000])
    parser.add_argument("--records", type=int, nargs="+", default=[1, 20_000])
    parser.add_argument("--calls", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for size in options.operations:
            time_document(Path(folder), size)
        for size in options.records:
            asyncio.run(time_query(Path(folder), size, options.calls))
