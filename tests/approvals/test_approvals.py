"""Nothing changes without the right person's click, and then it changes once."""

import asyncio
import re
from dataclasses import replace

import pytest

from bot.approvals import execution
from bot.approvals.record import Event
from bot.inbox.jobs import Review
from bot.inbox.lanes import card_lane
from tests.support.office import (
    AGENT,
    APPROVALS,
    COLLEAGUE,
    GUEST,
    LEAD,
    LEADS_GROUP,
    RETURNS,
    SECOND_LEAD,
    SUPPORT,
)
from tests.support.small_shop import DELIVERED, HEADPHONES, MUG, PENDING, SHIRT, WATCH

BUTTONS = {"approval_approve", "approval_edit", "approval_reject"}


def returning(desk, *item_ids, **more):
    return desk.proposes("return_items", order_id=DELIVERED, item_ids=list(item_ids), **more)


def value_of(card):
    return card.buttons["approval_approve"]["value"]


def refusal(thread, user):
    return thread.whispers(user)[-1].all_text


async def test_a_return_survives_a_restart_and_happens_once(desk, bots, shop):
    thread = await returning(desk, HEADPHONES)
    card, value = thread.card, value_of(thread.card)
    assert all(part in card.all_text for part in ("Headphones", "$249.00", "Visa ending 4242", f"<@{AGENT}>"))
    assert set(card.buttons) == BUTTONS
    assert shop.writes == []

    await bots.restart()
    await desk.clicks(LEAD, card)
    await desk.clicks(LEAD, card, value=value)

    assert len(shop.writes) == 1
    assert shop.order(DELIVERED)["return_items"] == [HEADPHONES]
    assert card.buttons == {}
    assert f"Approved by <@{LEAD}>" in card.all_text
    assert (await shop.get_order(DELIVERED)).cases[0].reference in card.all_text
    assert "already approved" in refusal(thread, LEAD)


async def test_the_outcome_joins_the_history(desk):
    thread = await returning(desk, MUG)
    await desk.clicks(AGENT, thread.card)
    desk.model.will_say("Yes, the return has been approved.")
    await thread.says("did that go through?")
    assert re.search(r"\(Card outcome\) .*approved and carried out", desk.model.last_prompt)
    assert thread.replies[-1].text == "Yes, the return has been approved."


@pytest.mark.parametrize(
    ("requester", "clicker", "why"),
    [
        (AGENT, AGENT, "Only an approver"),
        (AGENT, COLLEAGUE, "Only an approver"),
        (AGENT, GUEST, "only work for"),
        (LEAD, LEAD, "another approver"),
    ],
)
async def test_over_the_limit_the_wrong_person_changes_nothing(desk, shop, requester, clicker, why):
    thread = await returning(desk, HEADPHONES, user=requester)
    await desk.clicks(clicker, thread.card)
    assert shop.writes == []
    assert why in refusal(thread, clicker)
    assert thread.replies == [thread.card]
    assert set(thread.card.buttons) == BUTTONS


async def test_a_guest_can_not_reject_or_edit_either(desk):
    thread = await returning(desk, MUG)
    await desk.clicks(GUEST, thread.card, "reject")
    await desk.clicks(GUEST, thread.card, "edit")
    assert set(thread.card.buttons) == BUTTONS
    assert "Mug" not in str(desk.slack.modal(GUEST).view)


async def test_without_approvers_the_answer_is_no(desk, bots, shop):
    await bots.restart(COUNTERSIGN_APPROVERS="")
    thread = await returning(desk, HEADPHONES)
    await desk.clicks(LEAD, thread.card)
    assert shop.writes == []
    assert "COUNTERSIGN_APPROVERS" in refusal(thread, LEAD)


async def test_approvers_can_be_a_user_group(desk, bots, shop):
    await bots.restart(COUNTERSIGN_APPROVERS=LEADS_GROUP)
    thread = await returning(desk, HEADPHONES)
    await desk.clicks(SECOND_LEAD, thread.card)
    assert shop.writes == []
    await desk.clicks(LEAD, thread.card)
    assert len(shop.writes) == 1


async def test_splitting_a_return_does_not_dodge_the_limit(desk, shop):
    first, second = await returning(desk, WATCH), await returning(desk, SHIRT)
    await desk.clicks(AGENT, first.card)
    await desk.clicks(COLLEAGUE, second.card)
    assert len(shop.writes) == 1
    assert "$180.50 already self-approved" in refusal(second, COLLEAGUE)
    await desk.clicks(LEAD, second.card)
    assert len(shop.writes) == 2


