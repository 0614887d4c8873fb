"""Goods that are made good with nothing coming back."""

import pytest

from tools.model.changes import Change
from tools.model.orders import Order
from tools.rules.ledger import free_items
from tools.shops.contract.bench import Line
from tools.shops.contract.clerk import (
    NEW_HOME,
    PRICES,
    Clerk,
    change_of,
    moved,
    story,
)


@story("replace_items")
async def replace_items(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3, delivered=3))
    return order, change_of(
        await clerk.propose("replace_items", order, item_ids=[clerk.medium], reason="damaged")
    )


@story("refund_items")
async def refund_items(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3, delivered=3))
    return order, change_of(
        await clerk.propose("refund_items", order, item_ids=[clerk.medium], reason="damaged")
    )


class Checks:
    @pytest.mark.parametrize("kind", ["refund", "replacement"])
    async def test_a_claim_is_settled_at_once_and_stays_on_record(self, clerk: Clerk, kind: str) -> None:
        tool = "refund_items" if kind == "refund" else "replace_items"
        clerk.needs(tool)
        order = await clerk.sell(Line(clerk.medium, 2, delivered=2), percent_off=15)
        card = await clerk.carry_out(tool, order, item_ids=[clerk.medium], reason="damaged")
        order = await clerk.reread(order)
        (case,) = order.cases
        assert (case.kind, case.item_ids, case.is_open) == (kind, (clerk.medium,), False)
        assert moved(order, "refund") == (card.amount.amount if kind == "refund" else 0)
        assert len(free_items(order)) == (1 if kind == "refund" else 2)

    async def test_a_replacement_can_be_another_variant_and_go_elsewhere(self, clerk: Clerk) -> None:
        clerk.needs("replace_items")
        order = await clerk.sell(Line(clerk.medium, delivered=1))
        sent = {"new_item_ids": [clerk.large], "address": NEW_HOME}
        card = await clerk.carry_out("replace_items", order, item_ids=[clerk.medium], reason="lost", **sent)
        assert card.amount.amount >= PRICES["L"]
        after = await clerk.reread(order)
        assert [(case.kind, case.item_ids) for case in after.cases] == [("replacement", (clerk.medium,))]
        assert (after.address != order.address) == clerk.shop.abilities.one_address
        assert moved(after, "payment") == moved(order, "payment") and not moved(after, "refund")
