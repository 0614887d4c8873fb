"""Changes to an order that has not been shipped."""

from collections import Counter

import pytest

from tools.model.changes import Change
from tools.model.orders import Order
from tools.model.shop import ShopRefused
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_order_address import ChangeOrderAddress
from tools.shops.contract.bench import Line
from tools.shops.contract.clerk import (
    HOME,
    PRICES,
    Clerk,
    change_of,
    moved,
    story,
)


@story("cancel_order")
async def cancel_order(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3))
    return order, change_of(await clerk.propose("cancel_order", order, reason="no longer needed"))


@story("change_order_items")
async def change_order_items(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3))
    return order, change_of(
        await clerk.propose("change_order_items", order, item_ids=[clerk.medium], new_item_ids=[clerk.small])
    )


@story("change_order_payment")
async def change_order_payment(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3))
    used = {row.payment_method_id for row in order.transactions}
    spare = [method.id for method in order.customer.payment_methods if method.id not in used]
    assert spare, "to test change_order_payment, give each customer a second payment method"
    return order, change_of(await clerk.propose("change_order_payment", order, payment_method_id=spare[0]))


class Checks:
    async def test_a_swap_before_shipping_refunds_the_difference(self, clerk: Clerk) -> None:
        clerk.needs("change_order_items")
        order = await clerk.sell(Line(clerk.large, 2))
        card = await clerk.carry_out(
            "change_order_items", order, item_ids=[clerk.large], new_item_ids=[clerk.small]
        )
        order = await clerk.reread(order)
        assert Counter(item.item_id for item in order.items) == {clerk.large: 1, clerk.small: 1}
        assert moved(order, "refund") == card.amount.amount >= PRICES["L"] - PRICES["S"]

    async def test_a_cancellation_refunds_all_that_was_paid(self, clerk: Clerk) -> None:
        clerk.needs("cancel_order")
        order = await clerk.sell(Line(clerk.medium, 2), percent_off=15)
        card = await clerk.carry_out("cancel_order", order, reason="no longer needed")
        order = await clerk.reread(order)
        assert order.state == "cancelled"
        assert moved(order, "refund") == moved(order, "payment") == card.amount.amount
        with pytest.raises(ShopRefused):
            await clerk.apply(change_of(card))

    async def test_a_delivered_order_is_neither_rerouted_nor_cancelled(self, clerk: Clerk) -> None:
        order = await clerk.sell(Line(clerk.small, delivered=1))
        before = await clerk.effects(order)
        for change in (
            ChangeOrderAddress(order_id=order.id, address=HOME.model_copy(update={"address1": "1 Elm St"})),
            CancelOrder(order_id=order.id, reason="no longer needed", refunds=order.transactions),
        ):
            if change.kind in clerk.shop.abilities.changes:
                with pytest.raises(ShopRefused):
                    await clerk.apply(change)
        assert await clerk.effects(order) == before
