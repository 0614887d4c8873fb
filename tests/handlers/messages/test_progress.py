"""What staff see while a turn runs, and how they stop it."""

import asyncio
from functools import partial

import pytest

from bot.agent import progress as preview
from bot.handlers.messages import progress
from bot.slack.client import live
from tests.support.office import AGENT, COLLEAGUE, GUEST, SUPPORT
from tests.support.small_shop import DELIVERED, MUG


@pytest.fixture
def slow(bots, monkeypatch):
    """Every turn counts as a slow one."""
    for module, name in [
        *((progress, each) for each in ("SIGN_SECONDS", "LIVE_SECONDS")),
        *((live, each) for each in ("APPEND_SECONDS", "UPDATE_SECONDS")),
        (progress, "STATUS_SECONDS"),
        (preview, "CHECK_SECONDS"),
    ]:
        monkeypatch.setattr(module, name, 0.02)


@pytest.fixture
def only_signs(slow, monkeypatch):
    monkeypatch.setattr(progress, "LIVE_SECONDS", 3600)


async def shown(desk, thread, words):
    await desk.slack.until(lambda: thread.replies and words in thread.answer)
    return thread.replies[-1]


def is_finished(thread, text):
    (reply,) = thread.replies
    return reply.text == text and not reply.streaming and "turn_stop" not in reply.buttons


async def test_a_quick_turn_costs_one_call(desk):
    await desk.asks("warm up")
    desk.slack.calls.clear()
    await desk.asks(f"check {DELIVERED}")
    assert desk.called() == ["chat.postMessage"]


async def test_the_step_in_hand_is_the_threads_status(desk, only_signs):
    go = desk.model.will_wait("It is delivered.")
    thread = await desk.starts(f"check {DELIVERED}")
    await desk.slack.until(
        lambda: desk.slack.status(SUPPORT, thread.root.ts) == f"is looking up {DELIVERED}…"
    )
    go.set()
    await desk.settled()
    assert desk.slack.status(SUPPORT, thread.root.ts) is None
    assert is_finished(thread, "It is delivered.")


@pytest.mark.parametrize("direct", [True, False])
async def test_without_a_status_the_sign_is_a_reaction_that_goes_again(desk, only_signs, direct):
    desk.slack.refuse_next("assistant.threads.setStatus", "missing_scope", times=None)
    go = desk.model.will_wait("Here.")
    thread = await desk.starts("hello there", channel=desk.slack.dm(AGENT) if direct else SUPPORT)
    await desk.slack.until(lambda: thread.root.reactions == ["eyes"])
    go.set()
    await desk.settled()
    assert thread.root.reactions == []


@pytest.mark.parametrize("limited", [None, "chat.startStream", "chat.appendStream"])
async def test_an_answer_is_shown_in_whole_sentences_and_ends_as_one_message(desk, slow, limited):
    if limited:
        desk.slack.fail_next(limited, "rate_limit", times=None, retry_after=60)
    pieces = desk.model.will_stream()
    thread = await desk.starts(f"check {DELIVERED}")
    await desk.slack.until(lambda: thread.replies)

    pieces.put_nowait("[PERSON_1]'s order is delivered. It holds hea")
    reply = await shown(desk, thread, "Ingrid Okafor's order is delivered.")
    assert "It holds" not in reply.all_text
    assert reply.streaming == (limited is None)

    pieces.put_nowait("dphones.")
    pieces.put_nowait(None)
    await desk.settled()
    assert is_finished(thread, "Ingrid Okafor's order is delivered. It holds headphones.")
    assert thread.replies == [reply]


async def test_what_fails_the_evidence_check_is_never_sent(desk, slow, monkeypatch):
    judged, judge = asyncio.Queue(), preview.Preview.__init__

    def watching(self, progress, cleared):
        async def noting(text):
            judged.put_nowait(verdict := await cleared(text))
            return verdict

        judge(self, progress, noting)

    monkeypatch.setattr(preview.Preview, "__init__", watching)
    pieces = desk.model.will_stream()
    desk.model.will_say("It is delivered.")
    thread = await desk.starts(f"check {DELIVERED}")
    pieces.put_nowait("One moment <!channel> @here. ")
    reply = await shown(desk, thread, "One moment")
    assert reply.pings == set()
    pieces.put_nowait("I refunded $999.99 for it. ")
    while await asyncio.wait_for(judged.get(), 20) is not None:
        pass
    pieces.put_nowait(None)
    await desk.settled()

    assert is_finished(thread, "It is delivered.")
    assert "999.99" not in repr([call.arguments for call in desk.slack.calls])


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("chat.startStream", "cut_after_work"),
        ("chat.stopStream", "rate_limit"),
        ("chat.stopStream", "cut_after_work"),
        ("chat.update", "rate_limit"),
        ("chat.update", "cut_after_work"),
    ],
)
async def test_one_answer_is_left_whatever_becomes_of_a_call(office, slow, method, fault):
    office.slack.fail_next(method, fault)
    go = office.model.will_wait("Only once.")
    thread = await office.starts("hello there")
    await office.slack.until(lambda: thread.replies)
    go.set()
    await office.settled()
    assert is_finished(thread, "Only once.")
    assert len(office.model.requests) == 1


