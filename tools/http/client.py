"""The HTTP client for outside services. It follows no redirect, and never sends a request twice."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from tools.http.policy import proxy_for

_refusals: ContextVar[list[str] | None] = ContextVar("refusals", default=None)


@contextmanager
def overheard_refusals() -> Iterator[list[str]]:
    """The bodies of this task's error answers, for an operator's terminal. They may hold secrets."""
    heard: list[str] = []
    token = _refusals.set(heard)
    try:
        yield heard
    finally:
        _refusals.reset(token)


def open_client(
    transport: httpx.AsyncBaseTransport | None = None,
    *,
    idle_seconds: float = 4,
    connections: int | None = 100,
    **options: Any,
) -> httpx.AsyncClient:
    """`options` are httpx's. Every failure to get an answer is an `httpx.HTTPError`."""
    limits = httpx.Limits(max_connections=connections, keepalive_expiry=idle_seconds)
    return httpx.AsyncClient(transport=transport or _Routes(limits), trust_env=False, **options)


class _SendsOnce(AiohttpTransport):
    def get_client(self) -> aiohttp.ClientSession:
        session = super().get_client()
        # Otherwise aiohttp repeats a PUT or a DELETE whose connection is cut. It has no public switch.
        session._retry_connection = False
        return session


class _Routes(httpx.AsyncBaseTransport):
    def __init__(self, limits: httpx.Limits) -> None:
        self._limits = limits
        self._by_proxy: dict[str | None, _SendsOnce] = {None: _SendsOnce(limits=self._limits)}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            if (proxy := proxy_for(str(request.url))) and proxy not in self._by_proxy:
                self._by_proxy[proxy] = _SendsOnce(limits=self._limits, proxy=httpx.Proxy(proxy))
            response = await self._by_proxy[proxy].handle_async_request(request)
            if response.is_error and (heard := _refusals.get()) is not None:
                heard.append((await response.aread()).decode(errors="replace"))
            return response
        except (aiohttp.ClientError, httpx.InvalidURL, ValueError) as error:
            # Its text may quote a header, or the proxy's password.
            raise httpx.TransportError(type(error).__name__, request=request) from None

    async def aclose(self) -> None:
        for transport in self._by_proxy.values():
            await transport.aclose()
