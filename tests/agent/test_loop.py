"""The loop's limits, its reads, and plans."""

import asyncio
import json

import pytest
from aiohttp import web

from bot.models.protocol import Choice, Reply
from bot.toolbox import shop_guard
from tests.support.office import AGENT, COLLEAGUE, RETURNS
from tests.support.small_shop import DELIVERED, EMAIL, NEW_ADDRESS, OTHER_EMAIL, OTHERS, PENDING, SHIPPED


def results(desk):
    return [
        json.loads(each["content"]) for each in desk.model.requests[-1]["messages"] if each["role"] == "tool"
    ]


def keeps_calculating(desk, tokens=10):
    for number in range(20):
        message = desk.model.calling(("calculate", {"expression": f"{number} + 1"}))
        usage = {"prompt_tokens": tokens, "completion_tokens": 0}
        desk.model.will(web.json_response({"choices": [{"message": message}], "usage": usage}))


async def test_a_look_up_that_names_its_order_takes_one_model_call(desk):
    desk.model.will_say("It was delivered.")
    thread = await desk.asks(f"where's the parcel for {DELIVERED}?")
    assert [reply.text for reply in thread.replies] == ["It was delivered."]
    assert len(desk.model.requests) == 1
    assert ["parcels" in each["result"] for each in results(desk)] == [False, True]


async def test_news_of_an_order_without_a_look_gets_one_nudge(desk):
    thread = await desk.asks(PENDING)
    desk.model.will_say("Same as before.").will_say("I can't say more.")
    await thread.says("has it shipped?")
    assert "Look it up" in desk.model.last_prompt
    assert thread.replies[-1].text == "I can't say more."


async def test_a_status_from_an_earlier_turn_is_not_trusted(desk, shop):
    thread = await desk.asks(PENDING)
    shop.alter(PENDING, status="cancelled")
    desk.model.will_say("The order is pending.").will_say("The order is cancelled.")
    await thread.says("tell me again")
    assert thread.replies[-1].text == "The order is cancelled."


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get_order", {"order_id": OTHERS}),
        ("get_order", {"order_id": "last week"}),
        ("find_customer", {"email": OTHER_EMAIL}),
        ("find_customer", {"name": "Tomas Lindqvist"}),
        ("change_order_address", {"order_id": PENDING, "address": NEW_ADDRESS}),
    ],
)
async def test_an_argument_that_nobody_gave_gets_no_data_and_no_card(desk, tool, arguments):
    desk.model.will_call(tool, **arguments)
    thread = await desk.asks(f"{PENDING}: and the mouse she bought last week")
    assert results(desk)[-1]["status"] == "failed"
    assert thread.cards == []


async def test_reads_run_side_by_side_and_are_not_made_twice_in_a_turn(desk, bots, shop, monkeypatch):
    real, both_under_way, read = shop.real.get_order, asyncio.Barrier(2), []

    async def get_order(order_id):
        read.append(order_id)
        await both_under_way.wait()
        return await real(order_id)

    monkeypatch.setattr(shop.real, "get_order", get_order)
    await bots.restart()
    desk.model.will_call("get_order", order_id=PENDING)
    await desk.asks(f"compare {PENDING} and {SHIPPED}")
    assert [each["status"] for each in results(desk)] == ["ok"] * 3
    assert read == [PENDING, SHIPPED]


async def test_a_slow_shop_is_tried_twice_and_then_left_alone_for_a_while(desk, bots, shop, monkeypatch):
    bots.set_policy("[limits]\nread_seconds = 0.05")
    shop.pause["get_order"] = asyncio.Event()
    assert "The shop did not answer." in (await desk.asks(PENDING)).answer
    bots.set_policy("format = 1")
    shop.pause, shop.down = {}, {"get_order"}
    for _ in range(3):
        await desk.asks(PENDING)
    monkeypatch.setattr(shop_guard, "OPEN_SECONDS", 0)
    await desk.asks(PENDING)
    monkeypatch.setattr(shop_guard, "OPEN_SECONDS", 600)
    shop.down = set()
    assert "Desk Lamp" in (await desk.asks(PENDING)).answer

    shop.down, shop.failures = {"get_order"}, 0
    for _ in range(8):
        assert "The shop did not answer." in (await desk.asks(PENDING)).answer
    assert shop.failures == 2 * shop_guard.FAILURES_TO_OPEN


@pytest.mark.parametrize(
    ("limit", "calls", "message"),
    [
        ("", 8, "in 8 steps"),
        ("turn_tokens = 2500", 3, "2,500 tokens"),
        ("turn_cost = 0.002", 2, "cost limit"),
    ],
)
async def test_each_limit_ends_the_turn_with_its_own_message(desk, bots, limit, calls, message):
    bots.set_policy(f"[limits]\n{limit}\n[models.prices.scripted]\ninput = 1\noutput = 1")
    await bots.restart()
    keeps_calculating(desk, tokens=1000)
    thread = await desk.asks("add things up")
    assert len(desk.model.requests) == calls
    assert message in thread.answer


async def test_a_turn_has_a_time_limit(desk, bots):
    bots.set_policy("[limits]\nturn_seconds = 0.3")
    never = desk.model.will_wait("Late.")
    assert "time limit" in (await desk.asks("hello there")).answer
    never.set()


