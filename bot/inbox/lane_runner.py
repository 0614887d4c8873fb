"""Runs the jobs of one claimed lane, for as long as its lease lasts."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakValueDictionary

import structlog
from pydantic import ValidationError
from redis import exceptions
from redis.exceptions import RedisError

from bot.inbox.lease import Term, current
from bot.inbox.queue import Entry, Lease, LeaseLost, Postpone
from bot.inbox.running_job import RunningJob
from bot.privacy.keyring import Unreadable
from bot.runtime.fairness import serving
from bot.runtime.tasks import cancel
from bot.storage.keys import shard_of

log = structlog.get_logger()

MAX_TRIES = 3
# A job that still has to wait after this long is given up, so that no raw message stays for good.
MAX_WAIT_SECONDS = 24 * 3600
# Half of a worker's lanes. A person's further jobs step aside for other people's.
MAX_JOBS_PER_PERSON = 256
STEP_ASIDE_SECONDS = 3

_REDIS_AWAY = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ClusterError,
    exceptions.ReadOnlyError,
    exceptions.OutOfMemoryError,
)


class Handler(Protocol):
    async def handle(self, work: RunningJob) -> None:
        """Do the job. It may be called again for the same job, so each step must bear repeating."""

    async def give_up(self, work: RunningJob) -> None:
        """Tell whoever is waiting that the job failed for good."""


@dataclass
class Shift:
    """What the lanes of one worker share."""

    handler: Handler
    wake: Callable[[int], None]
    ending: bool = False
    arrivals: WeakValueDictionary[str, asyncio.Event] = field(default_factory=WeakValueDictionary)
    # A crash counts against every job in hand. Last tries run one at a time, so only the cause fails its own.
    last_try: asyncio.Lock = field(default_factory=asyncio.Lock)
    _in_hand: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def working_for(self, person: str) -> Iterator[None]:
        if person and self._in_hand[person] >= MAX_JOBS_PER_PERSON:
            raise Postpone(STEP_ASIDE_SECONDS)
        serving.set(person)
        self._in_hand[person] += 1
        try:
            yield
        finally:
            self._in_hand[person] -= 1


class LaneRunner:
    def __init__(self, shift: Shift, lease: Lease, claimed_at: float) -> None:
        self._shift = shift
        self._lease = lease
        self._seconds = lease.inbox.lease_seconds
        # A tenth is left for a request that is on its way to arrive before the next worker looks for it.
        self._term = 0.9 * self._seconds
        self._held = Term(claimed_at + self._term)
        self._counted = False

    async def run(self, first: Entry) -> None:
        try:
            current.set(self._held)
            async with asyncio.timeout(self._held.until - time.monotonic()) as deadline:
                renewal = asyncio.create_task(self._renew(deadline))
                try:
                    await self._work_through(first)
                finally:
                    await cancel([renewal])
        except asyncio.CancelledError:
            with suppress(RedisError, LeaseLost):
                await self._hand_back()
            raise
        except (LeaseLost, RedisError, TimeoutError) as error:
            log.warning("lane left to another try", lane=self._lease.lane, cause=type(error).__name__)
            await self._hand_back_when_redis_answers()

    async def _renew(self, deadline: asyncio.Timeout) -> None:
        loop = asyncio.get_running_loop()
        with suppress(LeaseLost):
            while True:
                await asyncio.sleep(self._seconds / 4)
                asked_at = time.monotonic()
                with suppress(RedisError):
                    await self._lease.renew()
                    self._held.until = asked_at + self._term
                    if not deadline.expired():
                        deadline.reschedule(loop.time() + self._held.until - time.monotonic())

    async def _work_through(self, entry: Entry | None) -> None:
        while entry is not None:
            self._counted = entry.counted
            if self._shift.ending:
                await self._hand_back()
                return
            if entry.counted:
                finished = await self._try(entry)
            else:
                async with self._shift.last_try:
                    entry, self._counted = await self._lease.count_try(entry), True
                    finished = await self._try(entry)
            if not finished:
                return
            entry = await self._lease.advance(finished=entry)

    async def _try(self, entry: Entry) -> bool:
        """True when the entry is finished with; False when the lane was given up for now."""
        lease, handler = self._lease, self._shift.handler
        try:
            work = RunningJob(lease, entry, self._shift.arrivals.setdefault(lease.lane, asyncio.Event()))
        except (Unreadable, ValidationError):
            log.exception("job dropped: it can't be opened", lane=lease.lane)
            return True
        with structlog.contextvars.bound_contextvars(trace_id=work.trace_id, job=work.job.kind):
            started = time.monotonic()
            try:
                if work.tries > MAX_TRIES + 1:
                    log.error("job dropped: reporting its failure failed too")
                elif work.tries > MAX_TRIES:
                    log.error("job set aside", tries=MAX_TRIES)
                    await handler.give_up(work)
                else:
                    with self._shift.working_for(work.person):
                        await handler.handle(work)
                    log.info("job done", ms=round((time.monotonic() - started) * 1000))
            except Postpone as wait:
                await self._postpone(wait.seconds, counts_as_try=work.age > MAX_WAIT_SECONDS)
                return False
            except (LeaseLost, *_REDIS_AWAY):
                raise
            except Exception:
                log.exception("job failed", tries=work.tries)
                await self._postpone(0.2, counts_as_try=True)
                return False
            return True

    async def _postpone(self, seconds: float, *, counts_as_try: bool) -> None:
        await self._lease.postpone(seconds, counts_as_try=counts_as_try)
        asyncio.get_running_loop().call_later(seconds + 0.005, self._shift.wake, shard_of(self._lease.lane))

    async def _hand_back(self) -> None:
        """The job is not to blame, so a try that was counted is taken back."""
        await self._lease.postpone(0, counts_as_try=not self._counted)

    async def _hand_back_when_redis_answers(self) -> None:
        with suppress(LeaseLost, TimeoutError):
            async with asyncio.timeout(self._seconds):
                while not self._shift.ending:
                    await asyncio.sleep(self._seconds / 20)
                    with suppress(RedisError):
                        await self._hand_back()
                        return
