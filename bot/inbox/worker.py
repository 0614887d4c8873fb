"""Finds lanes that have work, and claims them. Any number of workers can share one Redis."""

import asyncio
import math
import random
import time
from collections import OrderedDict
from contextlib import suppress

import structlog
from redis.exceptions import RedisError

from bot.inbox.lane_runner import Handler, LaneRunner, Shift
from bot.inbox.lanes import card_lane
from bot.inbox.queue import Inbox
from bot.inbox.scripts import WAKE_CHANNEL
from bot.runtime.tasks import alongside, cancel
from bot.storage.keys import shard_of

__all__ = ["Handler", "Worker"]

log = structlog.get_logger()

# Past this many lanes a worker takes no more conversations, and past twice as many no more clicks.
MAX_LANES = 512
SWEEP_SECONDS = 0.5
# A shard whose server is slow holds the others up for no longer than this.
CLAIM_SECONDS = 0.05
# New work waits while a pass of the event loop takes longer than this, up to MOST_WAIT_SECONDS.
SHORT_PASS_SECONDS = 0.002
MOST_WAIT_SECONDS = 0.25


class Worker:
    def __init__(self, inbox: Inbox, handler: Handler) -> None:
        self._inbox = inbox
        self._shift = Shift(handler, self._wake)
        self._lanes: set[asyncio.Task[None]] = set()
        self._woken: OrderedDict[int, None] = OrderedDict()
        self._wakeup = asyncio.Event()

    async def run(self) -> None:
        async with alongside(self._listen(), self._sweep()):
            await self._dispatch()

    async def drain(self, seconds: float) -> None:
        """Take no more work. What does not finish in time is left for the next worker."""
        self._shift.ending = True
        if self._lanes:
            await asyncio.wait(self._lanes, timeout=seconds)
            await cancel(list(self._lanes))

    def _wake(self, shard: int, *, first: bool = False) -> None:
        self._woken[shard] = None
        if first:
            self._woken.move_to_end(shard, last=False)
        self._wakeup.set()

    async def _listen(self) -> None:
        while True:
            try:
                async with self._inbox.redis.pubsub(ignore_subscribe_messages=True) as wakeups:
                    await wakeups.subscribe(WAKE_CHANNEL)
                    while True:
                        if message := await wakeups.get_message(timeout=2):
                            lane = message["data"].decode()
                            self._wake(shard_of(lane), first=lane.startswith(card_lane("")))
                            if arrived := self._shift.arrivals.get(lane):
                                arrived.set()
            except RedisError:
                log.warning("Redis is away")
                await asyncio.sleep(1)

    async def _sweep(self) -> None:
        """Finds what no wake-up announces: timers, and the lanes of workers that died."""
        while True:
            with suppress(RedisError):
                due = (await self._inbox.backlog()).due_shards
                for shard in random.sample(due, len(due)):  # so that none starves while the worker is full
                    self._wake(shard)
            await asyncio.sleep(SWEEP_SECONDS)

    async def _dispatch(self) -> None:
        """One shard at a time: a busy worker takes less, and a burst's first turns are soon on their way."""
        async with asyncio.TaskGroup() as claims:
            while True:
                await self._wakeup.wait()
                self._wakeup.clear()
                while self._woken and not self._shift.ending:
                    await _until_passes_are_short()
                    shares = [
                        max(0, math.ceil((most - len(self._lanes)) / len(self._woken)))
                        for most in (MAX_LANES, 2 * MAX_LANES)
                    ]
                    shard, _ = self._woken.popitem(last=False)
                    await asyncio.wait(
                        [claims.create_task(self._claim(shard, *shares))], timeout=CLAIM_SECONDS
                    )

    async def _claim(self, shard: int, most: int, most_first: int) -> None:
        asked_at = time.monotonic()
        with suppress(RedisError):
            leases = await self._inbox.claim(shard, most, most_first)
            for lease, first in leases:
                task = asyncio.create_task(LaneRunner(self._shift, lease, asked_at).run(first))
                self._lanes.add(task)
                task.add_done_callback(self._lanes.discard)
            if len(leases) >= most > 0:
                self._wake(shard)


async def _until_passes_are_short() -> None:
    """An acknowledgement takes a few passes of the loop. Turns that pile up would make each of them long."""
    latest = (before := time.monotonic()) + MOST_WAIT_SECONDS
    while True:
        await asyncio.sleep(0)
        if (now := time.monotonic()) - before < SHORT_PASS_SECONDS or now > latest:
            return
        before = now
