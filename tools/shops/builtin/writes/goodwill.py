"""Money that no item stands behind."""

from datetime import datetime, timedelta

from tools.model.shop import Receipt, ShopRefused
from tools.operations.create_discount_code import CreateDiscountCode
from tools.operations.refund_amount import RefundAmount
from tools.rules.ledger import held_by_method, refundable, shipping_left
from tools.shops.builtin.tables import Tables
from tools.shops.builtin.writes.base import SHIPPED, UNSHIPPED, BuiltinWrite, OrderWrite, writes
from tools.values.money import total
from tools.values.text import _


@writes.handles(RefundAmount)
class AmountRefund(OrderWrite[RefundAmount]):
    def edit(self, change: RefundAmount) -> str:
        self._require_state((*UNSHIPPED, *SHIPPED))
        amount = total(refund.amount for refund in change.refunds)
        if amount > refundable(self.order) or change.shipping > min(shipping_left(self.order), amount):
            raise ShopRefused(_("That would refund more than is left of order {order}.", order=self.order.id))
        held = held_by_method(self.order)
        for refund in change.refunds:
            method = self.order.customer.payment_method(refund.payment_method_id)
            if method and method.balance is None and refund.amount > held.get(method.id, 0):
                raise ShopRefused(
                    _("Order {order} is no longer paid in the way that was agreed.", order=self.order.id)
                )
        refunded = self._pay_back(change.refunds)
        if change.shipping:
            self.record["payment_history"][-1]["shipping"] = float(change.shipping)
        return _("On order {order}, {refunded}.", order=self.order.id, refunded=refunded)


@writes.handles(CreateDiscountCode)
class DiscountCode(BuiltinWrite[CreateDiscountCode]):
    def carry_out(self, tables: Tables, now: datetime, reference: str) -> Receipt:
        change, code = self.change, self.change.code(self.action_id)
        user = self._user(tables, change.customer_id)
        worth = (
            {"percent": float(change.percent)} if change.percent else {"amount": float(change.amount or 0)}
        )
        expires_at = (now + timedelta(days=change.valid_days)).isoformat(timespec="seconds")
        user.setdefault("one_use_codes", []).append({"code": code, **worth, "expires_at": expires_at})
        tables.save_user(user)
        summary = change.summary(self.action_id, tables.currency)
        return Receipt(reference=code, summary=summary, movements=change.movements)
