"""From a Slack message through a click to a real MCP server."""

import asyncio

import pytest

from bot.approvals.record import Event
from bot.evals.idle import eventually
from tests.support.loyalty import ALLOWED, Loyalty
from tests.support.office import AGENT, LEAD
from tests.support.small_shop import DELIVERED, EMAIL

ADDED = {"tool": "add_points", "email": EMAIL, "points": 500}
ANYONE = ALLOWED + 'staff_may_confirm = ["add_points"]\n'


@pytest.fixture
async def loyalty(tmp_path, monkeypatch):
    server = Loyalty(tmp_path, monkeypatch)
    yield server
    await server.stop()


@pytest.fixture
async def over_http(loyalty, tmp_path):
    """Name it before `desk`, so that the bot starts with it."""
    await loyalty.serve()
    (tmp_path / "countersign.toml").write_text(loyalty.as_url())
    return loyalty


@pytest.fixture
def over_stdio(loyalty, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.app.mcp.START_SECONDS", 60)
    (tmp_path / "countersign.toml").write_text(loyalty.as_command())
    return loyalty


def adding(desk, email=EMAIL, **more):
    arguments = {"email": "[EMAIL_1]", "points": 500} | more
    return desk.proposes("mcp_loyalty_add_points", f"add 500 points for {email}", **arguments)


def looking_up(desk, answer="She has 1250 points."):
    desk.model.will_call("mcp_loyalty_get_member", email="[EMAIL_1]").will_say(answer)
    return desk.asks(f"how many points has {EMAIL}?")


def value_of(card):
    return card.buttons["approval_approve"]["value"]


async def test_a_write_waits_for_an_approver_and_happens_once(over_stdio, desk, capsys):
    thread = await adding(desk)
    card, value = thread.card, value_of(thread.card)
    assert all(part in card.all_text for part in ("Run add_points on loyalty", EMAIL, "500", "Ingrid Okafor"))
    assert "not notified" not in card.all_text

    await desk.clicks(AGENT, card)
    assert "Only an approver" in thread.whispers(AGENT)[-1].all_text
    assert over_stdio.calls == []

    await desk.clicks(LEAD, card)
    await desk.clicks(LEAD, card, value=value)
    assert over_stdio.calls == [ADDED]
    assert "Done." in card.all_text
    assert "LV-2291" in card.all_text

    await thread.says("which voucher was that?")
    assert "LV-2291" in desk.model.last_prompt
    kept = desk.model.seen + await desk.everything_in_redis() + capsys.readouterr().err
    assert [each for each in ("Sunday", "4111 1111", EMAIL) if each in kept] == []
    assert "4111" not in card.all_text


async def test_a_card_is_replaced_by_its_correction_and_not_by_a_call_about_someone_else(over_http, desk):
    thread = await adding(desk, "one@example.net")
    for email, points in [("[EMAIL_2]", 500), ("[EMAIL_2]", 600)]:
        desk.model.will_call("mcp_loyalty_add_points", email=email, points=points).will_say(
            "Here is the card."
        )
        await thread.says(f"add {points} points for two@example.net")
    assert ["approval_approve" in card.buttons for card in thread.cards] == [True, False, True]
    assert "@example.net" not in await desk.everything_in_redis()


async def test_a_server_that_dies_in_a_write_is_never_sent_it_again(over_stdio, desk, bots):
    thread = await adding(desk, reason="crash")
    value = value_of(thread.card)
    await desk.clicks(LEAD, thread.card)
    assert "Outcome unknown" in thread.card.all_text

    async def started_again():
        await looking_up(desk)
        return len(over_stdio.calls) > 1

    await eventually(started_again, 90)
    await desk.clicks(LEAD, thread.card, value=value)
    assert over_stdio.calls.count(ADDED) == 1
    assert "Outcome unknown" in thread.card.all_text


async def test_a_read_only_tool_runs_at_once_and_its_answer_is_scrubbed(over_http, desk):
    thread = await looking_up(desk)
    assert over_http.calls == [{"tool": "get_member", "email": EMAIL}]
    assert "1250 points" in thread.answer
    assert "Gold" in desk.model.last_prompt
    kept = desk.model.seen + await desk.everything_in_redis()
    personal = (EMAIL, "quillfeather", "Sunday", "Marguerite", "Abernathy", "555 0199", "4111 1111")
    assert [each for each in personal if each in kept] == []


async def test_only_listed_tools_and_fitting_arguments_get_through(over_http, desk):
    closing = await desk.proposes("mcp_loyalty_close_account", f"close {EMAIL}", email="[EMAIL_1]")
    assert "close_account" not in str(desk.model.requests[0]["tools"])
    threads = [closing, await adding(desk, points="many"), await adding(desk, tier="Gold")]
    threads.append(await adding(desk, reason="so sorry " * 300))
    assert [thread.cards for thread in threads] == [[]] * 4
    assert "too long to show whole" in threads[-1].answer
    assert over_http.calls == []


@pytest.mark.parametrize("mishap", ["hang", "gateway"])
async def test_a_write_without_an_answer_is_unknown_and_stays_so(over_http, desk, bots, mishap):
    bots.set_policy(over_http.as_url(ALLOWED + f"timeout_seconds = {2 if mishap == 'hang' else 25}"))
    over_http.gateway_times_out = mishap == "gateway"
    thread = await adding(desk, reason=mishap)
    value = value_of(thread.card)
    await desk.clicks(LEAD, thread.card)
    await desk.clicks(LEAD, thread.card, value=value)
    assert "Outcome unknown" in thread.card.all_text
    assert over_http.calls == [ADDED]


async def test_a_write_that_a_dead_worker_began_is_not_sent_by_the_next(over_http, desk, bots):
    thread = await adding(desk)
    (approval,), _ = await bots.stores.approvals.open_cards(1)
    await bots.stores.approvals.move(approval, Event.APPROVED, "a worker that died", LEAD)
    await desk.clicks(LEAD, thread.card)
    assert "Outcome unknown" in thread.card.all_text
    assert over_http.calls == []


async def test_a_servers_error_is_shown_without_a_promise(over_http, desk, bots):
    bots.set_policy(over_http.as_url(ANYONE))
    thread = await adding(desk, "nobody.known@example.net", points=50_000)
    await desk.clicks(AGENT, thread.card)
    assert "over the daily cap" in thread.card.all_text
    assert "Nothing was changed" not in thread.card.all_text


async def test_the_bot_and_its_cards_outlast_a_server_that_is_down(over_http, desk, bots, monkeypatch):
    monkeypatch.setattr("tools.mcp.connection.LONGEST_PAUSE_SECONDS", 0.1)
    monkeypatch.setattr("tools.mcp.connection.FIRST_PAUSE_SECONDS", 0.1)
    thread = await adding(desk)
    await over_http.stop()
    await desk.clicks(LEAD, thread.card)
    assert "Approve to try again" in thread.card.all_text

    await bots.restart()
    assert "Headphones" in (await desk.asks(DELIVERED)).answer
    assert "loyalty did not answer" in (await looking_up(desk, "I could not find out.")).answer
    await desk.clicks(LEAD, thread.card)
    assert "Nothing was changed" in thread.whispers(LEAD)[-1].all_text

    await over_http.serve()
    async with asyncio.timeout(60):
        while thread.card.buttons:
            await desk.clicks(LEAD, thread.card)
    assert "Done." in thread.card.all_text
    assert over_http.calls == [ADDED]


async def test_a_waiting_card_does_not_outlive_its_tools_setting(over_http, desk, bots):
    first, second = await adding(desk), await adding(desk)
    for thread, allowed in [
        (first, 'tools = ["get_member"]'),
        (second, 'tools = ["add_points"]\nread_only = ["add_points"]'),
    ]:
        bots.set_policy(over_http.as_url(allowed))
        await desk.clicks(LEAD, thread.card)
        assert "No longer valid" in thread.card.all_text
    assert over_http.calls == []


async def test_read_only_stops_new_cards_and_waiting_ones(over_http, desk, bots):
    waiting = await adding(desk)
    await bots.restart(COUNTERSIGN_READ_ONLY="true")
    await desk.clicks(LEAD, waiting.card)
    assert "read-only" in waiting.card.all_text
    assert "read-only" in (await adding(desk)).answer
    assert over_http.calls == []
