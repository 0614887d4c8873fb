"""A date must be given, and given for what the reply says happened or will happen on it."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from bot.evidence.calendar import Day, dates_in, day_of
from bot.evidence.mood import Mention
from bot.evidence.prose import Prose, Sentence
from bot.evidence.sources import Evidence
from bot.evidence.text import pattern
from bot.evidence.timeline import Timeline
from bot.privacy.scrubbed import Scrubbed, fill

# Only right beside the date: further off, the word may be about something else.
_EVENT = pattern(
    r"""
    (?:\b(?:(?P<expected>expected|eta|arrives?|be (?:delivered|there))|(?P<delivered>delivered|arrived)
    |(?P<placed>placed|ordered)|(?P<shipped>shipped|dispatched)):?(?: on| by)?(?: the)?(?: \w{3,6}day,)?[ ]
    |(?P<expected_zh>预计))$
    """
)
_FIELDS = {
    "expected": ("expected_on",),
    "delivered": ("delivered_on",),
    "placed": ("placed_on",),
    "shipped": ("shipped_on",),
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_OFFSETS = {"today": 0, "tonight": 0, "this morning": 0, "this afternoon": 0, "tomorrow": 1, "yesterday": -1}
_OFFSETS |= {"今天": 0, "今晚": 0, "明天": 1, "后天": 2, "昨天": -1, "前天": -2}
_WEEKDAY = rf"\b(?:{'|'.join(_WEEKDAYS)})\b|(?:周|星期)[一二三四五六日天]"
_RELATIVE = pattern(rf"{_WEEKDAY}|{'|'.join(_OFFSETS)}|weekend")
_WEEKDAY_BEFORE = pattern(rf"({_WEEKDAY}),? \(?$")
_HAS_A_DIGIT = re.compile(r"[\d月]")


def unfounded_date(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    timeline = Timeline(evidence)
    for sentence in prose.sentences:
        dated = list(dates_in(sentence.text)) if _HAS_A_DIGIT.search(sentence.text) else []
        for found, readings in dated:
            if not _is_founded(Mention(sentence, *found.span()), readings, timeline):
                why = fill("{} is not the date that a tool or staff gave for that", prose.quote(found[0]))
                return prose.objection(sentence.text, why)
    for sentence in prose.own_sentences:
        if words := _unfounded_relative_day(sentence, evidence, timeline):
            why = fill('no tool gave a date that makes it "{}"; promise nothing', prose.quote(words))
            return prose.objection(sentence.text, why)
    return None


def _is_founded(mention: Mention, readings: list[Day], timeline: Timeline) -> bool:
    if weekday := _WEEKDAY_BEFORE.search(mention.sentence.before(mention.start)[-14:]):
        dates = [
            each for each in (*timeline.dates, *timeline.deadlines) if _any_fits(readings, [day_of(each)])
        ]
        if dates and all(each.weekday() != _weekday(weekday[1]) for each in dates):
            return False
    event = _event(mention)
    if event in _FIELDS and not (mention.is_denied or mention.is_question or _supposes(mention)):
        if _any_fits(readings, timeline.under(*_FIELDS[event])) or _any_fits(readings, timeline.in_prose):
            return True
        if event == "expected":
            return _any_fits(readings, map(day_of, timeline.arrivals))
        if timeline.under(*_FIELDS[event]):
            return _any_fits(readings, timeline.under("on", "opened_on"))
    return _any_fits(readings, timeline.given) or _any_fits(readings, map(day_of, timeline.deadlines))


def _unfounded_relative_day(sentence: Sentence, evidence: Evidence, timeline: Timeline) -> str | None:
    for found in _RELATIVE.finditer(sentence.text):
        mention, words = Mention(sentence, *found.span()), found[0].lower()
        event = _event(mention)
        if event not in _FIELDS or mention.is_denied or mention.is_question or _supposes(mention):
            continue
        given = timeline.under(*_FIELDS[event]) | timeline.in_prose
        if _any_fits(list(map(day_of, _meant_by(words, timeline.today))), given):
            continue
        if words not in evidence.stated_by_people and words not in evidence.from_tools.lower():
            return found[0]
    return None


def _supposes(mention: Mention) -> bool:
    return "if " in mention.lead.lower()


def _event(mention: Mention) -> str | None:
    found = _EVENT.search(mention.lead[-40:])
    return str(found.lastgroup).removesuffix("_zh") if found else None


def _meant_by(words: str, today: date) -> list[date]:
    if words in _OFFSETS:
        return [today + timedelta(_OFFSETS[words])]
    near = (today + timedelta(n) for n in range(-13, 14))
    return [day for day in near if day.weekday() == _weekday(words.replace("weekend", "saturday"))]


def _weekday(name: str) -> int:
    return _WEEKDAYS.index(name.lower()) if name.isascii() else min("一二三四五六日天".index(name[-1]), 6)


def _any_fits(readings: list[Day], days: Iterable[Day]) -> bool:
    return any(reading.fits(day) for day in days for reading in readings)
