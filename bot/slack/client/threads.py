"""Slack's messages as text and files, and those of a thread from before the bot was called."""

import re
from collections import deque
from dataclasses import dataclass
from typing import Any

from bot.inbox.jobs import Caller, File, Place
from bot.slack.client.api import Installation, SlackApi, SlackRefused
from bot.slack.client.files import parse_file
from bot.slack.views.markup import quoted, to_plain

Json = dict[str, Any]

MAX_MESSAGES = 30
MAX_PAGES = 5
MAX_FILES = 10  # as many as Slack lets one message have

_AFTER_MENTION = re.compile(r"\A[:,]\s+")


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


def caller_of(message: Json) -> Caller:
    return Caller(user=message["user"], team=message.get("user_team") or message.get("team"))


def files_of(message: Json, asker: str | None = None) -> tuple[File, ...]:
    own = [parse_file(each, asker) for each in message.get("files") or ()]
    forwarded = [parse_file(f) for each in message.get("attachments") or () for f in each.get("files") or ()]
    return (*own, *forwarded)[:MAX_FILES]


def text_of(message: Json, bot_user_id: str) -> str:
    """The message with what it forwards, quoted."""
    parts = [_AFTER_MENTION.sub("", to_plain(message.get("text") or "", bot_user_id))]
    if message.get("bot_id"):  # an app's `text` is often only the notification
        parts += [to_plain(each, bot_user_id) for each in _in_blocks(message) if each != message.get("text")]
    for attachment in message.get("attachments") or ():
        if forwarded := to_plain(attachment.get("text") or "", bot_user_id):
            parts.append(quoted(forwarded))
    return "\n".join(parts).strip()


def _in_blocks(message: Json) -> list[str]:
    sections = [each for each in message.get("blocks") or () if each.get("type") in ("section", "header")]
    cells = [cell for each in sections for cell in (each.get("text"), *(each.get("fields") or ()))]
    return [cell.get("text") or "" for cell in cells if cell]
