"""What a card's step keeps of a receipt's money, so that each amount stands in the audit trail once."""

from collections import Counter
from collections.abc import Iterable

from bot.approvals.record import Approval, Event
from tools import Receipt
from tools.model.changes import Movement
from tools.model.orders import RefundStatus


def with_status(movements: Iterable[Movement], refund: RefundStatus | None) -> tuple[Movement, ...]:
    def status(movement: Movement) -> RefundStatus:
        goes_back = movement.kind in ("refunded", "credited")
        return movement.status or (refund if goes_back else None) or "settled"

    return tuple(each.model_copy(update={"status": status(each)}) for each in movements if each.amount)


def new_movements(approval: Approval, receipt: Receipt) -> tuple[Movement, ...] | None:
    """A later receipt repeats what the first one had already ended. None where the shop does not say."""
    if receipt.movements is None:
        return None
    first = approval.last(Event.EXECUTED)
    ended = Counter(each for each in (first and first.movements) or () if each.status != "sent")
    new = Counter(with_status(receipt.movements, receipt.refund)) - ended
    return tuple(each for each in new.elements() if not first or each.kind in ("refunded", "credited"))
