import pytest

from bot.memory.records import Constraint, Facts, Note
from tests.support.guided import ScriptedEngine, Thread, run_tool, scripted_model

GADGETS, CLOTHES, KETTLE = "#W1000001", "#W2000001", "#W3000001"


@pytest.fixture
def thread():
    engine = ScriptedEngine("return", {"earbuds": "Headphones", "coat": "Fleece Jacket"})
    return Thread(scripted_model(engine))


def returned(thread):
    ((tool, arguments),) = thread.writes
    assert tool == "return_items"
    return " ".join(sorted(arguments["item_ids"]))


@pytest.mark.parametrize(
    ("order", "message", "items"),
    [
        (GADGETS, "return the headphones", "headphones"),
        (GADGETS, "return the headphone and the watch", "headphones watch"),
        (GADGETS, "return headphones, vacuum & keyboard", "headphones keyboard vacuum"),
        (GADGETS, "return the hedphones", "headphones"),
        (GADGETS, "return the earbuds", "headphones"),
        (GADGETS, "return the hoover and the smartwatch", "vacuum watch"),
        (GADGETS, "return everything", "headphones keyboard vacuum watch"),
        (GADGETS, f"return all of {GADGETS} but the watch", "headphones keyboard vacuum"),
        (GADGETS, "return the whole order", "headphones keyboard vacuum watch"),
        (GADGETS, "return all items except the watch and the vacuum", "headphones keyboard"),
        (GADGETS, "return everything but the watch", "headphones keyboard vacuum"),
        (GADGETS, "keep the headphones, return the vacuum", "vacuum"),
        (GADGETS, "keep the headphones return the vacuum", "vacuum"),
        (GADGETS, "return the vacuum but she's keeping the headphones", "vacuum"),
        (GADGETS, "she keeps the watch and the keyboard, return the rest", "headphones vacuum"),
        (GADGETS, "return the vacuum, not the watch", "vacuum"),
        (GADGETS, "return the vacuum not the watch", "vacuum"),
        (GADGETS, "don't return the watch, return the keyboard", "keyboard"),
        (GADGETS, "the watch is fine but the vacuum is broken, please return it", "vacuum"),
        (GADGETS, "the vacuum is broken, start a return", "vacuum"),
        (GADGETS, "return the headphones, they don't pair with her watch", "headphones"),
        (GADGETS, "return the headphones because the watch has its own speaker", "headphones"),
        (GADGETS, "return the headphones, wrong colour", "headphones"),
        (GADGETS, "return the headphones, the sound is awful", "headphones"),
        (GADGETS, "she doesn't like the watch and wants to return it", "watch"),
        (GADGETS, "she loves the watch. Return the keyboard", "keyboard"),
        (GADGETS, "[PERSON_1] wants to send the keyboard back", "keyboard"),
        (GADGETS, "把耳机和手表退了", "headphones watch"),
        (CLOTHES, "return the blue T-shirt", "blue-shirt"),
        (CLOTHES, "return the tshirt in size L", "red-shirt"),
        (CLOTHES, "return both T-shirts", "blue-shirt red-shirt"),
        (CLOTHES, "return the shirts", "blue-shirt red-shirt"),
        (CLOTHES, "return one of the three mugs", "mug"),
        (CLOTHES, "return 2 mugs and the coat", "jacket mug mug"),
        (CLOTHES, "return the mugs", "mug mug mug"),
        (KETTLE, "return it", "kettle"),
    ],
)
async def test_items_are_picked_from_the_words(thread, order, message, items):
    assert await thread.says(order, message) == ""
    assert returned(thread) == items


@pytest.mark.parametrize(
    ("order", "message", "answer", "items"),
    [
        (GADGETS, "start a return", "the watch", "watch"),
        (GADGETS, "start a return", "all of them", "headphones keyboard vacuum watch"),
        (GADGETS, "return the toaster", "sorry, the vacuum", "vacuum"),
        (GADGETS, "return the watch and the toaster", "just the watch", "watch"),
        (CLOTHES, "return the green T-shirt", "the blue shirt", "blue-shirt"),
        (CLOTHES, "return the electric kettle", "I meant the toothbrush", "toothbrush"),
        (KETTLE, "return the toaster", "the kettle", "kettle"),
    ],
)
async def test_it_asks_rather_than_guesses_and_understands_the_answer(thread, order, message, answer, items):
    assert "should go back?" in await thread.says(order, message)
    assert thread.writes == []
    assert await thread.says(answer) == ""
    assert returned(thread) == items


