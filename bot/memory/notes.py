"""Long-term notes and past cases, per customer and per channel. Each is sealed under its subject's key."""

import time
from collections.abc import AsyncIterator, Callable
from typing import Any, Literal

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.privacy.customer_keys import CustomerKeys
from bot.privacy.scrubber import Portable
from bot.storage.keys import every, key

MAX_NOTES = 100

_KIND = "notes"


class StoredNote(BaseModel, frozen=True):
    id: str
    kind: Literal["note", "case"]
    content: Portable
    at: float
    conversation: str
    source: str


class NoteStore:
    """A subject is what `of_customer` or `of_channel` gives."""

    def __init__(self, redis: Redis, keys: CustomerKeys, keep_seconds: Callable[[], int]) -> None:
        self._redis = redis
        self._keys = keys
        self._keep_seconds = keep_seconds

    def of_customer(self, customer_id: str) -> str:
        return self._keys.reference(customer_id)

    def of_channel(self, channel: str) -> str:
        return self._keys.reference(f"\0channel {channel}")

    async def read(self, subject: str) -> list[StoredNote]:
        """Oldest first."""
        sealed: Any = await self._redis.hgetall(key(_KIND, subject))
        opened = await self._keys.open_all(subject, [each.decode() for each in sealed.values()])
        notes = sorted(map(StoredNote.model_validate_json, filter(None, opened)), key=lambda note: note.at)
        kept = [note for note in notes if note.at > time.time() - self._keep_seconds()]
        await self.delete(subject, {each.decode() for each in sealed} - {note.id for note in kept})
        return kept

    async def team_notes(self, subject: str) -> list[str]:
        """What staff asked to have kept, for staff to read. Newest first."""
        return [note.content.restored() for note in reversed(await self.read(subject)) if note.kind == "note"]

    async def write(self, subject: str, note: StoredNote) -> None:
        name, seconds = key(_KIND, subject), self._keep_seconds()
        sealed = await self._keys.seal(subject, note.model_dump_json(), seconds)
        async with self._redis.pipeline(transaction=True) as batch:
            batch.hset(name, note.id, sealed)
            batch.expire(name, seconds)
            batch.hlen(name)
            *_, count = await batch.execute()
        if count > MAX_NOTES:
            # Past cases make room first: the audit trail has them too.
            notes = sorted(await self.read(subject), key=lambda each: each.kind != "case")
            await self.delete(subject, {each.id for each in notes[:-MAX_NOTES]})

    async def delete(self, subject: str, ids: set[str]) -> None:
        if ids:
            await self._redis.hdel(key(_KIND, subject), *ids)

    async def delete_where(self, subject: str, unwanted: Callable[[StoredNote], bool]) -> int:
        ids = {note.id for note in await self.read(subject) if unwanted(note)}
        await self.delete(subject, ids)
        return len(ids)

    async def subjects(self) -> AsyncIterator[str]:
        async for name in self._redis.scan_iter(every(_KIND), count=1000):
            yield name.decode().rpartition(":")[2]
