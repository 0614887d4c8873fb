"""Holiday windows as people type them: "Christmas: 1 Nov to 24 Dec, return by 31 Jan"."""

import re
import unicodedata
from datetime import date
from typing import NamedTuple

from babel.dates import get_month_names

from bot.conversation.lookups import NoAnswer
from tools.rules.settings import HolidayWindow
from tools.values.text import _

_MONTHS = {name[:3].lower(): number for number, name in get_month_names(locale="en").items()}
_NAME = "|".join([*get_month_names(locale="en").values(), "sept", *_MONTHS])
_DAY, _YEAR = r"(\d\d?)(?:st|nd|rd|th|\.)?", r"(?:,? (20\d\d)(?![-/.年]\d))?"
_DATE = re.compile(
    rf"(?<!\d)(?:{_DAY} ?(?:of )?({_NAME})\b\.?{_YEAR}|\b({_NAME})\.? ?{_DAY}{_YEAR}"
    r"|(?:(20\d\d)年)?(\d\d?)月(\d\d?)|(20\d\d)[-/.](\d\d?)[-/.](\d\d?)"
    r"|(\d\d?)[/.](\d\d?)(?:[/.](20\d\d|\d\d))?)(?!\d)",
    re.IGNORECASE,
)
_LONGEST_WITHOUT_YEARS = 270  # days. A longer window more likely has its dates in the wrong order


class _Day(NamedTuple):
    typed: str
    year: int | None
    month: int
    day: int

    def within(self, year: int) -> date:
        try:
            return date(year, self.month, self.day)
        except ValueError:
            raise NoAnswer(_('"{typed}" is not a day in {year}.', typed=self.typed, year=year)) from None

    def nearest(self, to: date, *, later: bool) -> date:
        ahead = (self.month, self.day) > (to.month, to.day)
        behind = (self.month, self.day) < (to.month, to.day)
        return self.within(self.year or (to.year + behind if later else to.year - ahead))


def holiday_window(line: str, today: date) -> HolidayWindow:
    """Without years, it is the next such window to close. Raises NoAnswer."""
    line = " ".join(unicodedata.normalize("NFKC", line).split())
    name, colon, rest = line.rpartition(":")
    found = list(_DATE.finditer(rest))
    if len(found) != 3:
        raise NoAnswer(
            _('"{typed}" needs three dates: the first and last order, and the last return.', typed=line)
        )
    days = [_day(each) for each in found]
    fixed = next((at for at, day in enumerate(days) if day.year), 2)
    dates = [days[fixed].nearest(today, later=True)]
    for day in days[fixed + 1 :]:
        dates.append(day.nearest(dates[-1], later=True))
    for day in reversed(days[:fixed]):
        dates.insert(0, day.nearest(dates[0], later=False))
    first, last, back = dates
    is_guessed = not all(day.year for day in days)
    if not first <= last <= back or (is_guessed and (back - first).days > _LONGEST_WITHOUT_YEARS):
        raise NoAnswer(_('The dates in "{typed}" seem out of order. Check them, or add years.', typed=line))
    name = name if colon else re.sub(r"(?i)\b(?:orders|from)\b", "", rest[: found[0].start()])
    return HolidayWindow(
        name=name.strip(" ,-–") or "holiday", bought_from=first, bought_until=last, return_until=back
    )


def as_line(window: HolidayWindow) -> str:
    return f"{window.name}: {window.bought_from} – {window.bought_until}, {window.return_until}"


def _day(found: re.Match[str]) -> _Day:
    parts = found.groups()
    if parts[0] or parts[3]:
        day, name, year = parts[:3] if parts[0] else (parts[4], parts[3], parts[5])
        month = _MONTHS[name[:3].lower()]
    elif parts[7] or parts[10]:
        year, month, day = parts[6:9] if parts[7] else parts[9:12]
    else:
        (month, day), year = sorted(map(int, parts[12:14])), parts[14]
        if month != day <= 12:
            raise NoAnswer(
                _('"{typed}" can be read in two ways. Write the month in letters.', typed=found[0])
            )
    return _Day(found[0], 2000 + int(year) % 100 if year else None, int(month), int(day))
