"""Amounts as people and tools write them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from bot.evidence.text import NUMBER_IN_WORDS, pattern, whole_number

_SPELLINGS = {
    "$": "$ us$ ca$ a$ nz$ hk$ mx$ r$ usd cad aud dollar dollars bucks 美元 美金",
    "€": "€ eur euro euros 欧元",
    "£": "£ gbp quid 英镑",
    "¥": "¥ cn¥ cny rmb jpy yuan yen 元 块钱 人民币 日元",
    "₹": "₹ inr rupees",
    "₩": "₩ krw",
    **{code: code for code in ("chf", "sek", "nok", "dkk", "pln", "czk", "sgd", "aed", "zar")},
}
_CURRENCY_OF = {word: currency for currency, words in _SPELLINGS.items() for word in words.split()}
_WORDS = "|".join(sorted((word for word in _CURRENCY_OF if word.isalpha()), key=len, reverse=True))
_CODES = "|".join(word for word in _CURRENCY_OF if word.isascii() and word.isalpha() and len(word) == 3)
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,4}(?:\.\d{1,6})?|\d{1,12}(?:\.\d{1,6}|,\d\d(?!\d))?)"
_UNIT = r"""
    (?![\d/:-]|[.,]\d| ?(?:%|[x×] |percent|kg|g\b|lb|oz|cm|mm|m\b|l\b|inch|days?|hours?|weeks?|months?
    |years?|business
    |items?|units?|orders?|of\b|[ap]m\b|[^\x00-\x7f。]))"""
_AMOUNT = pattern(
    rf"""
    (?P<sign>[$€£¥₹₩]|\b(?:{_CODES})) ?(?P<signed>{_NUMBER})
    |(?<![\w.,\#-])(?:(?P<number>{_NUMBER}) ?(?P<word>(?:{_WORDS})(?![a-z])|[$€£](?! ?\d))
    |(?P<bare>\d{{1,3}}(?:,\d{{3}})*\.\d\d|\d{{4,9}}\.\d\d){_UNIT})
    |\b(?:total(?: is| of|:)?|refund(?: is| of| him| her| them)|costs?|price(?: is|:)|comes to)[ ]
    (?P<cued>\d{{1,5}}){_UNIT}(?! ?[a-z]{{0,2}}[$€£]| (?!for|to|in|and|back)[a-z])
    """
)
_SPELLED_OUT = pattern(rf"({NUMBER_IN_WORDS}) ?({_WORDS})(?![a-z])")
_CURRENCY_WORD = pattern(r"dollar|bucks|euro|quid|yuan|元|块钱|镑")


class Amount(NamedTuple):
    value: Decimal
    currency: str | None  # None for a bare "12.50"
    start: int
    end: int


def amounts_in(text: str) -> Iterator[Amount]:
    for found in _AMOUNT.finditer(text):
        number = found["signed"] or found["number"] or found["bare"] or found["cued"]
        currency = _CURRENCY_OF.get((found["sign"] or found["word"] or "").lower())
        start = found.start("cued") if found["cued"] else found.start()
        yield Amount(_decimal(number), currency, start, found.end())
    if _CURRENCY_WORD.search(text):
        for found in _SPELLED_OUT.finditer(text):
            yield Amount(Decimal(whole_number(found[1])), _CURRENCY_OF[found[2].lower()], *found.span())


def values_in(text: object) -> set[Decimal]:
    return {amount.value for amount in amounts_in(text)} if isinstance(text, str) else set()


def _decimal(number: str) -> Decimal:
    return Decimal(re.sub(r",(\d\d)$", r".\1", number).replace(",", ""))
