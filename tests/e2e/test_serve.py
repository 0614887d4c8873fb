"""`countersign serve` as a process of its own, between a real Redis and the local workspace."""

import asyncio
import csv
import io
import json
import time
from contextlib import asynccontextmanager

import aiohttp
import psutil
import pytest
from redis.asyncio import Redis

from bot.evals.idle import eventually
from tests.slack.test_catch_up import caught_up, unheard
from tests.support.mail import open_mail
from tests.support.office import AGENT, LEAD, SUPPORT, free_port
from tests.support.process import countersign, running
from tests.support.small_shop import (
    ALSO_PENDING,
    DELIVERED,
    EMAIL,
    HEADPHONES,
    NEW_ADDRESS,
    PENDING,
    PERSONAL,
    small_shop,
)


@pytest.fixture
async def environment(office, tmp_path):
    (tmp_path / "shop.json").write_text(json.dumps(small_shop()))
    assert (await countersign("shop", "import", "shop.json"))[0] == 0
    return office.environment(tmp_path / "data") | {"PORT": str(free_port())}


def over_http(office, environment):
    office.slack.request_url = f"http://127.0.0.1:{environment['PORT']}/slack/events"
    return environment | {"SLACK_SIGNING_SECRET": office.slack.signing_secret}


def serving(environment, tmp_path, until="readyz"):
    url = f"http://127.0.0.1:{environment['PORT']}/{until}"
    return running("serve", until=url, log=tmp_path / "serve.log", **environment)


@asynccontextmanager
async def watching(redis_url):
    """Collects every command that Redis receives, those of scripts too, byte for byte."""
    reader, writer = await asyncio.open_unix_connection(redis_url.removeprefix("unix://"))
    writer.write(b"MONITOR\r\n")
    await reader.readline()
    seen = bytearray()

    async def collect():
        while b"end of story" not in seen[-200:]:
            seen.extend(await reader.read(1 << 16))

    collecting = asyncio.create_task(collect())
    yield seen
    async with Redis.from_url(redis_url) as redis:
        while not collecting.done():
            await redis.echo("end of story")
            await asyncio.sleep(0.01)
    writer.close()


async def tell_the_story(office):
    office.model.will_call("get_order", order_id=DELIVERED)
    returning = await office.proposes(
        "return_items",
        f"Ingrid Okafor ({EMAIL}, +1 608 555-0142) wrote: check {DELIVERED} and return the headphones",
        order_id=DELIVERED,
        item_ids=[HEADPHONES],
    )
    await office.slack.redeliver(returning.root)
    await office.clicks(AGENT, returning.card)
    assert returning.card.buttons
    await office.clicks(LEAD, returning.card)
    assert returning.cards == [returning.card]
    assert f"Approved by <@{LEAD}>" in returning.card.all_text

    office.model.will_call("get_customer", customer="[CUSTOMER_1]")
    office.model.will_propose("cancel_order", order_id=PENDING, reason="ordered by mistake")
    await returning.says("cancel ingrid's lamp order too, she ordered it by mistake")
    await office.clicks(AGENT, returning.card)

    moving = await office.proposes(
        "change_order_address",
        f"send {ALSO_PENDING} to {NEW_ADDRESS}",
        order_id=ALSO_PENDING,
        address="[ADDRESS_1]",
    )
    await office.clicks(AGENT, moving.card)

    rejected = await office.proposes(
        "cancel_order", f"cancel {ALSO_PENDING}", order_id=ALSO_PENDING, reason="x"
    )
    await office.clicks(LEAD, rejected.card, "reject")
    assert "Rejected" in rejected.card.all_text
    assert "Ingrid Okafor" in await office.commands(f"/cs order {DELIVERED}")


@pytest.mark.parametrize("mode", [pytest.param("socket", marks=pytest.mark.long), "http"])
async def test_the_story_changes_the_shop_and_leaks_nothing(office, environment, tmp_path, mode):
    socket_mode = environment | {"SLACK_APP_TOKEN": office.slack.app_token}
    environment = socket_mode if mode == "socket" else over_http(office, environment)

    async with watching(office.redis_url) as commands, serving(environment, tmp_path) as process:
        await tell_the_story(office)
        megabytes = psutil.Process(process.pid).memory_info().rss / 1e6

    orders = json.loads((await countersign("shop", "export"))[1])["orders"]
    assert (orders[DELIVERED]["status"], orders[DELIVERED]["return_items"]) == (
        "return requested",
        [HEADPHONES],
    )
    assert orders[PENDING]["status"] == "cancelled"
    assert orders[ALSO_PENDING]["status"] == "pending"
    assert orders[ALSO_PENDING]["address"] == {
        "address1": "58 Juniper Avenue",
        "address2": "Apt 7",
        "city": "Portland",
        "state": "OR",
        "zip": "97205",
        "country": "USA",
    }
    watched = {
        "Redis": commands.decode(),
        "model": office.model.seen,
        "log": (tmp_path / "serve.log").read_text(),
    }
    assert "[PERSON_1]" in watched["Redis"]
    assert "[PERSON_1]" in watched["model"]
    for name, text in watched.items():
        assert [value for value in PERSONAL if value in text.lower()] == [], name
    assert office.slack.refusals == []
    assert process.returncode == 0
    assert megabytes < 600

    if mode == "socket":
        await check_the_audit_trail(environment)


