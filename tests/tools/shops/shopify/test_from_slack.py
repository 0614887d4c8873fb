"""From a message in Slack, through a click, to what the store shows."""

from decimal import Decimal

import pytest

from bot.slack.client import outbox
from tests.support.desk import Bots
from tests.support.office import AGENT, LEAD
from tools.shops.contract.clerk import NEW_HOME
from tools.shops.shopify.ids import short_id


@pytest.fixture
async def desk(office, store, detector, monkeypatch, tmp_path):
    monkeypatch.setattr(outbox, "POST_INTERVAL_SECONDS", 0)
    bots = Bots(office, None, detector, monkeypatch, tmp_path / "countersign.toml")
    settings = {"COUNTERSIGN_SHOP": "shopify", "SLACK_APP_TOKEN": office.slack.app_token}
    await bots.start(**office.environment(tmp_path / "data"), **settings)
    yield office
    await bots.stop()
    kept = f"{office.model.requests} {await office.everything_in_redis()}"
    assert [each for each in ("Okafor", "ingrid@example.com", "Larkspur", "Juniper") if each in kept] == []


async def test_a_return_is_opened_and_then_refunded(desk, store):
    shirt = store.add_product("Shirt", {"M": 40}).variants[0]
    store.ship(order := store.add_order([(shirt, 2)], percent_off=10))

    desk.model.will_call("get_order", order_id="#1001")
    thread = await desk.proposes(
        "return_items", "one shirt of #1001 is coming back", order_id="#1001", item_ids=[short_id(shirt.id)]
    )
    assert "$38.88 to Visa ending 4242" in thread.card.all_text
    assert store.done == []
    await desk.clicks(AGENT, thread.card)
    assert "Return #1001-R1 is open" in thread.card.all_text

    thread = await desk.proposes("complete_return", "the shirt of #1001 is back", order_id="#1001")
    await desk.clicks(AGENT, thread.card)
    assert "$38.88 is refunded" in thread.card.all_text
    assert (order.returns[0].status, order.transactions[-1].amount) == ("CLOSED", Decimal("38.88"))


async def test_an_address_change_and_a_cancellation_happen_once_though_shopify_hangs_up(desk, store, parka):
    order = store.add_order([(parka.variants[1], 1)], guest=True)

    store.hangs_up_after = "orderUpdate"
    desk.model.will_call("get_order", order_id="#1001")
    thread = await desk.proposes(
        "change_order_address", f"send #1001 to {NEW_HOME}", order_id="#1001", address="[ADDRESS_1]"
    )
    await desk.clicks(AGENT, thread.card)
    await desk.clicks(LEAD, thread.card)
    assert "The address of order #1001 is changed" in thread.card.all_text
    assert (order.shipping_address.city, len(store.calls("orderUpdate"))) == ("Portland", 1)

    store.hangs_up_after = "orderCancel"
    thread = await desk.proposes(
        "cancel_order", "cancel #1001, not needed", order_id="#1001", reason="not needed"
    )
    await desk.clicks(LEAD, thread.card)
    assert "Order #1001 is cancelled. $366.64 is refunded." in thread.card.all_text
    assert (order.received, len(store.calls("orderCancel")), store.hangs_up_after) == (0, 1, None)
