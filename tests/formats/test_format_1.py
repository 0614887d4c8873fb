"""What the first release stored opens whole, and its waiting cards can still be approved."""

import gzip
import json
import shutil
from base64 import b64decode
from pathlib import Path

import pytest
import time_machine

from bot.evals.flaky_shop import FlakyShop
from bot.evals.loading import load_scenarios
from bot.fake_slack import Message
from tests.support.console import TOKEN, Console, serving
from tests.support.office import AGENT, APPROVALS, LEAD, Thread
from tests.support.small_shop import DELIVERED, OTHERS, PENDING, WATCH, order_id, small_shop

FOLDER = Path(__file__).with_name("1")
STORED = json.loads(gzip.decompress((FOLDER / "stored.json.gz").read_bytes()))
OPERATIONS = [
    "cancel_order",
    "change_order_payment",
    "change_order_address",
    "change_customer_address",
    "change_order_items",
    "exchange_items",
    "return_items",
    "replace_items",
    "refund_items",
    "complete_return",
]


async def restore(redis, key):
    name, value = key["name"], key["value"]
    match key["type"]:
        case "string":
            await redis.set(name, b64decode(value))
        case "hash":
            await redis.hset(name, mapping={b64decode(k): b64decode(v) for k, v in value.items()})
        case "set":
            await redis.sadd(name, *map(b64decode, value))
        case "zset":
            await redis.zadd(name, {b64decode(member): score for member, score in value.items()})
        case "stream":
            for at, fields in value.items():
                await redis.xadd(name, {b64decode(k): b64decode(v) for k, v in fields.items()}, id=at)
    if key["ms_left"] > 0:
        await redis.pexpire(name, key["ms_left"])


@pytest.fixture
async def shop(office, tmp_path, monkeypatch):
    """Everything as the release left it, a minute later. The bot then starts on it."""
    monkeypatch.setenv("COUNTERSIGN_CONSOLE_TOKEN", TOKEN)
    shutil.copytree(FOLDER / "data", tmp_path / "data")
    shutil.copy(FOLDER / "countersign.toml", tmp_path)
    for key in STORED["redis"]:
        await restore(office.redis, key)
    for message in STORED["slack"]:
        if message["channel"].startswith("C"):
            office.slack.history.add(Message(**message))
    office.model.will_say("Which part of it do you mean?")  # to the waiting job
    with time_machine.travel(STORED["at"] + 60):
        opened = FlakyShop(tmp_path / "data")
        yield opened
        await opened.close()


@pytest.fixture
async def office_after(desk):
    await desk.settled()
    return desk


def message(office, ts):
    return office.slack.history.find(STORED["channel"], ts)


def card(office, name):
    return message(office, STORED["cards"][name])


async def test_the_waiting_card_of_every_operation_is_carried_out_once(office_after, bots, shop):
    office = office_after
    for name in ("cancel_order", "exception"):
        await office.clicks(AGENT, card(office, name))
    assert shop.writes == []

    for name in [*OPERATIONS, "exception"]:
        value = card(office, name).buttons["approval_approve"]["value"]
        for _ in range(2):
            await office.clicks(LEAD, card(office, name), value=value)
        assert f"Approved by <@{LEAD}>" in card(office, name).all_text, name

    assert [change.kind for change in shop.writes] == [*OPERATIONS, "return_items"]
    assert shop.order(order_id(0))["status"] == "cancelled"
    assert shop.order(order_id(2))["address"]["address1"] == "58 Juniper Avenue"
    assert not any(copy.buttons for copy in office.slack.messages(APPROVALS))
    assert (await bots.stores.audit.verify())[0] > len(STORED["audited"])


async def test_an_old_card_does_not_outlive_a_change_to_its_order(office_after, shop):
    office = office_after
    await office.clicks(LEAD, card(office, "first of two"))
    assert "No longer valid" in card(office, "second of two").all_text

    items = [item | {"price": 9.5} for item in shop.order(order_id(4))["items"]]
    shop.alter(order_id(4), items=items)
    await office.clicks(LEAD, card(office, "return_items"))
    assert "No longer valid" in card(office, "return_items").all_text
    assert len(shop.writes) == 1


async def test_the_waiting_job_history_and_notes_are_there(office_after, shop):
    office = office_after
    (answer,) = Thread(office, message(office, STORED["waiting"])).replies
    assert "Which part of it" in answer.text
    assert OTHERS in office.model.last_prompt

    talk = Thread(office, message(office, STORED["talk"]))
    office.model.will_propose("change_order_address", order_id=PENDING, address="[ADDRESS_2]")
    await talk.says("send the order there")
    assert "her new place is [ADDRESS_2]" in office.model.last_prompt
    assert "58 Juniper Avenue" in talk.card.all_text

    office.model.will_say("Let me see.")
    await office.asks(f"when does the customer of {PENDING} like deliveries?")
    assert "prefers morning deliveries" in office.model.last_prompt


async def test_rules_documents_tickets_audit_and_traces_are_there(warm_embedder, office_after, bots):
    office = office_after
    home = await office.opens_home(LEAD)
    for part in ("25 days", "$150.00", "Tickets* (1)"):
        assert part in home.all_text
    assert "gift wrapping for $4" in await office.commands("/cs policy do we offer gift wrapping?")
    assert (await office.proposes("return_items", order_id=DELIVERED, item_ids=[WATCH])).cards == []

    events = [each.event async for _, each in bots.stores.audit.entries()]
    assert events[: len(STORED["audited"])] == STORED["audited"]
    async with serving(lambda: bots.running[0]) as client:
        for trace in STORED["traces"]:
            assert trace in await Console(client, bots).reads(f"/traces/{trace}")


def test_the_saved_scenario_loads():
    (scenario,) = load_scenarios([FOLDER / "data" / "scenarios"], small_shop())
    assert (scenario.name, len(scenario.turns)) == ("urge-a-parcel", 1)
