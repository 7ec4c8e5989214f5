from pathlib import Path

import click

from tiergate.cli.common import config_option, load_gateway


@click.command("check")
@config_option
def command(config: Path) -> None:
    """Validate the config. Errors name the file, the line and the fix."""
    gateway = load_gateway(config, warns=True)
    click.echo(f"{config} is valid.")
    for id, assistant in gateway.assistants.items():
        answers = assistant.model.name if assistant.model else "direct mode"
        click.echo(f"  {id}: {assistant.settings.name}, {answers}")
