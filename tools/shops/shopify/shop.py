"""The connector."""

from collections.abc import Sequence
from decimal import Decimal

import httpx

from tools.model.changes import Change
from tools.model.orders import Customer, Order, Product
from tools.model.shop import Abilities, CustomerQuery, Receipt
from tools.shops.shopify import quotes, swaps
from tools.shops.shopify.catalogue import Catalogue
from tools.shops.shopify.client import Client
from tools.shops.shopify.customers import ORDERS_READ, Customers
from tools.shops.shopify.orders import Orders
from tools.shops.shopify.settings import ShopifySettings
from tools.shops.shopify.store import ALL_ORDERS, DAYS_SHOWN, LOCATIONS, StoreFacts
from tools.shops.shopify.writes.base import UNSHIPPED, Backend, writes


class ShopifyShop:
    def __init__(self, settings: ShopifySettings, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._client = Client(settings, transport)
        self._store = StoreFacts(self._client)
        self._orders = Orders(self._client, self._store, settings.delivered_after_days)
        self._customers = Customers(self._client, self._store, self._orders)
        self._catalogue = Catalogue(self._client)
        self._backend = Backend(self._client, self._orders, self._customers, settings.notify_customers)

    @property
    def abilities(self) -> Abilities:
        store = self._store
        return Abilities(
            changes=writes.kinds,
            notifies_customers=self._backend.notify,
            silent_changes=frozenset({"return_items", "exchange_items", "change_order_address"}),
            restocks=LOCATIONS in store.scopes,
            address_moves_tax=True,
            time_zone=store.known.iana_timezone if store.known else "UTC",
            history_days=None if ALL_ORDERS in store.scopes else DAYS_SHOWN,
            history_orders=ORDERS_READ,
        )

    @property
    def currency(self) -> str:
        return self._store.known.currency_code if self._store.known else ""

    async def check(self) -> str:
        return await self._store.check()

    async def get_order(self, order_id: str) -> Order | None:
        loaded = await self._orders.named(order_id)
        return loaded.order if loaded else None

    async def get_customer(self, customer_id: str) -> Customer | None:
        return await self._customers.get(customer_id)

    async def find_customers(self, query: CustomerQuery, limit: int) -> list[Customer]:
        return await self._customers.find(query, limit)

    async def customer_orders(self, customer_id: str) -> list[Order]:
        return await self._customers.orders(customer_id)

    async def get_product(self, product_id: str) -> Product | None:
        return await self._catalogue.get(product_id)

    async def search_products(self, query: str, limit: int) -> list[Product]:
        return await self._catalogue.search(query, limit)

    async def vocabulary(self) -> set[str]:
        return await self._catalogue.vocabulary()

    async def quote_refund(self, order: Order, item_ids: Sequence[str]) -> Decimal:
        return await quotes.refund_amount(self._client, await self._orders.require(order.id), item_ids)

    async def quote_swap(self, order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
        loaded = await self._orders.require(order.id)
        if order.state in UNSHIPPED:
            return (await swaps.plan_edit(self._client, loaded, item_ids, new_item_ids))[0].difference
        return (await swaps.plan_exchange(self._client, loaded, item_ids, new_item_ids))[0].difference

    async def apply(self, action_id: str, change: Change) -> Receipt:
        return await writes.apply(self._backend, action_id, change)

    async def find_receipt(self, action_id: str, change: Change) -> Receipt | None:
        return await writes.find_receipt(self._backend, action_id, change)

    async def close(self) -> None:
        await self._client.close()
