"""Whether a text speaks of a given person, by terms that can be compared as digests."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from bot.privacy.known import folded_words, phones_in
from tools import find_order_ids

_MOST_WORDS = 4
_SHORTEST_ID = 6  # a shorter one could be any number
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")


def terms_of(values: Iterable[tuple[str, str]], order_ids: Iterable[str]) -> set[str]:
    """`values` are by kind, as in a vault. A first or last name alone is too common to count."""
    terms = set()
    for kind, value in values:
        words = folded_words(value)
        if kind == "EMAIL" or "@" in value:
            terms |= _emails(value)
        elif kind == "PHONE":
            terms |= {f"phone {each}" for each in phones_in(value)}
        elif kind == "ADDRESS":
            street = folded_words(re.split(r"[,\n]", value)[0])
            # The third word is often the one that is shortened: Avenue, Ave.
            terms.add(
                " ".join(street[:2] if len(street) == 3 else (street if street[2:] else words)[:_MOST_WORDS])
            )
        elif kind == "PERSON" and len(words) > 1:
            terms |= {" ".join(words[:_MOST_WORDS]), f"{words[0]} {words[-1]}", f"{words[-1]} {words[0]}"}
        elif kind != "PERSON" and len("".join(words)) >= _SHORTEST_ID:
            terms.add(" ".join(words[-_MOST_WORDS:]))
    for order_id in order_ids:
        terms.add(_order(order_id))
        if len(bare := " ".join(folded_words(order_id))) >= _SHORTEST_ID:
            terms.add(bare)
    return terms - {""}


def terms_in(text: str) -> set[str]:
    text = unquote(text)
    words = folded_words(text)
    return {
        *(" ".join(words[at : at + n]) for at in range(len(words)) for n in range(1, _MOST_WORDS + 1)),
        *_emails(text),
        *(f"phone {each}" for each in phones_in(text)),
        *map(_order, find_order_ids(text)),
    }


def _emails(text: str) -> set[str]:
    return {each.casefold().strip("_") for each in _EMAIL.findall(text)}


def _order(order_id: str) -> str:
    return f"#{order_id.lstrip('#').casefold()}"
