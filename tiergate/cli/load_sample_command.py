from pathlib import Path

import click

from tiergate.cli.common import config_errors, config_option, with_assistant


@click.command("load-sample")
@config_option
@click.argument("assistant")
def command(config: Path, assistant: str) -> None:
    """Fill a sample business's empty database, from the sample.yaml beside its config."""
    from tiergate.demo.samples import Sample
    from tiergate.setup_steps import CannotLoad

    if not config.with_name("sample.yaml").is_file():
        raise click.ClickException(f"There is no sample.yaml beside {config}.")
    with config_errors():
        sample = Sample.read(config.parent)
    try:
        with_assistant(config, assistant, sample.load_into)
    except CannotLoad as error:
        raise click.ClickException(str(error)) from None
    click.echo("Loaded.")
