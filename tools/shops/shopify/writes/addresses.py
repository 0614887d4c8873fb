"""A new address for an order, or for a customer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tools.model.shop import Receipt, ShopRefused
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.operations.change_order_address import ChangeOrderAddress
from tools.shops.shopify.addresses import field_name, is_same_place, to_input
from tools.shops.shopify.client import Client
from tools.shops.shopify.customers import Customers
from tools.shops.shopify.faults import InputRefused
from tools.shops.shopify.marks import Entry
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.records import MailingAddress
from tools.shops.shopify.writes.base import UNSHIPPED, OrderWrite, check_state
from tools.values.money import formatted
from tools.values.text import all_of


@contextmanager
def _naming_fields_only() -> Iterator[None]:
    """Shopify's own message may quote the address."""
    try:
        yield
    except InputRefused as refusal:
        fields = all_of(dict.fromkeys(map(field_name, refusal.fields)))
        raise ShopRefused(f"Shopify does not accept the address. Check its {fields or 'spelling'}.") from None


class OrderAddress(OrderWrite[ChangeOrderAddress]):
    async def run(self, loaded: Loaded) -> None:
        if not any(case.awaits_shipping for case in loaded.order.cases):
            check_state(loaded, (*UNSHIPPED, "processed"))
        for free in loaded.free_orders.values():
            if free.unsent:
                address = to_input(self.change.address, free.shipping_address)
                with _naming_fields_only():
                    await self.client.mutate(
                        "order_update", input={"id": free.id, "shippingAddress": address}
                    )
        update = {
            "id": loaded.record.id,
            "shippingAddress": to_input(self.change.address, loaded.record.shipping_address),
            "metafields": [Entry(kind=self.change.kind, tax=loaded.order.tax).as_metafield(self.mark)],
        }
        with _naming_fields_only():
            await self.client.mutate("order_update", input=update)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        order, record = loaded.order, loaded.record
        if (entry := record.entries.get(self.mark)) is None:
            return None
        summary = f"The address of order {order.id} is changed."
        if entry.tax is not None and entry.tax != order.tax:
            was, now = (formatted(each, order.currency) for each in (entry.tax, order.tax))
            summary += f" Its tax went from {was} to {now}."
            if balance := record.total_outstanding_set:
                amount = formatted(abs(balance), order.currency)
                who = "owes {}: collect" if balance > 0 else "is owed {}: refund"
                summary += f" The customer {who.format(amount)} it in Shopify."
        if any(case.awaits_shipping for case in order.cases):
            summary += " The goods that have not left yet go to the new one."
        elif order.state not in UNSHIPPED:
            summary += " Shopify does not tell the carrier: what has been shipped still has the old one."
        elif loaded.order.state == "packed":
            summary += " The warehouse has already started on it, so tell them too."
        return Receipt(reference=self.mark, summary=summary)


@dataclass
class CustomerAddress:
    """Setting an address twice does no harm, so the address itself is the receipt."""

    client: Client
    customers: Customers
    change: ChangeCustomerAddress
    mark: str

    async def find(self) -> Receipt | None:
        account = await self.customers.account(self.change.customer_id)
        is_set = account and is_same_place(account.default_address, self.change.address)
        return self._receipt() if is_set else None

    async def apply(self) -> Receipt:
        if (account := await self.customers.account(self.change.customer_id)) is None:
            raise ShopRefused(
                "This customer has no record in Shopify, so there is no default address to set."
            )
        old = account.default_address
        address = to_input(self.change.address, old)
        with _naming_fields_only():
            if known := await self._in_address_book(account.id, old):
                await self.client.mutate("customer_address_choose", customer=account.id, id=known.id)
            else:
                await self.client.mutate("customer_address_create", customer=account.id, address=address)
        return self._receipt()

    async def _in_address_book(self, customer: str, old: MailingAddress | None) -> MailingAddress | None:
        """Shopify refuses to add an address that the customer has."""
        answer = await self.client.query("customer_addresses", id=customer)
        for each in map(MailingAddress.read, answer["customer"]["addressesV2"]["nodes"]):
            is_theirs = not old or (each.first_name, each.last_name) == (old.first_name, old.last_name)
            if is_theirs and is_same_place(each, self.change.address):
                return each
        return None

    def _receipt(self) -> Receipt:
        return Receipt(reference=self.mark, summary="The customer's address is changed.")
