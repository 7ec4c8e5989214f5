"""Times `tiergate import`, and a chat that goes on meanwhile with a server on the same database.

python -m benchmarks.imports [--kind contacts|products|appointments|balances] [--rows 100000] [--full] [--xlsx]
    [--file PATH] [--upload] [--database URL]

Without --kind it times all four, each as an assistant of its own.
"""

import asyncio
import os
import random
import sys
import tempfile
import time
from argparse import Namespace
from pathlib import Path

from assistants.capabilities import imports
from benchmarks import business, sheets
from tiergate.testing.sandbox import Sandbox, sandbox


def write_sheet(options: Namespace, kind: str, folder: str) -> Path:
    rows = sheets.KINDS[kind](options.rows, options.full)
    path, write = Path(folder, "rows"), imports.to_xlsx if options.xlsx else imports.to_csv
    path.write_bytes(write(list(rows[0]), (list(row.values()) for row in rows)))
    return path


def cpu_seconds(options: Namespace) -> float:
    """Of the process that imports: the command with its start-up, or else the server with its chats."""
    times = os.times()
    return times.user + times.system if options.upload else times.children_user + times.children_system


async def chat_during(shop: Sandbox, work: asyncio.Future[None]) -> list[float]:
    seconds: list[float] = []
    while not work.done() or len(seconds) < 2:
        visitor, started = await shop.visitor(), time.perf_counter()
        assert (await visitor.say("¿Hacen envíos?")).text
        seconds.append(time.perf_counter() - started)
        # At a steady pace they would fall in step with the batches, and always find a gap.
        await asyncio.wait([work], timeout=random.uniform(0.05, 0.45))
    return seconds


async def main(options: Namespace, kind: str, folder: str) -> None:
    config, database = business.write_config(folder, options.database, kind)
    sheet = options.file or write_sheet(options, kind, folder)
    async with sandbox(config, scripted=False, database=database) as shop:

        async def load() -> None:
            if options.upload:
                importer = imports.importers_of(shop.assistant)[kind]
                assert (await imports.load(shop.assistant, importer, sheet.read_bytes(), {})).is_loaded
            else:
                command = (Path(sys.executable).with_name("tiergate"), "import", "-c", config, kind, kind)
                assert await (await asyncio.create_subprocess_exec(*command, sheet)).wait() == 0

        await (await shop.visitor()).say("Hola")  # A server's first reply is slow, import or not.
        for label in ("import", "repeat"):
            started, cpu = time.perf_counter(), cpu_seconds(options)
            seconds = await chat_during(shop, work := asyncio.ensure_future(load()))
            await work
            elapsed, cpu = time.perf_counter() - started, cpu_seconds(options) - cpu
            print(f"  {label}: {elapsed:.1f} s ({cpu:.1f} s of CPU); replies: {business.spread(seconds)}")


if __name__ == "__main__":
    arguments = business.parser(__doc__)
    arguments.add_argument("--kind", choices=list(sheets.KINDS))
    arguments.add_argument("--rows", type=int, default=100_000)
    arguments.add_argument("--full", action="store_true", help="More columns, with accents and gaps.")
    arguments.add_argument("--xlsx", action="store_true")
    arguments.add_argument("--file", type=Path, help="A spreadsheet of your own, of the --kind.")
    arguments.add_argument("--upload", action="store_true", help="Load inside the server, as the panel does.")
    given = arguments.parse_args()
    for each in [given.kind] if given.kind else sheets.KINDS:
        with tempfile.TemporaryDirectory() as temporary:
            asyncio.run(main(given, each, temporary))
