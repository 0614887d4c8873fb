"""Long conversations, next week's thread, and messages that come on top of each other."""

import asyncio
import json
import re
from datetime import UTC, datetime

import pytest

from tests.support.model import question_in
from tests.support.office import AGENT, COLLEAGUE, GUEST, LEAD, RETURNS, SUPPORT
from tests.support.redis_servers import names_in
from tests.support.small_shop import (
    DELIVERED,
    EMAIL,
    HEADPHONES,
    MUG,
    NEW_ADDRESS,
    OTHER_EMAIL,
    OTHERS,
    PENDING,
    PERSONAL,
)

TODAY = str(datetime.now(UTC).date())


def moves_to_the_stated_address(desk):
    def step(request):
        address = re.search(r"moved to (\[ADDRESS_\d+\])", desk.model.briefing)[1]
        return desk.model.calling(("change_order_address", {"order_id": PENDING, "address": address}))

    desk.model.will(step).will_say("")


async def remembers(desk, said, **arguments):
    desk.model.will_call("remember", **arguments).will_say("Okay.")
    return await desk.asks(said)


@pytest.mark.long
async def test_over_200_turns_the_prompt_stops_growing_by_turn_20_and_turn_1_still_holds(desk, shop):
    thread = await desk.asks(f"For {PENDING}: she moved to {NEW_ADDRESS}. Never refund to the gift card.")
    sizes = []
    for number in range(2, 200):
        await thread.says(f"question {number:03} on {DELIVERED if number % 2 else OTHERS}, as before")
        sizes.append(len(json.dumps(desk.model.requests.pop())))
    moves_to_the_stated_address(desk)

    await thread.says(f"now change the address of {PENDING}")
    await desk.clicks(AGENT, thread.card)

    assert max(sizes[19:]) <= max(sizes[:19])
    assert "Never refund to the gift card." in desk.model.briefing
    assert shop.order(PENDING)["address"]["address1"] == "58 Juniper Avenue"


async def test_a_correction_replaces_the_old_value_even_inside_a_placeholder(desk):
    thread = await desk.asks(f"{PENDING}: she moved to 21 Juniper Avenue, Portland, OR 97205")
    await thread.says("no, it's 12 not 21")
    moves_to_the_stated_address(desk)
    await thread.says("change the address then")
    assert "After: 12 Juniper Avenue, Portland" in thread.card.all_text


async def test_a_correction_replaces_a_note(desk):
    thread = await remembers(desk, f"{DELIVERED}: remember her door code is 21", fact="door code is 21")
    await thread.says("no, it's 12 not 21")
    await desk.asks(f"about {PENDING}")
    assert "door code is 12" in desk.model.briefing
    assert "code is 21" not in desk.model.briefing


async def test_another_thread_brings_back_the_same_customers_cases_and_notes_and_nobody_elses(desk):
    await desk.clicks(AGENT, (await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])).card)
    said = f"{DELIVERED}: remember that parcels go to her sister Greta Nyberg"
    await remembers(desk, said, fact="parcels go to her sister [PERSON_1]")

    desk.model.will(lambda request: {"content": re.search(r"sister \[\w+\]", desk.model.briefing)[0]})
    thread = await desk.asks(f"Priya Raman asks about {PENDING}", COLLEAGUE, RETURNS)

    assert thread.replies[-1].text == "sister Greta Nyberg"
    assert re.search(
        rf'"on": "{TODAY}", "text": "The card \\"Return from order {DELIVERED}', desk.model.briefing
    )
    await desk.asks(f"and {OTHERS}?")
    assert "sister" not in desk.model.last_prompt
    assert DELIVERED not in desk.model.last_prompt
    stored = (await desk.everything_in_redis() + desk.model.seen).lower()
    assert [value for value in (*PERSONAL, "greta") if value in stored] == []


async def test_what_the_model_guessed_is_never_a_note(desk):
    thread = await remembers(desk, f"check {DELIVERED}", fact="She probably prefers store credit")
    assert "only what staff have said" in thread.answer
    assert "store credit" not in await desk.commands(f"/cs memory {EMAIL}")


