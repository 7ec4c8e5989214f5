import os

import click

from tiergate.cli.common import bind, run


@click.command("demo")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="The port.")
def command(port: int) -> None:
    """Try two sample businesses on this machine. It needs no account or key, and keeps nothing.

    Claude answers if ANTHROPIC_API_KEY is set, and direct mode otherwise.
    """
    from tiergate.demo.running import HOST, demo
    from tiergate.operations.logs import configure_logs
    from tiergate.process import until_stopped

    listener = bind(HOST, port)
    given = {
        name: os.environ.get(f"ANTHROPIC_{name.upper()}", "").strip() for name in ("api_key", "base_url")
    }
    model = {name: value for name, value in given.items() if value} if given["api_key"] else None

    async def serve() -> None:
        async with demo(listener, model) as businesses:
            configure_logs(next(iter(businesses.values())).assistant.gateway)
            click.echo(
                "Claude is answering." if model else "Direct mode: set ANTHROPIC_API_KEY to talk to Claude."
            )
            click.echo(f"Open http://{HOST}:{listener.getsockname()[1]}/ (Ctrl-C stops it)")
            await until_stopped()

    run(serve())
