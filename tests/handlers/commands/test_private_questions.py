"""Words after the slash command that are for the agent."""

import pytest

from bot.handlers.messages import progress
from bot.storage.keys import every
from tests.support.office import AGENT, LEAD, RETURNS, SUPPORT, Thread
from tests.support.redis_servers import names_in
from tests.support.small_shop import DELIVERED, MUG, OTHER_EMAIL, PENDING, SHIRT


def public(desk, channel=SUPPORT):
    return [each for each in desk.slack.messages(channel) if each.visible_to is None]


async def test_the_answer_is_private_until_it_is_shared(desk):
    desk.model.will_say("[PERSON_1]'s order is delivered.")
    answer = await desk.command_answer(f"/cs what about {DELIVERED}, paid with 4111 1111 1111 1111 @here?")
    assert "Ingrid Okafor's order is delivered." in answer.all_text
    assert "okafor" not in (await desk.everything_in_redis()).lower()

    await desk.slack.click(AGENT, answer, "desk_share")
    await desk.presses(AGENT, answer, "Share here")  # a double click

    (shared,) = desk.slack.messages(SUPPORT)
    assert shared.visible_to is None
    assert all(each in shared.all_text for each in (f"what about {DELIVERED}", "Ingrid Okafor's order"))
    assert "4111" not in shared.all_text
    assert (shared.all_buttons, shared.pings) == ([], {AGENT})


async def test_an_old_answer_is_not_shared(desk):
    answer = await desk.command_answer("/cs how are you today?")
    await desk.redis.delete(*await names_in(desk.redis, every("shareable")))
    await desk.presses(AGENT, answer, "Share here")
    assert "too old to share" in desk.slack.messages(SUPPORT)[-1].text
    assert public(desk) == []


async def test_it_goes_on_in_private_by_command_and_by_button(desk):
    desk.model.will_say("It is delivered.").will_say("Dear customer, your order was delivered.")
    answer = await desk.command_answer(f"/cs what about {DELIVERED} then?")
    await desk.presses(AGENT, answer, "Draft a reply")
    assert "Dear customer" in desk.slack.messages(SUPPORT)[-1].all_text
    assert not answer.deleted

    await desk.commands("/cs and what was in it?")
    assert "It is delivered." in repr(desk.model.requests[-1])
    await desk.commands("/cs and what was in it?", LEAD)
    assert "It is delivered." not in repr(desk.model.requests[-1])
    assert public(desk) == []


async def test_a_slow_answer_gives_a_private_sign_and_can_be_stopped(desk, monkeypatch):
    for name in ("SIGN_SECONDS", "STATUS_SECONDS", "LIVE_SECONDS"):
        monkeypatch.setattr(progress, name, 0.02)
    never = desk.model.will_wait("")
    await desk.slack.command(AGENT, SUPPORT, "/cs how are you today?")
    await desk.slack.until(lambda: desk.slack.messages(SUPPORT) and desk.model.requests)

    await desk.slack.command(AGENT, SUPPORT, "/cs stop")
    await desk.settled()
    never.set()

    sign, stopped = desk.slack.messages(SUPPORT)
    assert (sign.text, stopped.text[:8]) == ("Working on it…", "Stopped.")
    assert public(desk) == []


@pytest.mark.parametrize("again", ["by command", "in the thread"])
async def test_a_card_gets_a_thread_where_the_case_goes_on(desk, shop, again):
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
    await desk.slack.command(AGENT, SUPPORT, f"/cs return the mug of {DELIVERED}, she is rude")
    await desk.settled()
    (opening,) = public(desk)
    thread = Thread(desk, opening)
    first = thread.card
    assert "needs a thread" in desk.slack.messages(SUPPORT)[-1].text
    assert "rude" not in opening.all_text + first.all_text

    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG, SHIRT])
    await (desk.commands("/cs actually a shirt too") if again == "by command" else thread.says("a shirt too"))

    assert "return the mug" in repr(desk.model.requests[-1])
    assert "approval_approve" not in first.buttons
    await desk.clicks(AGENT, thread.card)
    assert [sorted(each.item_ids) for each in shop.writes] == [[MUG, SHIRT]]


@pytest.mark.parametrize("by", ["question", "form"])
async def test_a_mismatch_still_counts_in_the_cards_thread(desk, by):
    if by == "question":
        await desk.commands(f"/cs {OTHER_EMAIL} has written about {PENDING}")
        desk.model.will_propose("cancel_order", order_id=PENDING, reason="no longer needed")
        await desk.slack.command(AGENT, SUPPORT, f"/cs cancel {PENDING}, no longer needed")
    else:
        await desk.slack.command(AGENT, SUPPORT, f"/cs address {PENDING}")
        await desk.settled()
        await desk.slack.submit(AGENT, {"contact": OTHER_EMAIL, "address.address1": "58 Juniper Avenue"})
    await desk.settled()
    thread = Thread(desk, public(desk)[0])
    first = thread.card

    desk.model.will_propose("cancel_order", order_id=PENDING, reason="ordered by mistake")
    await thread.says(f"cancel {PENDING}, ordered by mistake")

    assert thread.card is not first
    assert all("Identity mismatch" in each.all_text for each in (first, thread.card))


async def test_a_hand_off_gets_a_thread_too(desk):
    desk.model.will_call("hand_off", asked="a discount", found="nothing", tried="nothing").will_say("")
    await desk.slack.command(AGENT, SUPPORT, "/cs she wants a discount, pass it on")
    await desk.settled()
    (opening,) = public(desk)
    assert any(LEAD in each.pings for each in Thread(desk, opening).replies)


async def test_where_the_bot_is_no_member_only_a_card_comes_by_direct_message(office, bots):
    office.slack.change_channel(RETURNS, has_bot=False, private=True)
    office.model.will_say("Fine.").will_propose("cancel_order", order_id=PENDING, reason="no longer needed")

    assert "Fine." in await office.commands("/cs how are you today?", channel=RETURNS)
    assert "direct messages" in await office.commands(f"/cs cancel {PENDING}, unwanted", channel=RETURNS)
    assert "approval_approve" in office.slack.messages(office.slack.dm(AGENT))[-1].buttons


async def test_the_channels_own_settings_hold(desk, bots):
    bots.set_policy(f'[channels.{SUPPORT}]\ntools = ["get_order"]')
    await desk.commands(f"/cs cancel {PENDING}, no longer needed")
    assert "cancel_order" not in [each["function"]["name"] for each in desk.model.requests[-1]["tools"]]
