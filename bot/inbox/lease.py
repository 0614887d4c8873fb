"""Whether the job in hand may still act on what takes no fencing token: Slack and the shop.

A worker that wakes from a freeze runs what was ready before its timers fire, so a time-out comes too late.
"""

import time
from contextvars import ContextVar
from dataclasses import dataclass

from bot.inbox.queue import LeaseLost


@dataclass
class Term:
    until: float  # on the monotonic clock


current: ContextVar[Term | None] = ContextVar("term", default=None)


def ensure_held() -> None:
    """Call it with nothing awaited between it and the act. Outside a job it does nothing."""
    if (term := current.get()) is not None and time.monotonic() >= term.until:
        raise LeaseLost
