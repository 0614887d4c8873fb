"""One small adapter per shop: what a merchant does behind the bot's back, and what the shop's records say.

Nothing here uses the product's arithmetic, so that it can be checked against these records.
"""

from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal

import httpx
import pytest

from bot.app.web import listening
from tests.support.counter import ORDER, order, payment, user
from tests.tools.shops.shopify.standin.store import CLIENT_ID, CLIENT_SECRET, Store
from tools.shops.builtin import BuiltinShop
from tools.shops.shopify import ShopifySettings, ShopifyShop
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.writes import cancellation

# In cents or yen.
PRODUCTS = {
    "Coat": {"wool": 19999, "tweed": 19999, "down": 28050, "cotton": 4333},
    "Shirt": {"small": 1999, "large": 1999, "tall": 2451},
    "Soap": {"bar": 101, "crate": 20000},
}
PRODUCT_OF = {variant: name for name, variants in PRODUCTS.items() for variant in variants}


@dataclass(frozen=True)
class Line:
    variant: str
    units: int = 1
    percent_off: int = 0


@dataclass(frozen=True)
class Sale:
    lines: tuple[Line, ...]
    currency: str = "USD"
    percent_off: int = 0  # of the whole order
    tax_rate: Decimal = Decimal(0)
    shipping: int = 0  # in coins
    percent_paid: int = 100
    percent_by_voucher: int = 0

    @property
    def coin(self):
        return Decimal(1 if self.currency == "JPY" else "0.01")

    def percent(self, amount, percent):
        return (Decimal(amount) * percent / 100).quantize(self.coin, ROUND_HALF_UP)

    def list_prices(self):
        return {name: coins * self.coin for each in PRODUCTS.values() for name, coins in each.items()}

    def line_total(self, line):
        """Before the order's discount and tax."""
        listed = self.list_prices()[line.variant] * line.units
        return listed - self.percent(listed, line.percent_off)

    @property
    def subtotal(self):
        return sum(map(self.line_total, self.lines))

    @property
    def discount(self):
        return self.percent(self.subtotal, self.percent_off)

    def payments(self, due):
        paid = self.percent(due, self.percent_paid)
        by_voucher = self.percent(paid, self.percent_by_voucher)
        return {"card": paid - by_voucher} | ({"voucher": by_voucher} if by_voucher else {})


@dataclass(frozen=True)
class Books:
    paid: Counter  # by method
    refunded: Counter
    goods: Counter  # by variant: units that are the customer's, or set aside for them

    @property
    def held(self):
        return self.paid.total() - self.refunded.total()


class BuiltinTill:
    methods = (None, None, "card", "paypal", "voucher", "store_credit")
    order_id = ORDER
    _STOCK = 100

    def __init__(self, shop):
        self.shop = shop

    @classmethod
    @asynccontextmanager
    async def opened(cls, folder):
        shop = BuiltinShop(folder)
        yield cls(shop)
        await shop.close()

    def item_id(self, variant):
        return variant

    def sell(self, sale):
        prices, items = sale.list_prices(), []
        for line in sale.lines:
            product = PRODUCT_OF[line.variant]
            unit = {"name": product, "product_id": product, "item_id": line.variant}
            unit |= {"price": float(prices[line.variant])} | ({"paid": 0} if line.percent_off == 100 else {})
            items += [unit] * line.units
        goods = sale.subtotal - sale.discount
        tax, shipping = sale.percent(goods, sale.tax_rate * 100), sale.shipping * sale.coin
        record = order("pending", (), placed_at=datetime.now(UTC).isoformat()) | {
            "items": items,
            "discount": float(sum(prices[item["item_id"]] for item in items) - goods),
            "tax": float(tax),
            "shipping": float(shipping),
            "payment_history": [
                payment(float(amount), method)
                for method, amount in sale.payments(goods + tax + shipping).items()
            ],
        }

        def variant(name):
            return {"item_id": name, "available": True, "price": float(prices[name]), "stock": self._STOCK}

        products = {
            name: {"name": name, "product_id": name, "variants": {each: variant(each) for each in variants}}
            for name, variants in PRODUCTS.items()
        }
        data = {"products": products, "users": {"ada_1": user()}, "orders": {ORDER: record}}
        self.shop.import_data(data | {"currency": sale.currency}, replace=True)

    def deliver(self):
        data = self.shop.export_data()
        record = data["orders"][ORDER]
        if record["status"].startswith("pending"):
            parcel = {"tracking_id": ["TRK1"], "item_ids": [item["item_id"] for item in record["items"]]}
            record.update(status="delivered", fulfillments=[parcel])
            self.shop.import_data(data, replace=True)

    def reprice(self, variant, price):
        data = self.shop.export_data()
        data["products"][PRODUCT_OF[variant]]["variants"][variant]["price"] = float(price)
        self.shop.import_data(data, replace=True)

    def refund_outside(self, amount):
        data, books = self.shop.export_data(), self.books()
        for method, held in (books.paid - books.refunded).items():
            if share := min(held, amount):
                data["orders"][ORDER]["payment_history"].append(payment(float(share), method, "refund"))
                amount -= share
        self.shop.import_data(data, replace=True)

    def refund_unit_outside(self, choice):
        """The shop file has no refund by line, so it is one of a unit's list price."""
        items = self.shop.export_data()["orders"][ORDER]["items"]
        self.refund_outside(min(Decimal(str(items[choice % len(items)]["price"])), self.books().held))

    def books(self):
        data, rows = self.shop.export_data(), {"payment": Counter(), "refund": Counter()}
        for row in data["orders"][ORDER]["payment_history"]:
            rows[row["transaction_type"]][row["payment_method_id"]] += Decimal(str(row["amount"]))
        assert all(each.get("balance", 0) >= 0 for each in data["users"]["ada_1"]["payment_methods"].values())
        variants = (each for product in data["products"].values() for each in product["variants"].values())
        goods = Counter({each["item_id"]: self._STOCK - each["stock"] for each in variants})
        return Books(rows["payment"], rows["refund"], goods)


