"""The Web API's methods. Each takes its arguments and returns its answer, or raises `Refused`."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

from bot.fake_slack.arguments import Finder, flag, required
from bot.fake_slack.delivery import Delivery
from bot.fake_slack.directory import (
    BOT,
    BOT_ID,
    TEAM_DOMAIN,
    TEAM_ID,
    Directory,
    Json,
    channel_json,
    channel_type,
    scope_for,
    user_json,
)
from bot.fake_slack.errors import Refused
from bot.fake_slack.files import Files
from bot.fake_slack.history import History
from bot.fake_slack.installation import Installation
from bot.fake_slack.message import LONGEST_TEXT, Message, content_from
from bot.fake_slack.posting import Posting
from bot.fake_slack.sockets import Sockets
from bot.fake_slack.streams import Streams
from bot.fake_slack.views import Views

_LONGEST_UPDATE = 4000  # UTF-8 bytes
_LARGEST_PAGE = 1000
_CONVERSATION_TYPES = {
    "public_channel": ("channel", "channels:read"),
    "private_channel": ("group", "groups:read"),
    "im": ("im", "im:read"),
    "mpim": ("mpim", "mpim:read"),
}


@dataclass(frozen=True)
class Method:
    run: Callable[[Json], Json]
    scope: str | None = None  # where it depends on the conversation, `run` checks it
    takes_app_token: bool = False


@dataclass
class Methods:
    installation: Installation
    directory: Directory
    history: History
    posting: Posting
    views: Views
    find: Finder
    streams: Streams
    files: Files
    sockets: Sockets
    delivery: Delivery

    def by_name(self) -> dict[str, Method]:
        return {
            "auth.test": Method(self._identify),
            "apps.connections.open": Method(self._open_connection, takes_app_token=True),
            "chat.postMessage": Method(self._post, "chat:write"),
            "chat.postEphemeral": Method(self._post_ephemeral, "chat:write"),
            "chat.update": Method(self._update, "chat:write"),
            "chat.delete": Method(self._delete, "chat:write"),
            "chat.getPermalink": Method(self._permalink),
            "conversations.info": Method(self._describe_channel),
            "conversations.members": Method(self._list_members),
            "conversations.open": Method(self._open_dm, "im:write"),
            "conversations.history": Method(self._read_channel),
            "conversations.replies": Method(self._read_thread),
            "users.conversations": Method(partial(self._list_conversations, own=True)),
            "conversations.list": Method(partial(self._list_conversations, own=False)),
            "usergroups.list": Method(self._list_groups, "usergroups:read"),
            "users.info": Method(self._describe_user, "users:read"),
            "users.list": Method(self._list_users, "users:read"),
            "usergroups.users.list": Method(self._list_group, "usergroups:read"),
            "reactions.add": Method(self._add_reaction, "reactions:write"),
            "reactions.remove": Method(self._remove_reaction, "reactions:write"),
            "views.open": Method(self._open_view),
            "views.update": Method(self._update_view),
            "views.push": Method(self._push_view),
            "views.publish": Method(self._publish_home),
            "chat.startStream": Method(self.streams.start, "chat:write"),
            "chat.appendStream": Method(self.streams.append, "chat:write"),
            "chat.stopStream": Method(self.streams.stop, "chat:write"),
            "assistant.threads.setStatus": Method(self.streams.set_status, "chat:write"),
            "agents.sessions.setStatus": Method(self.streams.set_session_status, "chat:write"),
            "files.info": Method(self._describe_file, "files:read"),
        }

    def _identify(self, arguments: Json) -> Json:
        return {
            "url": self.installation.url("/"),
            "team": TEAM_DOMAIN,
            "team_id": TEAM_ID,
            "user": BOT.handle,
            "user_id": BOT.id,
            "bot_id": BOT_ID,
            "is_enterprise_install": False,
        }

    def _open_connection(self, arguments: Json) -> Json:
        return {"url": self.installation.url(self.sockets.path).replace("http", "ws", 1)}

    def _post(self, arguments: Json) -> Json:
        channel = self.find.writable_channel(arguments)
        content = content_from(arguments)
        content = replace(content, text=content.text[:LONGEST_TEXT])
        message = self.posting.draft(BOT.id, channel.id, content, self.find.thread(channel, arguments))
        message.broadcast = bool(message.thread_ts) and flag(arguments, "reply_broadcast")
        self.delivery.send_in_background(self.posting.post(message))
        return {"channel": channel.id, "ts": message.ts, "message": self.history.json(message)}

    def _post_ephemeral(self, arguments: Json) -> Json:
        channel = self.find.writable_channel(arguments)
        reader = required(arguments, "user")
        if reader not in self.directory.people or not self.directory.can_see(reader, channel):
            raise Refused("user_not_in_channel", reader)
        content = content_from(arguments)
        if len(content.text) > LONGEST_TEXT:
            raise Refused("msg_too_long", f"text is over {LONGEST_TEXT} characters")
        message = self.posting.draft(
            BOT.id, channel.id, content, self.find.thread(channel, arguments), reader
        )
        self.posting.post(message)
        return {"message_ts": message.ts}

    def _update(self, arguments: Json) -> Json:
        message = self.find.message(arguments, "ts")
        if not message.from_bot:
            raise Refused("cant_update_message", "the message is someone else's")
        if self.find.channel(arguments).archived:
            raise Refused("is_inactive", "the channel is archived")
        if message.streaming:
            raise Refused("streaming_state_conflict", "stop the stream first")
        content = content_from(arguments)
        if len((arguments.get("text") or "").encode(errors="replace")) > _LONGEST_UPDATE:
            raise Refused("msg_too_long", f"text is over {_LONGEST_UPDATE} bytes")
        message.steps = []
        self.delivery.send_in_background(self.posting.revise(message, content))
        body = self.history.json(message)
        return {"channel": message.channel, "ts": message.ts, "text": message.text, "message": body}

    def _delete(self, arguments: Json) -> Json:
        message = self.find.message(arguments, "ts")
        if not message.from_bot:
            raise Refused("cant_delete_message", "the message is someone else's")
        self.delivery.send_in_background(self.posting.remove(message))
        return {"channel": message.channel, "ts": message.ts}

    def _permalink(self, arguments: Json) -> Json:
        message = self.find.message(arguments, "message_ts")
        link = self.installation.url(f"/#{message.channel}/{message.thread_ts or message.ts}")
        return {"channel": message.channel, "permalink": link}

    def _describe_channel(self, arguments: Json) -> Json:
        channel = self.find.channel(arguments)
        self.installation.require(scope_for(channel, "read"))
        return {"channel": channel_json(channel)}

    def _list_members(self, arguments: Json) -> Json:
        channel = self.find.channel(arguments)
        self.installation.require(scope_for(channel, "read"))
        return _page_of_people(self.directory.members(channel), arguments)

    def _list_conversations(self, arguments: Json, *, own: bool) -> Json:
        wanted = []
        for name in str(arguments.get("types") or "public_channel").split(","):
            if name not in _CONVERSATION_TYPES:
                raise Refused("invalid_types", name)
            kind, scope = _CONVERSATION_TYPES[name]
            self.installation.require(scope)
            wanted.append(kind)
        channels = self.directory.channels
        ids = [
            each.id
            for each in channels.values()
            if channel_type(each) in wanted and (each.has_bot or not (own or each.private))
            if not (each.archived and flag(arguments, "exclude_archived"))
        ]
        page = _page_of_people(ids, arguments)
        return {"channels": [channel_json(channels[each]) for each in page.pop("members")], **page}

    def _list_users(self, arguments: Json) -> Json:
        people = self.directory.people
        page = _page_of_people([each.id for each in people.values() if each.team == TEAM_ID], arguments)
        members = [user_json(people[each], with_locale=False) for each in page["members"]]
        for each in members if self.installation.allows("users:read.email") else ():
            each["profile"]["email"] = f"{each['name']}@example.com"
        return page | {"members": members}

    def _list_groups(self, arguments: Json) -> Json:
        handles = {each: each.removeprefix("S0").lower() for each in self.directory.groups}
        return {
            "usergroups": [
                {"id": each, "handle": name, "name": name.title()} for each, name in handles.items()
            ]
        }

    def _open_dm(self, arguments: Json) -> Json:
        if not (users := arguments.get("users")):
            raise Refused("users_list_not_supplied")
        first, *others = users if isinstance(users, list) else str(users).split(",")
        if others:
            raise Refused("too_many_users", "only people open group conversations here")
        if str(first) not in self.directory.people:
            raise Refused("user_not_found", str(first))
        return {"channel": {"id": self.directory.dm(first).id}}

    def _read_channel(self, arguments: Json) -> Json:
        channel = self.find.channel(arguments)
        self.installation.require(scope_for(channel, "history"))
        if not channel.has_bot:
            raise Refused("not_in_channel", channel.id)
        newest_first = _in_range(self.history.public(channel.id, None), arguments)[::-1]
        return self._page(newest_first, arguments, default_size=100)

    def _read_thread(self, arguments: Json) -> Json:
        channel = self.find.channel(arguments)
        self.installation.require(scope_for(channel, "history"))
        if not channel.has_bot:
            raise Refused("channel_not_found", "the bot is not in the channel")
        first = self.history.find(channel.id, required(arguments, "ts"))
        if first is None:
            raise Refused("thread_not_found", arguments["ts"])
        # The parent comes first, whatever range was asked for.
        replies = _in_range(self.history.public(channel.id, first.ts), arguments)
        return self._page([first, *replies], arguments, default_size=_LARGEST_PAGE)

    def _describe_user(self, arguments: Json) -> Json:
        person = self.directory.people.get(required(arguments, "user"))
        if person is None:
            raise Refused("user_not_found", arguments["user"])
        return {"user": user_json(person, with_locale=flag(arguments, "include_locale"))}

    def _list_group(self, arguments: Json) -> Json:
        members = self.directory.groups.get(required(arguments, "usergroup"))
        if members is None:
            raise Refused("no_such_subteam", arguments["usergroup"])
        return {"users": members}

    def _add_reaction(self, arguments: Json) -> Json:
        message, name = self.find.message(arguments, "timestamp"), _emoji_name(arguments)
        if self.find.channel(arguments).archived:
            raise Refused("is_archived", message.channel)
        if name in message.reactions:
            raise Refused("already_reacted", name)
        message.reactions.append(name)
        return {}

    def _remove_reaction(self, arguments: Json) -> Json:
        message, name = self.find.message(arguments, "timestamp"), _emoji_name(arguments)
        if name not in message.reactions:
            raise Refused("no_reaction", name)
        message.reactions.remove(name)
        return {}

    def _open_view(self, arguments: Json) -> Json:
        return {"view": self.views.open(required(arguments, "trigger_id"), arguments.get("view")).json()}

    def _update_view(self, arguments: Json) -> Json:
        view = self.views.find(arguments.get("view_id"), arguments.get("external_id"))
        return {"view": self.views.update(view, arguments.get("view"), arguments.get("hash")).json()}

    def _push_view(self, arguments: Json) -> Json:
        return {"view": self.views.push(required(arguments, "trigger_id"), arguments.get("view")).json()}

    def _publish_home(self, arguments: Json) -> Json:
        if (user_id := required(arguments, "user_id")) not in self.directory.people:
            raise Refused("invalid_arguments", f"no user {user_id}")
        return {"view": self.views.publish(user_id, arguments.get("view"), arguments.get("hash")).json()}

    def _describe_file(self, arguments: Json) -> Json:
        return {"file": self.files.describe(required(arguments, "file"))}

    def _page(self, messages: list[Message], arguments: Json, default_size: int) -> Json:
        limit = str(arguments.get("limit") or default_size)
        if not limit.isdecimal():
            raise Refused("invalid_arguments", "limit must be a whole number")
        size = min(int(limit) or default_size, _LARGEST_PAGE)
        cursors = [base64.b64encode(f"next_ts:{message.ts}".encode()).decode() for message in messages]
        cursor = arguments.get("cursor")
        if cursor and cursor not in cursors:
            raise Refused("invalid_cursor")
        start = cursors.index(cursor) if cursor else 0
        end = start + size
        bodies = [self.history.json(message) for message in messages[start:end]]
        if not flag(arguments, "include_all_metadata"):
            for body in bodies:
                body.get("metadata", {}).pop("event_payload", None)
        page: Json = {"messages": bodies, "has_more": end < len(messages)}
        return page | {"response_metadata": {"next_cursor": cursors[end]}} if page["has_more"] else page


def _page_of_people(ids: list[str], arguments: Json) -> Json:
    limit = str(arguments.get("limit") or 100)
    if not limit.isdecimal() or not 0 < int(limit) < _LARGEST_PAGE:
        raise Refused("invalid_limit", limit)
    cursors = [base64.b64encode(f"user:{each}".encode()).decode() for each in ids]
    cursor = arguments.get("cursor")
    if cursor and cursor not in cursors:
        raise Refused("invalid_cursor")
    start = cursors.index(cursor) if cursor else 0
    end = start + int(limit)
    following = cursors[end] if end < len(ids) else ""
    return {"members": ids[start:end], "response_metadata": {"next_cursor": following}}


def _emoji_name(arguments: Json) -> str:
    name = required(arguments, "name")
    if not re.fullmatch(r"[a-z0-9_+-]+", name):
        raise Refused("invalid_name", name)
    return name


def _in_range(messages: list[Message], arguments: Json) -> list[Message]:
    oldest, latest = _bound(arguments, "oldest", "0"), _bound(arguments, "latest", "Infinity")
    if flag(arguments, "inclusive"):
        return [message for message in messages if oldest <= Decimal(message.ts) <= latest]
    return [message for message in messages if oldest < Decimal(message.ts) < latest]


def _bound(arguments: Json, name: str, default: str) -> Decimal:
    given = str(arguments.get(name) or "")
    if given and not re.fullmatch(r"[0-9]+(\.[0-9]+)?", given):
        raise Refused(f"invalid_ts_{name}", given)
    return Decimal(given or default)
