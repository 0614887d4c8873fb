"""Mute, drafts, thumbs and the language of an answer."""

from datetime import UTC, datetime, timedelta
from typing import get_args

import pytest
from aiohttp import web

from bot.conversation.phrases import asks_for_a_draft
from bot.guided.driver import GuidedModel
from tests.support.office import AGENT, COLLEAGUE, GUEST, LEAD
from tests.support.small_shop import DELIVERED, GIFT, MUG, OTHERS, PENDING, SHIPPED, SHIRT
from tools.model.orders import ParcelStatus


def draft_in(message):
    texts = [each["text"] for each in message.blocks if each["type"] == "section"]
    return "\n".join(each["text"] for each in texts if each["type"] == "plain_text")


async def test_a_muted_thread_is_read_only_where_it_mentions_the_bot(desk):
    thread = await desk.asks(DELIVERED)
    await thread.says("mute", GUEST)
    await thread.says("Mute!", COLLEAGUE)
    assert "Muted" in thread.answer

    await thread.says("between ourselves")
    await thread.says("@Countersign anything else?")
    await thread.says("still between ourselves")
    assert len(thread.replies) == 3
    assert "ourselves" not in desk.model.seen

    await thread.says("unmute")
    await thread.says("and now?")
    assert len(thread.replies) == 5


async def test_the_draft_button_gives_checked_text_about_its_own_order(desk, bots):
    bots.set_policy('[agent]\ntone = "warm and brief"\nsignature = "The *Corner* Shop"')
    thread = await desk.asks(DELIVERED)
    card = thread.replies[0]
    await thread.says(OTHERS)
    desk.model.will_say("Hallo, wir erstatten $999.00.")
    desk.model.will_say(f"Hallo [PERSON_1], Ihre Bestellung {DELIVERED} ist da. <!channel>")
    await desk.presses(AGENT, card, "Draft a reply")

    reply = thread.replies[-1]
    assert draft_in(reply) == (
        f"Hallo Ingrid Okafor, Ihre Bestellung {DELIVERED} ist da. <!channel>\n\nThe *Corner* Shop"
    )
    assert reply.pings == set()
    assert "have not sent it" in reply.text
    assert "warm and brief" in desk.model.last_prompt


async def test_a_draft_in_english_may_not_invent_a_name(desk):
    desk.model.will_say("Dear Margaret Thornton, your order has shipped.").will_say("Your order has shipped.")
    thread = await desk.asks(f"draft a reply about {SHIPPED}")
    assert draft_in(thread.replies[-1]) == "Your order has shipped."


async def test_a_turn_that_drafts_prepares_nothing_and_can_ask_back(desk):
    desk.model.will_call("cancel_order", order_id=PENDING, reason="mistake").will_say(
        "STAFF: Which language?"
    )
    thread = await desk.asks(f"draft a reply saying that we will cancel {PENDING}")
    (reply,) = thread.replies
    assert reply.text.startswith("Which language?")
    assert draft_in(reply) == ""


class Unasked:
    """A draft takes neither the engine nor the chooser."""

    name = "none"
    can_embed = True

    async def start(self): ...
    async def learn(self, *, by_meaning): ...
    async def warm(self): ...
    async def close(self): ...


async def test_the_guided_driver_has_a_draft_for_every_state_of_a_parcel(desk, bots, shop, monkeypatch):
    await bots.stop()
    await bots.start(model=GuidedModel(Unasked(), print, Unasked()))
    order = await shop.get_order(SHIPPED)

    async def get_order(*_):
        return order

    monkeypatch.setattr("bot.toolbox.shop_guard._Reader.get_order", get_order)
    for status in get_args(ParcelStatus):
        changes = {"status": status, "expected_at": datetime.now(UTC) + timedelta(days=2)}
        order = order.model_copy(update={"parcels": (order.parcels[0].model_copy(update=changes),)})
        for language in ("English", "Chinese"):
            thread = await desk.asks(f"draft a reply about {SHIPPED} in {language}")
            assert order.parcels[0].tracking_numbers[0] in draft_in(thread.replies[-1]), (status, language)


