"""Makes reports from the audit trail. Money counts once, in the period in which it moved."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from bot.approvals.audit import PAID_BY_HAND, AuditEntry
from bot.approvals.authority import SELF_APPROVED
from bot.approvals.movements import with_status
from bot.approvals.record import AMOUNT_UNKNOWN, REFUND_ENDINGS, Details, Event
from bot.config.policy import DAY, PolicyFile
from bot.privacy.customer_keys import CustomerKeys
from bot.reports.journal import Journal
from bot.reports.period import Period
from bot.reports.report import NOT_KNOWN, Activity, Kind, Report, Row
from tools import ShopReader
from tools.core.proposal import ToolCall
from tools.model.changes import ItemsRefund, Movement, UnknownChange, paid_back
from tools.model.orders import RefundStatus
from tools.operations.complete_return import CompleteReturn
from tools.operations.replace_items import ReplaceItems
from tools.values.money import rounded, total
from tools.values.reasons import is_usual, reason_text
from tools.values.text import _

LONGEST_RETURN_SECONDS = 120 * DAY
_APART: dict[RefundStatus | None, Kind] = {"sent": "refund_pending", "manual": "refund_by_hand"}


@dataclass(frozen=True)
class Reporter:
    journal: Journal
    keys: CustomerKeys
    shop: ShopReader
    policy: PolicyFile

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.shop.abilities.time_zone)

    async def activity(self, start: float) -> Activity:
        return _activity(await self.journal.since(start), start, float("inf"))

    async def report(self, period: Period) -> Report:
        start, end = period.start, period.end
        entries = await self.journal.since(start)
        # A refund that has moved on since stands on the day on which it did.
        moved_on = {(each.card, "sent") for each in entries if each.event in REFUND_ENDINGS.values()}
        moved_on |= {(each.card, "manual") for each in entries if each.event == PAID_BY_HAND}
        approvers = {each.card: each.user for each in entries if each.event == Event.APPROVED}
        unknown: dict[str, AuditEntry] = {}
        rows, openings = [], None
        for entry in entries:
            if entry.event in (Event.EXECUTED, Event.REFUSED):
                unknown.pop(entry.card or "", None)
            if not start <= entry.at < end:
                continue
            if entry.event == Event.LOST_TRACK:
                unknown[entry.card or ""] = entry
            if not entry.tells_of_money or entry.movements == ():
                continue
            details = await self._details(entry)
            movements = entry.movements or _derived(entry, details)
            if movements is None and details and details.proposal.counted_before:
                openings = openings or await self._openings(start)
                movements = await self._as_opened(
                    entry, openings.get((entry.order_id, details.proposal.case))
                )
            if movements is None:
                unknown[entry.card or ""] = entry
            approver = entry.approver or approvers.get(entry.card)
            rows += [
                _row(entry, each, details, approver, period.zone)
                for each in movements or ()
                if each.status != "failed" and (entry.card, each.status) not in moved_on
            ]
        kept_since = time.time() - self.policy.current.retention.audit_seconds
        return Report(
            period,
            self.shop.currency,
            sorted(rows, key=lambda row: row.at.timestamp()),
            _activity(entries, start, end),
            list(unknown),
            datetime.fromtimestamp(kept_since, period.zone) if start < kept_since else None,
        )

    async def paid_by_hand(self, card: str, since: float, user: str, trace_id: str) -> AuditEntry | None:
        """The entry which says that a card's manual refund is now paid. None if it has no such refund."""
        its = [each for each in await self.journal.since(since) if each.card == card and each.tells_of_money]
        if not its or its[-1].refund != "manual":
            return None
        owed = [each for entry in its for each in entry.movements or () if each.status == "manual"]
        paid = tuple(each.model_copy(update={"status": "settled"}) for each in owed)
        now = {"at": time.time(), "event": PAID_BY_HAND, "user": user, "trace_id": trace_id}
        marks = tuple(each for each in its[-1].marks if each == AMOUNT_UNKNOWN)
        return its[-1].model_copy(update=now | {"movements": paid or None, "marks": marks})

    async def _openings(self, start: float) -> dict[tuple[str | None, str | None], AuditEntry]:
        entries = await self.journal.since(start - LONGEST_RETURN_SECONDS)
        return {
            (each.order_id, each.reference): each
            for each in entries
            if each.event == Event.EXECUTED and each.tool == "return_items"
        }

    async def _as_opened(
        self, completion: AuditEntry, opening: AuditEntry | None
    ) -> Sequence[Movement] | None:
        """A completion without movements paid what its return promised, if the two amounts agree."""
        details = opening and await self._details(opening)
        change = details.proposal.change if details else None
        if not isinstance(change, ItemsRefund) or AMOUNT_UNKNOWN in completion.marks:
            return None
        agree = total(each.amount for each in change.refunds) == Decimal(completion.amount or 0)
        return with_status(paid_back(change.refunds), completion.refund) if agree else None

    async def _details(self, entry: AuditEntry) -> Details | None:
        plain = entry.sealed_details and await self.keys.open(entry.customer, entry.sealed_details)
        return Details.model_validate_json(plain) if plain else None


