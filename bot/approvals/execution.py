"""The only place that writes to the shop."""

import asyncio
import time
from collections.abc import Callable

import structlog

from bot.approvals.movements import new_movements
from bot.approvals.record import (
    AMOUNT_UNKNOWN,
    REFUND_ENDINGS,
    REPEAT_REFUSED,
    Approval,
    Details,
    Event,
    State,
)
from bot.approvals.store import ApprovalStore
from bot.inbox.lease import ensure_held
from bot.privacy.scanner import Scanner, ScrubberUnavailable
from bot.privacy.scrubber import Scrubber
from bot.privacy.vault import Vault
from bot.trace import recording
from tools import Change, Receipt, Shop, ShopRefused
from tools.core.proposal import ToolCall
from tools.values.reasons import is_usual

log = structlog.get_logger()

WRITE_SECONDS = 30
# A write that got no answer may still land. Only after this long does "no receipt" mean that it did not.
GRACE_SECONDS = 60.0
QUESTION_SECONDS = 15
SCRUB_SECONDS = 3
QUESTION_WAITS = (0, 1, 2)
# For one click, where the shop takes the action id as a key. The write may be what crashes the workers.
MOST_SENDS = 4


class CannotTell(Exception):
    pass


def may_still_land(approval: Approval) -> bool:
    """Of a write that has been sent, or whose worker died about to send it."""
    return time.time() < approval.steps[-1].at + GRACE_SECONDS


