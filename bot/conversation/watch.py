"""Shows a turn's progress in Slack, the more the longer it takes. A quick turn shows none."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

from redis.exceptions import RedisError

from bot.access.check import AccessCheck
from bot.agent.progress import Checklist, State
from bot.inbox.jobs import IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.runtime.tasks import cancel
from bot.slack.client.api import SlackAway
from bot.slack.client.live import LiveMessage, Underway
from bot.slack.client.outbox import Outbox
from bot.slack.client.screens import Screens
from bot.slack.client.signs import Signs
from bot.slack.views.markup import escape

SIGN_SECONDS = 0.6
LIVE_SECONDS = 2.0
STATUS_SECONDS = 1.0
# Cards are redrawn from the same allowance of updates, and must not wait for progress reports.
MAX_LIVE_MESSAGES = 10


def checklist_text(steps: Checklist) -> str:
    lines: dict[State, str] = {
        "waiting": ":hourglass_flowing_sand: {step}",
        "succeeded": ":white_check_mark: {step}",
        "card": ":eyes: " + say("{step}: a card follows"),
        "failed": ":x: " + say("{step}: did not work out"),
        "skipped": ":no_entry_sign: " + say("{step}: skipped"),
    }
    return "\n".join(
        lines[state].format(step=escape(label[:1].upper() + label[1:])) for label, state in steps
    )


class Watches:
    """Those of one worker."""

    def __init__(self, outbox: Outbox, screens: Screens, access_check: AccessCheck) -> None:
        self._admission = access_check
        self._outbox = outbox
        self._screens = screens
        self._room = asyncio.Semaphore(MAX_LIVE_MESSAGES)

    @asynccontextmanager
    async def over(self, work: RunningJob, said: IncomingMessage, since: float) -> AsyncIterator["Watch"]:
        """`since` is when the job was taken up, on the monotonic clock."""
        signs = Signs(self._outbox.extras, self._screens, work, said)
        is_internal = partial(self._admission.is_internal, said.place.channel)
        watch = Watch(signs, LiveMessage(self._outbox, work, said), self._room, is_internal)
        showing = asyncio.create_task(watch.show(since))
        try:
            yield watch
        except asyncio.CancelledError:
            await cancel([showing])
            raise
        finally:
            # A call on its way is waited for, or what it shows could arrive after the answer.
            watch.end()
            if not showing.cancelled():
                await showing


class Watch:
    def __init__(
        self,
        signs: Signs,
        live: LiveMessage,
        room: asyncio.Semaphore,
        is_internal: Callable[[], Awaitable[bool]],
    ) -> None:
        self._is_internal = is_internal
        self._signs = signs
        self._live = live
        self._room = room
        self._ended = asyncio.Event()
        self.start_over()

    def start_over(self) -> None:
        self._now = Underway(say("Working on it…"))

    def step(self, doing: str) -> None:
        self._now = replace(self._now, doing=doing)

    def plan(self, steps: Checklist) -> None:
        self._now = replace(self._now, checklist=checklist_text(steps))

    def text(self, checked: str) -> None:
        doing = say("Writing the answer…") if checked else say("Working on it…")
        self._now = replace(self._now, doing=doing, text=checked)

    def end(self) -> None:
        self._ended.set()

    async def show(self, since: float) -> None:
        pause = since + SIGN_SECONDS - time.monotonic()
        while not self._live.was_begun:
            if not await self._goes_on_after(pause):
                return
            left = since + LIVE_SECONDS - time.monotonic()
            if left <= 0 and self._live.can_begin and not self._room.locked():
                break
            await self._signs.show(self._now.doing)
            pause = min(left, STATUS_SECONDS) if left > 0 else STATUS_SECONDS
        if self._room.locked():
            return
        async with self._room:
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
