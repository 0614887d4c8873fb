"""Reading a Web API call's arguments, and finding what they name."""

from dataclasses import dataclass

from bot.fake_slack.directory import Channel, Directory, Json
from bot.fake_slack.errors import Refused
from bot.fake_slack.history import History
from bot.fake_slack.message import Message


def required(arguments: Json, name: str) -> str:
    value = arguments.get(name)
    if not value or not isinstance(value, str):
        raise Refused("invalid_arguments", f"{name} is required, as a string")
    return value


def flag(arguments: Json, name: str) -> bool:
    return arguments.get(name) in (True, "1", "true")


@dataclass
class Finder:
    directory: Directory
    history: History

    def channel(self, arguments: Json, name: str = "channel") -> Channel:
        channel = self.directory.channels.get(required(arguments, name))
        if channel is None or (channel.private and not channel.has_bot):
            raise Refused("channel_not_found", arguments[name])
        return channel

    def writable_channel(self, arguments: Json) -> Channel:
        if (target := required(arguments, "channel")) in self.directory.people:
            return self.directory.dm(target)
        channel = self.channel(arguments)
        if channel.archived:
            raise Refused("is_archived", channel.id)
        if not channel.has_bot:
            raise Refused("not_in_channel", channel.id)
        return channel

    def message(self, arguments: Json, ts_name: str) -> Message:
        message = self.history.find(self.channel(arguments).id, required(arguments, ts_name))
        if message is None or message.deleted:
            raise Refused("message_not_found", arguments[ts_name])
        return message

    def thread(self, channel: Channel, arguments: Json, error: str = "cannot_reply_to_message") -> str | None:
        if not arguments.get("thread_ts"):
            return None
        root = self.history.root_of(channel.id, required(arguments, "thread_ts"))
        if root is None:
            raise Refused(error, f"no message {arguments['thread_ts']}")
        return root.ts
