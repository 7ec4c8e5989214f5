from pathlib import Path

import click

from tiergate.cli.common import config_option, database_errors, load_gateway, warn_of_tables


@click.command("restore")
@config_option
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(config: Path, file: Path) -> None:
    """Load a backup, or move from SQLite to PostgreSQL.

    FILE is a backup, or the SQLite database of a stopped server. It is copied into the config's database, which
    must be empty.
    """
    from tiergate.operations.backups import restore

    database = load_gateway(config).settings.database_url
    with database_errors():
        copied = restore(file, database)
    warn_of_tables(copied.left_out)
    click.echo(f"Copied {copied.rows} rows into {database.render_as_string()}.")
