"""Who has called the bot where. Kept apart from history, so that it outlasts a failed turn or `forget`."""

import asyncio

from redis.asyncio import Redis

from bot.storage.keys import key


class Callers:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def note(self, thread: str, channel: str, user: str, conversation: str, keep_seconds: int) -> None:
        await asyncio.gather(
            self._redis.set(key("caller", f"{thread}:{user}"), 1, ex=keep_seconds),
            self._redis.set(key("latest", f"{channel}:{user}"), conversation, ex=keep_seconds),
            self._redis.expire(key("muted", thread), keep_seconds),
        )

    async def standing(self, thread: str, user: str) -> tuple[bool, bool]:
        """Whether this person has called the bot in the thread, and whether the thread has muted it."""
        async with self._redis.pipeline(transaction=False) as batch:
            batch.exists(key("caller", f"{thread}:{user}"))
            batch.exists(key("muted", thread))
            has_called, muted = await batch.execute()
        return bool(has_called), bool(muted)

    async def set_muted(self, thread: str, keep_seconds: int, *, muted: bool) -> None:
        if muted:
            await self._redis.set(key("muted", thread), 1, ex=keep_seconds)
        else:
            await self._redis.delete(key("muted", thread))

    async def latest(self, channel: str, user: str) -> str | None:
        """The conversation in which this person last wrote to the bot in this channel."""
        found = await self._redis.get(key("latest", f"{channel}:{user}"))
        return found.decode() if isinstance(found, bytes) else None

    async def is_first_to_choose(self, channel: str, ts: str, trace_id: str, keep_seconds: int) -> bool:
        """A question's buttons take one answer, whoever gives it."""
        first = await self._redis.set(
            key("chosen", f"{channel}:{ts}"), trace_id, nx=True, get=True, ex=keep_seconds
        )
        return first in (None, trace_id.encode())
