"""A channel with minutes of posts waiting their turn. A card's click and redraw wait for none of them."""

import asyncio

import pytest

from bot.slack.client import outbox
from tests.support.office import AGENT, APPROVALS, LEAD, SUPPORT
from tests.support.small_shop import DELIVERED, HEADPHONES


class Jam:
    """Posts in the channel get no turn until it ends."""

    def __init__(self):
        self.channel, self.waiting, self.over = None, 0, asyncio.Event()

    async def turn(self, channel):
        if channel == self.channel:
            self.waiting += 1
            await self.over.wait()


@pytest.fixture
def jam(bots, monkeypatch):
    monkeypatch.setattr(outbox.Outbox, "turn", (jam := Jam()).turn)
    yield jam
    jam.over.set()


def returning(desk):
    return desk.proposes("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])


async def test_a_click_does_not_wait_for_the_cards_reminder(desk, bots, jam):
    bots.set_policy("[approvals]\nremind_after_minutes = 0.01")
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    thread = await desk.starts(f"return the headphones of {DELIVERED}")
    card = await desk.slack.until(lambda: thread.cards and thread.card)
    jam.channel = SUPPORT
    await desk.slack.until(lambda: jam.waiting)

    await desk.slack.click(LEAD, card, "approval_approve")
    await desk.slack.until(lambda: "*Done.*" in card.all_text)

    jam.over.set()
    await desk.settled()
    assert sum("is done" in each.text for each in thread.replies) == 1
    assert not any("still waiting" in each.text for each in thread.replies)


async def test_a_click_does_not_wait_for_the_approvers_copy(desk, bots, jam):
    bots.set_policy(f'[approvals]\nchannel = "{APPROVALS}"')
    jam.channel = APPROVALS
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    thread = await desk.starts(f"return the headphones of {DELIVERED}")
    await desk.slack.until(lambda: jam.waiting)

    await desk.slack.click(AGENT, thread.card, "approval_approve")
    await desk.slack.until(lambda: thread.whispers(AGENT))
    jam.over.set()
    await desk.settled()
    (copy,) = desk.slack.messages(APPROVALS)
    await desk.clicks(LEAD, copy)
    assert "*Done.*" in thread.card.all_text


async def test_news_that_gave_way_to_a_click_is_still_told_once(desk, jam):
    thread = await returning(desk)
    jam.channel = SUPPORT
    await desk.slack.click(LEAD, thread.card, "approval_reject")
    (offer,) = await desk.slack.until(lambda: thread.whispers(LEAD))
    await desk.slack.click(LEAD, offer, "approval_reason")
    await desk.slack.until(lambda: "reason" in str(desk.slack.modal(LEAD).view.get("blocks")))
    await desk.slack.submit(LEAD, {"reason": "they kept it"})
    await desk.slack.until(lambda: "they kept it" in thread.card.all_text)

    jam.over.set()
    await desk.settled()
    assert sum("was rejected" in each.text for each in thread.replies) == 1
