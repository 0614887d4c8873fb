"""The checker, on runs that must not pass."""

import asyncio
from contextlib import contextmanager
from decimal import Decimal
from types import SimpleNamespace

import pytest

from tests.faults.checker import is_done, money_moved, shortfalls
from tests.faults.requests import KINDS, REPLY, shop_for
from tests.faults.run import PATIENCE_SECONDS, open_stage
from tests.support.zendesk import BOT
from tools.operations.create_discount_code import CreateDiscountCode


def case(reply, plan="talk", card=None):
    answers, cards = ([SimpleNamespace(all_text=each)] if each else [] for each in (reply, card))
    return SimpleNamespace(plan=plan, acknowledged=[1], answers=answers, cards=cards, approved=bool(card))


def test_a_bot_can_fail_now_and_then_but_not_as_a_rule():
    answered, failed = case("I have read memo 1."), case("That failed. Trace `abc`")
    assert list(shortfalls([answered] * 19 + [failed])) == []
    assert list(shortfalls([answered, failed])) == ["only 1 of 2 messages got a real answer"]


def test_a_bot_that_offers_no_cards_fails():
    assert list(shortfalls([case("I have read memo 1.", "approve")])) == ["only 0 of 1 requests got a card"]


def test_a_bot_whose_outcomes_are_all_unknown_fails():
    unknown = case("I have read memo 1.", "approve", "*Outcome unknown.*")
    assert list(shortfalls([unknown])) == ["only 0 of 1 approved requests are known to be done"]


@contextmanager
def replaced(holder, name, value):
    before = getattr(holder, name)
    setattr(holder, name, value)
    yield
    setattr(holder, name, before)


@pytest.mark.faults
async def test_a_calm_run_of_every_request_passes_until_something_is_lost_or_doubled(single, tmp_path):
    async with open_stage(tmp_path, single, ["all"]) as stage:
        world, cases = stage.world, {kind: stage.case(number) for number, kind in enumerate(KINDS)}
        await asyncio.gather(*(each.play(PATIENCE_SECONDS, most_memos=1) for each in cases.values()))
        report = await stage.report()

        async def found(**figures):
            return "\n".join(await stage.violations(cases.values(), report | figures))

        assert await found() == ""
        assert not (undone := [e.from_bot for e in cases.values() if not (e.cards and is_done(e))]), str(
            undone
        )

        for kind, amount in money_moved(world.shop.export_data()).items():
            assert amount > 0
            assert f"the shop has {kind}" in await found(**{kind: str(amount + Decimal("0.01"))})

        for kind, each in cases.items():
            with replaced(each, "approved", False):
                assert "without approval" in await found(), kind

        with replaced(world.mail, "received", []):
            assert "a reply was lost" in await found()
        with replaced(world.mail, "received", world.mail.received * 2):
            assert "a reply was sent twice" in await found()

        ticket, comments = cases["ticket"], world.helpdesk.comments
        (number,) = comments
        others = [each for each in comments[number] if REPLY not in each["body"] or not each["public"]]
        with replaced(world.helpdesk, "comments", {number: others}):
            assert "a reply was lost" in await found()
        world.helpdesk.comment(number, REPLY, BOT)
        assert "a reply was sent twice" in await found()

        (opening,), follow_up = ticket.openings, ticket.customer_posts[-1]
        with replaced(follow_up, "text", "Something else"):
            assert "the thread shows the customer's memos [1], and not [1, 2]" in await found()
        with replaced(opening, "text", "Something else"):
            assert "a ticket got no thread" in await found()
        await world.slack.say(ticket.user, ticket.channel, opening.text)
        assert "a ticket got a second thread" in await found()

        customer = (await world.shop.get_order(cases["code"].orders[0])).customer
        again = CreateDiscountCode(customer_id=customer.id, reason="late", amount=10, valid_days=1)
        await world.shop.apply("another id", again)
        assert "done twice" in await found()
        assert "the shop has credited 20" in await found()

        world.shop.import_data(shop_for(len(cases)), replace=True)
        assert (await found()).count("approved and not done") == len(KINDS) - 2  # but the mail and the batch
        assert "the card does not say that 0 orders were done" in await found()