def _derived(entry: AuditEntry, details: Details | None) -> Sequence[Movement] | None:
    """For an entry without movements: what its change makes certain, or else None."""
    if entry.refund == "failed":
        return ()
    amount = Decimal(entry.amount or 0)
    if details is None or AMOUNT_UNKNOWN in entry.marks:
        return None if amount else ()
    change = details.proposal.change
    if isinstance(change, ReplaceItems):
        return with_status([Movement(kind="given", amount=amount)], None)
    # A completion does not say where its money went, and one shop charges a difference that another invoices.
    if isinstance(change, ToolCall | UnknownChange | CompleteReturn):
        return None
    if any(each.kind == "invoiced" for each in change.movements):
        return None
    is_first = entry.event == Event.EXECUTED  # a later entry is only about what goes back
    its = (each for each in change.movements if is_first or each.kind in ("refunded", "credited"))
    return with_status(its, entry.refund)


def _row(
    entry: AuditEntry, movement: Movement, details: Details | None, approver: str | None, zone: ZoneInfo
) -> Row:
    currency = entry.currency or ""
    return Row(
        at=datetime.fromtimestamp(entry.at, zone),
        kind=_APART.get(movement.status, movement.kind),
        amount=rounded(movement.amount, currency),
        currency=currency,
        operation=entry.tool or "",
        order_id=entry.order_id or "",
        reason=_reason(details) if details else NOT_KNOWN,
        products=_products(details),
        agent=entry.requester or NOT_KNOWN,
        approver=approver or NOT_KNOWN,
        reference=entry.reference or "",
        card=entry.card or "",
    )


def _products(details: Details | None) -> dict[str, Decimal]:
    products = details.proposal.products if details else None
    return {NOT_KNOWN: Decimal(1)} if products is None else products


def _reason(details: Details) -> str:
    """Someone's own words are shown only as they were scrubbed."""
    given = details.proposal.reason or getattr(details.proposal.change, "reason", None)
    if not given:
        return _("no reason given")
    return reason_text(given.lower()) if is_usual(given) else details.scrubbed_reason or _("other")


def _activity(entries: Sequence[AuditEntry], start: float, end: float) -> Activity:
    activity = Activity()
    offered = {each.card: each.at for each in entries if each.event == Event.PROPOSED}
    approvals = {each.card: each for each in entries if each.event == Event.APPROVED}
    settled = {each.card for each in entries if each.event in (Event.REFUND_SETTLED, PAID_BY_HAND)}
    for entry in (each for each in entries if start <= each.at < end):
        activity.events[entry.event] += entry.in_batch != "whole"
        offered_at = entry.offered_at or offered.get(entry.card)
        if entry.event == Event.APPROVED and offered_at and entry.in_batch != "part":
            activity.waits.append(max(0, entry.at - offered_at))
        if entry.event != Event.EXECUTED or not entry.tool:
            continue
        if entry.refund and entry.card not in settled:
            activity.unpaid += 1
        else:
            activity.done[entry.tool] += 1
            marks = approvals.get(entry.card, entry).marks
            activity.self_approved += SELF_APPROVED in marks
            activity.exceptions += "exception" in marks
    return activity
