"""A new address for an order, or for a customer."""

from tools.model.shop import Receipt, ShopRefused
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.operations.change_order_address import ChangeOrderAddress
from tools.shops import sentences
from tools.shops.medusa import marks, records
from tools.shops.medusa.customers import default_address, from_address
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.writes.base import Backend, OrderWrite, writes
from tools.shops.writes import Write
from tools.values.text import _

_MOVED = Receipt(reference="address book", summary=_("The customer's default address is changed."))


@writes.handles(ChangeOrderAddress)
class OrderAddress(OrderWrite[ChangeOrderAddress]):
    async def begin(self, change: ChangeOrderAddress) -> None:
        if not any(case.awaits_shipping for case in self._sale.order.cases):
            self._require_unpacked()
        elif any(line.detail.fulfilled_quantity > line.sent for line in self._order.items):
            raise ShopRefused(_("The new items are packed, and their parcel would keep the old address."))
        await self._update({}, shipping_address=self._address_for_order(change.address))

    async def outcome(self, sale: Sale) -> Outcome | None:
        summary = sentences.ADDRESS_CHANGED.filled(order=sale.name)
        return Outcome(sale.name, summary) if self._is_marked(sale) else None


@writes.handles(ChangeCustomerAddress)
class CustomerAddress(Write[Backend, ChangeCustomerAddress]):
    async def apply(self) -> Receipt:
        if (customer := await self.shop.customers.record(self.change.customer_id)) is None:
            raise ShopRefused(_("Medusa has no such customer."))
        if not _has_moved(customer, self.action_id):
            addressee = default_address(customer) or customer
            await self.shop.api.post(
                f"customers/{customer.id}/addresses",
                is_default_shipping=True,
                metadata={marks.ACTION: self.action_id},
                **addressee.model_dump(include={"first_name", "last_name", "phone"}),
                **from_address(self.change.address),
            )
        return _MOVED

    async def find_receipt(self) -> Receipt | None:
        customer = await self.shop.customers.record(self.change.customer_id)
        return _MOVED if customer and _has_moved(customer, self.action_id) else None


def _has_moved(customer: records.Customer, action_id: str) -> bool:
    return any(each.metadata.get(marks.ACTION) == action_id for each in customer.addresses)
