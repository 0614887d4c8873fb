import httpx
import pytest

from bot.app.web import listening
from tests.tools.shops.shopify.standin.schema import admin_schema
from tests.tools.shops.shopify.standin.store import CLIENT_ID, CLIENT_SECRET, Store
from tools.shops.contract import LossyTransport
from tools.shops.contract.clerk import PRICES, Clerk
from tools.shops.shopify import ShopifySettings, ShopifyShop, client
from tools.shops.shopify.ids import global_id, short_id
from tools.shops.shopify.writes import cancellation


class ShopifyBench:
    def __init__(self, store):
        self.store = store
        self._opened = []

    async def connect(self, **settings):
        """A new connector, as after a restart."""
        inner = httpx.AsyncHTTPTransport(verify=False)  # plain HTTP: loading certificates only takes time
        transport = LossyTransport(inner, is_write=lambda request: b'"mutation ' in request.content)
        self.shop, self.cut_after = ShopifyShop(ShopifySettings(**settings), transport), transport.cut_after
        self._opened.append(self.shop)
        await self.shop.check()
        return self.shop

    async def close(self):
        for shop in self._opened:
            await shop.close()

    async def add_product(self, name, prices):
        return short_id(self.store.add_product(name, prices).id)

    async def count_codes(self, customer_id):
        theirs = {"customers": {"add": [global_id("Customer", customer_id)]}}
        return sum(each.given["context"] == theirs for each in self.store.discounts)

    async def add_order(self, seed):
        variant = self.store.queries.product_variant
        order = self.store.add_order(
            [(variant(global_id("ProductVariant", line.item_id)), line.quantity) for line in seed.lines],
            email=seed.email,
            buyer=seed.name,
            guest=seed.guest,
            percent_off=seed.percent_off,
            currency=seed.currency or "USD",
        )
        if any(line.delivered for line in seed.lines):
            self.store.ship(
                order, zip(order.line_items, (line.delivered for line in seed.lines), strict=True)
            )
        return order.name


@pytest.fixture
async def store(monkeypatch):
    """The SHOPIFY_ variables point at it. Whatever it was sent, Shopify's schema allows."""
    admin_schema()
    monkeypatch.setattr(cancellation, "POLL_SECONDS", [0] * 5)
    monkeypatch.setattr(client, "RETRY_SECONDS", 0.001)
    standin = Store()
    async with listening(standin.app(), "127.0.0.1", 0) as port:
        monkeypatch.setenv("SHOPIFY_URL", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("SHOPIFY_CLIENT_ID", CLIENT_ID)
        monkeypatch.setenv("SHOPIFY_CLIENT_SECRET", CLIENT_SECRET)
        yield standin
    assert standin.faults == []


@pytest.fixture
async def bench(store):
    opened = ShopifyBench(store)
    await opened.connect()
    yield opened
    await opened.close()


@pytest.fixture
def parka(store):
    return store.add_product("Parka", PRICES)


@pytest.fixture
async def clerk(bench, parka):
    return Clerk(bench, await bench.shop.get_product(parka.id))
