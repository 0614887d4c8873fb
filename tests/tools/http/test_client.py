"""What every outside service can count on: the route of a request, and that it is sent once."""

import asyncio
import os
import time
from contextlib import asynccontextmanager, suppress
from email.utils import formatdate

import httpx
import pytest

from bot.slack.client.api import SlackApi, SlackAway, SlackRefused, open_session
from tools.http.client import open_client
from tools.http.policy import proxy_for, retry_after

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
DENIED = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n"


@pytest.fixture(autouse=True)
def no_proxy_of_the_machine(monkeypatch):
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@asynccontextmanager
async def server(*answers):
    """Gives its address and the requests that it got. When it has no answer left, it hangs up."""
    heard, left = [], list(answers)

    async def serve(reader, writer):
        with suppress(asyncio.IncompleteReadError, IndexError, ConnectionError):
            while True:
                heard.append((await reader.readuntil(b"\r\n\r\n")).decode())
                writer.write(left.pop(0))
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as listener:
        yield f"127.0.0.1:{listener.sockets[0].getsockname()[1]}", heard


@pytest.mark.parametrize(
    ("url", "is_proxied"),
    [
        ("https://shop.test/x", True),
        ("https://notinside.test", True),
        ("https://api.inside.test/x", False),
        ("https://port.test", False),
        ("https://port.test:8443", True),
        ("https://localhost:9000", False),
        ("https://[::1]:9000", False),
        ("http://medusa:9000", False),
    ],
)
def test_the_proxy_is_for_https_to_hosts_that_are_not_exempt(monkeypatch, url, is_proxied):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", ".inside.test, port.test:443")
    assert proxy_for(url) == ("http://proxy.test:3128" if is_proxied else None)


async def test_the_proxy_is_asked_for_a_tunnel_and_sees_no_key(monkeypatch):
    async with server(DENIED) as (proxy, heard), open_client() as client:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:word@{proxy}")
        with pytest.raises(httpx.HTTPError):
            await client.get("https://shop.test/orders", headers={"Authorization": "Bearer sesame"})
    (request,) = heard
    assert request.startswith("CONNECT shop.test:443") and "Basic bWU6d29yZA==" in request
    assert "sesame" not in request


async def test_slacks_answers_and_files_go_through_the_proxy_unless_exempt(monkeypatch):
    async with server(DENIED, DENIED) as (proxy, heard), open_session() as session:
        monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy}")
        api = SlackApi("xoxb-1", "https://slack.test/api/", session)
        with pytest.raises(SlackAway):
            await api.respond("https://slack.test/hook", {})
        with pytest.raises(SlackRefused):
            await api.download("https://slack.test/file", 10, is_html=False)
        monkeypatch.setenv("NO_PROXY", "slack.test")
        assert (
            api.client.proxy and SlackApi("xoxb-1", "https://slack.test/api/", session).client.proxy is None
        )
    assert [each.split()[:2] for each in heard] == [["CONNECT", "slack.test:443"]] * 2


@pytest.mark.parametrize("method", ["PUT", "DELETE", "POST"])
async def test_a_write_is_not_sent_again_when_a_kept_connection_is_cut(method):
    async with server(OK) as (address, heard), open_client(base_url=f"http://{address}") as client:
        await client.get("/")
        with pytest.raises(httpx.HTTPError):
            await client.request(method, "/")
    assert [each.split()[0] for each in heard] == ["GET", method]


async def test_an_answer_that_is_not_http_is_an_http_error():
    async with server(b"hello\r\n\r\n") as (address, _), open_client() as client:
        with pytest.raises(httpx.HTTPError):
            await client.get(f"http://{address}")


def test_a_wait_is_read_as_seconds_or_as_a_date():
    assert [retry_after({"Retry-After": each}, 9) for each in ("2", "0.5", "-1", "soon", "inf")] == [
        2,
        0.5,
        0,
        9,
        9,
    ]
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}, None) <= 3600
