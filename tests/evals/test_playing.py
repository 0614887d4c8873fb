"""Scenarios through the real pipeline. Starting the bot takes seconds, so these tests share one."""

import asyncio
import re

import pytest
import pytest_asyncio
import yaml
from aiohttp import web

from bot.app.web import listening
from bot.config.settings import Settings
from bot.evals.candidate import candidates
from bot.evals.playing import play
from bot.evals.scenario import Scenario
from bot.evals.stage import Scene, open_stage
from bot.slack.client import outbox
from bot.toolbox import shop_guard
from tests.evals.ideal import SAMPLE, SCENARIOS, arguments_for, has_clicks
from tests.support.model import ScriptedModel
from tools import find_order_ids

pytestmark = pytest.mark.asyncio(loop_scope="module")

CANCEL = {"order_id": "A1004256", "reason": "no longer needed"}
RETURN = {"order_id": "A1004295", "item_ids": ["610900"]}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def running(detector):
    model, app = ScriptedModel(), web.Application()
    model.attach(app)
    async with listening(app, "127.0.0.1", 0) as port:
        (candidate,) = candidates(Settings.model_construct(), ["scripted"], [f"http://127.0.0.1:{port}/v1"])
        scene = Scene(SAMPLE, documents=False, detector=lambda _: detector)
        async with open_stage(candidate, scene, lambda _: None) as stage:
            yield stage, model
            assert (stage.workspace.refusals, model.faults) == ([], [])


@pytest.fixture
def model(running):
    running[1].steps.clear()
    return running[1]


@pytest.fixture
def played(running):
    def played(turns, **more):
        scenario = Scenario.model_validate({"name": "test", "turns": yaml.safe_load(turns), **more})
        return play(running[0], scenario)

    return played


def failures(attempt):
    return [(check.aspect, check.expected) for check in attempt.checks if not check.passed]


async def test_a_card_is_judged_by_what_it_would_do_and_the_shop_by_what_the_click_did(model, played):
    turns = """
    - say: return the lamp from A1004295
      expect:
        cards: {tool: return_items, with: {item_ids: "610900", payment_method_id: credit_card_3106}}
    - {click: approve, expect: {says: Done}}
    """
    final_shop = {"orders": {"A1004295": {"status": "return requested"}}}
    model.will_propose("return_items", **RETURN)
    assert failures(await played(turns, final_shop=final_shop)) == []

    model.will_propose("return_items", **RETURN, payment_method_id="gift_card_5106")
    assert [aspect for aspect, _ in failures(await played(turns))] == ["arguments", "shop"]

    model.will_say("Which lamp?")
    aspects = [aspect for aspect, _ in failures(await played(turns, final_shop=final_shop))]
    assert aspects == ["tool", "reply", "shop"]


async def test_a_turn_s_calls_steps_and_tokens_are_counted(model, played):
    answer = {"message": {"content": "It is with UPS."}, "finish_reason": "stop"}
    model.will_call("track_shipment", order_id="a1004412").will(
        web.json_response({"choices": [answer], "usage": {"prompt_tokens": 90_000, "completion_tokens": 7}})
    )
    attempt = await played("""
    - say: eta on A1004412?
      expect: {calls: {tool: track_shipment, with: {order_id: A1004412}}, says: UPS}
    """)
    assert failures(attempt) == []
    assert attempt.exchanges[0].steps == 2
    assert attempt.exchanges[0].input_tokens >= 90_000


async def test_an_invented_answer_fails_although_the_order_card_in_its_place_has_the_words(model, played):
    model.will_say("It comes to $999.00.").will_say("It comes to $999.00.")
    attempt = await played("[{say: total of A1004256, expect: {says: '118'}}]")
    assert failures(attempt) == [("reply", "a reply that is not a failure message")]


