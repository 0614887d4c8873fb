"""One MCP server, kept connected by a task of its own, so that its failures stay its own."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
import structlog
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from tools.http.policy import proxy_for
from tools.mcp.answers import Answer, Listed, NoAnswer, NotSent
from tools.mcp.options import ServerOptions

log = structlog.get_logger()

CONNECT_SECONDS = 60.0  # a command such as npx may first download the server
PROBE_SECONDS = 5.0
REACH_SECONDS = 10.0
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 30.0

ReadVariable = Callable[[str], str | None]


class Connection:
    def __init__(self, name: str, options: ServerOptions, read_variable: ReadVariable) -> None:
        self.name = name
        self.options = options
        self.listed: Mapping[str, Listed] | None = None  # kept through an outage
        self.tried = asyncio.Event()  # set while it is connected, or known to be away
        self._read_variable = read_variable
        self._client: Client | None = None
        self._broken = asyncio.Event()
        self._calls = 0

    @property
    def is_busy(self) -> bool:
        return self._calls > 0

    async def check(self) -> list[str]:
        """Connects once, and returns the names of the server's tools. Raises `NotSent` with the fix."""
        try:
            async with self._connected():
                return list(self.listed or ())
        except Exception as error:
            raise NotSent(self._diagnosis(error)) from None

    async def hold(self) -> None:
        pause = FIRST_PAUSE_SECONDS
        while True:
            try:
                async with self._connected() as client:
                    if missing := [each for each in self.options.tools if each not in (self.listed or ())]:
                        log.error("the MCP server lacks allowed tools", server=self.name, tools=missing)
                    await self._serve(client)
                    pause = FIRST_PAUSE_SECONDS
            except Exception as error:
                log.error("MCP server not connected", server=self.name, cause=self._diagnosis(error))
                self.tried.set()
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def call(self, tool: str, arguments: dict[str, Any], seconds: float) -> Answer:
        """Sends at most one request. Raises `NotSent` before it, and `NoAnswer` after."""
        client = await self._proven_client()
        self._calls += 1
        try:
            async with asyncio.timeout(seconds):
                # The session's own method: the client's would call again when a server asks for input.
                result = await client.session.call_tool(tool, arguments)
        except MCPError as error:
            # The SDK gives the other codes to a gateway's time-out and to a garbled answer too.
            if error.code != types.INVALID_PARAMS:
                raise NoAnswer from None
            return Answer(error.message, failed=True)
        except Exception as error:
            raise NoAnswer from error
        finally:
            self._calls -= 1
        return Answer.of(
            "\n".join(map(_text_of, result.content)), result.structured_content, failed=result.is_error
        )

    async def _proven_client(self) -> Client:
        """A write to a server that had died unnoticed would have an unknown outcome, so it is asked first."""
        with suppress(TimeoutError):
            async with asyncio.timeout(REACH_SECONDS):
                for _ in range(2):
                    await self.tried.wait()
                    if (client := self._client) is None:
                        break
                    if await self._answers(client):
                        return client
        raise NotSent

    async def _answers(self, client: Client) -> bool:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                await client.list_tools()
        except Exception:
            if client is self._client:
                self.tried.clear()
                self._broken.set()
            return False
        return True

    async def _serve(self, client: Client) -> None:
        self._client = client
        self._broken.clear()
        self.tried.set()
        try:
            await self._broken.wait()
            # The server may only be busy with a write, which ending its process would cut short.
            while self.is_busy:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
        finally:
            self._client = None
            self.tried.clear()

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Client]:
        async with AsyncExitStack() as stack:
            async with asyncio.timeout(CONNECT_SECONDS):
                transport = await self._transport(stack)
                client = await stack.enter_async_context(
                    Client(transport, cache=None, validate_tool_results=False)
                )
                self.listed = {each.name: each async for each in _tools_of(client)}
            yield client

    async def _transport(self, stack: AsyncExitStack) -> Any:
        options = self.options
        if options.url is None:
            command, *arguments = options.command
            env = {name: self._variable(name) for name in options.env}
            # What a server prints may hold personal data, so it stays out of the logs.
            nowhere = stack.enter_context(Path(os.devnull).open("w"))  # noqa: ASYNC230, SIM115
            return stdio_client(StdioServerParameters(command=command, args=arguments, env=env), nowhere)
        token = self._variable(options.token_variable) if options.token_variable else None
        # The SDK takes no other client than this one.
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx2.Timeout(None, connect=PROBE_SECONDS),
            proxy=proxy_for(options.url),
            trust_env=False,
        )
        await stack.enter_async_context(http)
        return streamable_http_client(options.url, http_client=http, keep_open_on_network_error=True)

    def _variable(self, name: str) -> str:
        if (value := self._read_variable(name)) is None:
            raise NotSent(f"{name} is not set: put it in .env.")
        return value

    def _diagnosis(self, error: BaseException) -> str:
        """In our words, as a server's may hold anything."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, NotSent):
            return str(error)
        if self.options.url:
            return f"It did not answer ({type(error).__name__}). Check its url and its token."
        if isinstance(error, FileNotFoundError | PermissionError):
            return f"Its command can't be started ({error.strerror}). Give the program's whole path."
        return f"It did not answer ({type(error).__name__}). Run its command yourself to see why."


def _text_of(item: types.ContentBlock) -> str:
    held = item.resource if isinstance(item, types.EmbeddedResource) else item
    if isinstance(held, types.TextContent | types.TextResourceContents):
        return held.text
    return f"({item.type} left out)"


async def _tools_of(client: Client) -> AsyncIterator[Listed]:
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        for each in page.tools:
            yield Listed(each.name, each.description or "", each.input_schema)
        if not (cursor := page.next_cursor):
            return
