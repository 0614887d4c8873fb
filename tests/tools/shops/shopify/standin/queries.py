"""The fields of QueryRoot."""

from datetime import timedelta
from decimal import Decimal

from tests.tools.shops.shopify.standin.records import LineItem, ManualDiscountApplication, now
from tests.tools.shops.shopify.standin.search import search


def by_id(records, wanted, kind):
    assert wanted.startswith(f"gid://shopify/{kind}/"), f"{wanted} is not the id of a {kind}"
    return next((each for each in records if each.id == wanted), None)


def exchange_line(store, order, given):
    line = LineItem(order, store.queries.product_variant(given["variantId"]), given["quantity"])
    if discount := given.get("appliedDiscount"):
        text = discount["description"]
        if percent := discount["value"].get("percentage"):
            line.take_off(percent, ManualDiscountApplication(text, text))
            return line
        assert line.quantity == 1, "whether an amount is for a unit or for the line is not documented"
        line.allocate(Decimal(discount["value"]["amount"]["amount"]), ManualDiscountApplication(text, text))
    return line


def sent_line(order, wanted):
    sent = [
        line
        for each in order.fulfillments
        if each.status == "SUCCESS"
        for line in each.fulfillment_line_items
    ]
    return by_id(sent, wanted, "FulfillmentLineItem")


class Queries:
    def __init__(self, store):
        self._store = store
        setattr(self, "return", lambda id: by_id(self.returns(), id, "Return"))

    def shop(self):
        return {
            "name": "Northfold",
            "currency_code": "USD",
            "iana_timezone": self._store.time_zone,
            "plan": {"public_display_name": self._store.plan},
            "order_number_format_prefix": self._store.prefix,
            "order_number_format_suffix": self._store.suffix,
            "shop_address": {"country_code_v2": "US"},
            "customer_accounts_v2": {"customer_accounts_version": self._store.accounts},
        }

    def current_app_installation(self):
        return {"access_scopes": [{"handle": each} for each in self._store.scopes_in_use]}

    def orders(self, query=None, sort_key=None):
        sees_all = "read_all_orders" in self._store.scopes_in_use
        visible = [each for each in self._store.orders if sees_all or now() - each.created_at < timedelta(60)]
        return search(visible, query)

    def order(self, id):
        return by_id(self.orders(), id, "Order")

    def returns(self):
        return [each for order in self.orders() for each in order.returns]

    def customers(self, sort_key, query=None):
        return search(self._store.customers, query)

    def customer(self, id):
        return by_id(self._store.customers, id, "Customer")

    def products(self, sort_key, query=None):
        return search(self._store.products, query)

    def product(self, id):
        return by_id(self._store.products, id, "Product")

    def product_variant(self, id):
        return by_id([each for one in self._store.products for each in one.variants], id, "ProductVariant")

    def code_discount_node_by_code(self, code):
        return next(
            (each for each in self._store.discounts if each.given["code"].lower() == code.lower()), None
        )

    def node(self, id):
        return by_id(self._store.jobs, id, "OrderCancelJobResult")

    def return_reason_definitions(self, handles, sort_key):
        return [each for each in self._store.reasons if each["handle"] in handles]

    def return_calculate(self, input):
        order = self.order(input["orderId"])

        def priced(line, units):
            subtotal, tax = line.parts(abs(units))
            sign = 1 if units > 0 else -1
            return {
                "original_unit_price_set": line.original_unit_price_set,
                "subtotal_set": order.bag(sign * subtotal),
                "total_tax_set": order.bag(sign * tax),
            }

        return {
            "return_line_items": [
                priced(sent_line(order, each["fulfillmentLineItemId"]).line_item, -each["quantity"])
                for each in input["returnLineItems"]
            ],
            "exchange_line_items": [
                priced(exchange_line(self._store, order, each), each["quantity"])
                for each in input["exchangeLineItems"]
            ],
        }
