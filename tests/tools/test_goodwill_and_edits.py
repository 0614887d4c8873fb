"""Goodwill, edits before shipping, holds and contact details, on the built-in shop."""

from decimal import Decimal
from uuid import uuid4

import pytest

from tests.support.counter import ORDER, Counter, order, payment, user
from tools import OPERATIONS, Context, read_only
from tools.core.forms import edited_arguments
from tools.model.changes import Movement

SHIRTS = {"items": ("small", "large"), "shipping": 5, "payment_history": [payment(45)]}


@pytest.fixture
def counter(tmp_path):
    counter = Counter(tmp_path)
    counter.has(order(**SHIRTS))
    return counter


@pytest.mark.parametrize(
    ("figure", "amount"),
    [
        ({"amount": 12.1}, 12.1),
        ({"amount": "$12,50"}, 12.5),
        ({"percent": "10%"}, 4),
        ({"shipping": True}, 5),
        ({"percent": 10, "shipping": True}, 9),
    ],
)
async def test_code_works_out_the_goodwill(counter, figure, amount):
    await counter.does("refund_amount", reason="late", **figure)

    assert counter.payments() == [("refund", amount, "card")]


@pytest.mark.parametrize(
    "figure",
    [{}, {"amount": 45.01}, {"amount": 41, "shipping": True}, {"amount": 5, "percent": 5}, {"percent": 101}]
    + [{"amount": each} for each in (-5, "-5", 0, 1.005, "10%", "5k", "1.200", "NaN", True)],
)
async def test_a_figure_that_is_too_large_or_unclear_is_refused(counter, figure):
    assert await counter.refused("refund_amount", reason="late", **figure)


@pytest.mark.parametrize("status", ["delivered", "pending"])
async def test_nothing_later_pays_the_goodwill_or_the_shipping_again(counter, status):
    counter.has(order(status, **SHIRTS))
    await counter.does("refund_amount", reason="late", amount=10, shipping=True)
    assert "already refunded" in await counter.refused("refund_amount", reason="late", shipping=True)

    if status == "pending":
        await counter.does("cancel_order", reason="late")
    else:
        await counter.does("refund_items", item_ids=["small", "large"], reason="lost")

    assert counter.payments() == [("refund", 15, "card"), ("refund", 30, "card")]


async def test_a_second_card_for_the_same_goodwill_goes_stale(counter):
    card = await counter.ok("refund_amount", reason="late", amount=10)
    await counter.approve(card)

    assert not card.terms.cover((await counter.ok("refund_amount", reason="late", amount=10)).terms)


async def test_a_receipt_that_is_asked_for_later_says_what_moved(counter):
    card = await counter.ok("refund_amount", reason="late", amount=10, payment_method_id="store_credit")
    await counter.shop.apply(action_id := uuid4().hex, card.change)

    found = await counter.shop.find_receipt(action_id, card.change)

    assert found.movements == (Movement(kind="credited", amount=10),)
    assert counter.balance("store_credit") == 10


async def test_the_strict_preset_has_none_of_these(counter):
    counter.has(order("pending", **SHIRTS))
    counter.follows(preset="strict")
    for tool, arguments in {
        "refund_amount": {"amount": 5, "reason": "late"},
        "create_discount_code": {"customer": "ada_1", "amount": 5, "reason": "late"},
        "remove_order_items": {"item_ids": ["small"]},
        "add_order_items": {"new_item_ids": ["blue"]},
        "hold_order": {"reason": "away"},
        "change_customer_details": {"customer": "ada_1", "name": "Ada Reed"},
    }.items():
        assert "(rule " in await counter.refused(tool, **arguments)


async def test_a_removed_unit_takes_its_share_of_the_discount_and_leaves_the_others_theirs(counter):
    counter.has(order("pending", ("small", "small", "large"), discount=6, payment_history=[payment(54)]))

    await counter.does("remove_order_items", item_ids=["small"])
    await counter.does("add_order_items", new_item_ids=["blue mug"], free=True)

    assert counter.payments() == [("refund", 18, "card")]
    assert [item.price for item in (await counter.shop.get_order(ORDER)).items] == [18, 18, 0]
    assert "Cancel" in await counter.refused("remove_order_items", item_ids=["small", "large", "blue"])


async def test_an_order_whose_back_ordered_line_is_removed_is_delivered(counter):
    parcel = {"tracking_id": ["1"], "item_ids": ["small"], "status": "delivered"}
    counter.has(order("processed", **SHIRTS, fulfillments=[parcel]))

    await counter.does("remove_order_items", item_ids=["large"])

    assert (counter.record()["status"], counter.payments()) == ("delivered", [("refund", 20, "card")])


async def test_an_own_limit_lifts_no_other_reason_for_an_approver(counter):
    assert (await counter.ok("refund_amount", reason="late", amount=5)).own_limit_lifts
    for tool, arguments in (
        ("create_discount_code", {"percent": 10, "reason": "late"}),
        ("change_customer_details", {"email": "ada@example.org"}),
    ):
        card = await counter.ok(tool, customer="ada_1", **arguments)
        assert card.needs_approver and not card.own_limit_lifts
    counter.has(order(payment_history=[payment(299.99), payment(3, kind="refund")]))
    assert not (await counter.ok("refund_amount", reason="late", amount=5)).own_limit_lifts


async def test_an_email_cannot_be_taken_from_another_customer(counter):
    counter.has(order(), users=[user(), user("bo_2")])

    reason = await counter.refused("change_customer_details", customer="ada_1", email="BO_2@example.com")

    assert reason == "Another customer has that email address."


async def test_the_forms_start_and_edit_a_card(counter):
    context = Context(read_only(counter.shop), counter.rules, counter.now, None, None, "form")
    fields = await OPERATIONS["refund_amount"].blank_form(context, ORDER)
    entered = {field.name: list(field.values) for field in fields} | {"amount": ["7"], "reason": ["late"]}
    arguments = OPERATIONS["refund_amount"].form_arguments(ORDER, entered)
    card = await counter.ok("refund_amount", **arguments)

    edited = edited_arguments(card, arguments, {"amount": [], "percent": ["50"], "shipping": ["true"]})

    assert card.amount.amount == 7
    assert (await counter.ok("refund_amount", **edited)).amount.amount == 25


async def test_a_replacement_by_a_dearer_variant_counts_at_its_price(counter):
    counter.has(order())
    sent = {"new_item_ids": "white", "address": "58 Juniper Avenue, Portland, OR 97205"}

    card = await counter.ok("replace_items", item_ids=["black", "blue"], reason="lost", **sent)
    await counter.approve(card)

    assert (card.amount.amount, card.changes_address) == (Decimal("290.49"), True)
    (case,) = counter.shop.export_data()["returns"][ORDER]
    assert (case["sent_item_ids"], case["address"]["city"]) == (["white", "blue"], "Portland")
