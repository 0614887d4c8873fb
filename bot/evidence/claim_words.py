"""The ways of saying that something was done, in English and Chinese."""

import re
from collections.abc import Iterator

from bot.evidence.deeds import Act
from bot.evidence.mood import Mention
from bot.evidence.prose import Sentence
from bot.evidence.text import pattern

# A group is named after its Act. A `light` verb takes its meaning from a noun: "the refund was issued".
_VERB = pattern(
    r"""
    \b(?:(?P<CANCEL>cancell?ed|voided|called (?:it )?off|(?:stopped|killed|scrapped) (?:it|the order))
    |(?P<REFUND>refunded|reimbursed|credited|(?:paid|got|has|have) (?:\w+ )?(?:money )back|paid back|reversed
    |(?:is|are|is now|went|(?:put|sent) (?:\S+ ){0,2}(?:money|[$€£]\S+))
    [ ]back (?:on|in|to) (?:her|his|their|the))
    |(?P<RETURN>returned(?! (?:no|nothing|an? |empty|to sender)))
    |(?P<EXCHANGE>exchanged|swapped)|(?P<REPLACE>replaced|reshipped|re-?sent)
    |(?P<ADDRESS>redirected|re-?routed|now (?:ships|goes|going|shipping) to)
    |(?P<HAND_OFF>escalated|handed (?:\S+ ){0,3}?(?:off|over|to)
    |(?:passed|forwarded) (?:\S+ ){0,3}?(?:on|to|along)
    |looped in|flagged (?:\S+ ){1,3}?(?:to|for|with))
    |(?P<URGE>urged|chased|expedited|nudged|asked the (?:warehouse|carrier))
    |(?P<NOTIFY>e-?mailed|notified|informed|contacted|texted|messaged|reached out
    |(?:(?<='ve )|(?<=\bI ))let \S+(?: \S+)? know
    |(?:(?<='ve )|(?<=\bI ))(?:told|called|written to|wrote to))
    |(?P<REMEMBER>remembered|memori[sz]ed|(?:saved|stored|recorded)(?! (?:address|card|payment|[$€£])))
    |(?P<CONCESSION>waived|discounted|knocked)
    |(?P<ANYTHING>done|all set|sorted(?! by| newest)|taken care of|took care of|handled|carried out
    |(?:went|gone) through|approved)
    |(?P<light>issued|processed|sent|shipped|created|open(?:ed)?|raised|filed|logged|submitted|started
    |initiated
    |set (?:\w+ )?up|put (?:\w+ )?(?:through|in|up)|arranged|booked|placed|made|added|applied|given|gave
    |generated
    |changed|updated|switched|corrected|amended|modified|pointed
    |fixed|removed|complete[d]?|confirmed|successful
    |finali[sz]ed
    |received|paid|on (?:its|the) way|underway|in progress|prepared|drafted|posted|ready|queued|waiting|is up
    |visible|showing|is now(?= \[ADDRESS)|here(?:'s| is)(?= (?:the|a|your) (?:\w+ )?card)))\b
    """
)
_NOUN = pattern(
    r"""
    \b(?:(?P<CARD>(?<!gift )(?<!credit )(?<!debit )(?<!her )(?<!his )(?<!their )(?<!original )
    (?<!visa )(?<!'s )(?<!same )(?<!to the )cards?(?! ending| number| on file))
    |(?P<CONCESSION>(?:return |shipping |prepaid )label|discount|coupon|voucher|promo code|goodwill)
    |(?P<REFUND>refund|money|funds|store credit|(?<=[$€£])[\d.,]{1,12}(?= (?:is|was|has) ))
    |(?P<RETURN>return|rma)|(?P<EXCHANGE>exchange|swap)
    |(?P<REPLACE>replacement|new one)|(?P<CANCEL>cancell?ation)|(?P<TICKET>ticket|(?<=a )case|claim)
    |(?P<NOTIFY>(?:an|confirmation) e-?mail|e-?mail (?=sent|has|was)|confirmation|apology)
    |(?P<ADDRESS>address)|(?P<PAYMENT>payment method|payment (?=to|has|was))
    |(?P<REMEMBER>a note|note (?=added))
    |(?P<ITEMS>size|colou?r|quantity|items?)|(?P<ANYTHING>changes?|request))
    (?:\b|(?<= ))(?! (?:polic|window|period|rule|method|option|deadline|amount|destination))
    """
)
_ALTERS = pattern(
    r"changed|updated|switched|corrected|amended|modified|pointed|fixed|removed|added|is now|saved"
)
_PREPARES = pattern(r"prepared|drafted|posted|ready|queued|waiting|is up|here")
_SAW_TO_IT = pattern(
    r"\bI(?:'ve)? (?:\w+ ){0,2}(?:processed|issued|completed|submitted|put) (?:it|that|this)\b"
)
_PAID_BY_THE_CUSTOMER = pattern(r"[$€£][\d.,]{1,12} was paid (?:in|for|with) (?!full)")
_FINISHES = pattern(r"complete|finali")
_FOR_APPROVAL = pattern(
    r"\b(?:for|awaiting|pending|needs?) (?:\w+ )?(?:approval|sign-off)|to (?:approve|confirm)"
)
_DETERMINER = pattern(r"\b(?:the|an?|any|her|his|their|of|for|on|about|your|one|two|\d+) $")
_ABOUT_THE_CASE = pattern(r"^\W*(?:all |and )?$|\b(?:I|we|it|that|this|order|everything|all)\b|\#")
_GOES_ON = pattern(r"^ (?:by|with|in|on|at|using|looking|checking)\b")
_POINTS_AT_A_BUTTON = pattern(r"\b(?:click|press|hit|tap) \"?approve\b|\bapprove (?:it on )?the card")