async def test_limits_and_approvers_can_differ_by_action_and_channel(desk, bots, shop):
    bots.set_policy(
        f"""
        [approvals.actions.return_items]
        self_approval_limit = 0
        [channels.{RETURNS}.actions.return_items]
        approvers = ["{COLLEAGUE}"]
        """
    )
    thread = await returning(desk, MUG, channel=RETURNS)
    for user in (AGENT, LEAD):
        await desk.clicks(user, thread.card)
    assert shop.writes == []
    await desk.clicks(COLLEAGUE, thread.card)
    assert len(shop.writes) == 1


async def test_tools_can_be_limited_by_role_and_channel(desk, bots, shop):
    waiting = await returning(desk, MUG)
    bots.set_policy(
        f'[tools]\napprovers_only = ["return_items"]\n[channels.{RETURNS}]\ntools = ["get_order"]'
    )

    assert (await returning(desk, MUG)).cards == []
    assert "only approvers" in str(desk.model.requests[-1]["messages"])
    desk.model.steps.clear()
    assert (await returning(desk, MUG, user=LEAD, channel=RETURNS)).cards == []
    assert "return_items" not in [tool["function"]["name"] for tool in desk.model.requests[-1]["tools"]]
    desk.model.steps.clear()
    assert len((await returning(desk, MUG, user=LEAD)).cards) == 1
    await desk.clicks(AGENT, waiting.card)
    assert shop.writes == []


async def test_a_rejected_card_changes_nothing_and_can_take_a_reason(desk, shop):
    thread = await returning(desk, MUG)
    card, value = thread.card, value_of(thread.card)

    await desk.clicks(LEAD, card, "reject")
    await desk.clicks(LEAD, thread.whispers(LEAD)[-1], "reason")
    await desk.submits(LEAD, reason="Ingrid kept it <!here>")
    await desk.clicks(LEAD, card, value=value)

    assert shop.writes == []
    assert card.buttons == {}
    assert f"Rejected* by <@{LEAD}>" in card.all_text
    assert "Reason: Ingrid kept it" in card.all_text
    assert "ingrid" not in (await desk.everything_in_redis()).lower()


async def test_an_expired_card_changes_nothing_and_renews_in_one_click(desk, bots, shop):
    await bots.restart(COUNTERSIGN_APPROVAL_SECONDS="1")
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
    thread = await desk.starts(f"return the mug of {DELIVERED}")
    card = await desk.slack.until(lambda: thread.cards and thread.card)
    value = value_of(card)
    await desk.slack.until(lambda: "Expired" in card.all_text)
    await desk.clicks(AGENT, card, value=value)
    assert shop.writes == []
    assert set(card.buttons) == {"approval_renew"}

    await bots.restart(COUNTERSIGN_APPROVAL_SECONDS="600")
    await desk.clicks(AGENT, card, "renew")
    await desk.clicks(AGENT, card, value=value)
    assert shop.writes == []
    await desk.clicks(AGENT, card)
    assert len(shop.writes) == 1


async def test_a_card_whose_amount_would_differ_changes_nothing_and_says_why(desk, shop):
    thread = await returning(desk, MUG)
    items = [
        item | {"price": 9.5} if item["item_id"] == MUG else item for item in shop.order(DELIVERED)["items"]
    ]
    shop.alter(DELIVERED, items=items)
    await desk.clicks(AGENT, thread.card)
    assert shop.writes == []
    assert re.search(r"has changed.*\$9\.50", thread.card.all_text, re.DOTALL)
    assert thread.card.buttons == {}


async def test_a_forged_value_changes_nothing(desk, shop):
    mine, theirs = (
        await returning(desk, MUG),
        await desk.proposes("cancel_order", order_id=PENDING, reason="x"),
    )
    value = value_of(mine.card)
    for forged in ("", "*", "0" * 24 + ".1", value[:-1] + "2", value + " ", "{a} b", value_of(theirs.card)):
        await desk.clicks(LEAD, mine.card, value=forged)
    assert shop.writes == []
    assert len(mine.whispers(LEAD)) == 7


async def test_twenty_clicks_at_once_on_two_workers_make_one_write(desk, bots, shop):
    await bots.start()
    thread = await returning(desk, HEADPHONES)
    value = value_of(thread.card)
    clicks = [
        desk.slack.click(user, thread.card, "approval_approve", value=value)
        for user in [LEAD, SECOND_LEAD] * 10
    ]
    await asyncio.gather(*clicks)
    await desk.settled()
    assert len(shop.writes) == 1
    assert len(thread.whispers(LEAD) + thread.whispers(SECOND_LEAD)) == 19


