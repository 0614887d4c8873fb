"""The messages of a thread from before the bot was called."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from bot.inbox.jobs import Caller, File, Place
from bot.slack.client.api import Installation, SlackApi, SlackRefused
from bot.slack.client.messages import caller_of, files_of, text_of

MAX_MESSAGES = 30
MAX_PAGES = 5


@dataclass(frozen=True)
class Earlier:
    ts: str
    text: str
    files: tuple[File, ...]
    author: Caller | None  # None for an app
    is_ours: bool


class Threads:
    def __init__(self, api: SlackApi, installation: Installation) -> None:
        self._api = api
        self._us = installation.bot_user_id

    async def before(self, place: Place, ts: str) -> list[Earlier] | None:
        """The first message and the latest ones. None when Slack refuses."""
        first: list[Earlier] = []
        latest: deque[Earlier] = deque(maxlen=MAX_MESSAGES - 1)
        query: dict[str, Any] = {"channel": place.channel, "ts": place.thread_ts, "limit": 200}
        for _ in range(MAX_PAGES):
            try:
                page = await self._api.read("conversations.replies", **query)
            except SlackRefused:
                return None
            for message in page.get("messages", ()):  # each page repeats the first
                if float(message["ts"]) < float(ts) and not (first and first[0].ts == message["ts"]):
                    (latest if first else first).append(self._earlier(message))
            query["cursor"] = (page.get("response_metadata") or {}).get("next_cursor")
            if not query["cursor"]:
                break
        return [*first, *latest]

    def _earlier(self, message: dict[str, Any]) -> Earlier:
        by_an_app = message.get("bot_id") or message.get("user") in (None, "USLACKBOT")
        return Earlier(
            ts=message["ts"],
            text=text_of(message, self._us),
            files=files_of(message),
            author=None if by_an_app else caller_of(message),
            is_ours=message.get("user") == self._us,
        )
