"""Changes to an order that has not been packed."""

from collections import Counter
from decimal import Decimal
from typing import Any

from tools.model.shop import ShopRefused
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_order_items import ChangeOrderItems
from tools.rules.ledger import back_to_origin, refundable
from tools.shops import sentences
from tools.shops.medusa import marks
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.writes.base import OrderWrite, writes
from tools.values.money import ZERO, rounded, total
from tools.values.text import _, joined


@writes.handles(ChangeOrderItems)
class ItemsSwap(OrderWrite[ChangeOrderItems]):
    async def begin(self, change: ChangeOrderItems) -> None:
        self._require_unpacked()
        units = await self._price(change)
        olds, fewer = {unit.old.id: unit.old for unit in units}, Counter(unit.old.id for unit in units)
        alike = Counter((unit.variant_id, unit.unit_price, unit.list_price) for unit in units)
        new = [self._added(*terms, count) for terms, count in alike.items()]
        quantities = {line.id: line.quantity - fewer[line.id] for line in olds.values()}
        for line in olds.values():
            # Medusa would leave the line's whole discount on the units that remain, so they get a new line.
            if line.discount_total and (rest := quantities[line.id]):
                kept = self._added(
                    line.variant_id, line.unit_total / line.tax_factor, self._sale.list_price(line), rest
                )
                new.append(kept | {"allow_backorder": True})  # they are reserved already
                quantities[line.id] = 0
        async with self._edit(quantities) as path:
            draft = await self.shop.api.post(f"{path}/items", items=new)
            self._require_growth(draft, total(unit.total - unit.old.unit_total for unit in units))

    async def outcome(self, sale: Sale) -> Outcome | None:
        if not await self._drafts.confirmed(self.action_id):
            return None
        change, refunded = self.change, sale.refunds_for(self.action_id)
        owes = sentences.owes(change.difference, sale.record.currency, "Medusa")
        summary = joined([sentences.ITEMS_CHANGED.filled(order=sale.name), owes])
        left = -change.difference - total(each.amount for each in refunded)
        return Outcome(
            sale.name, summary, refunded, back_to_origin(sale.order, left, first=change.payment_method_id)
        )

    def _added(self, variant_id: str, price: Decimal, list_price: Decimal, count: int) -> dict[str, Any]:
        return {
            "variant_id": variant_id,
            "unit_price": round(price, 6),
            "compare_at_unit_price": list_price,
            "quantity": count,
            "metadata": {marks.ACTION: self.action_id},
        }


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
            return _emptied(sale, self.action_id, self.change)
        return None


def _cancelled(sale: Sale, change: CancelOrder) -> Outcome:
    """Medusa cancels even when the payment provider declines the refund, and only logs that."""
    kept = {payment.id: rounded(payment.held, sale.record.currency) for payment in sale.record.payments}
    refunded = [each for each in change.refunds if kept.get(each.payment_method_id, ZERO) <= 0]
    declined = max(total(kept.values()), ZERO)
    return Outcome(sale.name, sentences.CANCELLED.filled(order=sale.name), refunded, declined=declined)


def _emptied(sale: Sale, action_id: str, change: CancelOrder) -> Outcome:
    refunded = sale.refunds_for(action_id)
    done = {each.payment_method_id for each in refunded}
    summary = _(
        "All that had not been sent is taken off order {order}. "
        "Medusa keeps the order itself, as a part that needs no shipping is fulfilled.",
        order=sale.name,
    )
    return Outcome(
        sale.name, summary, refunded, [each for each in change.refunds if each.payment_method_id not in done]
    )
