"""What a connector declares, and the operator's read-only setting."""

from dataclasses import replace

from tests.support.office import LEAD
from tests.support.small_shop import DELIVERED, HEADPHONES, PENDING

CANCEL = {"order_id": PENDING, "reason": "no longer needed"}


def labels(message):
    return " ".join(button["text"]["text"] for button in message.all_buttons)


async def test_only_what_the_connector_declares_is_offered(desk, shop, bots):
    assert "Return" in labels((await desk.asks(DELIVERED)).replies[-1])
    shop.real.abilities = replace(shop.real.abilities, changes=frozenset({"cancel_order"}))
    await bots.restart()
    assert "Return" not in labels((await desk.asks(DELIVERED)).replies[-1])

    desk.model.will_call("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    desk.model.will_say("I can't do that here.")
    thread = await desk.asks(f"return the headphones from {DELIVERED}")
    assert "return_items" not in {tool["function"]["name"] for tool in desk.model.requests[0]["tools"]}
    assert thread.cards == []


async def test_read_only_looks_things_up_and_changes_nothing(desk, shop, bots):
    waiting = await desk.proposes("cancel_order", "cancel it, no longer needed", **CANCEL)
    await bots.restart(COUNTERSIGN_READ_ONLY="true")

    await desk.clicks(LEAD, waiting.card)
    assert "read-only" in waiting.card.all_text

    desk.model.will_call("cancel_order", **CANCEL)
    desk.model.will_say("I am set to read-only.")
    assert (await desk.asks(f"cancel {PENDING}, no longer needed")).cards == []
    assert "COUNTERSIGN_READ_ONLY" in desk.model.requests[-1]["messages"][-1]["content"]

    order_card = (await desk.asks(PENDING)).replies[-1]
    assert "pending" in order_card.all_text.lower() and "Cancel" not in labels(order_card)
    assert shop.real.receipts() == []