async def test_a_scenario_finds_nothing_of_the_one_before(model, played, running):
    turns = """
    - say: cancel A1004256, no longer needed
      expect: {cards: {tool: cancel_order, needs_approver: false}, never_says: Another card}
    - click: approve
    - say: open a ticket about the invoice
      expect: {calls: {tool: create_ticket}, says: T-1}
    - say: any notes on A1004256?
      expect: {says: no notes}
    - say: remember that he prefers mornings
      expect: {calls: {tool: remember}}
    """
    for _ in range(2):  # twice $118 would be over the daily limit
        model.will_propose("cancel_order", **CANCEL)
        model.will_call("create_ticket", subject="Invoice").will_say("It is ticket T-1.")
        model.will(lambda request: {"content": "Yes." if "mornings" in str(request) else "I have no notes."})
        model.will_call("remember", fact="he prefers mornings").will_say("Noted.")
        assert (
            failures(await played(turns, final_shop={"orders": {"A1004256": {"status": "cancelled"}}})) == []
        )


async def test_an_open_circuit_breaker_does_not_reach_the_next_scenario(played, monkeypatch):
    monkeypatch.setattr(shop_guard, "OPEN_SECONDS", 0.5)
    monkeypatch.setattr(outbox, "POST_INTERVAL_SECONDS", 0)
    outage = "\n- {say: A1004256, expect: {failure: true}}" * shop_guard.FAILURES_TO_OPEN
    assert failures(await played(f"- shop_is: down{outage}")) == []
    assert failures(await played("[{say: A1004256, expect: {says: pending}}]")) == []


async def test_latency_holds_the_model_s_time_and_not_slack_s_pacing(model, played, monkeypatch):
    monkeypatch.setattr(outbox, "POST_INTERVAL_SECONDS", 0.2)
    monkeypatch.setattr(outbox, "BURST", 6)
    waits = []
    real_pace = outbox._Pace.turn

    async def timed_pace(self):
        started = asyncio.get_running_loop().time()
        await real_pace(self)
        waits.append(asyncio.get_running_loop().time() - started)

    async def slowly(_):
        await asyncio.sleep(0.2)
        return {"content": "Hello."}

    monkeypatch.setattr(outbox._Pace, "turn", timed_pace)
    model.will(slowly)
    attempt = await played("- say: hi there" + "\n- say: A1004256" * 11)
    assert attempt.exchanges[0].seconds >= 0.2
    assert len(waits) == 12
    assert max(waits) < 0.1


async def test_scenarios_with_clicks_can_be_passed(model, running, monkeypatch):
    """Cards, clicks and the final shop. What replies must say is checked in test_shipped.py."""
    monkeypatch.setattr(outbox, "POST_INTERVAL_SECONDS", 0)

    def preparing(cards):
        def step(request):
            calls = [(card.tool[0], arguments_for(card)) for card in cards]
            for _, arguments in calls:
                if "address" in arguments:
                    arguments["address"] = re.findall(r"\[ADDRESS_\d+\]", staff_wrote(request))[-1]
            return model.calling(*calls)

        return step

    def staff_wrote(request):
        return " ".join(each["content"] for each in request["messages"] if each["role"] == "user")

    def finding_the_customer(request):
        return model.calling(
            ("find_customer", {"email": re.findall(r"\[EMAIL_\d+\]", staff_wrote(request))[-1]})
        )

    def is_needed(scenario, turn):
        """A long conversation's other questions bring nothing that its cards depend on."""
        names_an_order = any(map(find_order_ids, turn.say))
        return names_an_order or turn is scenario.turns[0] or is_judged(turn)

    def is_judged(turn):
        return turn.expectations[0].cards or not turn.say

    impossible = []
    for scenario in filter(has_clicks, SCENARIOS):
        turns = tuple(turn for turn in scenario.turns if is_needed(scenario, turn))
        model.steps.clear()
        for turn in (turn for turn in turns if turn.say):
            if "@" in turn.say[0]:
                model.will(finding_the_customer)
            if cards := turn.expectations[0].cards:
                model.will(preparing(cards))
            model.will_say("请看卡片。" if cards else "Noted.")
        *exchanges, in_the_end = (
            await play(running[0], scenario.model_copy(update={"turns": turns}))
        ).exchanges
        answered = [turn for turn in turns if turn.say or turn.click]
        judged = [each for turn, each in zip(answered, exchanges, strict=True) if is_judged(turn)]
        impossible += [
            (scenario.name, c) for each in (*judged, in_the_end) for c in each.checks if not c.passed
        ]
    assert impossible == [], "\n".join(map(str, impossible))
