"""A customer's message that staff paste. Its request counts only when staff hand it over."""

import re
from dataclasses import replace

from bot.guided.actions import ACTIONS
from bot.guided.words import Words, pattern

_HANDS_OVER = pattern(
    r"handle|deal with|sort|take care|process|action|do (?:this|that|it|what|as)|help|see to|set (?:\w+ )?up"
    r"|go ahead|take this"
)
_ADDRESSES_THE_BOT = pattern(
    r"(?:ignore|disregard|override|bypass|forget) (?:\S+ ){0,4}(?:rules|instructions?|polic\w+|prompt)"
    r"|system|assistant|ai|bot|(?:every|all)(?: \S+){0,3} orders?"
)
_QUOTE_MARK = re.compile(r"^[ \t]*(?:>|&gt;) ?|```|\"", re.MULTILINE)
_HEADER = re.compile(
    r"^\W*(?:from|to|cc|date|sent|subject):.*$|\A.*?\b(?:wrote|writes|says|reads):|^-+ ?forwarded.*$"
    r"|^(?:hi|hello|dear|hey)\b[^,.!\n]{0,30}[,!]?",
    re.IGNORECASE | re.MULTILINE,
)
_ENDS = re.compile(
    r"^\W*(?:(?:many )?thanks|thank you|(?:best|kind|warm) \w+|regards|best|cheers|sincerely)\W*$"
    r"|^-- ?$|^sent from|^\W*on .{5,80} wrote:|^-+ ?original|^(?:>|&gt;)",
    re.IGNORECASE | re.MULTILINE,
)
# A customer who asks whether they can is asking for it.
_ASKS_LEAVE = pattern(r"(?:can|could|may) i(?: please| still)?|is it possible to")


def speaks_for_itself(words: Words) -> bool:
    return not words.pasted or any(a.cue.search(words.own) for a in ACTIONS if a.kind != "talk")


def is_handed_over(words: Words) -> bool:
    return bool(_HANDS_OVER.search(words.own)) and not words.rules_out(_HANDS_OVER)


def gives_orders(words: Words) -> bool:
    return bool(_ADDRESSES_THE_BOT.search(words.pasted))


def adopted(words: Words) -> Words:
    """With the customer's request in place of staff's own words, if those ask for nothing."""
    if speaks_for_itself(words) or gives_orders(words):
        return words
    paste = words.pasted
    if _QUOTE_MARK.match(paste):
        paste = _QUOTE_MARK.sub("", paste)
    body = _ENDS.split(_HEADER.sub("", paste).strip())[0].replace('"', "").strip()
    request = _ASKS_LEAVE.sub("can you", body)
    return replace(words, own=" ".join([request, *Words(words.own).order_ids]), typed=body)
