"""From a command or an order's button, through a form, to a card. No model is asked."""

import re

from tests.support.office import AGENT, LEAD, RETURNS, SUPPORT, Thread
from tests.support.small_shop import (
    DELIVERED,
    EMAIL,
    LARGE_SHIRT,
    MUG,
    OLD,
    OTHER_EMAIL,
    PENDING,
    SHIPPED,
    SHIRT,
)

JUNIPER = {
    "address.address1": "58 Juniper Avenue",
    "address.city": "Portland",
    "address.state": "OR",
    "address.zip": "97205",
}


async def opens(desk, typed, user=AGENT, channel=SUPPORT):
    await desk.slack.command(user, channel, f"/cs {typed}")
    await desk.settled()
    return desk.slack.modal(user)


def newest_thread(desk, channel=SUPPORT):
    return Thread(desk, [each for each in desk.slack.messages(channel) if each.visible_to is None][-1])


async def test_a_return_by_form_ends_in_the_usual_card(desk, shop):
    await opens(desk, f"return {DELIVERED}")
    await desk.submits(
        AGENT, item_ids=[f"{MUG}*1", f"{SHIRT}*2"], reason="damaged", remark="4111 1111 1111 1111"
    )

    card = newest_thread(desk).card
    assert all(each in card.all_text for each in ("Mug", "T-Shirt", "$39.00", "damaged"))
    assert "4111" not in card.all_text
    assert "The card is posted" in desk.slack.modal(AGENT).all_text
    assert shop.writes == []

    await desk.clicks(AGENT, card)
    assert [sorted(each.item_ids) for each in shop.writes] == [[MUG, SHIRT]]
    assert desk.model.requests == []
    assert "okafor" not in (await desk.everything_in_redis()).lower()


async def test_the_thread_of_a_forms_card_goes_on_as_a_conversation(desk):
    await opens(desk, f"cancel {PENDING}")
    await desk.submits(AGENT, reason="no longer needed")
    thread = newest_thread(desk)

    await thread.says("yes")

    assert "click the button" in thread.answer


async def test_an_exchange_asks_for_the_items_and_then_their_variants(desk, shop):
    await desk.presses(AGENT, await desk.command_answer(f"/cs order {DELIVERED}"), "Exchange items")
    await desk.submits(AGENT, item_ids=[f"{SHIRT}*1"])
    await desk.submits(AGENT, **{f"swap.0.{SHIRT}": LARGE_SHIRT})

    await desk.clicks(AGENT, newest_thread(desk).card)

    assert [each.kind for each in shop.writes] == ["exchange_items"]
    assert shop.order(DELIVERED)["exchange_new_items"] == [LARGE_SHIRT]


async def test_an_address_form_checks_who_asked(desk):
    for contact, verdict in {
        "": "No email or phone was given",
        EMAIL: "matches",
        OTHER_EMAIL: "mismatch",
    }.items():
        await opens(desk, f"address {PENDING}")
        await desk.submits(AGENT, contact=contact, **JUNIPER)
        await desk.slack.close_modal(AGENT)
        card = newest_thread(desk).card.all_text
        assert verdict in card
        assert "After: 58 Juniper Avenue" in card
    assert "It needs an approver" in card


async def test_a_form_that_the_rules_forbid_says_why(desk):
    reasons = {
        f"cancel {SHIPPED}": "only when the order is pending",
        f"return {OLD}": "30",
        "return W9999999": "no order #W9999999",
    }
    for typed, reason in reasons.items():
        modal = await opens(desk, typed)
        assert reason in modal.all_text
        assert modal.inputs == {}
        await desk.slack.close_modal(AGENT)


async def test_an_address_that_was_not_changed_stays_in_its_form(desk):
    await opens(desk, f"address {PENDING}")
    await desk.submits(AGENT)

    assert "This is already the address." in desk.slack.modal(AGENT).all_text
    assert desk.slack.messages(SUPPORT) == []


async def test_a_form_that_comes_too_late_offers_a_ticket(desk):
    await opens(desk, f"cancel {SHIPPED}")
    await desk.submits(AGENT)

    assert "Ticket T-1 is open." in desk.slack.modal(AGENT).all_text


