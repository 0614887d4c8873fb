"""Corrections and changes of subject, in staff's own words."""

import re

from bot.privacy.scrubbed import Scrubbed, excerpts
from tools.values.pasted import own_words

_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?=\S))+[.!?。！？]?")
_CORRECTING = re.compile(
    r"\A\W*(?:no|nope|sorry|oops|wait|actually|correction|typo|i meant|it['’]?s|it is|make that)\b"
    r"|不对|更正|搞错|说错|不是",
    re.IGNORECASE,
)
_VALUE = r"\[[A-Z_]+_\d+\]|[#$€£¥]?[A-Za-z0-9]+(?:[.,/-][0-9]+)*"
_SWAPS = [
    re.compile(
        pattern.replace("NEW", f"(?P<new>{_VALUE})").replace("OLD", f"(?P<old>{_VALUE})"), re.IGNORECASE
    )
    for pattern in (
        r"\bnot OLD(?:,? but|, it['’]?s|, it is) NEW",
        r"(?<![\w.,/-])NEW,? (?:and )?(?:not|instead of) OLD",
        r"不是 ?OLD\w? ?[,，]? ?而?是 ?NEW",
        r"是 ?NEW\w? ?[,，]? ?不是 ?OLD",
    )
]
# Only as an announcement that opens a line: "it went to another customer" is part of the case in hand.
_ANOTHER_CUSTOMER = re.compile(
    r"^(?:(?:never ?mind|forget (?:that|it)|ok|okay|now|thanks|sorry|this is|on to|算了|好的?)\W{0,3}){0,3}"
    r"(?:(?:an? |the )?(?:different|another|new|next) (?:customer|case) ?(?:[,.;:—–#-]|$|now\b)"
    r"|[换下]一?[个位](?:客户|顾客))",
    re.IGNORECASE | re.MULTILINE,
)
_DROPS_THE_TASK = re.compile(r"\b(?:never ?mind|forget (?:that|it)|scratch that)\b|算了", re.IGNORECASE)


def own_sentences(text: Scrubbed) -> list[Scrubbed]:
    return excerpts(own_words(text), _SENTENCE)


def corrects(text: Scrubbed) -> bool:
    return bool(_CORRECTING.search(own_words(text)))


def swapped_value(text: Scrubbed) -> tuple[str, str] | None:
    """The old and the new value in a correction such as "no, it's 12 not 21"."""
    words = own_words(text)
    for pattern in _SWAPS if corrects(text) else ():
        if (match := pattern.search(words)) and not words.endswith(("?", "？")):
            numeric = [any(character.isdigit() for character in match[side]) for side in ("old", "new")]
            named = match["old"][0].isupper() and match["new"][0].isupper()
            if all(numeric) or (named and not any(numeric)):
                return match["old"], match["new"]
    return None


def turns_to_another_customer(text: Scrubbed) -> bool:
    return bool(_ANOTHER_CUSTOMER.search(own_words(text)))


def drops_the_task(text: Scrubbed) -> bool:
    return bool(_DROPS_THE_TASK.search(own_words(text)))
