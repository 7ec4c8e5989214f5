from pathlib import Path
from typing import TYPE_CHECKING

import click

from tiergate.cli.common import config_option, with_assistant

if TYPE_CHECKING:
    from assistants.capabilities.imports.export import Exported
    from gateway.assistant import Assistant


@click.command("export")
@config_option
@click.argument("assistant")
@click.argument("kind")
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
def command(config: Path, assistant: str, kind: str, path: Path) -> None:
    """Write a spreadsheet, with the headers that an import reads.

    KIND is contacts, products, appointments or balances. PATH is a new file that ends in .xlsx or .csv.
    """
    from assistants.capabilities.imports import importers_of, settled, to_csv, to_xlsx
    from gateway.settings import closest

    write = {".xlsx": to_xlsx, ".csv": to_csv}.get(path.suffix.lower())
    if write is None:
        raise click.UsageError("End the file's name in .xlsx or .csv.")

    async def read(it: "Assistant") -> "Exported":
        if kind not in (importers := importers_of(it)):
            raise click.UsageError(closest(kind, importers, "kind"))
        await settled(it)
        return await it.read(importers[kind].export)

    headers, rows = with_assistant(config, assistant, read)
    content = write(headers, rows)
    try:
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise click.ClickException(f"{path}: {error.strerror}.") from None
    click.echo(f"Wrote {len(rows)} rows to {path}.")
