from pathlib import Path

import click

from tiergate.cli.audiences_command import require_nothing_opened
from tiergate.cli.common import bind, config_option, load_gateway, run


@click.command("serve")
@config_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="The port.")
def command(config: Path, host: str, port: int) -> None:
    """Migrate the database and run."""
    import structlog

    from tiergate.process import until_stopped
    from tiergate.server import serving

    gateway = load_gateway(config, warns=True)
    lock = gateway.settings.audiences_lock
    # One that the config names has to be there: leaving it out of a deployment must not turn the check off.
    if lock.exists() or "audiences_lock" in gateway.settings.model_fields_set:
        require_nothing_opened(gateway, lock)
    listener = bind(host, port)
    port = listener.getsockname()[1]
    _warn_if_links_miss(gateway.settings.public_url, host, port)
    log = structlog.get_logger()

    async def serve() -> None:
        async with serving(gateway, listener):
            click.echo(f"Listening on http://{host}:{port}")
            database = gateway.settings.database_url.get_backend_name()
            log.info("server_started", assistants=len(gateway.assistants), database=database)
            await until_stopped()
            log.info("server_draining")
        log.info("server_stopped")

    run(serve())


def _warn_if_links_miss(public_url: str, host: str, port: int) -> None:
    """Only on loopback is it sure that no proxy or container stands between the two ports."""
    from yarl import URL

    public = URL(public_url)
    if public.scheme == "http" and {public.host, host} <= {"127.0.0.1", "localhost"} and public.port != port:
        fix = f"set it to {public.with_port(port)}, or links to the panel and to payments will lead nowhere"
        click.echo(f"warning: `public_url` is {public_url}: {fix}", err=True)