@pytest.mark.parametrize(
    ("message", "ticked"),
    [
        ("return one of the two T-shirts", []),
        ("return the shirt that is too large", []),
        ("return the cheaper shirt", []),
        ("keep the red shirt, return the other shirt", []),
        ("return the T-shirt and the jacket", ["jacket"]),
        ("return the mug", ["mug"]),
        ("return five mugs", ["mug"]),
    ],
)
async def test_an_unclear_item_or_quantity_is_left_to_the_form(thread, message, ticked):
    await thread.says(CLOTHES, message)
    assert thread.writes == []
    assert thread.forms == {f"return_items {CLOTHES}": {"item_ids": ticked}}


async def test_several_questions_add_up_to_one_card(thread):
    await thread.says("start a return", CLOTHES, "two mugs and the red shirt")
    assert returned(thread) == "mug mug red-shirt"


@pytest.mark.parametrize(
    ("correction", "items"),
    [
        ("actually the watch too", "headphones vacuum watch"),
        ("and the keyboard", "headphones keyboard vacuum"),
        ("return the watch", "headphones vacuum watch"),
        ("only the vacuum", "vacuum"),
        ("sorry, I meant the watch", "watch"),
        ("she's keeping the vacuum", "headphones"),
        ("the watch instead of the vacuum", "headphones watch"),
    ],
)
async def test_a_correction_starts_from_the_waiting_card(thread, correction, items):
    await thread.says(f"return the headphones and the vacuum from {GADGETS}", correction)
    assert returned(thread) == items


@pytest.mark.parametrize("remark", ["just a sec", "ok, I'll also tell her", "actually I'll ask my lead"])
async def test_chatter_under_a_card_makes_no_new_card(thread, remark):
    await thread.says(f"return the headphones from {GADGETS}")
    thread.model._engine.choice = "thanks"
    assert await thread.says(remark)
    assert thread.writes == []


@pytest.mark.parametrize(("executed", "message"), [(True, "the watch too"), (False, "return the watch")])
async def test_a_decided_card_is_not_added_to(thread, executed, message):
    await thread.says(f"return the headphones from {GADGETS}")
    thread.messages.append(Note(text="The card was decided.", executed=executed))
    await thread.says(message)
    assert returned(thread) == "watch"


async def test_another_orders_card_is_not_added_to(thread):
    await thread.says(f"return the headphones from {GADGETS}", f"also return the jacket from {CLOTHES}")
    assert returned(thread) == "jacket"


async def test_the_refund_goes_where_staff_say(thread):
    await thread.says(f"return the watch from {GADGETS}", "as store credit please")
    assert returned(thread) == "watch"
    assert thread.writes[0][1]["payment_method_id"] == "gift"


async def test_a_destination_that_the_order_lacks_is_left_to_the_form(thread):
    assert "where you asked" in await thread.says(f"return the watch from {GADGETS} to PayPal")
    assert (thread.writes, thread.forms) == ([], {f"return_items {GADGETS}": {"item_ids": ["watch"]}})


async def test_a_standing_instruction_overrides_the_default_destination(thread):
    thread.facts = Facts(constraints=[Constraint(text="never refund to the gift card", source="1")])
    await thread.says(f"return {KETTLE}")
    assert thread.writes[0][1]["payment_method_id"] == "visa"


async def test_a_refused_return_can_be_asked_for_as_an_exception(thread):
    def past_the_window(name, arguments):
        if name == "return_items" and not arguments.get("exception"):
            return {"status": "failed", "reason": "The return window has closed."}
        return run_tool(name, arguments)

    thread.run = past_the_window
    assert await thread.says(f"return the watch from {GADGETS}") == "The return window has closed."
    assert await thread.says("it's 3 days past the window, can we take it anyway?") == ""
    assert returned(thread) == "watch"


async def test_a_gift_is_marked_as_one(thread):
    await thread.says(f"return the watch from {GADGETS}, it was a gift, she wants credit")
    assert thread.writes[0][1] == {"order_id": GADGETS, "item_ids": ["watch"], "gift": True}


@pytest.mark.parametrize(
    ("messages", "item_ids", "reason"),
    [
        ([f"The watch in {GADGETS} arrived smashed, send another"], ["watch"], "arrived smashed"),
        ([f"replace one mug on {CLOTHES}", "the handle came off"], ["mug"], "the handle came off"),
    ],
)
async def test_a_replacement_needs_an_item_and_a_fault(thread, messages, item_ids, reason):
    await thread.says(*messages)
    ((tool, arguments),) = thread.writes
    assert (tool, arguments["item_ids"], arguments["reason"]) == ("replace_items", item_ids, reason)
