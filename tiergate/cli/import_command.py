import gc
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tiergate.cli.common import config_option, with_assistant

if TYPE_CHECKING:
    from assistants.capabilities.imports import Importer, Question, Report
    from gateway.assistant import Assistant

_LISTED_PROBLEMS = 50


@click.command("import")
@config_option
@click.argument("assistant")
@click.argument("kind")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option(
    "--min-audience",
    type=click.Choice(["guest", "contact", "staff", "owner"]),
    help="For knowledge: the lowest tier that may read the documents.  [default: staff]",
)
@click.option("--decimal", type=click.Choice(["comma", "point"]), help="The sign before the decimals.")
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="Whether the day or the month comes first.")
@click.option(
    "--phones", type=click.Choice(["mobile", "landline"]), help="What Argentine numbers without 9 or 15 are."
)
@click.option("--sheet", help="Which sheet of a workbook.")
def command(
    config: Path,
    assistant: str,
    kind: str,
    path: Path,
    dry_run: bool,
    min_audience: str | None,
    **given: str | None,
) -> None:
    """Load a spreadsheet, or documents.

    KIND is contacts, products, appointments or balances, from CSV or XLSX, or knowledge, from a file or a folder.
    With one bad row or file, nothing is loaded. A repeat changes nothing.
    """
    from assistants.capabilities.imports import importers_of
    from gateway.errors import Failure
    from gateway.settings import closest

    if min_audience and kind != "knowledge":
        raise click.UsageError("--min-audience is only for knowledge.")

    async def load(it: "Assistant") -> bool:
        if kind == "knowledge":
            return await _documents(it, path, config.parent, min_audience, dry_run)
        if kind not in (importers := importers_of(it)):
            raise click.UsageError(closest(kind, [*importers, "knowledge"], "kind"))
        answers = {name: answer for name, answer in given.items() if answer}
        return await _spreadsheet(it, importers[kind], path, answers, dry_run)

    try:
        is_done = with_assistant(config, assistant, load)
    except Failure as failure:
        raise click.ClickException(f"{path}: {failure}") from None
    if not is_done:
        raise click.ClickException("Nothing was imported.")
    if dry_run:
        click.echo("This was a dry run: nothing was changed.")


async def _spreadsheet(
    assistant: "Assistant", importer: "Importer[Any]", path: Path, answers: dict[str, str], dry_run: bool
) -> bool:
    from assistants.capabilities import imports
    from assistants.capabilities.files import read_file

    data = read_file(path)
    while True:
        with _no_collecting(), _progress_bar() as progress:
            report = await (imports.check if dry_run else imports.load)(
                assistant, importer, data, answers, progress
            )
        if not (report.questions and sys.stdin.isatty()):
            break
        answers |= {question.name: _ask(question, report) for question in report.questions}
    for note in report.notes:
        click.echo(note.en)
    _list_problems(report)
    if not report.is_clean:
        return False
    if dry_run:
        for change in report.changes:
            click.echo(f"Row {change.row}: {'new' if change.is_new else 'update'}: {change.label}")
        if unlisted := report.new + report.updated - len(report.changes):
            click.echo(f"… and {unlisted} more.")
    click.echo(
        f"{importer.title.en}: {report.new} new, {report.updated} updated, {report.unchanged} unchanged."
    )
    return True


def _ask(question: "Question", report: "Report") -> str:
    if example := next((each for each in report.problems if each.question == question), None):
        click.echo(example.message.en, err=True)
    return str(click.prompt(question.text.en, type=click.Choice(list(question.choices)), err=True))


def _list_problems(report: "Report") -> None:
    problems = [problem for problem in report.problems if not problem.question]
    for problem in problems[:_LISTED_PROBLEMS]:
        click.echo(problem.message.en, err=True)
    if len(problems) > _LISTED_PROBLEMS:
        click.echo(f"… and {len(problems) - _LISTED_PROBLEMS} more rows.", err=True)
    for question in report.questions:
        if rows := [problem for problem in report.problems if problem.question == question]:
            click.echo(
                rows[0].message.en + (f" Likewise {len(rows) - 1} more." if rows[1:] else ""), err=True
            )
        flags = " or ".join(f"--{question.name} {shlex.quote(choice)}" for choice in question.choices)
        click.echo(f"{question.text.en} Add {flags}.", err=True)


async def _documents(
    assistant: "Assistant", path: Path, home: Path, floor: str | None, dry_run: bool
) -> bool:
    from assistants.capabilities.knowledge import folder
    from gateway.language import said
    from gateway.policy import Tier

    with _progress_bar() as progress:
        tier = Tier(floor) if floor else None
        report = await folder.load(assistant, path, tier, home=home, dry_run=dry_run, progress=progress)
    for file in report.skipped:
        click.echo(f"{file}: left out: not Markdown, text, HTML, PDF or DOCX")
    for file, cause in report.problems.items():
        click.echo(f"{file}: {said(cause, 'en')}", err=True)
    if report.problems:
        return False
    for file, plan in report.plans.items():
        click.echo(
            f"{file}: {plan.outcome}, for {plan.floor}{'' if plan.floor == Tier.OWNER else ' and above'}"
        )
    if not floor and any(plan.outcome != "unchanged" for plan in report.plans.values()):
        click.echo("To let customers' questions find these documents, add --min-audience guest.")
    if not report.plans:
        click.echo(f"{path} holds no documents.", err=True)
    return bool(report.plans)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """The rows live to the end, so looking for garbage among them only holds the database's lock for longer."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Opening", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage.capitalize(), completed=done, total=total or None
        )
