"""A guest reads all that is posted in their channels."""

import asyncio

from bot.fake_slack import Person
from tests.support.office import AGENT, APPROVALS, COLLEAGUE, GUEST, LEAD, SUPPORT
from tests.support.small_shop import DELIVERED, MUG

REFUSAL = "has a guest in it"


async def test_once_a_guest_joins_no_worker_discusses_customers_there(desk, bots):
    await bots.start()
    for _ in range(3):
        assert "Ingrid" in (await desk.asks(DELIVERED)).answer
    await desk.slack.join(GUEST, SUPPORT)

    for _ in range(3):
        assert [REFUSAL in each.all_text for each in (await desk.asks(DELIVERED)).replies] == [True]
    assert REFUSAL in await desk.commands(f"/cs order {DELIVERED}")
    assert "Ingrid" in (await desk.asks(DELIVERED, channel=APPROVALS)).answer


async def test_a_guest_who_joins_while_the_model_runs_does_not_get_its_answer(desk):
    go = desk.model.will_wait("Only for staff.")
    thread = await desk.starts("hello there")
    await desk.slack.until(lambda: desk.model.requests)
    await desk.slack.join(GUEST, SUPPORT)
    go.set()
    await desk.settled()

    assert "Only for staff" not in str([each.all_text for each in thread.replies])
    assert "Only for staff" in desk.slack.messages(desk.slack.directory.dm(AGENT).id)[-1].all_text


async def test_an_answer_that_is_streaming_stops_when_a_guest_joins(desk, monkeypatch):
    showing = ("handlers.messages.progress.SIGN", "handlers.messages.progress.LIVE")
    for name in (*showing, "slack.client.live.APPEND", "agent.progress.CHECK"):
        monkeypatch.setattr(f"bot.{name}_SECONDS", 0.02)
    pieces = desk.model.will_stream()
    thread = await desk.starts("hello there")
    pieces.put_nowait("Good morning. ")
    pieces.put_nowait("Now")
    await desk.slack.until(lambda: thread.replies and "Good morning" in thread.answer)
    await desk.slack.join(GUEST, SUPPORT)
    pieces.put_nowait(" this is only for staff. And")
    await asyncio.sleep(0.3)
    assert "only for staff" not in thread.answer
    pieces.put_nowait(None)
    await desk.settled()
    assert "only for staff" not in str([each.all_text for each in thread.replies])


async def test_cards_are_neither_copied_nor_redrawn_before_a_guest(desk, bots):
    await bots.restart(COUNTERSIGN_SELF_APPROVAL_LIMIT="0")
    bots.set_policy(f"[approvals]\nchannel = '{APPROVALS}'")
    first = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])
    (copy,) = desk.slack.messages(APPROVALS)
    await desk.slack.join(GUEST, APPROVALS)

    await desk.clicks(LEAD, copy)
    assert "approval_approve" in first.card.buttons
    await desk.clicks(LEAD, first.card, "reject")
    assert "Mug" not in copy.all_text and not copy.buttons

    await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])
    assert [each for each in desk.slack.messages(APPROVALS) if each.visible_to is None] == [copy]


async def test_a_guest_who_is_named_as_staff_is_staff(desk, bots):
    await bots.restart(COUNTERSIGN_STAFF=f"Everyone, {GUEST}")
    await desk.slack.join(GUEST, SUPPORT)
    for user in (COLLEAGUE, GUEST):
        assert "Ingrid" in (await desk.asks(DELIVERED, user)).answer


async def test_a_large_channel_costs_a_few_calls_and_its_last_page_is_read(desk):
    desk.slack.directory.people |= {f"U{at}": Person(f"U{at}", f"Member {at}") for at in range(2500)}
    for _ in range(3):
        assert "Ingrid" in (await desk.asks(DELIVERED)).answer
    await desk.slack.join(GUEST, SUPPORT)
    assert REFUSAL in (await desk.asks(DELIVERED)).answer
    assert len(desk.called("users.list")) == 3
    assert len(desk.called("users.info")) <= 4


async def test_where_slack_will_not_list_the_members_nothing_is_told(desk):
    desk.slack.refuse_next("conversations.members", "fetch_members_failed")
    assert "who can read this channel" in (await desk.asks(DELIVERED)).answer
