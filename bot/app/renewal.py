"""The writes that take each kind of record in Redis from the old secret to the new."""

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any

from redis.asyncio import Redis

from bot.approvals.audit import TRAIL, AuditTrail
from bot.inbox.queue import RedisCommand
from bot.memory.erased import ERASED
from bot.privacy.keyring import RECORD, Keyring, Sealer, Unreadable
from bot.storage.keys import every, key
from bot.trace.scripts import EVERY, INDEX, TERM_LENGTH, TERMS, TO_REVIEW

Writes = AsyncIterator[RedisCommand]

_NAME = re.compile(r"cs:\{(\w+)\}:([^:]+):?(.*)", re.DOTALL)
_REFERENCE = re.compile(r"\b[0-9a-f]{32}\b")
_NAMED_AFTER_CUSTOMER = ("customer-key", "customer-cards", "customer-lock", "notes")


class Renewal:
    """It only reads, and nothing else may write meanwhile. `alive` is called for each key."""

    def __init__(self, redis: Redis, old: Keyring, alive: Callable[[], Awaitable[object]]) -> None:
        self._redis: Any = redis
        self._old = old
        self._new = old.renewed()
        self._alive = alive
        # Each customer's key and its successor: whoever had the old secret may have the key too.
        self._customer_keys: dict[str, tuple[bytes, bytes]] = {}

    async def writes(self) -> Writes:
        for name in await self._names(every("customer-key")):
            await self._alive()
            with suppress(Unreadable):
                old_key = self._old.open(await self._redis.get(name) or b"", name)
                self._customer_keys[name.rpartition(":")[2]] = old_key, os.urandom(32)
        for name in await self._names("cs:*"):
            await self._alive()
            async for write in self._of_key(name):
                yield write
        async for write in AuditTrail(self._redis, self._old).chained_anew(self._new, self._record):
            yield write
        yield ("SET", RECORD, self._new.as_record())

    async def _names(self, pattern: str) -> set[str]:
        return {name.decode() async for name in self._redis.scan_iter(pattern, count=1000)}

    async def _of_key(self, name: str) -> Writes:
        tag, kind, owner = found.groups() if (found := _NAME.fullmatch(name)) else ("", "", "")
        if name in (RECORD, TRAIL, INDEX) or tag == "rotation":
            return
        expires_at = await self._redis.pexpiretime(name)
        new_name = name
        if kind in _NAMED_AFTER_CUSTOMER:
            new_name = key(kind, self._new.keyed_anew(owner))
            writes = self._of_customer(name, new_name, kind, owner)
        elif kind == "recorded" and _REFERENCE.search(owner):
            new_name = _REFERENCE.sub(lambda each: self._new.keyed_anew(each[0]), name)
            writes = self._moved(name, new_name)
        elif kind == "approval":
            writes = self._card(name)
        elif kind == "timers":
            writes = self._timers(name)
        elif name == TERMS:
            writes = self._trace_index()
        elif name == ERASED:
            writes = self._erased()
        else:
            writes = self._sealed(name, owner)
        written = False
        async for write in writes:
            written = True
            yield write
        if written and expires_at > 0:
            yield ("PEXPIREAT", new_name, expires_at)
        if new_name != name:
            yield ("DEL", name)

    async def _moved(self, name: str, new_name: str) -> Writes:
        """A number, a lock or a sorted set. RENAME can't cross a Cluster's slots."""
        if await self._redis.type(name) == b"zset":
            async for member, score in self._redis.zscan_iter(name):
                yield ("ZADD", new_name, repr(score), member)
        elif (value := await self._redis.get(name)) is not None:
            yield ("SET", new_name, value)

    async def _of_customer(self, name: str, new_name: str, kind: str, reference: str) -> Writes:
        if kind == "notes":
            for field, sealed in (await self._redis.hgetall(name)).items():
                yield ("HSET", new_name, field, self._details(reference, sealed.decode()))
        elif kind != "customer-key":
            async for write in self._moved(name, new_name):
                yield write
        elif reference in self._customer_keys:
            yield ("SET", new_name, self._new.seal(self._customer_keys[reference][1], new_name))

    async def _card(self, name: str) -> Writes:
        if record := await self._redis.hget(name, "record"):
            yield ("HSET", name, "record", self._record(record.decode()))

    def _record(self, text: str) -> str:
        """A card's, or an entry of the audit trail."""
        record = json.loads(text)
        if record.get("sealed_details"):
            record["sealed_details"] = self._details(record["customer"], record["sealed_details"])
        for field in ("customer", "case"):
            if _REFERENCE.fullmatch(record.get(field) or ""):
                record[field] = self._new.keyed_anew(record[field])
        return json.dumps(record, ensure_ascii=False, separators=(",", ":"))

    def _details(self, reference: str, sealed: str) -> str:
        """Those of an erased customer stay unreadable, also to whoever has an old copy of their key."""
        if keys := self._customer_keys.get(reference):
            with suppress(Unreadable, ValueError):
                plain = Sealer(keys[:1]).open(b64decode(sealed), reference)
                return b64encode(Sealer(keys[1:]).seal(plain, self._new.keyed_anew(reference))).decode()
        return "erased"

    async def _timers(self, name: str) -> Writes:
        for timer, due in await self._redis.zrange(name, 0, -1, withscores=True):
            lane, _, job = timer.partition(b" ")
            if sealed := self._resealed(job, lane.decode()):
                yield ("ZADD", name, repr(due), lane + b" " + sealed)
                yield ("ZREM", name, timer)

    async def _trace_index(self) -> Writes:
        def renewed(term: str) -> str:
            return term if term in (EVERY, TO_REVIEW) else self._new.keyed_anew(term)

        async for trace_id, listed in self._redis.hscan_iter(TERMS):
            position, _, text = listed.decode().partition(" ")
            terms = [text[at : at + TERM_LENGTH] for at in range(0, len(text), TERM_LENGTH)]
            if keyed := [each for each in terms if each != EVERY]:
                yield ("ZADD", INDEX, *(word for each in keyed for word in (0, renewed(each) + position)))
                yield ("ZREM", INDEX, *(each + position for each in keyed))
                yield ("HSET", TERMS, trace_id, f"{position} {''.join(map(renewed, terms))}")

    async def _erased(self) -> Writes:
        async for digest, at in self._redis.hscan_iter(ERASED):
            yield ("HSET", ERASED, self._new.keyed_anew(digest.decode()), at)
            yield ("HDEL", ERASED, digest)

    async def _sealed(self, name: str, owner: str) -> Writes:
        """Whatever else is sealed is so for the name of its key, or for that key's owner."""
        match await self._redis.type(name):
            case b"string":
                if sealed := self._resealed(await self._redis.get(name) or b"", name, owner):
                    yield ("SET", name, sealed)
            case b"hash":
                for field, value in (await self._redis.hgetall(name)).items():
                    if sealed := self._resealed(value, name, owner):
                        yield ("HSET", name, field, sealed)
            case b"stream":
                entries = await self._redis.xrange(name)
                yield ("DEL", name)
                for entry_id, fields in entries:
                    pairs = ((each, self._resealed(value, owner) or value) for each, value in fields.items())
                    yield ("XADD", name, entry_id, *(word for pair in pairs for word in pair))

    def _resealed(self, value: bytes, *purposes: str) -> bytes | None:
        for purpose in purposes:
            with suppress(Unreadable):
                return self._new.seal(self._old.open(value, purpose), purpose)
        return None
