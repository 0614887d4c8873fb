"""The `Shop` protocol over Medusa."""

from collections.abc import Sequence
from decimal import Decimal

import httpx

from tools.model.changes import Change, OrderChange
from tools.model.orders import Customer, Order, Product
from tools.model.shop import Abilities, CustomerQuery, Receipt, ShopNeedsFix, ShopRefused, ShopUnavailable
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.operations.change_order_address import ChangeOrderAddress
from tools.operations.change_order_items import ChangeOrderItems
from tools.operations.complete_return import CompleteReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.refund_items import RefundItems
from tools.operations.replace_items import ReplaceItems
from tools.operations.return_items import ReturnItems
from tools.registry.tools import CHANGE_KINDS
from tools.shops.medusa import marks, records
from tools.shops.medusa.api import Api
from tools.shops.medusa.catalogue import Catalogue, to_product
from tools.shops.medusa.customers import Customers, default_address, from_address
from tools.shops.medusa.drafts import Drafts
from tools.shops.medusa.orders import Orders
from tools.shops.medusa.receipts import Outcome, outcome_of
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.settings import MedusaSettings
from tools.shops.medusa.swaps import difference, price_swap
from tools.shops.medusa.writes import OrderWrite

_MOVED = Receipt(reference="address book", summary="The customer's default address is changed.")


class MedusaShop:
    def __init__(self, settings: MedusaSettings, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self.abilities = Abilities(
            changes=CHANGE_KINDS - {"change_order_payment"},
            notifies_customers=None,  # that depends on the subscribers that a shop has written
            changes_country=False,
            restocks=True,
            time_zone=settings.time_zone.key,
        )
        self.currency = "USD"
        self._api = Api(settings, transport)
        self._orders, self._customers = Orders(self._api), Customers(self._api)
        self._catalogue = Catalogue(self._api)

    async def check(self) -> str:
        for store in await self._api.every(records.Store, "stores", {"fields": records.Store.FIELDS}):
            for currency in store.supported_currencies:
                if currency.is_default:
                    self.currency = currency.currency_code.upper()
                    return f"The Medusa store {store.name}, in {self.currency}."
        raise ShopNeedsFix("Medusa's store has no default currency. Choose one under Settings > Store.")

    async def close(self) -> None:
        await self._api.close()

    async def get_order(self, order_id: str) -> Order | None:
        sale = await self._orders.named(order_id)
        return sale.order if sale else None

    async def get_customer(self, customer_id: str) -> Customer | None:
        return await self._customers.get(customer_id)

    async def find_customers(self, query: CustomerQuery, limit: int) -> list[Customer]:
        return await self._customers.find(query, limit)

    async def customer_orders(self, customer_id: str) -> list[Order]:
        ids = await self._customers.ids_of_person(customer_id)
        # An order without a customer is its own.
        sales = await (self._orders.of_customers(ids) if ids else self._orders.with_id(customer_id))
        return [sale.order for sale in sales]

    async def get_product(self, product_id: str) -> Product | None:
        record = await self._catalogue.get(product_id)
        return to_product(record, self.currency) if record else None

    async def search_products(self, query: str, limit: int) -> list[Product]:
        return [to_product(record, self.currency) for record in await self._catalogue.search(query, limit)]

    async def vocabulary(self) -> set[str]:
        return await self._catalogue.vocabulary()

    async def quote_refund(self, order: Order, item_ids: Sequence[str]) -> Decimal:
        sale = await self._sale(order.id)
        sale.require_captured()
        sale.require_nothing_owed()
        return sale.worth(sale.pick_sent(item_ids))

    async def quote_swap(self, order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
        sale = await self._sale(order.id)
        return difference(sale, await price_swap(self._catalogue, sale, item_ids, new_item_ids))

    async def find_receipt(self, action_id: str, change: Change) -> Receipt | None:
        if isinstance(change, ChangeCustomerAddress):
            customer = await self._customers.record(change.customer_id)
            return _MOVED if customer and _has_moved(customer, action_id) else None
        sale = await self._orders.named(change.order_id)
        outcome = await self._outcome(sale, action_id, change) if sale else None
        return outcome.receipt(sale.order) if sale and outcome else None

    async def apply(self, action_id: str, change: Change) -> Receipt:
        if isinstance(change, ChangeCustomerAddress):
            return await self._move_customer(action_id, change)
        sale = await self._sale(change.order_id)
        if (outcome := await self._outcome(sale, action_id, change)) is None:
            await self._begin(sale, action_id, change)
            outcome = await self._read_back(action_id, change)
        if not outcome.to_refund:
            return outcome.receipt(sale.order)
        cause = ""
        try:
            for refund in outcome.to_refund:
                await OrderWrite(self._api, self._catalogue, sale, action_id).refund(
                    outcome.reference, refund
                )
        except ShopRefused as refusal:
            cause = str(refusal)
        return (await self._read_back(action_id, change)).receipt(sale.order, cause)

    async def _begin(self, sale: Sale, action_id: str, change: OrderChange) -> None:
        write = OrderWrite(self._api, self._catalogue, sale, action_id)
        match change:
            case ReturnItems():
                await write.open_return(change)
            case ExchangeItems():
                await write.open_exchange(change)
            case CompleteReturn():
                await write.complete(change)
            case ReplaceItems() | RefundItems():
                await write.claim(change)
            case ChangeOrderItems():
                await write.change_items(change)
            case CancelOrder():
                await write.cancel(change)
            case ChangeOrderAddress():
                await write.change_address(change)
            case _:
                raise ShopRefused("That change cannot be made in Medusa from here.")

    async def _read_back(self, action_id: str, change: OrderChange) -> Outcome:
        """Something has been written by now, so no failure here may pass for a refusal."""
        try:
            outcome = await self._outcome(await self._sale(change.order_id), action_id, change)
        except ShopRefused as refusal:
            raise ShopUnavailable(str(refusal)) from None
        if outcome is None:
            raise ShopUnavailable("Medusa took the change and does not show it")
        return outcome

    async def _outcome(self, sale: Sale, action_id: str, change: OrderChange) -> Outcome | None:
        return await outcome_of(sale, Drafts(self._api, sale.record.id), action_id, change)

    async def _sale(self, name: str) -> Sale:
        if (sale := await self._orders.named(name)) is None:
            raise ShopRefused(f"There is no order {name}.")
        return sale

    async def _move_customer(self, action_id: str, change: ChangeCustomerAddress) -> Receipt:
        if (customer := await self._customers.record(change.customer_id)) is None:
            raise ShopRefused("Medusa has no such customer.")
        if not _has_moved(customer, action_id):
            addressee = default_address(customer) or customer
            await self._api.post(
                f"customers/{customer.id}/addresses",
                is_default_shipping=True,
                metadata={marks.ACTION: action_id},
                **addressee.model_dump(include={"first_name", "last_name", "phone"}),
                **from_address(change.address),
            )
        return _MOVED


def _has_moved(customer: records.Customer, action_id: str) -> bool:
    return any(each.metadata.get(marks.ACTION) == action_id for each in customer.addresses)
