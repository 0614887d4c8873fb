"""App Home and the queue."""

import asyncio
import time
from datetime import UTC, datetime

from bot.conversation.open_hand_offs import OpenHandOff, OpenHandOffs
from bot.handlers.home.adjustments import document_id
from bot.inbox.jobs import Place
from bot.storage.keys import key
from tests.support.office import AGENT, COLLEAGUE, GUEST, LEAD, SECOND_LEAD, SUPPORT
from tests.support.small_shop import DELIVERED, HEADPHONES, MUG, OLD, PENDING, WATCH
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.model.helpdesk import NewTicket


async def asks_for_a_return(desk, *item_ids):
    return await desk.proposes("return_items", order_id=DELIVERED, item_ids=list(item_ids))


async def audited(bots, event):
    return [entry async for _, entry in bots.stores.audit.entries() if entry.event == event]


async def test_an_approver_decides_from_home_and_sees_the_days_figures(desk, shop):
    thread = await asks_for_a_return(desk, HEADPHONES)
    assert "approval_approve" not in (await desk.opens_home(COLLEAGUE)).buttons
    assert "Today" not in desk.slack.home(COLLEAGUE).all_text
    home, others = await desk.opens_home(LEAD), await desk.opens_home(SECOND_LEAD)
    assert all(each in home.all_text for each in ("Headphones", "$249.00", "Visa", "cards 1"))

    await desk.presses(LEAD, home, "Approve")
    await desk.presses(SECOND_LEAD, others, "Approve")

    assert len(shop.writes) == 1
    assert thread.card.buttons == {}
    assert all(each in home.all_text for each in ("*Done.*", "Return items: 1", "Nothing is waiting"))
    assert "not done a second time" in others.all_text


async def test_home_approves_only_the_terms_that_it_showed(desk, shop):
    thread = await asks_for_a_return(desk, MUG)
    seen = await desk.opens_home(COLLEAGUE)
    await desk.presses(AGENT, await desk.opens_home(AGENT), "Edit")
    await desk.submits(AGENT, item_ids=[WATCH])
    assert "Smart Watch" in thread.card.all_text

    await desk.presses(COLLEAGUE, seen, "Approve")

    assert shop.writes == []
    assert "has changed since you saw it" in seen.all_text
    assert "Smart Watch" in seen.all_text


async def test_a_guest_sees_nothing_at_home_and_a_new_guest_decides_nothing(desk, shop, monkeypatch):
    monkeypatch.setattr("bot.handlers.cards.clicks.FRESH_SECONDS", 0)
    await asks_for_a_return(desk, MUG)
    assert DELIVERED not in (await desk.opens_home(GUEST)).all_text
    home = await desk.opens_home(COLLEAGUE)
    desk.slack.change_person(COLLEAGUE, guest=True)

    await desk.presses(COLLEAGUE, home, "Approve")

    assert shop.writes == []
    assert DELIVERED not in home.all_text


async def test_the_next_shift_takes_a_card_over_and_is_answered_in_its_thread(desk, bots):
    thread = await asks_for_a_return(desk, MUG)
    queue = await desk.command_answer("/cs queue", COLLEAGUE)
    assert "1 prepared" in queue.all_text

    task = queue.buttons["desk_take_over"]["value"]
    await asyncio.gather(*(desk.slack.click(COLLEAGUE, queue, "desk_take_over", value=task) for _ in "12"))
    await desk.settled()

    assert "It is yours now" in desk.slack.messages(SUPPORT)[-1].all_text
    assert "has taken this over" in thread.answer
    assert "desk_take_over" in (await desk.opens_home(AGENT)).buttons
    assert [each.user for each in await audited(bots, "taken_over")] == [COLLEAGUE]
    await thread.says("yes", user=COLLEAGUE)
    assert "click the button" in thread.answer


async def test_tickets_and_hand_offs_are_listed_by_the_page_and_can_be_closed(desk):
    desk.model.will_call(
        "create_ticket", subject="Parcel is late", details="Please chase it.", order_id=PENDING
    )
    desk.model.will_say("I opened a ticket.")
    thread = await desk.asks(f"open a ticket for {PENDING}")
    place = Place(channel=SUPPORT, thread_ts=thread.root.ts)
    for number in range(9):
        record = OpenHandOff(id=str(number), requester=AGENT, place=place, ts=thread.root.ts, at=time.time())
        await OpenHandOffs(desk.redis).add(record)

    home = await desk.opens_home(LEAD)
    assert all(each in home.all_text for each in ("Parcel is late", "hand-offs 9, tickets 1"))
    await desk.presses(LEAD, home, "Next page")
    assert home.all_text.count("No owner") == 3
    for nth in (0, -1):
        await desk.presses(LEAD, home, "Take over", nth)
        await desk.presses(LEAD, home, "Mark as done")

    assert "hand-offs 8, tickets 0" in home.all_text

    await desk.presses(LEAD, home, "Take over")
    await desk.presses(COLLEAGUE, await desk.opens_home(COLLEAGUE), "Next page")
    await desk.presses(COLLEAGUE, desk.slack.home(COLLEAGUE), "Take over", -1)
    await desk.presses(LEAD, home, "Mark as done")
    assert all(each in home.all_text for each in ("Someone else has taken this over", "hand-offs 8"))


