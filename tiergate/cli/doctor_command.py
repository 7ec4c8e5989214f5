from pathlib import Path

import click

from tiergate.cli.common import config_option, load_gateway, run

_COLOURS = {"ok": "green", "off": None, "warn": "yellow", "fail": "red"}


@click.command("doctor")
@config_option
def command(config: Path) -> None:
    """Check the database, the public URL, the model, WhatsApp, mail and each connection, and say what to fix."""
    import structlog

    from tiergate.cli.terminal import harmless
    from tiergate.doctor import examine
    from tiergate.operations.logs import masker

    gateway = load_gateway(config, warns=True)
    # What would be logged as a warning is printed as a finding.
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
    findings, mask = run(examine(gateway)), masker(gateway)
    width = max(map(len, findings))
    for subject, (status, detail, fix) in findings.items():
        mark = click.style(f"{status:4}", _COLOURS[status])
        click.echo(f"{mark}  {subject:{width}}  {harmless(mask(detail))}")
        if fix:
            click.echo(f"{'':{width + 8}}Fix: {fix}")
    raise SystemExit(1 if any(each.status == "fail" for each in findings.values()) else 0)
