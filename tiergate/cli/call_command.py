from pathlib import Path
from typing import TYPE_CHECKING

import click

from tiergate.cli.common import config_option, with_assistant

if TYPE_CHECKING:
    from gateway.assistant import Assistant


@click.command("call")
@config_option
@click.argument("assistant")
@click.argument("name")
@click.argument("arguments", metavar="[JSON]", default="{}")
@click.option("--key", help="An idempotency key: the same one again replays the first result.")
@click.option("--if-match", help="The etag that the record must still have.")
def command(
    config: Path, assistant: str, name: str, arguments: str, key: str | None, if_match: str | None
) -> None:
    """Run a capability as the owner, already confirmed, and print the envelope."""
    import orjson

    from gateway.executor.execute import execute
    from gateway.executor.request import Error, Outcome, Request
    from gateway.identity.proofs import shell_owner
    from gateway.settings import closest

    async def call(it: "Assistant") -> Outcome:
        if name not in it.capabilities:  # Whoever has the shell may know what exists.
            click.echo(closest(name, it.capabilities, "capability"), err=True)
        return await execute(it, Request(shell_owner(it), name, values, "shell", key, if_match))

    try:
        values = orjson.loads(arguments)
    except orjson.JSONDecodeError as error:
        outcome = Outcome(error=Error("invalid_arguments", f"The arguments are not valid JSON: {error}"))
    else:
        outcome = with_assistant(config, assistant, call)
    click.echo(orjson.dumps(outcome.envelope(), option=orjson.OPT_INDENT_2))
    raise SystemExit(1 if outcome.error else 0)
