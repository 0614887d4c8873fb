"""The job in hand, and the steps of it that earlier tries completed."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from bot.inbox.jobs import Envelope, Job
from bot.inbox.queue import Entry, Lease, RedisCommand

LOOK_AHEAD = 50


class RunningJob:
    def __init__(self, lease: Lease, entry: Entry, arrived: asyncio.Event | None = None) -> None:
        self._entry = entry
        self._arrived = arrived or asyncio.Event()
        self._is_alone = entry.alone
        self._absorbed: list[bytes] = []
        self._lease = lease
        self._keyring = lease.inbox.keyring
        self._steps = dict(entry.progress)
        envelope = self._open(entry.sealed)
        self._due_at = envelope.due_at
        self.lane = lease.lane
        self.job = envelope.job
        self.trace_id = envelope.trace_id
        self.tries = int(self._steps.pop(b"tries"))

    @property
    def age(self) -> float:
        return time.time() - self._due_at

    @property
    def person(self) -> str:
        """Who asked for the job; empty for one that the bot set itself."""
        caller = getattr(getattr(self.job, "click", self.job), "caller", None)
        return caller.user if caller else str(getattr(self.job, "user", ""))

    def recorded(self, step: str) -> str | None:
        sealed = self._steps.get(f"step:{step}".encode())
        return None if sealed is None else self._keyring.open(sealed, self.lane).decode()

    async def record(self, step: str, value: str = "", *, also: Sequence[RedisCommand] = ()) -> None:
        """Note a step for a later try, atomically with `also`, whose keys must be in the lane's shard."""
        sealed = self._keyring.seal(value.encode(), self.lane)
        await self._lease.record(f"step:{step}", sealed, also)
        self._steps[f"step:{step}".encode()] = sealed

    async def arrival(self) -> None:
        """Returns when the lane may have a new job: on a wake-up, or after a second, as one can be lost."""
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self._arrived.wait()

    async def following(self) -> list[tuple[bytes, Job]]:
        alone, self._is_alone = self._is_alone and not self._arrived.is_set(), False
        self._arrived.clear()
        if alone:
            return []
        waiting = await self._lease.waiting_behind(self._entry, LOOK_AHEAD)
        return [(each, self._open(sealed).job) for each, sealed in waiting if each not in self._absorbed]

    def absorb(self, entry_id: bytes) -> None:
        """This job answers that one too, from the moment that `absorbing` is recorded."""
        self._absorbed.append(entry_id)

    @property
    def absorbing(self) -> list[RedisCommand]:
        return self._lease.dropping(self._absorbed)

    @property
    def starting_afresh(self) -> RedisCommand:
        """To record with a step that comes once, and shows that the job did not cause earlier failures."""
        return self._lease.first_try_again

    def _open(self, sealed: bytes) -> Envelope:
        return Envelope.model_validate_json(self._keyring.open(sealed, self._lease.lane))
