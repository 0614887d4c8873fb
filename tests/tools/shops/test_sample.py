"""The sample shop has the orders of a real one."""

from decimal import Decimal

import pytest

from tests.support.counter import NOW
from tools.shops.sample import sample_shop


@pytest.fixture
async def orders(counter):
    counter.shop.import_data(sample_shop(NOW.date()), replace=True)
    return await counter.shop.recent_orders(100)


async def test_what_was_paid_is_the_list_prices_less_discount_plus_tax_and_shipping(orders):
    for order in orders:
        listed = sum(item.list_price for item in order.items)
        paid = order.transactions[0].amount
        assert paid == order.total == listed - order.discount + order.tax + order.shipping, order.id


async def test_it_has_each_unusual_order(orders):
    items = [item for order in orders for item in order.items]
    assert {"final-sale", "fragile"} == {tag for item in items for tag in item.tags}
    assert {(item.ships, item.gift_card) for item in items} == {(True, False), (False, False), (False, True)}
    assert {(order.on_hold, order.dispute) for order in orders} == {
        (False, None),
        (True, None),
        (False, "open"),
    }
    assert {row.status for order in orders for row in order.transactions} == {"settled", "sent"}
    assert any(order.customer.is_manual(order.transactions[0].payment_method_id) for order in orders)


async def test_of_two_candles_for_the_price_of_one_the_bought_one_refunds_what_it_cost(counter, orders):
    bought, free = (await counter.ok("get_order", order_id="#A1005010")).items
    assert (bought.price, free.price, free.list_price) == ("$28.62", "$0.00", "$26.50")
    card = await counter.ok("return_items", order_id="#A1005010", item_ids=[bought.item_id])
    assert card.amount.amount == Decimal("28.62")


async def test_a_product_has_its_description_tags_and_stock(counter, orders):
    (apron,) = (await counter.ok("search_products", query="apron")).products
    view = await counter.ok("get_product", product_id=apron.product_id)
    assert (view.description, view.tags) == ("The last of a discontinued line.", ("final-sale",))
    assert [variant.stock for variant in view.variants] == [26, 31]
