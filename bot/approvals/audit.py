"""The audit trail: an append-only stream in which each entry is chained to the one before by a keyed digest.

The chain covers the non-personal fields and the sealed details. Erasing a customer destroys the key to their
details and changes no entry, so the chain still verifies.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from redis.asyncio import Redis

from bot.approvals.record import REFUND_ENDINGS, Approval, Event
from bot.config.policy import DAY
from bot.privacy.keyring import Keyring
from tools.model.changes import Movement
from tools.model.orders import RefundStatus

TRAIL = "cs:{audit}:trail"
ENDS = "cs:{audit}:ends"
PAID_BY_HAND = "refund_paid_by_hand"  # the event of a person saying so
_PAGE = 500

# Entry ids are sequence numbers, so Redis itself refuses a second entry in the same place.
_APPEND = """
if tonumber(redis.call('GET', KEYS[3]) or 0) > tonumber(ARGV[1]) then return 1 end
if (redis.call('HGET', KEYS[2], 'head') or '') ~= ARGV[2] then return 0 end
redis.call('XADD', KEYS[1], ARGV[4], 'entry', ARGV[5], 'digest', ARGV[6])
redis.call('HSET', KEYS[2], 'head', ARGV[3])
redis.call('SET', KEYS[3], ARGV[1] + 1, 'EX', ARGV[7])
return 1
"""
_TRIM = """
if (redis.call('HGET', KEYS[2], 'start') or '') ~= ARGV[1] then return end
redis.call('HSET', KEYS[2], 'start', ARGV[2])
redis.call('XTRIM', KEYS[1], 'MINID', ARGV[3])
"""


class AuditEntry(BaseModel, frozen=True):
    at: float
    event: str
    trace_id: str
    user: str | None = None
    card: str | None = None
    tool: str | None = None
    order_id: str | None = None
    amount: str | None = None
    currency: str | None = None
    requester: str | None = None
    channel: str | None = None
    identity: str | None = None
    marks: tuple[str, ...] = ()
    reference: str | None = None
    customer: str
    sealed_details: str | None = None
    diff: str | None = None  # of a document that was changed
    # For reports. An entry of format 1 has none of these.
    movements: tuple[Movement, ...] | None = None
    approver: str | None = None
    offered_at: float | None = None
    in_batch: Literal["whole", "part"] | None = None

    @property
    def tells_of_money(self) -> bool:
        return self.event in (Event.EXECUTED, PAID_BY_HAND, *REFUND_ENDINGS.values())

    @property
    def refund(self) -> RefundStatus | None:
        """Why the money that goes back had not reached the customer at this step."""
        unpaid: tuple[RefundStatus, ...] = ("sent", "failed", "manual")
        return next((each for each in unpaid if f"refund_{each}" in (self.event, *self.marks)), None)


@dataclass(frozen=True)
class Link:
    number: int
    digest: str


class Tampered(Exception):
    pass


class AuditTrail:
    def __init__(self, redis: Redis, keyring: Keyring) -> None:
        self._redis = redis
        self._keyring = keyring
        self._append = redis.register_script(_APPEND)
        self._trim = redis.register_script(_TRIM)
        self._appending = asyncio.Lock()

    async def record(self, approval: Approval) -> None:
        """Append those of the card's steps that are not in the trail yet."""
        recorded = int(await self._redis.get(self._count_key(approval.id)) or 0)
        for index, step in list(enumerate(approval.steps))[recorded:]:
            click = next((each for each in approval.steps[index::-1] if each.event is Event.APPROVED), None)
            entry = AuditEntry(
                **step.model_dump(),
                card=approval.id,
                tool=approval.tool,
                order_id=approval.order_id,
                amount=str(approval.amount.amount),
                currency=approval.amount.currency,
                requester=approval.requester,
                channel=approval.place.channel,
                identity=approval.identity,
                reference=approval.reference,
                customer=approval.customer,
                sealed_details=approval.sealed_details,
                approver=click.user if click else None,
                offered_at=approval.offered_at,
                in_batch="whole" if approval.members else "part" if approval.batch else None,
            )
            await self.append(entry, approval.id, index)

    async def append(self, entry: AuditEntry, subject: str, index: int = 0) -> None:
        """Idempotent for one subject and index."""
        body, keys = entry.model_dump_json(), [TRAIL, ENDS, self._count_key(subject)]
        async with self._appending:
            while True:
                head = await self._stored_end("head")
                last = _link(head)
                link = Link(last.number + 1, self._chained(last, body))
                fields = [self._signed("head", link), f"{link.number}-0", body, link.digest]
                if await self._append(keys, [index, head, *fields, 400 * DAY]):
                    return

    async def entries(self) -> AsyncIterator[tuple[int, AuditEntry]]:
        async for link, body in self._stored():
            try:
                yield link.number, AuditEntry.model_validate_json(body)
            except ValidationError:
                raise Tampered(f"entry {link.number} can't be read") from None

    async def verify(self) -> tuple[int, Link]:
        """The number of entries and the last link. Raises Tampered."""
        start, head = await self._end("start"), await self._end("head")
        last = start
        async for link, body in self._stored():
            if link.number > head.number and link.number <= (await self._end("head")).number:
                break  # appended while we read
            if link.number != last.number + 1:
                raise Tampered(f"entry {last.number + 1} is missing")
            if link.digest != self._chained(last, body):
                raise Tampered(f"entry {link.number} was changed")
            last = link
        if last != head:
            raise Tampered(f"the trail should end at entry {head.number}, and ends at {last.number}")
        return head.number - start.number, head

    async def drop_older_than(self, seconds: float) -> None:
        """Only a stretch that verifies is dropped, so that trimming can't cover up a change."""
        stored = await self._stored_end("start")
        start = last = await self._end("start")
        async for link, body in self._stored():
            intact = link == Link(last.number + 1, self._chained(last, body))
            if not intact or AuditEntry.model_validate_json(body).at >= time.time() - seconds:
                break
            last = link
        if last != start:
            await self._trim([TRAIL, ENDS], [stored, self._signed("start", last), f"{last.number + 1}-0"])

    async def chained_anew(
        self, keyring: Keyring, rewrite: Callable[[str], str]
    ) -> AsyncIterator[tuple[str, ...]]:
        """The commands that put the trail under another keyring. What did not verify before still won't."""
        new = AuditTrail(self._redis, keyring)
        old_last = last = _link(await self._stored_end("start"))
        head = _link(await self._stored_end("head"))
        ends = {"start": last, "head": head}
        yield ("DEL", TRAIL)
        async for link, body in self._stored():
            digest = link.digest
            if digest == self._chained(old_last, body):
                body = rewrite(body)
                digest = new._chained(last, body)
            old_last, last = link, Link(link.number, digest)
            if link == head:
                ends["head"] = last
            yield ("XADD", TRAIL, f"{link.number}-0", "entry", body, "digest", digest)
        for end, link in ends.items():
            if (stored := await self._stored_end(end)) and stored == self._signed(end, _link(stored)):
                yield ("HSET", ENDS, end, new._signed(end, link))

    async def _stored(self) -> AsyncIterator[tuple[Link, str]]:
        after = "-"
        while True:
            page: Any = await self._redis.xrange(TRAIL, after, "+", count=_PAGE)
            for entry_id, fields in page:
                link = Link(
                    int(entry_id.partition(b"-")[0]), fields.get(b"digest", b"").decode(errors="replace")
                )
                yield link, fields.get(b"entry", b"").decode(errors="replace")
            if len(page) < _PAGE:
                return
            after = f"({page[-1][0].decode()}"

    def _chained(self, before: Link, body: str) -> str:
        return self._keyring.sign("audit", f"{before.number}\0{before.digest}\0{body}")

    def _signed(self, end: str, link: Link) -> str:
        # Unsigned, an end could be moved to any entry, and the rest cut off unseen.
        signature = self._keyring.sign(f"audit {end}", f"{link.number} {link.digest}")
        return f"{link.number} {link.digest} {signature}"

    async def _stored_end(self, end: str) -> str:
        stored = await self._redis.hget(ENDS, end)
        return stored.decode(errors="replace") if isinstance(stored, bytes) else ""

    async def _end(self, end: str) -> Link:
        stored = await self._stored_end(end)
        if stored and stored != self._signed(end, _link(stored)):
            raise Tampered(f"the mark of the trail's {end} was changed")
        return _link(stored)

    @staticmethod
    def _count_key(subject: str) -> str:
        return f"cs:{{audit}}:recorded:{subject}"


def _link(stored: str) -> Link:
    number, digest, *_ = [*stored.split(" "), "", ""]
    return Link(int(number) if number.isdecimal() else 0, digest)
