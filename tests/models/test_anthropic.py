"""Anthropic's Messages API: the cache, and thinking that is bound to its prefix."""

from dataclasses import replace
from decimal import Decimal

import pytest
from aiohttp import web

from bot.config.settings import Settings
from bot.memory.records import StaffMessage
from bot.models.endpoints import main_endpoint
from bot.models.protocol import ModelUnavailable
from tests.models.prompts import HELLO, LOOK_UP, PREFETCHED, after
from tests.models.stand_ins.provider import Says

THINKS = Says(calls=LOOK_UP, thinks=True)


def thinking_in(request):
    return [each["content"][0]["type"] == "thinking" for each in request["messages"][1::2]]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/messages"])
def test_anthropics_host_means_its_api(path):
    endpoint = main_endpoint(Settings(model="m", model_url=f"https://api.anthropic.com{path}"))
    assert endpoint.api == "anthropic"
    assert endpoint.url_for("anthropic") == "https://api.anthropic.com/v1/messages"


async def test_the_instructions_are_cached_apart_from_the_briefing(provider, connect):
    prompt = replace(after(HELLO, PREFETCHED, "failed"), briefing="Known: W1")
    await connect("temperatures.decide = 0.5", model_api="anthropic").reply(prompt)
    (request,) = provider.requests
    marks = [(block["text"], "cache_control" in block) for block in request["system"]]
    assert marks == [("Be brief.", True)]
    assert request["messages"][0]["content"][0]["text"].endswith("Known: W1")
    assert {"cache_control", "is_error"} <= set(request["messages"][-1]["content"][-1])


@pytest.mark.parametrize(
    "change", [{"briefing": "Known: W1"}, {"tools": []}, {"messages": [StaffMessage(text="hi")]}]
)
async def test_thinking_is_dropped_once_its_prefix_changes_and_later_thinking_kept(provider, connect, change):
    provider.will(THINKS, THINKS, THINKS)
    model = connect(model_api="anthropic")
    prompt = after(replace(HELLO, **change), await model.reply(HELLO))
    for _ in range(3):
        prompt = after(prompt, await model.reply(prompt))
    assert thinking_in(provider.requests[-1]) == [False, True, True]


async def test_a_thinking_budget_is_left_out_of_a_run_of_calls_that_code_began(provider, connect):
    model = connect(
        model_api="anthropic", model_options={"thinking": {"type": "enabled", "budget_tokens": 2000}}
    )
    provider.will(THINKS)
    await model.reply(after(after(HELLO, await model.reply(HELLO)), PREFETCHED))
    await model.reply(after(HELLO, PREFETCHED))
    assert ["thinking" in request for request in provider.requests] == [True, True, False]


async def test_writing_the_cache_has_a_price_of_its_own(provider, connect):
    usage = {"input_tokens": 100, "cache_creation_input_tokens": 1000, "output_tokens": 10}
    provider.will(web.json_response({"content": [], "stop_reason": "end_turn", "usage": usage}))
    model = connect("[prices.main]\ninput = 4\ncache_write = 5\noutput = 20", model_api="anthropic")
    usage = (await model.reply(HELLO)).usage
    assert (usage.input_tokens, usage.cost) == (1100, Decimal("0.0056"))


async def test_a_refusal_is_no_answer(provider, connect):
    provider.will(web.json_response({"content": [{"type": "text", "text": "I"}], "stop_reason": "refusal"}))
    with pytest.raises(ModelUnavailable, match="declined"):
        await connect(model_api="anthropic").reply(HELLO)
