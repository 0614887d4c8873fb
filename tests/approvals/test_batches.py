"""One card for many orders, one click for several cards, and what a money card says of its customer."""

import json
from datetime import UTC, datetime

import pytest

from bot.evals.idle import eventually
from tests.support.office import AGENT, LEAD
from tools.shops.sample import sample_shop

STALLED = ["#A1005114", "#A1005127", "#A1005140", "#A1005153"]
PENDING, ALSO_PENDING, DELIVERED = "#A1004243", "#A1004256", "#A1004217"
SHIPPING = {"reason": "stuck at the hub", "shipping": True}


@pytest.fixture(autouse=True)
def _sample(shop):
    shop.real.import_data(sample_shop(datetime.now(UTC).date()))


async def refunding_the_stalled(desk, but=""):
    def refund(request):
        results = [json.loads(each["content"]) for each in request["messages"] if each["role"] == "tool"]
        listed = results[-1]["result"]["list_id"]
        return desk.model.calling(("refund_amount", {"order_id": listed + but, **SHIPPING}))

    desk.model.will_call("find_orders", status="stalled", carrier="UPS").will_say("Here they are.")
    thread = await desk.asks("which UPS parcels are stalled?")
    desk.model.will(refund).will_say("")
    await thread.says("refund their shipping")
    return thread


async def shows(thread, text):
    async def shown():
        return text in thread.card.all_text

    await eventually(shown)


def written(shop):
    return sorted(change.order_id for change in shop.writes)


async def test_a_list_becomes_one_card_and_each_order_is_paid_once(desk, bots, shop):
    thread = await refunding_the_stalled(desk)
    (card,) = thread.cards
    assert "$28.00 in all" in card.all_text
    assert (await bots.stores.approvals.open_cards(10))[1] == 1
    await desk.clicks(AGENT, card)
    assert shop.writes == []

    value = card.buttons["approval_approve"]["value"]
    await desk.clicks(LEAD, card)
    await desk.clicks(LEAD, card, value=value)
    assert written(shop) == STALLED
    assert len({each.action_id for each in shop.real.receipts()}) == 4
    assert "4 of 4 orders done. $28.00 in all." in thread.card.all_text
    entries = [entry async for _, entry in bots.stores.audit.entries() if entry.event == "executed"]
    assert sorted((each.order_id, each.amount) for each in entries) == [(each, "7.00") for each in STALLED]
    assert "Imani" not in await desk.everything_in_redis()


async def test_orders_that_a_rule_refuses_or_that_changed_meanwhile_are_left_out(desk, shop):
    shop.alter(STALLED[0], disputed=True)
    thread = await refunding_the_stalled(desk, f" except {STALLED[3]}")
    assert "$14.00 in all" in thread.card.all_text
    assert f"{STALLED[0]}: The payment for order {STALLED[0]} is disputed" in thread.card.all_text
    shop.alter(STALLED[1], disputed=True)
    await desk.clicks(LEAD, thread.card)
    assert written(shop) == [STALLED[2]]
    assert f"The same for {STALLED[1]}" in thread.card.all_text
    assert "1 of 2 orders done. $7.00 in all." in thread.card.all_text


@pytest.mark.parametrize(("limit", "paid"), [(27, []), (28, STALLED)])
async def test_the_total_is_what_counts_against_the_limit(desk, bots, shop, limit, paid):
    bots.set_policy(f"[approvals.actions.refund_amount]\nself_approval_limit = {limit}\n")
    await bots.restart()
    thread = await refunding_the_stalled(desk)
    await desk.clicks(AGENT, thread.card)
    assert written(shop) == paid


async def test_an_order_or_an_amount_that_nobody_gave_makes_no_card(desk):
    for arguments in (
        {"order_id": f"{STALLED[0]}, {DELIVERED}", **SHIPPING},
        {"order_id": "LIST-abcdef", **SHIPPING},
    ):
        desk.model.will_call("refund_amount", **arguments).will_say("I could not.")
        assert (await desk.asks(f"refund the shipping of {STALLED[0]}")).cards == []
    both = ", ".join(STALLED[:2])
    desk.model.will_call("refund_amount", order_id=both, reason="late", amount=5).will_say("I could not.")
    assert (await desk.asks(f"refund something on {both}")).cards == []


async def test_an_erased_customer_drops_out_and_the_rest_go_on(desk, bots, shop):
    thread = await refunding_the_stalled(desk)
    await bots.stores.erasure.erase("imani.brooks@example.com", "erasure")
    await shows(thread, "$21.00 in all")
    await desk.clicks(LEAD, thread.card)
    assert written(shop) == STALLED[1:]


async def test_rejecting_closes_every_order(desk, bots, shop):
    thread = await refunding_the_stalled(desk)
    await desk.clicks(AGENT, thread.card, "reject")
    rejected = [entry.order_id async for _, entry in bots.stores.audit.entries() if entry.event == "rejected"]
    assert (rejected, shop.writes) == ([None, *STALLED], [])


async def test_approve_all_takes_each_card_under_its_own_rules(desk, shop):
    holds = [("hold_order", {"order_id": each, "reason": "check"}) for each in (PENDING, ALSO_PENDING)]
    desk.model.will(desk.model.calling(("refund_amount", {"order_id": STALLED[0], **SHIPPING}), *holds))
    desk.model.will_say("")
    thread = await desk.asks(f"refund the shipping of {STALLED[0]}, and hold {PENDING} and {ALSO_PENDING}")
    await desk.clicks(AGENT, thread.card, "all")
    assert [change.order_id for change in shop.writes] == [PENDING, ALSO_PENDING]
    assert STALLED[0] in thread.whispers(AGENT)[-1].all_text
    await desk.clicks(LEAD, thread.cards[0])
    assert len(shop.writes) == 3


async def test_a_money_card_shows_the_customers_history_and_notes_but_not_on_a_gift(desk, shop):
    note = "always asks for a refund"
    desk.model.will_call("remember", fact=note, about="customer").will_say("Noted.")
    await desk.asks(f"{STALLED[0]}: remember that this customer {note}")
    card = (await desk.proposes("refund_amount", order_id=STALLED[0], **SHIPPING)).card
    for shown in (card.all_text, await desk.commands(f"/cs customer {STALLED[0]}")):
        assert "1 order · 0 of 1 items returned (0%) · 0 claims · 0 disputes." in shown
        assert note in shown
    shop.alter(STALLED[0], gift=True)
    gift = (await desk.proposes("refund_amount", order_id=STALLED[0], **SHIPPING)).card
    assert "history" not in gift.all_text
    assert note not in gift.all_text


async def test_a_tracking_number_finds_its_order(desk):
    for typed in ("1Z999AA10123456710", "1z 999 aa1 01 2345 6710"):
        answer = await desk.commands(f"/cs track {typed}")
        assert all(each in answer for each in (STALLED[0], "Stalled", "ups.com/track"))
    assert "no order" in await desk.commands("/cs track 1Z 999 AA1 01 2345 0000")
    await desk.asks("where is 1Z 999 AA1 01 2345 6710?")
    assert STALLED[0] in desk.model.last_prompt
    assert "stalled_days" in desk.model.last_prompt
