"""From a new ticket to the sent reply."""

import pytest

from bot.evals.idle import eventually
from tests.support.gorgias import open_gorgias
from tests.support.guided import ScriptedEngine, scripted_model
from tests.support.office import AGENT
from tests.support.small_shop import DELIVERED, MUG, PENDING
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


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        (ASKED, f"Hello Ingrid Okafor,\n\nA return is open for order {DELIVERED}.\n- Mug"),
        (f"Please cancel {PENDING}, I ordered it by mistake. I paid $60.", "is cancelled"),
    ],
)
async def test_the_local_models_reply_confirms_the_change(customers, desk, bots, shop, asked, told):
    await bots.stop()
    await bots.start(model=scripted_model(ScriptedEngine()))
    ticket, thread = await customers.write(asked)
    await desk.clicks(AGENT, thread.card)
    read = await customers.helpdesk.read_ticket(ticket)
    assert told in read.comments[-1].text and read.is_solved and len(shop.writes) == 1


async def test_the_local_model_leaves_to_staff_what_it_has_no_template_for(customers, desk, bots):
    await bots.stop()
    await bots.start(model=scripted_model(ScriptedEngine()))
    ticket, thread = await customers.write(ASKED, subject="Return")
    for text in ("Never mind, I will keep it.", "Thanks! Do I need the original box?"):
        await customers.write_again(ticket, text)
        assert "I prepared nothing from this message" in thread.answer
    assert not any(each.buttons for each in thread.cards)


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


async def test_the_reply_to_never_mind_approves_nothing_that_was_asked_before(customers, desk, shop):
    desk.model.will_call("cancel_order", order_id=PENDING, reason="no longer needed")
    desk.model.will_propose("send_reply", text=f"Order {PENDING} is cancelled.", solve=True)
    ticket, thread = await customers.write(f"Please cancel {PENDING}.")
    earlier = [(card, card.buttons["approval_approve"]["value"]) for card in thread.cards]

    desk.model.will_propose("send_reply", text="Very well, the order stands.", solve=True)
    await customers.write_again(ticket, "Never mind, I want it after all.")
    assert "no longer waiting" in desk.model.last_prompt
    for card, value in earlier:
        await desk.clicks(AGENT, card, value=value)
    assert ["has written again" in each.all_text for each in thread.cards] == [True, True, False]

    await desk.clicks(AGENT, thread.card)
    read = await customers.helpdesk.read_ticket(ticket)
    assert (shop.writes, [each.text for each in read.staff_replies]) == ([], ["Very well, the order stands."])


async def test_a_follow_up_leaves_the_card_that_staff_asked_for(customers, desk):
    ticket, thread = await customers.write(ASKED)
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
    await thread.says("@Countersign return the mug")
    await customers.write_again(ticket, "Any news?")
    assert "approval_approve" in thread.card.buttons


async def test_the_click_stops_when_a_colleague_has_answered_in_the_helpdesk(outside, desk, shop):
    prepares_the_return_and_the_reply(desk.model)
    ticket = outside.customer_writes(ASKED, tags=[TAG])
    thread = await thread_of(desk, ticket)
    outside.staff_answer(ticket, "Just keep the mug.")
    await desk.clicks(AGENT, thread.card)
    assert "Someone has answered the ticket" in thread.card.all_text
    assert (shop.writes, outside.replies(ticket)) == ([], [])


@pytest.fixture
async def gorgias(watching, monkeypatch):
    monkeypatch.setattr("tools.helpdesks.gorgias.helpdesk.SENDING_PAUSES", [0])
    monkeypatch.setattr("bot.approvals.execution.GRACE_SECONDS", 3)
    async with open_gorgias(monkeypatch) as running:
        yield running


async def a_reply_in(gorgias, desk):
    desk.model.will_propose("send_reply", text="Thank you for writing.", solve=True)
    ticket = gorgias.customer_writes("Hello!", tags=[TAG])
    return ticket, await thread_of(desk, ticket)


async def test_a_reply_that_gorgias_sends_late_still_solves_the_ticket(gorgias, desk):
    ticket, thread = await a_reply_in(gorgias, desk)
    gorgias.delivery = None
    await desk.slack.click(AGENT, thread.card, "approval_approve")
    await desk.slack.until(lambda: "Sending" in thread.card.all_text)
    assert not gorgias.is_solved(ticket)

    gorgias.send_what_waits(ticket)
    await desk.slack.until(lambda: f"ticket {ticket} is solved" in thread.card.all_text)
    assert (len(gorgias.replies(ticket)), gorgias.is_solved(ticket)) == (1, True)
    assert not any("unknown" in each.all_text for each in thread.replies)


@pytest.mark.parametrize("status", [403, pytest.param(503, marks=pytest.mark.long)])
async def test_a_ticket_that_could_not_be_closed_is_not_called_solved(gorgias, desk, status):
    ticket, thread = await a_reply_in(gorgias, desk)
    gorgias.update_fails = status
    await desk.slack.click(AGENT, thread.card, "approval_approve")
    await desk.slack.until(lambda: "only partly done" in thread.answer)
    assert f"ticket {ticket} is still open" in thread.card.all_text
    assert (len(gorgias.replies(ticket)), gorgias.is_solved(ticket)) == (1, False)


async def test_a_chat_that_can_not_be_answered_gets_no_reply_card(gorgias, desk):
    desk.model.will_propose("send_reply", text="Thank you for writing.", solve=True)
    ticket = gorgias.customer_writes("Hello!", tags=[TAG])
    gorgias.tickets[int(ticket)]["messages"][0]["channel"] = "chat"
    thread = await thread_of(desk, ticket)
    assert thread.cards == [] and "answer it in Gorgias" in thread.answer
