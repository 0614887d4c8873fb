"""Amounts as people and tools write them, in any language."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from bot.evidence.languages import currencies
from bot.evidence.text import NUMBER_IN_WORDS, whole_number

# Everyday names that Babel does not have.
_SPOKEN = {"美元": "$", "美金": "$", "英镑": "£", "元": "¥", "日元": "¥", "円": "¥", "rmb": "¥", "원": "₩"}
_NUMBER = r"""(?:
    \d{1,3}(?:[,']\d{3}){1,4}(?:\.\d{1,6})?(?!\d)
    | \d{1,3}(?:\.\d{3}){1,4}(?:,\d\d?)?(?!\d)
    | \d{1,3}(?:[ ]\d{3}){1,4}(?:,\d\d)?(?![.,]?\d)
    | \d{1,12}(?:\.\d{1,6}|,\d\d?(?!\d))?)"""
_LETTER = r"[a-z\u00c0-\u052f]"
_NO_UNIT = r"(?![\d/:-]|[.,]\d|[ ]?(?:[%×\"]|(?:x|percent|kg|g|lbs?|oz|[cm]?m|l|inch(?:es)?|days?|hours?)\b))"
_DECIMALS = re.compile(r"[.,](\d{1,2}|\d{4,})$")
_MAY_BE_A_DAY_OR_AN_HOUR = 32


class Amount(NamedTuple):
    value: Decimal
    currency: str | None  # None for a bare "12.50"
    start: int
    end: int

    @property
    def is_certain(self) -> bool:
        """A bare "17.03" or "14.30" need not be money."""
        return self.currency is not None or self.value >= _MAY_BE_A_DAY_OR_AN_HOUR


def amounts_in(text: str) -> Iterator[Amount]:
    kinds, in_digits, in_words = _spellings()
    for found in in_digits.finditer(text):
        number = found["signed"] or found["number"] or found["bare"]
        yield Amount(
            _decimal(number), kinds.get((found["sign"] or found["word"] or "").lower()), *found.span()
        )
    if "dollar" in text or "元" in text:
        for found in in_words.finditer(text):
            yield Amount(Decimal(whole_number(found[1])), kinds.get(found[2].lower()), *found.span())


def values_in(text: object) -> set[Decimal]:
    return {amount.value for amount in amounts_in(text)} if isinstance(text, str) else set()


@cache
def _spellings() -> tuple[dict[str, str | None], re.Pattern[str], re.Pattern[str]]:
    kinds = currencies() | _SPOKEN
    longest_first = sorted(kinds, key=len, reverse=True)
    # "ft" and "l" are units too, and a name does not come before its number.
    words = "|".join(re.escape(each) for each in longest_first if each not in ("ft", "l"))
    signs = "".join(each for each in kinds if len(each) == 1 and not each.isalpha())
    codes = "|".join(each for each in kinds if re.fullmatch("[a-z]{3}|kr", each) and each != "try")
    in_digits = rf"""
        (?P<sign>[{signs}]|\b(?:{codes}))[ ]?(?P<signed>{_NUMBER})
        | (?<![a-z\d_.,\#])(?:
            (?P<number>{_NUMBER})[ ]?(?P<word>{words})(?!{_LETTER}|\d)(?!(?<=[{signs}])[ ]\d+[.,]\d\d)
            | (?<!-)(?P<bare>\d{{1,3}}(?:,\d{{3}})+\.\d\d
                | \d{{1,3}}(?:\.\d{{3}})+,\d\d|\d{{1,9}}[.,]\d\d){_NO_UNIT})
    """
    in_words = rf"({NUMBER_IN_WORDS}) ?(dollars?|[美日]?元)"
    return kinds, re.compile(in_digits, re.IGNORECASE | re.VERBOSE), re.compile(in_words, re.IGNORECASE)


def _decimal(number: str) -> Decimal:
    """Three digits after a mark are thousands, whichever the mark."""
    decimals = _DECIMALS.search(number)
    whole = re.sub(r"\D", "", number[: decimals.start()] if decimals else number)
    return Decimal(f"{whole}.{decimals[1]}" if decimals else whole)