async def test_notes_are_recalled_by_meaning_across_languages(desk, warm_embedder):
    for fact in ("she is allergic to wool", "never call before noon", "the doorbell is broken"):
        await remembers(desk, f"{DELIVERED}: remember {fact}", fact=fact)
    for query, expected in (("when may we phone her?", "noon"), ("她对什么材料过敏", "wool")):
        desk.model.will_call("recall", query=query)
        await desk.asks(f"{PENDING}: {query}")
        assert (
            expected
            in json.loads(desk.model.requests[-1]["messages"][-1]["content"])["result"]["notes"][0]["text"]
        )


async def test_a_channels_notes_stay_in_it_and_the_command_shows_and_deletes_notes(desk):
    await remembers(
        desk, "remember the warehouse is shut on Fridays", fact="the warehouse is shut on Fridays"
    )
    await remembers(desk, f"{DELIVERED}: remember she prefers email", fact="prefers email")
    await desk.asks("hello again", channel=RETURNS)
    assert "warehouse" not in desk.model.briefing

    listing = await desk.commands("/cs memory")
    assert all(part in listing for part in ("warehouse", "Ingrid Okafor", "prefers email", TODAY))
    note_id = re.search(r"`(\w+)` [^`]+: prefers", listing)[1]
    assert "Deleted" in await desk.commands(f"/cs memory {EMAIL} delete {note_id}", channel=RETURNS)

    await desk.asks(f"about {DELIVERED}")
    assert "warehouse" in desk.model.briefing
    assert "prefers email" not in desk.model.briefing


@pytest.mark.parametrize("how", ["erasure", "deletion"])
async def test_a_note_goes_with_its_customer_or_its_message(desk, how):
    thread = await remembers(desk, f"{DELIVERED}: remember she prefers email", fact="prefers email")
    if how == "erasure":
        await desk.commands(f"/cs forget customer {EMAIL}", LEAD)
    else:
        await desk.slack.delete(thread.root)
        await desk.settled()
    assert await names_in(desk.redis, "*:notes:*") == []


async def test_three_quick_messages_get_one_answer_that_takes_in_all_three(desk):
    waits = [desk.model.will_wait("Too early.") for _ in range(2)]
    desk.model.will(lambda request: {"content": question_in(request).replace("\n", " / ")})
    thread = await desk.starts("one")
    for count, text in enumerate(("two", "three"), 1):
        await desk.slack.until(lambda count=count: len(desk.model.requests) == count)
        await desk.slack.say(AGENT, SUPPORT, text, thread.root.ts)
    await desk.settled()
    for each in waits:
        each.set()
    assert [reply.text for reply in thread.replies] == ["one / two / three"]


async def test_stop_ends_the_turn_while_the_model_is_still_busy_and_leaves_nothing(desk, bots, shop):
    desk.model.will_call("return_items", order_id=DELIVERED, item_ids=[MUG])
    desk.model.will_call("remember", fact="she prefers email")
    never = desk.model.will_wait("Too late.")
    thread = await desk.starts(f"return the mug of {DELIVERED}, and remember she prefers email")
    await desk.slack.until(lambda: len(desk.model.requests) == 3)

    await desk.slack.say(GUEST, SUPPORT, "stop", thread.root.ts)
    await asyncio.sleep(0.2)
    assert thread.replies == []
    await thread.says("stop")
    never.set()

    assert [reply.text for reply in thread.replies] == ["Stopped. I prepared nothing from that request."]
    assert await names_in(desk.redis, "*:approval:*") == await names_in(desk.redis, "*:notes:*") == []
    await thread.says("Stop!")
    assert "Nothing is running" in thread.answer


async def test_the_next_shift_sees_open_cards_and_can_confirm_or_take_them_over(desk, shop):
    small = await desk.proposes("cancel_order", order_id=PENDING, reason="mistake")
    large = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    assert re.search(
        f"{PENDING}.*{DELIVERED}.*needs an approver", await desk.commands("/cs queue", COLLEAGUE), re.S
    )

    await desk.clicks(COLLEAGUE, small.card)
    desk.model.will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
    await large.says("@Countersign I'll take this: just the mug", COLLEAGUE)

    queue = await desk.commands("/cs queue", COLLEAGUE)
    assert len(shop.writes) == 1
    assert f"<@{COLLEAGUE}>" in queue
    assert f"<@{AGENT}>" not in queue


