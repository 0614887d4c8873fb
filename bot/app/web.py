"""The HTTP server: Slack's events, and the probes."""

import errno
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from bot.app import Bot, Service
from bot.runtime.errors import SetupError
from bot.trace.metrics import CONTENT_TYPE

# Slack's largest payloads, a modal or a message with all its blocks, stay well under this.
MAX_REQUEST_BYTES = 4 * 1024 * 1024
# Past it a connection is dropped and tried again after a second, of the three that Slack allows.
BACKLOG = 2048


class Routes:
    """They can be served before the bot has started."""

    def __init__(self) -> None:
        self.service: Service | None = None
        self.app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        self.app.router.add_get("/healthz", self._healthz)
        self.app.router.add_get("/readyz", self._readyz)
        self.app.router.add_get("/metrics", self._metrics)
        self.app.router.add_post("/slack/events", self._slack_events)

    @property
    def bot(self) -> Bot | None:
        return self.service if isinstance(self.service, Bot) else None

    @bot.setter
    def bot(self, bot: Bot | None) -> None:
        self.service = bot

    async def _healthz(self, _: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _readyz(self, _: web.Request) -> web.Response:
        reason = await self.service.not_ready() if self.service else "Starting"
        return web.Response(status=503 if reason else 200, text=f"{reason or 'ready'}\n")

    async def _metrics(self, _: web.Request) -> web.Response:
        if self.bot is None:
            raise web.HTTPServiceUnavailable
        return web.Response(
            body=await self.bot.tracing.metrics_page(), headers={"Content-Type": CONTENT_TYPE}
        )

    async def _slack_events(self, request: web.Request) -> web.Response:
        if self.service is None:
            raise web.HTTPServiceUnavailable
        if self.service.ingress is None:
            raise web.HTTPNotFound
        return await self.service.ingress.handle_http(request)


@asynccontextmanager
async def listening(app: web.Application, host: str, port: int, setting: str = "PORT") -> AsyncIterator[int]:
    """Yields the port."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, backlog=BACKLOG).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
            fix = setting if error.errno in (errno.EADDRINUSE, errno.EACCES) else "HOST"
            raise SetupError(f"Can't listen on {host}:{port} ({cause}): choose another {fix}.") from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
