"""The bot watches what it began."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.handlers.home import follow_ups
from bot.reports.concerns import concerns_of
from bot.toolbox.tool_runner import Nobody
from tests.approvals.test_pending_refunds import Bank
from tests.support.office import AGENT, APPROVALS, LEAD
from tests.support.small_shop import ALSO_PENDING, DELIVERED, LAMP, MUG, PENDING, SHIPPED, WATCH

LONG_AGO = (datetime.now(UTC) - timedelta(days=9)).isoformat(timespec="seconds")


@pytest.fixture
def neglected(shop):
    parcel = {"tracking_id": ["4410"], "item_ids": [LAMP, MUG], "shipped_at": LONG_AGO}
    shop.alter(SHIPPED, fulfillments=[parcel])
    shop.alter(ALSO_PENDING, on_hold=True)


async def test_home_lists_what_is_stuck_and_each_button_moves_it_on(neglected, desk, bots, shop, monkeypatch):
    Bank(shop, monkeypatch).refund = "manual"
    await desk.clicks(AGENT, (await desk.proposes("cancel_order", order_id=PENDING, reason="other")).card)
    monkeypatch.delattr(shop.real, "apply")
    home = await desk.opens_home()
    assert all(each in home.all_text for each in ("paid by hand", "parcel has stalled", "still on hold"))

    await desk.presses(AGENT, home, "Mark as paid")
    await desk.presses(AGENT, home, "Chase it")
    assert len(await bots.running[0].services.helpdesk.open_tickets(5)) == 1
    await desk.presses(AGENT, home, "desk_operate:release_order")
    await desk.submits(AGENT)
    await desk.slack.close_modal(AGENT)
    await desk.presses(LEAD, await desk.opens_home(LEAD), "approval_approve")

    assert not shop.order(ALSO_PENDING).get("on_hold")
    assert "To follow up" not in (await desk.opens_home()).all_text


async def test_a_second_visit_asks_nothing_of_the_shop(neglected, desk, bots, shop):
    await desk.opens_home()
    await bots.restart()
    shop.down = {"get_order", "search_orders"}

    assert "parcel has stalled" in (await desk.opens_home(LEAD)).all_text
    assert shop.failures == 0


async def test_the_list_says_when_the_shop_did_not_answer(desk, shop):
    shop.down = {"search_orders"}
    assert "there may be more" in (await desk.opens_home()).all_text


async def test_the_morning_post_comes_once_from_two_workers(neglected, desk, bots, monkeypatch):
    monkeypatch.setattr(follow_ups, "CLOCK_SECONDS", 0.05)
    bots.set_policy(f'[watch]\nchannel = "{APPROVALS}"\npost_at = "00:00"')
    await bots.restart()
    await bots.start()
    await desk.slack.until(lambda: desk.slack.messages(APPROVALS))
    await bots.restart()
    await desk.settled()

    (post,) = desk.slack.messages(APPROVALS)
    await desk.presses(AGENT, post, "Chase it")
    assert f"chases order {SHIPPED}" in desk.slack.messages(APPROVALS)[-1].all_text


async def test_returns_and_replacements_are_listed_once_their_time_is_up(desk, bots, shop):
    for tool, item in (("return_items", MUG), ("replace_items", WATCH)):
        thread = await desk.proposes(tool, order_id=DELIVERED, item_ids=[item], reason="damaged")
        await desk.clicks(LEAD, thread.card)
    order = await shop.get_order(DELIVERED)
    context = bots.running[0].services.tool_runner.context("", Nobody())

    def steps(days_ago=0, **changes):
        then = context.now - timedelta(days=days_ago)
        cases = [
            each.model_copy(
                update={"opened_at": then} | (changes if each.is_open else {"completed_at": then})
            )
            for each in order.cases
        ]
        aged = order.model_copy(update={"cases": cases})
        return [each.step for each in concerns_of(aged, None, context, bots.stores.policy.current.watch)]

    assert steps() == []
    assert steps(4) == ["chase"]
    assert steps(15) == ["cancel_return", "chase"]
    assert steps(stage="received") == ["complete_return"]
