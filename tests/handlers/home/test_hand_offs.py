"""A hand-off is listed by its order, and whoever asked hears what becomes of it."""

import pytest

from tests.support.office import AGENT, APPROVALS, COLLEAGUE, LEAD
from tests.support.small_shop import DELIVERED, PENDING


def will_hand_off(desk, asked):
    desk.model.will_call("hand_off", asked=asked).will_say("I passed it on.")


async def direct_messages(desk, bots, user):
    channel = await bots.running[0].services.directory.direct_channel(user)
    return channel, lambda: desk.slack.messages(channel)


@pytest.mark.parametrize("asked", [f"a dispute on {PENDING}", "a dispute"])
async def test_the_thread_that_asked_is_told_when_it_went_to_another_channel(desk, bots, asked):
    bots.set_policy(f'[hand_off]\nchannel = "{APPROVALS}"')
    thread = await desk.asks(DELIVERED)
    will_hand_off(desk, asked)
    await thread.says(f"another matter: hand {PENDING} over to a lead")
    home = await desk.opens_home(LEAD)
    assert f"Hand-off of order {PENDING}" in home.all_text

    for button, news in (("Take over", "has taken this over"), ("Mark as done", "has marked this as done")):
        await desk.presses(LEAD, home, button)
        under_the_hand_off = desk.slack.messages(APPROVALS, desk.slack.messages(APPROVALS)[0].ts)[-1]
        assert news in thread.answer and AGENT in thread.replies[-1].pings
        assert news in under_the_hand_off.all_text
    assert {each.order_id async for _, each in bots.stores.audit.entries()} == {PENDING}


async def test_who_asked_in_a_direct_message_is_told_there(desk, bots):
    channel, messages = await direct_messages(desk, bots, AGENT)
    will_hand_off(desk, f"a dispute on {DELIVERED}")
    await desk.slack.say(AGENT, channel, "hand the dispute on " + DELIVERED + " over to a lead")
    await desk.settled()
    home = await desk.opens_home(LEAD)

    for button, news in (("Take over", "has taken this over"), ("Mark as done", "has marked this as done")):
        await desk.presses(LEAD, home, button)
        assert news in messages()[-1].all_text and DELIVERED in messages()[-1].all_text


async def test_taking_over_a_card_in_a_direct_message_tells_its_requester(desk, bots):
    channel, messages = await direct_messages(desk, bots, AGENT)
    desk.model.will_propose("cancel_order", order_id=PENDING, reason="other")
    await desk.slack.say(AGENT, channel, f"cancel {PENDING}")
    await desk.settled()

    await desk.presses(COLLEAGUE, await desk.opens_home(COLLEAGUE), "Take over")

    assert "has taken this over" in messages()[-1].all_text and PENDING in messages()[-1].all_text
