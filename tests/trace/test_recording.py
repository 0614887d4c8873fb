"""What the running bot writes down, and that it works on when it can't."""

import json
import re

import pytest
from redis.exceptions import ConnectionError as RedisConnectionError

from bot.agent import tracing
from bot.agent.turn import Turn
from bot.approvals.audit_report import Selection, rows
from bot.conversation import report
from bot.storage.clients import is_cluster
from bot.trace.store import TraceStore
from tests.support.office import AGENT, COLLEAGUE, GUEST, LEAD, SUPPORT
from tests.support.small_shop import DELIVERED, EMAIL, HEADPHONES, LAMP, MUG, OLD, OTHERS, PERSONAL


def names(trace):
    return [f"{step.kind} {step.name}" for step in trace.steps]


def in_order(wanted, found):
    rest = iter(found)
    return all(each in rest for each in wanted)


async def returning(desk, item=MUG):
    return await desk.proposes("return_items", f"return it for {EMAIL}", order_id=DELIVERED, item_ids=[item])


async def test_a_turn_and_its_click_tell_the_whole_story_under_the_ids_of_logs_and_audit(
    desk, bots, latest, capsys
):
    bots.set_policy("[models.prices.scripted]\ninput = 1\noutput = 2")
    await bots.restart()
    calling = desk.model.calling(("return_items", {"order_id": DELIVERED, "item_ids": [MUG]}))
    desk.model.will(calling | {"reasoning_content": "Ingrid Okafor is within the window."})
    desk.model.will_say("I refunded $999.00.").will_say("")
    thread = await desk.asks(f"return the mug of {DELIVERED} for {EMAIL}")
    await desk.clicks(AGENT, thread.card)

    turn, click = await latest(), await latest("click")
    story = ["memory read conversation", "tool get_order", "model scripted", "tool return_items"]
    story += [
        "rule return_items",
        "evidence reply",
        "job end",
        "memory write conversation",
        "approval proposed",
    ]
    assert in_order(story, names(turn))
    assert turn.input == f"return the mug of {DELIVERED} for [EMAIL_1]"
    assert (turn.user, turn.channel, turn.status, turn.ended) == (
        AGENT,
        SUPPORT,
        "answered",
        "A card waits for a click.",
    )
    assert turn.model == "scripted" and turn.prompt_version and turn.cost > 0
    first_call = next(step for step in turn.steps if step.kind == "model")
    assert first_call.data["reasoning"] == "[PERSON_1] is within the window."
    assert first_call.seconds > 0 and first_call.data["input_tokens"] > 0
    assert [step.status for step in turn.steps if step.kind == "evidence"] == ["held back", "ok"]
    assert in_order(
        ["tool return_items", "approval approved", "tool shop_write", "approval executed"], names(click)
    )
    assert (click.origin, click.conversation) == (turn.id, turn.conversation)

    audited = {row["event"]: row["trace_id"] async for row in rows(bots.stores.audit, Selection(), None)}
    assert audited == {"proposed": turn.id, "approved": click.id, "executed": click.id}
    logged = {
        json.loads(line).get("trace_id") for line in capsys.readouterr().err.splitlines() if line[:1] == "{"
    }
    assert {turn.id, click.id} <= logged


async def test_the_id_in_a_failure_message_opens_its_trace(desk, shop, traces):
    shop.down.add("get_order")
    thread = await desk.asks(f"where is {DELIVERED}?")
    trace = await traces.get(re.search(r"Trace `(\w+)`", thread.answer)[1])
    assert (trace.status, trace.ended) == ("stopped", "The shop did not answer.")


async def test_an_answer_that_slack_refused_does_not_pass_for_answered(desk, latest):
    desk.slack.refuse_next("chat.postMessage", "not_in_channel")
    await desk.asks(DELIVERED)
    trace = await latest()
    assert (trace.status, trace.ended) == ("stopped", "Slack refused the answer with not_in_channel.")


async def test_a_job_that_is_set_aside_has_one_trace_of_all_its_tries(desk, traces, monkeypatch):
    async def broken(*_):
        raise KeyError(EMAIL)

    monkeypatch.setattr(Turn, "look_ahead", broken)
    thread = await desk.asks(f"where is {DELIVERED}?")
    trace = await traces.get(re.search(r"Trace `(\w+)`", thread.answer)[1])
    assert (trace.status, trace.tries, trace.input) == ("failed", 4, f"where is {DELIVERED}?")
    assert "KeyError" in trace.model_dump_json() and EMAIL not in trace.model_dump_json()


