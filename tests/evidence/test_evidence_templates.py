"""The local model answers from templates and gets no second try, so the check must never stop one."""

from bot.guided.questions import Question
from bot.guided.wording import abilities, customer_text, order_text, shipment_text
from bot.locale import CHINESE
from tests.evidence.evidence_scenes import NOW, dated_shop, set_up
from tools import TOOLS, Failed
from tools.lookups.views import CustomerView, OrderView, ShipmentView
from tools.shops.sample import sample_shop

WORDED = (
    ("get_order", OrderView, order_text),
    ("track_shipment", ShipmentView, shipment_text),
)


async def at_the_start_of_a_thread(tmp_path, data):
    scene = await set_up("hello", tmp_path)
    scene.shop.import_data(data, replace=True)
    return scene


async def answer(scene, tool, view, worded, **arguments):
    scene.seen.clear()
    scene.says(f"look up {arguments.get('order_id', 'this customer')}")
    await scene.calls(tool, **arguments)
    return worded(view.model_validate(scene.last_result["result"]))


async def test_every_order_parcel_and_customer_of_both_shops_can_be_shown(tmp_path):
    stopped = []
    for data in (sample_shop(NOW.date()), dated_shop()):
        scene = await at_the_start_of_a_thread(tmp_path, data)
        look_ups = [(*each, {"order_id": order_id}) for order_id in data["orders"] for each in WORDED]
        look_ups += [
            ("get_customer", CustomerView, customer_text, {"customer": who}) for who in data["users"]
        ]
        for tool, view, worded, arguments in look_ups:
            reply = await answer(scene, tool, view, worded, **arguments)
            stopped += [(reply, why)] if (why := scene.objection(reply)) else []
    assert stopped == []


async def test_an_order_can_be_shown_after_each_kind_of_change(tmp_path):
    data = sample_shop(NOW.date())
    scene, shown, stopped = await at_the_start_of_a_thread(tmp_path, data), 0, []
    changes = ("return_items", "replace_items", "refund_items", "cancel_order", "complete_return")
    for n, (order_id, order) in enumerate(data["orders"].items()):
        tool = changes[n % len(changes)]
        possible = {"order_id": order_id, "item_ids": [order["items"][0]["item_id"]], "reason": "damaged"}
        arguments = {name: possible[name] for name in TOOLS[tool].parameters["required"]}
        scene.says(f"see to {order_id}")
        if isinstance(result := await TOOLS[tool].run(scene.context, arguments), Failed):
            await scene.gets(tool, arguments, result)
            reply = result.reason
        else:
            scene.proposal = result.value
            await scene.approves()
            reply, shown = await answer(scene, *WORDED[0], order_id=order_id), shown + 1
        stopped += [(reply, why)] if (why := scene.objection(reply)) else []
    assert shown > 5
    assert stopped == []


async def test_questions_and_refusals_pass(tmp_path):
    scene = await set_up("customer", tmp_path)
    offers = ["look up an order", "track a parcel", "return items", "cancel an order"]
    replies = [
        *(
            question.value.format(verb="cancel", fate="be replaced", deed="cancel it")
            for question in Question
        ),
        *(phrase for phrase in CHINESE if phrase.startswith("I can't") and "{" not in phrase),
        abilities(offers),
        "All right. To drop a card that is still waiting, click **Reject** on it.",
        "No card for these, as they are not pending:\n- #W1000001: delivered\n- #W1000004: processed",
        "[PERSON_1] has no pending orders.",
        "I found no such order for [PERSON_1].",
        "I prepared nothing for #W1000003.",
        "#W1000004 has the status **processed**, so it may be too late.",
        "A free replacement is for goods that were damaged, wrong or lost.",
        "The shop has no return or refund on record for it.",
        "I can only cancel all of #W1000003, which holds:",
        "No tools are switched on in this channel.",
    ]
    assert [(reply, why) for reply in replies if (why := scene.objection(reply))] == []
