"""Small helpers for sentences that staff read."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime


def counted(names: Iterable[str]) -> list[str]:
    """Each name once, with its count when there are several: ["2 × Mug", "Kettle"]."""
    return [name if count == 1 else f"{count} × {name}" for name, count in Counter(names).items()]


def day(moment: datetime | None) -> str | None:
    return moment.date().isoformat() if moment else None
