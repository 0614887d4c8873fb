"""Text as the recognizers see it. Nothing here changes a text's length, so offsets hold."""

import re
from collections.abc import Iterable

MASK = "\ufffc"
"""Stands for a character that is already settled, as personal or as safe."""

HAN = r"\u3400-\u9fff"
_UNSPACED_SCRIPTS = r"\u0e00-\u0e7f\u2e80-\u9fff\uac00-\ud7af"
# None of these has a letter case, and saying so makes patterns compile much faster.
LETTER = rf"(?-i:[^\W\d_{_UNSPACED_SCRIPTS}]|[\u0300-\u036f])"

# `\b` sees no boundary between Chinese and a digit or a Latin letter. These do.
START = rf"(?-i:(?<![^\W_{_UNSPACED_SCRIPTS}]))"
END = rf"(?-i:(?![^\W_{_UNSPACED_SCRIPTS}]))"

_PLAIN_FORMS: dict[int, int | str] = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},  # full-width ASCII
    **str.maketrans(dict.fromkeys("\t\r\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff", " ")),
    **str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")),
    **str.maketrans(dict.fromkeys("‘’ʼ", "'")),
    0x2206: "Δ",  # the increment sign, typed for the Greek letter
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),  # half an emoji, which JSON can carry
}
_MARKUP = re.compile(r"(?m)^(?: {0,8}(?:>|&gt;|[•◦▪‣·]|(?:-|[1-9][.)])(?= )))+|[*`]|(?<![^\W_])_|_(?![^\W_])")


def plain(text: str) -> str:
    """Replace typographic and full-width characters with the ones on a keyboard."""
    return text.translate(_PLAIN_FORMS)


def without_markup(text: str) -> str:
    """Blank out quotation marks and bullets at the start of a line, and Slack's bold, italics and code."""
    return _MARKUP.sub(lambda marks: " " * len(marks[0]), text)


def masked(text: str, ranges: Iterable[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in ranges:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


def before(text: str, position: int, reach: int = 60) -> str:
    return text[max(0, position - reach) : position]


def digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: Iterable[str]) -> str:
    """A pattern for one of these words, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word)))) + ")"


def pattern(source: str) -> re.Pattern[str]:
    """Compile a verbose pattern that ignores letter case."""
    return re.compile(source, re.VERBOSE | re.IGNORECASE)
