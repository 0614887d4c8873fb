"""An erased customer stays erased, in every copy, and an erasure of nobody says so."""

import asyncio
import json

import pytest

from bot.evals.from_trace import Wishes, save_scenario
from bot.evals.loading import load_scenarios
from bot.evals.results import Attempt, Exchange, Run, load_run
from bot.evals.shelf import Shelf
from tests.support.office import AGENT, COLLEAGUE, LEAD, SUPPORT, Thread
from tests.support.small_shop import CUSTOMER, DELIVERED, EMAIL, OTHERS, PERSONAL
from tools.helpdesks.builtin import BuiltinHelpdesk

NOT_READ = "don't read what was written before"


async def erase(desk, who=EMAIL):
    answer = await desk.commands(f"/cs forget customer {who}", LEAD)
    desk.model.requests.clear()
    return answer


async def remembered(desk, bots):
    vaults = [vault async for _, vault in bots.stores.memories.vaults()]
    everything = (repr([each.entries for each in vaults]) + desk.model.seen).lower()
    return [each for each in (*PERSONAL, CUSTOMER, DELIVERED) if each.lower() in everything]


async def events(bots):
    return [entry.event async for _, entry in bots.stores.audit.entries()]


async def test_a_question_in_their_old_thread_does_not_bring_them_back(desk, bots):
    thread = await desk.asks(f"Ingrid Okafor ({EMAIL}) asks about {DELIVERED}")
    await erase(desk)
    await thread.says("@Countersign who was it?")
    assert NOT_READ in thread.answer
    assert await remembered(desk, bots) == []


@pytest.mark.parametrize(
    "said", [f"{EMAIL.upper()} wrote", "OKAFOR, Ingrid rang", "ring (608) 555 0142", f"see {DELIVERED}"]
)
async def test_nor_does_a_thread_that_the_bot_had_never_read(desk, bots, said):
    thread = Thread(desk, await desk.slack.say(COLLEAGUE, SUPPORT, "a tricky one"))
    await thread.says(said, COLLEAGUE)
    await thread.says("Ingrid is upset", COLLEAGUE)
    await erase(desk)
    await thread.says("the parcel is blue", COLLEAGUE)
    await thread.says("@Countersign who was it?")
    assert "the parcel is blue" in desk.model.seen
    assert "upset" not in desk.model.seen
    assert await remembered(desk, bots) == []


@pytest.mark.parametrize("how", ["shortcut", "edit"])
async def test_nor_does_an_old_message_that_is_handed_over(desk, bots, how):
    old = await desk.slack.say(AGENT, SUPPORT, f"{EMAIL} asks about {DELIVERED}")
    await erase(desk)
    if how == "shortcut":
        await desk.shortcuts(old)
    else:
        await desk.slack.edit(old, f"@Countersign {EMAIL} asks about {DELIVERED}")
        await desk.settled()
    assert NOT_READ in Thread(desk, old).answer
    assert await remembered(desk, bots) == []


async def test_nor_does_a_first_turn_that_was_under_way(desk, bots):
    go = desk.model.will_wait("Noted.")
    await desk.starts(f"{EMAIL} wrote in")
    await desk.slack.until(lambda: desk.model.requests)
    await bots.stores.erasure.erase(EMAIL, "0" * 12)
    go.set()
    await desk.settled()
    assert await remembered(desk, bots) == []


async def test_other_old_threads_are_read_and_a_customer_who_comes_back_is_served(desk):
    other = Thread(desk, await desk.slack.say(COLLEAGUE, SUPPORT, f"Ingrid Berg says {OTHERS} is dented"))
    await erase(desk)
    await other.says("@Countersign what now?")
    assert "dented" in desk.model.seen
    assert "Okafor" in (await desk.asks(DELIVERED)).answer


async def test_scenarios_runs_share_copies_and_tickets_go_too(desk, bots, tmp_path):
    shelf, stores = Shelf(tmp_path / "data"), bots.stores
    for name, order in (("theirs", DELIVERED), ("other", OTHERS)):
        desk.model.will_call("create_ticket", subject=name, details=f"{name} paid by Visa", order_id=order)
        desk.model.will_say("Noted.")
        await desk.asks(f"open a ticket on {order}")
        newest = (await stores.traces.search(order)).items[0]
        await save_scenario(stores, shelf, await stores.traces.get(newest.id), Wishes(name=name))
    for user, order in ((AGENT, DELIVERED), (COLLEAGUE, OTHERS)):
        desk.model.will_say("Noted.")
        await desk.commands(f"/cs what about {order}?", user)
    played = {"theirs": "Visa ending 4242", "other": "Fine", "renamed": f"{DELIVERED} came"}
    attempts = [
        Attempt(scenario=name, tags=(), exchanges=(Exchange(action="ask", shown=shown),))
        for name, shown in played.items()
    ]
    run = shelf.add_run(Run(model="m", attempts=attempts))
    by_hand = [{"name": order, "turns": [{"say": f"is {order} here?"}]} for order in (DELIVERED, OTHERS)]
    several = shelf.add_scenario("several", json.dumps({"scenarios": by_hand}))
    shelf.add_scenario("broken", f"scenarios: [\n  say: {DELIVERED}")

    assert "Other copies erased: 7." in await erase(desk)

    assert [file.stem for file in shelf.scenario_files()] == ["other", "several"]
    left = await asyncio.to_thread(load_scenarios, [several], {"products": {}, "users": {}, "orders": {}})
    assert [each.name for each in left] == [OTHERS]
    assert [each.scenario for each in load_run(run).attempts] == ["other"]
    (shareable,) = await desk.redis.keys("*:shareable:*")
    assert COLLEAGUE.encode() in shareable
    assert [each.subject for each in BuiltinHelpdesk(tmp_path / "data").list_tickets()] == [
        "(erased)",
        "other",
    ]
    assert not any(b"theirs paid" in file.read_bytes() for file in (tmp_path / "data").glob("helpdesk*"))


async def test_a_misspelt_email_or_id_erases_nobody_and_is_not_audited(desk, bots):
    await desk.asks(DELIVERED)
    for typo in (f"x{EMAIL}", f"{CUSTOMER}9"):
        assert "found nobody" in await erase(desk, typo)
    assert await events(bots) == []


async def test_a_misspelt_email_that_staff_had_typed_is_not_audited_as_a_customer(desk, bots):
    await desk.asks(f"x{EMAIL} wrote in")
    assert "only that exact value" in await erase(desk, f"x{EMAIL}")
    assert await events(bots) == ["contact_erased"]


async def test_the_reply_names_snapshots_where_redis_takes_them(desk):
    before = (await desk.redis.config_get("save"))["save"]
    try:
        await desk.redis.config_set("save", "3600 1")
        assert "snapshots" in await erase(desk)
        await desk.redis.config_set("save", "")
        assert "snapshots" not in await erase(desk)
    finally:
        await desk.redis.config_set("save", before)
