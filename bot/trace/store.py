"""Traces in Redis, with their search index, feedback and daily figures.

Traces are sealed and search terms are keyed digests, so a name that the scrubber missed is not in clear.
"""

import time
import zlib
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from hashlib import blake2s
from typing import Any, Generic, Protocol, TypeVar

from redis.asyncio import Redis

from bot.privacy.keyring import Keyring
from bot.trace import scripts, size, subjects
from bot.trace.figures import Figures, counts_of, field_name, rows_of
from bot.trace.record import Feedback, Summary, Trace
from bot.trace.scripts import EVERY, INDEX, TERM_LENGTH, TERMS, TIME_LENGTH, TO_REVIEW, TRACE
from bot.trace.tries import merged
from bot.trace.words import words_in, words_of

FIGURES_SECONDS = 400 * 24 * 3600
_BATCH = 200
# For one page of a search. Common words that never meet would otherwise have it read the whole store.
MOST_CANDIDATES = 2000
_SUMMARY = set(Summary.model_fields)

T = TypeVar("T")


class Limits(Protocol):
    @property
    def trace_seconds(self) -> int: ...

    @property
    def max_traces(self) -> int: ...


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]  # newest first
    next: str | None  # pass it as `before` for the page after this one


@dataclass(frozen=True)
class ToReview:
    trace: Summary
    feedback: list[Feedback]


