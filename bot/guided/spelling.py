"""Mends the shorthand and slips of fast typing, in the words that decide an action."""

import re

_SHORTHAND = {
    "please": "pls plz plse",
    "you": "u",
    "customer": "cust cx custy",
    "address": "addr addy adress adres addres",
    "cancel": "cxl cncl cancell cansel",
    "return": "rtn rtrn",
    "refund": "rfnd",
    "exchange": "exch xchg xchange",
    "package": "pkg",
    "tracking": "trk trkg",
    "account": "acct acc",
    "ticket": "tkt tix",
    "change": "chg chng",
    "size": "sz",
    "order": "ordr odrer oder",
    "where": "wher whre wehre",
    "where's": "wheres whers wherse",
    "what's": "whats wats",
    "the": "teh hte",
}
_NEGATED = "do does did has is was have are should wo ca"
_MEANT = {short: word for word, shorts in _SHORTHAND.items() for short in shorts.split()}
_MEANT |= {f"{v}nt": f"{v}n't" for v in _NEGATED.split()}
_DECIDING = """
return cancel refund exchange replace replacement address change tracking parcel package status order orders
payment paypal default ticket escalate manager remember policy warranty shipping shipment delivery complete
received arrived damaged broken smashed cracked missing another customer expedite discount calculate switch
update mistake available resend instead everything warehouse details
"""
_KEYWORDS = frozenset(_DECIDING.split())
# Real words that are one slip from a keyword.
_NOT_SLIPS = frozenset(["resent", "manage", "manages", "managed", "sipping", "slipping", "swatch", "statue"])
_WORD = re.compile(r"(?<![\w#\[@'-])(?:[A-Za-z]/[oc]?(?!\w)|[A-Za-z]+(?![\w@'-]))")


def is_slip_of(typed: str, word: str) -> bool:
    """Two letters swapped, one dropped or doubled, or in a long word one wrong. An ending is no slip."""
    if len(word) < 5 or typed[0] != word[0] or typed.startswith(word):
        return False
    at = next((i for i, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), len(typed))
    rest, meant = typed[at:], word[at:]
    return (
        rest == meant[1::-1] + meant[2:]
        or (len(word) > 5 and rest == meant[1:])
        or (len(word) > 5 and rest[1:] == meant)
        or (len(word) > 6 and len(rest) > 1 and rest[1:] == meant[1:])
    )


def respelled(text: str) -> str:
    return _WORD.sub(lambda word: _mended(word[0].lower()) or word[0], text)


def _mended(typed: str) -> str | None:
    if typed in _KEYWORDS or typed in _NOT_SLIPS:
        return None
    return _MEANT.get(typed) or min((word for word in _KEYWORDS if is_slip_of(typed, word)), default=None)
