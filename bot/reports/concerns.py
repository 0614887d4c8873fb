"""What has been left too long on an order, and the step that moves it on."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from bot.approvals.audit import AuditEntry
from bot.config.policy import WatchOptions
from tools import OPERATIONS, Context, Order
from tools.model.orders import Case
from tools.model.search import OrderQuery, quiet_since
from tools.values.money import formatted, total
from tools.values.text import StoredText, _

# The steps that are no operation.
CHASE, DEALT_WITH, LOOK = "chase", "dealt_with", "look"


class Concern(BaseModel, frozen=True):
    """Holds no personal data."""

    order_id: str
    about: str  # a card, a case's reference, or a word: what tells it from the order's others
    text: StoredText
    since: float | None
    step: str  # one of the above, or an operation's name
    has_failed: bool = False  # of a refund

    @property
    def key(self) -> str:
        return f"{self.order_id} {self.about}"


def unpaid_refund(entry: AuditEntry) -> Concern:
    failed = entry.refund == "failed"
    text = _("A refund failed.") if failed else _("A refund must be paid by hand.")
    if owed := total(each.amount for each in entry.movements or () if each.status == entry.refund):
        amount = formatted(owed, entry.currency or "")
        text = (
            _("A refund of {amount} failed.", amount=amount)
            if failed
            else _("A refund of {amount} must be paid by hand.", amount=amount)
        )
    return Concern(
        order_id=entry.order_id or "",
        about=entry.card or "",
        text=text,
        since=entry.at,
        step=DEALT_WITH,
        has_failed=failed,
    )


def searches(context: Context) -> list[OrderQuery]:
    return [
        OrderQuery(flag="open return"),
        OrderQuery(flag="open exchange"),
        OrderQuery(flag="on hold"),
        _stalled(context),
    ]


def is_in_progress(order: Order) -> bool:
    """Whether time alone can make a concern of it."""
    return (
        order.on_hold
        or any(case.is_open or case.awaits_shipping for case in order.cases)
        or any(quiet_since(order, parcel) for parcel in order.parcels)
    )


def concerns_of(
    order: Order, held_at: float | None, context: Context, options: WatchOptions
) -> Iterator[Concern]:
    """`held_at` is when a card put it on hold. Of another hold, only the order's own age is known."""

    def concern(about: str, text: str, since: datetime | None, step: str) -> Concern:
        if step in OPERATIONS and not OPERATIONS[step].is_open(context, order):
            step = LOOK
        return Concern(
            order_id=order.id, about=about, text=text, since=since.timestamp() if since else None, step=step
        )

    def is_older(since: datetime | None, days: int) -> bool:
        return since is not None and since <= context.now - timedelta(days=days)

    for case in order.cases:
        reference = case.reference
        if case.is_open and case.kind == "refund":
            yield concern(reference, _("A refund failed."), case.opened_at, "complete_return")
        elif case.stage == "received":
            text = _("The goods of {reference} are back, and it is not completed.", reference=reference)
            yield concern(reference, text, None, "complete_return")
        elif case.is_open and is_older(case.opened_at, options.return_days):
            text = _("The goods of {reference} have not been booked as back.", reference=reference)
            yield concern(
                reference, text, case.opened_at, "cancel_return" if case.stage == "requested" else LOOK
            )
        elif case.awaits_shipping and is_older(case.completed_at or case.opened_at, options.ship_days):
            yield concern(reference, _not_shipped(case), case.completed_at or case.opened_at, CHASE)
    made_good = {each for case in order.cases for each in case.item_ids}
    stalled = [
        each
        for each in _stalled(context).parcels(order)
        if not each.item_ids or set(each.item_ids) - made_good
    ]
    if stalled:
        yield concern("parcel", _("A parcel has stalled."), quiet_since(order, stalled[0]), CHASE)
    held = datetime.fromtimestamp(held_at, UTC) if held_at else None
    if order.on_hold and is_older(held or order.placed_at, options.hold_days):
        yield concern("hold", _("It is still on hold."), held, "release_order")


def _not_shipped(case: Case) -> str:
    if case.may_have_left:
        return _("The shop shows no parcel for the new goods of {reference}.", reference=case.reference)
    return _("The new goods of {reference} have not shipped.", reference=case.reference)


def _stalled(context: Context) -> OrderQuery:
    return OrderQuery(quiet_before=context.now - timedelta(days=context.rules.shipping.stalled_after_days))
