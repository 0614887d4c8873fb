"""Hides another language's ordinary words from the address rules, which take an unknown word for a place."""

import re
from collections.abc import Iterator

from bot.privacy.detection.languages import foreign_stretches
from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.recognizers.address_words import (
    ABBREVIATIONS,
    PLACE_PARTICLES,
    STREET_ENDINGS,
    STREET_KINDS_BEFORE_THE_NAME,
    UNITS,
)
from bot.privacy.detection.recognizers.base import Range
from bot.privacy.detection.recognizers.streets import COMPOUND, WORD
from bot.privacy.detection.text import END, START, any_of, before, pattern

_KIND = any_of(STREET_KINDS_BEFORE_THE_NAME - {"al", "os", "via", "place"})
_WORD = pattern(rf"{START} {WORD}")
_SHAPED_LIKE_AN_ADDRESS = pattern(rf"""{START} (?:
      \d{{1,4}} (?:[ ]?(?:bis|ter))? ,?[ ] (?:{_KIND}|place) \.?
          (?:[ ]{any_of(PLACE_PARTICLES)}){{0,2}} [ ]{WORD}
      (?: (?:[ ]{WORD}){{1,2}} (?=,|[ ]\d{{4}}) )?
    | (?: {_KIND} | via(?=[ ]) | al(?=\.) | os(?=\.) ) \.? (?:[ ]\d\d?)?
        (?:[ ]{WORD}\.?){{1,5}} ,?[ ] \d{{1,5}} {END}
    | {any_of(UNITS)} \.? [ ]? \d | (?<=\d[º°ª.][ ]) (?:{any_of(UNITS)}|[a-z]{{1,4}}) {END} | (?<=\d[ ]) bis
    | \d\d? [a-zè]{{1,3}} [ ] {any_of(UNITS)}
    | (?:n[rº°o]?|m) \.? [ ]? \d
    | (?-i:[A-ZÀ-Þ]){WORD} [ ]\d{{1,3}}[ ]?[a-z]? (?:/\d{{1,3}})? ,?[ ]
        (?:\d{{4,5}}|\d\d-\d{{3}}|\d{{3}}[ ]\d\d) [ ]
    | (?-i:[AI]m|An[ ]der) [ ]{WORD}[ ]\d
    | {WORD} [ ] {any_of(STREET_ENDINGS - {"u", "út"})} \.? [ ]\d
)""")
_ABBREVIATED = re.compile(rf"\b(?:{any_of(ABBREVIATIONS | UNITS)}|[a-z])\. ?$")
_AFTER_A_POSTCODE = re.compile(r"(?:\d{4}(?: ?[a-zA-Z]{2})?|\d\d-\d{3}|\d{3} \d\d),? $")


def foreign_prose(text: str, lexicon: Lexicon) -> Iterator[Range]:
    for start, end, language in foreign_stretches(text, lexicon):
        shaped = _SHAPED_LIKE_AN_ADDRESS.finditer(text, start, end)
        kept = {place for match in shaped for place in range(*match.span())}
        words = [word for word in _WORD.finditer(text, start, end) if word.start() not in kept]
        if not any(word[0].islower() and word[0] not in PLACE_PARTICLES for word in words):
            continue  # a foreign address in English text
        yield from (word.span() for word in words if _is_prose(text, word, language, lexicon))


def _is_prose(text: str, word: re.Match[str], language: str, lexicon: Lexicon) -> bool:
    key, lower = fold(word[0]), word[0].lower()
    row = lexicon.table.row(key)
    frequency = row.get(language, 0)
    lead, rest = before(text, word.start(), 12), text[word.end() : word.end() + 8]
    is_street = COMPOUND.search(lower) and re.match(r"\.? \d", rest) and frequency < 42
    is_town = _AFTER_A_POSTCODE.search(lead) and (
        not word[0].islower() or row.get("title", 0) >= row.get("lower", 0) or len(key) == 2
    )
    if is_street or is_town or (key in lexicon.countries and lead.endswith((", ", "\n"))):
        return False
    is_place = "town" in row or lexicon.is_mostly_a_name(key) or lexicon.is_well_known_place(key)
    if word[0].islower():
        is_between_names = re.search(r"[A-ZÀ-Ý]\w+ $", lead) and rest[1:2].isupper()
        return not (lower in PLACE_PARTICLES and is_between_names) and (not is_place or frequency >= 55)
    opens_a_sentence = re.search(r"(?:^|\w[.!?:]|[¿¡]) *$", lead) and not _ABBREVIATED.search(fold(lead))
    is_noun = language == "de" and not re.match(" [A-Z]", rest)
    return bool(opens_a_sentence or is_noun) and not is_place and frequency >= 30 and key not in ABBREVIATIONS
