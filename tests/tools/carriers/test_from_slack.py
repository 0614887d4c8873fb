"""The whole return, from messages in Slack through clicks."""

import json
import re

import pytest

from bot.slack.client import outbox
from tests.support.desk import Bots
from tests.support.office import AGENT, LEAD
from tests.support.small_shop import DELIVERED, LAMP, MUG, SHIRT, small_shop
from tools.shops.builtin import BuiltinShop


@pytest.fixture
async def desk(office, karrio_api, order_id, detector, monkeypatch, tmp_path):
    monkeypatch.setattr(outbox, "POST_INTERVAL_SECONDS", 0)
    office.shop = BuiltinShop(tmp_path / "data")
    office.shop.import_data(json.loads(json.dumps(small_shop()).replace(DELIVERED, order_id)))
    bots = Bots(office, None, detector, monkeypatch, tmp_path / "countersign.toml")
    bots.set_policy("[rules.returns]\nfee = 4\n")
    await bots.start(**office.environment(tmp_path / "data"), SLACK_APP_TOKEN=office.slack.app_token)
    yield office
    await bots.stop()
    await office.shop.close()


async def test_a_return_gets_a_label_for_the_reply_and_is_called_off(desk, order_id, shipments):
    thread = await desk.proposes("return_items", "the mug goes back", order_id=order_id, item_ids=[MUG])
    assert "$4.00, taken off the refund" in thread.card.all_text and "Prepaid" in thread.card.all_text
    card = thread.card
    await desk.slack.click(AGENT, card, "approval_approve")
    await desk.clicks(LEAD, card)
    (bought,) = await shipments()
    link = re.search(r"http\S+\.pdf", thread.card.all_text)[0]
    assert bought["id"] in link

    desk.model.will_call("get_order", order_id=order_id).will_say("Her label: [LINK_1]")
    await thread.says("what is the link to her label?")
    assert link in thread.replies[-1].all_text
    assert bought["id"] not in str(desk.model.requests)

    thread = await desk.proposes("cancel_return", "she keeps the mug", order_id=order_id)
    await desk.clicks(AGENT, thread.card)
    assert "is called off. Its label is voided." in thread.card.all_text
    assert [each["status"] for each in await shipments()] == ["cancelled"]


async def test_only_an_approver_waives_and_goods_are_written_off(desk, order_id):
    for tool, arguments in [
        ("return_items", {"item_ids": [MUG], "waive_fee": True}),
        ("exchange_items", {"item_ids": [SHIRT], "new_item_ids": [LAMP], "waive_difference": True}),
    ]:
        desk.model.will_call("get_product", product_id=LAMP)
        thread = await desk.proposes(tool, "take it back, waive the cost", order_id=order_id, **arguments)
        await desk.clicks(AGENT, thread.card)
        assert "Done" not in thread.card.all_text
        await desk.clicks(LEAD, thread.card)
        assert "Done" in thread.card.all_text and "Prepaid label" in thread.card.all_text

    reference = f"RET-{order_id[1:]}-1"
    thread = await desk.proposes(
        "complete_return",
        f"{reference} is back, write it off",
        order_id=order_id,
        reference=reference,
        restock=False,
    )
    await desk.clicks(AGENT, thread.card)
    assert "written off" in thread.card.all_text and "$14.00 is refunded" in thread.card.all_text