class ShopWriter:
    def __init__(
        self, shop: Shop, store: ApprovalStore, scanner: Scanner, on_write: Callable[[], None]
    ) -> None:
        self._scanner = scanner
        self._on_write = on_write
        self._shop = shop
        self._store = store

    async def write(self, approval: Approval, details: Details, trace_id: str) -> Approval:
        assert approval.state is State.EXECUTING
        ensure_held()
        try:
            receipt = await self._apply(approval, _change_in(details))
        except ShopRefused as refusal:
            refused = details.model_copy(update={"remark": str(refusal)})
            if not _overlaps_an_earlier_send(approval):
                return await self._store.move(approval, Event.REFUSED, trace_id, details=refused)
            # The earlier one may be the very reason, so "nothing was changed" has to wait.
            settled = await self._settle(approval, details, trace_id, wait_for_rest=True)
            return settled or await self._store.move(
                approval, Event.UNANSWERED, trace_id, details=refused, marks=(REPEAT_REFUSED,)
            )
        except Exception:
            log.exception("the shop's write gave no answer", approval=approval.id)
            settled = await self._settle(approval, details, trace_id, wait_for_rest=True)
            return settled or await self._store.move(approval, Event.UNANSWERED, trace_id)
        return await self._done(approval, details, receipt, trace_id)

    async def recover(self, approval: Approval, details: Details | None, trace_id: str) -> Approval | None:
        last, early = approval.steps[-1], may_still_land(approval)
        is_keyed = details is not None and _change_in(details).kind in self._shop.abilities.idempotent_changes
        if settled := await self._settle(approval, details, trace_id, wait_for_rest=early and not is_keyed):
            return settled
        if is_keyed and last in approval.sends and len(approval.sends) < MOST_SENDS:
            return None
        if early:
            return approval
        if REPEAT_REFUSED in last.marks:
            return await self._store.move(approval, Event.REFUSED, trace_id)
        if last.event in (Event.UNANSWERED, Event.SENT_AGAIN):
            return await self._store.move(approval, Event.NOT_REACHED, trace_id)
        if approval.state is State.UNKNOWN:
            return await self._store.move(approval, Event.REFUSED, trace_id)
        return None

    async def _settle(
        self, approval: Approval, details: Details | None, trace_id: str, *, wait_for_rest: bool
    ) -> Approval | None:
        """Ask the shop what became of the write. None when it has no record of it, or of all of it yet."""
        try:
            if details is None:  # the customer was erased, and with them what to ask for
                raise CannotTell
            change = _change_in(details)
            receipt = await self._ask(approval.action_id, change)
            if receipt and receipt.unfinished:
                if wait_for_rest:
                    return None
                if approval.state is State.EXECUTING:  # once it is called unknown, a person may be at it
                    approval = await self._store.move(approval, Event.SENT_AGAIN, trace_id)
                    receipt = await self._finish(approval, change) or receipt
        except CannotTell:
            if approval.state is State.UNKNOWN:
                return approval
            return await self._store.move(approval, Event.LOST_TRACK, trace_id)
        return None if receipt is None else await self._done(approval, details, receipt, trace_id)

    async def follow_refund(self, approval: Approval, details: Details, trace_id: str) -> Approval:
        """Ask what became of a refund that was on its way. Without an answer, it still is."""
        await self._store.keep_alive(approval)
        try:
            receipt = await self._ask(approval.action_id, _change_in(details))
        except CannotTell:
            return approval
        if receipt is None or receipt.refund is None or receipt.refund == "sent":
            return approval
        self._on_write()
        return await self._store.move(
            approval,
            REFUND_ENDINGS[receipt.refund],
            trace_id,
            refund=receipt.refund,
            summary=receipt.summary,
            movements=new_movements(approval, receipt),
        )

    async def _apply(self, approval: Approval, change: Change) -> Receipt:
        with recording.step("tool", "shop_write", change=change.kind):
            async with asyncio.timeout(WRITE_SECONDS):
                return await self._shop.apply(approval.action_id, change)

    async def _finish(self, approval: Approval, change: Change) -> Receipt | None:
        """The steps that are left of a change that was cut off between two of them."""
        try:
            return await self._apply(approval, change)
        except ShopRefused:
            return None
        except Exception:
            log.exception("the rest of the shop's write gave no answer", approval=approval.id)
        receipt = await self._ask(approval.action_id, change)
        if receipt is None or receipt.unfinished:
            raise CannotTell
        return receipt

    async def _ask(self, action_id: str, change: Change) -> Receipt | None:
        for wait in QUESTION_WAITS:
            await asyncio.sleep(wait)
            try:
                async with asyncio.timeout(QUESTION_SECONDS):
                    return await self._shop.find_receipt(action_id, change)
            except Exception:
                log.exception("the shop could not say whether the write happened")
        raise CannotTell

    async def _done(self, approval: Approval, written: Details, receipt: Receipt, trace_id: str) -> Approval:
        self._on_write()
        learned = {
            "voucher": receipt.voucher,
            "scrubbed_reason": await self._scrubbed(written.proposal.reason),
        }
        details = await self._store.details(approval) if any(learned.values()) else None
        marks = [] if receipt.refund in (None, "settled") else [f"refund_{receipt.refund}"]
        if receipt.movements is None and receipt.unfinished and receipt.refund != "manual":
            marks.append(AMOUNT_UNKNOWN)
        return await self._store.move(
            approval,
            Event.EXECUTED,
            trace_id,
            details=details and details.model_copy(update=learned),
            reference=receipt.reference,
            summary=receipt.summary,
            unfinished=receipt.unfinished,
            refund=receipt.refund,
            marks=tuple(marks),
            movements=new_movements(approval, receipt),
        )

    async def _scrubbed(self, reason: str | None) -> str | None:
        if not reason or is_usual(reason):
            return None
        try:
            async with asyncio.timeout(SCRUB_SECONDS):
                return " ".join((await Scrubber(self._scanner, Vault()).scrub(reason)).split())
        except (ScrubberUnavailable, TimeoutError):
            return None


def _overlaps_an_earlier_send(approval: Approval) -> bool:
    *earlier, this = approval.sends
    return any(this.at < each.at + GRACE_SECONDS for each in earlier)


def _change_in(details: Details) -> Change:
    change = details.proposal.change
    assert not isinstance(change, ToolCall)
    return change
