"""Waiting for the bot, from outside it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from redis.asyncio import Redis

from bot.storage.keys import SHARDS, shard_prefix

T = TypeVar("T")

_WAITING = [f"{shard_prefix(shard)}waiting" for shard in range(SHARDS)]


async def eventually(check: Callable[[], Awaitable[T]], seconds: float = 20) -> T:
    """The first true value of `check`. Raises TimeoutError."""
    started = time.monotonic()
    async with asyncio.timeout(seconds):
        while not (value := await check()):  # noqa: ASYNC110
            # Ever less often, so that many bots that wait for a slow model cost no CPU.
            await asyncio.sleep(min(1, max(0.02, (time.monotonic() - started) / 50)))
    return value


async def until_idle(redis: Redis, seconds: float = 30) -> None:
    """Returns once the bot has no work in hand. Timers that are not yet due don't count."""

    async def idle() -> bool:
        return not await redis.exists(*_WAITING)

    await eventually(idle, seconds)
