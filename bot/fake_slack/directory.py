"""Who and what the workspace holds: people, channels, user groups, and the installed app."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

from bot.fake_slack.errors import NotPossible

Json: TypeAlias = dict[str, Any]

TEAM_ID = "T0LOCAL0001"
TEAM_DOMAIN = "local-workspace"
APP_ID = "A0LOCAL0001"
BOT_ID = "B0LOCAL0001"


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    title: str = ""
    guest: bool = False
    team_id: str | None = None  # None: this workspace
    is_bot: bool = False
    deactivated: bool = False
    locale: str = "en-US"
    time_zone: str = "UTC"

    @property
    def team(self) -> str:
        return self.team_id or TEAM_ID

    @property
    def handle(self) -> str:
        return self.name.lower().replace(" ", ".")

    @property
    def bot_id(self) -> str | None:
        return f"B{self.id[1:]}" if self.is_bot else None


BOT = Person(f"U{BOT_ID[1:]}", "Countersign", is_bot=True)
SLACKBOT = Person("USLACKBOT", "Workspace")


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    private: bool = False
    shared_outside: bool = False
    archived: bool = False
    has_bot: bool = True
    guests: tuple[str, ...] = ()  # every full member is in every channel


@dataclass(frozen=True)
class DirectMessages(Channel):
    """One person's conversation with the bot."""

    user: str = ""


@dataclass(frozen=True)
class GroupMessages(Channel):
    """A few people's conversation with the bot."""

    users: tuple[str, ...] = ()


def channel_type(channel: Channel) -> str:
    if isinstance(channel, GroupMessages):
        return "mpim"
    if isinstance(channel, DirectMessages):
        return "im"
    return "group" if channel.private else "channel"


def scope_for(channel: Channel, access: str) -> str:
    """The scope that grants `access` ("read" or "history") to this kind of conversation."""
    family = {"im": "im", "mpim": "mpim", "group": "groups", "channel": "channels"}[channel_type(channel)]
    return f"{family}:{access}"


class Directory:
    def __init__(
        self, people: Iterable[Person], channels: Iterable[Channel], groups: Mapping[str, Sequence[str]]
    ) -> None:
        self.people = {person.id: person for person in (*people, BOT, SLACKBOT)}
        self.channels = {channel.id: channel for channel in channels}
        self.groups = {group: list(members) for group, members in groups.items()}

    def person(self, user_id: str) -> Person:
        if user_id not in self.people:
            raise NotPossible(f"There is nobody with the id {user_id}.")
        return self.people[user_id]

    def channel_for(self, person: Person, channel_id: str) -> Channel:
        channel = self.channels.get(channel_id)
        if channel is None or not self.can_see(person.id, channel):
            raise NotPossible(f"There is no conversation {channel_id} for {person.name}.")
        return channel

    def can_see(self, user_id: str, channel: Channel) -> bool:
        if isinstance(channel, GroupMessages):
            return user_id in channel.users
        return not isinstance(channel, DirectMessages) or channel.user == user_id

    def members(self, channel: Channel) -> list[str]:
        if isinstance(channel, DirectMessages):
            return [channel.user, BOT.id]
        if isinstance(channel, GroupMessages):
            return [*channel.users, BOT.id]
        absent = (SLACKBOT,) if channel.has_bot else (SLACKBOT, BOT)
        full = [each for each in self.people.values() if each.team == TEAM_ID and not each.guest]
        return list(dict.fromkeys([*(each.id for each in full if each not in absent), *channel.guests]))

    def dm(self, user_id: str) -> Channel:
        channel = DirectMessages(f"D{self.person(user_id).id[1:]}", "directmessage", user=user_id)
        return self.channels.setdefault(channel.id, channel)

    def group_dm(self, user_ids: Sequence[str]) -> Channel:
        people = sorted(map(self.person, user_ids), key=lambda each: each.id)
        channel = GroupMessages(
            "C" + "".join(each.id[1:] for each in people),
            f"mpdm-{'--'.join(each.handle for each in people)}-1",
            private=True,
            users=tuple(user_ids),
        )
        return self.channels.setdefault(channel.id, channel)


def user_json(person: Person, *, with_locale: bool) -> Json:
    zone = UTC if person.time_zone == "UTC" else ZoneInfo(person.time_zone)
    return {
        **({"locale": person.locale} if with_locale else {}),
        "id": person.id,
        "team_id": person.team,
        "name": person.handle,
        "real_name": person.name,
        "deleted": person.deactivated,
        "tz": person.time_zone,
        "tz_offset": int((datetime.now(zone).utcoffset() or timedelta()).total_seconds()),
        "profile": {
            "title": person.title,
            "real_name": person.name,
            "display_name": person.name,
            "team": person.team,
            **({"api_app_id": APP_ID} if person == BOT else {}),
        },
        "is_admin": False,
        "is_owner": False,
        "is_restricted": person.guest,
        "is_ultra_restricted": False,
        "is_bot": person.is_bot,
        "is_app_user": False,
    }


def channel_json(channel: Channel) -> Json:
    common = {"id": channel.id, "is_archived": channel.archived, "is_org_shared": False}
    if isinstance(channel, DirectMessages):
        return {**common, "is_im": True, "user": channel.user}
    return {
        **common,
        "name": channel.name,
        "is_channel": True,
        "is_group": False,
        "is_im": False,
        "is_mpim": isinstance(channel, GroupMessages),
        "is_private": channel.private,
        "is_shared": channel.shared_outside,
        "is_ext_shared": channel.shared_outside,
        "is_pending_ext_shared": False,
        "is_member": channel.has_bot,
    }
