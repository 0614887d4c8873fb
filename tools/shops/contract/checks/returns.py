"""Returns and exchanges."""

from collections import Counter

import pytest

from tools.model.changes import Change
from tools.model.orders import Order
from tools.rules.ledger import free_items
from tools.shops.contract.bench import Line
from tools.shops.contract.clerk import (
    PRICES,
    Clerk,
    change_of,
    moved,
    story,
)
from tools.values.money import rounded, total


@story("return_items")
async def return_items(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3, delivered=3))
    return order, change_of(await clerk.propose("return_items", order, item_ids=[clerk.medium]))


@story("exchange_items")
async def exchange_items(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3, delivered=3))
    return order, change_of(
        await clerk.propose("exchange_items", order, item_ids=[clerk.medium], new_item_ids=[clerk.small])
    )


@story("complete_return")
async def complete_return(clerk: Clerk) -> tuple[Order, Change]:
    order, opening = await clerk.prepare("return_items")
    await clerk.apply(opening)
    return order, change_of(await clerk.propose("complete_return", order))


@story("complete_return", name="complete_exchange")
async def complete_exchange(clerk: Clerk) -> tuple[Order, Change]:
    order, opening = await clerk.prepare("exchange_items")
    await clerk.apply(opening)
    return order, change_of(await clerk.propose("complete_return", order))


class Checks:
    async def test_of_a_partly_shipped_order_only_what_arrived_goes_back(self, clerk: Clerk) -> None:
        order = await clerk.sell(Line(clerk.small, 2, delivered=1), Line(clerk.large))
        (parcel,) = order.parcels
        assert order.state == "partly delivered"
        assert (parcel.status, parcel.item_ids) == ("delivered", (clerk.small,))
        assert parcel.tracking_numbers
        clerk.needs("return_items")
        for item_ids in ([clerk.large], [clerk.small] * 2):
            assert "not been delivered" in await clerk.refusal("return_items", order, item_ids=item_ids)
        await clerk.carry_out("return_items", order, item_ids=[clerk.small])
        assert "not been delivered" in await clerk.refusal("return_items", order, item_ids=[clerk.small])

    @pytest.mark.parametrize("currency", [None, "JPY"])
    async def test_a_discounted_order_goes_back_in_parts_for_what_was_paid(
        self, clerk: Clerk, currency: str | None
    ) -> None:
        clerk.needs("return_items", "complete_return")
        order = await clerk.sell(Line(clerk.medium, 3, delivered=3), percent_off=15, currency=currency)
        paid = moved(order, "payment")
        assert (order.state, order.currency) == ("delivered", currency or clerk.shop.currency)
        assert order.delivered_at

        first = await clerk.carry_out("return_items", order, item_ids=[clerk.medium], reason="too small")
        refund = first.amount.amount
        assert refund == rounded(refund, order.currency)
        assert paid / 4 < refund <= paid / 3 + 1
        order = await clerk.reread(order)
        (case,) = order.cases
        assert (case.kind, case.is_open, case.opened_by_card) == ("return", True, True)
        assert (case.item_ids, total(each.amount for each in case.refunds)) == ((clerk.medium,), refund)
        assert not moved(order, "refund") and len(free_items(order)) == 2

        assert (await clerk.carry_out("complete_return", order)).amount.amount == refund
        order = await clerk.reread(order)
        assert (order.cases[0].is_open, moved(order, "refund")) == (False, refund)
        assert "Only 2" in await clerk.refusal("return_items", order, item_ids=[clerk.medium] * 3)

        rest = await clerk.carry_out("return_items", order, item_ids=[clerk.medium] * 2)
        await clerk.carry_out("complete_return", order)
        order = await clerk.reread(order)
        assert abs(rest.amount.amount - 2 * refund) <= 2
        assert moved(order, "refund") == refund + rest.amount.amount <= paid
        assert free_items(order) == []

    async def test_two_returns_can_be_open_at_once(self, clerk: Clerk) -> None:
        clerk.needs("return_items", "complete_return")
        order = await clerk.sell(Line(clerk.small, delivered=1), Line(clerk.large, delivered=1))
        await clerk.carry_out("return_items", order, item_ids=[clerk.small])
        second = await clerk.propose("return_items", order, item_ids=[clerk.large])
        receipt = await clerk.apply(change_of(second))
        await clerk.carry_out("complete_return", order, reference=receipt.reference)
        order = await clerk.reread(order)
        assert {case.item_ids: case.is_open for case in order.cases} == {
            (clerk.small,): True,
            (clerk.large,): False,
        }
        assert moved(order, "refund") == second.amount.amount

    @pytest.mark.parametrize("size", ["small", "large"])
    async def test_an_exchange_settles_the_difference_on_its_card(self, clerk: Clerk, size: str) -> None:
        clerk.needs("exchange_items", "complete_return")
        order, new = await clerk.sell(Line(clerk.medium, 2, delivered=2)), getattr(clerk, size)
        paid = moved(order, "payment")
        difference = await clerk.shop.quote_swap(order, [clerk.medium], [new])
        assert (difference > 0) == (size == "large")
        await clerk.carry_out("exchange_items", order, item_ids=[clerk.medium], new_item_ids=[new])
        (case,) = (await clerk.reread(order)).cases
        assert (case.kind, case.item_ids, case.new_item_ids) == ("exchange", (clerk.medium,), (new,))
        assert case.is_open and case.opened_by_card
        assert case.new_items_value >= PRICES[size[0].upper()]
        owed = case.charge.amount if case.charge else -total(each.amount for each in case.refunds)
        assert owed == difference

        await clerk.carry_out("complete_return", order)
        order = await clerk.reread(order)
        assert not order.cases[0].is_open
        assert Counter(item.item_id for item in free_items(order)) == {clerk.medium: 1, new: 1}
        assert moved(order, "refund") == max(-difference, 0)
        assert moved(order, "payment") - paid == (max(difference, 0) if clerk.shop.abilities.charges else 0)
