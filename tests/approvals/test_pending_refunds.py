"""A refund is called done only once the customer has it."""

import pytest

from bot.approvals import timing
from bot.approvals.record import Event
from bot.cards.outcomes import outcome_note
from bot.evals.idle import eventually
from bot.reports.period import between
from tests.support.office import AGENT
from tests.support.small_shop import PENDING


class Bank:
    """Decides what the shop's receipts say of their refund."""

    def __init__(self, shop, monkeypatch):
        self.refund, self.asked = "sent", 0
        for name in ("apply", "find_receipt"):
            monkeypatch.setattr(shop.real, name, self._telling(getattr(shop.real, name)))

    def _telling(self, method):
        async def told(*arguments):
            self.asked += 1
            return (await method(*arguments)).model_copy(update={"refund": self.refund})

        return told


@pytest.fixture
def bank(shop, monkeypatch):
    monkeypatch.setattr(timing, "REFUND_FIRST_SECONDS", 0.2)
    monkeypatch.setattr(timing, "REFUND_MOST_SECONDS", 0.5)
    return Bank(shop, monkeypatch)


async def cancelled(desk):
    thread = await desk.proposes("cancel_order", order_id=PENDING, reason="no longer needed")
    await desk.clicks(AGENT, thread.card)
    return thread


async def todays_report(bots):
    return await bots.stores.reporter.report(between("2020-01-01", None, bots.stores.reporter.zone))


async def history_of(desk, thread):
    desk.model.will_say("Let me see.")
    await thread.says("how does it stand?")
    return desk.model.last_prompt


@pytest.mark.parametrize(
    ("ending", "on_card", "told"),
    [
        ("settled", "*Done.*", "settled"),
        ("failed", "*Refund failed.*", "completing that return pays it"),
        ("manual", "*Pay by hand.*", "pay the customer by hand"),
    ],
)
async def test_a_pending_refund_is_followed_across_a_restart(desk, bots, shop, bank, ending, on_card, told):
    thread = await cancelled(desk)
    assert "Refund pending" in thread.card.all_text
    assert "Done" not in thread.card.all_text

    await bots.restart()
    asked = bank.asked

    async def asked_again():
        return bank.asked > asked

    await eventually(asked_again)
    bank.refund = ending
    await desk.slack.until(lambda: len(thread.replies) == 2)
    await desk.settled()

    assert on_card in thread.card.all_text
    assert told in thread.answer
    assert (AGENT in thread.replies[-1].pings) == (ending != "settled")
    assert [each.event async for _, each in bots.stores.audit.entries()][-1] == f"refund_{ending}"
    report = await todays_report(bots)
    today, counted_as = report.activity, {"settled": ["refunded"], "manual": ["refund_by_hand"], "failed": []}
    assert [row.kind for row in report.rows] == counted_as[ending]
    assert (today.done.total(), today.unpaid) == ((1, 0) if ending == "settled" else (0, 1))
    assert told in (await history_of(desk, thread)).rpartition("(Card outcome)")[2]
    assert len(shop.writes) == 1


@pytest.mark.parametrize(
    ("refund", "caveat"), [("sent", "not settled"), ("failed", "not been paid"), ("manual", "by hand")]
)
async def test_nothing_calls_an_unpaid_refund_done(desk, bots, bank, refund, caveat):
    bank.refund = refund
    thread = await cancelled(desk)
    (entry,) = [each async for _, each in bots.stores.audit.entries() if each.event == Event.EXECUTED]
    card = await bots.stores.approvals.get(entry.card)
    note = outcome_note(card, await bots.stores.approvals.details(card))

    assert entry.marks == (f"refund_{refund}",)
    assert card.standing == f"refund_{refund}"
    report = await todays_report(bots)
    assert (report.activity.done.total(), report.activity.unpaid, report.sums("USD")["refunded"]) == (0, 1, 0)
    said = [thread.card.all_text, thread.answer, note]
    for text in (*said, (await history_of(desk, thread)).rpartition("(Card outcome)")[2]):
        assert caveat in text
        assert not any(word in text for word in ("Done", "is done", "and carried out"))