class TraceStore:
    def __init__(self, redis: Redis, keyring: Keyring, limits: Callable[[], Limits]) -> None:
        self._redis = redis
        self._keyring = keyring
        self._limits = limits
        self._save = redis.register_script(scripts.SAVE)
        self._feedback = redis.register_script(scripts.FEEDBACK)
        self._reviewed = redis.register_script(scripts.REVIEWED)
        self._remove = redis.register_script(scripts.REMOVE)
        self._evict = redis.register_script(scripts.EVICT)
        self._index_key = bytes.fromhex(keyring.digest("trace", "index"))
        self._word_term = lru_cache(maxsize=4096)(self._term)

    async def save(self, trace: Trace, drawn_on: Iterable[str] = ()) -> Trace:
        """Store one try of a job, in one round trip unless an earlier try is there. Returns all the tries."""
        if (earlier := await self._write(trace, trace, drawn_on)) is None:
            return trace
        whole = merged(self._open(trace.id, earlier), trace)
        await self._write(trace, whole, drawn_on)
        return whole

    async def _write(self, one_try: Trace, whole: Trace, drawn_on: Iterable[str]) -> bytes | None:
        limits = self._limits()
        named = [*drawn_on, *([subjects.conversation(whole.conversation)] if whole.conversation else [])]
        terms = "".join([EVERY, *map(self._word_term, words_of(whole)), *map(self._term, named)])
        listed = {
            name: size.shortened(getattr(whole, name), size.LISTED_CHARACTERS) for name in ("input", "output")
        }
        summary = whole.model_copy(update=listed).model_dump_json(include=_SUMMARY)
        model = whole.model or await self._model_of(whole.origin)
        counts = counts_of(one_try, whole).items()
        earlier: bytes | None = await self._save(
            [INDEX, TERMS, TRACE + whole.id, _day_key(one_try.at)],
            [
                whole.id,
                _position(whole.at) + whole.id,
                terms,
                self._keyring.seal(summary.encode(), whole.id),
                self._keyring.seal(zlib.compress(size.as_json(whole), 1), whole.id),
                int(whole is not one_try),
                limits.trace_seconds,
                limits.max_traces,
                _microseconds(self._oldest_kept),
                FIGURES_SECONDS,
                *(word for name, n in counts for word in (field_name(whole.channel, model, name), n)),
            ],
        )
        return earlier

    async def get(self, trace_id: str) -> Trace | None:
        body = await self._redis.hget(TRACE + trace_id, "body")
        trace = self._open(trace_id, body) if isinstance(body, bytes) else None
        return trace if trace and trace.at >= self._oldest_kept else None

    async def has(self, trace_id: str) -> bool:
        return await self._redis.hexists(TERMS, trace_id)

    async def count(self) -> int:
        return await self._redis.hlen(TERMS)

    async def recent(self, limit: int = 50, before: str | None = None) -> Page[Summary]:
        return await self._page([EVERY], limit, before)

    async def search(self, query: str, limit: int = 50, before: str | None = None) -> Page[Summary]:
        """Traces that have every word of the query. A blank query gives all.

        A page can be short, or empty, and still have a next one: see `MOST_CANDIDATES`.
        """
        if not query.strip():
            return await self.recent(limit, before)
        terms = list(map(self._term, words_in(query)))
        return await self._page(terms, limit, before) if terms else Page([], None)

    async def of_conversation(
        self, conversation: str, limit: int = 50, before: str | None = None
    ) -> Page[Summary]:
        """Its turns, and the clicks on its cards."""
        return await self._page([self._term(subjects.conversation(conversation))], limit, before)

    async def figures(self, days: int = 30) -> list[Figures]:
        """A row for each day, channel and model with any traffic, oldest first, up to today."""
        today = datetime.now(UTC).date()
        dates = [today - timedelta(days=back) for back in reversed(range(days))]
        async with self._redis.pipeline(transaction=False) as batch:
            for day in dates:
                batch.hgetall(_day_key(day))
            stored = await batch.execute()
        return [row for day, fields in zip(dates, stored, strict=True) for row in rows_of(day, fields)]

    async def add_feedback(self, given: Feedback) -> None:
        """A person's thumb counts once, and replaces their other one. All but a thumbs-up goes to review."""
        about = await self._summary(given.trace_id)
        labels = (about.channel, about.model) if about else ("", "")
        other = {"thumbs_up": "thumbs_down", "thumbs_down": "thumbs_up"}.get(given.kind)
        await self._feedback(
            [INDEX, TERMS, TRACE + given.trace_id, _day_key(given.at)],
            [
                given.trace_id,
                f"feedback {given.kind} {given.user} {given.card or ''}",
                self._keyring.seal(given.model_dump_json().encode(), given.trace_id),
                f"feedback {other} {given.user} ",
                int(given.kind != "thumbs_up"),
                FIGURES_SECONDS,
                field_name(*labels, given.kind) if other else "",
                field_name(*labels, other or ""),
            ],
        )

    async def feedback_on(self, trace_id: str) -> list[Feedback]:
        """Oldest first."""
        fields = self._redis.hscan_iter(TRACE + trace_id, match="feedback *")
        given = [Feedback.model_validate_json(self._keyring.open(each, trace_id)) async for _, each in fields]
        return sorted(given, key=lambda each: each.at)

    async def to_review(self, limit: int = 50, before: str | None = None) -> Page[ToReview]:
        """Turns with a thumbs-down, a rejection or an edited card that nobody has looked at yet."""
        page = await self._page([TO_REVIEW], limit, before)
        return Page([ToReview(each, await self.feedback_on(each.id)) for each in page.items], page.next)

    async def mark_reviewed(self, trace_id: str) -> bool:
        """Take a turn off the review list; its feedback stays. False when it was not on it."""
        return bool(await self._reviewed([INDEX, TERMS, TRACE + trace_id], [trace_id]))

    async def erase(self, drawn_on: Iterable[str]) -> int:
        """Remove the traces that draw on any of these subjects, with their index entries and feedback."""
        removed = 0
        for subject in drawn_on:
            async for positions in self._walk(self._term(subject), None, _BATCH, since=0):
                ids = [each[TIME_LENGTH:] for each in positions]
                removed += await self.erase(map(subjects.trace, ids))  # their replays
                removed += await self._remove([INDEX, TERMS], ids)
        return removed

    async def conversations_with(self, drawn_on: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for subject in drawn_on:
            async for positions in self._walk(self._term(subject), None, _BATCH, since=0):
                found |= {each.conversation for each in await self._summaries(positions)}
        return found - {""}

    async def sweep(self) -> None:
        """Saving evicts as it goes. This is for a quiet spell, and for limits that were lowered."""
        arguments = [self._limits().max_traces, _microseconds(self._oldest_kept), _BATCH]
        while await self._evict([INDEX, TERMS], arguments) == _BATCH:
            pass

    async def _page(self, terms: Sequence[str], limit: int, before: str | None) -> Page[Summary]:
        rarest, *others = await self._rarest_first(terms)
        found: list[str] = []
        step = max(limit + 1, _BATCH if others else 0)
        looked_at, resume_at = 0, None
        async for positions in self._walk(rarest, before, step, since=self._oldest_kept):
            looked_at, last = looked_at + len(positions), positions[-1]
            for term in others:
                scores = await self._redis.zmscore(INDEX, [term + each for each in positions])
                if not (positions := [p for p, s in zip(positions, scores, strict=True) if s is not None]):
                    break
            found += positions
            if len(found) > limit:
                resume_at = found[limit - 1]
                break
            if others and looked_at >= MOST_CANDIDATES:
                resume_at = last
                break
        return Page(await self._summaries(found[:limit]), resume_at)

    async def _rarest_first(self, terms: Sequence[str]) -> Sequence[str]:
        if len(terms) == 1:
            return terms
        async with self._redis.pipeline(transaction=False) as batch:
            for term in terms:
                batch.zlexcount(INDEX, f"[{term}", f"[{term}~")
            counts = await batch.execute()
        return [term for _, term in sorted(zip(counts, terms, strict=True))]

    async def _walk(self, term: str, before: str | None, step: int, since: float) -> AsyncIterator[list[str]]:
        """The positions of the traces with a term, newest first, some at a time."""
        while True:
            members: Any = await self._redis.zrevrangebylex(
                INDEX, f"({term}{before or '~'}", f"[{term}{_position(since)}", start=0, num=step
            )
            if positions := [each[TERM_LENGTH:].decode() for each in members]:
                yield positions
            if len(positions) < step:
                return
            before = positions[-1]

    async def _summaries(self, positions: Sequence[str]) -> list[Summary]:
        ids = [each[TIME_LENGTH:] for each in positions]
        async with self._redis.pipeline(transaction=False) as batch:
            for each in ids:
                batch.hget(TRACE + each, "summary")
            stored = await batch.execute()
        return [
            Summary.model_validate_json(self._keyring.open(sealed, each))
            for each, sealed in zip(ids, stored, strict=True)
            if sealed is not None
        ]

    async def _summary(self, trace_id: str) -> Summary | None:
        return next(iter(await self._summaries([_position(0) + trace_id])), None)

    async def _model_of(self, trace_id: str | None) -> str:
        """A click is counted under the model that made its card."""
        return origin.model if trace_id and (origin := await self._summary(trace_id)) else ""

    def _term(self, word: str) -> str:
        digest = blake2s(word.encode(errors="replace"), key=self._index_key, digest_size=TERM_LENGTH // 2)
        return self._keyring.keyed(digest.hexdigest())

    def _open(self, trace_id: str, body: bytes) -> Trace:
        return Trace.model_validate_json(zlib.decompress(self._keyring.open(body, trace_id)))

    @property
    def _oldest_kept(self) -> float:
        return max(0, time.time() - self._limits().trace_seconds)


def _microseconds(at: float) -> int:
    return round(at * 1_000_000)


def _position(at: float) -> str:
    return f"{_microseconds(at):0{TIME_LENGTH}x}"


def _day_key(when: float | date) -> str:
    day = when if isinstance(when, date) else datetime.fromtimestamp(when, UTC).date()
    return f"{scripts.PREFIX}day:{day}"
