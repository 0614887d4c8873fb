"""A message, and the content that the bot may give one."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bot.fake_slack.block_kit import checked_blocks, text_objects, texts_of
from bot.fake_slack.directory import BOT, Json
from bot.fake_slack.errors import Refused
from bot.fake_slack.markup import unescape
from bot.fake_slack.surface import Surface

LONGEST_TEXT = 40_000
_PING = re.compile(r"<(?:@|!subteam\^|!(?=here|channel|everyone))(\w+)[^>]*>")
_BARE_PING = re.compile(r"(?<!\w)@(here|channel|everyone)\b")


@dataclass(eq=False)
class Message(Surface):
    """Live: an edit changes this object."""

    ts: str
    channel: str
    user: str
    text: str
    thread_ts: str | None = None  # the parent's ts; None on the parent itself
    blocks: list[Json] = field(default_factory=list)
    visible_to: str | None = None
    reactions: list[str] = field(default_factory=list)
    files: list[Json] = field(default_factory=list)
    attachments: list[Json] = field(default_factory=list)
    through_app: str | None = None  # the bot id of the app that posted it in a person's name
    metadata: Json | None = None
    edited_ts: str | None = None
    deleted: bool = False
    broadcast: bool = False  # a reply that the channel shows too
    steps: list[Json] = field(default_factory=list)  # a stream's tasks, each a title and a status
    streams_until: float = 0
    replaced_blocks: list[Json] = field(default_factory=list)  # those of its earlier versions

    @property
    def from_bot(self) -> bool:
        return self.user == BOT.id

    @property
    def streaming(self) -> bool:
        return time.monotonic() < self.streams_until

    @property
    def pings(self) -> set[str]:
        """Whom the message notifies: ids of people and groups, and here, channel or everyone."""
        found = set(_PING.findall(self.text))
        for each in text_objects(self.blocks):
            if each["type"] in ("mrkdwn", "markdown"):
                found.update(_PING.findall(each["text"]))
            if each["type"] == "mrkdwn" and not each.get("verbatim"):
                found.update(_BARE_PING.findall(each["text"]))
        return found

    @property
    def all_text(self) -> str:
        said = [block for block in self.blocks if block["type"] != "context_actions"]
        return unescape("\n".join(filter(None, [self.text, *texts_of(said)])))

    def __repr__(self) -> str:
        return f"<Message {self.ts} by {self.user} in {self.channel}: {self.all_text!r}>"


@dataclass(frozen=True)
class Content:
    text: str
    blocks: list[Json] = field(default_factory=list)
    metadata: Json | None = None


def content_from(arguments: Mapping[str, Any]) -> Content:
    text = arguments.get("text") or ""
    blocks = arguments.get("blocks")
    if markdown := arguments.get("markdown_text"):
        if text or blocks:
            raise Refused("markdown_text_conflict", "markdown_text excludes text and blocks")
        text, blocks = markdown, [{"type": "markdown", "text": markdown}]
    if not isinstance(text, str):
        raise Refused("invalid_arguments", "text must be a string")
    if not text.strip() and not blocks:
        raise Refused("no_text", "a message needs text or blocks")
    return Content(text, checked_blocks(blocks or []), checked_metadata(arguments))


def checked_metadata(arguments: Mapping[str, Any]) -> Json | None:
    metadata = arguments.get("metadata")
    if metadata is not None and not (
        isinstance(metadata, dict)
        and isinstance(metadata.get("event_type"), str)
        and isinstance(metadata.get("event_payload"), dict)
    ):
        raise Refused("invalid_metadata_format", "metadata needs event_type and event_payload")
    return metadata
