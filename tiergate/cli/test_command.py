import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tiergate.cli.common import config_errors, config_option, run

if TYPE_CHECKING:
    from tiergate.testing import Result, Run, Scenarios

FAILED, MISTAKEN = 1, 2


@click.command("test")
@config_option
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--model",
    type=click.Choice(["scripted", "configured", "none"]),
    help="What answers every scenario. Left out, those with a script are scripted and the rest use the config's.",
)
@click.option(
    "-k", "--only", metavar="TEXT", help="Play the scenarios whose name or channel holds this text."
)
@click.option(
    "--reach",
    metavar="NAME",
    multiple=True,
    help="Really run this connection or capability, commands included. It can be repeated.",
)
@click.option("-v", "--verbose", is_flag=True, help="Print the conversations that passed too.")
def command(config: Path, files: tuple[Path, ...], only: str | None, verbose: bool, **options: Any) -> None:
    """Play scenarios on a throwaway database. FILE is scenarios.yaml, beside the config, unless given."""
    from tiergate.testing import Scenarios
    from tiergate.testing.scenarios.matching import holds

    _log_only_faults()
    with config_errors(MISTAKEN):
        read = [Scenarios(each, config, **options) for each in files or [config.with_name("scenarios.yaml")]]
        runs = [each for scenarios in read for each in scenarios if holds(str(each), only or "")]
        if not runs:
            raise click.UsageError(f"No scenario's name holds “{only}”.")
        failed = run(_play(read, runs, verbose))
    click.echo(f"\n{len(runs) - failed} passed, {failed} failed")
    raise SystemExit(FAILED if failed else 0)


def _log_only_faults() -> None:
    """With their whole traceback: it is what the author of a capability needs, and the data is made up."""
    import structlog

    structlog.configure(
        [structlog.dev.ConsoleRenderer(colors=False, exception_formatter=structlog.dev.plain_traceback)],
        wrapper_class=structlog.make_filtering_bound_logger("error"),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )


async def _play(read: list["Scenarios"], runs: list["Run"], is_verbose: bool) -> int:
    for scenarios in read:  # Every mistake shows before a model is paid for.
        await scenarios.prepare()
    failed = 0
    for each in runs:
        result = await each.play()
        failed += not result.passed
        _report(each, result, is_verbose)
    return failed


def _report(run: "Run", result: "Result", is_verbose: bool) -> None:
    from tiergate.cli.terminal import harmless

    mark = click.style("pass", "green") if result.passed else click.style("FAIL", "red", bold=True)
    click.echo(f"{mark}  {harmless(str(run))} " + click.style(f"({result.answered_by})", dim=True))
    for line in result.transcript if is_verbose or not result.passed else ():
        click.secho(f"        {harmless(line)}", dim=True)
    for line in result.failures:
        click.echo(f"      {harmless(line)}")
