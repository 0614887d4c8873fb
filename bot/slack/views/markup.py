"""Slack's markup: unwrapped on the way in, and never live on the way out unless we wrote it."""

import re
from collections.abc import Iterable

from bot.inbox.jobs import API_CALLER, TICKET_CALLER

_TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_WIDE = re.compile("[\u2018-\u201d\u2026\u2e80-\ud7af\uf900-\uffef\U00020000-\U0003ffff]")
_STYLED = re.compile(
    r"```.*?```|`[^`\n]*`|<[^<>]*>|(?<![A-Za-z0-9])([*_~])(?!\s)(?:(?!\1)[^\n])+(?<!\s)\1", re.DOTALL
)
# With these, a link can read as another one.
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_LIVE_IN_MARKDOWN = re.compile(r"[@#\]]|:(?=//)")


def to_plain(text: str, bot_user_id: str) -> str:
    """What the person typed, less the mention of the bot."""

    def unwrap(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target == f"@{bot_user_id}":
            return ""
        if target.startswith("@"):
            return target  # a label would be a colleague's name
        if target.startswith("#"):
            return f"#{label}" if label else target
        if target.startswith("!"):
            return label or f"@{target[1:]}"
        if target.startswith("tel:"):
            return label or target.removeprefix("tel:")
        address = target.removeprefix("mailto:")
        if not label or label.casefold() == address.casefold() or address.partition("://")[2] == label:
            return label or address
        return f"{label} ({address})"

    plain = _TOKEN.sub(unwrap, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return plain.encode(errors="replace").decode().replace("\0", "").replace("\xa0", " ").strip()


def quoted(text: str) -> str:
    """Marks somebody else's words, which are never taken as staff's own."""
    return "\n".join(f"> {line.removeprefix('> ')}" for line in text.splitlines() if line.strip())


def escape(text: str) -> str:
    return _REORDERING.sub("", text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def spaced(mrkdwn: str, marks: str = "*") -> str:
    """Slack shows a mark as it is when a wide character touches it from outside."""

    def with_room(match: re.Match[str]) -> str:
        if not match[1] or match[1] not in marks:
            return match[0]
        before = " " if match.start() and _WIDE.match(mrkdwn, match.start() - 1) else ""
        return f"{before}{match[0]}{' ' if _WIDE.match(mrkdwn, match.end()) else ''}"

    return mrkdwn if mrkdwn.isascii() else _STYLED.sub(with_room, mrkdwn)


def inert_markdown(text: str) -> str:
    """For a stream, which has no `verbatim`. An invisible joiner breaks every mention and link."""
    return _LIVE_IN_MARKDOWN.sub("\\g<0>\u2060", escape(text))


def mention(person: str) -> str:
    if person == API_CALLER:
        return "the API"
    if person == TICKET_CALLER:
        return "the ticket"
    return f"<!subteam^{person}>" if person.startswith("S") else f"<@{person}>"


def mentions(people: Iterable[str]) -> str:
    return ", ".join(map(mention, dict.fromkeys(people)))
