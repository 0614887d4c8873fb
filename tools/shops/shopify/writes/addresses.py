"""A new address for an order, or for a customer."""

from collections.abc import Iterator
from contextlib import contextmanager

from tools.model.shop import Receipt, ShopRefused
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.operations.change_order_address import ChangeOrderAddress
from tools.shops import sentences
from tools.shops.shopify.addresses import field_name, is_same_place, to_input
from tools.shops.shopify.faults import InputRefused
from tools.shops.shopify.marks import Entry
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.records import MailingAddress
from tools.shops.shopify.writes.base import UNSHIPPED, OrderWrite, StoreWrite, check_state, writes
from tools.values.money import formatted
from tools.values.text import _, all_of, joined


@contextmanager
def _naming_fields_only() -> Iterator[None]:
    """Shopify's own message may quote the address."""
    try:
        yield
    except InputRefused as refusal:
        fields = all_of(dict.fromkeys(map(field_name, refusal.fields)))
        raise ShopRefused(
            _("Shopify does not accept the address. Check its {fields}.", fields=fields or _("spelling"))
        ) from None


@writes.handles(ChangeOrderAddress)
class OrderAddress(OrderWrite[ChangeOrderAddress]):
    can_notify = False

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
        said = [_("The address of order {order} is changed.", order=order.id)]
        if entry.tax is not None and entry.tax != order.tax:
            was, now = (formatted(each, order.currency) for each in (entry.tax, order.tax))
            said.append(_("Its tax went from {was} to {now}.", was=was, now=now))
            if owes := sentences.owes(balance := record.total_outstanding_set, order.currency, "Shopify"):
                said.append(owes)
            elif balance:
                amount = formatted(-balance, order.currency)
                said.append(_("The customer is owed {amount}: refund it in Shopify.", amount=amount))
        if any(case.awaits_shipping for case in order.cases):
            said.append(_("The goods that have not left yet go to the new one."))
        elif order.state not in UNSHIPPED:
            said.append(_("Shopify does not tell the carrier: what has been shipped still has the old one."))
        elif order.state == "packed":
            said.append(_("The warehouse has already started on it, so tell them too."))
        return Receipt(reference=self.mark, summary=joined(said))


@writes.handles(ChangeCustomerAddress)
class CustomerAddress(StoreWrite[ChangeCustomerAddress]):
    """Setting an address twice does no harm, so the address itself is the receipt."""

    scopes = ("write_customers",)

    async def find_receipt(self) -> Receipt | None:
        account = await self.shop.customers.account(self.change.customer_id)
        is_set = account and is_same_place(account.default_address, self.change.address)
        return self._receipt() if is_set else None

    async def apply(self) -> Receipt:
        if (account := await self.shop.customers.account(self.change.customer_id)) is None:
            raise ShopRefused(
                _("This customer has no record in Shopify, so there is no default address to set.")
            )
        old = account.default_address
        address = to_input(self.change.address, old)
        with _naming_fields_only():
            if known := await self._in_address_book(account.id, old):
                await self.shop.client.mutate("customer_address_choose", customer=account.id, id=known.id)
            else:
                await self.shop.client.mutate("customer_address_create", customer=account.id, address=address)
        return self._receipt()

    async def _in_address_book(self, customer: str, old: MailingAddress | None) -> MailingAddress | None:
        """Shopify refuses to add an address that the customer has."""
        answer = await self.shop.client.query("customer_addresses", id=customer)
        for each in map(MailingAddress.read, answer["customer"]["addressesV2"]["nodes"]):
            is_theirs = not old or (each.first_name, each.last_name) == (old.first_name, old.last_name)
            if is_theirs and is_same_place(each, self.change.address):
                return each
        return None

    def _receipt(self) -> Receipt:
        return Receipt(reference=self.mark, summary=sentences.CUSTOMER_MOVED)
