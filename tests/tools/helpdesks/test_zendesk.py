"""The Zendesk connector against its stand-in."""

from contextlib import aclosing
from datetime import UTC, datetime

import pytest
from aiohttp import web

from tests.support.zendesk import API_TOKEN, BOT, BOT_EMAIL, STAFF, error
from tools import NewTicket
from tools.helpdesks import connection
from tools.helpdesks.zendesk import configured_zendesk
from tools.http import oauth
from tools.model.helpdesk import HelpdeskRefused, HelpdeskUnavailable

NEW = NewTicket(subject="Chase it", body="It is late.", order_id="#W1000001", opened_at=datetime.now(UTC))


def connected(*, read_only=False):
    return aclosing(configured_zendesk(read_only=read_only))


@pytest.fixture
async def helpdesk(zendesk):
    async with connected() as opened:
        yield opened


@pytest.mark.parametrize(
    "typed",
    ["acme", " Acme.Zendesk.com ", "https://acme.zendesk.com/", "https://acme.zendesk.com/agent/tickets/7"],
)
async def test_only_links_to_the_configured_host_count(zendesk, monkeypatch, typed):
    monkeypatch.setenv("ZENDESK_URL", typed)
    ours = (
        "see https://acme.zendesk.com/agent/tickets/11?brand_id=3, (_ACME.zendesk.com/tickets/12_) and "
        "https://acme.zendesk.com/hc/en-us/requests/13. 请看https://acme.zendesk.com/agent/tickets/14的退货"
    )
    others = (
        "https://other.zendesk.com/agent/tickets/1 https://notacme.zendesk.com/agent/tickets/2 "
        "https://acme.zendesk.com.example.org/agent/tickets/3 https://example.org/acme.zendesk.com/tickets/4 "
        "https://example.org/?next=https://acme.zendesk.com/agent/tickets/5 https://acme.zendesk.com/agent/users/6"
    )
    async with connected() as helpdesk:  # nothing is fetched
        assert helpdesk.tickets_linked_in(f"{ours} {others} {ours}") == ["11", "12", "13", "14"]


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("ZENDESK_URL", "", "ZENDESK_URL is not set"),
        ("ZENDESK_URL", "http://acme.zendesk.com", "must start with https://"),
        ("ZENDESK_URL", "acme zendesk", "ZENDESK_URL is wrong"),
        ("ZENDESK_CLIENT_SECRET", "", "Set both"),
        ("ZENDESK_CLIENT_SECRET", "f3a1…", "Copy the OAuth client's secret again"),
    ],
)
async def test_a_wrong_setting_is_named(zendesk, monkeypatch, name, value, fix):
    monkeypatch.setenv(name, value)
    with pytest.raises(HelpdeskRefused, match=fix):
        configured_zendesk(read_only=False)


async def test_check_says_who_answered_and_writes_nothing(zendesk, helpdesk):
    assert await helpdesk.check() == f"Zendesk at {zendesk.url.removeprefix('http://')}, as an admin"
    assert zendesk.writes == []
    zendesk.users[BOT]["role"] = "end-user"
    with pytest.raises(HelpdeskRefused, match="Make it an agent"):
        await helpdesk.check()


async def test_wrong_credentials_and_scopes_name_their_fix(zendesk, helpdesk, monkeypatch):
    zendesk.allowed_scopes = {"read"}
    with pytest.raises(HelpdeskRefused, match="allowed scopes"):
        await helpdesk.check()

    monkeypatch.setenv("ZENDESK_CLIENT_SECRET", "mistyped")
    async with connected() as wrong:
        with pytest.raises(HelpdeskRefused, match="Check ZENDESK_CLIENT_ID and ZENDESK_CLIENT_SECRET"):
            await wrong.check()


@pytest.mark.parametrize(
    "answer",
    [
        lambda: web.Response(status=301, headers={"Location": "/elsewhere"}),
        lambda: web.Response(status=404, text="<html>No such help desk</html>"),
        lambda: web.Response(text="<html>Welcome to our shop</html>"),
    ],
)
async def test_an_address_with_no_zendesk_behind_it_is_named(zendesk, helpdesk, answer):
    zendesk.answers.append(answer())
    with pytest.raises((HelpdeskRefused, HelpdeskUnavailable), match="ZENDESK_URL"):
        await helpdesk.check()
    assert len(zendesk.requests) == 1


