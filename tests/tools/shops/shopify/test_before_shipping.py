"""Removing and adding lines, and holds."""

from decimal import Decimal

import pytest

from tools.model.shop import ShopRefused
from tools.shops.contract import Line
from tools.shops.contract.clerk import change_of


async def test_a_back_ordered_unit_is_refunded_and_never_ships(clerk, store):
    order = await clerk.sell(Line(clerk.small, 3, delivered=2))
    await clerk.carry_out("remove_order_items", order, item_ids=[clerk.small])
    order, sold = await clerk.reread(order), store.orders[0]
    assert (order.state, len(order.items), order.cases) == ("delivered", 2, ())
    assert (sold.line_items[0].unfulfilled_quantity, sold.outstanding) == (0, 0)
    assert sold.transactions[-1].amount == Decimal("214.92")


async def test_a_unit_that_a_warehouse_is_packing_is_not_refunded(clerk, store):
    order = await clerk.sell(Line(clerk.small, 3, delivered=2))
    store.orders[0].work[0].request_status = "ACCEPTED"
    with pytest.raises(ShopRefused, match="Ask it to stop first"):
        await clerk.carry_out("remove_order_items", order, item_ids=[clerk.small])
    assert store.done == []


@pytest.mark.parametrize("notifies", [False, True])
async def test_an_added_item_has_a_pay_link_and_an_invoice_if_customers_are_told(
    bench, clerk, store, notifies
):
    clerk.shop = await bench.connect(notify_customers=notifies)
    order = await clerk.sell(Line(clerk.small))
    receipt = await clerk.apply(
        change_of(await clerk.propose("add_order_items", order, new_item_ids=[clerk.medium]))
    )
    assert receipt.summary.endswith(f"The customer owes $359.64, and can pay at {receipt.pay_link}")
    assert [(each.kind, each.amount) for each in receipt.movements] == [
        ("invoiced", store.orders[0].outstanding)
    ]
    assert store.mails == [("invoice", order.customer.email)] * notifies


async def test_a_free_item_costs_nothing_and_is_no_replacement(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    await clerk.carry_out("add_order_items", order, new_item_ids=[clerk.medium], free=True)
    order = await clerk.reread(order)
    assert ([item.price for item in order.items][1:], order.cases, store.orders[0].outstanding) == (
        [0],
        (),
        0,
    )


async def test_a_free_item_beside_a_percentage_code_is_refused_and_not_billed(clerk, store):
    order = await clerk.sell(Line(clerk.small), percent_off=10)
    assert "cannot add a free" in await clerk.refusal(
        "add_order_items", order, new_item_ids=[clerk.medium], free=True
    )
    store.orders[0].discount_codes = []  # an automatic discount shows only in the edit
    with pytest.raises(ShopRefused, match="no free item"):
        await clerk.carry_out("add_order_items", order, new_item_ids=[clerk.medium], free=True)
    assert len(store.orders[0].line_items) == 1


async def test_every_part_of_an_order_is_held_and_released_once(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    store.assign(sold := store.orders[0])
    hold = change_of(await clerk.propose("hold_order", order, reason="until Monday"))
    await clerk.shop.apply("hold", hold)
    assert [each.status for each in sold.work] == ["ON_HOLD"] * 2
    store.hold(sold)
    await clerk.carry_out("release_order", order)
    await clerk.shop.apply("hold", hold)
    assert [each.status for each in sold.work] == ["OPEN"] * 2


async def test_a_part_that_the_warehouse_has_is_not_called_held(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    store.orders[0].work[0].status = "IN_PROGRESS"
    store.assign(store.orders[0])
    receipt = await clerk.shop.apply(
        "hold", change_of(await clerk.propose("hold_order", order, reason="asked"))
    )
    assert receipt.unfinished and "Only a part" in receipt.summary


@pytest.mark.parametrize("reason", ["AWAITING_PAYMENT", "HIGH_RISK_OF_FRAUD"])
async def test_a_hold_for_payment_or_fraud_is_not_lifted(clerk, store, reason):
    order = await clerk.sell(Line(clerk.small))
    store.hold(store.orders[0], reason=reason)
    with pytest.raises(ShopRefused, match=r"has paid|fraud"):
        await clerk.carry_out("release_order", order)
    assert store.done == []
