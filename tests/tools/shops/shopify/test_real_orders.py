"""What a real store's orders hold besides their goods, and what the store says of itself."""

from datetime import timedelta
from decimal import Decimal

import pytest

from tests.tools.shops.shopify.standin.records import now
from tools.model.shop import ShopNeedsFix
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.shops.contract import Line
from tools.shops.contract.clerk import HOME, NEW_HOME
from tools.shops.shopify.ids import short_id


async def test_an_order_has_its_discount_tax_shipping_and_tags(bench, store):
    mug = store.add_product("Mug", {"Default Title": 50}, tags=["final-sale"], text="Holds tea.")
    terms = {"percent_off": 10, "duties": [4], "shipping_taxed": True, "tags": ["vip"]}
    store.ship(store.add_order([(mug.variants[0], 2)], **terms))
    order = await bench.shop.get_order("#1001")
    assert (order.discount, order.tax, order.shipping) == (10, Decimal("7.76"), Decimal("7.56"))
    assert (order.discount_codes, order.tags) == (("WELCOME",), ("vip",))
    item = order.items[0]
    assert (item.list_price, item.price, item.duties, item.tags) == (50, Decimal("48.60"), 2, ("final-sale",))
    assert order.parcels[0].tracking_url.startswith("https://ups.example/")
    product = await bench.shop.get_product(item.product_id)
    assert (product.description, product.tags, product.variants[0].stock) == ("Holds tea.", item.tags, None)
    assert {"final-sale", "Coats"} <= await bench.shop.vocabulary()


@pytest.mark.parametrize(
    ("before", "after", "says"),
    [
        ("0", "0.10", "from $0.00 to $19.90. The customer owes $19.90: collect it in Shopify."),
        ("0.10", "0", "from $19.90 to $0.00. The customer is owed $19.90: refund it in Shopify."),
    ],
)
async def test_an_address_that_moves_the_tax_reports_the_new_balance(
    clerk, store, parka, before, after, says
):
    store.add_order([(parka.variants[0], 1)], tax_rate=Decimal(before))
    store.tax_rates["OR"] = Decimal(after)
    card = await clerk.propose("change_order_address", await clerk.shop.get_order("#1001"), address=NEW_HOME)
    assert "tax" in f"{card.money} {card.details}".lower()
    assert (await clerk.apply(card.change)).summary.endswith(says)


async def test_a_claims_card_says_how_far_back_it_looked(bench, clerk, store):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    card = await clerk.propose("refund_items", order, item_ids=[clerk.small], reason="damaged")
    assert "60 days" in next(each.value for each in card.details if each.label == "Earlier claims")
    store.scopes.add("read_all_orders")
    abilities = (await bench.connect()).abilities
    assert (abilities.history_days, abilities.history_orders) == (None, 30)


async def test_a_parcel_that_no_carrier_reported_on_can_go_back(clerk, store, parka):
    sold = store.add_order([(parka.variants[0], 1)])
    store.ship(sold, display_status="FULFILLED", created_at=now() - timedelta(20))
    await clerk.carry_out("return_items", await clerk.shop.get_order("#1001"), item_ids=[clerk.small])
    assert sold.returns[0].status == "OPEN"


@pytest.mark.parametrize("opaque", ["9" * 19, "7" * 40, "01JKXq-4_b"])
async def test_an_id_is_opaque_text(bench, store, parka, opaque):
    sold = store.add_order([(parka.variants[0], 1)])
    for each in (parka, parka.variants[0], sold.customer):
        each.id, each.number_in_id = f"{each.id.rpartition('/')[0]}/{opaque}", opaque
    order = await bench.shop.get_order("#1001")
    assert (await bench.shop.get_customer(order.customer.id)).email == "ingrid@example.com"
    assert await bench.shop.customer_orders(order.customer.id) == [order]
    assert (await bench.shop.get_product(order.items[0].item_id)).id == short_id(parka.id)
    assert await bench.shop.get_product("parka") is None


async def test_the_check_fails_where_customers_are_withheld_and_names_the_plan(bench, store):
    store.may_see_customers, store.plan = False, "Basic"
    with pytest.raises(ShopNeedsFix, match=r"protected customer data.*this store is on Basic"):
        await bench.shop.check()


async def test_a_download_has_no_say_in_the_orders_state(clerk, store, parka):
    book, tip = (store.add_product(name, {"Default Title": 5}, ships=False) for name in ("E-book", "Tip"))
    sold = store.add_order([(each.variants[0], 1) for each in (book, tip, parka)])
    store.ship(sold, [(sold.line_items[0], 1)], display_status="FULFILLED")
    order = await clerk.shop.get_order("#1001")
    card = await clerk.propose("change_order_address", order, address=NEW_HOME)
    assert (await clerk.apply(card.change)).summary == "The address of order #1001 is changed."
    await clerk.carry_out("change_order_items", order, item_ids=[clerk.small], new_item_ids=[clerk.medium])
    store.ship(sold, [(sold.line_items[-1], 1)])
    assert (await clerk.reread(order)).state == "delivered"


@pytest.mark.parametrize(
    ("part", "state"),
    [
        ({"request_status": "SUBMITTED"}, "packed"),
        ({"status": "IN_PROGRESS", "request_status": "ACCEPTED"}, "packed"),
        ({"request_status": "REJECTED"}, "pending"),
        ({"status": "CLOSED", "request_status": "ACCEPTED"}, "pending"),
    ],
)
async def test_an_order_is_packed_once_a_warehouse_has_a_part_of_it(clerk, store, part, state):
    order = await clerk.sell(Line(clerk.small), Line(clerk.large))
    store.assign(store.orders[0])
    store.assign(store.orders[0], **part)
    assert (await clerk.reread(order)).state == state


async def test_a_hold_on_a_part_of_an_order_shows(clerk, store):
    order = await clerk.sell(Line(clerk.small), Line(clerk.large))
    store.assign(store.orders[0])
    store.hold(store.orders[0])
    assert (order.on_hold, (await clerk.reread(order)).on_hold) == (False, True)


async def test_a_new_default_address_keeps_the_old_one_and_can_be_undone(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    (customer,) = store.customers
    await clerk.carry_out("change_customer_address", order, address=NEW_HOME)
    assert [each.city for each in customer.addresses_v2] == ["Portland", "Madison"]
    await clerk.apply(ChangeCustomerAddress(customer_id=order.customer.id, address=HOME))
    assert [each.city for each in customer.addresses_v2] == ["Madison", "Portland"]


async def test_days_are_counted_in_the_stores_time_zone(bench, store):
    store.time_zone = "America/Los_Angeles"
    assert (await bench.connect()).abilities.time_zone == "America/Los_Angeles"
