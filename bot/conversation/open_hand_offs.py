"""The hand-offs that nobody has finished yet. A record holds no personal data: it points to its thread."""

import time

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.config.policy import DAY
from bot.inbox.jobs import Place

KEEP_SECONDS = 30 * DAY
MOST_KEPT = 1000

_RECORDS = "cs:hand-offs"


class OpenHandOff(BaseModel, frozen=True):
    id: str
    requester: str
    place: Place
    ts: str  # the message that says what was asked, found and tried
    at: float
    order_id: str | None = None
    asked_in: Place | None = None


class OpenHandOffs:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def add(self, record: OpenHandOff) -> None:
        async with self._redis.pipeline(transaction=True) as batch:
            batch.hsetnx(_RECORDS, record.id, record.model_dump_json())
            batch.expire(_RECORDS, KEEP_SECONDS)
            await batch.execute()
        await self.open()  # which drops the old ones

    async def open(self) -> list[OpenHandOff]:
        """Oldest first."""
        stored = map(OpenHandOff.model_validate_json, await self._redis.hvals(_RECORDS))
        records = sorted(stored, key=lambda each: each.at)
        kept = [each for each in records if each.at > time.time() - KEEP_SECONDS][-MOST_KEPT:]
        if dropped := records[: len(records) - len(kept)]:
            await self._redis.hdel(_RECORDS, *(each.id for each in dropped))
        return kept

    async def close(self, hand_off_id: str) -> bool:
        """False when it was not open."""
        return bool(await self._redis.hdel(_RECORDS, hand_off_id))
