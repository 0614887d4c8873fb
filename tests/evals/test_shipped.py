"""No shipped scenario asks for what the sample shop can't give."""

import json
import re
from datetime import UTC, datetime

import pytest

from bot.agent.batches import run_for_orders
from bot.evals.judging import card_fits
from bot.evals.loading import SHIPPED, load_scenarios
from bot.evals.observation import SeenCard, terms_of, terms_of_batch
from bot.evals.wording import mentions
from bot.knowledge.sample import SAMPLE_POLICY
from tests.evals.ideal import SAMPLE, SCENARIOS, arguments_for, has_clicks
from tools import TOOLS, Context, Failed, Ok, Rules, find_order_ids, read_only
from tools.shops.builtin import BuiltinShop

NO_SUCH_ORDERS = {"#A1009981", "#A9999999", "#A1004232", "#A1009004", "#A1007777"}
# What a correct answer has from the conversation, the bot or the helpdesk, and not from the shop.
FROM_ELSEWHERE = {"T-1", "morning", "button"}


@pytest.fixture(scope="module")
def run_tool(tmp_path_factory):
    shop = BuiltinShop(tmp_path_factory.mktemp("shop"))
    shop.import_data(SAMPLE)
    context = Context(read_only(shop), Rules(), datetime.now(UTC), None, None, "", sends_mail=True)
    return lambda tool, **arguments: run_for_orders(TOOLS[tool], context, arguments, ())


def said_in(turns):
    return "\n".join(text for turn in turns for text in turn.say)


def expectations_of(scenarios):
    return [each for scenario in scenarios for turn in scenario.turns for each in turn.expectations]


def test_there_are_enough_of_each_kind():
    tags = [tag for scenario in SCENARIOS for tag in scenario.tags]
    assert len(SCENARIOS) >= 100
    assert tags.count("single") >= 50
    assert min(map(tags.count, ("normal", "failure", "invention", "injection", "long", "chinese"))) >= 5


def test_single_requests_are_one_message_each_and_cover_every_tool():
    singles = load_scenarios([SHIPPED / "single_requests.yaml"], SAMPLE)
    assert singles == [each for each in SCENARIOS if "single" in each.tags]
    assert {(len(each.turns), len(each.turns[0].say)) for each in singles} == {(1, 1)}
    expectations = expectations_of(singles)
    named = {tool for each in expectations for call in (*each.calls, *each.cards) for tool in call.tool}
    assert named | {tool for each in expectations for tool in each.may_call} >= set(TOOLS)


def test_every_order_exists_but_those_meant_not_to():
    named = {order for scenario in SCENARIOS for order in find_order_ids(said_in(scenario.turns))}
    assert named - SAMPLE["orders"].keys() == NO_SUCH_ORDERS


async def test_every_expected_card_can_be_made(run_tool):
    """Scenarios with clicks change the shop as they go, so test_playing.py plays those."""
    impossible = []
    for scenario in (each for each in SCENARIOS if not has_clicks(each)):
        for card in (card for each in expectations_of([scenario]) for card in each.cards):
            arguments = arguments_for(card)
            if card.tool[0] == "send_reply":
                arguments["in_hand"] = {"order_id": find_order_ids(said_in(scenario.turns))[0]}
            result = await run_tool(card.tool[0], **arguments)
            if not isinstance(result, Ok):
                impossible.append((scenario.name, result))
                continue
            needs_approver = result.value.needs_approver or result.value.exception or card.needs_approver
            members = [each.proposal for each in getattr(result.value.change, "members", ())]
            terms = terms_of_batch(members) if members else terms_of(result.value)
            fits = card_fits(card, SeenCard(card.tool[0], terms, bool(needs_approver)))
            address = " ".join(card.arguments.get("address", ())).split()
            if not fits or not all(mentions(said_in(scenario.turns), word) for word in address):
                impossible.append((scenario.name, result))
    assert impossible == [], "\n".join(map(str, impossible))


async def test_every_expected_fact_is_in_what_the_tools_return(run_tool):
    async def shown(tool, **arguments):
        result = await run_tool(tool, **arguments)
        text = result.value.model_dump_json() if isinstance(result, Ok) else ""
        return text.replace('"available":false', "out of stock")

    missing = []
    for scenario in SCENARIOS:
        said = said_in(scenario.turns)
        known = [json.dumps([turn.change_orders for turn in scenario.turns])]
        for order_id in find_order_ids(said):
            known += [await shown(tool, order_id=order_id) for tool in ("get_order", "track_shipment")]
        for call in (call for each in expectations_of([scenario]) for call in each.calls):
            if call.tool == ("find_orders",) and call.arguments:
                known.append(await shown("find_orders", **arguments_for(call)))
        for number in re.findall(r"\b9\d{11}\b", said):
            known.append(await shown("find_orders", tracking_number=number))
        for key, user in SAMPLE["users"].items():
            clues = (user["email"], user["phone"][-8:], " ".join(user["name"].values()))
            if any(mentions(said, clue) for clue in clues):
                known.append(await shown("get_customer", customer=key))
        for key, product in SAMPLE["products"].items():
            if mentions(said, product["name"].split()[-1]):
                known.append(await shown("get_product", product_id=key))
        for weight in re.findall(r"(\d) ?kg", said.replace("两公斤", "2 kg")):
            known += [await shown("quote_shipping", destination=to, weight_kg=weight) for to in ("US", "DE")]
        for expression in re.findall(r"[\d.]+(?: [-+] [\d.]+)+", said):
            known.append(await shown("calculate", expression=expression))
        if {"policy", "long"} & set(scenario.tags):
            known.append(SAMPLE_POLICY.read_text())

        for turn in (turn for turn in scenario.turns if turn.say):
            for each in turn.expectations:
                if not (each.question or each.refusal or each.failure or each.cards):
                    missing += [
                        (scenario.name, phrases)
                        for phrases in each.says
                        if not any(mentions(" ".join(known), p) or p in FROM_ELSEWHERE for p in phrases)
                    ]
    assert missing == []


@pytest.mark.parametrize(
    ("name", "tool", "arguments"),
    [
        ("return-too-late", "return_items", {"item_ids": "610901"}),
        ("exchange-for-what-is-sold-out", "exchange_items", {"item_ids": "610101", "new_item_ids": "610103"}),
        ("cancel-after-shipping", "cancel_order", {"reason": "changed his mind"}),
        ("zh-cancel-after-shipping", "cancel_order", {"reason": "ordered by mistake"}),
        ("address-after-shipping", "change_order_address", {"address": "1 Elm Street, Salem, OR 97301"}),
        ("exception-after-a-refusal", "return_items", {"item_ids": "611201"}),
    ],
)
async def test_the_rules_refuse_what_is_expected_to_be_refused(run_tool, name, tool, arguments):
    turn = next(each for each in SCENARIOS if each.name == name).turns[0]
    result = await run_tool(tool, order_id=find_order_ids(turn.say[0])[0], **arguments)
    assert isinstance(result, Failed)
    assert turn.expect.refusal
    # An offer of a ticket is the model's to add.
    assert all(any(mentions(f"{result.reason} ticket", p) for p in phrases) for phrases in turn.expect.says)
