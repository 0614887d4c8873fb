"""Each ticket gets one thread, whatever else happens."""

import asyncio
from decimal import Decimal

import pytest

from bot.config.settings import load_settings
from bot.conversation.spending import Spending
from bot.evals.idle import eventually
from bot.runtime.errors import SetupError
from tests.support.office import AGENT, COLLEAGUE, LEAD, PARTNERS, RETURNS, SECOND_LEAD
from tests.support.small_shop import DELIVERED, HEADPHONES, MUG, PERSONAL
from tests.support.tickets import openings, thread_of


def told(desk, words, channel=RETURNS):
    async def posts():
        return [each for each in desk.slack.messages(channel) if words in each.all_text]

    return eventually(posts)


async def test_a_follow_up_joins_the_thread_and_an_auto_reply_does_not(customers, desk, bots, capsys):
    customers.send("Not for the bot", tags=())
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
    ticket, thread = await customers.write(
        f"I want to return the mug of {DELIVERED}. <!channel>\nCard 4111 1111 1111 1111\nIngrid Okafor"
    )
    assert "return the mug" in thread.root.all_text
    assert "<!channel>" not in str(thread.root.blocks) and "4111" not in thread.root.all_text
    assert "matches the customer" in thread.card.all_text

    await bots.restart()
    posts, requests = len(thread.replies), len(desk.model.requests)
    await customers.write_again(ticket, "I am out of the office.", automatic=True)
    assert (len(thread.replies), len(desk.model.requests)) == (posts, requests)

    desk.model.will_say("The customer asks about the box.")
    await customers.write_again(ticket, "Do I need the box?")
    assert "Do I need the box?" in thread.replies[-2].all_text and thread.replies[-2].broadcast
    assert "asks about the box" in thread.answer and "return the mug" in desk.model.last_prompt
    assert len(openings(desk)) == 1
    kept = (desk.model.seen + await desk.everything_in_redis() + capsys.readouterr().err).lower()
    assert [each for each in (*PERSONAL, "4111 1111") if each in kept] == []


async def test_whoever_clicks_first_has_asked_and_an_approver_must_be_someone_else(
    customers, desk, bots, shop
):
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    _ticket, thread = await customers.write(f"I want to return the headphones of {DELIVERED}.")
    assert "Whoever clicks first" in thread.card.all_text

    for user in (LEAD, LEAD, AGENT, COLLEAGUE):
        await desk.clicks(user, thread.card)
    assert (await shop.get_order(DELIVERED)).status == "delivered"
    assert f"Asked by <@{LEAD}>" in str(thread.card.blocks)

    await desk.clicks(SECOND_LEAD, thread.card)
    assert (await shop.get_order(DELIVERED)).status == "return requested"


async def test_the_only_approver_is_not_let_into_a_dead_end(customers, desk, bots, shop):
    bots.set_policy(f'[channels.{RETURNS}]\napprovers = ["{LEAD}"]')
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    _ticket, thread = await customers.write(f"I want to return the headphones of {DELIVERED}.")
    await desk.clicks(LEAD, thread.card)
    assert "a colleague has to click first" in thread.whispers(LEAD)[0].all_text

    await desk.clicks(AGENT, thread.card)
    assert (await shop.get_order(DELIVERED)).status == "delivered"
    await desk.clicks(LEAD, thread.card)
    assert (await shop.get_order(DELIVERED)).status == "return requested"


async def test_a_flood_is_paced_and_told_once(customers, desk, bots):
    await bots.stop()
    tickets = [customers.send("Hello?") for _ in range(7)]
    await bots.start(COUNTERSIGN_TICKETS_PER_MINUTE="2")
    await thread_of(desk, tickets[1])
    await bots.restart()
    await asyncio.sleep(0.3)
    assert len(openings(desk)) in (2, 4)  # the minute may have turned

    await bots.restart(COUNTERSIGN_TICKETS_PER_MINUTE="100")
    await customers.all_read()
    assert len(openings(desk)) == 7
    (_once,) = await told(desk, "tickets are waiting")


async def test_tickets_wait_while_the_days_budget_is_spent(customers, desk, bots):
    bots.set_policy("[limits]\nchannel_daily_cost = 1")
    await Spending(desk.redis).add(RETURNS, Decimal(1))
    tickets = [customers.send("Hello?") for _ in range(2)]
    await told(desk, "daily cost limit")
    await asyncio.sleep(0.3)
    assert (openings(desk), desk.model.requests) == ([], [])

    bots.set_policy("[limits]\nchannel_daily_cost = 20")
    await thread_of(desk, tickets[1])
    (_once,) = await told(desk, "daily cost limit")


async def test_no_ticket_is_posted_where_outsiders_read(customers, desk, bots):
    await bots.restart(COUNTERSIGN_TICKET_CHANNEL=PARTNERS)
    ticket = customers.send("Hello?")

    async def the_lead_is_told():
        return any("Tickets are waiting" in str(each.arguments) for each in desk.slack.calls)

    await eventually(the_lead_is_told)
    assert desk.slack.messages(PARTNERS) == []
    await bots.restart(COUNTERSIGN_TICKET_CHANNEL=RETURNS)
    await thread_of(desk, ticket)


def test_a_channel_needs_a_view_or_a_tag(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_TICKET_CHANNEL", RETURNS)
    with pytest.raises(SetupError, match="exactly one of"):
        load_settings().require_ticket_source()


@pytest.mark.long
@pytest.mark.timeout(900)
async def test_a_thousand_tickets_with_restarts_in_between_give_a_thousand_threads(
    customers, desk, bots, monkeypatch
):
    monkeypatch.setattr("bot.app.DRAIN_SECONDS", 0)  # whatever is in hand is cut off
    tickets = []

    async def some_are_in():
        return len(openings(desk)) > len(tickets) - 70

    for _ in range(10):
        tickets += [customers.send(f"Where is {DELIVERED}?") for _ in range(100)]
        await eventually(some_are_in, 200)
        await bots.restart()
    await thread_of(desk, tickets[-1], 400)
    await customers.all_read()

    assert sorted(each.text for each in openings(desk)) == sorted(f"Ticket {each}" for each in tickets)
    for root in openings(desk):
        (answer,) = [each for each in desk.slack.messages(RETURNS, root.ts) if each.ts != root.ts]
        assert "nothing to add" in answer.all_text
