"""A card that needs an approver takes two people, whatever happens to it or to the rules meanwhile."""

import pytest

from tests.support.office import AGENT, APPROVALS, COLLEAGUE, LEAD, LEADS_GROUP, SECOND_LEAD
from tests.support.small_shop import (
    ALSO_PENDING,
    DELIVERED,
    HEADPHONES,
    LAMP,
    MUG,
    NEW_ADDRESS,
    OLD,
    PENDING,
    WATCH,
)


def returning(desk, *item_ids, order_id=DELIVERED, **more):
    return desk.proposes("return_items", order_id=order_id, item_ids=list(item_ids), **more)


def cancelling(desk, order_id=PENDING, **more):
    return desk.proposes("cancel_order", order_id=order_id, reason="no longer needed", **more)


def readdressing(desk, **more):
    text = f"please change the address to {NEW_ADDRESS}"
    return desk.proposes("change_order_address", text, order_id=PENDING, address="[ADDRESS_1]", **more)


async def changes_rules(desk, user, **rules):
    await desk.presses(user, await desk.opens_home(user), "Change rules")
    await desk.submits(user, **rules)


async def edits(desk, user, card, **values):
    await desk.clicks(user, card, "edit")
    await desk.submits(user, **values)


def label(card):
    return card.buttons["approval_approve"]["text"]["text"]


@pytest.mark.parametrize(
    ("approvers", "requester"), [(LEAD, AGENT), (LEADS_GROUP, AGENT), (f"{LEAD},{SECOND_LEAD}", SECOND_LEAD)]
)
async def test_when_the_last_approver_edits_the_requester_is_the_second_pair_of_eyes(
    desk, bots, shop, approvers, requester
):
    await bots.restart(COUNTERSIGN_APPROVERS=approvers)
    thread = await returning(desk, HEADPHONES, user=requester)
    await edits(desk, LEAD, thread.card, reason="too loud")
    assert requester in thread.replies[-1].pings
    assert "there is none" not in thread.card.all_text

    for user in (LEAD, COLLEAGUE):
        await desk.clicks(user, thread.card)
        assert "the person who asked has to confirm" in thread.whispers(user)[-1].all_text
    assert shop.writes == []
    await desk.clicks(requester, thread.card)
    assert [change.reason for change in shop.writes] == ["too loud"]
    assert f"<@{LEAD}> set these terms" in thread.card.all_text


async def test_an_edit_after_the_only_approvers_goes_back_to_the_approver(desk, bots, shop):
    await bots.restart(COUNTERSIGN_APPROVERS=LEAD)
    thread = await returning(desk, HEADPHONES)
    await edits(desk, LEAD, thread.card, reason="too loud")
    await edits(desk, AGENT, thread.card, reason="too quiet")
    await desk.clicks(AGENT, thread.card)
    assert shop.writes == []
    await desk.clicks(LEAD, thread.card)
    assert len(shop.writes) == 1


async def test_a_card_that_another_pushes_over_the_limit_is_redrawn_and_calls_the_approvers(desk, bots):
    bots.set_policy(f'[approvals]\nchannel = "{APPROVALS}"')
    first, second = await returning(desk, WATCH), await cancelling(desk)
    assert "Any of the staff" in second.card.all_text
    await desk.clicks(AGENT, first.card)
    assert "$180.50 already self-approved" in second.card.all_text
    assert {LEAD, SECOND_LEAD} <= second.replies[-1].pings
    assert len(desk.slack.messages(APPROVALS)) == 1


@pytest.mark.parametrize("where", ["App Home", "file", "environment"])
async def test_a_lowered_limit_locks_a_waiting_card_for_good(desk, bots, shop, where):
    thread = await cancelling(desk)
    if where == "App Home":
        await changes_rules(desk, LEAD, self_approval_limit="50")
    elif where == "file":
        bots.set_policy("[approvals]\nself_approval_limit = 50")
    else:
        await bots.restart(COUNTERSIGN_SELF_APPROVAL_LIMIT="50")
    await desk.slack.until(lambda: LEAD in thread.replies[-1].pings and len(thread.replies) == 2)
    assert "Any of the staff" not in thread.card.all_text

    await changes_rules(desk, SECOND_LEAD, self_approval_limit="1000")
    await edits(desk, AGENT, thread.card, reason="ordered twice")
    await desk.clicks(AGENT, thread.card)
    assert shop.writes == []
    await desk.clicks(LEAD, thread.card)
    assert len(shop.writes) == 1


