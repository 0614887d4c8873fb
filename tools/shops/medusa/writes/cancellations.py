"""Cancelling an order that has not been packed."""

from tools.model.shop import ShopRefused
from tools.operations.cancel_order import CancelOrder
from tools.rules.ledger import refundable
from tools.shops import sentences
from tools.shops.medusa import marks
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.writes.base import OrderWrite, writes
from tools.values.money import ZERO, rounded, total
from tools.values.text import _

_EMPTIED = _(
    "All that had not been sent is taken off order {order}. "
    "Medusa keeps the order itself, as a part that needs no shipping is fulfilled."
)


@writes.handles(CancelOrder)
class Cancellation(OrderWrite[CancelOrder]):
    async def begin(self, change: CancelOrder) -> None:
        self._require_unpacked()
        if self._sale.fulfillments:
            self._sale.require_captured()
            self._require_held(change.refunds)
        elif total(each.amount for each in change.refunds) != refundable(self._sale.order):
            raise ShopRefused(sentences.NOT_WHAT_WAS_PAID.filled(order=self._sale.name))
        await self._drafts.clear()
        # A cancellation takes no note, and a cancelled order no update.
        earlier = (refund.id for payment in self._order.payments for refund in payment.refunds)
        await self._update({marks.CANCELLATION: " ".join([self.action_id, *earlier])})
        if not self._sale.fulfillments:
            await self.shop.api.post(f"orders/{self._order.id}/cancel")
            return
        # Medusa cancels no order whose download is fulfilled, so all else is taken off it.
        async with self._edit(
            {line.id: line.sent for line in self._order.items if line.sent < line.quantity}
        ):
            pass

    async def outcome(self, sale: Sale) -> Outcome | None:
        if self._is_marked(sale) and sale.record.status == "canceled":
            return _cancelled(sale, self.change)
        if await self._drafts.confirmed(self.action_id):
            return self._refunding(sale, _EMPTIED.filled(order=sale.name), self.change.refunds)
        return None


def _cancelled(sale: Sale, change: CancelOrder) -> Outcome:
    """Medusa cancels even when the payment provider declines the refund, and only logs that."""
    kept = {payment.id: rounded(payment.held, sale.record.currency) for payment in sale.record.payments}
    refunded = [each for each in change.refunds if kept.get(each.payment_method_id, ZERO) <= 0]
    declined = max(total(kept.values()), ZERO)
    return Outcome(sale.name, sentences.CANCELLED.filled(order=sale.name), refunded, declined=declined)
