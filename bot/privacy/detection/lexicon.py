"""What is known about a word without its context."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bot.privacy.detection.assets import LEXICON, TABLE
from bot.privacy.detection.word_table import LANGUAGES, WordTable
from bot.privacy.detection.words import CHAT_AND_TRADE_WORDS, FUNCTION_WORDS, GOODS, TOWNS_LIKE_NAMES

_ACCENTS = re.compile("[\u0300-\u036f]")
_PREFIXED = re.compile(r"(?:mis|un|re|pre|over|under|auto|non)(.{4,})")
_IN_USE, _FREQUENT = 25, 45  # in the table's unit


def fold(word: str) -> str:
    """Lower case without accents: the form in which words are looked up."""
    if word.isascii():
        return word.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", word.casefold()))


@dataclass(frozen=True)
class Lexicon:
    table: WordTable
    ordinary: frozenset[str]
    proper: frozenset[str]
    given_names: frozenset[str]
    family_names: frozenset[str]
    mostly_capitalised: frozenset[str]
    cities: frozenset[str]
    countries: frozenset[str]
    languages: frozenset[str]
    states: frozenset[str]
    state_codes: frozenset[str]
    street_kinds: frozenset[str]
    simplifications: frozenset[str]
    """Pairs of a traditional Chinese character and its simplified form."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        lists = json.loads((folder / LEXICON).read_text(encoding="utf-8"))
        return cls(WordTable(folder / TABLE), **{name: frozenset(words) for name, words in lists.items()})

    def is_name(self, key: str) -> bool:
        return any(part in self.given_names or part in self.family_names for part in key.split("-"))

    def is_mostly_a_name(self, key: str) -> bool:
        """A listed name that no language writes much in lower case."""
        row = self.table.row(key)
        return ("given" in row or "family" in row) and row.get("title", 0) >= row.get("lower", 0)

    def is_foreign_given_name(self, key: str) -> bool:
        is_english = key in self.proper or self.is_ordinary(key)
        return "given" in self.table.row(key) and self.is_mostly_a_name(key) and not is_english

    def is_ordinary(self, key: str, *, has_capital: bool = False) -> bool:
        """Whether English writes this word in lower case. It may be a name as well."""
        if key in self.ordinary or key in CHAT_AND_TRADE_WORDS:
            return True
        if "-" in key:
            return all(len(part) < 3 or self.is_ordinary(part) for part in key.split("-"))
        row = self.table.row(key)
        if "given" in row or "family" in row or "town" in row or key in self.proper:
            return False
        if (prefixed := _PREFIXED.fullmatch(key)) and prefixed[1] in self.ordinary:
            return True
        in_use = max(_IN_USE, *(row.get(language, 0) - 8 for language in LANGUAGES))
        if row.get("en", 0) < in_use or row.get("title", 0) > row.get("lower", 0):
            return False
        return "lower" in row or (len(key) > 4 and not has_capital)

    def is_well_known_place(self, key: str) -> bool:
        return any(key in places for places in (self.cities, self.countries, self.states, TOWNS_LIKE_NAMES))

    def is_place(self, name: str) -> bool:
        return "place" in self.table.row(fold(name))

    def is_nationality(self, key: str) -> bool:
        stem = re.fullmatch("(.{4,}?)(?:i?an|ese)", key)
        is_derived = stem and any(
            stem[1] + ending in self.countries for ending in ("", "a", "ia", "e", "o", "y")
        )
        return key in self.languages or bool(is_derived and key not in self.given_names)

    def is_rare(self, key: str) -> bool:
        """An ordinary word so seldom used that, beside a name, it is more likely the rest of the name."""
        is_inflected = key.endswith(("ed", "ing", "ly")) and len(key) > 5
        is_frequent = max(self.table.row(form).get("en", 0) for form in (key, key.rstrip("s"))) >= _FREQUENT
        return not (is_inflected or is_frequent or key in CHAT_AND_TRADE_WORDS or key in GOODS or "-" in key)

    def is_usually_proper(self, key: str) -> bool:
        return key in self.mostly_capitalised and key in self.proper

    def is_misspelling(self, key: str, *, only_swaps: bool = False) -> bool:
        """Whether one slip of the fingers, inside the word, turns an ordinary word into this one."""
        if self.is_name(key) or key in self.proper:
            return False
        if not 4 <= len(key) <= 16 or "given" in self.table.row(key):
            return False
        if re.search(r"(.)\1\1", key) and re.sub(r"(.)\1\1+", r"\1", key) in self.ordinary:
            return True  # "pleeease"
        if any(word[:-1] == key for word in FUNCTION_WORDS):
            return True
        for cut in range(1, len(key)):
            head, tail = key[:cut], key[cut:]
            repairs = [head + tail[1:2] + tail[0] + tail[2:]]
            if len(key) > 4 and not only_swaps:
                repairs += [head + letter + tail for letter in "acdefghiklmnoprstu"]
                repairs += [head + tail[1:]] if tail[1:] or tail == head[-1] else []
            if not self.ordinary.isdisjoint(repairs):
                return True
        return False
