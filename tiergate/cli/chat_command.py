from pathlib import Path

import click

from tiergate.cli.common import config_option, with_assistant


@click.command("chat")
@config_option
@click.argument("assistant")
@click.option(
    "--as", "part", default="guest", show_default=True, metavar="TIER_OR_ROLE", help="Who you speak as."
)
@click.option(
    "--contact", metavar="ID", help="With --as contact, the one to be. Otherwise it is one named Terminal."
)
def command(config: Path, assistant: str, part: str, contact: str | None) -> None:
    """Talk to an assistant in the terminal. Its commands really run."""
    from tiergate.cli.terminal import chat

    with_assistant(config, assistant, lambda it: chat(it, part, contact))
