"""What a lead changes in a normal month, in App Home."""

from datetime import UTC, date, datetime, timedelta

import pytest

from bot.conversation.lookups import NoAnswer
from bot.handlers.home.adjustments import document_id
from bot.handlers.home.typed_dates import as_line, holiday_window
from bot.knowledge import KnowledgeBase, add_sample_policy
from tests.knowledge.calibration import AbsentEmbedder
from tests.support.office import AGENT, LEAD, SECOND_LEAD
from tests.support.small_shop import DELIVERED, HEADPHONES, LAMP, MUG, OLD
from tools.shops.emails import CustomerEmails

TODAY = date(2026, 10, 5)


async def saves(desk, form, user=LEAD, **values):
    await desk.presses(user, await desk.opens_home(user), form)
    await desk.submits(user, **values)
    return desk.slack.modal(user).all_text


async def card_for(desk, user, item, tool="return_items", order=DELIVERED, **more):
    return (await desk.proposes(tool, order_id=order, item_ids=[item], user=user, **more)).card.all_text


@pytest.fixture
async def sample_policy(tmp_path):
    await add_sample_policy(KnowledgeBase(tmp_path / "data", AbsentEmbedder()))


@pytest.mark.parametrize(
    "typed",
    [
        "Christmas: 1 Nov to 24 Dec, return by 31 Jan",
        "Christmas Nov 1st - December 24th, until Jan. 31",
        "Christmas: orders from 1 November 2026 to 24 Dec, 31 Jan",
        "Christmas: Nov 1, 2026 – 12/24, 31.01.27",
        "Christmas：11月1日到12月24日，1月31日前退货",
        "Christmas: 2026-11-01 – 2026-12-24, 2027-01-31",
    ],
)
def test_a_holiday_window_is_read_as_people_type_it(typed):
    assert as_line(holiday_window(typed, TODAY)) == "Christmas: 2026-11-01 – 2026-12-24, 2027-01-31"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1/11 to 24/12, 31/1", '"1/11" can be read in two ways'),
        ("1 Nov to 24 Dec", "needs three dates"),
        ("1 Nov to 24 Dec, 30 Feb", '"30 Feb" is not a day'),
        ("24 Dec to 1 Nov, 31 Jan", "out of order"),
        ("2026-11-01 2026-12-24 2026-01-31", "out of order"),
    ],
)
def test_an_unclear_holiday_window_is_refused_with_the_cause(typed, cause):
    with pytest.raises(NoAnswer, match=cause):
        holiday_window(typed, TODAY)


async def test_a_holiday_window_helps_all_but_whoever_added_it(desk):
    days = [f"{datetime.now(UTC) + timedelta(days):%d %b}" for days in (-150, -2, 20)]
    assert "Saved" in await saves(desk, "Change rules", holiday_windows="Sale: {} to {}, {}".format(*days))
    assert "Any of the staff" in await card_for(desk, AGENT, LAMP, order=OLD)
    assert "loosened in App Home" in await card_for(desk, LEAD, LAMP, order=OLD)


async def test_a_lowered_fee_helps_all_but_whoever_lowered_it(desk, bots):
    bots.set_policy("[rules.returns]\nfee = 5")
    refused = await saves(desk, "Change rules", fee="€2", fee_percent="110%")
    assert all(each in refused for each in ("Return fee: Give the amount in the shop's currency", "0 to 100"))

    await desk.submits(LEAD, fee="$2", fee_percent="none")

    others = await card_for(desk, AGENT, MUG)
    assert all(each in others for each in ("$2.00, taken off", "Any of the staff"))
    assert "loosened in App Home" in await card_for(desk, LEAD, MUG)


async def test_an_actions_limit_helps_all_but_whoever_set_it_and_can_be_taken_away(desk, bots):
    def claim(user):
        return card_for(desk, user, MUG, "refund_items", reason="arrived damaged")

    await saves(desk, "Limits by action", **{"limit:refund_items": "$100", "limit:return_items": "300 USD"})
    await saves(desk, "Change rules", SECOND_LEAD, window_days="6 weeks")
    await bots.restart()
    for user, is_free in ((AGENT, True), (LEAD, False)):
        for card in (await claim(user), await card_for(desk, user, HEADPHONES)):
            assert ("Any of the staff" in card) is is_free

    assert "100 → none" in await saves(desk, "Limits by action", **{"limit:refund_items": ""})
    assert "Any of the staff" not in await claim(AGENT)


async def test_a_new_tone_is_audited_and_reaches_the_model(desk, bots):
    await saves(desk, "Tone and emails", tone="Warm and brief.", banned_words="sadly, no worries")
    desk.model.will_say("Hello.")
    await desk.asks("what can you do?")

    assert "Warm and brief." in desk.model.last_prompt
    [marks] = [each.marks async for _, each in bots.stores.audit.entries() if each.event == "rules_changed"]
    assert marks == ("tone: none → Warm and brief.", "banned_words: none → sadly; no worries")


async def test_the_shops_emails_are_switched_where_its_connector_can(desk, bots, shop):
    shop.customer_emails = CustomerEmails(usual=False)
    await bots.restart()
    assert "off → on" in await saves(desk, "Tone and emails", customer_emails="on")
    assert shop.customer_emails.are_on


async def test_a_changed_window_names_the_document_and_leads_the_answer(sample_policy, warm_embedder, desk):
    assert "Update sample-policy.md" in await saves(desk, "Change rules", window_days="10")
    answer = await desk.commands("/cs policy return window")
    assert answer.index("within 10 days") < answer.index("within 30 days")
    assert "Update" not in await saves(desk, "Change rules", window_days="30")


async def test_editing_a_sentence_keeps_the_documents_table(sample_policy, desk, bots):
    row = "| Express | United States | $14.00 plus $3.00 per kg | 1 to 2 days |"
    await desk.slack.choose(
        LEAD, await desk.opens_home(LEAD), "desk_document:edit", document_id("sample-policy.md")
    )
    await desk.settled()
    texts = {
        block["block_id"]: block["element"].get("initial_value", "")
        for block in desk.slack.modal(LEAD).blocks
        if block.get("block_id", "").startswith("text.")
    }
    assert any(row in text.splitlines() for text in texts.values())

    await desk.submits(LEAD, **{name: text.replace("30 kg", "25 kg") for name, text in texts.items()})

    [diff] = [each.diff async for _, each in bots.stores.audit.entries() if each.event == "document_changed"]
    assert len([line for line in diff.splitlines() if line.startswith(("+", "-"))]) == 2
