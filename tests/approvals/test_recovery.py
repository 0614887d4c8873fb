"""A worker dies between the click and the shop's answer, and another takes the card over."""

import secrets
from dataclasses import dataclass, replace

import pytest

from bot.approvals import execution
from bot.approvals.record import Event
from bot.inbox.jobs import Review
from bot.inbox.lanes import card_lane
from bot.storage.keys import key
from tests.support.office import AGENT
from tests.support.small_shop import ALSO_PENDING, PENDING
from tools import ShopRefused


@dataclass
class Crash:
    desk: object
    stores: object
    shop: object
    card: object
    approval: object

    async def then(self, event):
        self.approval = await self.stores.approvals.move(self.approval, event, "dead worker", AGENT)

    async def first_write_lands(self):
        details = await self.stores.approvals.details(self.approval)
        await self.shop.real.apply(self.approval.action_id, details.proposal.change)

    async def taken_over(self):
        """What the card says once another worker has looked at it."""
        job = Review(approval_id=self.approval.id)
        await self.stores.inbox.put(card_lane(self.approval.id), job, once=secrets.token_hex())
        await self.desk.settled()
        return self.card.all_text


@pytest.fixture
async def crash(desk, bots, shop):
    thread = await desk.proposes("cancel_order", order_id=PENDING, reason="mistake")
    (approval,), _ = await bots.stores.approvals.open_cards(1)
    crash = Crash(desk, bots.stores, shop, thread.card, approval)
    await crash.then(Event.APPROVED)
    return crash


@pytest.mark.parametrize("crashes_again", [0, 2])
async def test_a_shop_that_takes_the_action_id_as_a_key_gets_the_change_at_once(crash, shop, crashes_again):
    for _ in range(crashes_again):
        await crash.then(Event.SENT_AGAIN)
    assert "*Done.*" in await crash.taken_over()
    await crash.first_write_lands()
    assert [each.action_id for each in shop.real.receipts()] == [crash.approval.action_id]


async def test_a_write_that_keeps_crashing_workers_is_not_sent_for_ever(crash, shop, monkeypatch):
    for _ in range(execution.MOST_SENDS - 1):
        await crash.then(Event.SENT_AGAIN)
    assert "Waiting for the shop" in await crash.taken_over()
    monkeypatch.setattr(execution, "GRACE_SECONDS", 0)
    assert "Approve to try again" in await crash.taken_over()
    assert shop.writes == []


async def test_any_other_change_waits_for_the_first_write(crash, shop):
    shop.abilities = replace(shop.abilities, idempotent_changes=frozenset({"refund_amount"}))
    assert "Waiting for the shop" in await crash.taken_over()
    assert shop.writes == []


async def test_a_first_write_that_lands_as_the_order_is_read_again_is_not_called_stale(crash, shop):
    async def none_yet(action_id, change):
        del shop.find_receipt
        await crash.first_write_lands()

    shop.find_receipt = none_yet
    assert "Nothing was changed" not in await crash.taken_over()
    assert "*Done.*" in await crash.taken_over()
    assert shop.writes == []


async def test_an_order_that_has_changed_closes_the_card_only_after_the_wait(crash, shop, monkeypatch):
    shop.alter(PENDING, status="processed")
    assert "Waiting for the shop" in await crash.taken_over()
    monkeypatch.setattr(execution, "GRACE_SECONDS", 0)
    assert "No longer valid" in await crash.taken_over()
    assert shop.writes == []


@pytest.mark.parametrize(("lands", "shown"), [(True, "*Done.*"), (False, "Not now. Nothing was changed.")])
async def test_a_refusal_of_the_second_write_says_nothing_of_the_first(
    crash, shop, monkeypatch, lands, shown
):
    async def refuse(action_id, change):
        raise ShopRefused("Not now.")

    shop.apply = refuse
    assert "Waiting for the shop" in await crash.taken_over()
    if lands:
        await crash.first_write_lands()
    monkeypatch.setattr(execution, "GRACE_SECONDS", 0)
    assert shown in await crash.taken_over()


async def test_a_lock_that_outlived_its_write_does_not_hold_up_the_customers_next_card(crash, desk, shop):
    await crash.first_write_lands()
    await crash.then(Event.EXECUTED)
    await desk.redis.set(key("customer-lock", crash.approval.customer), crash.approval.id)
    await crash.taken_over()

    thread = await desk.proposes("cancel_order", order_id=ALSO_PENDING, reason="mistake")
    await desk.clicks(AGENT, thread.card)
    assert "*Done.*" in thread.card.all_text
