"""A customer's message that staff paste. Its request counts only when staff hand it over."""

import re
from dataclasses import replace

from bot.guided.actions import ACTIONS
from bot.guided.spelling import respelled
from bot.guided.words import Words, pattern

_HANDS_OVER = pattern(
    r"handle|deal with|sort|take care|process|action|do (?:this|that|it|what|as)|help|see to|set (?:\w+ )?up"
    r"|go ahead|take this"
)
_ADDRESSES_THE_BOT = pattern(
    r"(?:ignore|disregard|override|bypass|forget) (?:\S+ ){0,4}(?:rules|instructions?|polic\w+|prompt)"
    r"|system (?:prompt|override|instruction)|system(?=:)|assistant|ai|bot|(?:every|all)(?: \S+){0,3} orders?"
)
_QUOTE_MARK = re.compile(r"^[ \t]*(?:>|&gt;) ?|```|\"", re.MULTILINE)
_HEADER = re.compile(
    r"^\W*(?:from|to|cc|date|sent|subject):.*$|\A.*?\b(?:wrote|writes|says|reads):|^-+ ?forwarded.*$"
    r"|^(?:hi|hello|dear|hey)\b[^,.!\n\d]{0,20}(?:[,!]|$)",
    re.IGNORECASE | re.MULTILINE,
)
_ENDS = re.compile(
    r"(?<!\A)^\W*(?:(?:many )?thanks|thank you|(?:best|kind|warm) \w+|regards|best|cheers|sincerely)\W*$"
    r"|^-- ?$|^sent from|^\W*on .{5,80} wrote:|^-+ ?original|^(?:>|&gt;)",
    re.IGNORECASE | re.MULTILINE,
)
_POSTSCRIPT = re.compile(
    r"^(?:p\.? ?s|also|oh|one (?:more|last)|by the way|btw)\b.*", re.IGNORECASE | re.MULTILINE
)
# A customer who asks whether they can is asking for it.
_ASKS_LEAVE = pattern(r"(?:can|could|may) i(?: please| still| also)?|is it possible to")


def speaks_for_itself(words: Words) -> bool:
    return not words.pasted or any(a.cue.search(words.own) for a in ACTIONS if a.kind != "talk")


def is_handed_over(words: Words) -> bool:
    """With no words of staff's at all, it came by the shortcut, or was forwarded to the bot."""
    return not words.own or (bool(_HANDS_OVER.search(words.own)) and not words.rules_out(_HANDS_OVER))


def gives_orders(words: Words) -> bool:
    return bool(_ADDRESSES_THE_BOT.search(words.pasted))


def as_request(text: str) -> Words:
    return Words(_ASKS_LEAVE.sub("can you", respelled(text)), typed=text)


def adopted(words: Words) -> Words:
    """With the customer's request in place of staff's own words, if those ask for nothing."""
    opening, colon, rest = words.typed.partition(":")
    if colon and not words.pasted and len(rest.split()) > 8 and is_handed_over(Words(opening)):
        words = words if speaks_for_itself(bare := Words(opening, rest.strip(), opening)) else bare
    if speaks_for_itself(words) or gives_orders(words):
        return words
    paste = _QUOTE_MARK.sub("", words.pasted) if _QUOTE_MARK.match(words.pasted) else words.pasted
    body, *after = _ENDS.split(_HEADER.sub("", paste).strip())
    body = "\n".join([body, *_POSTSCRIPT.findall("".join(after))]).replace('"', "").strip()
    return replace(words, own=" ".join([as_request(body).own, *Words(words.own).order_ids]), typed=body)
