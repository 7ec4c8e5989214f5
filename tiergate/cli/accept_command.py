import difflib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tiergate.cli.common import config_option, find_assistant, load_gateway, run

if TYPE_CHECKING:
    from assistants.connectors.connector import Connection
    from assistants.connectors.mcp.acceptance import Definition, Tools
    from assistants.connectors.mcp.settings import McpSettings


@click.command("accept")
@config_option
@click.argument("assistant")
@click.argument("connection")
@click.argument("tools", nargs=-1)
@click.option("--yes", is_flag=True, help="Accept without asking.")
def command(config: Path, assistant: str, connection: str, tools: tuple[str, ...], yes: bool) -> None:
    """Review an MCP server's new and changed tools, or only those named. They are off until accepted."""
    from assistants.connectors.mcp import acceptance
    from gateway.settings import closest

    server = _find(config, assistant, connection)
    offered = run(_list_tools(server))
    for name in sorted(set(tools) - offered.keys()):
        raise click.ClickException(
            closest(name, (acceptance.as_text(each)[1:-1] for each in offered), "tool")
        )
    before = acceptance.accepted(server)
    after = {name: each for name, each in before.items() if name in offered}
    for name in before.keys() - after.keys():
        click.echo(f"{name} is gone from the server.")
    for name in tools or offered:
        old, new = before.get(name), offered[name]
        if new != old and _show(server, name, old, new) and (yes or click.confirm("Accept it?")):
            after[name] = new

    if after != before:
        try:
            acceptance.accept(server, after)
        except OSError as error:
            raise click.FileError(str(server.settings.accepted), error.strerror) from None
        click.echo(f"Wrote {server.settings.accepted}. Restart the gateway to use it.")
    on = sum(offered[name] == each for name, each in after.items())
    click.echo(f"{on} of {len(offered)} tools are accepted.")


def _find(config: Path, assistant: str, name: str) -> "Connection[McpSettings]":
    from assistants.connectors.connector import connections_of
    from assistants.connectors.mcp.settings import McpSettings
    from gateway.settings import closest

    # The config may already name the tools and scopes that are about to be accepted.
    gateway = load_gateway(config, checks_names=False)
    servers = connections_of(find_assistant(gateway, assistant), McpSettings)
    if not servers:
        raise click.ClickException(f"{assistant} has no connection with `connector: mcp`.")
    if name not in servers:
        raise click.ClickException(closest(name, servers, "MCP connection"))
    return servers[name]


async def _list_tools(server: "Connection[McpSettings]") -> "Tools":
    from assistants.connectors.mcp.session import Session
    from gateway.outgoing import NotSent

    session = Session(server)
    try:
        return await session.tools()
    except NotSent as error:
        raise click.ClickException(f"{server.name} cannot be reached: {error.reason}.") from None
    finally:
        await session.close()


def _show(server: "Connection[McpSettings]", name: str, old: "Definition | None", new: "Definition") -> bool:
    """Prints what there is to accept. False if the tool cannot be used."""
    from assistants.connectors.mcp.acceptance import as_text
    from assistants.connectors.mcp.tools import arguments_of, capability_name

    try:
        arguments_of(server, name, new)
    except ValueError as error:
        click.echo(f"\n{as_text(name)} is left out: {error}.")
        return False
    click.secho(f"\n{'Changed' if old else 'New'}: {name}, as {capability_name(server, name)}", bold=True)
    lines = as_text(new).splitlines()
    if old:
        lines = list(difflib.unified_diff(as_text(old).splitlines(), lines, lineterm=""))[2:]
    click.echo("\n".join(lines))
    return True