async def test_a_channels_daily_cost_stops_the_model_there_and_nothing_else(desk, bots):
    bots.set_policy("[limits]\nchannel_daily_cost = 0.003\n[models.prices.scripted]\ninput = 1\noutput = 1")
    await bots.restart()
    keeps_calculating(desk, tokens=1000)
    await desk.asks("add things up")
    assert "daily cost limit" in (await desk.asks("more")).answer
    assert len(desk.model.requests) == 3
    assert "Desk Lamp" in (await desk.asks(PENDING)).answer
    desk.model.steps.clear()
    assert "limit" not in (await desk.asks("hello there", channel=RETURNS)).answer


async def test_the_shop_adds_its_tone_after_a_stable_prefix_and_can_ban_words(desk, bots):
    await desk.asks("hello there")
    bots.set_policy('[agent]\ntone = "Warm and brief."\nbanned_words = ["guarantee"]')
    desk.model.will_say("I guarantee it.").will_say("I believe so.")
    thread = await desk.asks(f"will {PENDING} be fine?")
    before, after = (desk.model.requests[n]["messages"][0]["content"] for n in (0, -1))
    assert after.startswith(before.partition("\nToday")[0])
    assert "Warm and brief." in after
    assert [reply.text for reply in thread.replies] == ["I believe so."]


def step(name, tool, *depends_on, success=None, **arguments):
    return {"id": name, "tool": tool, "arguments": arguments, "depends_on": depends_on, "success": success}


CANCEL_IF_PENDING = [
    step("cancel_a", "cancel_order", "a", order_id="$a.order_id", reason="moving"),
    step("a", "get_order", success="status=pending", order_id=PENDING),
    step("b", "get_order", success="status=pending", order_id=SHIPPED),
    step("cancel_b", "cancel_order", "b", order_id=SHIPPED, reason="moving"),
    step("after_b", "track_shipment", "cancel_b", order_id=SHIPPED),
]


async def test_a_plan_runs_in_order_skips_what_depends_on_a_failure_and_shows_progress(desk, shop):
    desk.model.will_call("plan", steps=CANCEL_IF_PENDING).will_say("")
    thread = await desk.asks(f"cancel {PENDING} and {SHIPPED} if they are still pending")

    progress, card = thread.replies
    assert progress.text.splitlines() == [
        ":eyes: Cancel order: a card follows",
        f":white_check_mark: Get order {PENDING}",
        f":x: Get order {SHIPPED}: did not work out",
        f":no_entry_sign: Cancel order {SHIPPED}: skipped",
        f":no_entry_sign: Track shipment {SHIPPED}: skipped",
    ]
    assert PENDING in card.text
    assert shop.writes == []


@pytest.mark.parametrize(
    ("follow_up", "kept"),
    [
        ("and never refund to the gift card", True),
        (f"now look at {OTHERS}", False),
        ("never mind that", False),
    ],
)
async def test_a_plans_remains_outlast_a_constraint_but_not_a_change_of_task(desk, follow_up, kept):
    desk.model.will_call("plan", steps=CANCEL_IF_PENDING).will_say("")
    thread = await desk.asks(f"cancel {PENDING} and {SHIPPED} if they are still pending")
    await thread.says(follow_up)
    assert ("plan_steps_left" in desk.model.last_prompt) == kept


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        ([], "1 to 20 steps"),
        ([step("a", "get_order", "b"), step("b", "get_order", "a")], "circle"),
        ([step("a", "get_order", "nowhere")], "not in the plan"),
        ([step("a", "plan")], "not offered"),
        ([step("a", "get_order"), step("a", "get_order")], "same id"),
        ([step("a", "get_order"), step("b", "get_order", order_id="$a.order_id")], "depends_on"),
    ],
)
async def test_a_faulty_plan_runs_no_step(desk, steps, advice):
    desk.model.will_call("plan", steps=steps)
    await desk.asks("do many things")
    (result,) = results(desk)
    assert advice in result["advice"]


async def test_a_plan_can_take_an_argument_from_an_earlier_result(desk):
    steps = [
        step("who", "find_customer", email="[EMAIL_1]"),
        step("newest", "get_order", "who", order_id="$who.orders.0.order_id"),
        step("missing", "get_order", "who", order_id="$who.orders.99.order_id"),
    ]
    desk.model.will_call("plan", steps=steps)
    await desk.asks(f"newest order of {EMAIL}")
    plan, customer, order = (each["result"] for each in results(desk))
    assert plan["steps"] == ["1: succeeded", "2: succeeded", "3: failed"]
    assert order["order_id"] == customer["orders"][0]["order_id"]


class Unsure:
    guided = True

    async def start(self): ...
    async def close(self): ...

    async def reply(self, prompt):
        said = prompt.messages[-1].text
        choices = [Choice("The mug", "the mug for [EMAIL_1]"), Choice("The lamp", "the lamp")]
        return Reply("Which one?", choices=choices) if "which" in said else Reply(f"Heard {said}")


async def test_a_choice_is_said_once_by_clicking_it(desk, bots):
    await bots.stop()
    await bots.start(model=Unsure())
    thread = await desk.asks(f"which for {EMAIL}")
    (question,) = thread.replies
    value = question.buttons["choice_0"]["value"]
    for user in (AGENT, AGENT, COLLEAGUE):
        await desk.slack.click(user, question, "choice_0", value=value)
    await desk.settled()
    assert question.buttons == {}
    assert [reply.text for reply in thread.replies[1:]] == [f"Heard the mug for {EMAIL}"]
