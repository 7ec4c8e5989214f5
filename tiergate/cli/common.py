"""What the commands share: the config option, and errors that a person can act on."""

import socket
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from gateway.assistant import Assistant
    from gateway.runtime import Gateway

T = TypeVar("T")

config_option = click.option(
    "-c",
    "--config",
    type=click.Path(path_type=Path),
    default="tiergate.yaml",
    show_default=True,
    help="The config file.",
)


@contextmanager
def config_errors(status: int = 1) -> Iterator[None]:
    """Printed bare, as `file:line: message`, so that editors can jump to them."""
    from tiergate.config import ConfigError

    try:
        yield
    except ConfigError as error:
        click.echo(error, err=True)
        raise SystemExit(status) from None


def load_gateway(config: Path, *, warns: bool = False, checks_names: bool = True) -> "Gateway":
    """Warnings are for the commands that judge a config or serve it. On the rest they would only be noise."""
    from tiergate.config import load
    from tiergate.operations.logs import configure_logs

    with config_errors():
        gateway, warnings = load(config, checks_names=checks_names)
    for warning in warnings if warns else ():
        click.echo(warning, err=True)
    configure_logs(gateway)
    return gateway


def find_assistant(gateway: "Gateway", id: str) -> "Assistant":
    from gateway.settings import closest

    if id not in gateway.assistants:
        raise click.ClickException(closest(id, gateway.assistants, "assistant"))
    return gateway.assistants[id]


@contextmanager
def database_errors() -> Iterator[None]:
    from gateway.store.base import StoreUnavailable
    from tiergate.migrations import CannotMigrate
    from tiergate.operations.backups import CannotCopy

    try:
        yield
    except (CannotMigrate, CannotCopy) as error:
        raise click.ClickException(str(error)) from None
    except StoreUnavailable as error:
        raise click.ClickException(f"The database is not available: {error}") from None


def warn_of_tables(left_out: list[str]) -> None:
    if left_out:
        click.echo(f"These tables are not Tiergate's, and were left out: {', '.join(left_out)}", err=True)


def run(work: Coroutine[Any, Any, T]) -> T:
    from tiergate import server

    with database_errors():
        return server.run(work)


def with_assistant(config: Path, id: str, work: Callable[["Assistant"], Awaitable[T]]) -> T:
    """Open the database, creating it if need be, and do one thing."""
    from tiergate.server import opened

    assistant = find_assistant(load_gateway(config), id)

    async def while_open() -> T:
        async with opened(assistant.gateway):
            return await work(assistant)

    return run(while_open())


def bind(host: str, port: int) -> socket.socket:
    from tiergate.server import listen_on

    try:
        return listen_on(host, port)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
        ) from None
