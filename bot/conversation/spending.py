"""What each channel has spent on models today."""

from datetime import UTC, datetime
from decimal import Decimal

from redis.asyncio import Redis

from bot.config.policy import DAY
from bot.storage.keys import key

_UNITS = 10**9  # Redis counts in integers


class Spending:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def today(self, channel: str) -> Decimal:
        return Decimal(int(await self._redis.get(_key(channel)) or 0)) / _UNITS

    async def add(self, channel: str, cost: Decimal) -> None:
        if cost:
            async with self._redis.pipeline(transaction=True) as batch:
                batch.incrby(name := _key(channel), round(cost * _UNITS))
                batch.expire(name, 2 * DAY)
                await batch.execute()


def _key(channel: str) -> str:
    return key("spent", f"{channel}:{datetime.now(UTC).date()}")
