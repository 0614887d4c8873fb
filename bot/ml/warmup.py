"""The slow parts start in the background, so that Slack is acknowledged and `/cs` works in the meantime."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable

import structlog

from bot.ml.downloads import Progress
from bot.runtime.errors import SetupError

log = structlog.get_logger()

RETRY_SECONDS = 30


class Warmup:
    def __init__(self, report: Progress) -> None:
        self._report = report
        self._under_way: dict[str, str] = {}
        self._usable: set[str] = set()
        self._started: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._failures: dict[str, str] = {}

    def expect(self, part: str) -> Progress:
        """Count the part as not ready. It reports how far it is through what this returns."""
        self._under_way[part] = f"Loading the {part}"

        def progress(sentence: str) -> None:
            if part not in self._under_way:
                self._report(sentence)
            elif self._under_way[part] != sentence:
                self._under_way[part] = sentence
                self._failures.pop(part, None)
                self._report(sentence)

        return progress

    async def start(self, part: str, start: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await start()
                break
            except SetupError as error:
                self._failures[part] = str(error)
            except Exception:
                log.exception("start-up failed", part=part)
                self._failures[part] = f"The {part} failed to start; the log has the place."
            self._report(f"{self._failures[part]} Trying again in {RETRY_SECONDS} seconds.")
            await asyncio.sleep(RETRY_SECONDS)
        self._failures.pop(part, None)
        del self._under_way[part]
        self._started[part].set()

    async def started(self, part: str) -> None:
        await self._started[part].wait()

    def usable(self, part: str) -> None:
        """The part can take work, while the rest of it loads and its progress is shown."""
        self._usable.add(part)

    def is_ready(self, part: str) -> bool:
        return part in self._usable or part not in self._under_way

    def has_failed(self, part: str) -> bool:
        return part in self._failures

    @property
    def failure(self) -> str | None:
        return next(iter(self._failures.values()), None)

    @property
    def status(self) -> str | None:
        """None once every part is ready."""
        return self.failure or "; ".join(self._under_way.values()) or None


SCRUBBER = "privacy filter"
MODEL = "model"
