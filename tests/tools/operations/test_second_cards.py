"""The click runs the tool again. After one card for an item, a second must not come out the same."""

from itertools import product

import pytest

from tests.support.counter import order
from tools import Ok
from tools.registry.tools import CHANGE_KINDS

ADDRESS = "9 Pine St, Bend, OR 97701"
SWAP = {"item_ids": ["small"], "new_item_ids": ["large"]}
CLAIM = {"item_ids": ["small"], "reason": "lost"}
BEFORE_SHIPPING = {
    "cancel_order": {"reason": "no longer needed"},
    "change_order_items": SWAP,
    "change_order_payment": {"payment_method_id": "paypal"},
    "change_order_address": {"address": ADDRESS},
    "change_customer_address": {"customer": "ada_1", "address": ADDRESS},
    "change_customer_details": {"customer": "ada_1", "name": "Ada Reed"},
    "refund_amount": {"amount": 5, "reason": "late"},
    "remove_order_items": {"item_ids": ["small"]},
    "add_order_items": {"new_item_ids": ["blue"]},
    "hold_order": {"reason": "away"},
}
AFTER_DELIVERY = {
    "return_items": {"item_ids": ["small"]},
    "exchange_items": SWAP,
    "replace_items": CLAIM,
    "refund_items": CLAIM,
}


async def goes_stale(counter, first, second):
    (first_tool, first_arguments), (second_tool, second_arguments) = first, second
    waiting = await counter.ok(second_tool, **second_arguments)
    await counter.does(first_tool, **first_arguments)
    fresh = await counter.run(second_tool, **second_arguments)
    return not isinstance(fresh, Ok) or not waiting.terms.cover(fresh.value.terms)


def test_every_write_is_tried_here():
    """But for a discount code: a shop cannot be asked which codes a customer has."""
    by_themselves = {"complete_return", "cancel_return", "release_order"}

    assert {*BEFORE_SHIPPING, *AFTER_DELIVERY, *by_themselves} == CHANGE_KINDS - {"create_discount_code"}


@pytest.mark.parametrize("call", BEFORE_SHIPPING.items(), ids=list(BEFORE_SHIPPING))
async def test_the_same_change_before_shipping(counter, call):
    counter.has(order("pending (item modified)", ["small"] * 3))

    assert await goes_stale(counter, call, call)


async def test_a_swap_that_leaves_as_many_of_the_item_as_before(counter):
    counter.has(order("pending (item modified)", ["black", "white"]))
    both = {"item_ids": ["black", "white"], "new_item_ids": ["white", "grey"]}
    one = {"item_ids": ["white"], "new_item_ids": ["grey"]}

    assert await goes_stale(counter, ("change_order_items", both), ("change_order_items", one))


async def test_a_swap_of_another_product_stays_valid(counter):
    counter.has(order("pending (item modified)"))
    other = {"item_ids": ["black"], "new_item_ids": ["white"]}

    assert not await goes_stale(counter, ("change_order_items", other), ("change_order_items", SWAP))


@pytest.mark.parametrize(("first", "second"), list(product(AFTER_DELIVERY.items(), repeat=2)))
async def test_any_two_cards_for_one_of_several_delivered_units(counter, first, second):
    counter.has(order(items=["small"] * 3))

    assert await goes_stale(counter, first, second)


async def test_releasing_a_hold(counter):
    counter.has(order("pending", on_hold=True))

    assert await goes_stale(counter, ("release_order", {}), ("release_order", {}))


@pytest.mark.parametrize("tool", ["complete_return", "cancel_return"])
async def test_ending_one_of_two_like_returns(counter, tool):
    first = await counter.does("return_items", item_ids=["small"])
    await counter.does("return_items", item_ids=["small"])
    call = (tool, {"reference": first.reference})

    assert await goes_stale(counter, call, call)
