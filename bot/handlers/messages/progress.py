"""Shows a turn's progress in Slack, the more the longer it takes. A quick turn shows none."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

from redis.exceptions import RedisError

from bot.access.check import AccessCheck
from bot.agent.progress import Checklist
from bot.conversation.answer import checklist_text
from bot.inbox.jobs import IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.runtime.tasks import cancel
from bot.slack.client.api import SlackAway
from bot.slack.client.live import LiveMessage, Underway
from bot.slack.client.outbox import Outbox
from bot.slack.client.screens import Screens
from bot.slack.client.signs import Signs
from bot.slack.views.blocks import notice
from bot.slack.views.markup import escape

SIGN_SECONDS = 0.6
LIVE_SECONDS = 2.0
STATUS_SECONDS = 1.0
PATIENCE_SECONDS = 15
# Cards are redrawn from the same allowance of updates, and must not wait for progress reports.
MAX_LIVE_MESSAGES = 10
# With more turns in hand, each gives one sign of life: further reports would only delay the answers.
RUSH_TURNS = 30


class _Room:
    def __init__(self) -> None:
        self.live = asyncio.Semaphore(MAX_LIVE_MESSAGES)
        self.turns = 0

    @property
    def is_rushed(self) -> bool:
        return self.turns > RUSH_TURNS


class ProgressDisplay:
    """One for each worker, whose turns share Slack's allowance of updates."""

    def __init__(self, outbox: Outbox, screens: Screens, access_check: AccessCheck) -> None:
        self._access_check = access_check
        self._outbox = outbox
        self._screens = screens
        self._room = _Room()

    async def starting(self, work: RunningJob, incoming: IncomingMessage, status: str) -> None:
        if LiveMessage(self._outbox, work, incoming).was_begun:  # an earlier try's progress still shows
            return
        if work.recorded("signed") is None:
            await work.record("signed")
            await Signs(self._outbox.extras, self._screens, work, incoming).show(say("Starting up…"))
        if work.age > PATIENCE_SECONDS and not incoming.private:
            text = say("I'm still starting up ({status}), and will answer after that.", status=escape(status))
            await self._outbox.post(work, "starting", incoming.place, notice(text))

    @asynccontextmanager
    async def over(
        self, work: RunningJob, incoming: IncomingMessage, since: float
    ) -> AsyncIterator["SlackProgress"]:
        """`since` is when the job was taken up, on the monotonic clock."""
        signs = Signs(self._outbox.extras, self._screens, work, incoming)
        is_internal = partial(self._access_check.is_internal, incoming.place.channel)
        live = LiveMessage(self._outbox, work, incoming)
        progress = SlackProgress(signs, live, self._room, is_internal, since)
        showing = asyncio.create_task(progress.show())
        self._room.turns += 1
        try:
            yield progress
        except asyncio.CancelledError:
            await cancel([showing])
            raise
        finally:
            self._room.turns -= 1
            # A call on its way is waited for, or what it shows could arrive after the answer.
            progress.end()
            if not showing.cancelled():
                await showing


class SlackProgress:
    def __init__(
        self,
        signs: Signs,
        live: LiveMessage,
        room: _Room,
        is_internal: Callable[[], Awaitable[bool]],
        since: float,
    ) -> None:
        self._since = since
        self._is_internal = is_internal
        self._signs = signs
        self._live = live
        self._room = room
        self._ended = asyncio.Event()
        self.done: list[str] = []
        self.start_over()

    def start_over(self) -> None:
        self._now = Underway(say("Working on it…"))

    @property
    def shows_text(self) -> bool:
        is_slow = time.monotonic() - self._since > LIVE_SECONDS / 2
        return self._live.was_begun or (is_slow and not self._room.is_rushed)

    def step(self, doing: str) -> None:
        self._now = replace(self._now, doing=doing)

    def plan(self, steps: Checklist) -> None:
        self._now = replace(self._now, checklist=checklist_text(steps))

    def text(self, checked: str) -> None:
        doing = say("Writing the answer…") if checked else say("Working on it…")
        self._now = replace(self._now, doing=doing, text=checked)

    def leaves(self, done: Sequence[str]) -> None:
        self.done += [each for each in done if each not in self.done]

    def end(self) -> None:
        self._ended.set()

    async def show(self) -> None:
        pause, has_signed = self._since + SIGN_SECONDS - time.monotonic(), False
        while not self._live.was_begun:
            if not await self._goes_on_after(pause):
                return
            left, is_rushed = self._since + LIVE_SECONDS - time.monotonic(), self._room.is_rushed
            if left <= 0 and self._live.can_begin and not (is_rushed or self._room.live.locked()):
                break
            if not (has_signed and is_rushed):
                await self._signs.show(self._now.doing)
                has_signed = True
            pause = min(left, STATUS_SECONDS) if left > 0 else STATUS_SECONDS
        if self._room.live.locked():
            return
        async with self._room.live:
            await self._show_live()
            while await self._goes_on_after(self._live.pause_seconds):
                await self._show_live()

    async def _show_live(self) -> None:
        """A guest may join while the answer is being written."""
        now = self._now
        try:
            is_internal = not (now.text or now.checklist) or await self._is_internal()
        except (SlackAway, RedisError):
            return
        if is_internal:
            await self._live.show(now)

    async def _goes_on_after(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._ended.wait()
        return not self._ended.is_set()
