"""Connects to the MCP servers that `countersign.toml` names."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.config.policy import PolicyFile
from bot.config.settings import Settings, read_key
from bot.runtime.errors import SetupError
from bot.runtime.tasks import alongside
from tools.mcp.answers import NotSent
from tools.mcp.options import ServerOptions
from tools.mcp.servers import Servers

START_SECONDS = 10.0


@asynccontextmanager
async def open_servers(settings: Settings, policy: PolicyFile) -> AsyncIterator[Servers]:
    servers = Servers(lambda: policy.current.mcp if settings.mcp else {}, _read_variable)
    async with alongside(servers.follow()):
        await servers.first_tries(START_SECONDS)
        yield servers


async def check_server(name: str, options: ServerOptions) -> str:
    """Connects once and calls no tool. Returns a line about it, or raises `SetupError` with the fix."""
    from tools.mcp.connection import Connection

    try:
        listed = await Connection(name, options, _read_variable).check()
    except NotSent as trouble:
        raise SetupError(f"MCP server {name}: {trouble}") from None
    if missing := [each for each in options.tools if each not in listed]:
        raise SetupError(
            f"MCP server {name} has no tool {missing[0]}. Under tools, choose from: {', '.join(listed)}."
        )
    return f"MCP server {name}: {len(options.tools)} of its {len(listed)} tools allowed"


def _read_variable(name: str) -> str | None:
    try:
        key = read_key(name)
    except SetupError as fault:
        raise NotSent(str(fault)) from None
    return key.get_secret_value() if key else None