async def test_a_click_does_not_wait_behind_a_model(desk, shop):
    thread = await returning(desk, MUG)
    go = desk.model.will_wait("At last.")
    await desk.slack.say(AGENT, SUPPORT, "one more thing", thread.root.ts)
    await desk.slack.click(AGENT, thread.card, "approval_approve")
    await desk.slack.until(lambda: "Done." in thread.card.all_text)
    go.set()
    await desk.settled()
    assert len(shop.writes) == 1


async def test_an_edit_is_checked_and_priced_again(desk, shop):
    thread = await returning(desk, MUG)
    card, before = thread.card, value_of(thread.card)
    await desk.clicks(LEAD, card, "edit")
    block = next(each for each in desk.slack.modal(LEAD).view["blocks"] if each.get("block_id") == "item_ids")
    ticked = [
        each["value"] for each in block["element"]["options"] if re.match("Mug|Head", each["text"]["text"])
    ]

    await desk.submits(LEAD, item_ids=ticked)

    assert "$263.00" in card.all_text
    await desk.clicks(SECOND_LEAD, card, value=before)
    await desk.clicks(AGENT, card)
    await desk.clicks(LEAD, card)  # whoever edited it is no second pair of eyes
    assert shop.writes == []
    await desk.clicks(SECOND_LEAD, card)
    assert shop.order(DELIVERED)["return_items"] == [HEADPHONES, MUG]


async def test_an_edit_that_the_rules_refuse_leaves_the_card(desk, shop):
    thread = await returning(desk, MUG)
    await desk.clicks(AGENT, thread.card, "edit")
    shop.alter(DELIVERED, status="cancelled")
    await desk.submits(AGENT, reason="chipped")
    assert "left as it is" in refusal(thread, AGENT)
    assert "chipped" not in thread.card.all_text


async def test_a_copy_goes_to_the_approvals_channel_and_stays_in_step(desk, bots, shop):
    bots.set_policy(f'[approvals]\nchannel = "{APPROVALS}"')
    await returning(desk, MUG)
    assert desk.slack.messages(APPROVALS) == []

    thread = await returning(desk, HEADPHONES)
    (copy,) = desk.slack.messages(APPROVALS)
    await desk.clicks(LEAD, copy)

    assert len(shop.writes) == 1
    assert copy.all_text == thread.card.all_text
    assert copy.buttons == {}


async def test_a_card_from_a_direct_message_reaches_an_approver(desk, shop):
    thread = await returning(desk, HEADPHONES, channel=desk.slack.dm(AGENT))
    (copy,) = desk.slack.messages(desk.slack.dm(LEAD))
    await desk.clicks(LEAD, copy)
    assert len(shop.writes) == 1
    assert "Done." in thread.card.all_text


async def test_an_unanswered_card_sends_a_reminder_and_then_goes_to_a_backup(desk, bots, shop):
    bots.set_policy(
        f'[approvals]\nremind_after_minutes = 0.01\nbackup = ["{COLLEAGUE}"]\nbackup_after_minutes = 0.04'
    )
    thread = await returning(desk, HEADPHONES)
    await desk.slack.until(lambda: len(thread.replies) == 3)
    _, reminder, call = thread.replies
    assert f"<@{LEAD}>" in reminder.text
    assert f"<@{COLLEAGUE}>" in call.text
    await desk.clicks(COLLEAGUE, thread.card)
    assert len(shop.writes) == 1


async def test_a_shop_that_is_down_at_the_click_leaves_the_card_open(desk, shop, monkeypatch):
    monkeypatch.setattr(execution, "GRACE_SECONDS", 0.5)
    thread = await returning(desk, MUG)
    shop.down = {"get_order"}
    await desk.clicks(AGENT, thread.card)
    assert "The shop did not answer" in refusal(thread, AGENT)

    shop.down = {"apply"}
    await desk.clicks(AGENT, thread.card)
    await desk.slack.until(lambda: "Approve to try again" in thread.card.all_text)

    shop.down = set()
    await desk.clicks(AGENT, thread.card)
    assert len(shop.writes) == 1
    assert "Done." in thread.card.all_text


async def test_a_connection_cut_after_the_write_is_settled_by_asking_the_shop(desk, shop):
    thread = await returning(desk, MUG)
    shop.cut_after_write = True
    await desk.clicks(AGENT, thread.card)
    assert len(shop.writes) == 1
    assert "Done." in thread.card.all_text


