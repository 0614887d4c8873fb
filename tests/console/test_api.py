import asyncio

import httpx
import pytest
from redis.exceptions import ConnectionError as RedisConnectionError

from bot.console import api, relay
from bot.handlers.api.requests import ApiRequests
from bot.trace.store import TraceStore
from tests.support.console import BEARER, events_in, serving
from tests.support.office import AGENT, COLLEAGUE, LEAD, PARTNERS, RETURNS, SECOND_LEAD
from tests.support.small_shop import DELIVERED, EMAIL, PENDING, PERSONAL

QUESTION = {"conversation": "case-1", "text": "anything new?"}


async def fetched(console, request_id):
    return await console.http.get(f"/api/chat/{request_id}", headers=BEARER)


async def test_an_answer_is_streamed_and_can_be_fetched_again(desk, console, monkeypatch):
    async def slowly(*arguments, save=TraceStore.save):
        await asyncio.sleep(0.3)
        return await save(*arguments)

    monkeypatch.setattr(TraceStore, "save", slowly)
    monkeypatch.setattr(relay, "TRACE_PATIENCE_SECONDS", 60)
    desk.model.will_call("track_shipment", order_id=DELIVERED).will_say("It reached [PERSON_1].")
    events = await console.chat(f"where is {DELIVERED}?", conversation=EMAIL)

    *statuses, (_, text), (last, end) = events
    assert {name for name, _ in statuses} <= {"status", "preview"}
    assert f"Tracking the parcel of {DELIVERED}…" in [data["text"] for _, data in statuses]
    words, state = text["text"].split("\n")
    assert (words, last, end["status"]) == ("It reached Ingrid Okafor.", "end", "answered")
    assert state.startswith(f"{DELIVERED}: delivered")
    (request_id,) = {data["request_id"] for _, data in events}
    assert (await fetched(console, request_id)).json()["text"] == text["text"]
    assert (await fetched(console, "unknown")).status_code == 404

    assert "It reached [PERSON_1]" in (await console.reads(f"/traces/{end['trace_id']}"))
    await desk.settled()
    stored = (await desk.everything_in_redis()).lower()
    assert [each for each in PERSONAL if each in stored] == []
    assert desk.called("chat.") == []


async def test_a_conversation_remembers_its_own_turns_until_it_is_told_to_forget(desk, console):
    *_, (_, order), (_, first) = await console.chat(DELIVERED)
    assert "delivered" in order["text"]
    assert [(each["order_id"], each["email"]) for each in order["orders"]] == [(DELIVERED, EMAIL)]

    await console.chat("what was in it?")
    assert "Headphones" in desk.model.last_prompt
    await console.chat("what was in it?", conversation="case-2")
    assert "Headphones" not in desk.model.last_prompt

    await console.chat("forget this conversation")
    assert (await fetched(console, first["request_id"])).status_code == 404


async def test_a_card_goes_to_slack_and_only_a_click_there_carries_it_out(desk, console, shop):
    desk.model.will_propose("cancel_order", order_id=PENDING, reason="no longer needed")
    proposal = dict(await console.chat(f"cancel {PENDING}, no longer needed"))["proposal"]

    assert (proposal["tool"], proposal["order_id"], proposal["amount"]) == ("cancel_order", PENDING, "60.00")
    assert "changes nothing" in dict(await console.chat("approve"))["text"]["text"]
    assert shop.order(PENDING)["status"] == "pending"

    (card,) = desk.slack.messages(RETURNS)
    assert card.ts in proposal["link"]
    await desk.clicks(AGENT, card)
    assert shop.order(PENDING)["status"] == "cancelled"


async def test_without_a_channel_of_its_own_a_card_goes_once_to_where_approvers_get_theirs(
    desk, bots, console, shop
):
    async def proposed(conversation):
        desk.model.will_propose("cancel_order", order_id=PENDING, reason="no longer needed")
        events = await console.chat(f"cancel {PENDING}, no longer needed", conversation)
        await desk.settled()
        return dict(events)["proposal"]["channel"]

    await bots.restart(COUNTERSIGN_API_CHANNEL="", COUNTERSIGN_SELF_APPROVAL_LIMIT="1")
    assert await proposed("one") == desk.slack.dm(LEAD)
    bots.set_policy(f'[approvals]\nchannel = "{RETURNS}"')
    assert await proposed("two") == RETURNS

    (private,), (_,) = desk.slack.messages(desk.slack.dm(LEAD)), desk.slack.messages(RETURNS)
    await desk.clicks(LEAD, private)
    await desk.clicks(SECOND_LEAD, desk.slack.messages(desk.slack.dm(SECOND_LEAD))[0])
    assert shop.order(PENDING)["status"] == "cancelled"


@pytest.mark.parametrize(
    "clickers",
    [(LEAD, LEAD, AGENT), (AGENT, AGENT, COLLEAGUE, LEAD), (LEAD, SECOND_LEAD)],
    ids=["approver first", "approver last", "two approvers"],
)
async def test_a_card_that_needs_an_approver_takes_two_people_as_its_caller_is_unknown(
    desk, bots, console, shop, clickers
):
    bots.set_policy("[approvals]\nself_approval_limit = 1")
    await desk.presses(LEAD, await desk.opens_home(LEAD), "Change rules")
    await desk.submits(LEAD, self_approval_limit="500")  # the caller may be who raised it
    desk.model.will_propose("cancel_order", order_id=PENDING, reason="no longer needed")
    await console.chat(f"cancel {PENDING}, no longer needed")
    await desk.settled()
    (card,) = desk.slack.messages(RETURNS)
    assert "two different people" in card.all_text

    for user in clickers:
        assert shop.writes == []
        await desk.clicks(user, card)
    assert len(shop.writes) == 1


