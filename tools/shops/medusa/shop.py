"""The `Shop` protocol over Medusa."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

import httpx

from tools.model.changes import Change
from tools.model.orders import Customer, Label, Order, Product
from tools.model.search import OrderQuery, OrdersFound
from tools.model.shop import Abilities, CustomerQuery, Receipt, ShopNeedsFix, ShopRefused
from tools.shops.medusa import marks, records
from tools.shops.medusa.api import Api
from tools.shops.medusa.catalogue import Catalogue, to_product
from tools.shops.medusa.customers import Customers
from tools.shops.medusa.orders import Orders
from tools.shops.medusa.search import search
from tools.shops.medusa.settings import MedusaSettings
from tools.shops.medusa.swaps import difference, price_additions, price_swap
from tools.shops.medusa.writes.base import Backend, writes
from tools.values.money import rounded, total
from tools.values.text import _


class MedusaShop:
    def __init__(self, settings: MedusaSettings, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self.abilities = Abilities(
            changes=writes.kinds,
            notifies_customers=None,  # that depends on the subscribers that a shop has written
            changes_country=False,
            one_address=True,
            restocks=True,
            return_fees=True,
            exchanges_products=True,
            waives_differences=True,
            varies_replacements=True,
            finds_orders=True,
            time_zone=settings.time_zone.key,
        )
        self.currency = "USD"
        self._api = Api(settings, transport)
        self._orders, self._customers = Orders(self._api), Customers(self._api)
        self._catalogue = Catalogue(self._api)
        self._backend = Backend(
            self._api, self._orders, self._customers, self._catalogue, lambda: self.currency
        )

    async def check(self) -> str:
        for store in await self._api.every(records.Store, "stores", {"fields": records.Store.FIELDS}):
            for currency in store.supported_currencies:
                if currency.is_default:
                    self.currency = currency.currency_code.upper()
                    return f"The Medusa store {store.name}, in {self.currency}."
        raise ShopNeedsFix(_("Medusa's store has no default currency. Choose one under Settings > Store."))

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
        sales = await (self._orders.of_customers(ids) if ids else self._orders.with_ids([customer_id]))
        return [sale.order for sale in sales]

    async def search_orders(self, query: OrderQuery, limit: int) -> OrdersFound:
        return await search(self._api, self._orders, query, limit)

    async def get_product(self, product_id: str) -> Product | None:
        record = await self._catalogue.get(product_id)
        return to_product(record, self.currency) if record else None

    async def search_products(self, query: str, limit: int) -> list[Product]:
        return [to_product(record, self.currency) for record in await self._catalogue.search(query, limit)]

    async def vocabulary(self) -> set[str]:
        return await self._catalogue.vocabulary()

    async def quote_refund(self, order: Order, item_ids: Sequence[str]) -> Decimal:
        sale = await self._orders.require(order.id)
        sale.require_captured()
        sale.require_nothing_owed()
        with suppress(ShopRefused):  # units that have not left can still be taken off the order
            return sale.worth(sale.pick_sent(item_ids))
        return sale.worth(sale.pick_unpacked(item_ids))

    async def quote_swap(self, order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
        sale = await self._orders.require(order.id)
        if not item_ids:
            added = await price_additions(self._catalogue, sale, new_item_ids)
            return rounded(total(unit.total for unit in added), order.currency)
        return difference(sale, await price_swap(self._catalogue, sale, item_ids, new_item_ids))

    async def attach_label(self, order_id: str, reference: str, label: Label) -> None:
        """In the order's metadata, which the admin shows. A return takes labels only from its provider."""
        order = (await self._orders.require(order_id)).record
        mark = {marks.LABEL.format(reference=reference): f"{label.carrier} {label.tracking_number}"}
        if order.metadata | mark != order.metadata:
            await self._api.post(f"orders/{order.id}", metadata=order.metadata | mark)

    async def apply(self, action_id: str, change: Change) -> Receipt:
        return await writes.apply(self._backend, action_id, change)

    async def find_receipt(self, action_id: str, change: Change) -> Receipt | None:
        return await writes.find_receipt(self._backend, action_id, change)
