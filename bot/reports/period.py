"""A stretch of whole days in the shop's time zone."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from tools.values.result import Refusal
from tools.values.text import _

DAY = timedelta(days=1)
YEARS = range(2000, 2200)

_DATE = r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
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
    last = _day(until) if until else datetime.now(zone).date()
    return Period(_day(since) if since else last, last, zone)


def period_in(text: str, zone: ZoneInfo) -> Period | None:
    """None when the words name no period. A week starts on Monday."""
    words = " ".join(unicodedata.normalize("NFKC", text).lower().replace("_", " ").strip(" `*?.").split())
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
    if len(dates) == 2 and rest in ("", "to", "until", "-", "–", "..", "到"):
        return between(dates[0], dates[1], zone)
    return None


def _day(text: str) -> date:
    try:
        if (parts := re.fullmatch(_DATE, text.strip())) and int(parts[1]) in YEARS:
            return date(*map(int, parts.groups()))
    except ValueError:
        pass
    raise Refusal(_("That is no day that I can read. Write it as YYYY-MM-DD."))
