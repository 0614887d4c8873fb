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


async def test_a_customers_cases_all_end_in_slack(desk, store, parka):
    small, medium, large = (short_id(each.id) for each in parka.variants)
    mug = short_id(store.add_product("Mug", {"Default Title": 250}).variants[0].id)
    order = store.add_order([(parka.variants[0], 5)])
    customer = short_id(order.customer.id)

    async def settles(tool, text, **arguments):
        subject = {} if "customer" in arguments else {"order_id": "#1001"}
        desk.model.will_call("get_order", order_id="#1001")
        thread = await desk.proposes(tool, f"#1001: {text}", **subject, **arguments)
        if tool == "replace_items":  # to say that they verified the customer
            await desk.clicks(AGENT, thread.card)
        await desk.clicks(LEAD, thread.card)
        return thread.card.all_text

    assert "is on hold" in await settles("hold_order", "hold it until Monday", reason="until Monday")
    assert "$214.92 is refunded" in await settles("remove_order_items", "take one off", item_ids=[small])
    added = await settles("add_order_items", "add a medium", new_item_ids=[medium])
    assert order.payment_collection_details["additional_payment_collection_url"] in added
    store.pay(order, order.outstanding)
    assert "no longer on hold" in await settles("release_order", "release it")
    store.ship(order)

    store.hangs_up_after = "refundCreate"
    assert "$7.00 is refunded" in await settles(
        "refund_amount", "refund the shipping", reason="late", shipping=True
    )
    credit = {"reason": "late", "amount": 15, "payment_method_id": "store_credit"}
    assert "$15.00 is added" in await settles("refund_amount", "give her $15 in credit", **credit)
    code = await settles(
        "create_discount_code", "give her a 10% code", customer=customer, reason="late", percent=10
    )
    assert store.discounts[0].given["code"] in code

    await settles("return_items", "return one", item_ids=[small])
    assert "is called off" in await settles("cancel_return", "she is keeping it")
    await settles("return_items", "return one, it was a gift", item_ids=[small], gift=True)
    gift = await settles("complete_return", "the return is back")
    assert store.gift_cards[0]["code"] in gift
    assert store.gift_cards[0]["code"] not in str(desk.model.requests)
    await settles(
        "exchange_items",
        "exchange one for a mug, waive the difference",
        item_ids=[small],
        new_item_ids=[mug],
        waive_difference=True,
    )
    claim = {"item_ids": [small], "new_item_ids": [large], "reason": "damaged", "address": "[ADDRESS_1]"}
    assert "order #1002" in await settles(
        "replace_items", f"replace one with a large, to {NEW_HOME}", **claim
    )
    await settles(
        "change_customer_details", "her new phone is +1 608 555 0199", customer=customer, phone="[PHONE_1]"
    )

    assert [each.status for each in order.returns] == ["CANCELED", "CLOSED", "OPEN"]
    assert (order.customer.phone, order.customer.store_credit, store.mails) == ("+16085550199", 15, [])
    assert len(store.calls("refundCreate")) == 3
