"""The items that tools listed, and where a reply names them."""

import re
from collections import defaultdict

from bot.evidence.sources import Evidence, strings

_WORD = re.compile(r"[a-z0-9]+|[\u4e00-\u9fff]")


class Goods:
    """An item goes by its whole name or its last word: "the watch" is the Smart Watch."""

    def __init__(self, evidence: Evidence) -> None:
        self._by_last_word: dict[str, set[str]] = defaultdict(set)
        self._unspaced: set[str] = set()
        for record in evidence.records:
            is_an_item = "price" in record or "product_id" in record
            for name in strings(record.get("name") if is_an_item else record.get("items")):
                if name.isascii():
                    self._by_last_word[last_word(name)].add(name)
                else:
                    self._unspaced.add(name)

    def named_in(self, text: str) -> list[frozenset[str]]:
        """For each thing named, in order, the items that it could be."""
        words = dict.fromkeys(map(_singular, _WORD.findall(text.lower())))
        named = [frozenset(self._by_last_word[word]) for word in words if word in self._by_last_word]
        return named + [frozenset([name]) for name in self._unspaced if name in text]


def last_word(name: str) -> str:
    return _singular(["", *_WORD.findall(name.lower())][-1])


def _singular(word: str) -> str:
    return word[:-2] if word.endswith(("ches", "shes", "xes", "sses")) else word.removesuffix("s")
