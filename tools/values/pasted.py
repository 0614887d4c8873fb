"""Tells what staff wrote themselves from what they pasted, quoted or forwarded.

Where code knows that words are somebody else's (a forward, a file, a ticket), it quotes them with ">" as they
enter. The mark is part of the text, so it lasts through scrubbing, edits and storage.
"""

import re
from typing import NamedTuple, TypeVar, cast

# A longer message is taken to be pasted, but for a short first line.
MAX_OWN_CHARACTERS = 600
# Opens a quoted line that Slack took from a linked page, and that nobody in the case wrote.
PREVIEW_MARK = "(link preview)"

_QUOTED = re.compile(r"^[ \t]*(?:>|&gt;).*$|```.*?```", re.MULTILINE)
_PREVIEW = re.compile(rf"\n?^[> ]+{re.escape(PREVIEW_MARK)}.*", re.MULTILINE)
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
_UNDER_A_QUOTATION = re.compile(r"(?:(?!>|&gt;).+\n+)?(?:(?:>|&gt;).*\n+)+(?!>|&gt;)(.+)")
_IN_QUOTES = re.compile(r"(?<!\w)(?:\"[^\"]*\"|'[^'\n]*'(?!\w)|‘[^’]*’)|“[^”]*”|「[^」]*」")
_CUSTOMERS_VOICE = re.compile(
    r"\b(?:refund|pay|credit|owes?|reimburse|compensate|charged) me\b"
    r"|\b(?:give|send) me (?:back |a refund|\W?\d)"
    r"|\bmy (?:money|order|parcel|package|card|account|refund|bank|purchase|delivery)\b"
    r"|\bI(?:['’]d| would| am|['’]m)? "
    r"(?:want|demand|expect|deserve|require|request|like|need|owed)(?:ing)?\b(?! (?:you )?to )"
    r"|\bI (?:ordered|bought|paid|received)\b|^(?:(?:kind |best )?regards|sincerely)\b"
    r"|退我|赔我|给我退|我的订单|我要求",
    re.IGNORECASE | re.MULTILINE,
)
_ABOUT_THE_CUSTOMER = re.compile(r"\b(?:her|him|them|the customer|goodwill)\b|[他她]", re.IGNORECASE)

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


def without_previews(message: AnyText) -> AnyText:
    return cast(AnyText, _PREVIEW.sub("", message))


def words_for_figures(message: str) -> str:
    """Staff's own words, less what reads like a customer's although nothing marks it as pasted.

    One closing line under a quotation is theirs too.
    """
    closing = _UNDER_A_QUOTATION.fullmatch(message.strip())
    words = "\n\n".join([own_words(message), own_words(closing[1]) if closing else ""])
    words = _IN_QUOTES.sub(" … ", words)
    if not (voice := _CUSTOMERS_VOICE.search(words)):
        return words.strip()
    # A paste may begin anywhere before its first "my order", so only an opening order about "her" is kept.
    opening = re.split(r"\n|:\s|[.!?]\s", words)[0]
    return opening if len(opening) <= voice.start() and _ABOUT_THE_CUSTOMER.search(opening) else ""


def split_pasted(message: str) -> Split:
    """For making sense of a request, where a wrong guess costs no more than a question or a card."""
    rest = _QUOTED.sub("", message)
    cut = paste.start() if (paste := _PASTE_BEGINS.search(rest)) else len(rest)
    return Split(rest[:cut].strip(), "\n".join([*_QUOTED.findall(message), rest[cut:]]).strip())
