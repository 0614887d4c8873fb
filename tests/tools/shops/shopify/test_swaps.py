"""Other goods for those that were ordered: swaps, exchanges and replacements."""

from decimal import Decimal

import pytest

from tools.model.shop import ShopUnavailable
from tools.shops.contract.clerk import NEW_HOME
from tools.shops.shopify.ids import short_id

TOOLS = ["change_order_items", "exchange_items"]


@pytest.fixture
def shirt(store):
    return store.add_product("Shirt", {"S": 40, "M": 40, "Kids": 20, "Silk": 200})


async def swap(clerk, store, tool, sold, new):
    """To its end. Returns the card."""
    if tool == "exchange_items":
        store.ship(sold)
    order = await clerk.shop.get_order(sold.name)
    ids = {"item_ids": [order.items[-1].item_id], "new_item_ids": [short_id(new.id)]}
    card = await clerk.carry_out(tool, order, **ids)
    if tool == "exchange_items":
        await clerk.carry_out("complete_return", order)
    return card


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("discount", [{"line_percents": [100]}, {"percent_off": 100}, {"percent_off": 25}])
async def test_a_dearer_variant_costs_the_whole_list_difference(clerk, store, shirt, tool, discount):
    sold = store.add_order([(shirt.variants[0], 1)], **discount)
    (old,) = (await clerk.shop.get_order("#1001")).items
    card = await swap(clerk, store, tool, sold, shirt.variants[3])
    assert card.change.difference == sold.outstanding == Decimal("172.80") <= card.amount.amount
    (new,) = (await clerk.shop.get_order("#1001")).items
    assert new.price == old.price + Decimal("172.80")


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("discount", [{"amount_off": 10}, {"percent_off": 25}])
async def test_a_cheaper_variant_refunds_the_same_share_of_what_was_paid(clerk, store, shirt, tool, discount):
    sold = store.add_order([(shirt.variants[0], 1)], **discount)
    card = await swap(clerk, store, tool, sold, shirt.variants[2])
    assert (-card.change.difference, sold.transactions[-1].amount) == (Decimal("16.20"),) * 2
    assert sold.outstanding == 0


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("taxes_included", [False, True])
@pytest.mark.parametrize("today", [50, 30])
async def test_equal_list_prices_make_an_even_swap_whatever_was_paid(
    clerk, store, shirt, tool, today, taxes_included
):
    sold = store.add_order([(shirt.variants[0], 1)], taxes_included=taxes_included)
    paid = sold.received - sold.shipping
    shirt.variants[0].price = shirt.variants[1].price = Decimal(today)
    card = await swap(clerk, store, tool, sold, shirt.variants[1])
    assert (card.money, len(sold.transactions), sold.outstanding <= 0) == ("No money moves.", 1, True)
    store.ship(sold)
    order = await clerk.shop.get_order("#1001")
    await clerk.carry_out("return_items", order, item_ids=[short_id(shirt.variants[1].id)])
    await clerk.carry_out("complete_return", order)
    assert (order.state, len(order.items), sold.transactions[-1].amount) == ("delivered", 1, paid)


async def test_a_swap_that_shopify_could_only_overcharge_is_refused(clerk, store, shirt):
    store.add_order([(shirt.variants[0], 1)], percent_off=10, line_percents=[50])
    order = await clerk.shop.get_order("#1001")
    ids = {"item_ids": [order.items[0].item_id], "new_item_ids": [short_id(shirt.variants[1].id)]}
    assert "allows no second discount" in await clerk.refusal("change_order_items", order, **ids)


async def test_an_even_swaps_card_shows_both_items_on_one_basis(clerk, store, shirt):
    card = await swap(
        clerk, store, "exchange_items", store.add_order([(shirt.variants[0], 1)]), shirt.variants[1]
    )
    assert card.details[0].before.rpartition(" ")[2] == card.details[0].value.rpartition(" ")[2]


@pytest.mark.parametrize("percent_off", [0, 10])
async def test_a_replacement_shows_as_not_shipped_and_can_be_sent_elsewhere(clerk, store, shirt, percent_off):
    store.ship(sold := store.add_order([(shirt.variants[0], 1)], percent_off=percent_off))
    order = await clerk.shop.get_order("#1001")
    await clerk.carry_out("replace_items", order, item_ids=[order.items[0].item_id], reason="damaged")
    ships_with = store.orders[-1]
    assert (ships_with is sold, ships_with.outstanding, sold.outstanding) == (not percent_off, 0, 0)
    assert ships_with.line_items[-1].unfulfilled_quantity == 1 and ships_with.customer is sold.customer
    order = await clerk.reread(order)
    assert (order.status, order.cases[0].awaits_shipping) == ("delivered, replacement not shipped", True)

    await clerk.carry_out("change_order_address", order, address=NEW_HOME)
    assert (ships_with.shipping_address.city, ships_with.shipping_address.last_name) == ("Portland", "Okafor")
    store.ship(ships_with)
    order = await clerk.reread(order)
    assert (order.status, order.cases[0].awaits_shipping, len(order.parcels)) == ("delivered", False, 2)
    assert await clerk.refusal("change_order_address", order, address="9 Elm Street, Albany, NY 12207")


async def test_a_free_order_whose_answer_was_lost_is_made_once(clerk, store, shirt):
    store.ship(store.add_order([(shirt.variants[0], 1)], percent_off=10))
    order = await clerk.shop.get_order("#1001")
    card = await clerk.propose("replace_items", order, item_ids=[order.items[0].item_id], reason="damaged")
    store.hangs_up_after = "orderCreate"
    with pytest.raises(ShopUnavailable):
        await clerk.shop.apply("action", card.change)
    unindexed = store.orders.pop()
    for ask in (clerk.shop.find_receipt, clerk.shop.apply):
        with pytest.raises(ShopUnavailable, match="does not show"):
            await ask("action", card.change)
    store.orders.append(unindexed)
    assert "is order #1002, free" in (await clerk.shop.apply("action", card.change)).summary
    assert len(store.calls("orderCreate")) == 1


@pytest.mark.parametrize("tool", ["replace_items", "refund_items", "return_items"])
async def test_an_exchanges_new_goods_get_no_card_until_they_are_shipped(clerk, store, shirt, tool):
    sold = store.add_order([(shirt.variants[0], 1)])
    await swap(clerk, store, "exchange_items", sold, shirt.variants[1])
    order = await clerk.shop.get_order("#1001")
    wish = {"item_ids": [short_id(shirt.variants[1].id)], "reason": "damaged"}
    assert "has not been shipped yet" in await clerk.refusal(tool, order, **wish)
    store.ship(sold)
    await clerk.carry_out(tool, order, **wish)
