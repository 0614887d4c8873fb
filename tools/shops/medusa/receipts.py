"""What an action has done to an order, and which refunds that action still has to make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tools.model.changes import Movement, paid_back
from tools.model.orders import Order, RefundStatus, Transfer
from tools.model.shop import Receipt
from tools.shops import sentences
from tools.values.money import ZERO, formatted, total
from tools.values.text import Text, _, joined


@dataclass(frozen=True)
class Outcome:
    reference: str
    summary: str
    refunded: Sequence[Transfer] = ()
    to_refund: Sequence[Transfer] = ()
    declined: Decimal = ZERO  # and it cannot be tried again from here
    owed: Decimal = ZERO  # by the customer
    given: Decimal = ZERO  # the value of free goods
    left_to_do: Text | None = None  # a step other than a refund

    def receipt(self, order: Order, cause: str = "") -> Receipt:
        """`cause` is why Medusa has just refused what is still to do."""
        by_hand = _sum(each for each in self.refunded if order.customer.is_manual(each.payment_method_id))
        paid, unpaid = _sum(self.refunded) - by_hand, _sum(self.to_refund)
        said = (
            (paid, sentences.REFUNDED),
            (by_hand, _("{amount} is recorded; pay by hand, as Medusa sends no money for a manual payment.")),
            (unpaid, _("{amount} has not been refunded. {cause}")),
            (self.declined, _("The payment provider did not refund {amount}: refund it there by hand.")),
        )
        why = cause or _("Check the payment in Medusa.")
        money = (
            text.filled(amount=formatted(amount, order.currency), cause=why)
            for amount, text in said
            if amount
        )
        status: RefundStatus | None = None
        if self.declined or (unpaid and cause):
            status = "failed"
        elif by_hand or paid:
            status = "manual" if by_hand else "settled"
        unfinished = bool(by_hand or unpaid or self.declined or self.left_to_do)
        moved: tuple[Movement, ...] = ()
        for each in self.refunded:
            own: RefundStatus = "manual" if order.customer.is_manual(each.payment_method_id) else "settled"
            moved += paid_back([each], None if own == status else own)
        if self.owed > 0:
            moved += (Movement(kind="invoiced", amount=self.owed),)
        if self.given:
            moved += (Movement(kind="given", amount=self.given),)
        left = [self.left_to_do, cause] if self.left_to_do else []
        return Receipt(
            reference=self.reference,
            summary=joined(
                [self.summary, sentences.owes(self.owed, order.currency, "Medusa"), *money, *left]
            ),
            unfinished=unfinished,
            refund=status,
            movements=moved if moved or unpaid or self.declined else None,
        )


def _sum(transfers: Iterable[Transfer]) -> Decimal:
    return total(each.amount for each in transfers)