class ShopifyTill:
    methods = (None,)

    def __init__(self, store, shop):
        self.store, self.shop = store, shop
        products = [store.add_product(name, prices) for name, prices in PRODUCTS.items()]
        self._variants = {each.title: each for product in products for each in product.variants}

    @classmethod
    @asynccontextmanager
    async def opened(cls, folder):
        store = Store()
        store.bucket.restore_rate = 10**9
        async with listening(store.app(), "127.0.0.1", 0) as port:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(cancellation, "POLL_SECONDS", [0] * 5)
                patch.setenv("SHOPIFY_URL", f"http://127.0.0.1:{port}")
                patch.setenv("SHOPIFY_CLIENT_ID", CLIENT_ID)
                patch.setenv("SHOPIFY_CLIENT_SECRET", CLIENT_SECRET)
                shop = ShopifyShop(ShopifySettings(), httpx.AsyncHTTPTransport(verify=False))
                await shop.check()
                yield cls(store, shop)
                await shop.close()
        assert store.faults == []

    def item_id(self, variant):
        return short_id(self._variants[variant].id)

    def sell(self, sale):
        self.store.orders.clear()
        for variant, price in sale.list_prices().items():
            self.reprice(variant, price)
        self._order = sold = self.store.add_order(
            [(self._variants[line.variant], line.units) for line in sale.lines],
            line_percents=[line.percent_off for line in sale.lines],
            currency=sale.currency,
            tax_rate=sale.tax_rate,
            shipping=sale.shipping * sale.coin,
            # Shopify treats the two kinds of code differently when an order is edited.
            **{"percent_off": sale.percent_off} if sale.percent_off % 2 else {"amount_off": sale.discount},
        )
        self.order_id, payments = sold.name, sale.payments(sold.current_total)
        sold.transactions[0].amount = payments["card"]
        if "voucher" in payments:
            self.store.pay(sold, payments["voucher"], gateway="gift_card", formatted_gateway="Gift card")

    def deliver(self):
        if not self._order.cancelled_at and any(line.unfulfilled_quantity for line in self._order.line_items):
            self.store.ship(self._order)

    def reprice(self, variant, price):
        self._variants[variant].price = price

    def refund_outside(self, amount):
        self.store.refund_outside(self._order, amount)

    def refund_unit_outside(self, choice):
        open_returns = [each for each in self._order.returns if each.status == "OPEN"]
        coming_back = [
            line.fulfillment_line_item.line_item for each in open_returns for line in each.return_line_items
        ]
        if lines := [
            each for each in self._order.line_items if each.current_quantity and each not in coming_back
        ]:
            self.store.refund_outside(self._order, lines=[(lines[choice % len(lines)], 1)])

    def books(self):
        rows, goods = {"SALE": Counter(), "REFUND": Counter()}, Counter()
        for row in self._order.transactions:
            rows[row.kind]["voucher" if row.gateway == "gift_card" else "card"] += row.amount
        for line in (line for each in self.store.orders for line in each.line_items if line.variant):
            goods[line.variant.title] += line.current_quantity
        return Books(rows["SALE"], rows["REFUND"], goods)
