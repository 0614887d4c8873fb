"""How values are written on a page. These are the templates' filters."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from bot.inbox.ui_actions import ActionId
from bot.privacy.placeholders import CANONICAL
from bot.trace.telling import details, gist
from tools.values.money import formatted

NOTHING = "–"

_EMPHASIS = MarkdownIt("zero").enable(["emphasis", "backticks", "strikethrough"])
_ACTIONS: dict[str, str] = {
    ActionId.LOOK: "look something up",
    ActionId.SHARE: "share an answer",
    ActionId.OPERATE: "prepare a card",
    ActionId.TAKE_OVER: "take over",
    ActionId.CLOSE: "mark as done",
    ActionId.FOLLOW_UP: "follow up",
    ActionId.RULES: "change the rules",
    ActionId.DOCUMENT: "change a document",
    "approval_all": "approve all",
    "approval_reason": "give a reason",
}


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


def prose(text: str) -> Markup:
    """As `marked`, with Markdown's emphasis drawn. Links, images and HTML stay text."""
    return Markup(CANONICAL.sub(r'<span class="placeholder">\g<0></span>', _EMPHASIS.renderInline(text)))


def action(name: str) -> str:
    """What a click or a form did, from its action id."""
    return _ACTIONS.get(name.partition(":")[0]) or name.removeprefix("approval_").replace("_", " ")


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
        prose,
        action,
        quoting,
        gist,
        details,
    )
}
