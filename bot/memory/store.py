"""Conversations in Redis. History, facts and vault share one key, so they change and expire together."""

import time
from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.memory.conversation import Conversation
from bot.memory.erased import ErasedCustomers
from bot.privacy.keyring import Keyring
from bot.privacy.vault import Vault
from bot.storage.keys import every, key
from bot.trace import recording, subjects

_KIND = "conversation"


MAX_PHOTOS = 20


class Photo(BaseModel):
    source: str
    url: str
    order_id: str | None  # the order in hand when it was sent


class PhotoLinks(BaseModel):
    photos: list[Photo] = []

    def add(self, source: str, url: str, order_id: str | None) -> None:
        self.photos = [*self.photos, Photo(source=source, url=url, order_id=order_id)][-MAX_PHOTOS:]

    def for_card(self, order_id: str | None) -> tuple[str, ...]:
        """A photo that came before any order belongs to the first that gets a card."""
        for photo in self.photos:
            photo.order_id = photo.order_id or order_id
        return tuple(dict.fromkeys(each.url for each in self.photos if each.order_id == order_id))

    def keep_only(self, sources: Collection[str]) -> None:
        self.photos = [each for each in self.photos if each.source in sources]


@dataclass
class Memory:
    id: str
    conversation: Conversation = field(default_factory=Conversation)
    vault: Vault = field(default_factory=Vault)
    photo_links: PhotoLinks = field(default_factory=PhotoLinks)

    def clear(self) -> None:
        """Keep nothing of what was said. The open cards still hold."""
        before = self.conversation
        self.conversation = Conversation(cards=before.cards, threads_read=before.threads_read)
        self.vault, self.photo_links = Vault(), PhotoLinks()
        recording.forget_conversation()


class MemoryStore:
    def __init__(self, redis: Redis, keyring: Keyring) -> None:
        self._redis = redis
        self._keyring = keyring
        self.erased = ErasedCustomers(redis, keyring)

    async def load(self, conversation_id: str, keep_seconds: int) -> Memory:
        with recording.step("memory", "read conversation") as step:
            memory = await self.peek(conversation_id)
            memory.conversation.expire(before=time.time() - keep_seconds)
            step.data = _extent(memory)
        recording.draws_on(
            *(
                subjects.message(conversation_id, each.partition(" ")[0])
                for each in memory.conversation.said_at
            )
        )
        return memory

    async def peek(self, conversation_id: str) -> Memory:
        """As it is stored, for a reader who will not save it."""
        name = key(_KIND, conversation_id)
        history, vault, photo_links = await self._redis.hmget(name, ["history", "vault", "album"])
        if history is None or not isinstance(vault, bytes):
            return Memory(conversation_id)
        return Memory(
            conversation_id,
            Conversation.model_validate_json(history),
            Vault.model_validate_json(self._keyring.open(vault, name)),
            PhotoLinks.model_validate_json(self._keyring.open(photo_links, name))
            if photo_links and isinstance(photo_links, bytes)
            else PhotoLinks(),
        )

    def saving(self, memory: Memory, keep_seconds: int) -> list[tuple[str | bytes | int, ...]]:
        """The commands that save it, for the holder of the conversation's lease to run."""
        name = key(_KIND, memory.id)
        memory.vault.prune(memory.conversation.placeholders(), unused_since=time.time() - keep_seconds)
        vault = self._keyring.seal(memory.vault.model_dump_json().encode(), name)
        memory.photo_links.keep_only(memory.conversation.said_at)
        photo_links = (
            self._keyring.seal(memory.photo_links.model_dump_json().encode(), name)
            if memory.photo_links.photos
            else b""
        )
        history = memory.conversation.model_dump_json()
        recording.note("memory", "write conversation", **_extent(memory))
        customers = (entry.value for entry in memory.vault.entries.values() if entry.kind == "CUSTOMER")
        recording.draws_on(*map(subjects.customer, customers))
        return [
            ("HSET", name, "history", history, "vault", vault, "album", photo_links),
            ("EXPIRE", name, keep_seconds),
        ]

    async def vaults(self) -> AsyncIterator[tuple[str, Vault]]:
        """Every conversation's vault. Erasure is rare, and an index of who appears where would leak."""
        async for name in self._redis.scan_iter(every(_KIND), count=1000):
            if isinstance(sealed := await self._redis.hget(name, "vault"), bytes):
                vault = Vault.model_validate_json(self._keyring.open(sealed, name.decode()))
                yield name.decode().partition(f":{_KIND}:")[2], vault

    async def delete(self, conversation_id: str) -> None:
        await self._redis.delete(key(_KIND, conversation_id))


def _extent(memory: Memory) -> dict[str, Any]:
    facts = memory.conversation.facts
    known = {"order": facts.order_id, "customer": facts.customer, "constraints": len(facts.constraints)}
    return {"turns": len(memory.conversation.turns)} | {name: each for name, each in known.items() if each}
