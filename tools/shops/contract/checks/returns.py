"""Returns and exchanges."""

from collections import Counter
from decimal import Decimal

import pytest

from tools.model.changes import Change
from tools.model.orders import Label, Order
from tools.model.shop import TakesLabels
from tools.rules.ledger import free_items, refundable
from tools.rules.settings import Returns, Rules
from tools.shops.contract.bench import Line
from tools.shops.contract.clerk import (
    PRICES,
    Clerk,
    change_of,
    moved,
    story,
    unique_word,
)
from tools.values.money import ZERO, rounded, total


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


@story("cancel_return")
async def cancel_return(clerk: Clerk) -> tuple[Order, Change]:
    order, opening = await clerk.prepare("return_items")
    await clerk.apply(opening)
    return order, change_of(await clerk.propose("cancel_return", order))


@story("cancel_return", name="cancel_exchange")
async def cancel_exchange(clerk: Clerk) -> tuple[Order, Change]:
    order, opening = await clerk.prepare("exchange_items")
    await clerk.apply(opening)
    return order, change_of(await clerk.propose("cancel_return", order))


def _needs(ability: bool, name: str) -> None:
    if not ability:
        pytest.skip(f"the connector does not declare {name}")


class Checks:
    @pytest.mark.parametrize("story", ["return_items", "exchange_items"])
    async def test_calling_off_frees_the_items_and_the_money(self, clerk: Clerk, story: str) -> None:
        clerk.needs("cancel_return")
        order, opening = await clerk.prepare(story)
        before, first = await clerk.effects(order), await clerk.apply(opening)
        if isinstance(clerk.shop, TakesLabels):
            label = Label(
                carrier="UPS", tracking_number="1Z999AA10123456784", url="https://example.com/l.pdf"
            )
            for _ in range(2):
                await clerk.shop.attach_label(order.id, first.reference, label)
        await clerk.carry_out("cancel_return", order)
        assert await clerk.effects(order) == before
        assert refundable(await clerk.reread(order)) == refundable(order)
        assert (await clerk.apply(opening)).reference != first.reference

    async def test_a_return_fee_stays_with_the_shop(self, clerk: Clerk) -> None:
        clerk.needs("return_items", "complete_return")
        _needs(clerk.shop.abilities.return_fees, "return_fees")
        order = await clerk.sell(Line(clerk.medium, 2, delivered=2))
        whole = (await clerk.propose("return_items", order, item_ids=[clerk.medium])).amount.amount
        clerk.rules = Rules(returns=Returns(fee=(fee := Decimal(7))))
        await clerk.carry_out("return_items", order, item_ids=[clerk.medium])
        await clerk.carry_out("complete_return", order)
        order = await clerk.reread(order)
        assert (moved(order, "refund"), order.cases[0].is_open, order.cases[0].fee) == (
            whole - fee,
            False,
            fee,
        )
        rest = await clerk.propose("return_items", order, item_ids=[clerk.medium], waive_fee=True)
        assert abs(rest.amount.amount - whole) < 1 and rest.needs_approver

    async def test_an_exchange_may_be_for_another_product(self, clerk: Clerk) -> None:
        clerk.needs("exchange_items", "complete_return")
        _needs(clerk.shop.abilities.exchanges_products, "exchanges_products")
        other = await clerk.shop.get_product(await clerk.bench.add_product(f"Cape {unique_word()}", PRICES))
        assert other
        new = min(other.variants, key=lambda each: each.price).item_id
        order = await clerk.sell(Line(clerk.medium, delivered=1))
        difference = await clerk.shop.quote_swap(order, [clerk.medium], [new])
        await clerk.carry_out("exchange_items", order, item_ids=[clerk.medium], new_item_ids=[new])
        await clerk.carry_out("complete_return", order)
        order = await clerk.reread(order)
        assert [(item.item_id, item.name) for item in free_items(order)] == [(new, other.name)]
        assert moved(order, "refund") == -difference > 0

    async def test_a_waived_difference_is_neither_owed_nor_refunded_later(self, clerk: Clerk) -> None:
        clerk.needs("exchange_items", "complete_return")
        _needs(clerk.shop.abilities.waives_differences, "waives_differences")
        order = await clerk.sell(Line(clerk.medium, delivered=1), Line(clerk.small, delivered=1))
        paid, cost = moved(order, "payment"), await clerk.shop.quote_refund(order, [clerk.medium])
        swap = {"item_ids": [clerk.medium], "new_item_ids": [clerk.large]}
        card = await clerk.carry_out("exchange_items", order, **swap, waive_difference=True)
        assert card.needs_approver and card.amount.amount >= PRICES["L"] - PRICES["M"]
        assert (await clerk.reread(order)).cases[0].charge is None
        await clerk.carry_out("complete_return", order)
        order = await clerk.reread(order)
        assert (moved(order, "payment"), moved(order, "refund")) == (paid, ZERO)
        assert [item.price <= cost for item in free_items(order) if item.item_id == clerk.large] == [True]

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
