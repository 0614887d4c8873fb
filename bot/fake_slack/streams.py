"""Streamed messages and a thread's status line: the Web API's methods for a reply in the making."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

from bot.fake_slack import shapes
from bot.fake_slack.arguments import Finder, required
from bot.fake_slack.block_kit import checked_blocks
from bot.fake_slack.delivery import Delivery
from bot.fake_slack.directory import BOT, DirectMessages, Json
from bot.fake_slack.errors import Refused
from bot.fake_slack.installation import Installation
from bot.fake_slack.message import Content, Message, checked_metadata
from bot.fake_slack.posting import Posting

_LONGEST_MARKDOWN = 12_000
_LONGEST_STEP = 256


@dataclass
class _Stream:
    in_chunks: bool
    text: str = ""
    blocks: list[Json] = field(default_factory=list)
    steps: dict[str, Json] = field(default_factory=dict)

    def extended(self, arguments: Json) -> "_Stream":
        """A copy, so that a refused call changes nothing."""
        grown = replace(self, blocks=list(self.blocks), steps=dict(self.steps))
        chunks = arguments.get("chunks") or []
        if chunks and arguments.get("markdown_text"):
            raise Refused("cannot_provide_both_markdown_text_and_chunks")
        if arguments.get("markdown_text" if self.in_chunks else "chunks"):
            raise Refused("streaming_mode_mismatch", "a stream goes on in the form that it began with")
        if arguments.get("markdown_text"):
            chunks = [{"type": "markdown_text", "text": arguments["markdown_text"]}]
        try:
            for at, chunk in shapes.items(chunks, "/chunks", 1000, fewest=0):
                grown._add(chunk, at)
        except shapes.Invalid as invalid:
            raise Refused("invalid_chunks", str(invalid)) from None
        if len(grown.text) > _LONGEST_MARKDOWN:
            raise Refused("msg_blocks_too_long", f"a stream may hold {_LONGEST_MARKDOWN} characters")
        return grown

    def content(self, arguments: Json) -> Content:
        written = [{"type": "markdown", "text": self.text}] if self.text else []
        blocks = checked_blocks([*written, *self.blocks, *checked_blocks(arguments.get("blocks") or [])])
        return Content(self.text, blocks, checked_metadata(arguments))

    def _add(self, chunk: Any, at: str) -> None:
        match shapes.kind(chunk, at, ("markdown_text", "blocks", "task_update", "plan_update")):
            case "markdown_text":
                shapes.string(shapes.fields(chunk, at, "type text", ""), "text", at, _LONGEST_MARKDOWN)
                self.text += chunk["text"]
            case "blocks":
                self.blocks += checked_blocks(shapes.fields(chunk, at, "type blocks", "")["blocks"])
            case "task_update":
                shapes.fields(chunk, at, "type id title status", "details output sources")
                shapes.one_of(
                    chunk["status"], f"{at}/status", ("pending", "in_progress", "complete", "error")
                )
                for key in ("id", "title", "details", "output"):
                    shapes.string(chunk, key, at, _LONGEST_STEP)
                self.steps[chunk["id"]] = {"title": chunk["title"], "status": chunk["status"]}
            case _:
                shapes.string(shapes.fields(chunk, at, "type title", ""), "title", at, _LONGEST_STEP)


@dataclass
class Streams:
    installation: Installation
    find: Finder
    posting: Posting
    delivery: Delivery
    _open: dict[Message, _Stream] = field(default_factory=dict)

    def start(self, arguments: Json) -> Json:
        channel = self.find.writable_channel(arguments)
        required(arguments, "thread_ts")
        thread_ts = self.find.thread(channel, arguments, "invalid_arguments")
        if not isinstance(channel, DirectMessages):
            for name in ("recipient_team_id", "recipient_user_id"):
                if not arguments.get(name):
                    raise Refused(f"missing_{name}")
            if required(arguments, "recipient_user_id") not in self.find.directory.people:
                raise Refused("user_not_found", arguments["recipient_user_id"])
        stream = _Stream(in_chunks=bool(arguments.get("chunks"))).extended(arguments)
        message = self.posting.draft(BOT.id, channel.id, stream.content({}), thread_ts)
        message.steps = list(stream.steps.values())
        message.streams_until = time.monotonic() + self.installation.stream_seconds
        self._open[message] = stream
        self.delivery.send_in_background(self.posting.post(message))
        return {"channel": channel.id, "ts": message.ts}

    def append(self, arguments: Json) -> Json:
        if not (arguments.get("markdown_text") or arguments.get("chunks")):
            raise Refused("no_text", "give markdown_text or chunks")
        message = self._write(arguments, ending={})
        return {"channel": message.channel, "ts": message.ts}

    def stop(self, arguments: Json) -> Json:
        message = self._write(arguments, ending=arguments)
        message.streams_until = 0
        message.steps = [
            step | {"status": "error"} if step["status"] == "in_progress" else step for step in message.steps
        ]
        del self._open[message]
        return {"channel": message.channel, "ts": message.ts, "message": self.find.history.json(message)}

    def set_status(self, arguments: Json) -> Json:
        channel = self.find.channel(arguments, "channel_id")
        if channel.archived or not channel.has_bot:
            raise Refused("channel_not_found", channel.id)
        required(arguments, "thread_ts")
        thread_ts = self.find.thread(channel, arguments, "invalid_thread_ts")
        if not isinstance(arguments.get("status"), str):
            raise Refused("invalid_arguments", "status is required, as a string")
        self.posting.set_status(channel.id, thread_ts, arguments["status"])
        return {}

    def set_session_status(self, arguments: Json) -> Json:
        if not self.installation.is_agent:
            raise Refused("feature_disabled", "the app is not declared as an agent")
        if (status := arguments.get("status")) not in ("active", "processing", "suspended", "closed"):
            raise Refused("invalid_status")
        self.set_status(arguments | {"status": "is working…" if status == "processing" else ""})
        return {"status": status}

    def _write(self, arguments: Json, ending: Json) -> Message:
        self.find.writable_channel(arguments)
        message = self.find.message(arguments, "ts")
        if not message.from_bot:
            raise Refused("message_not_owned_by_app")
        if not message.streaming:
            raise Refused("message_not_in_streaming_state")
        stream = self._open[message].extended(arguments)
        events = self.posting.revise(message, stream.content(ending))
        self._open[message], message.steps, message.edited_ts = stream, list(stream.steps.values()), None
        self.delivery.send_in_background(events)
        return message
