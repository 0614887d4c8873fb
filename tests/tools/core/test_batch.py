"""One proposal for many orders."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.support.small_shop import large_shop, order_id
from tools import OPERATIONS, Context, Rules
from tools.core.batch import propose_batch
from tools.shops.builtin import BuiltinShop

GOODWILL = {"reason": "late", "amount": 5}


@pytest.fixture
def context(tmp_path):
    shop = BuiltinShop(tmp_path)
    shop.import_data(large_shop(3))
    return Context(shop, Rules(), datetime.now(UTC), None, None, "request")


async def test_currencies_are_never_added(context):
    get_order = context.shop.get_order

    async def one_in_euros(asked):
        order = await get_order(asked)
        return order.model_copy(update={"currency": "EUR"}) if asked == order_id(0) else order

    context.shop.get_order = one_in_euros
    ids = [order_id(number) for number in range(3)]
    proposal = (await propose_batch(OPERATIONS["refund_amount"], context, GOODWILL, ids)).value
    assert proposal.money == "€5.00 and $10.00 in all."
    assert (proposal.amount.amount, proposal.amount.currency) == (Decimal(10), "USD")
    assert [each.own_limit_lifts for each in proposal.parts] == [False, True, True]


async def test_what_is_stored_of_a_batch_names_no_customer(context):
    ids = [order_id(0), order_id(1), order_id(9)]
    proposal = (await propose_batch(OPERATIONS["refund_amount"], context, GOODWILL, ids)).value
    assert [each.order_id for each in proposal.change.left_out] == [order_id(9)]
    assert "okafor" not in proposal.model_dump_json().lower()


async def test_too_many_orders_and_addresses_are_refused(context):
    ids = [order_id(number) for number in range(201)]
    assert "at most 200" in (await propose_batch(OPERATIONS["refund_amount"], context, GOODWILL, ids)).reason
    moved = await propose_batch(OPERATIONS["change_order_address"], context, {"line2": "Apt 4"}, ids[:2])
    assert "one order at a time" in moved.reason
