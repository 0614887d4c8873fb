"""Wires tracing: the store, the metrics and, where it is configured, the OTLP export."""

import asyncio
import math
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from redis.exceptions import RedisError

from bot.app.replaying import build_replayer
from bot.app.services import Services
from bot.handlers.tracer import Listener, Tracer
from bot.inbox.worker import Handler
from bot.ml.warmup import MODEL
from bot.replay import CannotReplay, Changes, Live, Replayed
from bot.runtime.tasks import alongside, in_daemon_thread
from bot.storage.connection import try_a_write
from bot.trace.metrics import Metrics
from bot.trace.otlp_settings import adopt_env_file, export_is_configured
from bot.trace.record import Trace
from bot.trace.store import TraceStore

SWEEP_SECONDS = 60
FLUSH_SECONDS = 3


@dataclass(frozen=True)
class Tracing:
    services: Services
    metrics: Metrics
    listeners: list[Listener]

    def around(self, handler: Handler) -> Handler:
        stores = self.services.stores
        return Tracer(handler, stores.traces, stores.memories, self.services.scanner, self.listeners)

    async def rerun(self, trace: Trace, changes: Changes | None) -> Replayed:
        """On the bot's own model or, without `changes`, from the recording. The replay is stored too."""
        services, stores = self.services, self.services.stores
        replayer = build_replayer(stores)
        if changes is None:
            replayed = await replayer.from_recording(trace)
        elif not services.warmup.is_ready(MODEL):
            raise CannotReplay("The model is not ready yet. Try again in a moment.")
        else:
            live = Live(services.model, services.scanner, stores.shop, services.knowledge)
            replayed = await replayer.on_model(trace, live, changes)
        await replayed.keep(stores.traces)
        return replayed

    async def metrics_page(self) -> bytes:
        try:
            await try_a_write(self.services.stores.redis)
            backlog = await self.services.stores.inbox.backlog()
        except RedisError:
            return self.metrics.page(math.nan, math.nan, math.nan)
        return self.metrics.page(backlog.waiting, backlog.oldest_seconds, backlog.unclaimed_seconds)


@asynccontextmanager
async def open_tracing(services: Services) -> AsyncIterator[Tracing]:
    metrics = Metrics()
    listeners: list[Listener] = [metrics.count]
    adopt_env_file()
    async with AsyncExitStack() as stack:
        if export_is_configured(os.environ):
            from bot.trace.otlp import Exporter  # slow to import

            exporter = Exporter()
            listeners.append(exporter.export)

            @stack.push_async_callback
            async def flush() -> None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(in_daemon_thread(exporter.close), FLUSH_SECONDS)

        await stack.enter_async_context(alongside(_sweep(services.stores.traces)))
        yield Tracing(services, metrics, listeners)


async def _sweep(traces: TraceStore) -> None:
    while True:
        with suppress(RedisError):
            await traces.sweep()
        await asyncio.sleep(SWEEP_SECONDS)
