"""Passes what a worker reports of a request on to its caller, as server-sent events."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web
from redis.exceptions import RedisError

from bot.handlers.api.requests import LISTENER_SECONDS, ApiRequests, RequestState, Result
from bot.trace.store import TraceStore

POLL_SECONDS = 0.1
KEEP_ALIVE_SECONDS = 15
MAX_STREAM_SECONDS = 600
# The turn goes on without word from its listener for so long, so its caller should wait as long.
REDIS_PATIENCE_SECONDS = LISTENER_SECONDS
TRACE_PATIENCE_SECONDS = 2

_FETCH_FIRST = "Fetch this request's result before you ask again."


@dataclass
class Streams:
    """Those of one process."""

    open: int = 0
    closing: bool = False


@dataclass
class Relay:
    request: web.Request
    requests: ApiRequests
    traces: TraceStore
    streams: Streams
    request_id: str
    response: web.StreamResponse = field(default_factory=web.StreamResponse)

    async def run(self) -> web.StreamResponse:
        self.response.content_type = "text/event-stream"
        self.response.headers.update({"X-Request-Id": self.request_id, "X-Accel-Buffering": "no"})
        try:
            with suppress(ConnectionError):
                await self.response.prepare(self.request)
                if why := await self._follow():
                    await self._send("end", status="failed", trace_id=None, error=why)
        finally:
            with suppress(RedisError):  # the mark also runs out by itself
                await self.requests.hang_up(self.request_id)
        return self.response

    async def _follow(self) -> str | None:
        """Says why, if it gives up before the result."""
        sent, started = 0, time.monotonic()
        heard_at = written_at = started
        while self.request.transport is not None and not self.request.transport.is_closing():
            try:
                state = await self.requests.listen(self.request_id)
            except RedisError:
                if time.monotonic() - heard_at > REDIS_PATIENCE_SECONDS:
                    return f"Redis does not answer. {_FETCH_FIRST}"
            else:
                if state is None:
                    return "The request is no longer stored."
                await self._pass_on(state, sent)
                if state.result is not None:
                    return None
                sent, heard_at = len(state.news), time.monotonic()
            if self.streams.closing:
                return f"Countersign is shutting down. {_FETCH_FIRST}"
            if time.monotonic() - started > MAX_STREAM_SECONDS:
                return f"There was no answer within {MAX_STREAM_SECONDS} seconds. {_FETCH_FIRST}"
            if time.monotonic() - written_at > KEEP_ALIVE_SECONDS:
                await self.response.write(b": still working\n\n")
                written_at = time.monotonic()
            await asyncio.sleep(POLL_SECONDS)
        return None

    async def _pass_on(self, state: RequestState, sent: int) -> None:
        for news in state.news[sent:]:
            await self._send(news.event, text=news.text)
        if (result := state.result) is None:
            return
        data = result.model_dump(mode="json")
        if result.text:
            await self._send("text", **{name: data[name] for name in ("text", "choices", "orders")})
        for proposal in data["proposals"]:
            await self._send("proposal", **proposal)
        await self._until_traced(result)
        await self._send("end", status=result.status, trace_id=result.trace_id)

    async def _until_traced(self, result: Result) -> None:
        """A trace is stored just after its result, and the caller may open it at once."""
        give_up_at = time.monotonic() + TRACE_PATIENCE_SECONDS
        with suppress(RedisError):
            while time.monotonic() < give_up_at:
                if await self.traces.has(result.trace_id):
                    return
                await asyncio.sleep(POLL_SECONDS / 4)

    async def _send(self, event: str, **data: Any) -> None:
        payload = json.dumps({"request_id": self.request_id, **data})
        await self.response.write(f"event: {event}\ndata: {payload}\n\n".encode())
