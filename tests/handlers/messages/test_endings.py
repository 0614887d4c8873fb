"""What a turn leaves behind: in Slack, in history and in notes."""

import pytest

from bot.memory.ranking import gist
from tests.support.office import AGENT, SUPPORT
from tests.support.small_shop import DELIVERED, EMAIL, PENDING


@pytest.fixture
def signs(bots, monkeypatch):
    monkeypatch.setattr("bot.handlers.messages.progress.SIGN_SECONDS", 0)
    monkeypatch.setattr("bot.handlers.messages.progress.LIVE_SECONDS", 3600)


async def test_a_slow_chinese_answer_takes_the_streams_place_with_its_step_complete(desk, signs, monkeypatch):
    monkeypatch.setattr("bot.handlers.messages.progress.LIVE_SECONDS", 0)
    go = desk.model.will_wait("好" * 1400)
    thread = await desk.starts("hello there")
    (stream,) = await desk.slack.until(lambda: thread.replies)
    go.set()
    await desk.settled()
    assert thread.replies == [stream]
    assert "好" * 1400 in stream.all_text
    (stop,) = [each for each in desk.slack.calls if each.method == "chat.stopStream"]
    assert [each["status"] for each in stop.arguments["chunks"]] == ["complete"]


@pytest.mark.parametrize("is_agent", [True, False])
async def test_the_status_goes_even_when_no_reply_can_be_posted(desk, signs, is_agent):
    desk.slack.is_agent = is_agent
    go = desk.model.will_wait("Here.")
    thread = await desk.starts("hello there")
    await desk.slack.until(lambda: desk.slack.status(SUPPORT, thread.root.ts))
    desk.slack.refuse_next("chat.postMessage", "restricted_action")
    go.set()
    await desk.settled()
    assert desk.slack.status(SUPPORT, thread.root.ts) is None
    assert desk.called("agents.")
    assert bool(desk.called("assistant.")) != is_agent


@pytest.mark.parametrize("by_staff", [True, False])
async def test_a_stop_names_the_tickets_that_were_opened(desk, by_staff):
    desk.model.will_call("urge_shipment", order_id=PENDING)
    if by_staff:
        go = desk.model.will_wait("Done.")
    for number in range(0 if by_staff else 7):
        desk.model.will_call("search_products", query=f"mug {number}")
    thread = await desk.starts(f"urge {PENDING}")
    if by_staff:
        await desk.slack.until(lambda: len(desk.model.requests) == 2)
        await thread.says("stop")
        go.set()
    await desk.settled()
    assert ("Stopped" if by_staff else "8 steps") in thread.answer
    assert "I opened ticket" in thread.answer
    assert f"for {PENDING}." in thread.answer


async def test_history_says_what_a_card_was_edited_to(desk):
    thread = await desk.proposes("cancel_order", order_id=PENDING, reason="no longer needed")
    await desk.clicks(AGENT, thread.card, "edit")
    await desk.submits(AGENT, reason="ordered by mistake")
    await thread.says("what is on the card?")
    assert "Reason: ordered by mistake" in desk.model.last_prompt


async def test_a_placeholder_in_underscores_is_restored(desk):
    desk.model.will_say("It is for _PERSON_1_.")
    assert "Ingrid Okafor" in (await desk.asks(f"whose is {DELIVERED}?")).answer


async def test_one_fact_in_two_wordings_is_one_note(desk):
    for fact in ("wears size M", "she wears a size M"):
        desk.model.will_call("remember", fact=fact)
        await desk.asks(f"{DELIVERED}: remember that she wears a size M")
    assert (await desk.command_answer(f"/cs memory {EMAIL}")).text.count("size M") == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("size M", "size S"),
        ("size 8", "size 9"),
        ("call her", "do not call her"),
        ("to [ADDRESS_1]", "to [ADDRESS_2]"),
    ],
)
def test_another_value_is_another_note(one, other):
    assert gist(one) != gist(other)


async def test_an_edited_address_reaches_history_as_a_placeholder(desk):
    asked = f"ship {PENDING} to 12 Elm Street, Boise, ID 83702, USA"
    thread = await desk.proposes("change_order_address", asked, order_id=PENDING, address="[ADDRESS_1]")
    await desk.clicks(AGENT, thread.card, "edit")
    await desk.submits(AGENT, **{"address.address1": "9 behind the old mill"})
    desk.model.will_say("It goes to [ADDRESS_3].")
    await thread.says("where does it go?")
    assert "[ADDRESS_3]" in desk.model.last_prompt.partition("was edited")[2]
    assert "behind the old mill" in thread.answer
    assert "old mill" not in desk.model.seen + await desk.everything_in_redis()


async def test_a_deleted_request_still_names_the_ticket_that_it_opened(desk):
    desk.model.will_call("urge_shipment", order_id=PENDING)
    go = desk.model.will_wait("Done.")
    thread = await desk.starts(f"urge {PENDING}", channel=desk.slack.dm(AGENT))
    await desk.slack.until(lambda: len(desk.model.requests) == 2)
    await desk.slack.delete(thread.root)
    await desk.settled()
    go.set()
    assert "I opened ticket" in thread.answer
