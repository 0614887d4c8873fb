"""Who was erased and when, as keyed digests. Slack keeps its messages, and they must not be read in again."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from redis.asyncio import Redis

from bot.privacy.keyring import Keyring
from bot.privacy.mentions import terms_in

ERASED = "cs:erased"
_ANYONE = "\0anyone"


class ErasedCustomers:
    def __init__(self, redis: Redis, keyring: Keyring) -> None:
        self._redis = redis
        self._keyring = keyring

    async def add(self, terms: Iterable[str], threads: Iterable[str]) -> None:
        """A thread is named `channel:ts`."""
        digests = map(self._digest, {_ANYONE, *terms, *threads})
        await self._redis.hset(ERASED, mapping=dict.fromkeys(digests, time.time()))

    async def since(
        self, channel: str, thread_ts: str | None, texts: Sequence[tuple[str, str]]
    ) -> float | None:
        """When someone was last erased whom these messages, each with its ts, had spoken of before that."""
        latest = await self._redis.hget(ERASED, self._digest(_ANYONE))
        if latest is None:
            return None
        times = []
        for ts, text in texts:
            if float(ts) < float(latest):
                terms = {*terms_in(text), f"{channel}:{thread_ts}"}
                found: Any = await self._redis.hmget(ERASED, list(map(self._digest, terms)))
                times += [at for at in map(float, filter(None, found)) if float(ts) < at]
        return max(times, default=None)

    def _digest(self, term: str) -> str:
        return self._keyring.keyed(self._keyring.digest("erased", term)[:32])
