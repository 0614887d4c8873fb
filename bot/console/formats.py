"""How values are written on a page. These are the templates' filters."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from markupsafe import Markup, escape

from bot.privacy.placeholders import CANONICAL
from bot.trace.telling import details, gist
from tools.values.money import formatted

NOTHING = "–"


def moment(at: float | datetime) -> str:
    when = at.astimezone(UTC) if isinstance(at, datetime) else datetime.fromtimestamp(at, UTC)
    year = "" if when.year == datetime.now(UTC).year else f" {when.year}"
    return f"{when.day} {when:%b}{year}, {when:%H:%M}"


def day(when: date) -> str:
    return f"{when.day} {when:%b}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "<1 ms"
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def share(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.0%}"


def count(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.0f}"


def cost(value: Decimal | float | None) -> str:
    """In the unit of `[models.prices]`, which names no currency."""
    if value is None:
        return NOTHING
    return f"{value:,.2f}" if value >= 0.1 or not value else f"{value:.4f}"


def money(amount: str | None, currency: str | None) -> str:
    return formatted(Decimal(amount), currency) if amount and currency and Decimal(amount) else ""


def words(name: str | None) -> str:
    """`hand_off` as "Hand off"."""
    text = (name or "").replace("_", " ")
    return text[:1].upper() + text[1:]


def marked(text: object) -> Markup:
    """Escaped, with each placeholder set off."""
    return Markup(CANONICAL.sub(r'<span class="placeholder">\g<0></span>', str(escape(text))))


def quoting(sentence: str) -> Markup:
    """Escaped, with what stands between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


FILTERS: dict[str, Any] = {
    each.__name__: each
    for each in (
        moment,
        day,
        duration,
        share,
        count,
        cost,
        money,
        formatted,
        words,
        marked,
        quoting,
        gist,
        details,
    )
}
