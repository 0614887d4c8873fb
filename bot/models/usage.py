"""How many tokens a call took, and what they cost."""

import math
from dataclasses import dataclass
from decimal import Decimal

from bot.config.models import Price

_BYTES_PER_TOKEN = 4  # counting bytes, not characters, keeps the estimate near for Chinese too


@dataclass(frozen=True)
class Tokens:
    input: int = 0  # all of it, the two counts below included
    output: int = 0  # thinking included
    cached: int = 0
    cache_written: int = 0

    def cost(self, price: Price | None) -> Decimal:
        if price is None:
            return Decimal(0)
        fresh = max(0, self.input - self.cached - self.cache_written)
        return (
            fresh * price.input
            + self.cached * (price.input if price.cached_input is None else price.cached_input)
            + self.cache_written * (price.input if price.cache_write is None else price.cache_write)
            + self.output * price.output
        ) / 1_000_000


def count(usage: object, *path: str) -> int:
    """A figure from a server's usage report. One that is missing or odd is 0: it must not sink a reply."""
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return max(0, usage) if isinstance(usage, int) else 0


def estimate(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)
