"""The last day of the audit trail, in figures."""

import asyncio
import statistics
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from redis.asyncio import Redis

from bot.approvals.audit import TRAIL, AuditEntry
from bot.approvals.authority import SELF_APPROVED
from bot.approvals.record import Event

KEEP_SECONDS = 26 * 3600
_PAGE = 200
_UNPAID = {"refund_sent", "refund_failed", "refund_manual"}  # marks of the step that carried it out


@dataclass
class Figures:
    events: Counter[str] = field(default_factory=Counter)
    done: Counter[str] = field(default_factory=Counter)  # by tool
    amounts: dict[str, dict[str, Decimal]] = field(default_factory=dict)  # by tool, then by currency
    unpaid: int = 0  # carried out, but not `done`: the refund has not reached the customer
    self_approved: int = 0
    exceptions: int = 0
    median_wait: float | None = None  # seconds from a card to its decision


class RecentAudit:
    """Reads each entry once, as App Home asks at every visit."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._entries: list[AuditEntry] = []
        self._read_up_to = "-"
        self._reading = asyncio.Lock()

    async def since(self, start: float) -> Figures:
        async with self._reading:
            await self._catch_up(time.time() - KEEP_SECONDS)
        figures, waits = Figures(), []
        offered = {each.card: each.at for each in self._entries if each.event == Event.PROPOSED}
        approvals = {each.card: each for each in self._entries if each.event == Event.APPROVED}
        settled = {each.card for each in self._entries if each.event == Event.REFUND_SETTLED}
        for entry in (each for each in self._entries if each.at >= start):
            figures.events[entry.event] += 1
            if entry.event in (Event.APPROVED, Event.REJECTED) and entry.card in offered:
                waits.append(entry.at - offered[entry.card])
            if _UNPAID.intersection(entry.marks) and entry.card not in settled:
                figures.unpaid += 1
            elif entry.event == Event.EXECUTED and entry.tool:
                figures.done[entry.tool] += 1
                sums = figures.amounts.setdefault(entry.tool, defaultdict(Decimal))
                sums[entry.currency or ""] += abs(Decimal(entry.amount or 0))
                marks = approvals.get(entry.card, entry).marks
                figures.self_approved += SELF_APPROVED in marks
                figures.exceptions += "exception" in marks
        figures.median_wait = statistics.median(waits) if waits else None
        return figures

    async def _catch_up(self, oldest: float) -> None:
        new: list[AuditEntry] = []
        before, newest = "+", None
        while True:
            page: Any = await self._redis.xrevrange(TRAIL, before, self._read_up_to, count=_PAGE)
            for entry_id, fields in page:
                entry = AuditEntry.model_validate_json(fields[b"entry"])
                new.append(entry.model_copy(update={"sealed_details": None}))
                before = f"({entry_id.decode()}"
                newest = newest or before
            if len(page) < _PAGE or new[-1].at < oldest:
                break
        self._entries = [each for each in (*self._entries, *reversed(new)) if each.at >= oldest]
        self._read_up_to = newest or self._read_up_to
