"""What the long-running commands share."""

import asyncio
import gc
import logging
import math
import signal
import sys
import time
from collections.abc import Coroutine
from contextlib import suppress

import uvloop

from bot.ml.downloads import Progress
from bot.runtime.logs import configure_logs

PROGRESS_SECONDS = 3


def sparingly(show: Progress) -> Progress:
    """A download reports each percent. A terminal or a log needs a line of it only every few seconds."""
    shown_at: dict[str, float] = {}

    def progress(sentence: str) -> None:
        subject, counting, _ = sentence.partition("% of ")
        subject = subject.rstrip("0123456789")
        if not counting or time.monotonic() - shown_at.get(subject, -math.inf) >= PROGRESS_SECONDS:
            shown_at[subject] = time.monotonic()
            show(sentence)

    return progress


report = sparingly(lambda sentence: print(sentence, file=sys.stderr, flush=True))


def run_until_stopped(main: Coroutine[None, None, None], log_level: int = logging.INFO) -> None:
    """Ctrl-C and SIGTERM cancel `main`, so that it winds down in order."""

    async def supervised() -> None:
        task = asyncio.create_task(main)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    configure_logs(log_level)
    gc.set_threshold(20_000)  # at the default, a burst of messages has the collector run all the time
    uvloop.run(supervised())