async def test_a_cancellation_closes_the_orders_other_card_and_no_other_orders(desk):
    doomed, unrelated = await readdressing(desk, user=COLLEAGUE), await cancelling(desk, ALSO_PENDING)
    await desk.clicks(AGENT, (await cancelling(desk)).card)
    assert doomed.card.buttons == {}
    assert "No longer valid" in doomed.card.all_text
    assert COLLEAGUE in doomed.replies[-1].pings
    assert "approval_approve" in unrelated.card.buttons


async def test_who_spoke_to_the_customer_attests_and_the_lead_approves(desk, bots, shop):
    bots.set_policy("[approvals]\nself_approval_limit = 10")
    thread = await readdressing(desk)
    await desk.clicks(LEAD, thread.card)
    assert "Whoever spoke to the customer" in thread.whispers(LEAD)[-1].all_text

    assert label(thread.card) == "I verified the customer"
    for _ in range(2):
        await desk.clicks(AGENT, thread.card)
    assert (shop.writes, label(thread.card)) == ([], "Approve")
    assert LEAD in thread.replies[-1].pings
    await desk.clicks(LEAD, thread.card)

    assert len(shop.writes) == 1
    assert f"<@{AGENT}> verified the customer" in thread.card.all_text
    trail = [each async for _, each in bots.stores.audit.entries()]
    assert [each.user for each in trail if "verified_customer" in each.marks] == [AGENT]
    assert [each.user for each in trail if each.event == "approved"] == [LEAD]


async def test_raising_the_limit_frees_neither_a_waiting_card_nor_ones_own_next(desk, bots, shop):
    waiting = await returning(desk, HEADPHONES, user=LEAD)
    await changes_rules(desk, LEAD, self_approval_limit="500")
    await changes_rules(desk, LEAD, self_approval_limit="1000")
    await changes_rules(desk, SECOND_LEAD, window_days="20")
    await bots.restart()
    for thread in (waiting, await returning(desk, HEADPHONES, user=LEAD)):
        await desk.clicks(LEAD, thread.card)
        assert "another approver" in thread.whispers(LEAD)[-1].all_text
    assert shop.writes == []

    await desk.clicks(AGENT, (await returning(desk, HEADPHONES)).card)
    assert len(shop.writes) == 1


@pytest.mark.parametrize(
    ("on_file", "loosened"),
    [
        ("window_days = 30", {"window_days": "unlimited"}),
        ("window_days = 30", {"category_window_days": "Desk Lamp: 90"}),
        ('window_days = 90\ncategory_window_days = {"Desk Lamp" = 5}', {"category_window_days": ""}),
        ('window_days = 90\nexcluded_categories = ["Desk Lamp"]', {"excluded_categories": "Mug"}),
    ],
)
async def test_a_return_rule_that_one_loosened_helps_only_the_others(desk, bots, shop, on_file, loosened):
    bots.set_policy(f"[rules.returns]\n{on_file}")
    await changes_rules(desk, LEAD, **loosened)
    own, others = [await returning(desk, LAMP, order_id=OLD, user=user) for user in (LEAD, AGENT)]
    assert "Any of the staff" in others.card.all_text
    assert "loosened in App Home" in own.card.all_text
    assert "Any of the staff" in (await returning(desk, WATCH, user=LEAD)).card.all_text
    await desk.clicks(LEAD, own.card)
    assert shop.writes == []
    await desk.clicks(SECOND_LEAD, own.card)
    assert len(shop.writes) == 1


async def test_a_waiting_exception_still_takes_an_approver_once_the_window_is_longer(desk, shop):
    thread = await returning(desk, LAMP, order_id=OLD, exception=True)
    await changes_rules(desk, LEAD, window_days="90")
    await desk.clicks(AGENT, thread.card)
    assert shop.writes == []
    await desk.clicks(LEAD, thread.card)
    assert len(shop.writes) == 1


async def test_a_card_from_a_direct_message_reaches_approvers_who_are_a_group(desk, bots, shop):
    await bots.restart(COUNTERSIGN_APPROVERS=LEADS_GROUP)
    await returning(desk, HEADPHONES, MUG, channel=desk.slack.dm(AGENT))
    (copy,) = desk.slack.messages(desk.slack.dm(LEAD))
    await desk.clicks(LEAD, copy)
    assert len(shop.writes) == 1
