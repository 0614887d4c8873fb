"""Who is answered, how often, and in what order."""

import asyncio
import json

import pytest

from tests.support.data import shared_data
from tests.support.office import (
    AGENT,
    COLLEAGUE,
    GUEST,
    LEAD,
    LEADS_GROUP,
    OTHER_BOT,
    OUTSIDER,
    PARTNERS,
    SUPPORT,
)
from tests.support.redis_servers import names_in
from tests.support.small_shop import DELIVERED, EMAIL, OTHERS


async def test_a_mention_that_comes_as_two_events_and_is_redelivered_is_answered_once(desk):
    desk.model.will_call("get_order", order_id=DELIVERED).will_say("[PERSON_1]'s order is delivered.")

    thread = await desk.asks(f"check {DELIVERED}")
    await desk.slack.redeliver(thread.root)
    await desk.settled()

    assert [reply.text for reply in thread.replies] == ["Ingrid Okafor's order is delivered."]
    assert len(desk.model.requests) == 2


async def test_a_follow_up_needs_no_mention_and_knows_what_went_before(desk):
    desk.model.will_call("track_shipment", order_id=DELIVERED).will_say("It has arrived.")
    thread = await desk.asks(f"where's the parcel for {DELIVERED}? never refund to the gift card.")

    await thread.says("and what was in it?")

    briefing = desk.model.briefing
    assert f'"current_order": "{DELIVERED}"' in briefing
    assert "never refund to the gift card." in briefing
    assert "It has arrived." in desk.model.last_prompt
    assert len(thread.replies) == 2


async def test_two_threads_share_nothing(desk):
    await desk.asks(DELIVERED)
    await desk.asks("what about that order?")
    assert DELIVERED not in desk.model.last_prompt


async def test_a_channel_can_share_one_history(desk, bots):
    bots.set_policy(f"[channels.{SUPPORT}]\nshared_history = true")
    await desk.asks(DELIVERED)
    second = await desk.asks("what about that order?")
    assert DELIVERED in desk.model.last_prompt
    assert len(second.replies) == 1


async def test_direct_messages_are_one_running_conversation(desk):
    thread = await desk.asks(DELIVERED, channel=desk.slack.dm(AGENT))
    await thread.says("was it a gift?")
    assert DELIVERED in desk.model.last_prompt
    assert len(thread.replies) == 2


@pytest.mark.parametrize("typed", ["w1000001", "#W1000001", "`#W1000001`", "*W1000001*."])
async def test_a_bare_order_id_gets_the_order_card_without_a_model(desk, typed):
    thread = await desk.asks(typed)
    assert all(part in thread.answer for part in (DELIVERED, "Ingrid Okafor", "Headphones", "$249.00"))
    assert desk.model.requests == []


async def test_a_colleague_is_context_until_they_mention_the_bot(desk):
    thread = await desk.asks(DELIVERED)

    await thread.says("she rang about the watch earlier", COLLEAGUE)
    await thread.says("@Colleague can you take this one?")
    await thread.says("thanks!")
    await thread.says(":pray:")
    assert len(thread.replies) == 1

    await thread.says("@Countersign anything else?", COLLEAGUE)
    assert "(Context, not a request) she rang about the watch earlier" in desk.model.last_prompt
    await thread.says("and now?", COLLEAGUE)
    assert len(thread.replies) == 3


async def test_a_mention_added_by_an_edit_is_answered_unless_the_message_already_was(desk):
    thread = await desk.asks(DELIVERED)
    for user, replies in ((AGENT, 2), (COLLEAGUE, 3)):
        message = await thread.says("anything else?", user)
        await desk.slack.edit(message, "@Countersign anything else?")
        await desk.settled()
        assert len(thread.replies) == replies


