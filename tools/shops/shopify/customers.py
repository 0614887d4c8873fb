"""Finding customers. One whose order has no customer record is known by that order's email."""

from contextlib import suppress

import phonenumbers

from tools.model.orders import Customer, Order
from tools.model.shop import CustomerQuery, ShopRefused
from tools.shops.search_keys import is_same_phone, name_words, postcode_key
from tools.shops.shopify import search
from tools.shops.shopify.client import Client
from tools.shops.shopify.ids import global_id, number_of
from tools.shops.shopify.orders import Orders
from tools.shops.shopify.records import Account
from tools.shops.shopify.store import StoreFacts
from tools.shops.shopify.translate import GUEST, to_customer
from tools.values.text import _

ORDERS_READ = 30
CUSTOMERS_COMPARED = 1000


class Customers:
    def __init__(self, client: Client, store: StoreFacts, orders: Orders) -> None:
        self._client = client
        self._store = store
        self._orders = orders

    async def account(self, customer_id: str) -> Account | None:
        if (wanted := global_id("Customer", customer_id)) is None:
            return None
        node = (await self._client.query("customer", id=wanted))["customer"]
        return Account.read(node) if node else None

    async def get(self, customer_id: str) -> Customer | None:
        if customer_id.startswith(GUEST):
            return next((order.customer for order in await self.orders(customer_id)), None)
        account = await self.account(customer_id)
        return to_customer(account) if account else None

    async def orders(self, customer_id: str) -> list[Order]:
        key = customer_id.removeprefix(GUEST)
        if wanted := global_id("Customer", customer_id):
            number = number_of(wanted)
            query = f"customer_id:{number if number.isdecimal() else search.phrase(number)}"
            found = await self._orders.matching(query, ORDERS_READ)
            return [
                each.order for each in found if each.record.customer and each.record.customer.id == wanted
            ]
        if key == customer_id:
            return []
        if order_id := global_id("Order", key):
            found = list(filter(None, [await self._orders.by_id(order_id)]))
        else:
            found = await self._orders.matching(search.any_of("email", [key]), ORDERS_READ)
        return [each.order for each in found if each.order.customer.id == customer_id]

    async def find(self, query: CustomerQuery, limit: int) -> list[Customer]:
        if not (text := await self._search_text(query)):
            return []
        found: list[Customer] = []
        compared = 0
        async for nodes in self._client.pages("customers", ["customers"], query=text):
            found += [each for node in nodes if _matches(each := to_customer(Account.read(node)), query)]
            if len(found) >= limit:
                break
            if (compared := compared + len(nodes)) >= CUSTOMERS_COMPARED:
                raise ShopRefused(
                    _("Too many customers match. Give the email, the whole name or an order id.")
                )
        if not found and query.email:
            guest = await self.get(GUEST + query.email.strip().lower())
            found = [guest] if guest and _matches(guest, query) else []
        return found[:limit]

    async def international(self, phone: str, country: str | None = None) -> str | None:
        """As Shopify keeps it. A number with no country code is of that country, or else of the store's."""
        home = country or (await self._store.get()).shop_address["countryCodeV2"]
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(phone, home)
            return f"+{number.country_code}{phonenumbers.national_significant_number(number)}"
        return None

    async def _search_text(self, query: CustomerQuery) -> str:
        if query.email:
            return search.any_of("email", [query.email.strip().lower()])
        if query.phone:
            number = await self.international(query.phone)
            return search.any_of("phone", [number]) if number else ""
        # A lone letter is what is left of "O'Neil" or "Ann's".
        words = search.words(query.name or "")
        return " ".join(map(search.phrase, [word for word in words if len(word) > 1] or words))


def _matches(customer: Customer, query: CustomerQuery) -> bool:
    postcode = customer.address.zip if customer.address else ""
    return (
        (not query.email or query.email.strip().casefold() == (customer.email or "").casefold())
        and (not query.phone or is_same_phone(query.phone, customer.phone or ""))
        and (not query.name or name_words(query.name) <= name_words(customer.name))
        and (not query.postcode or postcode_key(query.postcode) == postcode_key(postcode))
    )
