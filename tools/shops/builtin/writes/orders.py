"""Changes to an order that has not been shipped."""

from tools.model.orders import Transfer
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_order_items import ChangeOrderItems
from tools.operations.change_order_payment import ChangeOrderPayment
from tools.shops import sentences
from tools.shops.builtin.swaps import write_swap
from tools.shops.builtin.writes.base import UNSHIPPED, OrderWrite, writes
from tools.values.text import _, joined


@writes.handles(CancelOrder)
class Cancellation(OrderWrite[CancelOrder]):
    def edit(self, change: CancelOrder) -> str:
        self._require_state(UNSHIPPED)
        self._require_back_to_origin(change.refunds)
        self.record.update(status="cancelled", cancel_reason=change.reason)
        self._move_stock([item.item_id for item in self.order.items], 1)
        return _(
            "Order {order} is cancelled and {refunded}.",
            order=self.order.id,
            refunded=self._pay_back(change.refunds),
        )


@writes.handles(ChangeOrderItems)
class ItemsSwap(OrderWrite[ChangeOrderItems]):
    def edit(self, change: ChangeOrderItems) -> str:
        self._require_state(UNSHIPPED)
        write_swap(self.record, self.order, change.units, self._new_items(change))
        self._move_stock(change.item_ids, 1)
        self._move_stock(change.new_item_ids, -1)
        transfer = Transfer(payment_method_id=change.payment_method_id, amount=abs(change.difference))
        self.record["status"] = "pending (item modified)"
        summary = sentences.ITEMS_CHANGED.filled(order=self.order.id)
        if change.difference > 0:
            return joined([summary, self._charge(transfer)])
        refunded = _("{refunded}.", refunded=self._pay_back([transfer]))
        return joined([summary, refunded]) if change.difference else summary


@writes.handles(ChangeOrderPayment)
class PaymentSwap(OrderWrite[ChangeOrderPayment]):
    def edit(self, change: ChangeOrderPayment) -> str:
        self._require_state(UNSHIPPED)
        self._require_all_money([change.charge])
        self._require_back_to_origin(change.refunds)
        self._charge(change.charge)
        return _(
            "Order {order} is now paid with the new method, and {refunded}.",
            order=self.order.id,
            refunded=self._pay_back(change.refunds),
        )
