"""A length of time must be given, or lie between two given dates."""

from bot.evidence.calendar import Span, spans_in
from bot.evidence.mood import Mention
from bot.evidence.prose import Prose
from bot.evidence.sources import Evidence
from bot.evidence.text import pattern
from bot.evidence.timeline import Timeline
from bot.privacy.scrubbed import Scrubbed, fill

_AGO = pattern(r"^ ?(?:ago|前)")
_WAITING = pattern(r"\b(?:try|retry|again|ask me|check back|wait\w*|give (?:it|me))\b|再试|重试|稍")
_MONEY = pattern(r"\b(?:refunds?|money|funds|credit)\b|退款|到账")
_TAKES = pattern(r"\b(?:takes?|appears?|shows?|lands?|arrives?|see|posts?|reach\w*)\b|到账")


def unfounded_duration(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    timeline = Timeline(evidence)
    for sentence in prose.sentences:
        for found, span in spans_in(sentence.text):
            mention = Mention(sentence, *found.span())
            if not (
                _is_given(span, timeline) or _is_advice(mention) or _lies_between(span, mention, timeline)
            ):
                why = fill(
                    '"{}" is not a time that a tool or staff gave; promise nothing', prose.quote(found[0])
                )
                return prose.objection(sentence.text, why)
    return None


def _is_given(span: Span, timeline: Timeline) -> bool:
    if span.is_vague:
        return any(span.low <= each.high <= span.high for each in timeline.spans)
    ends = {hours for each in timeline.spans for hours in (each.low, each.high)}
    return {span.low, span.high} <= ends or {span.low / span.unit, span.high / span.unit} <= timeline.counts


def _is_advice(mention: Mention) -> bool:
    """Advice to try again in a few minutes promises nothing."""
    return bool(_WAITING.search(mention.clause)) and not _MONEY.search(mention.clause)


def _lies_between(span: Span, mention: Mention, timeline: Timeline) -> bool:
    today = timeline.today
    if _MONEY.search(mention.clause) and _TAKES.search(mention.clause):
        return False
    if _AGO.match(mention.tail):
        gaps = {(today - day).days for day in timeline.dates}
    else:
        gaps = {abs(one - other).days for one in timeline.dates for other in timeline.dates}
        gaps |= {abs(deadline - today).days for deadline in timeline.deadlines}
    slack = span.unit / 2 if span.unit > 24 else 0  # weeks and months are said roughly
    return any(gap > 0 and span.low - slack <= gap * 24 <= span.high + slack for gap in gaps)