async def test_a_write_that_lands_late_is_found_and_never_called_unchanged(desk, bots, shop, monkeypatch):
    monkeypatch.setattr(execution, "GRACE_SECONDS", 6)
    thread = await returning(desk, MUG)
    value, shop.down = value_of(thread.card), {"apply"}
    await desk.clicks(AGENT, thread.card)
    await desk.clicks(LEAD, thread.card, value=value)
    assert "Waiting for the shop" in thread.card.all_text

    (approval,), _ = await bots.stores.approvals.open_cards(1)
    await shop.real.apply(approval.action_id, (await bots.stores.approvals.details(approval)).proposal.change)

    await desk.slack.until(lambda: "Done." in thread.card.all_text)
    assert shop.writes == []


@pytest.mark.parametrize("lands_late", [True, False])
async def test_a_dead_workers_write_is_waited_for_before_it_is_sent_again(
    desk, bots, shop, monkeypatch, lands_late
):
    monkeypatch.setattr(execution, "GRACE_SECONDS", 6 if lands_late else 0.5)
    shop.abilities = replace(shop.abilities, idempotent_changes=frozenset())
    thread = await returning(desk, MUG)
    store = bots.stores.approvals
    (approval,), _ = await store.open_cards(1)
    await store.move(approval, Event.APPROVED, "dead worker", AGENT)
    await bots.stores.inbox.put(card_lane(approval.id), Review(approval_id=approval.id), once="taken over")
    await desk.settled()
    if lands_late:
        await shop.real.apply(approval.action_id, (await store.details(approval)).proposal.change)

    await desk.slack.until(lambda: "Done." in thread.card.all_text)
    assert len(shop.writes) == (0 if lands_late else 1)


async def test_the_outcome_is_posted_when_the_card_can_not_be_redrawn(office, bots, shop):
    thread = await returning(office, MUG)
    shop.pause["apply"] = asyncio.Event()
    await office.slack.click(AGENT, thread.card, "approval_approve")
    await shop.paused.wait()
    await office.slack.delete(thread.card)
    shop.pause["apply"].set()
    await office.settled()
    assert "Done." in thread.answer


async def test_a_card_number_typed_into_a_form_reaches_neither_card_nor_shop(desk, shop):
    thread = await desk.proposes("cancel_order", order_id=PENDING, reason="mistake")
    await desk.clicks(AGENT, thread.card, "edit")
    await desk.submits(AGENT, reason="wrong card 4111 1111 1111 1111")
    await desk.clicks(AGENT, thread.card)
    assert shop.order(PENDING)["cancel_reason"] == "wrong card (card number removed)"


async def test_a_return_and_its_completion_count_once_towards_the_limit(desk, shop):
    await desk.clicks(AGENT, (await returning(desk, WATCH)).card)
    await desk.clicks(AGENT, (await desk.proposes("complete_return", order_id=DELIVERED)).card)
    await desk.clicks(AGENT, (await returning(desk, MUG)).card)
    assert len(shop.writes) == 3


async def test_a_backup_gets_their_own_copy_of_a_card_from_a_direct_message(desk, bots, shop):
    bots.set_policy(f'[approvals]\nbackup = ["{COLLEAGUE}"]\nbackup_after_minutes = 0.01')
    await returning(desk, HEADPHONES, channel=desk.slack.dm(AGENT))
    (copy,) = await desk.slack.until(lambda: desk.slack.messages(desk.slack.dm(COLLEAGUE)))
    await desk.settled()
    await desk.clicks(COLLEAGUE, copy)
    assert len(shop.writes) == 1


async def test_when_the_shop_can_not_tell_a_person_is_called_and_nothing_is_retried(desk, shop, monkeypatch):
    monkeypatch.setattr(execution, "QUESTION_WAITS", (0,))
    thread = await returning(desk, MUG)
    value = value_of(thread.card)
    shop.cut_after_write, shop.down = True, {"find_receipt"}

    await desk.clicks(AGENT, thread.card)
    await desk.clicks(LEAD, thread.card, value=value)

    assert "Outcome unknown" in thread.card.all_text
    assert f"<@{LEAD}>" in thread.replies[-1].text
    shop.down = set()
    await desk.clicks(LEAD, thread.card, value=value)
    assert "Done." in thread.card.all_text
    assert len(shop.writes) == 1


@pytest.mark.parametrize("point", ["before_apply", "apply"])
async def test_a_worker_that_stops_around_the_write_is_taken_over(desk, bots, shop, monkeypatch, point):
    monkeypatch.setattr("bot.app.DRAIN_SECONDS", 0.3)
    thread = await returning(desk, MUG)
    shop.pause[point] = asyncio.Event()
    await desk.slack.click(AGENT, thread.card, "approval_approve")
    await shop.paused.wait()

    await bots.stop()
    shop.pause.clear()
    await bots.start()
    await desk.slack.until(lambda: "Done." in thread.card.all_text)

    assert len(shop.writes) == 1
    assert thread.whispers(AGENT) == []
