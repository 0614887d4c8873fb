"""What holds for all three APIs."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest
from aiohttp import web

from bot.memory.records import BotMessage, Note
from bot.models.protocol import ModelUnavailable, Reply, ToolCall, Usage
from tests.models.prompts import HELLO, LOOK_UP, PREFETCHED, after
from tests.models.stand_ins.provider import APIS, Says, error, event_stream

pytestmark = pytest.mark.parametrize("api", APIS)
either_way = pytest.mark.parametrize("stream", [False, True])


@either_way
async def test_a_turn_with_calls_and_thinking_comes_to_an_answer(provider, connect, api, stream):
    model = connect(model_api=api, model_stream=stream)
    calls = (("get_order", {"to": "[ADDRESS_1] 北京"}), ("return_policy", {}))
    provider.will(Says("Looking.", calls, thinks=True), Says("It is with [PERSON_1]."))
    step = await model.reply(HELLO)
    assert (step.text, tuple((c.name, json.loads(c.arguments)) for c in step.calls)) == ("Looking.", calls)
    answer = await model.reply(after(HELLO, step))
    assert (answer.text, list(answer.calls)) == ("It is with [PERSON_1].", [])
    assert "sealed-" in str(provider.requests[1])
    assert provider.apis == [api, api]
    assert provider.requests[0].get("stream", False) is stream


@either_way
async def test_cached_input_is_priced_apart(connect, api, stream):
    prices = "[prices.main]\ninput = 2\ncached_input = 0.2\noutput = 10"
    reply = await connect(prices, model_api=api, model_stream=stream).reply(HELLO)
    assert reply.usage == Usage(
        "main", None, 1000, 50, Decimal("0.00142"), "anthropic" if api == "anthropic" else "openai"
    )


async def test_a_streams_text_is_heard_on_the_way_without_its_thinking(provider, connect, api):
    heard = []
    provider.will(Says("It is with [PERSON_1].", (("get_order", {}),), thinks=True))
    await connect(model_api=api).reply(replace(HELLO, on_text=heard.append))
    assert heard[-1] == "It is with [PERSON_1]."


@pytest.mark.parametrize("usage", [None, "lots", {"input_tokens": "many", "prompt_tokens": -1}])
async def test_tokens_are_estimated_when_the_server_gives_none(provider, connect, api, usage):
    says = Says("word " * 80)
    provider.will(lambda body: web.json_response(APIS[api].answer(says, body, 1) | {"usage": usage}))
    reply = await connect(model_api=api).reply(replace(HELLO, briefing="word " * 800))
    assert 1000 < reply.usage.input_tokens < 1200
    assert (reply.usage.output_tokens, reply.usage.cost) == (100, 0)


@pytest.mark.parametrize(
    ("stream", "flaw"), [(False, "cut_short"), (True, "cut_short"), (True, "drops_stream")]
)
async def test_the_calls_of_a_reply_that_is_not_whole_are_not_used(provider, connect, api, stream, flaw):
    provider.will(*[Says(calls=LOOK_UP, **{flaw: True})] * 3)
    with pytest.raises(ModelUnavailable, match="cut short"):
        await connect(model_api=api, model_stream=stream).reply(HELLO)


@pytest.mark.parametrize("text", ["<html>proxy</html>", "[]", "null", '{"choices": []}', '{"error": "oops"}'])
async def test_a_body_that_is_no_reply_is_a_plain_failure(provider, connect, api, text):
    tries = (web.Response(text=f"data: {text}", content_type="text/event-stream") for _ in range(3))
    provider.will(web.Response(text=text), *tries)  # a garbled stream is asked for again
    model = connect(model_api=api)
    for _ in range(2):
        with pytest.raises(ModelUnavailable, match="could not be read"):
            await model.reply(HELLO)


async def test_an_overload_in_the_middle_of_a_stream_is_retried(provider, connect, api):
    event = {
        "chat": {"error": {"code": 503}},
        "responses": {"type": "error", "code": "server_error"},
        "anthropic": {"type": "error", "error": {"type": "overloaded_error"}},
    }
    provider.will(event_stream([event[api]]))
    assert (await connect(model_api=api, model_stream=True).reply(HELLO)).text == "Fine."


async def test_history_that_code_or_another_provider_made_is_accepted(provider, connect, api):
    odd = [
        ToolCall("functions.get_order:0", "get order!", '{"order_id": '),
        ToolCall("functions.get_order:0", "get_order", '{"n": NaN}'),
        ToolCall("x" * 200, "get_order", "[]", {"extra_content": "sealed-elsewhere", "maker": "another"}),
    ]
    prompt = after(replace(HELLO, messages=[BotMessage(text="Hi."), *HELLO.messages]), PREFETCHED)
    prompt = after(after(prompt, Reply(calls=odd)), PREFETCHED, "failed")
    tail = [Note(text="Cancelled.", executed=True), BotMessage(text="One."), BotMessage(text="Two.")]
    await connect(model_api=api).reply(replace(prompt, messages=[*prompt.messages, *tail], briefing="\ud83d"))
    (request,) = provider.requests
    assert "(Card outcome) Cancelled." in str(request)
    assert "sealed-" not in str(request)


async def test_thinking_goes_only_to_the_model_that_made_it(provider, connect, api):
    provider.will(Says(calls=LOOK_UP, thinks=True), error(401, "no"))
    model = connect('fallback = "b"\nendpoints.b.model = "backup"', model_api=api)
    await model.reply(after(HELLO, await model.reply(HELLO)))
    assert provider.models == ["main", "main", "backup"]
    assert ["sealed-" in str(request) for request in provider.requests] == [False, True, False]


async def test_what_was_scrubbed_does_not_come_back_with_the_thinking(provider, connect, api):
    provider.will(Says("For ann@example.com", (("find", {"email": "ann@example.com"}),), thinks=True))
    model = connect(model_api=api)
    step = await model.reply(HELLO)
    call = replace(step.calls[0], arguments='{"email": "[EMAIL_1]"}')
    await model.reply(after(HELLO, replace(step, text="For [EMAIL_1]", calls=[call])))
    assert "sealed-" in str(provider.requests[1])
    assert "ann@" not in str(provider.requests[1])


async def test_thinking_that_is_refused_is_left_out(provider, connect, api):
    provider.will(Says(calls=LOOK_UP, thinks=True), error(400, "The signature could not be verified."))
    model = connect(model_api=api)
    assert (await model.reply(after(HELLO, await model.reply(HELLO)))).text == "Fine."
    assert ["sealed-" in str(request) for request in provider.requests] == [False, True, False]


@pytest.mark.parametrize("suffix", ["", "/", "/chat/completions"])
async def test_the_key_goes_in_the_header_that_the_api_reads(provider, connect, api, suffix):
    await connect(model_api=api, model_url=provider.url + suffix).reply(HELLO)
    sent = (provider.headers[0].get("x-api-key"), provider.headers[0].get("authorization"))
    assert sent == (("main-key", None) if api == "anthropic" else (None, "Bearer main-key"))
