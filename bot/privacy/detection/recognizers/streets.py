"""Finds the heart of an address: a street with its house number, or what stands for them."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.recognizers.address_words import (
    ABBREVIATIONS,
    COUNTED_THINGS,
    LABELS,
    LIKELY_STREET_KINDS,
    NAME_PARTICLES,
    STREET_ENDINGS,
    STREET_KINDS_BEFORE_THE_NAME,
    SURE_STREET_KINDS,
    UNITS,
)
from bot.privacy.detection.text import END, LETTER, START, any_of, pattern
from bot.privacy.detection.words import CALENDAR_WORDS, FUNCTION_WORDS, TITLES

WORD = rf"{LETTER}{{1,40}}+(?:['-]{LETTER}{{1,30}}+){{0,4}}"
MAX_NAME_WORDS = 5

_IN_WORDS = """(?: one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred(?:[ ]and)?
    | (?:twen|thir|four|for|fif|six|seven|eigh|nine) (?:teen|ty) )"""
_HOUSE_NUMBER = pattern(rf"""
    {START} (?<![\#/-]) (?<!\d[.,])
    (?: \d{{1,6}} (?:[a-z]|[ ]?bis)? (?:[-/]\d{{1,4}}[a-z]?){{0,2}} | s/n      # s/n: "sin número"
      | (?:{_IN_WORDS}[ -]){{0,3}} {_IN_WORDS}
        (?=(?:[ ]{WORD}){{1,3}}[ ]{any_of(SURE_STREET_KINDS | LIKELY_STREET_KINDS)}{END}) )
    {END} (?![.,]\d|%)
""")
_NEXT_WORD = pattern(rf"[ ]{{1,2}} ({WORD} | \d{{1,3}}(?:st|nd|rd|th)) {END} (\.(?=[ ]))?")
_PREVIOUS_WORD = pattern(rf"{START} ({WORD}) (\.)? [ ]{{0,2}} \Z")
_DIRECTION = pattern(rf"\.? [ ] (?:[ns][ew]? | [ew] | north|south|east|west) {END} (?!')")
_ROUTE_NUMBER = pattern(rf"[ ] (?:(?:county|state|us)[ ])? (?:road|rd|route|highway|hwy) [ ]\d{{1,4}} {END}")
_COUNTING = pattern(rf"[ ] {any_of(COUNTED_THINGS - UNITS)} {END}")
_KIND_NEXT = pattern(rf"[ ] (?:street|road|avenue|st) {END} (?![ .]+(?-i:[A-Z]))")
_UNIT_NEXT = pattern(rf"[ ] {any_of(UNITS | FUNCTION_WORDS)} {END}")
_NUMBER_LEAD = pattern(r"(?: , | ,?[ ] (?:no|nr|nº|n°)\.? ) [ ]? \Z")
_WITHOUT_A_STREET = pattern(rf"""{START} (?:
      (?: p\.?[ ]?o\.?[ ]?box | post[ ]office[ ]box | postbox | postfach | postbus | apartado )
      [ ]\#? \d{{1,6}}
    | (?: (?:psc|cmr|unit) [ ]\d{{1,5}} ,? [ ]box[ ]\d{{1,5}} | (?:uss|usns|usnv|uscgc) [ ]{WORD} )
      [\s,>]{{1,6}} [adf]po [ ,]{{1,2}} a[aep] [ ]\d{{5}}
) {END}""")
_PARTICLES = NAME_PARTICLES | {"am", "im"}
_GERMAN_PARTICLE = pattern(rf"(?<!\bi[ ]) [ai]m [ ] {WORD} [ ] \d{{1,3}}[a-z]? [,\s]{{1,4}} \d{{4,5}} [ ]")
COMPOUND = re.compile(rf".{{3}}{any_of(STREET_ENDINGS - {'u', 'ring', 'gate', 'tie'})}$|[^r]tie$")


class Street(NamedTuple):
    start: int
    end: int
    evidence: int
    """How far the street alone shows that this is an address."""


SURE, LIKELY, POSSIBLE, BARE, UNLIKELY = 3, 2, 1, 0, -1


class Streets:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._corner = pattern(rf"""
            {START} (?:the[ ])? corner[ ]of[ ] (?= (?P<number>[^\n\d]{{0,40}}\d)? ) (?P<first>\w{{1,40}}+)
            [^\n?!;:]{{0,70}}? [ ](?:and|&)[ ]
            (?P<second>{WORD}) [ ] (?:{WORD}[ ])?? {any_of(lexicon.street_kinds | SURE_STREET_KINDS)} {END}
        """)

    def find(self, text: str) -> Iterator[Street]:
        for match in _WITHOUT_A_STREET.finditer(text):
            yield Street(*match.span(), SURE)
        for match in self._corner.finditer(text):
            if all(map(self._looks_like_name, (match["first"], match["second"]))) or match["number"]:
                yield Street(*match.span(), SURE)
        for number in _HOUSE_NUMBER.finditer(text):
            following, preceding = self._after(text, number), self._before(text, number)
            if number[0][0].isalpha() and "/" not in number[0]:  # "one more road trip" needs more to show
                name = fold(text[number.end() :][:40].split()[0])
                is_named = not text[number.end() + 1].islower() or self._lexicon.is_rare(name)
                following = following and following._replace(evidence=following.evidence - 2 * (not is_named))
                preceding = None
            if following:
                yield following
            # In "Ann Lee 5 Elm Road" and "Ann Lee 5 lamps" the number belongs to what follows it.
            if preceding and (preceding.evidence == SURE or not following or following.evidence == BARE):
                yield preceding
            elif preceding and text.endswith((" at ", " to "), 0, preceding.start) and following:
                key = fold(text[preceding.start : number.start()].strip())
                if key.isalpha() and not self._lexicon.table.row(key).keys() & {"en", "given", "family"}:
                    yield following._replace(start=preceding.start)  # a house: "at Storgarden 52 Mill Road"

    def _after(self, text: str, number: re.Match[str]) -> Street | None:
        """The street that follows its number: "12 Elm Road", "8 rue des Lilas"."""
        if route := _ROUTE_NUMBER.match(text, number.end()):
            return Street(number.start(), route.end(), SURE)
        words = self._words_after(text, number.end() + text.startswith(",", number.end()))
        if not words:
            return None
        keys = [fold(word[1]) for word in words]
        named = [word for word in words if self._looks_like_name(word[1])]
        if words[0][1].lower() in STREET_KINDS_BEFORE_THE_NAME and named and named[-1] is not words[0]:
            return Street(number.start(), named[-1].end(1), POSSIBLE if keys[0] in ("via", "place") else SURE)
        if text.startswith(",", number.end()) or _KIND_NEXT.match(text, number.end()):
            return None
        kinds = [n for n, key in enumerate(keys) if n and key in SURE_STREET_KINDS] or [
            n for n, key in enumerate(keys) if (n and key in LIKELY_STREET_KINDS) or key == "broadway"
        ]
        if kinds and keys[kinds[0] - 1] not in FUNCTION_WORDS:
            last = kinds[0] + (kinds[0] + 1 in kinds)
            direction = _DIRECTION.match(text, words[last].end(1))
            evidence = SURE if keys[last] in SURE_STREET_KINDS else LIKELY
            return Street(number.start(), direction.end() if direction else words[last].end(1), evidence)
        if keys[0] in CALENDAR_WORDS:
            return None
        name = list(takewhile(named.__contains__, words))
        for last in range(len(words) - 1, 0, -1):
            if keys[last] in self._lexicon.street_kinds and last <= max(1, len(name)):
                is_titled = all(word[1].istitle() for word in words[: last + 1])
                if (
                    len(number[0]) > 2
                    and (self._lexicon.is_name(keys[0]) or is_titled)
                    and words[last] in name
                ):
                    return Street(number.start(), words[last].end(1), LIKELY)
                return Street(number.start(), words[last].end(1), POSSIBLE if name else BARE)
        if name:
            return Street(number.start(), name[-1].end(1), BARE)
        return Street(number.start(), words[0].end(1), UNLIKELY)

    def _words_after(self, text: str, position: int) -> list[re.Match[str]]:
        words: list[re.Match[str]] = []
        while len(words) <= MAX_NAME_WORDS and (word := _NEXT_WORD.match(text, position)):
            key = fold(word[1])
            is_article = key == "the" and not words and word[1] == "The"
            if word[1] in COUNTED_THINGS or key in UNITS or (self._ends_a_name(key) and not is_article):
                break
            words.append(word)
            position = word.end() if key in ABBREVIATIONS or len(key) == 1 else word.end(1)
        return words

    def _before(self, text: str, number: re.Match[str]) -> Street | None:
        """The street that comes before its number: "Lindenweg 4", "Via Roma 10"."""
        lead = _NUMBER_LEAD.search(text, max(0, number.start() - 7), number.start())
        words = self._words_before(text, lead.start() if lead else number.start())
        if not words:
            return None
        keys = [word[1].lower() for word in words]
        for first, key in enumerate(keys[:-1]):
            if key in STREET_KINDS_BEFORE_THE_NAME and self._looks_like_name(words[-1][1]):
                is_english = key in self._lexicon.ordinary and key not in ("rue", "av")
                return Street(words[first].start(), number.end(), POSSIBLE if is_english else SURE)
        first = len(words) - 1
        is_compound = bool(COMPOUND.search(keys[-1])) and not self._lexicon.is_ordinary(keys[-1])
        while first and (self._looks_like_name(words[first - 1][1]) or keys[first - 1] in _PARTICLES):
            first -= 1
        if _COUNTING.match(text, number.end()) or (
            lead and _NEXT_WORD.match(text, number.end()) and not _UNIT_NEXT.match(text, number.end())
        ):
            return None
        if is_compound or (keys[-1] in STREET_ENDINGS and first < len(words) - 1):
            is_english = keys[-1] in ("ring", "gate", "tie")
            return Street(words[first].start(), number.end(), POSSIBLE if is_english else SURE)
        if keys[-1] in CALENDAR_WORDS or not any(self._looks_like_name(word[1]) for word in words[-2:]):
            return None
        if kind := _KIND_NEXT.match(text, number.end()):
            return Street(words[first].start(), kind.end(), SURE)
        is_foreign = any(len(key) > 2 and not self._lexicon.is_ordinary(fold(key)) for key in keys[first:])
        return Street(words[first].start(), number.end(), POSSIBLE if is_foreign else BARE)

    def _words_before(self, text: str, position: int) -> list[re.Match[str]]:
        words: list[re.Match[str]] = []
        while len(words) <= MAX_NAME_WORDS and (
            word := _PREVIOUS_WORD.search(text, max(0, position - 44), position)
        ):
            key = fold(word[1])
            ends_a_sentence = (
                word[2] and key not in ABBREVIATIONS and len(key) > 3 and not key.endswith("str")
            )
            is_particle = bool(words) and (
                word[1] in ("Am", "Im") or bool(_GERMAN_PARTICLE.match(text, word.start()))
            )
            if ends_a_sentence or key in UNITS or (self._ends_a_name(key) and not is_particle):
                break
            if word.end(1) == position and text[position] not in ", ":
                break
            words.insert(0, word)
            position = word.start()
        return words

    def _ends_a_name(self, key: str) -> bool:
        is_of_a_sentence = (
            key in FUNCTION_WORDS or key in LABELS or key in TITLES - {"dr"} or key in ("last", "next")
        )
        return is_of_a_sentence and key not in ("do", "via", "back")

    def _looks_like_name(self, word: str) -> bool:
        key = fold(word)
        return (
            word[0].isupper() or not self._lexicon.is_ordinary(key) or key in self._lexicon.mostly_capitalised
        )
