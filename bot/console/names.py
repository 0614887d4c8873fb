"""Slack's names for staff and channels. Records hold only ids, so they are looked up when a page is drawn."""

import asyncio
import time
from collections.abc import Callable, Iterable
from typing import Any

from bot.inbox.jobs import API_CALLER, TICKET_CALLER
from bot.slack.client.api import SlackApi, SlackAway, SlackRefused

KEEP_SECONDS = 3600
PATIENCE_SECONDS = 2
REST_SECONDS = 60


class Names:
    """Where Slack does not say, the id stands for the name."""

    def __init__(self, api: Callable[[], SlackApi]) -> None:
        self._api = api
        self._known: dict[str, tuple[float, str]] = {}
        self._resting_until = 0.0

    async def person(self, user: str | None) -> str:
        if user == API_CALLER:
            return "API"
        if user == TICKET_CALLER:
            return "Ticket"
        if not user:
            return ""
        return await self._look_up(
            "users.info", "user", user, lambda found: found.get("real_name") or found.get("name")
        )

    async def people(self, users: Iterable[str]) -> dict[str, str]:
        return {user: await self.person(user) for user in users}

    async def channel(self, channel: str | None) -> str:
        if channel and channel.startswith("D"):
            return "Direct messages"
        if not channel or not channel.startswith(("C", "G")):
            return channel or ""
        return await self._look_up(
            "conversations.info", "channel", channel, lambda found: found.get("name") and f"#{found['name']}"
        )

    async def _look_up(
        self, method: str, kind: str, subject: str, name_in: Callable[[dict[str, Any]], str | None]
    ) -> str:
        until, name = self._known.get(subject, (0, subject))
        if time.monotonic() < max(until, self._resting_until):
            return name
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                name = name_in((await self._api().read(method, **{kind: subject}))[kind]) or subject
        except SlackRefused:
            pass
        except (SlackAway, TimeoutError):
            self._resting_until = time.monotonic() + REST_SECONDS  # or a page would wait once for each row
            return name
        self._known[subject] = (time.monotonic() + KEEP_SECONDS, name)
        return name
