"""Tells every worker that someone has joined a channel, so that none goes by its old list of members."""

import secrets

from redis.asyncio import Redis

from bot.storage.keys import key

_KEEP_SECONDS = 300  # longer than any list is kept


class Joins:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def note(self, channel: str) -> None:
        await self._redis.set(key("joined", channel), secrets.token_hex(8), ex=_KEEP_SECONDS)

    async def latest(self, channel: str) -> object:
        """A mark that changes with each join."""
        return await self._redis.get(key("joined", channel))
