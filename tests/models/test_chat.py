"""The differences between the servers that speak Chat Completions."""

import asyncio
from dataclasses import replace

import pytest
from aiohttp import web

from bot.models import sse
from bot.models.protocol import ModelUnavailable
from tests.models.prompts import HELLO, LOOK_UP, PREFETCHED, after
from tests.models.stand_ins.provider import Says, error, event_stream


def whole(usage=None, **message):
    return web.json_response({"choices": [{"message": message}], "usage": usage})


def stream(*deltas):
    choices = [[{"delta": delta}] for delta in deltas] + [[{"delta": None, "finish_reason": "stop"}], []]
    return event_stream({"choices": each} for each in choices)


async def test_three_settings_give_a_plain_request(provider, connect):
    await connect().reply(replace(HELLO, briefing="Known: W1"))
    (request,) = provider.requests
    assert set(request) == {
        "model",
        "messages",
        "tools",
        "max_tokens",
        "stream",
        "stream_options",
    }
    assert request["messages"][0] == {"role": "system", "content": "Be brief."}
    assert request["messages"][1]["content"].endswith("Known: W1")
    assert request["max_tokens"] == 16_000


@pytest.mark.parametrize(
    "refusal",
    [(400, "Your organization must be verified to stream this model."), (422, "No SSE here"), (501, "")],
)
async def test_a_server_that_will_not_stream_is_asked_without(provider, connect, refusal):
    provider.will(error(*refusal))
    await connect().reply(HELLO)
    assert [each.get("stream") for each in provider.requests] == [True, None]


async def test_what_a_server_refuses_is_changed_for_good(provider, connect):
    provider.will(
        error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        error(400, "Function tools with reasoning_effort are not supported."),
        error(400, "Unsupported value: 'temperature'."),
        error(422, "Extra inputs are not permitted: stream_options"),
        error(400, "parameter.enable_thinking must be set to false"),
    )
    model = connect("temperatures.decide = 0.5", model_stream=True)
    await model.reply(HELLO)
    await model.reply(HELLO)
    assert len(provider.requests) == 7
    assert {
        name: value for name, value in provider.requests[-1].items() if name not in ("messages", "tools")
    } == {
        "model": "main",
        "stream": True,
        "max_completion_tokens": 16_000,
        "reasoning_effort": "none",
        "enable_thinking": False,
    }


async def test_calls_that_are_refused_together_all_mend(provider, connect):
    def fussy(body):
        return error(400, "'temperature' is not supported") if "temperature" in body else Says("Fine.")

    provider.will(*[fussy] * 10)
    model = connect(model_options={"temperature": 0.1})
    assert {reply.text for reply in await asyncio.gather(*(model.reply(HELLO) for _ in range(5)))} == {
        "Fine."
    }


async def test_calls_without_ids_or_with_object_arguments_are_taken(provider, connect):
    calls = [
        {"function": {"name": "a", "arguments": {"x": 1}}},
        {"id": "", "function": {"name": "b", "arguments": ""}},
    ]
    provider.will(whole(content="<think>hm</think> ", reasoning="hm", tool_calls=calls))
    reply = await connect().reply(HELLO)
    assert [(call.name, call.arguments) for call in reply.calls] == [("a", '{"x": 1}'), ("b", "{}")]
    assert len({call.id for call in reply.calls}) == 2
    assert reply.text == ""


@pytest.mark.parametrize("index", [{}, {"index": 0}])
async def test_streamed_calls_are_told_apart_without_a_useful_index(provider, connect, index):
    parts = [
        {"id": "1", "function": {"name": "a", "arguments": '{"to": "[ADDR'}},
        {"id": "", "function": {"arguments": 'ESS_1]"}'}},
        {"extra_content": {"sig": "s"}},
        {"id": "2", "function": {"name": "b"}},
    ]
    provider.will(stream(*({"tool_calls": [part | index]} for part in parts)))
    reply = await connect().reply(HELLO)
    assert [(c.id, c.arguments) for c in reply.calls] == [("1", '{"to": "[ADDRESS_1]"}'), ("2", "{}")]
    assert reply.calls[0].signature["extra_content"] == {"sig": "s"}


async def test_a_stream_that_ends_in_an_error_is_not_used(provider, connect):
    done = {"choices": [{"delta": {"content": "All well."}, "finish_reason": "stop"}]}
    provider.will(event_stream([done, {"error": {"message": "oops"}}]))
    with pytest.raises(ModelUnavailable, match="cut short"):
        await connect().reply(HELLO)


def test_events_may_span_lines_and_hold_any_character():
    text = ': hi\rdata: {"a":\r\ndata: "x\u2028data: y"}\n\ndata:{"b": 2}\ndata: {"c": 3}\n\ndata: [DONE]\n\n'
    assert list(sse.events(text)) == [{"a": "x\u2028data: y"}, {"b": 2}, {"c": 3}]


async def test_gemini_gets_its_stand_in_for_a_call_that_it_did_not_sign(provider, connect):
    provider.will(
        error(400, "Function call is missing a thought_signature"), Says(calls=LOOK_UP, thinks=True)
    )
    model, prompt = connect(), after(HELLO, PREFETCHED)
    await model.reply(after(prompt, await model.reply(prompt)))
    calls = [call for message in provider.requests[-1]["messages"] for call in message.get("tool_calls", ())]
    signatures = [call["extra_content"]["google"]["thought_signature"] for call in calls]
    assert signatures == ["skip_thought_signature_validator", "sealed-2"]


@pytest.mark.parametrize(
    ("complaint", "sent"),
    [
        ("The `reasoning_content` in the thinking mode must be passed back to the API.", ["", "Hm."]),
        ("property 'reasoning_content' is unsupported", [None, None]),
    ],
)
async def test_reasoning_is_replayed_as_the_server_wants_it(provider, connect, complaint, sent):
    provider.will(error(400, complaint))
    await connect().reply(after(after(HELLO, PREFETCHED), replace(PREFETCHED, reasoning="Hm.")))
    first, second = (
        [each.get("reasoning_content") for each in r["messages"][2::2]] for r in provider.requests
    )
    assert (first, second) == ([None, "Hm."], sent)


async def test_call_ids_are_renamed_for_a_server_that_refuses_them(provider, connect):
    provider.will(error(400, "Tool call id was call_by_code but must be a-z, A-Z, 0-9, with a length of 9."))
    await connect().reply(after(HELLO, PREFETCHED))
    assert [len(request["messages"][-1]["tool_call_id"]) for request in provider.requests] == [12, 9]


async def test_thinking_that_shows_only_in_the_total_counts_as_output(provider, connect):
    provider.will(whole({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 150}, content="Hi."))
    assert (await connect().reply(HELLO)).usage.output_tokens == 50
