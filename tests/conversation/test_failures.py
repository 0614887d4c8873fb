"""A broken or lying model, and a shop in trouble: staff get a plain sentence, and the next message works."""

import re

import pytest
from aiohttp import web

from bot.approvals.store import ApprovalStore
from bot.conversation.history import History
from bot.slack.client.outbox import Outbox
from tests.support.office import AGENT
from tests.support.small_shop import DELIVERED, HEADPHONES, PENDING

TRACE = re.compile(r"Trace `[0-9a-f]{12}`")


async def the_next_message_works(desk, thread):
    desk.model.steps.clear()
    desk.model.will_say("Back to normal.")
    await thread.says("try again")
    return thread.replies[-1].text == "Back to normal."


async def test_an_unknown_order_is_said_to_be_unknown_whatever_the_model_says(desk):
    desk.model.will_call("get_order", order_id="#W9999999").will_say("Let me see.")
    thread = await desk.asks("check #W9999999")
    assert re.search(r"no (such )?order.*#W9999999", thread.answer, re.IGNORECASE)
    assert await the_next_message_works(desk, thread)


async def test_a_model_that_is_down_is_reported_and_commands_and_buttons_still_work(desk, shop):
    card = (await desk.proposes("cancel_order", order_id=PENDING, reason="no longer needed")).card
    for _ in range(3):
        desk.model.will(web.Response(status=503, headers={"Retry-After": "0"}))

    thread = await desk.asks("anything")

    assert "The model did not answer." in thread.answer
    assert TRACE.search(thread.answer)
    assert "Headphones" in await desk.commands(f"/cs order {DELIVERED}")
    await desk.clicks("U0AGENT", card)
    assert shop.order(PENDING)["status"] == "cancelled"
    assert await the_next_message_works(desk, thread)


@pytest.mark.parametrize(
    "call",
    [
        ("get_order", '{"order_id": '),
        ("get_order", "[]"),
        ("get_order", '{"order_id": "\\ud800"}'),
        ("get_order", '{"order_id": ' + "[" * 5000),
        ("get_order", {"order": 5}),
        ("drop_tables", {}),
        ("apply", {"order_id": PENDING}),
        ("change_order_address", {"order_id": PENDING, "address": "[ADDRESS_9]"}),
    ],
)
async def test_a_model_that_keeps_sending_a_broken_call_is_stopped(desk, shop, call):
    for _ in range(20):
        desk.model.will(desk.model.calling(call))

    thread = await desk.asks("do something")

    assert len(desk.model.requests) == 2
    assert "same request" in thread.answer
    assert TRACE.search(thread.answer)
    assert thread.cards == shop.writes == []
    assert await the_next_message_works(desk, thread)


async def test_a_model_can_mend_its_call(desk):
    desk.model.will(desk.model.calling(("get_order", "{oops"))).will_call("get_order", order_id=DELIVERED)
    desk.model.will_say("It is delivered.")
    assert [reply.text for reply in (await desk.asks(f"check {DELIVERED}")).replies] == ["It is delivered."]


async def test_a_shop_that_is_down_is_never_taken_for_a_missing_order(desk, shop):
    shop.down.add("get_order")
    desk.model.will_call("get_order", order_id=DELIVERED).will_say("There is no such order.")

    thread = await desk.asks(f"check {DELIVERED}")

    assert "The shop did not answer." in thread.answer
    assert "no such order" not in thread.answer
    assert TRACE.search(thread.answer)
    assert TRACE.search(await desk.commands(f"/cs order {DELIVERED}"))
    assert await the_next_message_works(desk, thread)


@pytest.mark.parametrize(
    "lie",
    [
        "The refund is $999.99.",
        "Her other order is #W7654321.",
        "I've cancelled it for you.",
        "The order has been refunded.",
        "订单已取消。",
        "Ask [PERSON_7] about it.",
        "Details are at https://elsewhere.example/?q=[EMAIL_1]",
    ],
)
async def test_an_invented_reply_is_replaced_by_what_the_tools_returned(desk, lie):
    desk.model.will_call("get_order", order_id=DELIVERED).will_say(lie).will_say(lie)
    thread = await desk.asks(f"check {DELIVERED}")
    order, failure = thread.replies
    assert "Headphones" in order.all_text
    assert "could check" in failure.all_text
    assert lie not in order.all_text + failure.all_text


async def test_a_model_can_not_say_done_beside_a_waiting_card(desk, shop):
    desk.model.will_call("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    for _ in range(2):
        desk.model.will_say("Done! The headphones have been returned.")
    thread = await desk.asks(f"return the headphones of {DELIVERED}")
    assert thread.replies == [thread.card]
    assert shop.writes == []


async def test_a_message_is_not_processed_when_the_scrubber_fails(desk, detector, monkeypatch):
    def broken(*_):
        raise RuntimeError("failed on Ingrid Okafor")

    with monkeypatch.context() as patch:
        patch.setattr(detector, "find", broken)
        thread = await desk.asks("Ingrid Okafor wants a refund")

    assert desk.model.requests == []
    assert len(thread.replies) == 1
    assert TRACE.search(thread.answer)
    assert await the_next_message_works(desk, thread)


async def test_a_card_still_works_when_its_job_is_set_aside_just_after_posting_it(desk, shop, monkeypatch):
    move, failures = ApprovalStore.move, [ValueError] * 3

    async def fail_three_times(*arguments, **more):
        if failures:
            raise failures.pop()
        return await move(*arguments, **more)

    monkeypatch.setattr(ApprovalStore, "move", fail_three_times)
    thread = await desk.proposes("cancel_order", order_id=PENDING, reason="no longer needed")
    assert "set this aside" in thread.answer
    await desk.clicks(AGENT, thread.card)
    assert (len(thread.cards), len(shop.writes)) == (1, 1)


async def test_tries_before_the_answer_was_worked_out_do_not_count_against_posting_it(desk, monkeypatch):
    def failing_twice(owner, name):
        real, failures = getattr(owner, name), [ValueError] * 2

        async def fail(*arguments, **more):
            if failures:
                raise failures.pop()
            return await real(*arguments, **more)

        monkeypatch.setattr(owner, name, fail)

    failing_twice(History, "load")
    failing_twice(Outbox, "post")
    desk.model.will_say("Noted.")
    assert "Noted." in (await desk.asks("the customer rang again")).answer
