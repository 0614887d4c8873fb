"""Durable work, in order within a lane."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from bot.inbox import scripts
from bot.inbox.jobs import Envelope, Job
from bot.privacy.keyring import Keyring
from bot.storage.clients import is_cluster
from bot.storage.keys import SHARDS, key, shard_of, shard_prefix

# Slack may redeliver an event for 24 hours.
DEDUPE_SECONDS = 26 * 3600
# After this many tries a job is a suspect: it may be what crashes the workers.
TRUSTED_TRIES = 2

Word = str | bytes | int
RedisCommand = Sequence[Word]


@dataclass(frozen=True)
class Backlog:
    waiting: int = 0  # jobs that are stored and not finished, those in hand included
    oldest_seconds: float = 0
    unclaimed_seconds: float = 0  # for how long a lane has been free for a worker to take
    due_shards: tuple[int, ...] = ()


class Survey:
    def __init__(self, redis: Redis) -> None:
        self._script = redis.register_script(scripts.SURVEY)
        keys = [f"{shard_prefix(shard)}ready" for shard in range(SHARDS)]
        # Every process asks twice a second, so one server is asked in one call.
        self._groups = [[each] for each in keys] if is_cluster(redis) else [keys]

    async def take(self) -> Backlog:
        answers = await asyncio.gather(*(self._script(keys) for keys in self._groups))
        waiting, oldest, unclaimed = zip(*(row for rows in answers for row in rows), strict=True)
        due = tuple(shard for shard, since in enumerate(unclaimed) if since >= 0)
        return Backlog(sum(waiting), max(oldest) / 1000, max(0, *unclaimed) / 1000, due)


class LeaseLost(Exception):
    """Another worker holds the lane now, and nothing more may be written for it."""


class Postpone(Exception):
    """Raised by a handler that has to wait for something. The job stays first in its lane."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass(frozen=True)
class Thread:
    """Limits a put to threads that the bot has joined, or joins the thread with it."""

    name: str
    joins: bool
    keep_seconds: int


class Inbox:
    def __init__(self, redis: Redis, keyring: Keyring, lease_seconds: float = 10) -> None:
        self.redis = redis
        self.keyring = keyring
        self.lease_seconds = lease_seconds
        self.on_stored: Callable[[Job], None] = lambda _: None
        self.backlog = Survey(redis).take
        self._storing: dict[tuple[str, str], asyncio.Future[bool]] = {}
        self._scripts = {
            source: redis.register_script(source)
            for source in (
                scripts.PUT,
                scripts.CLAIM,
                scripts.RENEW,
                scripts.ADVANCE,
                scripts.COUNT_TRY,
                scripts.POSTPONE,
                scripts.RECORD,
            )
        }

    async def run(self, script: str, shard: int, *arguments: Word) -> Any:
        prefix = shard_prefix(shard)
        try:
            return await self._scripts[script]([f"{prefix}ready"], [prefix, *arguments])
        except ResponseError as error:
            if "FENCED" in str(error):
                raise LeaseLost from None
            raise

    async def put(
        self, lane: str, job: Job, *, once: str, delay: float = 0, thread: Thread | None = None
    ) -> bool:
        """Store the job, unless one with the same `once` was stored in this lane's shard lately."""
        name = (lane, once)
        # A mention comes as two events at once. The second need only hear that the first was stored.
        if name in self._storing and await asyncio.shield(self._storing[name]):
            return False
        stored, self._storing[name] = False, (outcome := asyncio.get_running_loop().create_future())
        try:
            stored = await self._put(lane, job, once, delay, thread)
        finally:
            outcome.set_result(stored)
            self._storing.pop(name, None)
        return stored

    async def _put(self, lane: str, job: Job, once: str, delay: float, thread: Thread | None) -> bool:
        envelope = Envelope(trace_id=secrets.token_hex(6), due_at=time.time() + delay, job=job)
        sealed = self.keyring.seal(envelope.model_dump_json().encode(), lane)
        gate = (thread.name, int(thread.joins), thread.keep_seconds) if thread else ("", 0, 0)
        seen = self.keyring.digest(lane, once)[:32]
        arguments = (lane, sealed, seen, DEDUPE_SECONDS, round(delay * 1000), *gate)
        stored = bool(await self.run(scripts.PUT, shard_of(lane), *arguments))
        if stored:
            self.on_stored(job)
        return stored

    async def claim(
        self, shard: int, most: int, most_first: int | None = None
    ) -> list[tuple["Lease", "Entry"]]:
        """Up to `most` conversations and `most_first` of the lanes that go first, each with its first job."""
        limits = (most, most if most_first is None else most_first)
        claimed = await self.run(
            scripts.CLAIM, shard, round(self.lease_seconds * 1000), *limits, TRUSTED_TRIES
        )
        return [(Lease(self, lane.decode(), token.decode()), _entry(found)) for lane, token, found in claimed]


@dataclass(frozen=True)
class Entry:
    id: bytes
    sealed: bytes
    progress: dict[bytes, bytes]
    counted: bool  # whether `progress` counts this try yet
    alone: bool  # whether it was the lane's only job when it was handed out


def _entry(found: Any) -> Entry:
    entry_id, sealed, fields, counted, jobs = found
    return Entry(
        entry_id, sealed, dict(zip(fields[::2], fields[1::2], strict=True)), bool(counted), jobs == 1
    )


@dataclass(frozen=True)
class Lease:
    """One worker's hold on a lane. Each step raises LeaseLost once the lane has passed to another."""

    inbox: Inbox
    lane: str
    token: str

    async def _run(self, script: str, *arguments: Word) -> Any:
        return await self.inbox.run(script, shard_of(self.lane), self.lane, self.token, *arguments)

    async def renew(self) -> None:
        await self._run(scripts.RENEW, round(self.inbox.lease_seconds * 1000))

    async def advance(self, finished: Entry) -> Entry | None:
        found = await self._run(scripts.ADVANCE, finished.id, TRUSTED_TRIES)
        return _entry(found) if found else None

    async def count_try(self, entry: Entry) -> Entry:
        tries = await self._run(scripts.COUNT_TRY)
        return replace(entry, progress=entry.progress | {b"tries": b"%d" % tries}, counted=True)

    async def waiting_behind(self, entry: Entry, most: int) -> list[tuple[bytes, bytes]]:
        """Entry ids with their sealed jobs."""
        found: Any = await self.inbox.redis.xrange(self.stream, b"(" + entry.id, "+", count=most)
        return [(entry_id, fields[b"job"]) for entry_id, fields in found]

    @property
    def stream(self) -> str:
        return key("inbox", self.lane)

    def dropping(self, entry_ids: Sequence[bytes]) -> list[RedisCommand]:
        """The commands that take these jobs out of the lane."""
        waiting = f"{shard_prefix(shard_of(self.lane))}waiting"
        members = (b"%s %s" % (self.lane.encode(), each) for each in entry_ids)
        return [("XDEL", self.stream, *entry_ids), ("ZREM", waiting, *members)] if entry_ids else []

    @property
    def first_try_again(self) -> RedisCommand:
        return ("HSET", key("progress", self.lane), "tries", 1)

    async def postpone(self, seconds: float, *, counts_as_try: bool) -> None:
        await self._run(scripts.POSTPONE, round(seconds * 1000), 0 if counts_as_try else -1)

    async def record(self, step: str, sealed: bytes, commands: Sequence[RedisCommand]) -> None:
        words = [word for command in commands for word in (len(command), *command)]
        await self._run(scripts.RECORD, step, sealed, *words)
