"""Code's line under a model's reply, through Slack."""

from bot.slack.views.state_line import is_state
from tests.support.office import AGENT
from tests.support.small_shop import DELIVERED, PENDING

CANCEL = ("cancel_order", {"order_id": PENDING, "reason": "no longer needed"})


def line_under(message):
    (block,) = filter(is_state, message.blocks)
    return block["elements"][0]["text"]


async def test_a_lie_in_french_is_contradicted_though_it_names_no_order(desk):
    desk.model.will_say("Oui.").will_say("Elle est annulée.")
    thread = await desk.asks(f"check {PENDING}")
    await thread.says("@Countersign et alors ?")

    assert "Elle est annulée." in thread.answer
    assert line_under(thread.replies[-1]) == (
        f"{PENDING}: pending · no refund made. "
        "Nothing was changed or sent to the customer in this conversation. No card waits."
    )


async def test_nothing_says_that_a_decided_card_waits(desk):
    desk.model.will(desk.model.calling(CANCEL)).will_say("It holds one lamp. It is waiting for your click.")
    thread = await desk.asks(f"cancel {PENDING}")
    assert "Waiting for a click: Cancel" in line_under(thread.replies[-1])

    await desk.clicks(AGENT, thread.card)

    card, words = thread.replies
    assert "Done." in card.all_text
    assert words.text == "It holds one lamp."
    assert "waiting" not in words.all_text.lower()

    desk.model.will_say("Oui.")
    await thread.says("@Countersign c'est bon ?")
    line = line_under(thread.replies[-1])
    assert (
        f"{PENDING}: cancelled · $60.00 refunded. Done in this conversation, and nothing else: Cancel" in line
    )


async def test_words_that_only_point_to_the_card_go_with_its_buttons(desk):
    desk.model.will(desk.model.calling(CANCEL)).will_say("The card is waiting for your click.")
    thread = await desk.asks(f"cancel {PENDING}")

    await desk.clicks(AGENT, thread.card, "reject")

    assert thread.replies == [thread.card]


async def test_the_line_stands_beside_a_draft_and_not_in_it(desk):
    desk.model.will_say("Hello, your order has been delivered.")
    thread = await desk.asks(f"Draft a reply about {DELIVERED}")

    draft = [each["text"]["text"] for each in thread.replies[-1].blocks if each["type"] == "section"]
    assert draft == ["Hello, your order has been delivered."]
    assert line_under(thread.replies[-1]).startswith(f"{DELIVERED}: delivered")


async def test_a_reply_about_no_order_has_no_line(desk):
    desk.model.will_say("Which order is it?")
    thread = await desk.asks("a customer is asking about a lamp")

    assert not any(map(is_state, thread.replies[-1].blocks))
