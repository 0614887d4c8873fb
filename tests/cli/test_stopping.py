"""A stop that comes while `serve` is starting."""

import asyncio
from contextlib import asynccontextmanager, suppress

from bot.cli.serve import Role, _serve
from bot.config.settings import Settings
from tests.support.office import free_port


async def test_a_stop_that_a_call_to_redis_swallowed_still_ends_the_process(monkeypatch):
    starting = asyncio.Event()

    @asynccontextmanager
    async def swallowing(*_):
        with suppress(asyncio.CancelledError):  # as wait_for does on Python 3.11, when the answer comes too
            starting.set()
            await asyncio.Future()
        yield None

    monkeypatch.setattr("bot.app.run_ingress", swallowing)
    serving = asyncio.create_task(_serve(Settings(port=free_port()), Role.INGRESS))
    await starting.wait()
    serving.cancel()
    await asyncio.wait([serving], timeout=10)
    assert serving.cancelled()
