"""Lines that join or leave an order before they ship, and holds."""

import pytest

from tools.model.changes import Change
from tools.model.orders import Order
from tools.rules.ledger import unexplained_refunds
from tools.shops.contract.bench import Line
from tools.shops.contract.clerk import PRICES, Clerk, change_of, moved, story


@story("remove_order_items")
async def remove_order_items(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3))
    return order, change_of(await clerk.propose("remove_order_items", order, item_ids=[clerk.medium]))


@story("add_order_items")
async def add_order_items(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3))
    return order, change_of(await clerk.propose("add_order_items", order, new_item_ids=[clerk.small]))


@story("hold_order")
async def hold_order(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3))
    return order, change_of(await clerk.propose("hold_order", order, reason="customer is away"))


@story("release_order")
async def release_order(clerk: Clerk) -> tuple[Order, Change]:
    order, hold = await clerk.prepare("hold_order")
    await clerk.apply(hold)
    return order, change_of(await clerk.propose("release_order", order))


class Checks:
    async def test_a_back_ordered_line_is_refunded_and_a_shipped_one_is_not(self, clerk: Clerk) -> None:
        clerk.needs("remove_order_items")
        order = await clerk.sell(Line(clerk.small, delivered=1), Line(clerk.large), percent_off=15)
        assert "shipped" in await clerk.refusal("remove_order_items", order, item_ids=[clerk.small])
        card = await clerk.carry_out("remove_order_items", order, item_ids=[clerk.large])
        after = await clerk.reread(order)
        assert [item.item_id for item in after.items] == [clerk.small]
        paid = next(item.price for item in order.items if item.item_id == clerk.large)
        assert moved(after, "refund") == card.amount.amount == paid
        assert not unexplained_refunds(after)

    @pytest.mark.parametrize("free", [False, True])
    async def test_an_added_item_counts_at_its_value_whoever_pays(self, clerk: Clerk, free: bool) -> None:
        clerk.needs("add_order_items")
        order = await clerk.sell(Line(clerk.medium))
        card = await clerk.propose("add_order_items", order, new_item_ids=[clerk.small], free=free)
        (movement,) = (await clerk.apply(change_of(card))).movements or ()
        assert movement.amount == card.amount.amount >= PRICES["S"]
        assert (movement.kind == "given") == free == bool(card.needs_approver)
        added = next(item for item in (await clerk.reread(order)).items if item.item_id == clerk.small)
        assert added.price == (0 if free else movement.amount)
