"""Finding orders, of which Medusa itself can filter next to nothing."""

import secrets
from datetime import UTC, datetime, timedelta

import pytest

from tools.model.search import OrderQuery
from tools.shops.contract import Line

pytestmark = [pytest.mark.medusa, pytest.mark.timeout(1800)]


async def test_orders_are_found_by_product_state_parcel_and_return(clerk, sell):
    _, arrived = await sell(Line(clerk.small, delivered=1))
    _, sent = await sell(Line(clerk.small, delivered=1), arrives=False, tracking=f"ab-{clerk.small[-12:]}")
    _, cancelled = await sell(Line(clerk.small))
    _, waiting = await sell(Line(clerk.large))
    await clerk.carry_out("cancel_order", cancelled, reason="no longer needed")
    await clerk.carry_out("return_items", arrived, item_ids=[clerk.small])

    async def found(limit=10, **terms):
        query = OrderQuery(product_ids=frozenset({clerk.product.id}), **terms)
        result = await clerk.shop.search_orders(query, limit)
        return [each.id for each in result.orders], result.complete

    now = datetime.now(UTC)
    assert await found() == ([waiting.id, cancelled.id, sent.id, arrived.id], True)
    for order in (waiting, await clerk.reread(cancelled), sent, arrived):
        assert await found(states=frozenset({order.state})) == ([order.id], True)
    assert await found(tracking_number=f"AB{clerk.small[-12:]}") == ([sent.id], True)
    assert await found(quiet_before=now) == ([sent.id], True)
    assert await found(quiet_before=now - timedelta(days=3)) == ([], True)
    assert await found(flag="open return") == ([arrived.id], True)
    assert not (await found(limit=1))[1]


async def test_a_tracking_number_finds_its_order_from_slack(clerk, sell, desk):
    number = f"1Z999AA1{secrets.randbelow(10**10):010}"
    _, order = await sell(Line(clerk.small, delivered=1), arrives=False, tracking=number)
    desk.model.will_call("find_orders", tracking_number=number)
    desk.model.will_say(f"That is order {order.id}.")
    await desk.asks(f"whose parcel is {number}?")
    assert f'"{order.id}"' in desk.model.requests[-1]["messages"][-1]["content"]
