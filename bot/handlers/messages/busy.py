"""Tells staff at once when their message has to wait. It runs at the ingress, so it works with no worker."""

import asyncio
from contextlib import suppress

from redis.exceptions import RedisError

from bot.inbox.jobs import IncomingMessage, Job
from bot.inbox.queue import Backlog, Inbox, Postpone
from bot.runtime.tasks import alongside
from bot.slack.client.outbox import Outbox
from bot.slack.views.blocks import notice
from bot.storage.keys import key

LOOK_SECONDS = 1
# With a worker running and not full, a lane is claimed within a second.
UNCLAIMED_SECONDS = 10
QUIET_SECONDS = 60

_BUSY = "I'm busy right now. Your message is saved, and I will answer it in turn: no need to send it again."


class BusyNotices:
    def __init__(self, inbox: Inbox, outbox: Outbox, limit: int) -> None:
        self._inbox = inbox
        self._outbox = outbox
        self._limit = limit
        self._backlog = Backlog()
        self._to_tell: asyncio.Queue[IncomingMessage] = asyncio.Queue(maxsize=1000)

    def consider(self, job: Job) -> None:
        busy = self._backlog.waiting > self._limit or self._backlog.unclaimed_seconds > UNCLAIMED_SECONDS
        if busy and isinstance(job, IncomingMessage) and job.calls_the_bot:
            with suppress(asyncio.QueueFull):
                self._to_tell.put_nowait(job)

    async def run(self) -> None:
        async with alongside(self._watch()):
            while True:
                incoming = await self._to_tell.get()
                with suppress(RedisError, Postpone):
                    await self._tell(incoming)

    async def _watch(self) -> None:
        while True:
            with suppress(RedisError):
                self._backlog = await self._inbox.backlog()
            await asyncio.sleep(LOOK_SECONDS)

    async def _tell(self, incoming: IncomingMessage) -> None:
        if await self._inbox.redis.set(key("told-busy", incoming.caller.user), 1, nx=True, ex=QUIET_SECONDS):
            # Slack shows nothing private in a thread that has no replies yet.
            opens_thread = incoming.place.thread_ts == incoming.ts
            place = incoming.place.model_copy(update={"thread_ts": None}) if opens_thread else incoming.place
            await self._outbox.whisper(place, incoming.caller.user, notice(_BUSY))
