"""The three clients against llmock, a stand-in that others wrote, which also grades how faults are met."""

import json
from dataclasses import replace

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
    assert len(llmock.requests) == 2
    # llmock sent the corrupt stream to its end, so it takes the second request for a new call, and warns.
    llmock.assert_resilient(strict=fault != "corrupt")


async def test_an_overflow_and_a_bad_key_are_named_and_not_repeated(llmock, model):
    llmock.context_overflow().fail(401)
    for cause in ("too long", "refused its key"):
        with pytest.raises(ModelUnavailable, match=cause):
            await model().reply(HELLO)
    assert len(llmock.requests) == 2


async def test_nothing_after_a_corrupt_piece_is_shown_on_the_way(llmock, model):
    whole, heard = "The refund is not on its way to the card yet, as the parcel is still out.", []
    llmock.corrupt(after_chunks=4).reply(whole, times=2)
    await model().reply(replace(HELLO, on_text=heard.append))
    assert heard[-1] == whole
    assert all(map(whole.startswith, heard))
