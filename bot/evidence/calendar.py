"""Dates and lengths of time as people and tools write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from bot.evidence.languages import months
from bot.evidence.text import NUMBER_IN_WORDS, pattern, whole_number

_TH = r"(?:st|nd|rd|th)"
_NAME = r"(?P<name>[a-zA-Z\u00c0-\u052f]{3,16})(?P<stop>\.)?"
_YEAR = r"(?:,? (?:de )?(?P<year>20\d\d)\b)?"
_SPELLINGS = (
    pattern(r"(?<!\d)(?P<year>20\d\d)(?:[-/]|\. ?)(?P<month>\d\d?)(?:[-/]|\. ?)(?P<day>\d\d?)(?!\d)"),
    pattern(
        rf"(?<![\w.$\#])(?<!\d[,:])(?P<day>\d\d?)(?:{_TH}|er|[.o°]|\.o|:[ae]|-го)?"
        rf"(?: of | de | |-){_NAME}{_YEAR}"
    ),
    pattern(rf"(?<![\w\u00c0-\u052f]){_NAME} (?:the )?(?P<day>\d\d?){_TH}?\b(?![.,:]\d){_YEAR}"),
    pattern(
        r"(?:(?P<year>20\d\d) ?[年년] ?)?(?P<month>\d\d?|[一二三四五六七八九十]{1,2}) ?[月월] ?"
        r"(?P<day>\d\d?|[一二三四五六七八九十]{1,3}) ?[日号일]"
    ),
    pattern(
        r"(?<![\w/.-])(?P<either>\d\d?)(?:[/-]|\. ?)(?P<other>\d\d?)(?:[/-]|\. ?)"
        r"(?P<year>20\d\d|(?<=\d\d\.\d\d\.)\d\d|(?<=/)\d\d)\b"
    ),
    pattern(r"(?:(?<=\bon )|(?<=\bby )|(?<=until )|(?<=ETA ))(?P<either>\d\d?)/(?P<other>\d\d?)\b(?!/)"),
    pattern(rf"(?<=\bthe )(?P<day>\d\d?){_TH}\b(?! [a-z])"),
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
    taken: set[int] = set()
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text):
            if taken.isdisjoint(range(*found.span())) and (readings := _readings(found)):
                taken.update(range(*found.span()))
                yield found, readings


def _readings(found: re.Match[str]) -> list[Day]:
    parts = found.groupdict()
    year = 2000 + int(parts["year"][-2:]) if parts.get("year") else None
    if "either" in parts:
        either, other = int(parts["either"]), int(parts["other"])
        return [Day(year, either, other), Day(year, other, either)]
    day = whole_number(parts["day"])
    if "name" not in parts:
        return [Day(year, whole_number(parts["month"]) if "month" in parts else None, day)]
    name, comes_first = parts["name"].lower(), found.start("name") < found.start("day")
    # Before its day, a month has a capital, and a stop after a whole name ends the sentence.
    if parts["name"] == "may" or (comes_first and (parts["name"].islower() or (parts["stop"] and name[4:]))):
        return []
    may_be_short = year or (parts["stop"] and not comes_first)
    named = months().get(name) or (months().get(f"{name}.") if may_be_short else None)
    return [Day(year, month, day) for month in named or ()]


def spans_in(text: str) -> Iterator[tuple[re.Match[str], Span]]:
    for found in _SPAN.finditer(text):
        unit, count = _HOURS[found["unit"].lower()], found["high"].lower()
        vague = next((bounds for word, bounds in _VAGUE.items() if word in count), None)
        high = whole_number(count) or 1
        low, high = vague or (whole_number(found["low"]) if found["low"] else high, high)
        yield found, Span(low * unit, high * unit, unit, vague is not None)