async def test_the_guided_drivers_draft_tells_all_that_was_done_in_a_customers_words(desk, bots):
    address = "58 Juniper Avenue, Portland, OR 97205"
    thread = await desk.proposes(
        "change_order_address", f"send {PENDING} to {address}", order_id=PENDING, address="[ADDRESS_1]"
    )
    await desk.clicks(LEAD, thread.card)
    for tool, item in (("return_items", MUG), ("replace_items", SHIRT)):
        desk.model.will_propose(tool, order_id=DELIVERED, item_ids=[item], reason="damaged")
        await thread.says(f"{tool.removesuffix('_items')} it from {DELIVERED}")
        await desk.clicks(LEAD, thread.cards[-1])
    await bots.stop()
    await bots.start(model=GuidedModel(Unasked(), print, Unasked()))

    await thread.says("draft a reply")

    draft = draft_in(thread.replies[-1])
    for words in (
        f"{PENDING} has its new address",
        "your return request (",
        "for your replacement (T-Shirt)",
    ):
        assert words in draft, thread.answer
    assert "stage" not in draft


async def test_the_guided_driver_drafts_from_templates_that_pass_the_check(desk, bots):
    model = GuidedModel(Unasked(), print, Unasked())
    thread = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])
    await desk.clicks(AGENT, thread.card)
    cancelled = await desk.proposes("cancel_order", order_id=PENDING, reason="mistake")
    await desk.clicks(AGENT, cancelled.card)
    await bots.stop()
    await bots.start(model=model)

    for asked, words in [
        (f"draft a reply about {SHIPPED}", "Hello Ingrid Okafor,"),
        (f"draft a reply about {DELIVERED}", "$14.00"),
        (f"draft a reply about {PENDING}", "cancelled"),
        (f"draft a reply about {PENDING} in Chinese", "您好"),
        (f"起草回复 {DELIVERED}", "$14.00"),
        (f"draft a reply\n> 我的订单 {SHIPPED} 到哪里了？", "您好"),
    ]:
        assert words in draft_in((await desk.asks(asked)).replies[-1]), asked
    assert draft_in((await desk.asks(f"draft a reply about {GIFT}")).replies[-1]).startswith("Hello,\n")
    assert "English and Chinese only" in (await desk.asks(f"draft a reply in German, {SHIPPED}")).answer


@pytest.mark.parametrize(
    ("text", "drafts"),
    [
        ("Draft a reply", True),
        ("can you write her a short apology?", True),
        ("check #W1000001 and draft a response in French", True),
        ("draft a reply about the refund", True),
        ("write an email to the customer", True),
        ("帮我起草一个回复", True),
        ("cancel it and draft a reply", False),
        ("draft a reply and then cancel the order", False),
        ("return the mug, I'll write a reply myself", False),
        ("don't draft a reply", False),
        ("what was her reply?", False),
        ("把耳机退了，再写个回复", False),
    ],
)
def test_only_a_request_for_a_draft_alone_is_one(text, drafts):
    assert asks_for_a_draft(text) == drafts


async def test_thumbs_from_staff_are_kept_with_the_trace(desk, bots):
    (reply,) = (await desk.asks("hello there")).replies
    down = reply.blocks[-1]["elements"][0]["negative_button"]["value"]
    for user in (GUEST, COLLEAGUE):
        await desk.slack.click(user, reply, "answer_feedback", value=down)
    await desk.settled()
    given = await bots.stores.traces.feedback_on(down.split()[1])
    assert [(each.kind, each.user) for each in given] == [("thumbs_down", COLLEAGUE)]


async def test_fixed_answers_follow_the_question_and_else_the_profile(desk):
    desk.slack.change_person(COLLEAGUE, locale="zh-CN")
    desk.model.will(web.json_response({}, status=402))
    assert "余额不足" in (await desk.asks("这个订单怎么了")).answer
    assert "当前没有" in (await desk.asks("停止")).answer
    assert "Nothing is running" in (await desk.asks("stop", COLLEAGUE)).answer
    assert "起草回复" in (await desk.asks(DELIVERED, COLLEAGUE)).answer


async def test_a_history_that_is_too_long_for_the_model_is_trimmed_once(desk):
    def too_long(_):
        return web.json_response({"error": {"code": "context_length_exceeded"}}, status=400)

    thread = await desk.asks(f"check {DELIVERED}, never refund to the gift card")
    desk.model.will_say("Which item?")
    await thread.says("she wants to send something back")
    desk.model.will(too_long).will_say("Noted.")
    await thread.says("the mug")

    assert thread.replies[-1].text == "Noted."
    _system, *messages = (each["content"] for each in desk.model.requests[-1]["messages"])
    briefing = messages.pop(2)
    assert messages == ["she wants to send something back", "Which item?", "the mug"]
    assert "never refund to the gift card" in briefing

    desk.model.will(too_long).will(too_long)
    await thread.says("and more")
    assert "too long for the model" in thread.answer
