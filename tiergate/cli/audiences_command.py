from pathlib import Path
from typing import TYPE_CHECKING

import click

from tiergate.cli.common import config_errors, config_option, load_gateway

if TYPE_CHECKING:
    from gateway.runtime import Gateway

FILE = click.Path(path_type=Path, dir_okay=False)


@click.command("audiences")
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print {assistant: {tier: [names]}}.")
@click.option("--write", type=FILE, help="Write a lock file of what each tier and role can reach.")
@click.option("--check", type=FILE, help="Fail if anything has opened since that lock file was written.")
def command(config: Path, as_json: bool, write: Path | None, check: Path | None) -> None:
    """Who sees what, and why."""
    import orjson
    from rich.console import Console

    from gateway.policy import Tier
    from tiergate.audiences import lock, reach, report

    if sum(map(bool, (as_json, write, check))) > 1:
        raise click.UsageError("Use one of --json, --write and --check.")
    gateway = load_gateway(config, warns=True)
    if check:
        require_nothing_opened(gateway, check)
        click.echo(f"Nothing has opened since {check} was written.")
    elif write:
        try:
            write.write_text(lock.text_of(gateway), encoding="utf-8")
        except OSError as error:
            raise click.FileError(str(write), error.strerror) from None
        is_checked = write.resolve() == gateway.settings.audiences_lock.resolve()
        click.echo(
            f"Wrote {write}."
            + ("" if is_checked else " Name it under `audiences_lock` for `serve` to check it.")
        )
    elif as_json:
        tools = {
            id: {tier.value: list(each.toolset(reach.audiences(each)[tier]).tools) for tier in Tier}
            for id, each in gateway.assistants.items()
        }
        click.echo(orjson.dumps(tools, option=orjson.OPT_INDENT_2))
    else:
        for assistant in gateway.assistants.values():
            report.print_report(Console(), assistant)


def require_nothing_opened(gateway: "Gateway", path: Path) -> None:
    from tiergate.audiences.lock import openings

    with config_errors():
        opened = openings(gateway, path)
    if opened:
        listed = "".join(f"\n  {each}" for each in opened)
        fix = f"If that is meant, run `tiergate audiences --write {path}`."
        raise click.ClickException(f"Access has opened since {path} was written:{listed}\n{fix}")
