"""The people behind a list of members and user groups."""

import time
from collections.abc import Collection

from bot.slack.client.api import SlackApi, SlackRefused
from bot.slack.client.directory import GROUP_SECONDS


class Groups:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._known: dict[str, tuple[float, list[str]]] = {}

    async def members(self, people: Collection[str]) -> list[str]:
        """In the order given. A group that Slack will not list holds nobody."""
        lists = [await self._of(each) if each.startswith("S") else [each] for each in people]
        return list(dict.fromkeys(person for listed in lists for person in listed))

    async def _of(self, group: str) -> list[str]:
        if group not in self._known or time.monotonic() - self._known[group][0] > GROUP_SECONDS:
            try:
                answer = await self._api.read("usergroups.users.list", usergroup=group)
            except SlackRefused:
                return []
            self._known[group] = (time.monotonic(), answer["users"])
        return self._known[group][1]