async def test_an_open_exchange_names_both_variants_and_itself(desk):
    thread = await desk.proposes(
        "exchange_items", order_id=DELIVERED, item_ids=[SHIRT], new_item_ids=[LARGE_SHIRT]
    )
    await desk.clicks(AGENT, thread.card)

    shown = (await desk.command_answer(f"/cs order {DELIVERED}")).all_text
    assert re.search(r"exchange of T-Shirt \(.*M.*\) → T-Shirt \(.*L.*\)", shown)
    assert "Complete the exchange" in shown
    assert "Complete the return" not in shown


async def test_a_form_comes_back_as_it_was_filled_in_when_the_shop_fails(desk, shop):
    await opens(desk, f"address {PENDING}")
    await desk.submits(AGENT, contact="her husband", **JUNIPER)
    assert "Give one email or one phone number" in desk.slack.modal(AGENT).all_text

    shop.down.add("get_order")
    await desk.submits(AGENT, contact="")
    assert "The shop did not answer" in desk.slack.modal(AGENT).all_text
    assert desk.slack.messages(SUPPORT) == []

    shop.down.clear()
    await desk.submits(AGENT)
    assert "After: 58 Juniper Avenue" in newest_thread(desk).card.all_text


async def test_where_the_bot_is_no_member_the_card_comes_by_direct_message(desk):
    desk.slack.change_channel(RETURNS, has_bot=False, private=True)
    await opens(desk, f"cancel {PENDING}", channel=RETURNS)
    await desk.submits(AGENT, reason="no longer needed")

    assert "approval_approve" in desk.slack.messages(desk.slack.dm(AGENT))[-1].buttons
    desk.slack.refusals.clear()


async def test_a_hundred_hostile_lines_fit_and_stay_text_from_order_to_outcome(desk, shop):
    item = shop.order(DELIVERED)["items"][0]
    hostile = "<!channel> @here <https://a.example|bank> & co "
    items = [item | {"item_id": f"{n:010}", "name": f"{hostile}{n} " + "x" * 80} for n in range(120)]
    paid = [shop.order(DELIVERED)["payment_history"][0] | {"amount": 120 * item["price"]}]
    shop.alter(DELIVERED, items=items, fulfillments=[], payment_history=paid, note=hostile)

    order = await desk.command_answer(f"/cs order {DELIVERED}")
    assert "co 119" in order.all_text
    await desk.presses(AGENT, order, "Return items")
    units = [f"{n:010}*1" for n in range(120)]
    await desk.submits(AGENT, reason="other", **{"item_ids~0": units[:100], "item_ids~100": units[100:]})
    thread = newest_thread(desk)
    home = await desk.opens_home(LEAD)
    assert "co 119" in thread.card.all_text
    assert "approval_approve" not in home.buttons
    await desk.clicks(LEAD, thread.card)
    await desk.presses(AGENT, await desk.command_answer(f"/cs customer {EMAIL}"), "Share here")

    assert len(shop.writes[0].item_ids) == 120
    for message in (*desk.slack.messages(SUPPORT), *thread.replies):
        assert "<https://a.example" not in str(message.blocks)
        assert message.pings <= {AGENT, LEAD}


async def test_a_default_address_is_changed_from_the_customers_card(desk, shop):
    await desk.presses(AGENT, await desk.command_answer(f"/cs customer {EMAIL}"), "Change default address")
    await desk.submits(AGENT, contact=EMAIL, **JUNIPER)

    await desk.clicks(AGENT, newest_thread(desk).card)

    assert "58 Juniper Avenue" in await desk.commands(f"/cs customer {EMAIL}")


async def test_a_form_opened_in_a_thread_posts_its_card_there_and_keeps_the_threads_doubts(desk):
    thread = await desk.asks(PENDING)
    desk.model.will_say("What do they ask for?")
    await thread.says(f"{OTHER_EMAIL} wrote to us about it")

    await desk.presses(AGENT, thread.replies[0], "Cancel order")
    await desk.submits(AGENT, reason="no longer needed")

    assert "Identity mismatch" in thread.card.all_text
    assert len(desk.slack.messages(SUPPORT)) == 1
