"""The servers that `countersign.toml` names just now, and the tools that it allows of them."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tools.core.tool import Tool
from tools.mcp.answers import Answer, NotSent
from tools.mcp.options import ServerOptions
from tools.mcp.tool import ServerTool

if TYPE_CHECKING:
    from tools.mcp.connection import Connection

FOLLOW_SECONDS = 1.0


class Servers:
    def __init__(
        self, options: Callable[[], Mapping[str, ServerOptions]], read_variable: Callable[[str], str | None]
    ) -> None:
        self._options = options
        self._read_variable = read_variable
        self._held: dict[tuple[str, str], tuple[Connection, asyncio.Task[None]]] = {}
        self._started = asyncio.Event()

    @property
    def tools(self) -> dict[str, Tool]:
        """A tool whose server is away stays, so that staff hear why it does not work."""
        tools: dict[str, Tool] = {}
        for server, options in self._options().items():
            connection = self._connection(server, options.address)
            for name in options.tools:
                listed = connection.listed if connection else None
                if listed is None or name in listed:
                    tool = ServerTool(server, name, options, listed[name] if listed else None, self.read)
                    tools[tool.name] = tool
        return tools

    async def read(self, server: str, tool: str, arguments: dict[str, Any]) -> Answer:
        options = self._options().get(server)
        if options is None or tool not in options.read_only:
            raise NotSent
        return await self.send(server, options.address, tool, arguments)

    async def send(self, server: str, address: str, tool: str, arguments: dict[str, Any]) -> Answer:
        """Raises `NotSent` or `NoAnswer`. No tool is handed this method: it is for after a click."""
        options, connection = self._options().get(server), self._connection(server, address)
        if connection is None or options is None or tool not in options.tools:
            raise NotSent
        return await connection.call(tool, arguments, options.timeout_seconds)

    async def first_tries(self, seconds: float) -> None:
        """Until each server is connected or has failed once, so that a first message finds their tools."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._started.wait()
                for connection, _ in list(self._held.values()):
                    await connection.tried.wait()

    async def follow(self) -> None:
        """Connects and disconnects as the file changes."""
        async with asyncio.TaskGroup() as group:
            while True:
                wanted = {(name, each.address): each for name, each in self._options().items()}
                for key, (connection, task) in list(self._held.items()):
                    if key not in wanted and not connection.is_busy:
                        del self._held[key]
                        task.cancel()
                for key in wanted.keys() - self._held.keys():
                    # The SDK takes a second to load, which a shop with no servers should not pay.
                    module = await asyncio.to_thread(import_module, "tools.mcp.connection")
                    connection = module.Connection(key[0], wanted[key], self._read_variable)
                    self._held[key] = (connection, group.create_task(connection.hold()))
                self._started.set()
                await asyncio.sleep(FOLLOW_SECONDS)

    def _connection(self, server: str, address: str) -> "Connection | None":
        held = self._held.get((server, address))
        return held[0] if held else None