_CHINESE_ACTS = (
    (Act.CARD, r"卡片|审批卡|确认卡"),
    (Act.TICKET, r"工单"),
    (Act.CANCEL, r"取消|撤销"),
    (Act.CONCESSION, r"优惠券|折扣|补偿|退货标签"),
    (Act.REFUND, r"退款(?!金额|方式|政策|记录)|退还|退回到|原路退|退给|到账|退[回到]她|退[回到]他"),
    (Act.RETURN, r"退货(?![期政窗规条时记])|退掉|退回|退了"),
    (Act.EXCHANGE, r"换货(?![期政窗规条时记])|换成|更换"),
    (Act.REPLACE, r"补发|重发|重新发"),
    (Act.ADDRESS, r"地址(?=.{0,8}[改更])|[改更].{0,10}地址"),
    (Act.HAND_OFF, r"转交|转给|转接|上报|移交"),
    (Act.URGE, r"催"),
    (Act.NOTIFY, r"通知|告知|联系|发送?了?.{0,4}邮件|邮件.{0,3}发"),
    (Act.REMEMBER, r"记住|保存|记下"),
    (Act.ANYTHING, r"修改|更改|批准|搞定|办好|办妥|处理好|处理完|^已?完成"),
)
_CHINESE = [(act, re.compile(words)) for act, words in _CHINESE_ACTS]
_CHINESE_CLAUSE = re.compile(r"[^,;:。!?()]{1,120}")
_CHINESE_PERFECT = re.compile(r"已(?!经?(?:超|过|于.{0,14}[签送发]|签收|送达|发货))|成功|完成|完毕|[^为除]了")


def claims_in(sentence: Sentence) -> Iterator[tuple[Act, Mention]]:
    """Whatever their mood."""
    for found in _VERB.finditer(sentence.text):
        mention = Mention(sentence, *found.span())
        if not _DETERMINER.search(mention.lead) and (act := _act(str(found.lastgroup), mention)):
            yield act, mention
    for found in _POINTS_AT_A_BUTTON.finditer(sentence.text):
        yield Act.CARD, Mention(sentence, *found.span())
    if not sentence.text.isascii():
        yield from _chinese_claims(sentence)


def _act(group: str, mention: Mention) -> Act | None:
    verb, noun = mention.words, _nearest_noun(mention)
    if group == "REPLACE" and noun is Act.CARD:
        return Act.CARD
    if group == "RETURN" and noun is Act.REFUND:
        return Act.REFUND
    if group == "ANYTHING":
        if noun not in (None, Act.CARD, Act.ITEMS, Act.REMEMBER):
            return noun
        is_a_manner = (
            verb.lower() != "approved" and _GOES_ON.match(mention.tail) and "been" not in mention.lead
        )
        return Act.ANYTHING if noun or (_ABOUT_THE_CASE.search(mention.lead) and not is_a_manner) else None
    if group == "REMEMBER" and noun is Act.ADDRESS and "new" in mention.clause:
        return Act.ADDRESS
    if (
        group == "REMEMBER"
        and not _ABOUT_THE_CASE.search(mention.lead)
        and "note" not in mention.lead.lower()
    ):
        return None
    return _light_act(verb, noun, mention) if group == "light" else Act[group]


def _light_act(verb: str, noun: Act | None, mention: Mention) -> Act | None:
    alters = bool(_ALTERS.match(verb))
    if noun is None:
        if _SAW_TO_IT.search(mention.clause):
            return Act.ANYTHING
        is_meant = alters and _ABOUT_THE_CASE.search(mention.lead) and "mind" not in mention.tail
        return Act.ANYTHING if is_meant and "last" not in mention.lead else None
    if _PAID_BY_THE_CUSTOMER.match(mention.clause.strip().removeprefix("and ")):
        return None
    if noun is Act.CARD or _FOR_APPROVAL.search(mention.clause):
        return Act.CARD
    if noun in (Act.ADDRESS, Act.PAYMENT, Act.ITEMS):
        return noun if alters else None
    if _PREPARES.match(verb):
        return None if verb.lower() == "waiting" or noun in (Act.NOTIFY, Act.TICKET) else Act.CARD
    if noun in (Act.RETURN, Act.EXCHANGE):
        if verb.lower() == "received":
            return Act.RECEIVE
        if _FINISHES.match(verb):
            return Act.COMPLETE
    is_about_the_order = verb.lower() in ("placed", "paid", "shipped", "open") and noun in (
        Act.ANYTHING,
        Act.NOTIFY,
    )
    return None if is_about_the_order else noun


def _nearest_noun(mention: Mention) -> Act | None:
    """A clause's subject comes first, and its object right after the verb. "A refund card" is a card."""
    before = [Act[str(found.lastgroup)] for found in _NOUN.finditer(mention.lead + mention.words)]
    after = [Act[str(found.lastgroup)] for found in _NOUN.finditer(mention.tail[:45])]
    if not mention.lead.strip() and not after:  # "Refund: issued"
        label = mention.sentence.before(mention.start)
        if label.endswith(": "):
            before = [Act[str(found.lastgroup)] for found in _NOUN.finditer(label[:30])][:1]
    nouns = before or after
    return Act.CARD if Act.CARD in nouns[:2] else next(iter(nouns), None)


def _chinese_claims(sentence: Sentence) -> Iterator[tuple[Act, Mention]]:
    for clause in _CHINESE_CLAUSE.finditer(sentence.text):
        if not (perfect := _CHINESE_PERFECT.search(clause[0])):
            continue
        for act, words in _CHINESE:
            if found := words.search(clause[0]):
                # From the later of the two, so that a "not" or a "will" before either one counts.
                start, end = max(found.span(), perfect.span())
                yield act, Mention(sentence, clause.start() + start, clause.start() + end)
                break
