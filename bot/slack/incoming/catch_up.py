"""Slack keeps no backlog, so after a gap in the connection the bot reads what was written meanwhile."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.inbox.queue import DEDUPE_SECONDS
from bot.slack.client.api import Installation, SlackApi, SlackAway, SlackBusy, SlackRefused
from bot.slack.client.messages import mentions
from bot.storage.keys import every, key

log = structlog.get_logger()

Json = dict[str, Any]

BEAT_SECONDS = 2.0
# A dead connection looks alive for a while, and Slack's clock is not ours.
OVERLAP_SECONDS = 120
LONGEST_GAP_SECONDS = 7 * 86400
# Slack lists a reply only under its thread's first message, which may be much older.
THREAD_AGE_SECONDS = 14 * 86400

_KINDS = ("public_channel", "private_channel", "im", "mpim")


class CatchUp:
    def __init__(
        self,
        api: SlackApi,
        installation: Installation,
        redis: Redis,
        take: Callable[[Json], Awaitable[None]],
    ) -> None:
        """`take` stores a message's event, once however often it is given."""
        self._api = api
        self._us = installation.bot_user_id
        self._redis = redis
        self._take = take
        self._key = key("listening", installation.team_id)

    async def is_first_start(self) -> bool:
        """Notes it too: nothing from before the first start is ever answered."""
        return bool(await self._redis.hsetnx(self._key, "first", time.time()))

    async def run(self, connection: Callable[[], Awaitable[object]], complete: object) -> None:
        """`connection` gives the present one, or None. On the one that is `complete`, nothing was missed."""
        while True:
            try:
                if (present := await connection()) is not None:
                    now = time.time()
                    if present is not complete:
                        await self._read_the_gap()
                    await self._redis.hset(self._key, "latest", now)
                complete, asleep = present, time.time()
                await asyncio.sleep(BEAT_SECONDS)
                if time.time() - asleep > OVERLAP_SECONDS / 2:  # the machine was suspended
                    complete = None
            except (RedisError, SlackAway):
                complete = None
                await asyncio.sleep(BEAT_SECONDS)

    async def _read_the_gap(self) -> None:
        if await self.is_first_start():
            return
        marks: Any = await self._redis.hmget(self._key, ["first", "latest"])
        first, heard, now = float(marks[0]), float(marks[1] or marks[0]), time.time()
        since = max(first, heard - OVERLAP_SECONDS)
        if now - since > DEDUPE_SECONDS - 3600:  # the inbox no longer knows what it has had
            since = max(heard + BEAT_SECONDS, now - LONGEST_GAP_SECONDS)
        joined = await self._joined_threads()
        for channel in dict.fromkeys([*joined, *await self._channels()]):
            try:
                await self._read_channel(channel, joined.get(channel, set()), since, heard)
            except SlackRefused:
                log.warning("could not catch up on a conversation", channel=channel)
            except (LookupError, TypeError, ValueError, AttributeError):
                log.exception("could not catch up on a conversation", channel=channel)

    async def _joined_threads(self) -> dict[str, set[str]]:
        threads = defaultdict[str, set[str]](set)
        async for name in self._redis.scan_iter(every("joined"), count=1000):
            channel, _, ts = name.decode().partition(":joined:")[2].partition(":")
            threads[channel] |= {ts} - {""}
        return threads

    async def _channels(self) -> list[str]:
        """A kind at a time, as each has a scope of its own, which an older installation may lack."""
        found = []
        for kind in _KINDS:
            with suppress(SlackRefused):
                found += await self._listed("users.conversations", "channels", types=kind, exclude_archived=1)
        return [each["id"] for each in found]

    async def _read_channel(self, channel: str, joined: set[str], since: float, heard: float) -> None:
        direct = channel.startswith("D")
        oldest = f"{since - THREAD_AGE_SECONDS:.6f}"
        top = await self._listed("conversations.history", "messages", channel=channel, oldest=oldest)
        replied = {each["ts"]: float(each["latest_reply"]) for each in top if "latest_reply" in each}
        threads = [top] if direct else [[each] for each in top]
        for ts in {*joined, *replied}:
            if replied.get(ts, float("inf")) > since:
                with suppress(SlackRefused):  # deleted since
                    threads.append(
                        await self._listed("conversations.replies", "messages", channel=channel, ts=ts)
                    )
        threads = [sorted(each, key=_time) for each in threads]
        passed_over = {ts for each in threads for ts in self._passed_over(each, heard, direct=direct)}
        missed = {
            m["ts"]: m for each in threads for m in each if _time(m) > since and m["ts"] not in passed_over
        }
        for message in sorted(missed.values(), key=_time):
            await self._take(message | {"channel": channel, "channel_type": "im" if direct else "channel"})

    def _passed_over(self, thread: Sequence[Json], heard: float, *, direct: bool) -> Iterator[str]:
        """The replies from before the bot was called, and what it answered before the gap.

        The inbox would know the latter too, but not after a change of the secret or of `shared_history`.
        """
        answered = max((_time(each) for each in thread if each.get("user") == self._us), default=0)
        called = direct
        for index, each in enumerate(thread):
            called = called or each.get("user") == self._us or mentions(each, self._us)
            if (index and not called) or _time(each) < min(heard, answered):
                yield each["ts"]

    async def _listed(self, method: str, field: str, **query: Any) -> list[Json]:
        found: list[Json] = []
        while True:
            try:
                page = await self._api.read(method, limit=200, **query)
            except SlackBusy as busy:
                await asyncio.sleep(busy.seconds)
                continue
            found += page.get(field) or ()
            query["cursor"] = (page.get("response_metadata") or {}).get("next_cursor")
            if not query["cursor"]:
                return found


def _time(message: Json) -> float:
    return float(message["ts"])
