"""The gold calls of τ²-bench retail's training tasks, from a Slack message through a click to the shop."""

import re

import pytest

from bot.agent.toolbox import Sources, Toolbox, own_call
from bot.privacy.detection import DetectionOptions
from bot.privacy.scanner import Scanner
from bot.privacy.scrubber import Scrubber
from bot.privacy.vault import Vault
from bot.toolbox.shop_guard import ShopGuard
from bot.toolbox.tool_runner import ToolRunner
from tests.support import tau2
from tests.support.office import AGENT, LEAD
from tools import TOOLS

PLACEHOLDERS = {
    "address": "ADDRESS",
    "postcode": "POSTCODE",
    "customer": "CUSTOMER",
    "email": "EMAIL",
    "name": "PERSON",
}


def as_staff_would(name, arguments):
    wording = {"postcode": "zip {}", "name": "the customer is {}", "address": "the new address is {}"}
    parts = [
        wording.get(key, f"{key.replace('_', ' ')} {{}}").format(value) for key, value in arguments.items()
    ]
    return f"{name.replace('_', ' ')} please; {'; '.join(parts)}"


def as_a_model_would(model, name, arguments):
    """It knows personal values only as the placeholders in the message that it was shown."""

    def step(request):
        shown = [each for each in request["messages"] if each["role"] == "user"][-1]["content"]
        hidden = {
            key: re.search(rf"\[{PLACEHOLDERS[key]}_\d+\]", shown)[0]
            for key in PLACEHOLDERS.keys() & arguments
        }
        return model.calling((name, arguments | hidden))

    return step


one_in = pytest.mark.parametrize("step", [12, pytest.param(1, marks=pytest.mark.long)], ids=["some", "all"])


@one_in
@pytest.mark.parametrize("policy", ["format = 1", '[rules]\npreset = "strict"'], ids=["defaults", "strict"])
async def test_every_task_leaves_the_shop_as_the_benchmark_says(desk, bots, shop, policy, step):
    bots.set_policy(policy)
    everything, tasks, wrong = tau2.load_shop(), tau2.load_tasks(), []
    for task, golds in list(tasks.items())[::step]:
        before = tau2.shop_for(everything, golds)
        shop.real.import_data(before, replace=True)
        shop.writes.clear()
        thread = await desk.asks("")
        for name, arguments in map(tau2.our_call, golds):
            desk.model.will(as_a_model_would(desk.model, name, arguments)).will_say("Here you are.")
            await thread.says(as_staff_would(name, arguments))
            if thread.cards and "has to say that they verified" in thread.card.all_text:
                await desk.clicks(AGENT, thread.card)
            if thread.cards and thread.card.buttons:
                await desk.clicks(LEAD, thread.card)
        if (tau2.outcome(shop.real.export_data()), len(shop.writes)) != tau2.expected_shop(before, golds):
            wrong.append(task)
        desk.model.requests.clear()
    assert (len(tasks), wrong) == (74, [])


@one_in
async def test_the_500_customers_pass_through_the_tools_without_personal_data_and_with_the_rest_intact(
    bots, shop, detector, step
):
    everything = tau2.load_shop()
    shop.real.import_data(everything, replace=True)
    scanner = Scanner(lambda: detector, DetectionOptions)
    scanner.vocabulary = frozenset(await shop.vocabulary())
    await scanner.start()
    context = ToolRunner(ShopGuard(shop, lambda: 30), None, None, bots.stores.policy, "").context("", None)

    for user in list(everything["users"].values())[::step]:
        toolbox = Toolbox(TOOLS, context, Scrubber(scanner, Vault()))

        async def shown(tool, toolbox=toolbox, **arguments):
            ((_, result),) = await toolbox.run([own_call(tool, arguments)], Sources([], str(arguments)))
            return result.text

        seen = [await shown("get_customer", customer=user["user_id"])]
        seen.append(await shown("find_customer", name=" ".join(user["name"].values())))
        personal = [user["user_id"], user["email"], *user["name"].values(), user["address"]["address1"]]
        for order in map(everything["orders"].get, user["orders"]):
            seen += [
                await shown(tool, order_id=order["order_id"]) for tool in ("track_shipment", "get_order")
            ]
            personal.append(order["address"]["address1"])
            amounts = [order["payment_history"][0]["amount"], *(item["price"] for item in order["items"])]
            needed = [
                *(f"${amount:,.2f}" for amount in amounts),
                *(item["item_id"] for item in order["items"]),
            ]
            assert [each for each in [order["order_id"], *needed] if each not in seen[-1]] == []
            assert order["order_id"] in seen[0]
        assert re.findall(rf"\b(?:{'|'.join(map(re.escape, personal))})\b", "".join(seen)) == []
    assert len(everything["users"]) == 500
