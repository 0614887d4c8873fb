"""The contract. A test that needs a change which the connector does not declare is skipped."""

from collections import Counter
from contextlib import suppress
from itertools import count

import pytest
import pytest_asyncio

from tools.model.shop import CustomerQuery, ShopRefused, ShopUnavailable
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_order_address import ChangeOrderAddress
from tools.operations.refund_items import RefundItems
from tools.operations.return_items import ReturnItems
from tools.registry.tools import CHANGE_KINDS
from tools.rules.ledger import free_items
from tools.shops.contract.bench import Bench, Line
from tools.shops.contract.clerk import (
    HOME,
    NEW_HOME,
    PRICES,
    Clerk,
    change_of,
    moved,
    new_action_id,
    unique_word,
)
from tools.values.money import rounded, total

STORIES = (*sorted(CHANGE_KINDS), "complete_exchange")


@pytest.mark.asyncio
class ShopContract:
    """Subclass it as `Test…`, beside a fixture `bench` that gives a `Bench`."""

    @pytest_asyncio.fixture
    async def clerk(self, bench: Bench) -> Clerk:
        product = await bench.shop.get_product(await bench.add_product(f"Parka {unique_word()}", PRICES))
        assert product
        return Clerk(bench, product)

    async def test_products_are_found_by_id_by_variant_and_by_name(self, clerk: Clerk) -> None:
        shop, product = clerk.shop, clerk.product
        assert await shop.check()
        assert {each.options["Size"]: each.price for each in product.variants if each.available} == PRICES
        assert await shop.get_product(clerk.large) == product
        assert (await shop.search_products(product.name.upper(), 5))[0] == product
        assert product.name in await shop.vocabulary()

    async def test_what_does_not_exist_is_not_an_error(self, clerk: Clerk) -> None:
        shop = clerk.shop
        order = await clerk.sell(Line(clerk.small))
        for order_id in ("#987654321", f"{order.id}0000", "#NO-SUCH-123"):
            assert await shop.get_order(order_id) is None
        for odd in ("987654321", "nobody@example.com", "../orders", 'a" OR *:* \\', "%"):
            assert await shop.get_customer(odd) is None
            assert await shop.get_product(odd) is None
            assert await shop.customer_orders(odd) == []
            assert await shop.find_customers(CustomerQuery(email=odd), 5) == []
        assert await shop.search_products(unique_word(), 5) == []

    async def test_an_order_and_its_customer_read_as_they_were_placed(self, clerk: Clerk) -> None:
        shop, email, surname = clerk.shop, f"{unique_word()}@example.com", unique_word().title()
        buyer = {"email": email, "name": f"Ingrid {surname}"}
        first = await clerk.sell(Line(clerk.small), **buyer)
        order = await clerk.sell(Line(clerk.small, 2), Line(clerk.large), **buyer)

        assert (order.state, order.currency, order.cases) == ("pending", shop.currency, ())
        assert Counter(item.item_id for item in order.items) == {clerk.small: 2, clerk.large: 1}
        assert {(item.product_id, item.name) for item in order.items} == {
            (clerk.product.id, clerk.product.name)
        }
        assert {item.options["Size"] for item in order.items} == {"S", "L"}
        assert order.address.model_copy(update={"country": HOME.country}) == HOME
        assert order.placed_at and order.placed_at.tzinfo
        assert moved(order, "payment") == order.total

        customer = await shop.get_customer(order.customer.id)
        assert customer and (customer.email, customer.name) == (email, buyer["name"])
        assert [each.id for each in await shop.customer_orders(customer.id)] == [order.id, first.id]
        for query in (
            CustomerQuery(email=email.upper()),
            CustomerQuery(name=f"ingrid {surname.lower()}", postcode=HOME.zip),
        ):
            assert [each.id for each in await shop.find_customers(query, 5)] == [customer.id]
        for query in (CustomerQuery(email=email[1:]), CustomerQuery(name=surname, postcode="10001")):
            assert await shop.find_customers(query, 5) == []

    async def test_a_guest_is_served_like_anyone_else(self, clerk: Clerk) -> None:
        email = f"{unique_word()}@example.com"
        order = await clerk.sell(Line(clerk.small, delivered=1), guest=True, email=email)
        assert (order.customer.name, order.customer.email) == ("Ingrid Okafor", email)
        (found,) = await clerk.shop.find_customers(CustomerQuery(email=email), 5)
        assert found.id == order.customer.id
        assert await clerk.shop.get_customer(found.id)
        assert [each.id for each in await clerk.shop.customer_orders(found.id)] == [order.id]
        clerk.needs("return_items")
        await clerk.carry_out("return_items", order, item_ids=[clerk.small])
        assert (await clerk.reread(order)).cases[0].item_ids == (clerk.small,)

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

    async def test_a_new_address_leaves_nothing_of_the_old_one(self, clerk: Clerk) -> None:
        clerk.needs("change_order_address")
        order = await clerk.sell(Line(clerk.small))
        await clerk.carry_out("change_order_address", order, address=NEW_HOME)
        address = (await clerk.reread(order)).address
        assert str(address).startswith(NEW_HOME)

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

    @pytest.mark.parametrize("story", ["return_items", "refund_items", "cancel_order"])
    async def test_an_amount_that_is_not_the_shops_is_refused(self, clerk: Clerk, story: str) -> None:
        order, change = await clerk.prepare(story)
        assert isinstance(change, ReturnItems | RefundItems | CancelOrder)
        more = tuple(each.model_copy(update={"amount": each.amount + 5}) for each in change.refunds)
        before, action_id = await clerk.effects(order), new_action_id()
        greedy = change.model_copy(update={"refunds": more})
        with pytest.raises(ShopRefused):
            await clerk.shop.apply(action_id, greedy)
        assert await clerk.effects(order) == before
        assert await clerk.shop.find_receipt(action_id, greedy) is None

    @pytest.mark.parametrize("story", STORIES)
    async def test_a_write_happens_once_wherever_the_connection_is_cut(
        self, clerk: Clerk, story: str
    ) -> None:
        shop, action_id = clerk.shop, new_action_id()
        order, change = await clerk.prepare(story)
        before = await clerk.effects(order)
        assert await shop.find_receipt(action_id, change) is None
        receipt = await shop.apply(action_id, change)
        once = await clerk.effects(order)
        assert once != before and not receipt.unfinished
        for again in (await shop.find_receipt(action_id, change), await shop.apply(action_id, change)):
            assert again and (again.reference, again.unfinished) == (receipt.reference, False)
        assert await clerk.effects(order) == once

        for writes in count(1):
            order, change = await clerk.prepare(story)
            action_id = new_action_id()
            with clerk.bench.cut_after(writes) as cut, suppress(ShopUnavailable):
                await shop.apply(action_id, change)
            if not cut.happened:
                assert writes > 1, "cut_after saw no write"
                return
            with suppress(ShopUnavailable):
                found = await shop.find_receipt(action_id, change)
                if found is None:
                    assert await clerk.effects(order) == before, f"after write {writes}"
                    if writes % 2:  # staff ask again, where otherwise a worker resumes
                        action_id = new_action_id()
                elif not found.unfinished:
                    assert await clerk.effects(order) == once, f"after write {writes}"
            assert not (await shop.apply(action_id, change)).unfinished
            assert await clerk.effects(order) == once, f"after write {writes}"
