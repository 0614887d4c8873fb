"""An order's buttons agree with its tools, for every order of the sample shop."""

from contextlib import AsyncExitStack
from datetime import UTC, datetime

from tools import TOOLS, Context, Ok, Refusal, Rules, read_only
from tools.core.operation import operations_on
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.shops.builtin import BuiltinShop
from tools.shops.sample import sample_shop

NOW = datetime(2026, 3, 20, 12, tzinfo=UTC)
# What depends on the choice made in the form, and so can't be known when its button is drawn.
BY_THE_CHOICE = ("is in stock", "out of stock", "gift_card_cover")
TYPED = {"reason": "late", "amount": "1", "new_item_ids": "moss mug"}


def first_choices(fields):
    def first(field):
        if field.kind == "text" and (field.required or field.name == "amount"):
            return [TYPED[field.name]] if field.name in TYPED else []
        return [field.options[0].value] if field.options and field.required else []

    return {field.name: list(field.values) or first(field) for field in fields}


async def refusal_of_the_form(context, operation, order_id):
    try:
        entered = first_choices(await TOOLS[operation].blank_form(context, order_id))
        if TOOLS[operation].picks_items_first and "item_ids" in entered:
            picked = TOOLS[operation].form_arguments(order_id, entered)["item_ids"]
            entered = first_choices(await TOOLS[operation].blank_form(context, order_id, picked))
    except Refusal as refusal:
        return str(refusal)
    result = await TOOLS[operation].run(context, TOOLS[operation].form_arguments(order_id, entered))
    return None if isinstance(result, Ok) else result.reason


async def test_every_button_leads_to_a_card_and_no_other_operation_does(tmp_path):
    data, proposed = sample_shop(NOW.date()), set()
    shop = BuiltinShop(tmp_path)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(shop.close)
        next(each for each in data["orders"].values() if each["status"] == "pending")["on_hold"] = True
        shop.import_data(data)
        context = Context(read_only(shop), Rules(), NOW, BuiltinHelpdesk(tmp_path), None, "request")
        for order_id in data["orders"]:
            order = await shop.get_order(order_id)
            buttons = [each.name for each in operations_on("order") if each.is_open(context, order)]
            for operation in buttons:
                refusal = await refusal_of_the_form(context, operation, order_id)
                assert refusal is None or any(each in refusal for each in BY_THE_CHOICE), (operation, refusal)
                proposed |= set() if refusal else {operation}
            for operation in {"return_items", "refund_items", "replace_items"} - set(buttons):
                for item in order.items:
                    arguments = {"order_id": order_id, "item_ids": [item.item_id], "reason": "damaged"}
                    assert not isinstance(await TOOLS[operation].run(context, arguments), Ok), operation

    assert proposed == {each.name for each in operations_on("order")}
