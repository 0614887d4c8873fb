"""The plainest ways of saying that something was done, in English and Chinese.

This list is not to grow. Every other wording, in any language, meets code's line under the reply.
"""

import re
from collections.abc import Iterator

from bot.evidence.deeds import Fact, facts_in
from bot.evidence.mood import Mention
from bot.evidence.prose import Prose, Sentence, sentences_of
from bot.evidence.sources import Evidence
from bot.evidence.text import pattern, plain
from bot.memory.records import StaffMessage
from bot.privacy.scrubbed import Scrubbed, fixed
from tools.values.pasted import own_words

_SINCE = r"(?:now |already |just |successfully )?"
_I = rf"\b(?:I|we)(?:'ve| have)? {_SINCE}"
_WAS = rf"(?:\b(?:was|were)|(?:\bha(?:s|ve)|'s) {_SINCE}been) {_SINCE}"
_IS = rf"(?:(?:\bit|\border|\d)(?: is|'s) {_SINCE}|{_WAS})"
_ZH = r"已经?被?(?:为[您你她他]|成功)?"

# A group is named after the fact that bears it out.
_CLAIM = pattern(
    rf"""
    (?P<cancel>(?:{_I}|{_IS}|^order )cancell?ed|{_ZH}取消(?!的))
    |(?P<refund>(?:{_I}|{_WAS})refunded|{_ZH}退款(?![的:金]))
    |(?P<send_refund>\brefund (?:of \S+ )?(?:{_WAS}(?:issued|processed|sent)|is on its way)
    |^refund (?:issued|sent)|{_I}(?:issued|processed|sent) (?:a|the|her|his|your) refund)
    |(?P<ship>(?:{_IS}|\bhas {_SINCE})(?:shipped|dispatched)(?! to)|{_ZH}发货(?!的))
    |(?P<pending>(?:\bit|\border|\d)(?: is|'s) (?:still )?pending(?! [a-z]))
    |(?P<deliver>{_IS}delivered|{_ZH}(?:签收|送达)(?!的))
    |(?P<return>{_I}returned|\breturn {_WAS}processed)
    |(?P<exchange>(?:{_I}|{_WAS})exchanged)
    |(?P<reship>\breplacement (?:{_WAS}|has )(?:sent|shipped))|(?P<replace>{_ZH}补发)
    |(?P<address>\baddress {_WAS}(?:changed|updated)|{_I}(?:changed|updated) \w+ (?:\w+ )?address
    |地址{_ZH}[修更][改新])
    |(?P<notify>{_I}e-?mailed|{_I}sent \w+ an e-?mail|{_ZH}通知客户)
    |(?P<ticket>{_I}(?:opened|created|raised) a ticket|工单{_ZH}(?:创建|建))
    |(?P<hand_off>{_I}(?:escalated|handed (?:\w+ ){{0,2}}o(?:ff|ver))|{_ZH}转交)
    |(?P<remember>{_I}saved (?:that|this|it|a note)|{_ZH}记住)
    |(?P<card>{_I}(?:prepared|posted) (?:a|the) (?:\w+ )?card)
    |(?P<done>^(?:all )?(?:done|set)[.!]?$)
    """
)
# A customer gets no line under a draft, so there the word alone counts.
_CLAIM_IN_A_DRAFT = pattern(
    rf"""
    {_CLAIM.pattern}|(?P<cancel_>\bcancell?ed)|(?P<refund_>\brefunded)|(?P<deliver_>\bdelivered)
    |(?P<ship_>\b(?:shipped|dispatched|(?:order|parcel|package) is on its way))
    """
)
_OF_THE_ORDER = ("cancel", "ship", "deliver", "pending")
_NOT_THE_ORDER = pattern(r"\b(?:return|exchange|card|request|label|hold|ticket)s?\b(?!,)|退货|卡片")
_STEMS = {"send_refund": "refund", "notify": "mail", "hand_off": "escalat", "reship": "replac"}
_LOOKS_BACK = pattern(
    r"\b(?:I|we|was|were|been|already)\b.{0,40}?\b(?:\w+ed|sent|paid|gave|made|did)\b|已|了"
)


def needs_status(reply: str) -> bool:
    """Whether the reply plainly says what state an order is in."""
    return any(word in _OF_THE_ORDER for word, _ in _claims(sentences_of(plain(reply)), _CLAIM_IN_A_DRAFT))


def unfounded_claim(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    claims = list(_claims(prose.own_sentences, _CLAIM_IN_A_DRAFT if evidence.for_customer else _CLAIM))
    facts = facts_in(evidence) if claims else set()
    for word, mention in claims:
        in_hand = evidence.requested_orders or [*evidence.statuses]
        orders = mention.sentence.orders_at(mention.start, mention.end, in_hand)
        if word == "done":
            holds = ("waiting", None) not in facts and _is_so(word, None, facts)
        elif word == "refund" and _is_about_a_report(mention.sentence, evidence):
            holds = True
        elif word == "pending":
            holds = not any((later, each) in facts for each in orders[-1:] for later in ("cancel", "ship"))
        else:
            holds = any(_is_so(word, order_id, facts) for order_id in orders or [None])
        if not (holds or (evidence.for_customer and _staff_did(word, mention, evidence))):
            return prose.objection(
                mention.sentence.text,
                fixed("no such card waits; call the tool to prepare one")
                if word == "card"
                else fixed(
                    "neither the shop's record nor a card's outcome shows this; "
                    "a card changes nothing until it is clicked"
                ),
            )
    return None


def _claims(sentences: list[Sentence], wordings: re.Pattern[str]) -> Iterator[tuple[str, Mention]]:
    for sentence in sentences:
        for found in wordings.finditer(sentence.text):
            word, mention = str(found.lastgroup).removesuffix("_"), Mention(sentence, *found.span())
            if mention.is_stated and not (
                word in _OF_THE_ORDER
                and _NOT_THE_ORDER.search(mention.lead + mention.words + mention.tail[:12])
            ):
                yield word, mention


def _is_about_a_report(sentence: Sentence, evidence: Evidence) -> bool:
    """A period's total, which says nothing of any one order. Its amount has a check of its own."""
    reported = any((each.tool, each.status) == ("get_report", "ok") for each in evidence.fresh)
    return reported and not (sentence.id_lists or evidence.requested_orders or evidence.for_customer)


def _is_so(word: str, order_id: str | None, facts: set[Fact]) -> bool:
    return any(each == word and (order_id is None or about in (None, order_id)) for each, about in facts)


def _staff_did(word: str, mention: Mention, evidence: Evidence) -> bool:
    """Such as a refund that they made at the payment provider. A customer's pasted words do not count."""
    typed = "\n".join(own_words(each.text) for each in evidence.seen if isinstance(each, StaffMessage))
    topic = _STEMS.get(word, word).removesuffix("e") if mention.words.isascii() else mention.words[-2:]
    for sentence in sentences_of(plain(typed)):
        for found in _LOOKS_BACK.finditer(sentence.text):
            told = Mention(sentence, *found.span())
            if topic in told.clause.lower() and told.is_stated:
                return True
    return False
