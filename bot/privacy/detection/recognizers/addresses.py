"""Street addresses in Latin script, each as one span from the unit to the country."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from bot.privacy.detection.lexicon import Lexicon, fold
from bot.privacy.detection.recognizers.address_words import (
    ABBREVIATIONS,
    BUILDINGS,
    COUNTED_THINGS,
    LABELS,
    LIKELY_STREET_KINDS,
    PLACE_PARTICLES,
    REGIONS,
    SURE_STREET_KINDS,
    UNITS,
)
from bot.privacy.detection.recognizers.base import Range, Recognizer, joined
from bot.privacy.detection.recognizers.foreign_prose import foreign_prose
from bot.privacy.detection.recognizers.labelled_addresses import labelled_addresses
from bot.privacy.detection.recognizers.streets import BARE, LIKELY, POSSIBLE, SURE, WORD, Street, Streets
from bot.privacy.detection.text import END, MASK, START, any_of, before, masked, pattern, without_markup
from bot.privacy.detection.words import CALENDAR_WORDS, CHAT_AND_TRADE_WORDS, FUNCTION_WORDS, TITLES

MAX_PARTS = 16

_UNIT = rf"""(?:
      {any_of(UNITS)} [.:]? [ ]? \#?
      (?: \d{{1,5}}[a-z]? (?:[-/](?:\d{{1,4}}|[a-z]))? | (?<=[ \#])[a-z] (?:-?\d{{1,4}})? )
    | (?-i:[A-Z][a-z]{{2,20}}[ ]){{1,2}} (?=(?-i:[A-Z])) {any_of(BUILDINGS)} (?![ ]\w)
    | \#[ ]?\d{{1,4}}[a-z]? (?:-\d{{1,4}})?
    | (?: \d{{1,3}}(?:st|nd|rd|th) | ground|first|second|third|fourth|fifth|sixth|top ) [ ] (?:floor|fl)
        (?:[ ]flat)?
    | (?:rear|back|side|front) [ ] (?:entrance|door|unit|house)
    | (?<=\d[ ]) (?-i:[A-H]) (?:[ ]\d{{1,3}})? (?=,)                # a Nordic stair
    | (?<=\d[ ]) m\.? [ ]? \d{{1,3}}                                # a Polish flat
    | basement (?:[ ]flat)? | (?:hinter|vorder)haus
    | \d{{1,2}} (?:er|e|[eè]me) [ ] [eé]tage
    | \d{{1,2}} (?:/f | \.?[º°ª][ ]?(?:[a-d]|izq\w*|dcha|der\w*|esq\w*|dto|andar)?
        | \.[ ]?(?:og|stock|etage|sal|t[hv]|mf) | [ ]tr)
) {END}"""
_UNMISTAKABLE_POSTCODE = rf"""(?:
      [a-z]{{1,2}}\d[a-z\d]? [ ]? \d[abd-hjlnp-uw-z]{{2}}           # United Kingdom
    | [a-z]\d[a-z] [ ]? \d[a-z]\d                                   # Canada
    | [a-z]\d\d [ ] (?=[a-z]{{0,3}}\d)[a-z][a-z\d]{{3}} (?=,?[ ]ireland)
    | (?-i: [A-Z]\d\d [ ]? (?=[A-Z]{{0,3}}\d)[A-Z\d]{{4}} )          # Ireland
) {END}"""
_POSTCODE = rf"""(?: {_UNMISTAKABLE_POSTCODE}
    | \d{{4}} [ ]?                                                  # the Netherlands
      (?: (?-i:[A-Z]{{2}}) | (?!is|to|on|in|at|or|so|if|by|as|it|he|we)[a-z]{{2}} (?=[ ][a-z]) )
    | \d{{3}} (?=[ ]\w{{2,12}}(?:vík|gur|ður|eyri|nes|bær|foss))    # Iceland
    | \d{{5}}-\d{{3,4}} | \d{{3,4}}-\d{{3,4}} | \d\d-\d{{3}} | \d{{3}}[ ]\d\d | (?:[a-z]{{1,2}}-)? \d{{4,6}}
) {END} (?![.,/-]\d)"""
_GAP = r"\.? [ ,;]{0,4} (?: \n [ ?,\n]{0,16} | [-|/][ ] )?"
_CARE_OF = r"(?: c/o | care[ ]of | attn:? | fao:? ) [ ]"
_ASIDE = rf"""(?: \( [^()\n{MASK}]{{1,60}} \) | {_CARE_OF} [^\d,\n{MASK}]{{1,40}} (?=[,\n]) )"""
_DIRECTIONS = rf"""
    (?: leave | ring | knock | buzz | behind | next[ ]to | opposite | near | above | gate[ ]code )
    [ ] [^,.\n{MASK}]{{1,50}} (?=[,\n])
"""

_PART = pattern(rf"""
    (?P<gap> {_GAP} ) (?: {START} | (?=\() )
    (?: (?P<unit> {_UNIT} | \( {_UNIT} \) )
      | (?: (?:zip(?:[ ]?code)?|post[ ]?code|cep) :?[ ] )? (?P<postcode>{_POSTCODE})
      | (?P<province> \([a-z]{{2}}\) )
      | (?P<aside> {_ASIDE} | {_DIRECTIONS} )
      | (?P<care_of> {_CARE_OF} {WORD} (?:[ ](?-i:[A-Z]){WORD}){{0,3}} )
      | (?P<word> (?:[a-z]\.){{1,2}}[a-z]{END} | {WORD}{END} )
      | (?P<number> \d{{1,3}} {END} (?![.,/:-]\d) )
    )
""")
_LEADING_PART = pattern(rf"""{START} (?:
      {_UNIT} {_GAP}
      (?: (?!{any_of(FUNCTION_WORDS - {"the"})}{END}) {WORD} (?:[ ]{WORD}){{0,2}} [,\n] \s{{0,8}} )?
    | {_CARE_OF} {WORD} (?:[ ]{WORD}){{0,3}} [ ]? [,\n] \s{{0,8}}
    | (?:no|nr)\.? [ ]? | c/[ ]? | (?-i:(?:[A-Z]\.){{1,2}}) [ ]
    | (?<![\#/.-]) \d{{1,5}} [ ]
    | (?:the[ ])? corner[ ]of[ ] (?: {WORD} (?:[ ]{WORD}){{0,2}} [ ]and[ ] )?
    | (?: (?-i:[A-Z]){WORD}(?<!to)[ ] (?=(?-i:[A-Z])) )?
        (?!{any_of(FUNCTION_WORDS | {"new", "old"})}[ ]) {WORD} [ ] {any_of(BUILDINGS)}
      [,\n] \s{{0,8}}
) \Z""")
_CROSS_STREET = pattern(
    rf"\.? [ ]{{1,2}} (?:and|&) [ ] (?P<name>{WORD}) (?:[ ]{WORD})?? (?: [ ](?P<kind>{WORD}) )"
)
_ANNOUNCED = pattern(r"""\b (?:
      (?:address|addr|adresse) (?: [^.?!\d]{0,40} (?:\b(?:is|to|be|with|as)|:) | \?[^.?!\d]{0,24} )?
    | (?: parcel | package | delivery | shipment ) [ ] (?:for|to)
    | (?: live[sd]? | living | located | resides? | staying | based | arrived | collect | pick[ ]?up
        | meet[ ]\w+ | neighbou?r | off | is | it's | s?he's | i'm | left[ ]it ) [ ] (?:at|on|in|from)
    | (?: (?:re-?)? (?:ship|shipped|send|sent|deliver|delivered) | moved? | moving | return | go | going
        | mail | post | reroute | redirect | forward )
      (?:[ ]\w+){0,3} [ ]to
) [\s:]{0,4} $""")
_NUMBER_FIRST = pattern(r"\#|\d+[ ]$")
# "#1001, 58 Juniper Avenue" opens with an order, except in Canada, where a flat's number comes first.
_OPENING_ORDER = pattern(rf"""
    [\s{MASK}>,:]{{0,40}} (?P<order>\#) \d{{4}} [,;\s]
    (?! [\s\S]{{0,120}} {START} [a-z]\d[a-z][ ]?\d[a-z]\d {END} )
""")
_NUMBERED_THING = pattern(r"\b(?:order|ordered|bought|item|ticket|size|qty|quantity|of|for|x)[ :]{1,2}$")
_ONE_PLACE = re.compile(rf"\d{{1,5}}[a-z]?(?: (?!(?i:{any_of(COUNTED_THINGS)})\b)[A-Z][a-z']+){{2,3}}(?<!s)")
_NAMED_POSTCODE = pattern(rf"""
    {START} (?: zip (?:[ ]?code)? | post(?:al)?[ _]?code | plz | eircode )
    (?: \W{{1,4}} (?:is|s|was|to|of|be|should|now|from|on|file) ){{0,4}} \W{{1,4}} (?P<postcode>{_POSTCODE})
""")
_POSTCODE_OF_A_PLACE = pattern(rf"""
    {START} (?: (?P<home> (?:liv(?:e[sd]?|ing)|resid\w+|based)[ ](?:in|at) | delivery[ ]to ) | in|from|to )
    (?P<place> (?: ,?[ ] {WORD} ){{0,6}}? ) (?: ,?[ ] (?:in[ ])? | [ ]\( )
    (?P<postcode> \d{{5}} (?:-\d{{4}})? ) {END} (?! [.,/-]\d | [ ]{any_of(COUNTED_THINGS)}{END} )
""")
_NEXT_STREET = pattern(rf"{_GAP} \d{{1,5}}[a-z]? [ ] (?!{any_of(COUNTED_THINGS)}{END}) {WORD} [ ] {WORD}")
_STREET_LABEL = pattern("str|address|line")
_UNIT_START = pattern(rf"{START} (?!\#) {_UNIT}")
_LONE_POSTCODE = pattern(
    rf"{START} (?<!-) [a-z]{{1,2}}\d[a-z\d]? [ ] \d[abd-hjlnp-uw-z]{{2}} {END} (?<![gtm]b) (?<!st|nd|rd|th)"
)
_STREET_WITHOUT_NUMBER = pattern(rf"""
    (?-i: {START} (?: (?:[A-Z][a-z']{{1,20}}[ ]){{0,3}} [A-Z][a-z']{{1,20}} [,\n][ ]? )?
        (?: [A-Z][a-z']{{1,20}}[ ] ){{1,3}} (?=[A-Z]) )
    {any_of(SURE_STREET_KINDS | LIKELY_STREET_KINDS)} {END}
""")
_NAME_IN_ANY_CASE = rf"(?: (?!{any_of(FUNCTION_WORDS | LABELS)}{END}) [a-z']{{2,20}} )"
_STREET_IN_LOWER_CASE = pattern(rf"""
    {START} (?=[a-z' ]{{2,45}}+[,\n]) (?: (?:the[ ])? (?:{_NAME_IN_ANY_CASE}[ ])? {_NAME_IN_ANY_CASE} , [ ] )?
    {_NAME_IN_ANY_CASE} [ ] {any_of(SURE_STREET_KINDS)} (?=[,\n])
""")
_TOWN_STATE_ZIP = re.compile(
    r"\b(?:[A-Z][a-z]{1,20} ){0,2}[A-Z][a-z]{1,20},? (?P<state>[A-Z]{2}),? \d{5}(?:-\d{4})?\b"
)


@dataclass
class _Tail:
    """What follows a street, as far as it belongs to the address."""

    end: int
    has_unit: bool = False
    has_cross_street: bool = False
    has_town: bool = False
    has_region: bool = False
    has_postcode: bool = False
    is_unmistakable: bool = False
    is_complete: bool = False

    @property
    def evidence(self) -> int:
        if self.is_unmistakable:
            return SURE + 1
        strong_signs = self.has_unit, self.has_cross_street, self.has_postcode and self.has_town
        return 2 * sum(strong_signs) + self.has_region


class AddressRecognizer(Recognizer):
    entity = "ADDRESS"

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._streets = Streets(lexicon)
        self._regions = lexicon.countries | lexicon.states | REGIONS
        super().__init__()

    def find(self, text: str) -> Iterator[Range]:
        text = without_markup(text)
        places = masked(text, foreign_prose(text, self._lexicon))
        found = joined([*self._with_a_street(places), *self._without_a_street(places)])
        for start, end in labelled_addresses(text):
            # "12 Oak St" on the line above "City: Reno" is the form's first line.
            above = (
                first for first, last in found if 0 < start - last < 12 and not text[last:start].strip(" ,\n")
            )
            has_street = _STREET_LABEL.match(text, start)
            found.append((start if has_street else next(above, start), end))
        yield from joined(found)

    def _with_a_street(self, text: str) -> Iterator[Range]:
        for street in self._streets.find(text):
            start = _with_leading_parts(text, street.start)
            tail = self._tail(text, street.end)
            end = self._with_cross_street(text, tail.end)
            if end > tail.end:
                tail = self._tail(text, end)
                tail.has_cross_street = True
            if street.evidence + tail.evidence + self._evidence_before(text, start, street, tail) >= SURE:
                yield start, tail.end

    def _without_a_street(self, text: str) -> Iterator[Range]:
        for unit in _UNIT_START.finditer(text):
            if (tail := self._tail(text, unit.end())).evidence >= SURE:
                yield unit.start(), tail.end
        for street in chain(_STREET_WITHOUT_NUMBER.finditer(text), _STREET_IN_LOWER_CASE.finditer(text)):
            tail = self._tail(text, street.end())
            lead = before(text, street.start(), 70)
            is_named = street[0].istitle() and street[0].split()[-1].lower() in SURE_STREET_KINDS
            is_announced = _ANNOUNCED.search(lead) or (is_named and lead.endswith(" on "))
            if tail.is_unmistakable or (is_announced and (is_named or tail.has_town)):
                yield street.start(), tail.end
        for match in _TOWN_STATE_ZIP.finditer(text):
            if match["state"].lower() in self._lexicon.state_codes and (
                match["state"] != "ID" or "," in match[0]
            ):
                yield match.span()
        yield from (match.span("postcode") for match in _NAMED_POSTCODE.finditer(text))
        yield from (match.span() for match in _LONE_POSTCODE.finditer(text))
        for match in _POSTCODE_OF_A_PLACE.finditer(text):
            words = match["place"].rpartition(",")[2].split() or [""]
            last = fold(words[-1])
            # "from Austin 10423" may be a customer and an order, so that word alone is not enough.
            is_doubtful = last in self._lexicon.given_names or self._lexicon.is_ordinary(last)
            names = (" ".join(words[n:]) for n in range(len(words) - (is_doubtful and not match["home"])))
            is_home = match["home"] and not words[-1].islower() and last not in LABELS
            if is_home or last in self._regions or any(map(self._lexicon.is_place, names)):
                yield match.span("postcode")

    def _evidence_before(self, text: str, start: int, street: Street, tail: _Tail) -> int:
        lead, written = before(text, start, 70), text[street.start : street.end]
        is_one_place = bool(_ONE_PLACE.fullmatch(written))  # "12 Heron Bend", but not "12 Garden Lights"
        if _ANNOUNCED.search(lead):
            return 2 + (start < street.start or is_one_place)
        if start < street.start:
            return 2 if street.evidence >= POSSIBLE else 1
        if street.evidence in (BARE, POSSIBLE) and written[0].isdigit() and written.istitle():
            if _NUMBERED_THING.search(lead.removesuffix("for ").removesuffix("instead of ")):
                return 0
            if is_one_place and self._lexicon.is_place(text[street.end : tail.end].strip(", ")):
                return SURE
            is_a_quantity = written[1] == " " and not re.search(r"(?:^|: |(?:at|to|is|'s|be|from) )$", lead)
            return 2 * (tail.has_town or (is_one_place and not is_a_quantity))
        if street.evidence == LIKELY and not _NUMBERED_THING.search(lead.removesuffix("for ")):
            name = fold(written.split()[1])
            could_be_a_quantity = written[1] == " " and not re.search(r"\b(?:at|to|is|be|from) $", lead)
            is_name_like = written.istitle() or tail.has_town or name in self._lexicon.proper
            return is_name_like and (not could_be_a_quantity or not self._lexicon.is_ordinary(name))
        return 0

    def _with_cross_street(self, text: str, end: int) -> int:
        cross = _CROSS_STREET.match(text, end)
        if not cross or fold(cross["kind"]) not in self._lexicon.street_kinds:
            return end
        is_named = cross["name"].istitle() or not self._lexicon.is_ordinary(fold(cross["name"]))
        return cross.end() if is_named else end

    def _tail(self, text: str, position: int) -> _Tail:
        """Read on part by part. A doubtful word counts only once a postcode or a region follows it."""
        keys: list[str] = []
        before_aside = 0
        tail, doubtful, previous = _Tail(position), 0, before(text, position, 12)
        for _ in range(MAX_PARTS):
            part = _PART.match(text, position)
            if not part or _ends_the_sentence(part, previous):
                break
            position, previous = part.end(), part[0]
            if part["unit"] and not tail.is_complete:
                tail.has_unit = tail.has_unit or not doubtful
            elif (part["unit"] or _is_care_of(part)) and tail.is_complete:
                if doubtful or not _closes_the_address(text, part):
                    break
            elif part["aside"] or part["care_of"]:
                if tail.is_complete:
                    break
                if not _is_care_of(part):
                    before_aside = before_aside or tail.end
                    continue
            elif part["postcode"] and not tail.has_postcode and not _is_counting(text, part):
                follows_a_state = bool(keys) and (
                    keys[-1] in self._lexicon.state_codes or keys[-1] in self._lexicon.states
                )
                tail.is_unmistakable = (
                    follows_a_state and len(keys) > 1 and len(part["postcode"]) >= 5
                ) or bool(re.fullmatch(_UNMISTAKABLE_POSTCODE, part["postcode"], re.VERBOSE | re.IGNORECASE))
                tail.has_postcode, tail.is_complete = True, bool(keys)
                tail.has_town = bool(keys)
            elif (
                part["number"]
                and keys
                and not doubtful
                and part["gap"] == " "
                and _ends_the_line(text, position)
            ):
                pass  # a postal district: "Dublin 8"
            elif part["province"]:
                pass
            elif (
                keys
                and _is_region_code(text, part)
                and (part["number"] or part["word"].lower() in FUNCTION_WORDS)
            ):
                doubtful += 1
                continue
            elif part["word"]:
                keys.append(fold(part["word"]).replace(".", ""))
                belongs = self._belongs(text, part, keys, tail, doubtful)
                if belongs is False or doubtful == 4:
                    break
                if belongs is None:
                    doubtful += 1
                    continue
            else:
                break
            tail.end, doubtful = position, 0
        if before_aside and not tail.has_postcode:  # only a postcode shows that the address went on
            tail.end = before_aside
        return tail

    def _belongs(
        self, text: str, part: re.Match[str], keys: list[str], tail: _Tail, doubtful: int
    ) -> bool | None:
        """Whether a word is part of the address, or None while that depends on what follows."""
        word, key, lexicon = part["word"], keys[-1], self._lexicon
        if any(" ".join(keys[-length:]) in self._regions for length in (1, 2, 3, 4)):
            tail.is_complete = tail.has_postcode and tail.has_town
            tail.has_region, tail.has_town = True, tail.has_town or tail.has_postcode
            return True
        if key in lexicon.state_codes or key in ("us", "on"):
            has_postcode = (following := _PART.match(text, part.end())) and following["postcode"]
            if len(keys) > 1 and (word.isupper() or key not in FUNCTION_WORDS or has_postcode):
                return True if word.isupper() or not doubtful or has_postcode else None
        if key in PLACE_PARTICLES and len(keys) > 1 and part["gap"] == " " and key != "on":
            return None
        if key in FUNCTION_WORDS or key in LABELS or key in TITLES or key in CALENDAR_WORDS:
            return False
        if text.startswith((":", "@"), part.end()) or (key.endswith("'s") and word.islower()):
            return False
        if tail.is_complete or key in CHAT_AND_TRADE_WORDS or self._starts_a_name_or_sentence(text, part):
            return None
        is_place = word[0].isupper() or not lexicon.is_ordinary(key) or key in lexicon.mostly_capitalised
        if is_place and (not doubtful or keys[-2] in PLACE_PARTICLES):
            tail.has_town = True
            return True
        return None

    def _starts_a_name_or_sentence(self, text: str, part: re.Match[str]) -> bool:
        following = _PART.match(text, part.end())
        if not following or not following["word"] or following["gap"] != " " or part["gap"] == " ":
            return False
        key, next_key = fold(part["word"]), fold(following["word"])
        if key in self._lexicon.given_names and next_key in self._lexicon.family_names:
            return key not in ("san", "santa", "new", "los", "las")
        is_ordinary = self._lexicon.is_ordinary
        return (
            "\n" in part["gap"] and is_ordinary(key) and following["word"].islower() and is_ordinary(next_key)
        )


def _with_leading_parts(text: str, start: int) -> int:
    for _ in range(4):
        part = _LEADING_PART.search(text, max(0, start - 60), start)
        if not part or (
            _NUMBER_FIRST.match(part[0]) and _NUMBERED_THING.search(before(text, part.start(), 10))
        ):
            break
        if (opening := _OPENING_ORDER.match(text)) and opening.start("order") == part.start():
            break
        start = part.start()
    return start


def _ends_the_sentence(part: re.Match[str], previous: str) -> bool:
    if not part["gap"].startswith("."):
        return False
    last = re.split(r"\W", previous.lower())[-1]
    if last.isdigit():  # Hungarian house numbers end in a full stop
        return not (
            part["unit"] or "," in part["gap"] or re.search(r"\b(?:u\.|utca|út|tér|körút) \d+$", previous)
        )
    return not (last in ABBREVIATIONS or len(last) == 1)


def _is_care_of(part: re.Match[str]) -> bool:
    return bool(part["care_of"] or re.match(_CARE_OF, part["aside"] or "", re.VERBOSE | re.IGNORECASE))


def _closes_the_address(text: str, part: re.Match[str]) -> bool:
    """For a unit after the postcode, which could also open the next address or number an order."""
    if "\n\n" in part["gap"].replace(" ", "") or re.match(r"#\s?\d{4}", part["unit"] or ""):
        return False
    return not _NEXT_STREET.match(text, part.end())


def _is_region_code(text: str, part: re.Match[str]) -> bool:
    """Short and set off on both sides, where even "no" and "be" are codes."""
    code = part["word"] or part["number"]
    return bool(
        code
        and code != "US"
        and len(code) <= 3
        and part["gap"].strip(" ")
        and _ends_the_line(text, part.end())
    )


def _is_counting(text: str, number: re.Match[str]) -> bool:
    following = re.compile(rf" ({WORD})").match(text, number.end())
    return bool(following and following[1].lower() in COUNTED_THINGS)


def _ends_the_line(text: str, position: int) -> bool:
    return text[position : position + 1] in ("", "\n", ",", ".")
