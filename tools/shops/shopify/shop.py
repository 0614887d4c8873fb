"""The connector."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

import httpx

from tools.model.changes import Change
from tools.model.orders import Customer, Label, Order, Product
from tools.model.search import OrderQuery, OrdersFound
from tools.model.shop import Abilities, CustomerQuery, Receipt
from tools.shops.emails import CustomerEmails
from tools.shops.shopify import labels, quotes, swaps
from tools.shops.shopify.catalogue import Catalogue
from tools.shops.shopify.client import Client
from tools.shops.shopify.customers import ORDERS_READ, Customers
from tools.shops.shopify.drafts import Draft
from tools.shops.shopify.order_search import OrderSearch
from tools.shops.shopify.orders import Orders
from tools.shops.shopify.settings import ShopifySettings
from tools.shops.shopify.store import ALL_ORDERS, DAYS_SHOWN, LOCATIONS, StoreFacts
from tools.shops.shopify.writes.base import UNSHIPPED, Backend, writes
from tools.values.text import all_of


class ShopifyShop:
    def __init__(self, settings: ShopifySettings, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._client = Client(settings, transport)
        self._store = StoreFacts(self._client)
        self._orders = Orders(self._client, self._store, settings.delivered_after_days)
        self._customers = Customers(self._client, self._store, self._orders)
        self._catalogue = Catalogue(self._client)
        self.customer_emails = CustomerEmails(settings.notify_customers)
        self._backend = Backend(self._client, self._orders, self._customers, self.customer_emails)

    @property
    def abilities(self) -> Abilities:
        store = self._store
        return Abilities(
            changes=writes.kinds.difference(self._lacking()),
            notifies_customers=self.customer_emails.are_on,
            silent_changes=writes.silent,
            idempotent_changes=writes.idempotent,
            restocks=LOCATIONS in store.scopes,
            store_credit=store.gives_credit,
            invoices=True,
            free_beside_codes=False,
            return_fees=True,
            exchanges_products=True,
            waives_differences=True,
            varies_replacements=True,
            finds_orders=True,
            address_moves_tax=True,
            time_zone=store.known.iana_timezone if store.known else "UTC",
            history_days=None if ALL_ORDERS in store.scopes else DAYS_SHOWN,
            history_orders=ORDERS_READ,
        )

    @property
    def currency(self) -> str:
        return self._store.known.currency_code if self._store.known else ""

    async def check(self) -> str:
        line = await self._store.check()
        by_scopes = defaultdict(list)
        for kind, scopes in sorted(self._lacking().items()):
            by_scopes[all_of(scopes)].append(kind)
        return " ".join(
            [line, *(f"Add {scopes} to offer {all_of(kinds)}." for scopes, kinds in by_scopes.items())]
        )

    def _lacking(self) -> dict[str, list[str]]:
        return writes.lacking(self._store.scopes) if self._store.known else {}

    async def get_order(self, order_id: str) -> Order | None:
        loaded = await self._orders.named(order_id)
        return loaded.order if loaded else None

    async def search_orders(self, query: OrderQuery, limit: int) -> OrdersFound:
        return await OrderSearch(self._client, self._orders, query).run(limit)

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
        if not item_ids:
            return (await Draft.adding(self._client, loaded.record, new_item_ids)).difference
        if order.state in UNSHIPPED:
            return (await swaps.plan_edit(self._client, loaded, item_ids, new_item_ids))[0].difference
        return (await swaps.plan_exchange(self._client, loaded, item_ids, new_item_ids))[0].difference

    async def apply(self, action_id: str, change: Change) -> Receipt:
        return await writes.apply(self._backend, action_id, change)

    async def find_receipt(self, action_id: str, change: Change) -> Receipt | None:
        return await writes.find_receipt(self._backend, action_id, change)

    async def attach_label(self, order_id: str, reference: str, label: Label) -> None:
        await labels.attach(self._client, await self._orders.require(order_id), reference, label)

    async def close(self) -> None:
        await self._client.close()