async def test_talk_that_is_not_for_the_bot_is_never_stored(desk):
    before = set(await names_in(desk.redis, "cs:{*"))
    root = await desk.slack.say(AGENT, SUPPORT, "lunch?")
    await desk.slack.say(COLLEAGUE, SUPPORT, "yes", root.ts)
    await desk.slack.say(OTHER_BOT, SUPPORT, f"@Countersign cancel {DELIVERED}")
    assert set(await names_in(desk.redis, "cs:{*")) == before


async def test_messages_keep_their_order_in_a_thread_and_do_not_hold_up_another(desk):
    go = desk.model.will_wait("first")
    slow = await desk.starts("one")
    await desk.slack.until(lambda: desk.model.requests)
    await desk.slack.say(COLLEAGUE, SUPPORT, "@Countersign two", slow.root.ts)

    desk.model.will_say("elsewhere").will_say("second")
    other = await desk.starts("three")
    await desk.slack.until(lambda: other.replies)
    assert slow.replies == []

    go.set()
    await desk.settled()
    assert [reply.text for reply in slow.replies] == ["first", "second"]


@pytest.mark.parametrize(("user", "channel"), [(GUEST, SUPPORT), (OUTSIDER, PARTNERS), (AGENT, PARTNERS)])
async def test_guests_outsiders_and_shared_channels_get_a_refusal_and_no_data(desk, user, channel):
    thread = await desk.asks(DELIVERED, user, channel)
    assert len(thread.replies) == 1
    assert "Ingrid" not in thread.answer
    assert "staff" in thread.answer or "another organisation" in thread.answer


async def test_staff_can_be_limited_to_listed_people_and_groups(desk, bots):
    await bots.restart(COUNTERSIGN_STAFF=f"{AGENT}, {LEADS_GROUP}", COUNTERSIGN_APPROVERS="")
    assert "Ingrid" in (await desk.asks(DELIVERED, AGENT)).answer
    assert "Ingrid" in (await desk.asks(DELIVERED, LEAD)).answer
    assert "only work for" in (await desk.asks(DELIVERED, COLLEAGUE)).answer


@pytest.mark.parametrize("fault", ["cut_after_work", "server_error", "rate_limit"])
@pytest.mark.parametrize("direct", [False, True])
async def test_an_answer_is_posted_once_whatever_becomes_of_the_post(office, bots, fault, direct):
    office.slack.fail_next("chat.postMessage", fault)
    office.model.will_say("Only once.")
    thread = await office.asks("hello there", channel=office.slack.dm(AGENT) if direct else SUPPORT)
    assert [reply.text for reply in thread.replies] == ["Only once."]
    assert len(office.model.requests) == 1


async def test_a_message_that_is_too_long_gets_a_request_to_shorten_it(desk):
    thread = await desk.asks("word " * 2500)
    assert "shorten" in thread.answer
    assert desk.model.requests == []


async def test_model_text_can_not_ping_or_disguise_a_link(desk):
    desk.model.will_say("<!channel> @here **look** <@U0LEAD>")
    (reply,) = (await desk.asks("hi there")).replies
    assert reply.blocks[0]["text"] == {
        "type": "mrkdwn",
        "text": "&lt;!channel&gt; @here *look* &lt;@U0LEAD&gt;",
        "verbatim": True,
    }


async def test_an_email_in_capitals_finds_the_customer(desk):
    desk.model.will_call("find_customer", email="[EMAIL_1]").will_say("[PERSON_1] has several orders.")
    thread = await desk.asks(EMAIL.upper())
    assert thread.answer.startswith("Ingrid Okafor has")
    assert DELIVERED in desk.model.last_prompt
    assert OTHERS not in desk.model.last_prompt


async def test_every_recorded_payload_is_acknowledged(office, bots):
    recorded = [
        json.loads(path.read_text()) for path in sorted(shared_data("slack/recorded").glob("*.*.json"))
    ]
    for payload in recorded:
        if "event" in payload:
            payload["team_id"] = office.slack.team_id
    acks = await asyncio.gather(*map(office.slack.deliver, recorded))
    await office.settled()
    assert recorded
    assert None not in acks
    assert office.model.requests == []  # none of their authors is staff here