@pytest.mark.parametrize("channel", ["", PARTNERS, "C0NOWHERE"])
async def test_without_a_fit_place_nothing_is_posted_and_the_caller_is_told(desk, bots, console, channel):
    await bots.restart(COUNTERSIGN_API_CHANNEL=channel, COUNTERSIGN_APPROVERS="")
    desk.model.will_propose("cancel_order", order_id=PENDING, reason="no longer needed")
    events = dict(await console.chat(f"cancel {PENDING}, no longer needed"))

    assert (events["end"]["status"], "proposal" in events) == ("failed", False)
    assert "COUNTERSIGN_API_CHANNEL" in events["text"]["text"]

    bots.set_policy(f'[hand_off]\nchannel = "{PARTNERS}"')
    desk.model.will_call("hand_off", asked="a discount", found="", tried="").will_say("I passed it on.")
    events = dict(await console.chat("hand this over to a lead: she wants a discount"))
    assert (events["end"]["status"], "nobody was told" in events["text"]["text"]) == ("failed", True)
    assert desk.called("chat.") == []
    desk.slack.refusals.clear()  # of the look-up of a channel that is not there


async def test_a_hand_off_reaches_people_in_slack(desk, console):
    desk.model.will_call("hand_off", asked="a discount", found="", tried="").will_say("I passed it on.")
    assert (
        dict(await console.chat("hand this over to a lead: she wants a discount"))["end"]["status"]
        == "answered"
    )
    (told,) = desk.slack.messages(desk.slack.dm("U0LEAD"))
    assert "a discount" in told.all_text
    assert "<@API>" not in told.all_text


async def test_a_dropped_connection_stops_the_turn(desk, console):
    desk.model.will_call("cancel_order", order_id=PENDING, reason="no longer needed")
    go = desk.model.will_wait("")
    body = {"conversation": "case-1", "text": f"cancel {PENDING}, no longer needed, and tell me more"}
    async with console.http.stream("POST", "/api/chat", json=body, headers=BEARER) as response:
        request_id = response.headers["X-Request-Id"]
        await desk.slack.until(lambda: not desk.model.steps)
        assert (await fetched(console, request_id)).status_code == 202
    await desk.settled()
    go.set()

    result = (await fetched(console, request_id)).json()
    assert (result["status"], result["proposals"]) == ("stopped", [])
    assert desk.slack.messages(RETURNS) == []


@pytest.mark.parametrize("limit", ["backlog", "open requests"])
async def test_past_a_limit_a_request_is_refused_at_once_and_not_stored(desk, bots, monkeypatch, limit):
    if limit == "backlog":
        monkeypatch.setenv("COUNTERSIGN_BUSY_BACKLOG", "1")
    else:
        monkeypatch.setattr(api, "MAX_OPEN_REQUESTS", 1)
    go = desk.model.will_wait("Nothing new.")
    async with serving(lambda: bots.running[0]) as http:
        async with http.stream("POST", "/api/chat", json=QUESTION, headers=BEARER) as first:
            refused = await http.post("/api/chat", json=QUESTION, headers=BEARER)
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
            go.set()
            assert b"Nothing new." in await first.aread()
        await desk.settled()
        assert len(desk.model.requests) == 1
        assert (await http.post("/api/chat", json=QUESTION, headers=BEARER)).status_code == 200


async def test_a_short_outage_of_redis_does_not_cost_the_answer(desk, console, monkeypatch):
    looks = iter(range(1000))

    async def patchy(*arguments, listen=ApiRequests.listen):
        if next(looks) in (1, 2):
            raise RedisConnectionError
        return await listen(*arguments)

    monkeypatch.setattr(ApiRequests, "listen", patchy)
    assert dict(await console.chat(DELIVERED))["end"]["status"] == "answered"


@pytest.mark.parametrize("cause", ["no answer within", "shutting down"])
async def test_a_stream_that_gets_no_answer_still_ends_and_stops_its_turn(desk, bots, monkeypatch, cause):
    go = desk.model.will_wait("Too late.")
    async with httpx.AsyncClient(timeout=60, trust_env=False) as caller:
        async with serving(lambda: bots.running[0]) as http:
            asking = caller.post(http.base_url.join("/api/chat"), json=QUESTION, headers=BEARER)
            response = asyncio.create_task(asking)
            await desk.slack.until(lambda: not desk.model.steps)
            if cause == "no answer within":
                monkeypatch.setattr(relay, "MAX_STREAM_SECONDS", 0)
                await response
        name, end = events_in((await response).text)[-1]
    assert (name, end["status"], cause in end["error"]) == ("end", "failed", True)
    await desk.settled()
    go.set()
    assert (await bots.stores.traces.recent()).items[0].status == "stopped"


async def test_a_result_goes_with_its_customer(desk, bots, console):
    end = dict(await console.chat(DELIVERED))["end"]
    await desk.settled()
    await bots.stores.erasure.erase(EMAIL, "0123456789ab")
    await desk.settled()
    assert (await fetched(console, end["request_id"])).status_code == 404
