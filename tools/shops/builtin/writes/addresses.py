"""A new address for an order, or for a customer."""

from datetime import datetime

from tools.model.shop import Receipt
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.operations.change_order_address import ChangeOrderAddress
from tools.shops import sentences
from tools.shops.builtin.tables import Tables
from tools.shops.builtin.writes.base import UNSHIPPED, BuiltinWrite, OrderWrite, writes


@writes.handles(ChangeOrderAddress)
class OrderAddress(OrderWrite[ChangeOrderAddress]):
    def edit(self, change: ChangeOrderAddress) -> str:
        if not any(case.awaits_shipping for case in self.order.cases):
            self._require_state((*UNSHIPPED, "processed"))  # a shop whose carrier re-routes may allow it
        self.record["address"] = change.address.model_dump()
        return sentences.ADDRESS_CHANGED.filled(order=self.order.id)


@writes.handles(ChangeCustomerAddress)
class CustomerAddress(BuiltinWrite[ChangeCustomerAddress]):
    def carry_out(self, tables: Tables, now: datetime, reference: str) -> Receipt:
        user = self._user(tables, self.change.customer_id)
        tables.save_user(user | {"address": self.change.address.model_dump()})
        return Receipt(reference=reference, summary=sentences.CUSTOMER_MOVED)
