"""Calls to Slack's Web API, with failures sorted into "no" and "not now"."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import structlog
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from bot.inbox.lease import ensure_held
from bot.inbox.queue import Postpone
from bot.runtime.errors import SetupError
from tools.http.policy import is_exempt_from_proxy, proxy_for, retry_after

log = structlog.get_logger()

TIMEOUT_SECONDS = 15
MAX_REDIRECTS = 3
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_LIMITED = {"ratelimited", "rate_limited"}
_TOKEN_CHECKS = ("auth.test", "apps.connections.open")
# For these a bare 404 is a proxy's fault, and waited out. Any other method may be one that the API lacks.
_INDISPENSABLE = (*_TOKEN_CHECKS, "chat.postMessage", "chat.update", "users.info", "conversations.info")
_NO_SUCH_METHOD = (400, 404, 405, 501)
# An "ok" without this field means that nothing was done.
_PROMISED = {
    "chat.startStream": "ts",
    "conversations.info": "channel",
    "conversations.members": "members",
    "conversations.open": "channel",
    "files.info": "file",
    "usergroups.users.list": "users",
    "users.info": "user",
    "users.list": "members",
    "views.open": "view",
}
_SLACK_HOSTS = ("slack.com", "slack-gov.com")
_FILE_HOSTS = tuple(f"{name}.{each}" for name in ("files", "files-origin") for each in _SLACK_HOSTS)


class SlackRefused(Exception):
    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class SlackAway(Postpone):
    """Slack did not answer, or asked us to wait. A write may or may not have happened."""


class SlackBusy(SlackAway):
    """A rate limit. Nothing happened."""


@dataclass(frozen=True)
class Installation:
    team_id: str
    enterprise_id: str | None
    bot_user_id: str
    bot_id: str | None
    url: str


def open_session() -> aiohttp.ClientSession:
    """It sends no body for a job whose lease has run out, as another worker may have posted by now."""

    async def just_before_sending(*_: object) -> None:
        ensure_held()

    hooks = aiohttp.TraceConfig()
    hooks.on_request_chunk_sent.append(just_before_sending)
    return aiohttp.ClientSession(trust_env=False, trace_configs=[hooks])


class SlackApi:
    def __init__(self, token: str, base_url: str, session: aiohttp.ClientSession) -> None:
        # The SDK's own retry would send a post twice after a dropped connection.
        self.client = AsyncWebClient(
            token,
            base_url=base_url.rstrip("/") + "/",
            session=session,
            retry_handlers=[],
            timeout=TIMEOUT_SECONDS,
        )
        self._session = session
        self._proxy = self.client.proxy  # the SDK reads it from the environment, but knows no NO_PROXY
        self.client.proxy = self.proxy_for(base_url)
        self._own_host, self._own_scheme = urlsplit(base_url).hostname, urlsplit(base_url).scheme

    def proxy_for(self, url: str) -> str | None:
        return None if is_exempt_from_proxy(url) else proxy_for(url) or self._proxy

    async def read(self, method: str, **params: Any) -> dict[str, Any]:
        return await self._call(method, http_verb="GET", params=params)

    async def write(self, method: str, *, token: str | None = None, **body: Any) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {token}"} if token else None
        given = {name: value for name, value in body.items() if value is not None}
        return await self._call(method, json=given or None, headers=headers)

    async def _call(self, method: str, **request: Any) -> dict[str, Any]:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                response = await self.client.api_call(method, **request)
        except SlackApiError as error:
            failure = _sorted(method, error.response)
        except (aiohttp.ClientError, TimeoutError):
            failure = SlackAway(1)
        else:
            assert isinstance(response.data, dict)
            if method not in _PROMISED or response.data.get(_PROMISED[method]) is not None:
                return response.data
            failure = SlackRefused("empty_answer")
        if method not in _TOKEN_CHECKS:  # their failure is the one line that start-up ends with
            log.warning(
                "Slack call failed", method=method, cause=getattr(failure, "code", "no answer, or busy")
            )
        raise failure

    async def respond(self, response_url: str, body: dict[str, Any]) -> None:
        if not self._may_follow(response_url):
            raise SlackRefused("foreign_response_url")
        try:
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                self._session.post(
                    response_url, json=body, allow_redirects=False, proxy=self.proxy_for(response_url)
                ) as response,
            ):
                status = response.status
        except (aiohttp.ClientError, TimeoutError, ValueError):
            raise SlackAway(1) from None
        if status == 429 or status >= 500:
            raise SlackAway(1)
        if status != 200:
            raise SlackRefused(f"response_url_{status}")

    def _may_follow(self, url: str) -> bool:
        parts = urlsplit(url)
        host = parts.hostname or ""
        slack_s = parts.scheme == "https" and any(host.endswith(f".{each}") for each in _SLACK_HOSTS)
        return slack_s or (host == self._own_host and parts.scheme in ("http", "https"))

    async def download(self, url: str, max_bytes: int, *, is_html: bool) -> bytes:
        """The token goes with each request, so the host of each redirect is checked first."""
        headers = {"Authorization": f"Bearer {self.client.token}"}
        with suppress(aiohttp.ClientError, TimeoutError, ValueError):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                for _ in range(1 + MAX_REDIRECTS):
                    if not self.holds_files(url):
                        raise SlackRefused("foreign_file_url")
                    async with self._session.get(
                        url, headers=headers, allow_redirects=False, proxy=self.proxy_for(url)
                    ) as response:
                        if response.status not in _REDIRECTS:
                            return await _file_in(response, max_bytes, is_html=is_html)
                        url = str(response.url.join(URL(response.headers.get("Location", ""))))
        raise SlackRefused("file_not_given")

    def holds_files(self, url: str) -> bool:
        try:
            parts = URL(url)  # as the client will read it
        except ValueError:
            return False
        allowed = [(self._own_scheme, self._own_host), *(("https", each) for each in _FILE_HOSTS)]
        return (parts.scheme, parts.host) in allowed and parts.user is None

    async def check_token(self, setting: str, method: str, token: str | None = None) -> dict[str, Any]:
        for tries_left in (2, 1, 0):
            try:
                return await self.write(method, token=token)
            except SlackRefused as refusal:
                raise SetupError(
                    f"Slack refused {setting} ({refusal.code}): "
                    "copy the current token from the Slack app's settings."
                ) from None
            except SlackAway as away:
                await asyncio.sleep(min(away.seconds, 10) if tries_left else 0)
        raise SetupError(
            f"Slack did not answer at {self.client.base_url}: check the network and SLACK_API_URL."
        )

    async def installation(self) -> Installation:
        me = await self.check_token("SLACK_BOT_TOKEN", "auth.test")
        return Installation(
            me["team_id"], me.get("enterprise_id"), me["user_id"], me.get("bot_id"), me.get("url", "")
        )


async def _file_in(response: aiohttp.ClientResponse, max_bytes: int, *, is_html: bool) -> bytes:
    # Without the scope, Slack sends its sign-in page.
    if response.status != 200 or (response.content_type == "text/html" and not is_html):
        raise SlackRefused("file_not_given")
    data = bytearray()
    async for chunk in response.content.iter_chunked(2**16):
        data += chunk
        if len(data) > max_bytes:
            raise SlackRefused("too_large")
    return bytes(data)


def _sorted(method: str, response: Any) -> Exception:
    status = getattr(response, "status_code", None) or getattr(response, "status", None)
    data = getattr(response, "data", None)
    code = str(data.get("error", "")) if isinstance(data, dict) else ""
    if status == 429 or code in _LIMITED:
        return SlackBusy(retry_after(response.headers, 1))
    if status in _NO_SUCH_METHOD and method not in _INDISPENSABLE:
        return SlackRefused(code or "unknown_method")
    if status == 200 and not code and isinstance(data, dict) and data.get("ok") is False:
        return SlackRefused("no_reason_given")
    if not code or code in _PASSING or (status or 500) >= 500:
        return SlackAway(1)
    return SlackRefused(code)