async def test_an_api_token_works_until_it_is_switched_off(zendesk, monkeypatch):
    for name in ("ZENDESK_CLIENT_ID", "ZENDESK_CLIENT_SECRET"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("ZENDESK_EMAIL", BOT_EMAIL)
    monkeypatch.setenv("ZENDESK_API_TOKEN", API_TOKEN)
    async with connected() as helpdesk:
        assert "API token" in await helpdesk.check()

    monkeypatch.setenv("ZENDESK_API_TOKEN", "switched-off")
    async with connected() as helpdesk:
        with pytest.raises(HelpdeskRefused, match="set ZENDESK_CLIENT_ID"):
            await helpdesk.check()


async def test_a_token_is_kept_and_renewed_when_revoked_or_near_its_end(zendesk, helpdesk, monkeypatch):
    await helpdesk.check()
    await helpdesk.check()
    assert len(zendesk.tokens) == 1

    zendesk.tokens.clear()
    monkeypatch.setattr(oauth, "USED_SHARE", 0)
    assert await helpdesk.read_ticket("1") is None
    assert len(zendesk.tokens) == 1
    await helpdesk.read_ticket("1")
    assert len(zendesk.tokens) == 2


async def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_kept_to(zendesk, helpdesk):
    zendesk.answers.append(error(429, "TooManyRequests", **{"Retry-After": "0"}))
    await helpdesk.check()

    zendesk.answers.append(error(429, "TooManyRequests", **{"Retry-After": "50"}))
    asked = len(zendesk.requests)
    for _ in range(2):
        with pytest.raises(HelpdeskUnavailable) as limited:
            await helpdesk.check()
    assert limited.value.wait_seconds > connection.REQUEST_SECONDS
    assert len(zendesk.requests) == asked + 1


async def test_a_long_ticket_is_read_to_its_end_without_the_bots_own_notes(zendesk, helpdesk):
    ticket_id = zendesk.customer_writes("It broke.")
    for number in range(120):
        zendesk.comment(ticket_id, f"Reply {number}", public=number < 119)
    await helpdesk.add_note(ticket_id, "key", "A draft")

    ticket = await helpdesk.read_ticket(ticket_id)
    assert (ticket.requester_name, ticket.link) == ("Ingrid Okafor", zendesk.link(ticket_id))
    assert [each.by for each in ticket.comments] == ["customer", *["staff"] * 119, "internal note"]


async def test_a_note_stays_text(zendesk, helpdesk):
    ticket_id = zendesk.customer_writes("Hello")
    await helpdesk.add_note(ticket_id, "key", "<b>5 < 6</b> & more\n{{{ticket.requester.phone}} {% if x %}")
    assert zendesk.notes(ticket_id)[0].startswith("<b>5 < 6</b> & more\n{ { {ticket.requester.phone}}")


MISHAPS = [lambda: "cut", lambda: "cut, then down", lambda: web.Response(status=504)]


@pytest.mark.parametrize("mishap", MISHAPS)
async def test_a_note_whose_answer_is_lost_is_not_added_twice(zendesk, helpdesk, mishap):
    ticket_id = zendesk.customer_writes("Hello")
    zendesk.after_write.append(mishap())
    with pytest.raises(HelpdeskUnavailable):
        await helpdesk.add_note(ticket_id, "key", "Returned.")
    zendesk.down = False
    await helpdesk.add_note(ticket_id, "key", "Returned.")
    assert len(zendesk.notes(ticket_id)) == len(zendesk.writes) == 1


async def test_a_note_that_lands_late_is_not_added_twice(zendesk, helpdesk):
    ticket_id = zendesk.customer_writes("Hello")
    await helpdesk.add_note(ticket_id, "key", "Returned.")
    late = zendesk.comments[int(ticket_id)].pop()["body"]
    zendesk.before_write.append(lambda: zendesk.comment(ticket_id, late, BOT, public=False))
    await helpdesk.add_note(ticket_id, "key", "Returned.")
    assert zendesk.notes(ticket_id) == [late]


async def test_a_note_gets_past_an_agents_edit_but_not_into_a_closed_ticket(zendesk, helpdesk):
    ticket_id = zendesk.customer_writes("Hello")
    zendesk.before_write.append(lambda: zendesk.comment(ticket_id, "On it"))
    await helpdesk.add_note(ticket_id, "one", "Returned.")
    zendesk.tickets[int(ticket_id)]["status"] = "closed"
    with pytest.raises(HelpdeskRefused, match="closed"):
        await helpdesk.add_note(ticket_id, "two", "Refunded.")
    assert len(zendesk.notes(ticket_id)) == 1


@pytest.mark.parametrize("mishap", MISHAPS)
async def test_a_ticket_whose_answer_is_lost_is_not_opened_twice(zendesk, helpdesk, mishap):
    zendesk.after_write.append(mishap())
    try:
        assert (await helpdesk.open_ticket("key", NEW))[1]
    except HelpdeskUnavailable:
        assert zendesk.down
    zendesk.down = False
    zendesk.keys.clear()  # two hours later
    ticket, is_new = await helpdesk.open_ticket("key", NEW.model_copy(update={"body": "Worded anew."}))
    assert (ticket.order_id, is_new, len(zendesk.opened)) == ("#W1000001", False, 1)


async def test_the_idempotency_key_covers_a_ticket_that_can_not_be_found_yet(zendesk, helpdesk):
    first, _ = await helpdesk.open_ticket("key", NEW)
    zendesk.opened[0]["external_id"] = None
    again, is_new = await helpdesk.open_ticket("key", NEW)
    assert (again.id, is_new, len(zendesk.opened)) == (first.id, False, 1)


async def test_open_tickets_are_the_bots_own_unsolved_ones(zendesk, helpdesk):
    zendesk.customer_writes("Hello")
    for key in ("solved", "assigned"):
        await helpdesk.open_ticket(key, NEW)
    await helpdesk.open_ticket("in the queue already", NEW.model_copy(update={"hand_off": True}))
    zendesk.opened[0]["status"], zendesk.opened[1]["assignee_id"] = "solved", STAFF
    assert [each.assignee for each in await helpdesk.open_tickets(10)] == ["Wanjiru Halvorsen"]


async def test_read_only_asks_for_no_write_scope_and_sends_no_write(zendesk):
    ticket_id, zendesk.allowed_scopes = zendesk.customer_writes("Hello"), {"read"}
    async with connected(read_only=True) as helpdesk:
        assert await helpdesk.read_ticket(ticket_id)
        for write in (helpdesk.add_note(ticket_id, "key", "text"), helpdesk.open_ticket("key", NEW)):
            with pytest.raises(HelpdeskRefused, match="COUNTERSIGN_READ_ONLY"):
                await write
    assert zendesk.writes == []
