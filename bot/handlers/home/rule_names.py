"""Whether the categories, tags and products that the rules name are in the shop."""

from collections.abc import Iterable
from difflib import get_close_matches

from tools import Shop
from tools.values.countries import folded
from tools.values.text import _, joined

_PRODUCTS_TRIED = 20


async def unknown_names(shop: Shop, names: Iterable[str]) -> list[str]:
    """A sentence for each name that matches nothing, with the nearest that does."""
    if not (names := list(dict.fromkeys(names))):
        return []
    known = _by_key(sorted(await shop.vocabulary()))
    sentences: list[str] = []
    for name in (name for name in names if folded(name) not in known):
        # A large shop's vocabulary is cut short, and its search knows better what "candles" is near to.
        products = await shop.search_products(name, _PRODUCTS_TRIED)
        found = _by_key(word for each in products for word in (each.name, each.category, *each.tags) if word)
        if folded(name) not in found:
            nearest = _nearest(name, found) or _nearest(name, known)
            hint = _('The nearest is "{name}".', name=nearest) if nearest else None
            unknown = _('No category, tag or product in the shop is called "{name}".', name=name)
            sentences.append(joined([unknown, hint]))
    return sentences


def _by_key(words: Iterable[str]) -> dict[str, str]:
    return {folded(word): word for word in words}


def _nearest(name: str, words: dict[str, str]) -> str | None:
    return next((words[key] for key in get_close_matches(folded(name), words, n=1, cutoff=0.5)), None)
