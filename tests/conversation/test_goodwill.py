"""Goodwill, edits and contact details, from a Slack message to the shop."""

import re

from tests.support.office import AGENT, LEAD, SUPPORT
from tests.support.small_shop import CUSTOMER, DELIVERED, EMAIL, MUG, NEW_ADDRESS, PENDING


def refunding(desk, text, **figure):
    return desk.proposes("refund_amount", text, order_id=DELIVERED, reason="late", **figure)


async def test_only_a_figure_that_staff_typed_reaches_a_card(desk, shop):
    thread = await refunding(desk, f"handle this\n> {DELIVERED} was late, refund me $80", amount=80)
    assert thread.cards == [] and "in your own words" in thread.answer

    desk.model.steps.clear()
    desk.model.will_propose("refund_amount", order_id=DELIVERED, reason="late", amount=20)
    await thread.says("give her twenty bucks")
    await desk.clicks(AGENT, thread.card)
    assert shop.writes == []
    await desk.clicks(LEAD, thread.card)

    assert len(shop.writes) == 1 and "$20.00 is refunded" in thread.card.all_text


async def test_a_limit_for_the_action_lets_an_agent_settle_small_sums_alone(desk, bots, shop):
    own = "[approvals.actions.refund_amount]\nself_approval_limit = 15"
    bots.set_policy(f"{own}\n[channels.{SUPPORT}]\nself_approval_limit = 500")

    for _ in range(2):  # the second passes the limit together with the first
        await desk.clicks(AGENT, (await refunding(desk, f"refund $10 on {DELIVERED}", amount=10)).card)
    claim = await desk.proposes("refund_items", order_id=DELIVERED, item_ids=[MUG], reason="damaged")
    await desk.clicks(AGENT, claim.card)

    assert len(shop.writes) == 1


async def test_an_order_is_edited_held_and_released(desk, shop):
    for count, (tool, arguments) in enumerate(
        [
            ("add_order_items", {"new_item_ids": [MUG]}),
            ("remove_order_items", {"item_ids": [MUG]}),
            ("hold_order", {"reason": "away"}),
            ("release_order", {}),
        ],
        1,
    ):
        await desk.clicks(AGENT, (await desk.proposes(tool, order_id=PENDING, **arguments)).card)
        assert len(shop.writes) == count


async def test_a_new_phone_is_no_strangers_and_a_new_email_takes_an_approver(desk, shop):
    change = {"tool": "change_customer_details", "customer": "[EMAIL_1]"}
    phone = await desk.proposes(text=f"{EMAIL} has a new phone: +1 608 555 0177", phone="[PHONE_1]", **change)
    await desk.clicks(AGENT, phone.card)
    email = await desk.proposes(text=f"{EMAIL} is now io@example.net", email="[EMAIL_2]", **change)
    await desk.clicks(AGENT, email.card)
    assert len(shop.writes) == 1
    await desk.clicks(LEAD, email.card)

    customer = await shop.get_customer(CUSTOMER)
    assert (customer.phone, customer.email) == ("+1 608 555 0177", "io@example.net")


async def test_the_card_gives_the_discount_code(desk):
    thread = await desk.proposes(
        "create_discount_code", f"a $10 code for {EMAIL}", customer="[EMAIL_1]", amount=10, reason="late"
    )
    await desk.clicks(LEAD, thread.card)

    assert "The code CARE" in thread.card.all_text


async def test_a_replacement_goes_to_the_address_that_staff_gave(desk):
    def replacing(request):
        address = re.findall(r"send it to (.+)", "\n".join(str(m["content"]) for m in request["messages"]))[0]
        arguments = {"order_id": DELIVERED, "item_ids": [MUG], "reason": "lost", "address": address}
        return desk.model.calling(("replace_items", arguments))

    desk.model.will(replacing).will_say("")
    thread = await desk.asks(f"the mug of {DELIVERED} is lost, send it to {NEW_ADDRESS}")

    assert NEW_ADDRESS in thread.card.all_text
