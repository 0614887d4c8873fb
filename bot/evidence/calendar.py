"""Dates and lengths of time as people and tools write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from bot.evidence.text import NUMBER_IN_WORDS, pattern, whole_number

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = r"""
    (?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?|sep(?:t|tember)?
    |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"""
_TH = r"(?:st|nd|rd|th)"
_YEAR = r"(?:,? (?P<year>20\d\d)\b)?"
_SPELLINGS = (
    pattern(r"(?<!\d)(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
    pattern(rf"\b(?P<month>{_MONTH})\.? (?:the )?(?P<day>\d\d?){_TH}?\b(?![.:]\d){_YEAR}"),
    pattern(rf"(?<![\w.$-])(?P<day>\d\d?){_TH}?(?: of | |-)(?P<month>{_MONTH}){_YEAR}"),
    pattern(
        r"(?:(?P<year>20\d\d) ?年 ?)?(?P<month>\d\d?|[一二三四五六七八九十]{1,2}) ?月 ?"
        r"(?P<day>\d\d?|[一二三四五六七八九十]{1,3}) ?[日号]"
    ),
    pattern(r"(?<![\w/.-])(?P<either>\d\d?)[/.-](?P<other>\d\d?)[/.-](?P<year>20\d\d|(?<=/)\d\d)\b"),
    pattern(
        r"(?:(?<=\bon )|(?<=\bby )|(?<=until )|(?<=ed )|(?<=ETA ))(?P<either>\d\d?)/(?P<other>\d\d?)\b(?!/)"
    ),
    pattern(rf"(?<=\bthe )(?P<day>\d\d?){_TH}\b(?! (?:of|item|order|one|time|attempt|floor|{_MONTH}))"),
)
_HOURS = {
    "minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 720, "year": 8760,
    "分钟": 1 / 60, "小时": 1, "天": 24, "工作日": 24, "周": 168, "星期": 168, "个月": 720, "年": 8760,
}  # fmt: skip
_COUNT = rf"\d{{1,3}}|{NUMBER_IN_WORDS}"
_SPAN = pattern(
    rf"""
    (?<![\w.$/月第周期])(?:(?P<low>{_COUNT}) ?(?:[-–~到至]|to|or|and) ?)?
    (?P<high>{_COUNT}|(?:a )?few|(?:a )?couple(?: of)?|several|几
    |(?:(?<=in )|(?<=about )|(?<=over )|(?<=takes ))an?)
    [ -]?(?:(?:business|working|calendar|more|full)[ -])?(?:个(?!月))?
    (?P<unit>(?:minute|hour|day|week|month|year)(?=s?\b)|分钟|小时|天|工作日|周|星期|个月|年)s?
    """
)
_VAGUE = {"few": (2, 5), "couple": (2, 3), "several": (3, 7), "几": (2, 7)}


class Day(NamedTuple):
    """A date, of which the year and the month may be left out."""

    year: int | None
    month: int | None
    day: int

    def fits(self, other: "Day") -> bool:
        return all(None in pair or pair[0] == pair[1] for pair in zip(self, other, strict=True))

    def in_year(self, year: int) -> date | None:
        with suppress(ValueError):
            return date(self.year or year, self.month or 0, self.day)
        return None


class Span(NamedTuple):
    """A length of time or a range, in hours."""

    low: float
    high: float
    unit: float
    is_vague: bool


def day_of(moment: date) -> Day:
    return Day(moment.year, moment.month, moment.day)


def dates_in(text: str) -> Iterator[tuple[re.Match[str], list[Day]]]:
    """Each date with its readings: 3/4 has two."""
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text):
            parts = found.groupdict()
            year = 2000 + int(parts["year"][-2:]) if parts.get("year") else None
            if "either" in parts:
                either, other = int(parts["either"]), int(parts["other"])
                yield found, [Day(year, either, other), Day(year, other, either)]
            else:
                yield found, [Day(year, _month(parts.get("month")), whole_number(parts["day"]))]


def spans_in(text: str) -> Iterator[tuple[re.Match[str], Span]]:
    for found in _SPAN.finditer(text):
        unit, count = _HOURS[found["unit"].lower()], found["high"].lower()
        vague = next((bounds for word, bounds in _VAGUE.items() if word in count), None)
        high = whole_number(count) or 1
        low, high = vague or (whole_number(found["low"]) if found["low"] else high, high)
        yield found, Span(low * unit, high * unit, unit, vague is not None)


def _month(written: str | None) -> int | None:
    if written is None:
        return None
    return _MONTHS.index(written[:3].lower()) + 1 if written[:3].lower() in _MONTHS else whole_number(written)
