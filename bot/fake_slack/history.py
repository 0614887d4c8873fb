"""The messages of every conversation, and their form on the wire."""

import copy
import time
from collections import defaultdict

from bot.fake_slack.directory import APP_ID, BOT, SLACKBOT, Directory, Json
from bot.fake_slack.message import Message


class History:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._by_ts: dict[tuple[str, str], Message] = {}
        self._by_thread: defaultdict[tuple[str, str | None], list[Message]] = defaultdict(list)
        self._last_microsecond = 0

    def next_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        seconds, microseconds = divmod(self._last_microsecond, 1_000_000)
        return f"{seconds}.{microseconds:06d}"

    def add(self, message: Message) -> None:
        self._by_ts[message.channel, message.ts] = message
        self._by_thread[message.channel, message.thread_ts].append(message)

    def remove(self, message: Message) -> None:
        del self._by_ts[message.channel, message.ts]
        self._by_thread[message.channel, message.thread_ts].remove(message)

    def everything(self) -> list[Message]:
        return list(self._by_ts.values())

    def find(self, channel_id: str, ts: str, *, as_user: str | None = None) -> Message | None:
        """An ephemeral message is found only by the person who sees it."""
        message = self._by_ts.get((channel_id, ts))
        return message if message and message.visible_to in (None, as_user) else None

    def root_of(self, channel_id: str, ts: str) -> Message | None:
        message = self.find(channel_id, ts)
        return self.find(channel_id, message.thread_ts) if message and message.thread_ts else message

    def listed(self, channel_id: str, thread_ts: str | None) -> list[Message]:
        return list(self._by_thread.get((channel_id, thread_ts), ()))

    def public(self, channel_id: str, thread_ts: str | None) -> list[Message]:
        return [message for message in self.listed(channel_id, thread_ts) if message.visible_to is None]

    def json(self, message: Message) -> Json:
        """A copy, so that a payload on its way is not changed by a later edit."""
        body: Json = {"type": "message", "user": message.user, "ts": message.ts, "text": message.text}
        author = self._directory.people[message.user]
        reactions = [{"name": name, "users": [BOT.id], "count": 1} for name in message.reactions]
        parent = self.find(message.channel, message.thread_ts) if message.thread_ts else None
        optional = {
            "team": author.team,
            "bot_id": author.bot_id or message.through_app,
            "app_id": message.from_bot and APP_ID,
            "thread_ts": message.thread_ts,
            "subtype": message.broadcast and "thread_broadcast",
            "parent_user_id": parent and parent.user,
            "blocks": message.blocks,
            "files": message.files,
            "attachments": message.attachments,
            "metadata": message.metadata,
            "reactions": reactions,
            "edited": message.edited_ts and {"user": author.bot_id or author.id, "ts": message.edited_ts},
        }
        body |= {key: value for key, value in optional.items() if value}
        if replies := self.public(message.channel, message.ts):
            body |= {"thread_ts": message.ts, "reply_count": len(replies), "latest_reply": replies[-1].ts}
        if message.deleted:
            body |= {"subtype": "tombstone", "user": SLACKBOT.id}
        return copy.deepcopy(body)
