"""What every helpdesk does alike, and then what is peculiar to each."""

from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from bot.erasure.copies import erase_tickets
from tests.support.gorgias import error, open_gorgias
from tests.support.zendesk import open_zendesk
from tools.helpdesks import polling
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.helpdesks.gorgias import configured_gorgias
from tools.helpdesks.zendesk import configured_zendesk
from tools.model.helpdesk import (
    CustomerWroteAgain,
    HelpdeskRefused,
    HelpdeskUnavailable,
    NewTicket,
    PublicReply,
    TicketFilter,
)

EMAIL = "ingrid.okafor@example.com"
OUTSIDE = {"zendesk": (open_zendesk, configured_zendesk), "gorgias": (open_gorgias, configured_gorgias)}
DONE = PublicReply(text="It is <on> its way.\nThanks", tags=["answered"], solve=True, answers=1)


def only(*names):
    return pytest.mark.parametrize("both", names, indirect=True)


@pytest.fixture(params=["builtin", *OUTSIDE])
async def both(request, monkeypatch, tmp_path):
    """The customer's side, and the bot's."""
    if request.param == "builtin":
        desk = BuiltinHelpdesk(tmp_path)

        def writes(text, tags=()):
            return desk.receive("Help", text, "Ingrid Okafor", EMAIL, tags)

        yield SimpleNamespace(customer_writes=writes, customer_follows_up=desk.receive_follow_up), desk
        return
    stand_in, configured = OUTSIDE[request.param]
    async with stand_in(monkeypatch) as far, aclosing(configured(read_only=False)) as desk:
        yield far, desk


async def test_a_ticket_is_opened_once(both):
    _, desk = both
    new = NewTicket(subject="Late", body="Chase it.", order_id="#W1234567", opened_at=datetime.now(UTC))
    assert await desk.check()
    (first, opened), (again, reopened) = [await desk.open_ticket("key", new) for _ in range(2)]
    assert (opened, reopened, again.id) == (True, False, first.id)
    assert [(each.id, each.order_id) for each in await desk.open_tickets(5)] == [(first.id, "#W1234567")]


async def test_a_reply_goes_once_adds_its_tags_and_solves(both):
    far, desk = both
    number = far.customer_writes("Where is it?", tags=["vip"])
    assert not await desk.has_reply(number, "a1")
    for _ in range(2):
        await desk.send_reply(number, "a1", DONE)
    ticket = await desk.read_ticket(number)
    assert [(each.by, each.text, each.ours) for each in ticket.comments] == [
        ("customer", "Where is it?", False),
        ("staff", DONE.text, True),
    ]
    assert (ticket.state, list(ticket.tags), ticket.requester_email) == ("solved", ["vip", "answered"], EMAIL)
    assert await desk.has_reply(number, "a1")
    assert not await desk.has_reply(number, "a2")

    far.customer_follows_up(number, "Not here yet.")
    await desk.send_reply(number, "a1", DONE)
    assert (await desk.read_ticket(number)).state == "open"


async def test_no_reply_goes_to_a_customer_who_wrote_again_or_to_a_missing_ticket(both):
    far, desk = both
    number = far.customer_writes("Cancel it.")
    far.customer_follows_up(number, "No, keep it.")
    with pytest.raises(CustomerWroteAgain):
        await desk.send_reply(number, "a1", DONE)
    assert len((await desk.read_ticket(number)).comments) == 2
    assert await desk.read_ticket("9") is None
    with pytest.raises(HelpdeskRefused):
        await desk.send_reply("9", "a1", DONE)


@pytest.mark.parametrize("wanted", [TicketFilter(tag="bot"), TicketFilter(view="unsolved tickets")])
async def test_polling_finds_new_tickets_and_follow_ups(both, wanted, monkeypatch):
    far, desk = both
    monkeypatch.setattr(polling, "SETTLED", timedelta(days=-1))
    first, solved, untagged = [far.customer_writes("Hi", tags=tags) for tags in (["bot"], ["bot"], [])]
    await desk.send_reply(solved, "a1", DONE)
    seen = await desk.updated_tickets(wanted, None)
    assert list(seen.ticket_ids) == ([first] if wanted.tag else [first, untagged])
    assert not (seen := await desk.updated_tickets(wanted, seen.cursor)).ticket_ids

    new = far.customer_writes("Hello", tags=["bot"])
    far.customer_follows_up(solved, "One more thing")
    assert list((await desk.updated_tickets(wanted, seen.cursor)).ticket_ids) == [new, solved]


