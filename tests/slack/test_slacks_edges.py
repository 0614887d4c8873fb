"""Limits, channels that are gone, floods, and payloads as Slack really sends them."""

import asyncio
import json
import re

import pytest

from bot.inbox.jobs import Place
from bot.runtime.fairness import serving
from bot.slack.client import outbox
from bot.slack.views.blocks import notice
from tests.support.data import shared_data
from tests.support.model import question_in
from tests.support.office import AGENT, COLLEAGUE, SUPPORT
from tests.support.small_shop import DELIVERED


async def test_markup_is_unwrapped_before_anything_reads_it(desk):
    raw = f"is <tel:7000000033|7000000033> &lt;new&gt; &amp;amp; in <#{SUPPORT}|support>?"
    event = {
        "type": "app_mention",
        "user": AGENT,
        "channel": SUPPORT,
        "text": f"<@{desk.slack.bot_user_id}> {raw}",
    }
    root = await desk.slack.say(AGENT, SUPPORT, "a place for the answer")
    await desk.slack.deliver(
        {"type": "event_callback", "team_id": desk.slack.team_id, "event": event | {"ts": root.ts}}
    )
    await desk.settled()
    assert question_in(desk.model.requests[-1]) == "is 7000000033 <new> &amp; in #support?"


async def test_a_long_answer_fits_and_unfurls_nothing(desk):
    desk.model.will_say("Fine & well <ok>. " * 640 + "The end.")
    (reply,) = (await desk.asks("hello there")).replies
    assert "".join(each["text"]["text"] for each in reply.blocks if "text" in each).endswith("The end.")
    posted = desk.slack.calls[-1].arguments
    assert (posted["unfurl_links"], posted["unfurl_media"]) == (False, False)


@pytest.mark.parametrize("change", [{"archived": True}, {"has_bot": False}])
async def test_an_answer_that_can_not_be_posted_comes_as_a_direct_message(office, bots, change):
    go = office.model.will_wait("It is delivered.")
    await office.starts(f"check {DELIVERED}")
    await office.slack.until(lambda: office.model.requests)
    office.slack.change_channel(SUPPORT, **change)
    go.set()
    await office.settled()
    why, answer = office.slack.messages(office.slack.dm(AGENT))
    assert f"<#{SUPPORT}>" in why.text
    assert answer.text == "It is delivered."


class Job:
    trace_id = "0"

    def recorded(self, step):
        return None

    async def record(self, step, value=""): ...


async def test_a_flood_of_posts_for_one_person_does_not_starve_another(desk, bots, monkeypatch):
    monkeypatch.setattr(outbox, "POST_INTERVAL_SECONDS", 0.02)
    posts = bots.running[0].services.outbox

    async def post_for(user):
        serving.set(user)
        await posts.post(Job(), "answer", Place(channel=SUPPORT), notice(user))
        finished.append(user)

    finished = []
    await asyncio.gather(*map(post_for, [*[AGENT] * 40, COLLEAGUE]))
    assert finished.index(COLLEAGUE) < 25


async def test_a_flood_of_questions_does_not_keep_another_from_the_model(desk, bots):
    bots.set_policy("[models]\nmax_concurrent_calls = 1")
    await bots.restart()
    go = desk.model.will_wait("The first.")
    router = bots.running[0].services.model
    for _ in range(6):
        await desk.starts("flood")
    await desk.starts("quiet one", COLLEAGUE)
    await desk.slack.until(lambda: sum(map(len, router._queue._waiting.values())) == 5)
    go.set()
    await desk.settled()
    assert [question_in(each) for each in desk.model.requests].index("quiet one") <= 3


def as_ours(payload, slack):
    """From a member of staff, in a channel of this workspace."""
    text = json.dumps(payload)
    for recorded, ours in [
        (r"U00FAKEBOT01|U08REALBOT1|U0A9G5N5URZ", slack.bot_user_id),
        (r"U00FAKEUSER\d|U08REALUSER1|U0A8WUV28QM", AGENT),
        (r"T00FAKE\w+|T08REALTEAM1|T0A8YAUUGMU", slack.team_id),
        (r"C00FAKE\w+|C08REALCHAN1|C0A9D9RTBMF", SUPPORT),
        ("D0A5319PS02", slack.dm(AGENT)),
        (r"https://[\w.-]+/", slack.url("/nowhere/")),
    ]:
        text = re.sub(recorded, ours, text)
    return json.loads(text)


async def test_every_recorded_payload_is_handled_or_ignored_without_an_exception(office, bots, capsys):
    paths = [*shared_data("slack/recorded").glob("*.json"), *shared_data("slack/shapes").glob("[ei]*/*.json")]
    loaded = [json.loads(path.read_text()) for path in sorted(paths)]
    payloads = [each for one in loaded for each in (one if isinstance(one, list) else [one])]

    acks = [await office.slack.deliver(as_ours(each, office.slack)) for each in payloads]
    await office.settled()

    assert len(payloads) >= 28
    assert [each for each, ack in zip(payloads, acks, strict=True) if ack is None] == []
    assert office.model.requests  # so they got past the check of who is staff
    assert not re.search("job failed|Traceback|exception", capsys.readouterr().err)
