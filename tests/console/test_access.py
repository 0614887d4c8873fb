"""Who gets in. No bot runs here, so a request that is let through ends in "still starting"."""

import re
import time

import pytest

from bot.config.settings import load_settings
from bot.console import access, guesses
from bot.runtime.errors import SetupError
from tests.support.console import BEARER, TOKEN, serving

LET_THROUGH = 503
MESSAGE = {"conversation": "one", "text": "hello"}
PAGES = (
    "",
    "/conversations",
    "/traces/abc",
    "/traces/abc/export",
    "/review",
    "/audit.csv",
    "/evals",
    "/nope",
)


@pytest.fixture
async def http():
    async with serving(lambda: None) as client:
        yield client


async def sign_in(http, wanted="/console", token=TOKEN):
    return await http.post("/console/sign-in", data={"token": token, "wanted": wanted})


async def form_key(http):
    return re.search(r'name="form_key" value="(\w+)"', (await http.get("/console/evals")).text)[1]


async def test_without_a_token_there_is_no_console_and_no_api(monkeypatch):
    monkeypatch.delenv("COUNTERSIGN_CONSOLE_TOKEN")
    async with serving(lambda: None) as http:
        assert (await http.get("/console", headers=BEARER)).status_code == 404
        assert (await http.post("/api/chat", json=MESSAGE, headers=BEARER)).status_code == 404