async def test_a_correction_of_a_quantity_leaves_an_address_and_a_note_alone(desk):
    said = (
        f"{PENDING}: she moved to 58 Juniper Avenue, Apt 1, Portland, OR 97205. Remember: never before 1 pm"
    )
    thread = await remembers(desk, said, fact="never before 1 pm")
    await thread.says("also return a T-shirt")
    await thread.says("make that 2, not 1")
    moves_to_the_stated_address(desk)
    await thread.says("change the address then")
    assert "Apt 1," in thread.card.all_text
    assert "before 2 pm" not in desk.model.briefing


async def test_a_correction_that_arrives_during_the_turn_is_applied_and_shown(desk):
    too_early = desk.model.will_wait("Too early.")

    def moves(request):
        address = re.findall(r"moved to (\[ADDRESS_\d+\])", str(request["messages"]))[-1]
        return desk.model.calling(("change_order_address", {"order_id": PENDING, "address": address}))

    desk.model.will(moves).will_say("")
    thread = await desk.starts(f"change {PENDING}, she moved to 21 Juniper Avenue, Portland, OR 97205")
    await desk.slack.until(lambda: desk.model.requests)
    await thread.says("no, it's 12 not 21")
    too_early.set()
    assert "After: 12 Juniper Avenue" in thread.card.all_text
    assert "Corrected to: " in thread.answer


@pytest.mark.parametrize(
    ("said", "looks_up", "noted"),
    [
        (f"look up {OTHER_EMAIL} and remember he has a dispute open", True, True),
        ("Tomas Lindqvist called. remember he has a dispute open", False, False),
        (f"sorry, it's {OTHERS} not {DELIVERED}. remember he has a dispute open", False, True),
        (f"compare {OTHERS} and {DELIVERED}. remember he has a dispute open", False, False),
    ],
)
async def test_a_note_never_lands_on_the_wrong_customer(desk, said, looks_up, noted):
    thread = await desk.asks(DELIVERED)
    look_up = [("find_customer", {"email": "[EMAIL_2]"})] if looks_up else []
    desk.model.will(desk.model.calling(*look_up, ("remember", {"fact": "he has a dispute open"})))
    await thread.says(said)
    assert "dispute" not in await desk.commands(f"/cs memory {EMAIL}")
    assert ("dispute" in await desk.commands(f"/cs memory {OTHER_EMAIL}")) == noted
    assert "*This channel*\nNo notes." in await desk.commands("/cs memory")


async def test_notes_that_differ_in_an_id_are_both_kept(desk):
    for order_id in (DELIVERED, PENDING):
        await remembers(desk, f"remember order {order_id} is a gift", fact=f"order {order_id} is a gift")
    listing = await desk.commands(f"/cs memory {EMAIL}")
    assert DELIVERED in listing
    assert PENDING in listing


async def test_stop_also_ends_what_the_requester_had_sent_meanwhile(desk):
    never = desk.model.will_wait("Too late.")
    desk.model.will_propose("cancel_order", order_id=PENDING, reason="mistake")
    thread = await desk.starts("hello there")
    await desk.slack.until(lambda: desk.model.requests)
    await desk.slack.say(COLLEAGUE, SUPPORT, "a remark", thread.root.ts)
    await desk.slack.say(AGENT, SUPPORT, f"and cancel {PENDING}", thread.root.ts)
    await thread.says("STOP now")
    never.set()
    assert [reply.text[:7] for reply in thread.replies] == ["Stopped"]


async def test_an_earlier_customers_outcome_stays_out_of_the_next_ones_case(desk):
    thread = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])
    await thread.says(f"never mind, different customer: {OTHERS}")
    await desk.clicks(AGENT, thread.card)
    await thread.says("anything else?")
    assert DELIVERED not in desk.model.last_prompt


async def test_an_id_still_answers_which_order_after_a_colleagues_remark(desk):
    desk.model.will_say("Which order is it?").will_propose("return_items", order_id=DELIVERED, item_ids=[MUG])
    thread = await desk.asks("return her mug")
    await thread.says("the blue one I think", COLLEAGUE)
    await thread.says(DELIVERED)
    assert len(thread.cards) == 1
