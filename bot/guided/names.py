"""Matches staff's words for a thing against product names, by spelling."""

import re
from collections.abc import Iterable, Sequence

from bot.guided.spelling import is_slip_of
from bot.guided.words import PLACEHOLDER, without_order_ids

_NOT_A_THING = """
a an the this that these those her his their my our its it s she he they them we i you me us him both all
each one ones of for from to in on at by with and or but not no t too also as well just only please pls now
then so is are was were be been has have had do does did don doesn didn isn can could would will should want
wants wanted need needs like d ll ve re return returns returned returning send sending sent back go goes
going come comes take refund refunded cancel keep keeps keeping kept check look up show order orders item
items thing things customer client parcel package bought ordered got arrived came broken faulty damaged
defective smashed cracked wrong start open process create prepare raise make set add remove drop actually
instead meant mean yes ok okay sorry thanks money there here which what where anymore again yesterday today
last week pair pairs unit units rest everything whole entire tracking status x mind changed ahead first
second third other says said get
another new again replace replacement resend reship ship lost missing exception anyway gift present
if how when who whether about we any some asap thx cheers hi hey exchange swap change switch
"""
STOP_WORDS = frozenset(_NOT_A_THING.split())
# Everyday words that the embeddings place too far from their products.
_SYNONYMS = {
    "hoover": "vacuum",
    "tee": "shirt",
    "trainer": "shoe",
    "sneaker": "shoe",
    "rucksack": "backpack",
    "mice": "mouse",
    "backpack": "daypack",
    "bag": "daypack",
    "coat": "jacket",
    "cup": "mug",
    "watch": "wristwatch",
    "phone": "smartphone",
}


def tokens(text: str) -> list[str]:
    text = re.sub(r"\bt[- ]?(?=shirt)", "", PLACEHOLDER.sub(" it ", without_order_ids(text, " it ")).lower())
    return re.findall(r"\d+(?:\.\d+)?[a-z]*|[^\W\d_]+\d*", text)


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("ches", "shes", "xes", "sses")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith("ss") and len(word) > 3 else word


def name_words(name: str) -> list[str]:
    words = tokens(name)
    return [singular(word) for word in words if word not in STOP_WORDS] or words


def is_in_name(word: str, name: Sequence[str]) -> bool:
    word = singular(word)
    is_a_slip = any(is_slip_of(word, part) for part in name)
    return word in name or _SYNONYMS.get(word) in name or word == "".join(name) or is_a_slip


def thing_words(text: str) -> list[str]:
    """The words that could name a product, with the everyday ones in the shop's terms too."""
    words = [word for word in tokens(text) if word not in STOP_WORDS]
    return words + [_SYNONYMS[word] for word in map(singular, words) if word in _SYNONYMS]


def best_named(text: str, names: Sequence[str]) -> list[str]:
    """The names that the text comes nearest to. A name's last word is its noun, and counts most."""
    words = thing_words(text)

    def score(name: str) -> tuple[bool, int]:
        parts = name_words(name)
        has_noun = any(is_in_name(word, parts[-1:]) or word == "".join(parts) for word in words)
        return has_noun, sum(is_in_name(word, parts) for word in words)

    best = max(map(score, names), default=(False, 0))
    return [name for name in dict.fromkeys(names) if best[1] and score(name) == best]


def names_any(text: str, names: Iterable[str]) -> bool:
    return bool(best_named(text, list(names)))
