"""What staff write while the bot is away is answered once it is back."""

import time

import pytest

from bot.slack.incoming import catch_up
from bot.storage.keys import key
from tests.support.office import AGENT, COLLEAGUE, OTHER_BOT, RETURNS, SUPPORT, Thread


@pytest.fixture(autouse=True)
def no_retries(office, monkeypatch):
    monkeypatch.setattr(catch_up, "BEAT_SECONDS", 0.05)
    office.slack.retry_delays = ()


async def unheard(desk, channel, text, thread=None, user=AGENT):
    """Slack gives up on delivering it."""
    patience, desk.slack.ack_seconds = desk.slack.ack_seconds, 0
    message = await desk.slack.say(user, channel, text, thread and thread.root.ts)
    desk.slack.ack_seconds = patience
    return Thread(desk, message)


async def caught_up(desk):
    now = time.time()

    async def is_listening():
        return float(await desk.redis.hget(key("listening", desk.slack.team_id), "latest") or 0) > now

    await desk.slack.until(is_listening)
    await desk.settled()


async def test_each_missed_request_is_answered_once_and_nothing_else_is(desk, bots):
    known = await desk.asks("hello there")
    chat = Thread(desk, await desk.slack.say(AGENT, RETURNS, "lunch?"))
    late = Thread(desk, await desk.slack.say(COLLEAGUE, SUPPORT, "a case"))
    await bots.stop()

    await unheard(desk, SUPPORT, "and then?", known)
    mention = await unheard(desk, RETURNS, "@Countersign a new one")
    await desk.slack.until(lambda: not desk.slack.connections)
    direct = await unheard(desk, desk.slack.dm(COLLEAGUE), "are you there?", user=COLLEAGUE)
    await unheard(desk, SUPPORT, "let me ask the bot", late)
    await unheard(desk, SUPPORT, "@Countersign what now?", late)
    await unheard(desk, RETURNS, "yes, at noon", chat)
    robot = await unheard(desk, SUPPORT, "@Countersign ping", user=OTHER_BOT)
    desk.slack.fail_next("conversations.history", "rate_limit", retry_after=0)

    for _start in range(2):
        await bots.restart()
        await caught_up(desk)
        assert [len(each.replies) for each in (known, mention, direct, late, chat, robot)] == [
            2,
            1,
            1,
            1,
            0,
            0,
        ]


async def test_a_first_start_answers_nothing_old_and_neither_does_the_second(desk, bots):
    await bots.stop()
    await desk.redis.delete(key("listening", desk.slack.team_id))
    old = await unheard(desk, SUPPORT, "@Countersign from before")
    for _start in range(2):
        await bots.restart()
        await caught_up(desk)
    assert old.replies == []


async def test_a_restart_with_other_settings_answers_nothing_again(desk, bots):
    thread = await desk.asks("hello there")
    await caught_up(desk)
    bots.set_policy(f"[channels.{SUPPORT}]\nshared_history = true\n")
    await bots.restart()
    await caught_up(desk)
    assert len(thread.replies) == 1


async def test_an_installation_without_the_newer_scopes_still_catches_up(office, bots):
    office.slack.scopes -= {"im:read", "mpim:read", "mpim:history"}
    direct = await office.asks("hello there", channel=office.slack.dm(AGENT))
    await bots.stop()
    mention = await unheard(office, SUPPORT, "@Countersign a new one")
    await unheard(office, direct.root.channel, "and then?")
    await bots.start()
    await caught_up(office)
    assert (len(mention.replies), len(direct.replies)) == (1, 2)


async def test_a_new_connection_is_a_gap_too(desk, bots):
    events, desk.slack.events = desk.slack.events, set()
    thread = await desk.starts("into the void")
    desk.slack.events = events
    await bots.running[0].ingress._socket.client.connect_to_new_endpoint(force=True)
    await desk.slack.until(lambda: thread.replies)