async def test_a_full_queue_fits_home_and_the_command(desk, bots, shop, tmp_path):
    for _ in range(11):
        thread = await asks_for_a_return(desk, MUG)
    place, helpdesk = Place(channel=SUPPORT, thread_ts=thread.root.ts), BuiltinHelpdesk(tmp_path / "data")
    for name in map(str, range(11)):
        record = OpenHandOff(id=name, requester=AGENT, place=place, ts=thread.root.ts, at=time.time())
        await OpenHandOffs(desk.redis).add(record)
        new = NewTicket(subject="<!here> " * 25, body="", opened_at=datetime.now(UTC))
        ticket, _ = await helpdesk.open_ticket(name, new)
        for task in (f"hand-off {name}", f"ticket {ticket.id}"):
            await desk.redis.set(key("owner", task), LEAD)

    home = await desk.opens_home(LEAD)
    queue = await desk.command_answer("/cs queue")

    assert [each["action_id"] for each in home.all_buttons].count("approval_approve") == 10
    assert "Rules and documents" in home.all_text
    assert "App Home has the rest" in queue.all_text
    assert "<!here>" not in str([home.blocks, queue.blocks])


async def test_home_is_no_way_into_a_private_channel(desk, shop, monkeypatch):
    monkeypatch.setattr("bot.slack.client.directory.USUAL_SECONDS", 0)
    await asks_for_a_return(desk, MUG)
    home = await desk.opens_home(COLLEAGUE)
    desk.slack.change_channel(SUPPORT, private=True)

    await desk.presses(COLLEAGUE, home, "Approve")

    assert shop.writes == []
    assert "Decide it there" in home.all_text
    assert "Ingrid" not in home.all_text
    assert "approval_approve" in (await desk.opens_home(LEAD)).buttons


async def test_a_changed_rule_is_audited_announced_and_outlives_a_restart(desk, bots):
    await desk.presses(LEAD, await desk.opens_home(LEAD), "Change rules")
    await desk.submits(LEAD, window_days="six weeks", self_approval_limit="$1,250.50")
    assert "number of days" in desk.slack.modal(LEAD).all_text

    await desk.submits(LEAD, window_days=" 45 days ")
    await bots.restart()

    (entry,) = await audited(bots, "rules_changed")
    assert (entry.user, entry.marks) == (LEAD, ("window_days: 30 → 45", "self_approval_limit: 200 → 1250.50"))
    assert "30 → 45" in desk.slack.messages(desk.slack.dm(SECOND_LEAD))[-1].all_text
    assert "Return items" in await desk.commands(f"/cs order {OLD}")
    assert "Any of the staff" in (await asks_for_a_return(desk, HEADPHONES)).card.all_text


async def test_nobody_saves_over_a_change_they_have_not_seen(desk, bots):
    for user in (LEAD, SECOND_LEAD):
        await desk.presses(user, await desk.opens_home(user), "Change rules")
    await desk.submits(LEAD, window_days="14")
    await desk.submits(SECOND_LEAD, self_approval_limit="50")

    assert "Someone else has changed this" in desk.slack.modal(SECOND_LEAD).all_text
    assert len(await audited(bots, "rules_changed")) == 1


async def test_a_form_that_is_open_saves_nothing_once_the_admin_has_switched_it_off(desk, bots):
    await desk.presses(LEAD, await desk.opens_home(LEAD), "Change rules")
    bots.set_policy("[approvals]\nchange_rules_in_slack = false")

    await desk.submits(LEAD, window_days="90")

    assert bots.stores.policy.current.rules.returns.window_days == 30
    assert "Change rules" not in (await desk.opens_home(LEAD)).all_text


async def test_an_approver_adds_edits_and_removes_a_policy_document(warm_embedder, desk, bots):
    question = "/cs policy do we offer gift wrapping?"
    home = await desk.opens_home(LEAD)
    await desk.presses(LEAD, home, "Add a document")
    await desk.submits(LEAD, name="Wrapping", **{"text.0": "We offer gift wrapping for $4."})
    await desk.slack.close_modal(LEAD)
    assert "gift wrapping for $4" in await desk.commands(question)

    for change, gone in (({"text.0": "We offer gift wrapping for $5."}, "$4"), ({"remove": ["yes"]}, "$5")):
        await desk.slack.choose(LEAD, home, "desk_document:edit", document_id("Wrapping"))
        await desk.settled()
        assert gone in str(desk.slack.modal(LEAD).inputs)
        await desk.submits(LEAD, **change)
        await desk.slack.close_modal(LEAD)
        assert f"wrapping for {gone}" not in await desk.commands(question)

    assert len(await audited(bots, "document_changed")) == 3
