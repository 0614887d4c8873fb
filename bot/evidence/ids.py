"""Order ids, item ids, tracking numbers, references, payment methods and a card's last four."""

import re
from collections.abc import Iterator

from bot.evidence.money import amounts_in
from bot.evidence.prose import Prose
from bot.evidence.sources import Evidence
from bot.evidence.text import pattern
from bot.privacy.scrubbed import Scrubbed, fill

_TOKEN = pattern(r"(?<![\w.$€£¥\[])(?<!\d,)[a-z0-9]+(?:[_-][a-z0-9]+)*")
_ANY_TOKEN = pattern(r"[a-z0-9]+(?:[_-][a-z0-9]+)*")
_DIGITS = re.compile(r"\d+")
_MEASURE_OR_DATE = pattern(
    r"\d{1,4}(?:-\d{1,4}){0,2}(?:-?[a-z]{1,9}){0,2}|\d{4}-\d\d-\d\dt\d\d|(?:usd|eur|gbp|cny|rmb|chf|sek)\d+"
)
_LOOKS_LIKE_AN_ID = pattern(r"\d{5}|[a-z][_-]?\d{3}|\d{3}[a-z]+\d|^[a-z]{1,3}-\d+$|_\d")
_ANNOUNCES_AN_ID = pattern(
    r"""
    (?:\#|\b(?:order|ticket|case|rma|ref|reference|tracking|id|code|number)(?: is|:|\.)?[ ]
    |(?:单号|编号|工单)[是为:]? ?)$
    """
)
_LAST_FOUR = pattern(
    r"""
    (?:\bend(?:ing|s)(?: in| with)?|last (?:four|4)(?: digits)?(?: are| is|:)?|[•x·]{2,4}|…|\bvisa
    |\bmastercard
    |尾号[是为:]?) ?\(?(\d{4})\b
    """
)
_TRACKING = pattern(
    r"(?:tracking(?: number| no\.| id| code)?(?: is|:)? |(?:运单|快递单|物流单)号[是为:]? ?)\#?$"
)
_EXAMPLE = pattern(r"(?:e\.g\.|\blike|such as|for example|例如|比如)[,:]? ?\#?[a-z]?(?:1234\d{0,6}|0{4,10})$")


def unfounded_id(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    text = prose.text
    if named := list(ids_in(text)):
        known = known_ids(evidence.lowered)
        not_parcels = {str(r.get(field)) for r in evidence.records for field in ("item_id", "product_id")}
        for found, key in named:
            is_mistaken = found[0] in not_parcels and _TRACKING.search(_before(found))
            if is_mistaken or not (key in known or _is_a_compound(found[0], known)):
                why = fill("{} is not an id that a tool or staff gave for that", prose.quote(found[0]))
                return prose.objection(found[0], why)
    if endings := _LAST_FOUR.findall(text):
        given = {*_LAST_FOUR.findall(evidence.text), *_DIGITS.findall(evidence.from_people)}
        given |= {digits[-4:] for digits in re.findall(r"\d{6,}", evidence.text)}
        if unknown := next((each for each in endings if each not in given), None):
            return prose.objection(
                unknown, fill("nothing that a tool or staff gave ends in {}", prose.quote(unknown))
            )
    return None


def ids_in(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each with the spelling that `known_ids` has."""
    amounts = {at for each in amounts_in(text) for at in range(each.start, each.end)}
    for found in _TOKEN.finditer(text):
        if _is_an_id(found) and found.start() not in amounts:
            yield found, _key(found[0])


def _is_an_id(found: re.Match[str]) -> bool:
    token = found[0]
    if token.isalpha() or not _DIGITS.search(token) or _EXAMPLE.search(_before(found) + token):
        return False
    if token.isdigit() and len(token) > 2 and _ANNOUNCES_AN_ID.search(_before(found)):
        return True
    return bool(_LOOKS_LIKE_AN_ID.search(token)) and not _MEASURE_OR_DATE.fullmatch(token)


def known_ids(text: str) -> set[str]:
    """People drop an id's letters: #W2378156 may be called 2378156."""
    with_digits = " ".join(filter(_DIGITS.search, set(text.split())))
    tokens = {token for token in _ANY_TOKEN.findall(with_digits) if not token.isalpha()}
    return {*map(_key, tokens), *_DIGITS.findall(" ".join(tokens))}


def _is_a_compound(token: str, known: set[str]) -> bool:
    """Some languages join an id to a word: "W1234567-Bestellung"."""
    return all(part.isalpha() or part in known for part in token.lower().split("-")) and bool(
        re.search(r"[a-z]{4}", token)
    )


def _key(token: str) -> str:
    return token.lower().replace("-", "")


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 24) : found.start()]
