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
    \bno such {_THING}|\bno (?:matching )?{_THING}(?= ?\#| (?:with|match|found|exist|by|under|was found))
    |\b(?:there(?:'s| is| are)|found|has) no (?:matching )?{_THING}|\bno (?:record|trace|match) (?:of|for)[ ]
    (?:(?:that|this|the|an?|any) )?(?:{_THING}|\#)
    |(?:n't|not|unable to) (?:able to )?(?:find|locate) (?:(?:that|this|the|an?|any|such an?) )?(?:{_THING}
    |\#)
    |(?:{_THING}|\#\w+|\bit|\bid|number) (?:\S+ )?(?:does(?:n't| not) (?:seem to |appear to )?exist
    |(?:was |is |could )?(?:not|wasn't|couldn't) (?:be )?found
    |is(?:n't| not) (?:in (?:the|our) (?:system|shop)|valid))
    |nothing (?:came|comes|turned) up for \#|\#\w+ (?:didn't|doesn't) match any
    |(?:订单|客户|顾客)[^,。]{{0,14}}不存在|(?:找不到|查不到|[没未]有?[找查]询?到|查无
    |没有这个)[^,。的]{{0,12}}(?:订单|客户|顾客|此单)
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
                return fixed(
                    "it says that something does not exist, and no look-up came back empty for it; "
                    "one that failed shows nothing"
                )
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
        return "order" in mention.words.lower() or "订单" in mention.words
    return bool(empty) and set(evidence.requested_orders) <= missing
