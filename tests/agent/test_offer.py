"""What a model is offered, and that providers can cache it."""

import json

import pytest

from bot.agent.offer import MOST_BYTES, offer_of
from bot.agent.plan import PLAN
from bot.agent.prompt import INSTRUCTIONS
from bot.memory.records import BotMessage, Facts, StaffMessage
from bot.models.apis.anthropic import AnthropicMessages
from bot.models.apis.chat import ChatCompletions
from bot.models.apis.responses import Responses
from bot.models.protocol import Prompt
from tests.support.office import LEAD
from tests.support.small_shop import DELIVERED, EMAIL, PENDING
from tools import TOOLS, Rules, Tool

APIS = [ChatCompletions, Responses, AnthropicMessages]


def outside(name, description):
    async def nothing(context, email: str, points: int, note: str = ""): ...

    tool = Tool(nothing, "read")
    tool.name, tool.description, tool.from_outside = f"mcp_crm_{name}", description, True
    return tool


def offer_with(count):
    tools = [outside(f"report_{n}", "Gives one of the reports on a member. " * 3) for n in range(count - 1)]
    tools.append(outside("freeze_subscription", "Pauses a member's subscription."))
    return offer_of([*TOOLS.values(), *tools], Rules(), [PLAN], INSTRUCTIONS)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("count", [1, 100])
def test_instructions_and_tools_stay_small_and_hold_every_everyday_tool(api, count):
    offer = offer_with(count)
    body = api().request(Prompt(INSTRUCTIONS, Facts(), [], offer.listed), {})
    assert len(json.dumps(body["tools"])) + len(json.dumps(INSTRUCTIONS)) < MOST_BYTES == 18_000
    assert {name for name, tool in TOOLS.items() if not tool.rare} <= {each.name for each in offer.listed}


def test_a_few_outside_tools_are_listed():
    assert sum(each.name.startswith("mcp_") for each in offer_with(3).listed) == 3


def test_one_of_many_is_hinted_at():
    offer = offer_with(100)
    assert "mcp_crm_freeze_subscription" in offer.hint("please pause her subscription")
    assert offer.hint("where is #W1?") == ""


@pytest.mark.parametrize("api", APIS)
def test_the_briefing_follows_the_history_and_staff_have_the_last_word(api):
    messages = [StaffMessage(text="first"), BotMessage(text="answer"), StaffMessage(text="second")]
    sent = json.dumps(api().request(Prompt("fixed", Facts(), messages, [], briefing="varies"), {}))
    assert sent.count("varies") == 1
    assert sent.index("answer") < sent.index("varies") < sent.index("second")


@pytest.mark.parametrize("api", [ChatCompletions, Responses])
def test_the_fixed_part_ends_in_a_breakpoint_where_a_model_needs_and_takes_one(api):
    api, prompt = api(), Prompt("fixed", Facts(), [StaffMessage(text="hi")], [])

    def is_marked(model):
        return "prompt_cache_breakpoint" in json.dumps(api.request(prompt, {"model": model}))

    models = ["gpt-5.6", "openai/gpt-6-mini", "gpt-5.5", "gpt-4o", "gpt-35-turbo", "gpt-oss-120b"]
    assert list(filter(is_marked, models)) == models[:2]
    api.learn("Unknown parameter: prompt_cache_breakpoint", {})
    assert not is_marked("gpt-5.6")


async def test_every_turn_of_a_channel_opens_with_the_same_bytes_and_nothing_that_is_off(desk, bots):
    bots.set_policy(
        '[rules]\npreset = "strict"\n[tools]\napprovers_only = ["cancel_order"]\noff = ["recall"]'
    )
    desk.model.will_propose("cancel_order", order_id=PENDING, reason="no longer needed")
    thread = await desk.asks(f"cancel {PENDING}")
    assert not thread.cards
    assert "only approvers" in thread.replies[-1].all_text
    desk.model.will_propose("refund_amount", order_id=PENDING, reason="late", amount=5)
    await thread.says("then refund $5")
    assert "rule states.refund_amount" in thread.replies[-1].all_text
    await thread.says(f"draft a reply about {DELIVERED}")
    await desk.asks(f"what is in {DELIVERED}?", user=LEAD)

    assert len({json.dumps([each["messages"][0], each["tools"]]) for each in desk.model.requests}) == 1
    offered = {each["function"]["name"]: each["function"] for each in desk.model.requests[0]["tools"]}
    assert not offered.keys() & {"refund_amount", "create_discount_code", "search_knowledge", "recall"}
    reason = offered["cancel_order"]["parameters"]["properties"]["reason"]
    assert reason["enum"] == ["no longer needed", "ordered by mistake"]


async def test_an_unlisted_tool_is_found_and_makes_its_card(desk, monkeypatch):
    monkeypatch.setattr("bot.agent.offer.MOST_BYTES", 0)
    desk.model.will_call("find_tools", query="discount code")
    arguments = {"customer": "[EMAIL_1]", "reason": "late", "amount": 5}
    desk.model.will(
        desk.model.calling(("use_tool", {"name": "create_discount_code", "arguments": arguments}))
    )
    desk.model.will_say("")
    thread = await desk.asks(f"give {EMAIL} a $5 code")
    assert '"name":"create_discount_code"' in desk.model.requests[1]["messages"][-1]["content"]
    assert "discount code for $5.00" in thread.card.all_text


async def test_a_draft_is_one_however_it_was_asked_for(desk, bots):
    bots.set_policy('[agent]\nsignature = "The Shop"')
    desk.model.will_say("DRAFT: Hola, su pedido fue entregado.")
    thread = await desk.asks(f"¿qué le contesto sobre {DELIVERED}?")
    assert "Hola, su pedido fue entregado.\n\nThe Shop" in thread.replies[-1].all_text
    assert "DRAFT" not in thread.replies[-1].all_text