async def check_the_audit_trail(environment):
    async def sheet(*options):
        out = (await countersign("audit", "--csv", *options, **environment))[1]
        return list(csv.DictReader(io.StringIO(out)))

    trail = await sheet("--order", DELIVERED.lower().lstrip("#"), "--details")
    assert [(row["event"], row["user"]) for row in trail] == [
        ("proposed", AGENT),
        ("approved", LEAD),
        ("executed", ""),
    ]
    assert "Ingrid Okafor" in trail[0]["details"]
    assert (await countersign("forget", "--customer", EMAIL, **environment))[0] == 0
    assert [row["details"] for row in await sheet("--event", "rejected", "--details")] == ["(erased)"]
    assert "intact" in (await countersign("audit", "verify", **environment))[1]


@pytest.mark.long
async def test_an_acknowledged_message_is_answered_after_a_kill(office, environment, tmp_path):
    environment = over_http(office, environment)
    pieces = office.model.will_stream()
    pieces.put_nowait("From the first try. ")
    office.model.will_say("From the second try.")
    async with serving(environment, tmp_path) as process:
        thread = await office.starts("hello there")
        await office.slack.until(lambda: thread.replies and "first try" in thread.answer)
        process.kill()
    async with serving(environment, tmp_path):
        await office.settled()
    pieces.put_nowait(None)
    assert [reply.text for reply in thread.replies] == ["From the second try."]


@pytest.mark.long
@pytest.mark.parametrize("how", ["terminate", "kill"])
async def test_what_was_written_while_it_was_stopped_is_answered_once(office, environment, tmp_path, how):
    environment |= {"SLACK_APP_TOKEN": office.slack.app_token}
    office.slack.retry_delays = ()
    async with serving(environment, tmp_path) as process:
        known = await office.starts("hello there")
        await office.slack.until(lambda: known.replies, 60)
        getattr(process, how)()
        await process.wait()
    await unheard(office, SUPPORT, "and then?", known)
    mention = await unheard(office, SUPPORT, "@Countersign a new one")
    for _start in range(2):
        async with serving(environment, tmp_path):
            await caught_up(office)
        assert [len(known.replies), len(mention.replies)] == [2, 1]


@pytest.mark.faults
async def test_a_reply_is_not_mailed_again_after_a_kill(office, environment, tmp_path, monkeypatch):
    environment = over_http(office, environment)
    async with open_mail(monkeypatch) as mail:
        mail.holds = asyncio.Event()

        async def has_it():
            return mail.received

        async with serving(environment, tmp_path) as process:
            office.model.will_propose("send_reply", text="We are on it.")
            thread = await office.asks(f"tell the customer of {PENDING} that we are on it")
            value = thread.card.buttons["approval_approve"]["value"]
            await office.slack.click(AGENT, thread.card, "approval_approve")
            await eventually(has_it)
            process.kill()
        mail.holds.set()
        async with serving(environment, tmp_path):
            await office.clicks(LEAD, thread.card, value=value)
    assert mail.texts == ["We are on it."]
    assert "may or may not have gone out" in thread.card.all_text


async def test_only_what_is_signed_and_stored_is_acknowledged(office, environment, tmp_path):
    environment = over_http(office, environment)
    now = str(int(time.time()))
    headers = [
        {},
        {"X-Slack-Request-Timestamp": now},
        {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": "v0=é"},
    ]
    office.slack.retry_delays = ()
    async with serving(environment, tmp_path):
        for each in headers:
            body = {"type": "event_callback", "event": {"type": "app_mention", "text": EMAIL}}
            async with aiohttp.request("POST", office.slack.request_url, json=body, headers=each) as response:
                assert response.status == 401

        await office.redis.config_set("maxmemory", 1)
        try:
            await office.slack.say(AGENT, SUPPORT, f"@Countersign {DELIVERED}")
        finally:
            await office.redis.config_set("maxmemory", 0)
        assert office.slack.unacknowledged
        assert "Headphones" in (await office.asks(DELIVERED)).answer
    assert EMAIL not in (tmp_path / "serve.log").read_text()


@pytest.mark.parametrize(
    ("changed", "named"),
    [
        ({"SLACK_BOT_TOKEN": ""}, "SLACK_BOT_TOKEN is not set"),
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, "Slack refused SLACK_BOT_TOKEN"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, "Slack refused SLACK_APP_TOKEN"),
        ({"COUNTERSIGN_STAFF": ""}, "COUNTERSIGN_STAFF is not set"),
        ({"COUNTERSIGN_READONLY": "true"}, "rename it to COUNTERSIGN_READ_ONLY"),
        ({"COUNTERSIGN_SECRET": ""}, "COUNTERSIGN_SECRET is not set"),
        ({"REDIS_URL": "unix:///nowhere/redis.sock"}, "REDIS_URL"),
    ],
)
async def test_a_wrong_setting_stops_start_up_with_one_line(office, tmp_path, changed, named):
    environment = office.environment(tmp_path / "data") | {
        "SLACK_SIGNING_SECRET": "s",
        "PORT": str(free_port()),
    }
    code, _, err = await countersign("serve", **environment | changed)
    assert code == 1
    assert len(err.splitlines()) == 1
    assert named in err
