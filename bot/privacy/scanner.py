"""Runs Presidio off the event loop, taking all texts that wait as one batch."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Protocol

from bot.ml.downloads import Progress
from bot.privacy.detection import DetectionOptions, Span
from bot.runtime.tasks import in_daemon_thread

# A short message does not wait behind more than this.
BATCH_CHARACTERS = 24_000


class Finder(Protocol):
    def find(
        self, texts: Sequence[str], options: DetectionOptions, vocabulary: frozenset[str]
    ) -> list[list[Span]]: ...


class ScrubberUnavailable(Exception):
    pass


def load_detector(progress: Progress) -> Finder:
    from bot.privacy.detection.detector import Detector  # takes seconds, so not at start-up

    return Detector(progress)


class Scanner:
    def __init__(self, load: Callable[[], Finder], options: Callable[[], DetectionOptions]) -> None:
        self.vocabulary: frozenset[str] = frozenset()
        self._load = load
        self._options = options
        self._finder: Finder | None = None
        self._waiting: asyncio.Queue[tuple[str, asyncio.Future[list[Span]]]] = asyncio.Queue()
        self._draining: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._finder = await in_daemon_thread(self._load)

    async def find(self, text: str) -> list[Span]:
        if self._finder is None:
            raise ScrubberUnavailable
        spans: asyncio.Future[list[Span]] = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((text, spans))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain(self._finder))
        return await spans

    async def _drain(self, finder: Finder) -> None:
        while not self._waiting.empty():
            batch, size = [], 0
            while size < BATCH_CHARACTERS and not self._waiting.empty():
                batch.append(self._waiting.get_nowait())
                size += len(batch[-1][0])
            await self._scan(finder, batch)

    async def _scan(self, finder: Finder, batch: list[tuple[str, asyncio.Future[list[Span]]]]) -> None:
        texts = [text for text, _ in batch]
        try:
            found = await asyncio.to_thread(finder.find, texts, self._options(), self.vocabulary)
        except Exception as error:
            if len(batch) > 1:  # one bad text must not fail the others
                for each in batch:
                    await self._scan(finder, [each])
            elif not batch[0][1].done():
                batch[0][1].set_exception(error)
            return
        for (_, waiter), spans in zip(batch, found, strict=True):
            if not waiter.done():
                waiter.set_result(spans)