async def test_a_missing_or_wrong_token_gets_401_everywhere(http, monkeypatch):
    monkeypatch.setattr(guesses, "MOST_GUESSES", 100)
    for given in (None, "Bearer", "Bearer wrong", f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é".encode()):
        headers = {"Authorization": given} if given else {}
        for page in PAGES:
            response = await http.get(f"/console{page}", headers=headers)
            assert (response.status_code, 'type="password"' in response.text) == (401, True), page
        assert (await http.post("/console/traces/abc/rerun", headers=headers)).status_code == 401
        assert (await http.get("/api/chat/abc", headers=headers)).status_code == 401
        refused = await http.post("/api/chat", json=MESSAGE, headers=headers)
        assert (refused.status_code, refused.headers["WWW-Authenticate"][:6]) == (401, "Bearer")
    assert (
        await http.get("/console", headers={"Authorization": f"bearer  {TOKEN}"})
    ).status_code == LET_THROUGH


async def test_signing_in_leads_to_the_wanted_page_and_opens_the_console_but_not_the_api(http):
    assert (await sign_in(http, token="wrong")).status_code == 401
    response = await sign_in(http, "/console/traces/abc", f" {TOKEN}\r\n")

    assert response.headers["Location"] == "/console/traces/abc"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert TOKEN not in response.headers["Set-Cookie"]
    assert (await http.get("/console")).status_code == LET_THROUGH
    cookie = {"Cookie": f"{access.COOKIE}={http.cookies[access.COOKIE]}"}
    assert (await http.post("/api/chat", json=MESSAGE, headers=cookie)).status_code == 401

    await http.post("/console/sign-out", data={"form_key": await form_key(http)})
    assert (await http.get("/console")).status_code == 401


async def test_signing_in_never_leads_out_of_the_console(http):
    for wanted in ("//elsewhere.test", "https://elsewhere.test/console", "/console\\..", "/console/\r\nX: y"):
        assert (await sign_in(http, wanted)).headers["Location"] == "/console"


async def test_a_session_ends_with_its_time_and_can_not_be_prolonged(http, monkeypatch):
    await sign_in(http)
    _, rest = http.cookies[access.COOKIE].split(".", 1)
    prolonged = {"Cookie": f"{access.COOKIE}={2**40}.{rest}"}
    assert (await http.get("/console", headers=prolonged)).status_code == 401

    monkeypatch.setattr(access, "SESSION_SECONDS", -1)
    over = (await sign_in(http)).headers["Set-Cookie"].partition(";")[0]
    assert int(over.partition("=")[2].partition(".")[0]) < time.time()
    assert (await http.get("/console", headers={"Cookie": over})).status_code == 401


async def test_a_form_needs_its_own_session_s_key_and_its_own_site(http):
    await sign_in(http)
    earlier = await form_key(http)
    await sign_in(http)
    own = {"form_key": await form_key(http)}

    async def status(data, **headers):
        return (await http.post("/console/traces/abc/reviewed", data=data, headers=headers)).status_code

    assert await status(own) == LET_THROUGH
    assert await status({}) == await status({"form_key": earlier}) == 403
    assert await status(own, Origin="https://elsewhere.test") == await status(own, Origin="null") == 403
    assert await status(own, **{"Sec-Fetch-Site": "same-site"}) == 403


async def test_the_demo_s_console_is_open_to_this_machine_and_to_no_other_site(monkeypatch):
    monkeypatch.delenv("COUNTERSIGN_CONSOLE_TOKEN")
    async with serving(lambda: None, local=True) as http:
        assert (await http.get("/console")).status_code == LET_THROUGH
        assert (await http.get("/console", headers={"Host": "elsewhere.test"})).status_code == 403
        assert (await http.post("/console/traces/abc/reviewed")).status_code == 403
        foreign = {"Origin": "https://elsewhere.test"}
        assert (await http.post("/api/chat", json=MESSAGE, headers=foreign)).status_code == 403


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not JSON"),
        (b"[" * 200_000, "not JSON"),
        (b"[]", "not an object"),
        (b'{"conversation": "a", "text": "\xff"}', "not UTF-8"),
        (b'{"text": "hi"}', "`conversation` is missing"),
        (b'{"conversation": 17, "text": "hi"}', "`conversation` must be a string"),
        (b'{"conversation": "a", "text": " "}', "`text` is empty"),
        (b'{"conversation": "a", "text": "hi", "approve": true}', "no field `approve`"),
        (b'{"conversation": "a", "text": "%s"}' % (b"x" * 100_000), "`text` is over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_request_to_the_api_is_told_its_cause(http, body, cause):
    response = await http.post("/api/chat", content=body, headers=BEARER)
    assert response.status_code == 400
    assert cause in response.json()["error"]


async def test_a_body_that_is_too_large_or_can_not_be_read_is_no_fault_of_the_server_s(http):
    assert (await http.post("/api/chat", content=b"x" * 5_000_000, headers=BEARER)).status_code == 413
    no_boundary = BEARER | {"Content-Type": "multipart/form-data"}
    assert (await http.post("/console/evals/runs", content=b"x", headers=no_boundary)).status_code == 400


@pytest.mark.parametrize("typed", ["C0RETURNS", " C0RETURNS ", "https://shop.slack.com/archives/C0RETURNS"])
def test_the_api_s_channel_is_an_id_or_a_link(monkeypatch, typed):
    monkeypatch.setenv("COUNTERSIGN_API_CHANNEL", typed)
    assert load_settings().api_channel == "C0RETURNS"


@pytest.mark.parametrize("typed", ["#returns", "cards", "U0LEAD", "D0DIRECT", "C0ONE,C0TWO"])
def test_anything_else_as_the_api_s_channel_stops_start_up(monkeypatch, typed):
    monkeypatch.setenv("COUNTERSIGN_API_CHANNEL", typed)
    with pytest.raises(SetupError, match=r"COUNTERSIGN_API_CHANNEL is wrong: give the channel's id"):
        load_settings()


async def guess(http, door, token, **headers):
    if door == "form":
        return await http.post("/console/sign-in", data={"token": token}, headers=headers)
    return await http.get(door, headers=headers | {"Authorization": f"Bearer {token}"})


@pytest.mark.parametrize("door", ["form", "/console", "/api/chat/abc"])
async def test_guessing_closes_every_door_to_that_address_for_a_while(http, door, monkeypatch):
    for at in range(guesses.MOST_GUESSES):
        assert (
            await guess(http, door, f"no-{at}", **{"X-Forwarded-For": f"192.0.2.{at}"})
        ).status_code == 401
    for any_door in ("form", "/console", "/api/chat/abc"):
        refused = await guess(http, any_door, TOKEN)
        assert (refused.status_code, "Too many wrong tokens" in refused.text) == (429, True)
        assert 0 < int(refused.headers["Retry-After"]) <= guesses.WINDOW_SECONDS

    monkeypatch.setattr(guesses, "WINDOW_SECONDS", 0)
    assert (await guess(http, "form", TOKEN)).status_code == 303


async def test_someone_who_is_signed_in_is_not_put_out_by_guesses(http):
    await sign_in(http)
    for _ in range(guesses.MOST_GUESSES):
        await guess(http, "/api/chat/abc", "no")
    assert (await http.get("/console")).status_code == LET_THROUGH


async def test_behind_a_proxy_the_right_token_works_from_another_address(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_PROXIES", "1")
    async with serving(lambda: None) as http:

        async def status(token, forwarded):
            return (await guess(http, "/api/chat/abc", token, **{"X-Forwarded-For": forwarded})).status_code

        for at in range(guesses.MOST_GUESSES):
            assert await status("no", f"192.0.2.{at}, 2001:db8::{at}") == 401
        assert await status(TOKEN, "2001:db8::ff") == 429
        assert await status(TOKEN, "192.0.2.1") == LET_THROUGH


async def test_the_token_alone_makes_no_cookie_so_a_cookie_tests_no_guess(http, monkeypatch):
    await sign_in(http)
    monkeypatch.setenv("COUNTERSIGN_SECRET", "n" * 32)
    async with serving(lambda: None) as other:
        other.cookies = http.cookies
        assert (await other.get("/console")).status_code == 401
