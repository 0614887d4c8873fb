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

_REACTED, _TOLD = "reacted", "told"

# Its successor is only for apps that are declared as agents, which guests can't use at all.
warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")


class Signs:
    def __init__(self, extras: Extras, screens: Screens, work: RunningJob, said: IncomingMessage) -> None:
        self._extras = extras
        self._screens = screens
        self._work = work
        self._said = said
        self._status = ""

    async def show(self, doing: str) -> None:
        """Slack clears a status by itself when the bot next writes in the thread."""
        place = self._said.place
        if self._said.private:
            await self._show_privately(escape(doing))
            return
        if doing == self._status or self._work.recorded(_REACTED):
            return
        # Slack puts the app's name before it.
        line = doing if spoken() != ENGLISH else f"is {doing[:1].lower()}{doing[1:]}"
        status = {"channel_id": place.channel, "thread_ts": place.thread_ts, "status": line}
        if place.thread_ts and await self._try("assistant.threads.setStatus", **status):
            self._status = doing
        elif not self._status and self._extras.can(place.channel, "reactions.add", "reactions.remove"):
            await self._work.record(_REACTED, "eyes")
            await self._react("reactions.add")

    async def clear(self) -> None:
        if self._work.recorded(_REACTED):
            await self._react("reactions.remove")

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
