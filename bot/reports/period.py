"""A stretch of whole days in the shop's time zone."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from time import strptime
from zoneinfo import ZoneInfo

from tools.values.result import Refusal
from tools.values.text import _

DAY = timedelta(days=1)
YEARS = range(2000, 2200)

_DATE = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
_SPELLINGS = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_OTHER_NAMES = {
    "": "today",
    "今天": "today",
    "昨天": "yesterday",
    "本周": "week",
    "上周": "last week",
    "本月": "month",
    "上月": "last month",
    "今年": "year",
}


@dataclass(frozen=True)
class Period:
    since: date
    until: date  # and with it
    zone: ZoneInfo

    def __post_init__(self) -> None:
        if self.since > self.until:
            raise Refusal(
                _("The first day, {since}, is after the last, {until}.", since=self.since, until=self.until)
            )

    @property
    def start(self) -> float:
        return datetime.combine(self.since, time(), self.zone).timestamp()

    @property
    def end(self) -> float:
        return datetime.combine(self.until + DAY, time(), self.zone).timestamp()

    def __str__(self) -> str:
        days = str(self.since) if self.since == self.until else f"{self.since} – {self.until}"
        return f"{days} ({self.zone.key})"


def between(since: str | None, until: str | None, zone: ZoneInfo) -> Period:
    """Without a last day it runs to today. Without a first, it is the last day alone."""
    today = datetime.now(zone).date()
    last = _day(until, today) if until else today
    return Period(_day(since, today) if since else last, last, zone)


def period_in(text: str, zone: ZoneInfo) -> Period | None:
    """None when the words name no period. A week starts on Monday."""
    words = " ".join(_plain(text).replace("_", " ").strip(" `*?.").split())
    words = re.sub(r"^(?:for |from )?(?:the )?(?:this )?", "", words)
    today = datetime.now(zone).date()
    monday, first = today - today.weekday() * DAY, today.replace(day=1)
    named = {
        "today": (today, today),
        "yesterday": (today - DAY, today - DAY),
        "week": (monday, today),
        "last week": (monday - 7 * DAY, monday - DAY),
        "month": (first, today),
        "last month": ((first - DAY).replace(day=1), first - DAY),
        "year": (first.replace(month=1), today),
    }
    if days := named.get(_OTHER_NAMES.get(words, words)):
        return Period(*days, zone)
    if count := re.fullmatch(r"(?:last |past )?([1-9]\d{0,3}) ?(?:days?|d|天)", words):
        return Period(today - (int(count[1]) - 1) * DAY, today, zone)
    dates = [each[0] for each in re.finditer(_DATE, words)]
    rest = re.sub(_DATE, "", words).strip()
    if len(dates) == 1 and rest in ("", "since"):
        return between(dates[0], None if rest else dates[0], zone)
    if len(dates) == 2 and rest in ("", "to", "until", "-", "..", "到"):
        return between(dates[0], dates[1], zone)
    return None


def _day(text: str, today: date) -> date:
    """03/04/2026 could be either of two days, so a day needs its year first or its month's name."""
    words = " ".join(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|[-/.,年月日]", " ", _plain(text)).split())
    if words and (day := {"today": today, "yesterday": today - DAY}.get(_OTHER_NAMES.get(words, words))):
        return day
    for spelling in ("%Y%m%d",) if re.fullmatch(r"\d{8}", words) else _SPELLINGS:
        with suppress(ValueError):
            if (day := date(*strptime(words, spelling)[:3])).year in YEARS:
                return day
    raise Refusal(_("I can't read {text} as a day. Write it as YYYY-MM-DD.", text=repr(text[:40])))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().translate(_DASHES)
