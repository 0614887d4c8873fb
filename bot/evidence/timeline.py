"""The dates and lengths of time in the evidence, and those that follow from them."""

import re
from datetime import date, timedelta
from functools import cached_property

from bot.evidence.calendar import Day, Span, dates_in, day_of, spans_in
from bot.evidence.sources import Evidence
from bot.memory.records import StaffMessage

MOST_DATES = 40
MOST_SPANS = 10

_COUNT = re.compile(r"(?<![\w$€£.,#])\d{1,3}(?![\d.,%\]])", re.ASCII)


class Timeline:
    def __init__(self, evidence: Evidence) -> None:
        self.today = evidence.today
        self._evidence = evidence
        self._by_field: dict[tuple[str, ...], set[Day]] = {}

    @cached_property
    def given(self) -> list[Day]:
        return list(dict.fromkeys([*_days(self._evidence.text), day_of(self.today)]))

    @cached_property
    def in_prose(self) -> set[Day]:
        """Those whose meaning no field's name gives: in people's words, documents and tools' sentences."""
        texts = (t for r in self._evidence.results for t in r.texts("reason", "note", "text", "description"))
        return set(_days("\n".join([self._evidence.stated_by_people, *texts])))

    @cached_property
    def spans(self) -> list[Span]:
        stalls = (
            record.get("stalled_days") for result in self._evidence.results for record in result.records
        )
        text = "\n".join([*(f"{days} days" for days in stalls if days), self._evidence.text])
        return list(dict.fromkeys(span for _, span in spans_in(text)))

    @cached_property
    def counts(self) -> set[int]:
        """Numbers in people's words and in documents, whose unit may be in a language of their own."""
        texts = (text for result in self._evidence.results for text in result.texts("text"))
        typed = (each.text for each in self._evidence.seen if isinstance(each, StaffMessage))
        return set(map(int, _COUNT.findall("\n".join([*texts, *typed, self._evidence.instructions]))))

    @cached_property
    def dates(self) -> list[date]:
        return list(filter(None, (day.in_year(self.today.year) for day in self.given[-MOST_DATES:])))

    @cached_property
    def deadlines(self) -> set[date]:
        """Such as the day of delivery plus the return window."""
        starts = [
            *filter(None, (day.in_year(self.today.year) for day in self.under("delivered_on", "placed_on")))
        ]
        lengths = {hours for span in self.spans[-MOST_SPANS:] for hours in (span.low, span.high)}
        return {
            start + timedelta(hours=each) for start in [*starts[-MOST_DATES:], self.today] for each in lengths
        }

    @cached_property
    def arrivals(self) -> set[date]:
        """When a parcel is expected, or would arrive if it were sent today at a quoted rate."""
        transit = " ".join(text for result in self._evidence.fresh for text in result.texts("transit"))
        hours = {each for _, span in spans_in(transit) for each in (span.low, span.high)}
        expected = filter(None, (day.in_year(self.today.year) for day in self.under("expected_on")))
        return {*expected, *(self.today + timedelta(hours=each) for each in hours)}

    def under(self, *fields: str) -> set[Day]:
        if fields not in self._by_field:
            texts = (text for result in self._evidence.results for text in result.texts(*fields))
            self._by_field[fields] = set(_days("\n".join(texts)))
        return self._by_field[fields]


def _days(text: str) -> list[Day]:
    return [day for _, readings in dates_in(text) for day in readings]