async def test_refusals_by_a_rule_and_of_a_click_say_why(desk, latest):
    await desk.proposes("return_items", order_id=OLD, item_ids=[LAMP])
    (rule,) = [step for step in (await latest()).steps if step.kind == "rule"]
    assert rule.status == "refused" and "30" in rule.data["reason"]

    thread = await returning(desk, HEADPHONES)
    await desk.clicks(AGENT, thread.card)
    assert "Only an approver" in (await latest("click")).output


async def test_fixed_answers_and_commands_have_traces_and_talk_between_colleagues_has_none(desk, traces):
    thread = await returning(desk)
    await thread.says("she rang again", COLLEAGUE)
    await thread.says("yes")
    await desk.commands(f"/cs order {DELIVERED}")
    await desk.asks("tell me a secret", GUEST)

    refused, command, typed_yes, _ = (await traces.recent()).items
    assert (refused.user, refused.input) == (GUEST, "")
    assert (command.kind, command.input) == ("command", "/cs order")
    assert typed_yes.input == "yes" and "click" in typed_yes.output


async def test_a_thumbs_down_a_rejection_and_an_edit_land_in_the_review_list(desk, traces):
    desk.model.will_say("I could not say.")
    answered = await desk.asks("what do you think?")
    await desk.slack.click(
        LEAD, answered.replies[-1], "answer_feedback", value=f"down {(await traces.recent()).items[0].id}"
    )
    rejected = await returning(desk)
    await desk.clicks(LEAD, rejected.card, "reject")
    await desk.clicks(LEAD, rejected.whispers(LEAD)[-1], "reason")
    await desk.submits(LEAD, reason="Ingrid kept it")
    edited = await returning(desk)
    await desk.clicks(LEAD, edited.card, "edit")
    await desk.submits(LEAD, reason="Okafor says it is chipped")

    listed = (await traces.to_review()).items
    assert [[each.kind for each in item.feedback] for item in listed] == [
        ["edited"],
        ["rejected"],
        ["thumbs_down"],
    ]
    assert {item.trace.kind for item in listed} == {"message"}
    assert re.fullmatch(r"\[PERSON_\d\] kept it", listed[1].feedback[0].comment)
    everything = repr(
        [listed, *[await traces.get(each.id) for each in (await traces.recent()).items]]
    ).lower()
    assert [value for value in PERSONAL if value in everything] == []


async def test_traces_go_with_their_customer_their_conversation_and_their_message(desk, bots, traces):
    async def inputs():
        return [each.input for each in (await traces.recent()).items]

    await desk.clicks(AGENT, (await returning(desk)).card)
    await desk.commands(f"/cs order {DELIVERED}")
    others = await desk.asks(OTHERS)
    await bots.stores.erasure.erase(EMAIL, "0" * 12)
    await desk.settled()
    assert await inputs() == [OTHERS]

    slip = await others.says("a slip of the finger")
    await others.says("and after that")
    await desk.slack.delete(slip)
    await desk.settled()
    assert await inputs() == [OTHERS]

    await others.says("forget this conversation")
    assert [each.output for each in (await traces.recent()).items] == ["I have forgotten this conversation."]


async def test_a_turn_costs_one_round_trip_to_the_trace_store(desk):
    if is_cluster(desk.redis):
        pytest.skip("MONITOR watches one server")
    await desk.asks(DELIVERED)  # loads the script
    async with desk.redis.monitor() as monitor:
        await desk.asks(f"what is in {DELIVERED}?")
        await desk.redis.echo("the end")
        sent = []
        while "the end" not in (seen := await monitor.next_command())["command"]:
            sent += [seen["command"]] if seen["client_type"] != "lua" else []
    assert sum("{traces}" in each for each in sent) == 1


async def test_a_failure_to_trace_fails_neither_turn_nor_click(desk, bots, shop, monkeypatch):
    def broken(*_, **__):
        raise RedisConnectionError

    monkeypatch.setattr(TraceStore, "save", broken)
    monkeypatch.setattr(report, "Scene", broken)
    monkeypatch.setattr(tracing, "_about_order", broken)
    monkeypatch.setattr("bot.approvals.tracing.subjects.order", broken)
    bots.running[0].tracing.listeners.insert(0, broken)

    thread = await returning(desk)
    await desk.clicks(AGENT, thread.card)

    assert len(thread.cards) == len(shop.writes) == 1
    assert len(desk.model.requests) == 2
    assert (
        b'countersign_jobs_total{kind="message",status="answered"} 1'
        in await bots.running[0].tracing.metrics_page()
    )