async def test_while_updates_are_limited_a_slow_turn_is_one_message(desk, slow):
    desk.slack.fail_next("chat.update", "rate_limit", times=None, retry_after=60)
    for sign in (lambda each: each.replies, lambda each: desk.slack.status(SUPPORT, each.root.ts)):
        desk.slack.calls.clear()
        go = desk.model.will_wait("Here.")
        thread = await desk.starts("hello there")
        await desk.slack.until(partial(sign, thread))
        go.set()
        await desk.settled()
        assert is_finished(thread, "Here.")
    assert desk.called("chat.") == ["chat.postMessage"]


async def test_a_worker_that_ends_in_mid_stream_leaves_one_answer(desk, bots, slow, monkeypatch):
    monkeypatch.setattr("bot.app.DRAIN_SECONDS", 0)
    pieces = desk.model.will_stream()
    thread = await desk.starts("hello there")
    pieces.put_nowait("The first try. ")
    reply = await shown(desk, thread, "The first try.")

    await bots.stop()
    assert reply.streaming
    pieces.put_nowait(None)
    desk.model.will_say("The second try.")
    await bots.start()
    await desk.settled()

    assert is_finished(thread, "The second try.")
    assert "first" not in thread.answer


async def test_a_card_is_a_new_message_and_the_progress_goes(desk, slow):
    desk.model.will_call("return_items", order_id=DELIVERED, item_ids=[MUG])
    go = desk.model.will_wait("")
    thread = await desk.starts(f"return the mug of {DELIVERED}")
    (progress,) = await desk.slack.until(lambda: thread.replies)
    go.set()
    await desk.settled()
    assert progress.deleted
    assert thread.replies == [thread.card]


async def test_the_stop_button_works_for_staff_and_for_its_own_turn_only(desk, slow):
    desk.model.will_call("return_items", order_id=DELIVERED, item_ids=[MUG])
    never = desk.model.will_wait("")
    thread = await desk.starts(f"return the mug of {DELIVERED}")
    await desk.slack.until(lambda: thread.replies and len(desk.model.requests) == 2)
    (reply,) = thread.replies
    value = reply.buttons["turn_stop"]["value"]

    await desk.slack.click(GUEST, reply, "turn_stop")
    await desk.slack.click(COLLEAGUE, reply, "turn_stop")
    await desk.settled()
    never.set()
    assert is_finished(thread, "Stopped. I prepared nothing from that request.")
    assert "only work for" in thread.whispers(GUEST)[0].text

    go = desk.model.will_wait("Not stopped.")
    await desk.slack.say(AGENT, SUPPORT, "something else", thread.root.ts)
    await desk.slack.until(lambda: len(desk.model.requests) == 3)
    await desk.slack.click(AGENT, reply, "turn_stop", value=value)
    go.set()
    await desk.settled()
    assert thread.replies[-1].text == "Not stopped."
    assert "ended already" in thread.whispers(AGENT)[0].text


async def test_a_turn_that_is_set_aside_leaves_no_progress_behind(desk, slow, monkeypatch):
    async def broken(*_):
        await desk.slack.until(lambda: thread.replies)
        raise RuntimeError

    monkeypatch.setattr("bot.conversation.turn_runner.TurnRunner.work_out", broken)
    thread = await desk.starts("hello there")
    await desk.settled()
    (reply,) = thread.replies
    assert "set this aside" in reply.text
    assert reply.buttons == {}


async def test_stopping_in_the_browser(desk, slow, tmp_path):
    from playwright.async_api import expect

    pieces = desk.model.will_stream()
    async with desk.page() as page:
        await page.ask(f"check {DELIVERED}")
        pieces.put_nowait("The order is delivered. It ")
        await expect(page.bot_replies).to_contain_text("The order is delivered.", timeout=20_000)
        await page.screenshot(tmp_path / "streaming.png")
        await page.button("turn_stop").click()
        await expect(page.bot_replies).to_contain_text("Stopped.", timeout=20_000)
        await expect(page.button("turn_stop")).to_have_count(0)
        await expect(page.bot_replies).not_to_contain_text("delivered")
    pieces.put_nowait(None)


async def test_in_a_rush_a_turn_gives_one_sign_of_life_and_no_live_message(desk, monkeypatch):
    for name, value in {
        "SIGN_SECONDS": 0,
        "LIVE_SECONDS": 0,
        "STATUS_SECONDS": 0.01,
        "RUSH_TURNS": 0,
    }.items():
        monkeypatch.setattr(f"bot.handlers.messages.progress.{name}", value)
    go = desk.model.will_wait("Here.")
    thread = await desk.starts("hello there")
    await desk.slack.until(lambda: desk.slack.status(SUPPORT, thread.root.ts))
    await asyncio.sleep(0.2)
    assert thread.replies == []

    go.set()
    await desk.settled()
    assert [each.text for each in thread.replies] == ["Here."]
