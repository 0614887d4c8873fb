from datetime import datetime, timedelta

import pytest

from tests.support.office import AGENT, COLLEAGUE, GUEST, OUTSIDER, PARTNERS, SUPPORT
from tests.support.small_shop import DELIVERED, EMAIL, GIFT, OLD, PENDING, SHIPPED


def labels(surface):
    return [each["text"]["text"] for each in surface.all_buttons]


async def test_an_order_is_shown_however_its_id_is_typed_and_without_a_model(desk):
    for typed in (
        "order #W1000001",
        "ORDER  w1000001 ",
        "order: `#W1000001`",
        "w1000001",
        "`order` W1000001",
    ):
        answer = await desk.commands(f"/cs {typed}")
        assert all(
            each in answer for each in (DELIVERED, "Delivered", "Ingrid Okafor", "2 × T-Shirt", "$493.50")
        )
    assert desk.model.requests == []


async def test_every_command_gets_an_answer_without_a_model(desk):
    expected = {
        "": "/cs order ID",
        "help": "/cs track ID",
        "order": "Which order?",
        "return": "`/cs return ID`",
        "customer": "Which customer?",
        "ordr W1000001": "Did you mean `/cs order`?",
        "qeue": "Did you mean `/cs queue`?",
        "order W9999999": "#W9999999",
        "order W1000001 W1000002": "one order id at a time",
        "track W1000004": "441000004123",
        "track W1000002": "Not shipped",
        "customer nobody@example.com": "no customer with that email",
        "policy": "30 days",
        "queue": "Nothing is waiting",
        "forget": "no conversation of yours",
        "forget about it": "Nothing was forgotten",
    }
    for typed, part in expected.items():
        assert part in await desk.commands(f"/cs {typed}"), typed
    assert desk.model.requests == []


async def test_a_customer_is_found_by_whatever_staff_have(desk):
    for who in (EMAIL.upper(), "+1 608 555-0142", "Ingrid Okafor", "ingrid okafor, 53703", PENDING):
        answer = await desk.commands(f"/cs customer {who}")
        assert all(each in answer for each in (EMAIL, DELIVERED, GIFT)), who

    await desk.presses(AGENT, await desk.command_answer(f"/cs {EMAIL}"), "Open")

    opened = desk.slack.messages(SUPPORT)[-1]
    assert (opened.visible_to, "Ships to" in opened.all_text) == (AGENT, True)


async def test_a_typo_offers_a_button_for_what_was_meant(desk):
    await desk.presses(AGENT, await desk.command_answer("/cs trakc W1000004"), "/cs track W1000004")
    assert "441000004123" in desk.slack.messages(SUPPORT)[-1].all_text

    await desk.presses(AGENT, await desk.command_answer("/cs cancle W1000002"), "Cancel order")
    assert desk.slack.modal(AGENT).title == "Cancel order"


async def test_the_help_goes_by_the_name_that_the_command_was_given(desk):
    command = {"command": "/shop", "text": "help", "team_id": desk.slack.team_id, "response_url": ""}
    await desk.slack.deliver(command | {"user_id": AGENT, "channel_id": SUPPORT, "trigger_id": "1.2"})
    await desk.settled()

    answer = desk.slack.messages(SUPPORT)[-1].all_text
    assert "/shop order ID" in answer
    assert "/cs" not in answer


async def test_a_customers_notes_are_only_for_those_who_may_look_the_customer_up(desk, bots):
    assert "Ingrid Okafor" in await desk.commands(f"/cs memory {EMAIL}")
    bots.set_policy('[tools]\napprovers_only = ["get_customer"]')
    assert "settings don't let you" in await desk.commands(f"/cs memory {EMAIL}")


async def test_a_shared_answer_is_posted_once_and_the_private_one_goes(desk):
    answer = await desk.command_answer(f"/cs order {DELIVERED}")

    await desk.slack.click(AGENT, answer, "desk_share")
    await desk.presses(AGENT, answer, "Share here")  # a double click

    (shared,) = desk.slack.messages(SUPPORT)
    assert shared.visible_to is None
    assert "Ingrid Okafor" in shared.all_text
    assert "Share here" not in labels(shared)


