"""Fees, labels, calling a return off, other products, and replacements that differ from the order."""

from decimal import Decimal

import pytest

from tests.tools.shops.shopify.standin.execution import UserError
from tools.model.orders import Label
from tools.model.shop import ShopRefused
from tools.operations.cancel_return import CancelReturn
from tools.shops.contract import Line
from tools.shops.contract.clerk import NEW_HOME, change_of
from tools.shops.shopify.ids import short_id

LABEL = Label(carrier="UPS", tracking_number="1Z999AA10123456784", url="https://labels.example/1.pdf")


async def test_a_fee_is_kept_and_leaves_no_balance(clerk, store):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    change = change_of(await clerk.propose("return_items", order, item_ids=[clerk.small]))
    less = change.refunds[0].model_copy(update={"amount": Decimal("208.92")})
    await clerk.apply(change.model_copy(update={"refunds": (less,), "fee": Decimal(6)}))
    await clerk.carry_out("complete_return", order)
    (case,), sold = (await clerk.reread(order)).cases, store.orders[0]
    assert (case.fee, case.is_open, sold.received, sold.outstanding) == (6, False, 13, 0)


@pytest.mark.parametrize("is_reachable", [True, False])
async def test_a_label_is_attached_once_and_mailed_to_nobody(clerk, store, is_reachable):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("return_items", order, item_ids=[clerk.small])
    if not is_reachable:
        store.refusals["reverseDeliveryCreateWithShipping"] = UserError("File could not be fetched")
    for _ in range(2):
        await clerk.shop.attach_label(order.id, "#1001-R1", LABEL)
    (sent,) = (each["deliverable"] for each in store.orders[0].returns[0].deliveries)
    assert (sent.tracking["number"], bool(sent.label), store.mails) == (
        LABEL.tracking_number,
        is_reachable,
        [],
    )


async def test_a_return_is_called_off_only_before_its_goods_are_booked_in(clerk, store):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("return_items", order, item_ids=[clerk.small])
    await clerk.apply(CancelReturn(order_id=order.id, reference="#1001-R1"))
    assert (await clerk.reread(order)).cases == ()
    await clerk.carry_out("return_items", order, item_ids=[clerk.small])
    store.process_outside(store.orders[0].returns[1])
    with pytest.raises(ShopRefused, match="booked in"):
        await clerk.apply(CancelReturn(order_id=order.id, reference="#1001-R2"))


@pytest.mark.parametrize("terms", [{}, {"taxes_included": True}, {"percent_off": 15}, {"currency": "JPY"}])
async def test_a_waived_exchange_for_other_products_bills_nothing(clerk, store, parka, terms):
    lamp, mug = (
        short_id(store.add_product(n, {"One": p}).variants[0].id) for n, p in [("Lamp", 707), ("Mug", 31)]
    )
    store.ship(sold := store.add_order([(each, 1) for each in parka.variants[:2]], **terms))
    order, paid = await clerk.shop.get_order("#1001"), sold.received
    swap = {"item_ids": [clerk.small, clerk.medium], "new_item_ids": [mug, lamp]}
    await clerk.carry_out("exchange_items", order, waive_difference=True, **swap)
    (case,) = (await clerk.reread(order)).cases
    assert (list(case.item_ids), list(case.new_item_ids), case.charge) == (*swap.values(), None)
    receipt = await clerk.apply(change_of(await clerk.propose("complete_return", order)))
    assert (receipt.movements, sold.received) == ((), paid) and sold.outstanding <= 0
    goods = sum(item.price for item in (await clerk.reread(order)).items)
    assert goods == sum(item.price for item in order.items)


async def test_another_variant_goes_to_another_address_as_an_order_of_its_own(clerk, store, parka):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    claim = {"item_ids": [clerk.small], "new_item_ids": [clerk.medium], "reason": "damaged"}
    await clerk.carry_out("replace_items", order, address=NEW_HOME, **claim)
    first, free = store.orders
    assert (first.shipping_address.city, free.shipping_address.city) == ("Madison", "Portland")
    assert [(line.variant, line.price) for line in free.line_items] == [(parka.variants[1], 0)]
    assert (await clerk.reread(order)).cases[0].item_ids == (clerk.small,)


async def test_another_variant_is_added_to_the_order_for_free(clerk, store, parka):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    await clerk.carry_out(
        "replace_items", order, item_ids=[clerk.small], new_item_ids=[clerk.large], reason="damaged"
    )
    (sold,) = store.orders
    assert (sold.line_items[-1].variant, sold.outstanding) == (parka.variants[2], 0)
