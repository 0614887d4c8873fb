"""Changing the history. Each change returns the events that it raises for the bot."""

import time

from bot.fake_slack import payloads
from bot.fake_slack.changes import Changes
from bot.fake_slack.directory import BOT, Channel, DirectMessages, Directory, Json, scope_for
from bot.fake_slack.history import History
from bot.fake_slack.installation import Installation
from bot.fake_slack.message import Content, Message


class Posting:
    def __init__(
        self, directory: Directory, history: History, installation: Installation, changes: Changes
    ) -> None:
        self._directory = directory
        self._history = history
        self._installation = installation
        self._changes = changes
        self._statuses: dict[tuple[str, str | None], tuple[str, float]] = {}

    def set_status(self, channel_id: str, thread_ts: str | None, status: str) -> None:
        self._statuses[channel_id, thread_ts] = status, time.monotonic() + self._installation.status_seconds

    def statuses(self) -> dict[tuple[str, str | None], str]:
        now = time.monotonic()
        return {
            thread: status for thread, (status, until) in self._statuses.items() if status and now < until
        }

    def draft(
        self,
        user_id: str,
        channel_id: str,
        content: Content,
        thread_ts: str | None = None,
        visible_to: str | None = None,
    ) -> Message:
        return Message(
            self._history.next_ts(),
            channel_id,
            user_id,
            content.text,
            thread_ts,
            content.blocks,
            visible_to,
            metadata=content.metadata,
        )

    def post(self, message: Message) -> list[Json]:
        self._history.add(message)
        if message.from_bot and message.visible_to is None:
            self._statuses.pop((message.channel, message.thread_ts), None)
        self._changes.announce()
        channel, body = self._directory.channels[message.channel], self._history.json(message)
        events = [payloads.new_message(body, channel)] if self._bot_reads(message, channel) else []
        if self._bot_is_mentioned(message, channel):
            events.append(payloads.mention(body, channel))
        return events

    def revise(self, message: Message, content: Content) -> list[Json]:
        before = self._history.json(message)
        message.replaced_blocks += message.blocks
        message.text, message.blocks = content.text, content.blocks
        message.metadata = content.metadata or message.metadata
        message.edited_ts = self._history.next_ts()
        return self._changed(before, message)

    def remove(self, message: Message) -> list[Json]:
        before = self._history.json(message)
        message.deleted = True
        if self._history.public(message.channel, message.ts):
            # The replies stay, so their parent stays too, as a tombstone.
            message.text = "This message was deleted."
            message.blocks, message.files, message.attachments = [], [], []
            return self._changed(before, message)
        self._history.remove(message)
        self._changes.announce()
        channel = self._directory.channels[message.channel]
        event = payloads.deleted_message(before, channel, self._history.next_ts())
        return [event] if self._bot_reads(message, channel) else []

    def _changed(self, before: Json, message: Message) -> list[Json]:
        self._changes.announce()
        channel = self._directory.channels[message.channel]
        event = payloads.changed_message(
            before, self._history.json(message), channel, self._history.next_ts()
        )
        return [event] if self._bot_reads(message, channel) else []

    def _bot_reads(self, message: Message, channel: Channel) -> bool:
        in_sight = channel.has_bot and message.visible_to is None
        scope = scope_for(channel, "history")
        event = f"message.{scope.partition(':')[0]}"
        return in_sight and self._installation.allows(scope) and self._installation.hears(event)

    def _bot_is_mentioned(self, message: Message, channel: Channel) -> bool:
        return (
            f"<@{BOT.id}>" in message.text
            and not message.from_bot
            and channel.has_bot
            and not isinstance(channel, DirectMessages)
            and self._installation.allows("app_mentions:read")
            and self._installation.hears("app_mention")
        )
