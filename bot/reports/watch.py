"""The watch list. It is kept in Redis, so that showing it asks nothing of the shop."""

import asyncio
import time
from dataclasses import dataclass
from hashlib import sha256
from typing import cast

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.approvals.audit import PAID_BY_HAND, AuditEntry
from bot.config.policy import DAY, PolicyFile
from bot.reports.concerns import DEALT_WITH, Concern, concerns_of, is_in_progress, searches, unpaid_refund
from bot.reports.journal import Journal
from tools import Context, Order, ShopRefused, ShopUnavailable
from tools.model.search import OrderSearch

# The audit trail's events for what people do about an entry.
CHASED, REFUND_DEALT_WITH = "shipment_chased", "refund_dealt_with"

FRESH_SECONDS = 15 * 60
RETRY_SECONDS = 60
READ_SECONDS = 60
MOST_FOUND = 100
FIRST_LOOK_BACK = 90 * DAY
_KEY = "cs:watch-list"


class Watched(BaseModel):
    read_up_to: str = "-"  # in the audit trail
    next_look: float = 0  # when every order is read again
    looked_at: float | None = None
    is_whole: bool = True
    orders: dict[str, list[Concern]] = {}  # those that have something in progress
    to_read: list[str] = []
    holds: dict[str, float] = {}
    unpaid: dict[str, Concern] = {}  # refunds that only the trail knows of, by card
    chased: dict[str, float] = {}  # by a concern's key: when it shows again

    @property
    def concerns(self) -> list[Concern]:
        """Money first, then the oldest."""
        found = [*self.unpaid.values(), *(each for its in self.orders.values() for each in its)]
        shown = (each for each in found if self.chased.get(each.key, 0) <= time.time())
        return sorted(
            shown, key=lambda each: (each.step not in (DEALT_WITH, "complete_return"), each.since or 0)
        )

    @property
    def digest(self) -> str:
        """Differs when the list would look different."""
        return sha256(
            repr(([(each.key, each.step) for each in self.concerns], self.is_whole)).encode()
        ).hexdigest()


@dataclass(frozen=True)
class WatchList:
    redis: Redis
    journal: Journal
    policy: PolicyFile

    async def load(self) -> Watched:
        stored = await self.redis.get(_KEY)
        return Watched.model_validate_json(stored) if stored else Watched()

    async def is_behind(self, watched: Watched) -> bool:
        return watched.next_look <= time.time() or watched.read_up_to != await self.journal.end()

    async def bring_up_to_date(self, context: Context) -> Watched:
        """Only from the list's own lane. Between two looks it reads just the orders that changed."""
        watched, now = await self.load(), time.time()
        oldest = now - FIRST_LOOK_BACK if watched.read_up_to == "-" else 0
        entries, watched.read_up_to = await self.journal.read(watched.read_up_to, oldest)
        for entry in entries:
            self._note(watched, entry)
        is_due = watched.next_look <= now
        # After a look that was cut short, the orders that it did not reach come first.
        again = watched.orders if is_due and (watched.is_whole or not watched.to_read) else ()
        watched.to_read = list(dict.fromkeys([*watched.to_read, *again]))
        try:
            async with asyncio.timeout(READ_SECONDS):
                if is_due:
                    watched.is_whole = await self._search(watched, context)
                    watched.looked_at, watched.next_look = now, now + FRESH_SECONDS
                while watched.to_read:
                    order_id = watched.to_read[0]
                    self._judge(watched, order_id, await context.shop.get_order(order_id), context)
        except (ShopUnavailable, ShopRefused, TimeoutError, ConnectionError):
            watched.is_whole, watched.next_look = False, time.time() + RETRY_SECONDS
        watched.chased = {key: until for key, until in watched.chased.items() if until > now}
        await self.redis.set(_KEY, watched.model_dump_json(), ex=self.policy.current.retention.audit_seconds)
        return watched

    def _note(self, watched: Watched, entry: AuditEntry) -> None:
        if entry.event in (REFUND_DEALT_WITH, PAID_BY_HAND):
            watched.unpaid.pop(entry.card or "", None)
        elif entry.event == CHASED:
            watched.chased[f"{entry.order_id} {entry.reference}"] = (
                entry.at + self.policy.current.watch.ship_days * DAY
            )
        elif entry.tells_of_money and entry.order_id:
            watched.to_read.append(entry.order_id)
            if entry.tool == "hold_order":
                watched.holds[entry.order_id] = entry.at
            if entry.refund in ("failed", "manual"):
                watched.unpaid[entry.card or ""] = unpaid_refund(entry)

    async def _search(self, watched: Watched, context: Context) -> bool:
        """Finds what was begun in the shop itself. False when there may be more."""
        is_whole = True
        for query in searches(context) if context.shop.abilities.finds_orders else ():
            found = await cast(OrderSearch, context.shop).search_orders(query, MOST_FOUND)
            matching = list(filter(query.matches, found.orders))
            is_whole &= found.complete and len(matching) < MOST_FOUND
            for order in matching:
                self._judge(watched, order.id, order, context)
        return is_whole

    def _judge(self, watched: Watched, order_id: str, order: Order | None, context: Context) -> None:
        if order_id in watched.to_read:
            watched.to_read.remove(order_id)
        if not (order and order.on_hold):
            watched.holds.pop(order_id, None)
        if not (order and is_in_progress(order)):
            watched.orders.pop(order_id, None)
            return
        options = self.policy.current.watch
        watched.orders[order_id] = list(concerns_of(order, watched.holds.get(order_id), context, options))
        if any(case.is_open and case.kind == "refund" for case in order.cases):  # the shop keeps track of it
            watched.unpaid = {
                card: each
                for card, each in watched.unpaid.items()
                if not (each.order_id == order_id and each.has_failed)
            }
