"""Saying that there is no such order needs a look-up that came back empty. One that failed shows nothing."""

from bot.evidence.mood import Mention
from bot.evidence.prose import Prose
from bot.evidence.sources import Evidence
from bot.evidence.text import pattern
from bot.privacy.scrubbed import Scrubbed, fixed
from tools.values.order_ids import find_order_ids

_THING = r"(?:order|customer|account|product)s?\b(?! (?:id|number|note|date|total))"
_ABSENT = pattern(
    rf"""
    \bno such {_THING}|\bthere(?:'s| is) no order \#
    |(?:n't|not|unable to) (?:find|locate) (?:(?:that|this|the|an?|any) )?(?:{_THING}|\#)
    |(?:{_THING}|\#\w+) (?:does(?:n't| not) exist|(?:was not|wasn't|not) found)
    |(?:订单|客户)[^,。]{{0,14}}不存在|(?:找不到|查不到|[没未]有?[找查]到)[^,。的]{{0,12}}(?:订单|客户)
    """
)
_SUPPOSES = pattern(r"\b(?:if|whether|unless|mean|means|say|saying)\b|如果|是否|不代表|不是")
_BLAMES_THE_SHOP = pattern(
    r"(?:n't|not) (?:answer|respond)|timed out|unavailable|unreachable|is down|right now|超时|响应|暂时"
)


def unfounded_absence(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    for sentence in prose.own_sentences:
        for found in _ABSENT.finditer(sentence.text):
            mention = Mention(sentence, *found.span())
            if not (mention.is_question or _SUPPOSES.search(mention.lead) or _is_shown(mention, evidence)):
                why = fixed("no look-up came back empty for that; one that failed shows nothing")
                return prose.objection(sentence.text, why)
    return None


def _is_shown(mention: Mention, evidence: Evidence) -> bool:
    has_failed = any(result.status == "failed" for result in evidence.fresh)
    around = mention.sentence.before(mention.start) + mention.sentence.after(mention.start)
    if has_failed and _BLAMES_THE_SHOP.search(around) and "exist" not in mention.words:
        return True
    results = evidence.fresh if has_failed else evidence.results
    empty = [result for result in results if result.status == "empty"]
    missing = set(find_order_ids(" ".join(text for result in empty for text in result.texts("reason"))))
    if named := find_order_ids(mention.clause):
        return set(named) <= missing
    if any(result.is_fresh for result in empty):
        return True
    # A customer's list of orders shows what is not among them.
    if any("orders" in record for result in results for record in result.records):
        return True
    return bool(empty) and set(evidence.requested_orders) <= missing