@only(*OUTSIDE)
async def test_polling_reads_every_page_and_names_an_unknown_view(both):
    far, desk = both
    numbers = [far.customer_writes("Hi", tags=["bot"]) for _ in range(230)]
    assert sorted((await desk.updated_tickets(TicketFilter(tag="Bot"), None)).ticket_ids) == numbers
    with pytest.raises(HelpdeskRefused, match="0 views called Nope"):
        await desk.updated_tickets(TicketFilter(view="Nope"), None)


@only(*OUTSIDE)
@pytest.mark.parametrize("mishap", ["cut", "cut, then down"])
async def test_a_reply_is_found_again_after_a_cut_connection(both, mishap):
    far, desk = both
    number = far.customer_writes("Where is it?")
    far.after_write.append(mishap)
    with suppress(HelpdeskUnavailable):
        await desk.send_reply(number, "a1", DONE)
    far.down = False
    assert await desk.has_reply(number, "a1")
    await desk.send_reply(number, "a1", DONE)
    assert (far.replies(number), far.is_solved(number)) == ([DONE.text], True)


@only(*OUTSIDE)
async def test_notes_stay_private_and_auto_replies_are_marked(both):
    far, desk = both
    number = far.customer_writes("Out of office until May, so please hold it.")
    far.customer_follows_up(number, "Automatic reply: I am away.")
    for _ in range(2):
        await desk.add_note(number, "key", "<b>{{ticket.id}}</b>")
    assert (len(far.notes(number)), far.replies(number)) == (1, [])
    assert [each.automatic for each in (await desk.read_ticket(number)).comments] == [False, True]
    assert desk.tickets_linked_in(f"<{far.link(number)}> https://other.example/app/ticket/5") == [number]


@pytest.mark.parametrize(("stand_in", "configured"), OUTSIDE.values())
async def test_read_only_mode_sends_nothing(stand_in, configured, monkeypatch):
    async with stand_in(monkeypatch) as far, aclosing(configured(read_only=True)) as desk:
        number = far.customer_writes("Hi")
        with pytest.raises(HelpdeskRefused, match="READ_ONLY"):
            await desk.send_reply(number, "a1", DONE)
        assert far.replies(number) == []


@only("zendesk")
async def test_zendesk_reads_a_chat_and_stops_for_a_last_moment_message(both):
    far, desk = both
    number = far.customer_writes("Conversation with Ingrid")
    far.chat(number, "How can I help?", "bot")
    far.chat(number, "My lamp is broken.")
    assert [each.text for each in (await desk.read_ticket(number)).customer_messages][1:] == [
        "My lamp is broken."
    ]
    far.before_write.append(lambda: far.chat(number, "Never mind."))
    with pytest.raises(CustomerWroteAgain):
        await desk.send_reply(number, "a1", PublicReply(text="Sorry.", answers=2))
    assert far.replies(number) == []


@only("gorgias")
@pytest.mark.parametrize(
    ("delivery", "trouble"), [("failed_datetime", HelpdeskRefused), (None, HelpdeskUnavailable)]
)
async def test_gorgias_closes_no_ticket_whose_reply_has_not_left(both, delivery, trouble, monkeypatch):
    far, desk = both
    monkeypatch.setattr("tools.helpdesks.gorgias.helpdesk.SENDING_PAUSES", [0])
    far.delivery, number = delivery, far.customer_writes("Hi")
    for _ in range(2):
        with pytest.raises(trouble):
            await desk.send_reply(number, "a1", DONE)
    assert (len(far.tickets[int(number)]["messages"]), far.is_solved(number)) == (2, False)


@only("gorgias")
async def test_gorgias_keeps_to_its_rate_limit_and_names_a_wrong_setting(both):
    far, desk = both
    far.answers += [
        error(429, **{"Retry-after": "0"}),
        error(401),
        error(404),
        error(429, **{"Retry-after": "20"}),
    ]
    for setting in ("GORGIAS_API_KEY", "GORGIAS_URL"):
        with pytest.raises(HelpdeskRefused, match=setting):
            await desk.check()
    for _ in range(2):
        with pytest.raises(HelpdeskUnavailable, match="rate limit"):
            await desk.check()
    assert len(far.requests) == 4


@only("builtin")
async def test_erasure_reaches_a_customers_ticket(both, tmp_path):
    far, desk = both
    theirs, other = far.customer_writes("My lamp broke."), desk.receive("Hi", "Hello", "Bo", "bo@example.com")
    assert [erase_tickets(tmp_path, {EMAIL}) for _ in range(2)] == [1, 0]
    erased = await desk.read_ticket(theirs)
    assert (erased.requester_email, erased.requester_name, list(erased.comments)) == (None, None, [])
    assert (await desk.read_ticket(other)).requester_name == "Bo"
