"""From a new ticket to the sent reply."""

import pytest

from bot.evals.idle import eventually
from tests.support.gorgias import open_gorgias
from tests.support.office import AGENT
from tests.support.small_shop import DELIVERED, MUG
from tests.support.tickets import TAG, thread_of
from tests.support.zendesk import open_zendesk

ASKED = f"Hello, I would like to return the mug from order {DELIVERED}."
REPLY = f"Hello, we have opened the return of your mug from order {DELIVERED}."


def prepares_the_return_and_the_reply(model):
    model.will_call("return_items", order_id=DELIVERED, item_ids=[MUG])
    model.will_call("send_reply", text=REPLY, solve=True).will_say("The customer wants to return a mug.")


async def test_one_click_opens_the_return_sends_the_reply_and_solves_the_ticket(customers, desk, shop):
    prepares_the_return_and_the_reply(desk.model)
    ticket, thread = await customers.write(ASKED)
    change, reply = thread.cards
    assert "Mug" in change.all_text and REPLY in reply.all_text
    assert (await shop.get_order(DELIVERED)).status == "delivered"

    await desk.clicks(AGENT, reply)
    await customers.all_read()
    solved = await customers.helpdesk.read_ticket(ticket)
    assert (solved.state, [each.text for each in solved.comments]) == ("solved", [ASKED, REPLY])
    assert (await shop.get_order(DELIVERED)).status == "return requested"
    assert len(desk.model.requests) == 3  # our own comment started no turn


@pytest.fixture(params=[open_zendesk, open_gorgias])
async def outside(request, watching, monkeypatch):
    async with request.param(monkeypatch) as running:
        yield running


async def test_one_click_does_the_same_in_an_outside_helpdesk(outside, desk, shop):
    prepares_the_return_and_the_reply(desk.model)
    ticket = outside.customer_writes(ASKED, tags=[TAG])
    thread = await thread_of(desk, ticket)
    assert outside.replies(ticket) == []

    await desk.clicks(AGENT, thread.card)
    (sent,) = outside.replies(ticket)
    assert REPLY in sent and outside.is_solved(ticket)
    assert (await shop.get_order(DELIVERED)).status == "return requested"

    async def it_is_answered():
        return "says thanks" in thread.answer

    desk.model.will_say("The customer says thanks.")
    outside.customer_follows_up(ticket, "Thank you!")
    await eventually(it_is_answered)
    assert len(desk.model.requests) == 4


async def test_a_message_that_came_during_the_turn_is_not_left_unanswered(customers, desk):
    def while_the_customer_writes_again(request):
        customers.helpdesk.receive_follow_up("101", "Never mind, I will keep it.")
        return desk.model.calling(("send_reply", {"text": "Thank you for writing.", "solve": True}))

    desk.model.will(while_the_customer_writes_again)
    _ticket, thread = await customers.write(ASKED)
    await customers.all_read()
    assert thread.cards == []
    assert any("Never mind" in each.all_text for each in thread.replies)
