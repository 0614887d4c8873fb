"""Tells what staff wrote themselves from what they pasted, quoted or forwarded.

Where code knows that words are somebody else's (a forward, a file, a ticket), it quotes them with ">" as they
enter. The mark is part of the text, so it lasts through scrubbing, edits and storage.
"""

import re
from typing import NamedTuple, TypeVar, cast

# A longer message is taken to be pasted, but for a short first line.
MAX_OWN_CHARACTERS = 600

_QUOTED = re.compile(r"^[ \t]*(?:>|&gt;).*$|```.*?```", re.MULTILINE)
_PASTE_BEGINS = re.compile(
    r"^[ \t]*(?:```|dear |-+ ?(?:forwarded|original))"
    r"|\b(?:from|subject|wrote|writes|says|said)\s*[:：]"
    r"|\b(?:e-?mail|message|note)(?: says| reads| from [^:\n]{1,40})[:：]"
    r"|\b(?:e-?mail|message)[:：](?! ?(?:\[EMAIL_|[^\s@]{1,64}@))"
    r"|(?:\b(?:her|his|their|customer|order|gift) |(?<=['’]s ))note[:：]"
    r"|(?:(?<![^\s:：(])\"|[“「])(?=[^\"“”「」]{40,}[\"”」])",
    re.IGNORECASE | re.MULTILINE,
)
_FIRST_LINE = re.compile(r".{0,300}$|", re.MULTILINE)

AnyText = TypeVar("AnyText", bound=str)


class Split(NamedTuple):
    typed: str  # staff's own words, and the lines after a quotation, which are only likely to be theirs
    pasted: str


def own_words(message: AnyText) -> AnyText:
    """What comes before anything pasted. Only this may give an order, a note or an amount."""
    marks = (pattern.search(message) for pattern in (_QUOTED, _PASTE_BEGINS))
    words = message[: min((mark.start() for mark in marks if mark), default=len(message))].strip()
    if len(words) > MAX_OWN_CHARACTERS and (first_line := _FIRST_LINE.match(words)):
        words = first_line[0].strip()
    return cast(AnyText, words)  # part of a scrubbed text is scrubbed


def split_pasted(message: str) -> Split:
    """For making sense of a request, where a wrong guess costs no more than a question or a card."""
    rest = _QUOTED.sub("", message)
    cut = paste.start() if (paste := _PASTE_BEGINS.search(rest)) else len(rest)
    return Split(rest[:cut].strip(), "\n".join([*_QUOTED.findall(message), rest[cut:]]).strip())
