from datetime import UTC, datetime
from pathlib import Path

import click

from tiergate.cli.common import config_option, database_errors, load_gateway, warn_of_tables


@click.command("backup")
@config_option
@click.argument("destination", type=click.Path(), required=False)
def command(config: Path, destination: str | None) -> None:
    """Copy the database to one file. Safe while serving.

    DESTINATION is a new file, or a folder to put a dated one in. It defaults to `backups/` beside the config.
    """
    from tiergate.operations.backups import back_up

    database = load_gateway(config).settings.database_url
    path = Path(destination) if destination else config.parent / "backups"
    if not destination or destination.endswith("/") or path.is_dir():
        path /= f"tiergate-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.db"
    with database_errors():
        warn_of_tables(back_up(database, path))
    click.echo(path)
