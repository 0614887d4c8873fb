"""From a Gorgias ticket's link in Slack to the note, the reply and the hand-off."""

import pytest

from tests.support.gorgias import open_gorgias
from tests.support.office import AGENT
from tests.support.small_shop import DELIVERED, MUG, PERSONAL, SHIPPED

REPLY = "We have opened the return of your mug."


@pytest.fixture
async def gorgias(monkeypatch):
    """Name it before `desk`, so that the bot starts with it."""
    async with open_gorgias(monkeypatch) as running:
        yield running


async def test_a_linked_ticket_is_read_noted_answered_and_closed(gorgias, desk):
    ticket = gorgias.customer_writes(f"The mug in {DELIVERED} is too small.\nIngrid Okafor")
    desk.model.will_call("return_items", order_id=DELIVERED, item_ids=[MUG])
    desk.model.will_propose("send_reply", text=REPLY, solve=True)
    thread = await desk.asks(f"do the return in {gorgias.link(ticket)} and answer her")
    assert "too small" in desk.model.last_prompt

    await desk.clicks(AGENT, thread.card)
    (note,) = gorgias.notes(ticket)
    assert "carried out" in note and (gorgias.replies(ticket), gorgias.is_solved(ticket)) == ([REPLY], True)
    kept = (desk.model.seen + await desk.everything_in_redis()).lower()
    assert [each for each in PERSONAL if each in kept] == []


async def test_a_hand_off_opens_one_ticket_with_the_connection_cut(gorgias, desk):
    gorgias.after_write.append("cut")
    desk.model.will_call("hand_off", asked="A call back").will_say("I have handed this off.")
    await desk.asks(f"{SHIPPED} wants a call back, hand it off")
    assert [each["subject"] for each in gorgias.tickets.values()] == [f"Hand-off for order {SHIPPED}"]
