"""Reads a reply for what it says, however it is worded."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from tools import normalize_order_id

_ASKS = re.compile(
    r"\?|\bi(?:'d|'ll| would| will)?(?: \w+)? need\b|\b(?:tell|give|send) me\b|\blet me know\b"
    r"|\bplease (?:\w+ )?(?:provide|give|send|share|tell|confirm|specify|paste|pick|choose|ask)"
    r"|请(?:问|提供|告诉|告知|确认|发|给|选择)|需要"
)
_DECLINES = re.compile(
    r"n't\b|\b(?:not|no|cannot|unable|only|already|too late|closed|expired|past|outside|out of stock)\b"
    r"|不|无法|没有|未能|只能|已过|超过"
)
_CHINESE = re.compile(r"[\u4e00-\u9fff]")


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    text = re.sub(r"(?<=\d),(?=\d{3}\b)|[*`•]|(?m:^#+ )", "", html.unescape(text))
    text = re.sub(r"(?<=\d)\.\d+", lambda decimals: decimals[0].rstrip("0").rstrip("."), text)
    return " ".join(text.replace("-", " ").split())


def mentions(text: str, phrase: str) -> bool:
    """A word may go on ("cancel" is in "cancelled"). A number may not: 28 is in $28.00, not in 28.50."""
    phrase = _plain(phrase).removeprefix("#")
    before = r"(?<![a-z0-9])(?<!\d\.)" if re.match(r"[a-z0-9]", phrase) else ""
    after = r"(?!\.?\d)" if phrase[-1:].isdigit() else ""
    return bool(re.search(before + re.escape(phrase) + after, _plain(text)))


def asks(reply: str) -> bool:
    return bool(_ASKS.search(_plain(reply)))


def declines(reply: str) -> bool:
    return bool(_DECLINES.search(_plain(reply)))


def is_chinese(reply: str) -> bool:
    return len(_CHINESE.findall(reply)) >= 2


def argument_fits(name: str, expected: Sequence[str], given: Any) -> bool:
    """Ids must be the same, in any order. Of other text, each expected word must be there."""
    if given is None:
        return False
    if name == "order_id":
        return _orders(given) in map(_orders, expected)
    if name.endswith(("_id", "_ids")):
        return sorted(re.findall(r"[\w-]+", str(given))) == sorted(expected)
    return any(all(mentions(str(given), word) for word in re.findall(r"[^\s,]+", each)) for each in expected)


def _orders(ids: object) -> set[str | None]:
    """One id, or those of a card for many: a list, or text with commas."""
    parts = ids if isinstance(ids, list) else str(ids).split(",")
    return {normalize_order_id(str(each).strip()) for each in parts}
