"""Reads from an order what an action has done to it, and which refunds that action still has to make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tools.model.changes import ItemsChange, OrderChange
from tools.model.orders import Order, RefundStatus, Transfer
from tools.model.shop import Receipt
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_order_address import ChangeOrderAddress
from tools.operations.change_order_items import ChangeOrderItems
from tools.operations.complete_return import CompleteReturn
from tools.rules.ledger import back_to_origin
from tools.shops.medusa import marks
from tools.shops.medusa.cases import Dossier
from tools.shops.medusa.drafts import Drafts
from tools.shops.medusa.sale import Sale
from tools.values.money import ZERO, formatted, rounded, total
from tools.values.text import all_of
from tools.values.wording import counted


@dataclass(frozen=True)
class Outcome:
    reference: str
    summary: str
    refunded: Sequence[Transfer] = ()
    to_refund: Sequence[Transfer] = ()
    declined: Decimal = ZERO  # and it cannot be tried again from here

    def receipt(self, order: Order, cause: str = "") -> Receipt:
        """`cause` is why Medusa has just refused what is still to refund."""
        by_hand = _sum(each for each in self.refunded if order.customer.is_manual(each.payment_method_id))
        paid, unpaid = _sum(self.refunded) - by_hand, _sum(self.to_refund)
        sentences = (
            (paid, "{amount} is refunded."),
            (by_hand, "{amount} is recorded; pay by hand, as Medusa sends no money for a manual payment."),
            (unpaid, "{amount} has not been refunded. {cause}"),
            (self.declined, "The payment provider did not refund {amount}: refund it there by hand."),
        )
        money = (
            text.format(
                amount=formatted(amount, order.currency), cause=cause or "Check the payment in Medusa."
            )
            for amount, text in sentences
            if amount
        )
        status: RefundStatus | None = None
        if self.declined or (unpaid and cause):
            status = "failed"
        elif by_hand or paid:
            status = "manual" if by_hand else "settled"
        return Receipt(
            reference=self.reference,
            summary=" ".join([self.summary, *money]),
            unfinished=bool(by_hand or unpaid or self.declined),
            refund=status,
        )


async def outcome_of(sale: Sale, drafts: Drafts, action_id: str, change: OrderChange) -> Outcome | None:
    """None when the action has had no effect."""
    is_marked = action_id in str(sale.record.metadata.get(marks.ACTIONS, "")).split()
    match change:
        case ChangeOrderAddress() if is_marked:
            return Outcome(sale.name, f"The delivery address of order {sale.name} is changed.")
        case CancelOrder() if is_marked and sale.record.status == "canceled":
            return _cancelled(sale, change)
        case CancelOrder() if await drafts.confirmed(action_id):
            return _emptied(sale, action_id, change)
        case ChangeOrderItems() if await drafts.confirmed(action_id):
            return _edited(sale, action_id, change)
        case CompleteReturn():
            case = next((each for each in sale.dossiers if each.reference == change.reference), None)
            if (
                case
                and not case.awaits_goods
                and (sale.refunds_for(action_id) or await drafts.confirmed(action_id))
            ):
                return _completed(sale, action_id, case)
        case ItemsChange():
            if case := next((each for each in sale.dossiers if each.action_id == action_id), None):
                return _opened(sale, case, change)
    return None


def _completed(sale: Sale, action_id: str, case: Dossier) -> Outcome:
    title, refunded = f"{case.kind.capitalize()} {case.reference}", sale.refunds_for(action_id)
    if case.unpaid:
        done = "has its goods booked in" if case.coming_back else "is on record"
        return Outcome(case.reference, f"{title} {done}.", refunded, case.unpaid)
    summary = f"{title} is completed."
    if case.new and case.balance >= 0:
        summary += " The new items can now be fulfilled in Medusa."
    return Outcome(case.reference, summary + _owing(sale, -case.balance), refunded)


def _opened(sale: Sale, case: Dossier, change: ItemsChange) -> Outcome:
    items = f"{all_of(counted(sale.order.names(change.item_ids)))} from order {sale.name}"
    if case.kind == "refund":
        summary = f"Claim {case.reference} is on record for {items}."
        return Outcome(case.reference, summary, case.paid, case.unpaid)
    by_hand = any(sale.order.customer.is_manual(each.payment_method_id) for each in case.paid + case.unpaid)
    due = f"{formatted(case.balance, sale.record.currency)} is {'to pay by hand' if by_hand else 'refunded'}"
    summaries = {
        "return": f"Return {case.reference} is open for {items}. {due} when it is completed.",
        "exchange": f"Exchange {case.reference} is open for {items}. Medusa has reserved the new items.",
        "replacement": f"Replacement {case.reference} of {items} is ready to be fulfilled in Medusa.",
    }
    return Outcome(case.reference, summaries[case.kind])


def _cancelled(sale: Sale, change: CancelOrder) -> Outcome:
    """Medusa cancels even when the payment provider declines the refund, and only logs that."""
    kept = {payment.id: rounded(payment.held, sale.record.currency) for payment in sale.record.payments}
    refunded = [each for each in change.refunds if kept.get(each.payment_method_id, ZERO) <= 0]
    declined = max(total(kept.values()), ZERO)
    return Outcome(sale.name, f"Order {sale.name} is cancelled.", refunded, declined=declined)


def _emptied(sale: Sale, action_id: str, change: CancelOrder) -> Outcome:
    refunded = sale.refunds_for(action_id)
    done = {each.payment_method_id for each in refunded}
    summary = (
        f"All that had not been sent is taken off order {sale.name}. "
        "Medusa keeps the order itself, as a part that needs no shipping is fulfilled."
    )
    return Outcome(
        sale.name, summary, refunded, [each for each in change.refunds if each.payment_method_id not in done]
    )


def _edited(sale: Sale, action_id: str, change: ChangeOrderItems) -> Outcome:
    refunded = sale.refunds_for(action_id)
    summary = f"The items of order {sale.name} are changed.{_owing(sale, change.difference)}"
    left = -change.difference - _sum(refunded)
    return Outcome(
        sale.name, summary, refunded, back_to_origin(sale.order, left, first=change.payment_method_id)
    )


def _owing(sale: Sale, owed: Decimal) -> str:
    return (
        f" The customer owes {formatted(owed, sale.record.currency)}: collect it in Medusa."
        if owed > 0
        else ""
    )


def _sum(transfers: Iterable[Transfer]) -> Decimal:
    return total(each.amount for each in transfers)