async def test_an_order_has_buttons_for_only_what_the_rules_allow_now(desk, bots):
    async def buttons(order):
        return set(labels(await desk.command_answer(f"/cs order {order}"))) - {
            "Customer",
            "Share here",
            "Track",
        }

    claims = {"Send again", "Refund, no return", "Refund an amount"}
    assert await buttons(DELIVERED) == {"Return items", "Exchange items", *claims}
    others = {"Add items", "Hold", "Refund an amount"}
    assert await buttons(PENDING) == {"Cancel order", "Change address", "Change items", *others}
    assert await buttons(SHIPPED) == claims
    assert await buttons(OLD) == claims

    bots.set_policy('[tools]\noff = ["change_order_items"]\napprovers_only = ["cancel_order"]')
    assert await buttons(PENDING) == {"Change address", *others}


async def test_a_delivered_order_says_until_when_it_can_go_back_or_why_not(desk, bots, shop):
    def day_after_delivery(days):
        return datetime.fromisoformat(shop.order(DELIVERED)["delivered_at"]).date() + timedelta(days)

    assert f"Returns are open until {day_after_delivery(30)}" in await desk.commands(f"/cs order {DELIVERED}")
    assert "(30 days from delivery) closed on" in await desk.commands(f"/cs order {OLD}")

    bots.set_policy("[rules.returns.category_window_days]\nMug = 7")
    assert f"Mug can go back until {day_after_delivery(7)}" in await desk.commands(f"/cs order {DELIVERED}")


@pytest.mark.parametrize(("user", "channel"), [(GUEST, SUPPORT), (AGENT, PARTNERS)])
async def test_no_command_shows_a_guest_or_a_shared_channel_anything(desk, user, channel):
    for typed in (f"order {DELIVERED}", f"track {DELIVERED}", f"customer {EMAIL}", "queue", "who is it?"):
        answer = await desk.command_answer(f"/cs {typed}", user, channel)
        assert "only work for" in answer.all_text or "shared with another" in answer.all_text
        assert answer.all_buttons == []

    await desk.slack.command(user, channel, f"/cs address {PENDING}")
    await desk.settled()
    assert desk.slack.modal(user).inputs == {}


async def test_the_buttons_of_a_shared_answer_are_for_staff_alone(desk):
    await desk.presses(AGENT, await desk.command_answer(f"/cs order {DELIVERED}"), "Share here")
    (shared,) = desk.slack.messages(SUPPORT)

    for user in (GUEST, OUTSIDER, COLLEAGUE):
        await desk.presses(user, shared, "Customer")

    told = {each.visible_to: EMAIL in each.all_text for each in desk.slack.messages(SUPPORT)[1:]}
    assert told == {GUEST: False, OUTSIDER: False, COLLEAGUE: True}


async def test_an_answer_is_not_shared_once_its_channel_reaches_outside(desk, monkeypatch):
    monkeypatch.setattr("bot.handlers.ui_actions.FRESH_SECONDS", 0)
    answer = await desk.command_answer(f"/cs order {DELIVERED}")
    desk.slack.change_channel(SUPPORT, shared_outside=True)

    await desk.presses(AGENT, answer, "Share here")

    assert {each.visible_to for each in desk.slack.messages(SUPPORT)} == {AGENT}


async def test_a_shop_that_is_down_is_not_taken_for_a_missing_order(desk, shop):
    shop.down.add("get_order")
    for verb in ("order", "track", "customer"):
        assert "The shop did not answer. Trace" in await desk.commands(f"/cs {verb} {DELIVERED}")


async def test_a_response_url_is_followed_only_to_slack(desk):
    # The same stand-in under a name that the operator did not configure.
    elsewhere = f"{desk.url.replace('127.0.0.1', 'localhost')}/workspace/api/auth.test"
    command = {"command": "/cs", "text": "help", "team_id": desk.slack.team_id, "response_url": elsewhere}
    before = len(desk.slack.calls)

    await desk.slack.deliver(command | {"user_id": AGENT, "channel_id": SUPPORT, "trigger_id": "1.2"})
    await desk.settled()

    assert "auth.test" not in [call.method for call in desk.slack.calls[before:]]
    assert [each.visible_to for each in desk.slack.messages(SUPPORT)] == [AGENT]
