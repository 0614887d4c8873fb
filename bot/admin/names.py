"""Finds people, user groups and channels in Slack by what a person calls them."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from difflib import get_close_matches
from typing import Any

from bot.app.ingress import open_slack
from bot.config.settings import EVERYONE, Settings
from bot.runtime.errors import SetupError
from bot.slack.client.api import SlackApi, SlackAway, SlackRefused

Json = dict[str, Any]

_PERSON_ID = re.compile(r"[UWS](?=[A-Z0-9_]*\d)[A-Z0-9_]+")
_CHANNEL_ID = re.compile(r"(?:https://\S+/archives/)?([CG](?=[A-Z0-9_]*\d)[A-Z0-9_]+)/?")
_BETWEEN = re.compile(r"[,;]|\s(?:and|&)\s|\s(?=@)")


class Names:
    """Each method raises ValueError with the fix. Ids are taken as they are, also when Slack is away."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def people(self, typed: str) -> dict[str, str]:
        """Each one's id, and their name to show."""
        found, known = {}, None
        for name in _split(typed):
            if name.lower() == EVERYONE:
                found[EVERYONE] = "all full members"
            elif _PERSON_ID.fullmatch(name):
                found[name] = name
            else:
                known = known or await self._everybody()
                person = _the_one(name, known)
                found[person["id"]] = "".join(filter(str.isprintable, _shown(person)))
        return found

    async def channel(self, typed: str) -> str:
        if given := _CHANNEL_ID.fullmatch(typed):
            return given[1]
        kinds = {"types": "public_channel,private_channel", "exclude_archived": "true"}
        async with self._slack() as api:
            try:
                channels = await _listed(api, "conversations.list", "channels", **kinds)
            except SlackRefused:
                channels = await _listed(api, "users.conversations", "channels", **kinds)
        by_name = {each["name"]: each for each in channels}
        if not (found := by_name.get(name := typed.lstrip("#").strip().lower().replace(" ", "-"))):
            raise ValueError(f"I see no #{name}{_nearest(name, list(by_name))}; invite the bot there first")
        if found.get("is_ext_shared"):
            raise ValueError(f"#{name} is shared outside, so it gets no customer data")
        if not found.get("is_member", True):
            raise ValueError(
                f"the bot is not in #{name}; type `/invite @Countersign` there, then answer again"
            )
        return str(found["id"])

    async def _everybody(self) -> list[Json]:
        async with self._slack() as api:
            members = await _listed(api, "users.list", "members")
            known = [each for each in members if not (each.get("deleted") or each.get("is_bot"))]
            with suppress(SlackRefused):  # user groups need a paid plan
                known += await _listed(api, "usergroups.list", "usergroups")
        return known

    @asynccontextmanager
    async def _slack(self) -> AsyncIterator[SlackApi]:
        try:
            self._settings.require_slack(listens=False)
            async with open_slack(self._settings) as (api, _):
                yield api
        except (SetupError, SlackRefused, SlackAway) as error:
            cause = error.code if isinstance(error, SlackRefused) else "it is not connected, or busy"
            raise ValueError(f"Slack did not look the name up ({cause}); try again, or give the id") from None


async def _listed(api: SlackApi, method: str, field: str, **arguments: str) -> list[Json]:
    found: list[Json] = []
    while True:
        page = await api.read(method, **arguments, **({} if field == "usergroups" else {"limit": 200}))
        found += page.get(field) or []
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            return found
        arguments["cursor"] = cursor


def _split(typed: str) -> list[str]:
    names = []
    for part in filter(None, map(str.strip, _BETWEEN.split(typed))):
        words = part.split()
        are_apart = all(_PERSON_ID.fullmatch(each) or "@" in each or each == EVERYONE for each in words)
        names += words if are_apart else [part]
    return names


def _shown(person: Json) -> str:
    return str(person.get("real_name") or person.get("name") or person["id"])


def _spellings(person: Json) -> list[str]:
    profile = person.get("profile") or {}
    given = [person.get(each) for each in ("id", "name", "real_name", "handle")]
    given += [profile.get(each) for each in ("display_name", "real_name", "email")]
    return [each.casefold() for each in given if each]


def _the_one(typed: str, known: list[Json]) -> Json:
    """A name that could be two people's picks neither: it may give the right to approve refunds."""
    name = typed.lstrip("@").casefold()
    matches = [each for each in known if name in (*_spellings(each), _shown(each).casefold().split(" ")[0])]
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = ", ".join(f"{_shown(each)} ({each['id']})" for each in matches[:10])
        raise ValueError(f"{typed} could be {choices}; give the full name or the id")
    if "@" in name and not any((each.get("profile") or {}).get("email") for each in known):
        raise ValueError("Slack shows emails only with the scope users:read.email; add it, or give the name")
    raise ValueError(f"nobody in Slack is called {typed}{_nearest(name, [_shown(each) for each in known])}")


def _nearest(name: str, names: list[str]) -> str:
    return "".join(f" (did you mean {each}?)" for each in get_close_matches(name, names, 1))
