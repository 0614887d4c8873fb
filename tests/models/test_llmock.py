"""The three clients against llmock, a stand-in that others wrote, which also grades how faults are met."""

import json

import pytest

from bot.models.protocol import ModelUnavailable
from tests.models.prompts import HELLO, after


@pytest.fixture(params=["chat", "responses", "anthropic"])
def model(request, llmock, connect):
    url = llmock.base_url("anthropic" if request.param == "anthropic" else "openai")
    return lambda **more: connect(model_api=request.param, model_url=url, **more)


@pytest.mark.parametrize("stream", [False, True])
async def test_a_call_then_an_answer(llmock, model, stream):
    llmock.call_tool("get_order", {"order_id": "W1"}).reply("It has shipped.")
    client = model(model_stream=stream)
    reply = await client.reply(HELLO)
    assert [(call.name, json.loads(call.arguments)) for call in reply.calls] == [
        ("get_order", {"order_id": "W1"})
    ]
    assert (await client.reply(after(HELLO, reply))).text == "It has shipped."


async def test_a_rate_limit_is_waited_out(llmock, model):
    llmock.rate_limit(times=2, retry_after=0.05).reply("Fine.")
    assert (await model().reply(HELLO)).text == "Fine."
    llmock.assert_resilient(strict=True)


@pytest.mark.parametrize("fault", ["disconnect", "truncate", "corrupt"])
async def test_a_broken_stream_is_asked_for_again(llmock, model, fault):
    getattr(llmock, fault)(after_chunks=3).reply("The refund is on its way to the card.", times=2)
    assert (await model().reply(HELLO)).text == "The refund is on its way to the card."
    llmock.assert_resilient(strict=True)


async def test_an_overflow_and_a_bad_key_are_named_and_not_repeated(llmock, model):
    llmock.context_overflow().fail(401)
    for cause in ("too long", "refused its key"):
        with pytest.raises(ModelUnavailable, match=cause):
            await model().reply(HELLO)
    assert len(llmock.requests) == 2
