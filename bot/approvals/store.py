"""Approval records in Redis."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from redis.asyncio import Redis

from bot.approvals.record import Approval, Details, Event
from bot.approvals.tracing import note_move
from bot.config.policy import DAY, Retention
from bot.inbox.queue import Postpone
from bot.privacy.customer_keys import CustomerKeys
from bot.storage.keys import key

# Longer than a re-read, a write and the question whether it happened can take together.
LOCK_SECONDS = 150
# From the last look at a refund that is on its way, so that it outlasts a long stop of the bot.
FOLLOWED_SECONDS = 60 * DAY

_OPEN = "cs:open-cards"

# A record only ever gains steps, so their number tells whether someone else moved it first.
_ADVANCE = """
if redis.call('HGET', KEYS[1], 'steps') ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[1], 'steps', ARGV[2], 'record', ARGV[3])
redis.call('EXPIRE', KEYS[1], ARGV[4])
return 1
"""
_LOCK = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
return 1
"""
_UNLOCK = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class MovedMeanwhile(Postpone):
    """The record changed since it was read. The job starts over, from what it says now."""

    def __init__(self) -> None:
        super().__init__(0)


class ApprovalStore:
    def __init__(self, redis: Redis, keys: CustomerKeys, retention: Callable[[], Retention]) -> None:
        self.keys = keys
        self._redis = redis
        self._retention = retention
        self._advance = redis.register_script(_ADVANCE)
        self._lock = redis.register_script(_LOCK)
        self._unlock = redis.register_script(_UNLOCK)

    def _keep_seconds(self, approval: Approval) -> int:
        # Two days at least: the self-approval total is drawn from these records.
        left = max(0, round(approval.expires_at - time.time()))
        least = FOLLOWED_SECONDS if approval.refund == "sent" else 2 * DAY
        return left + max(least, self._retention().conversation_seconds)

    async def keep_alive(self, approval: Approval) -> None:
        await self._redis.expire(key("approval", approval.id), self._keep_seconds(approval))
        await self._list_under_customer(approval)

    async def create(self, approval: Approval) -> None:
        name = key("approval", approval.id)
        async with self._redis.pipeline(transaction=True) as batch:
            batch.hset(name, mapping={"steps": 0, "record": approval.model_dump_json()})
            batch.expire(name, self._keep_seconds(approval))
            await batch.execute()
        await self._list_under_customer(approval)

    async def _list_under_customer(self, approval: Approval) -> None:
        name, seconds = key("customer-cards", approval.customer), self._keep_seconds(approval)
        async with self._redis.pipeline(transaction=True) as batch:
            batch.zremrangebyscore(name, 0, time.time())
            batch.zadd(name, {approval.id: time.time() + seconds})
            batch.expire(name, seconds, nx=True)
            batch.expire(name, seconds, gt=True)
            await batch.execute()

    async def get(self, approval_id: str) -> Approval | None:
        record = await self._redis.hget(key("approval", approval_id), "record")
        return None if record is None else Approval.model_validate_json(record)

    async def of_customer(self, customer: str) -> list[Approval]:
        ids: Any = await self._redis.zrange(key("customer-cards", customer), 0, -1)
        found = await asyncio.gather(*(self.get(each.decode()) for each in ids))
        return [approval for approval in found if approval is not None]

    async def members(self, batch: Approval) -> list[Approval]:
        async with self._redis.pipeline(transaction=False) as reads:
            for each in batch.members:
                reads.hget(key("approval", each), "record")
            return [Approval.model_validate_json(each) for each in await reads.execute() if each]

    async def awaited_by(self, reply: Approval) -> list[Approval | None]:
        return [await self.get(action_id.partition(".")[0]) for action_id in reply.waits_for]

    async def open_cards(self, most: int) -> tuple[list[Approval], int]:
        """The oldest, and how many there are."""
        ids: Any = await self._redis.zrange(_OPEN, 0, -1)
        cards = await asyncio.gather(*(self.get(each.decode()) for each in ids))
        if gone := [each for each, card in zip(ids, cards, strict=True) if card is None]:
            await self._redis.zrem(_OPEN, *gone)
        still_open = [card for card in cards if card is not None and card.is_open]
        return still_open[:most], len(still_open)

    async def move(
        self,
        approval: Approval,
        event: Event,
        trace_id: str,
        user: str | None = None,
        *,
        details: Details | None = None,
        marks: tuple[str, ...] = (),
        **changes: Any,
    ) -> Approval:
        if details is not None:
            changes["sealed_details"] = await self.seal(approval.customer, details)
        moved = approval.after(event, trace_id, user, marks, **changes)
        arguments = [
            len(approval.steps),
            len(moved.steps),
            moved.model_dump_json(),
            self._keep_seconds(moved),
        ]
        await self._list_under_customer(moved)
        if moved.is_open and not moved.batch:
            await self._redis.zadd(_OPEN, {moved.id: moved.offered_at})
        if not await self._advance([key("approval", approval.id)], [str(each) for each in arguments]):
            raise MovedMeanwhile
        if not moved.is_open:
            await self._redis.zrem(_OPEN, moved.id)
        note_move(moved, details)
        return moved

    async def seal(self, customer: str, details: Details) -> str:
        keep_seconds = max(self._retention().audit_seconds, 400 * DAY)  # outlasts any card
        return await self.keys.seal(customer, details.model_dump_json(), keep_seconds)

    async def details(self, approval: Approval) -> Details | None:
        """None once the customer has been erased."""
        plain = await self.keys.open(approval.customer, approval.sealed_details)
        return None if plain is None else Details.model_validate_json(plain)

    @asynccontextmanager
    async def exclusive(self, approval: Approval) -> AsyncIterator[None]:
        """Locks the customer, which covers each of their orders and their daily total.

        The lock is the card's and not the worker's, so whoever takes over from a crash holds it too.
        """
        if not await self._lock([key("customer-lock", approval.customer)], [approval.id, LOCK_SECONDS]):
            raise Postpone(0.1)
        try:
            yield
        finally:
            await self.unlock(approval)

    async def unlock(self, approval: Approval) -> None:
        """Only from the card's own lane. Another card's lock is left alone."""
        await self._unlock([key("customer-lock", approval.customer)], [approval.id])
