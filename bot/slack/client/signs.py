"""A sign of life: the thread's status line, or else a reaction. A private question gets a private line."""

import asyncio
import warnings
from contextlib import suppress

from bot.inbox.jobs import IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.locale import ENGLISH, spoken
from bot.slack.client.api import SlackAway, SlackRefused
from bot.slack.client.extras import Extras
from bot.slack.client.screens import Screens
from bot.slack.views.blocks import content, context
from bot.slack.views.markup import escape

# The answer waits for a sign that is on its way, or the sign would outlast it.
TIMEOUT_SECONDS = 1.5

_REACTED, _TOLD, _STATUS = "reacted", "told", "status"
_SESSION, _THREAD = "agents.sessions.setStatus", "assistant.threads.setStatus"

# Its successor is tried first, but is only for apps that are declared as agents, which guests can't use.
warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")


class Signs:
    def __init__(self, extras: Extras, screens: Screens, work: RunningJob, said: IncomingMessage) -> None:
        self._extras = extras
        self._screens = screens
        self._work = work
        self._said = said
        self._status = ""

    async def show(self, doing: str) -> None:
        place = self._said.place
        if self._said.private:
            await self._show_privately(escape(doing))
            return
        if doing == self._status or self._work.recorded(_REACTED):
            return
        if place.thread_ts and await self._set_status(doing):
            self._status = doing
        elif not self._status and self._extras.can(place.channel, "reactions.add", "reactions.remove"):
            await self._work.record(_REACTED, "eyes")
            await self._react("reactions.add")

    async def clear(self, *, answered: bool) -> None:
        """An answer in the thread has cleared its status line, but not a session's."""
        if self._work.recorded(_REACTED):
            await self._react("reactions.remove")
        if (method := self._work.recorded(_STATUS)) and (method == _SESSION or not answered):
            await self._send_status(method, "active" if method == _SESSION else "")

    async def _set_status(self, doing: str) -> bool:
        if self._status and self._work.recorded(_STATUS) == _SESSION:  # it has no words to change
            return True
        # Slack puts the app's name before it.
        line = doing if spoken() != ENGLISH else f"is {doing[:1].lower()}{doing[1:]}"
        for method, status in ((_SESSION, "processing"), (_THREAD, line)):
            if self._extras.can(self._said.place.channel, method):
                await self._work.record(_STATUS, method)
                if await self._send_status(method, status):
                    return True
        return False

    async def _send_status(self, method: str, status: str) -> bool:
        place = self._said.place
        return await self._try(method, channel_id=place.channel, thread_ts=place.thread_ts, status=status)

    async def _show_privately(self, mrkdwn: str) -> None:
        """Once, as a response URL has five uses."""
        if self._work.recorded(_TOLD) is None:
            await self._work.record(_TOLD)
            with suppress(SlackAway, TimeoutError):
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await self._screens.reply(
                        self._work, "sign", self._said, content(mrkdwn, [context(mrkdwn)])
                    )

    async def _react(self, method: str) -> None:
        await self._try(method, channel=self._said.place.channel, timestamp=self._said.ts, name="eyes")

    async def _try(self, method: str, **body: str | None) -> bool:
        with suppress(SlackAway, SlackRefused, TimeoutError):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._extras.call(method, self._said.place.channel, **body)
            return True
        return False
