"""Getting a payload to the bot, by signed HTTP or Socket Mode, with Slack's deadline and retries."""

import asyncio
import hmac
import json
import time
from collections.abc import Sequence
from urllib.parse import urlencode

import aiohttp

from bot.fake_slack.directory import Json
from bot.fake_slack.installation import Installation
from bot.fake_slack.sockets import Sockets


class _NotAcknowledged(Exception):
    def __init__(self, reason: str, *, final: bool = False) -> None:
        self.reason = reason
        self.final = final


class Delivery:
    def __init__(self, installation: Installation, sockets: Sockets) -> None:
        self.given_up: list[Json] = []
        self._installation = installation
        self._sockets = sockets
        self._in_background: set[asyncio.Task[Json | None]] = set()

    async def send(self, payload: Json) -> Json | None:
        """The body of the bot's acknowledgement, or None if there was none. Only events are retried."""
        delays = self._installation.retry_delays if _kind(payload) == "events_api" else ()
        reason = ""
        for retry, delay in enumerate((0.0, *delays)):
            await asyncio.sleep(delay)
            try:
                return await self._attempt(payload, retry, reason)
            except _NotAcknowledged as failure:
                reason = failure.reason
                if failure.final:
                    break
        self.given_up.append(payload)
        return None

    async def send_all(self, payloads: Sequence[Json]) -> None:
        await asyncio.gather(*(self.send(payload) for payload in payloads))

    def send_in_background(self, payloads: Sequence[Json]) -> None:
        for payload in payloads:
            task = asyncio.create_task(self.send(payload))
            self._in_background.add(task)
            task.add_done_callback(self._in_background.discard)

    async def close(self) -> None:
        for task in self._in_background:
            task.cancel()
        await asyncio.gather(*self._in_background, return_exceptions=True)

    async def _attempt(self, payload: Json, retry: int, reason: str) -> Json:
        url = self._installation.request_url
        try:
            async with asyncio.timeout(self._installation.ack_seconds):
                if url:
                    return await self._post(url, payload, retry, reason)
                return await self._sockets.send(_envelope(payload, retry, reason))
        except TimeoutError:
            raise _NotAcknowledged("http_timeout" if url else "timeout") from None
        except (aiohttp.ClientError, ConnectionError):
            raise _NotAcknowledged("connection_failed") from None

    async def _post(self, url: str, payload: Json, retry: int, reason: str) -> Json:
        content_type, body = _http_body(payload)
        now = str(int(time.time()))
        secret = self._installation.signing_secret.encode()
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": now,
            "X-Slack-Signature": "v0=" + hmac.new(secret, f"v0:{now}:{body}".encode(), "sha256").hexdigest(),
        }
        if retry:
            headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": reason}
        async with aiohttp.request("POST", url, data=body.encode(), headers=headers) as response:
            if not 200 <= response.status < 300:
                raise _NotAcknowledged("http_error", final=response.headers.get("X-Slack-No-Retry") == "1")
            return _ack_body(await response.text())


def _kind(payload: Json) -> str:
    if "command" in payload:
        return "slash_commands"
    return "interactive" if "user" in payload else "events_api"


def _envelope(payload: Json, retry: int, reason: str) -> Json:
    kind = _kind(payload)
    envelope = {"type": kind, "payload": payload, "accepts_response_payload": kind != "events_api"}
    return envelope | {"retry_attempt": retry, "retry_reason": reason} if kind == "events_api" else envelope


def _http_body(payload: Json) -> tuple[str, str]:
    kind = _kind(payload)
    if kind == "events_api":
        return "application/json", json.dumps(payload)
    form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
    return "application/x-www-form-urlencoded", urlencode(form)


def _ack_body(text: str) -> Json:
    try:
        body = json.loads(text)
    except ValueError:
        body = None
    if isinstance(body, dict):
        return body
    return {"text": text} if text else {}
