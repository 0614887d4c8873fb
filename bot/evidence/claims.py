"""A claim that something was done needs that very thing to have been done, to that order and item."""

from functools import cached_property

from bot.evidence.claim_words import claims_in
from bot.evidence.deeds import ON_RECORD, Act, CompletedAction, awaiting_goods, cards, deeds
from bot.evidence.goods import Goods
from bot.evidence.mood import Mention, Mood
from bot.evidence.prose import Prose
from bot.evidence.sources import Evidence
from bot.evidence.text import pattern
from bot.privacy.scrubbed import Scrubbed, fill

_BY_THE_BOT = pattern(
    r"\b(?:I|we)(?:'ve)?\b(?! (?:can |also )?(?:see|found|checked|confirm))|我已|[为帮][您你]"
)
_LOOKS_BACK = pattern(
    r"\b(?:earlier|before|previous|old|rejected|expired|approved|was)\b|之前|拒绝|过期|批准"
)
_ONLY_PROPOSES = pattern(r"set (?:\w+ )?up|submitted|put (?:\w+ )?(?:in|up)|added|removed|准备|提交|生成")
_ONLY_SENDS = pattern(r"\b(?:sent|issued|initiated|started|submitted|on (?:its|the) way)\b|发起|提交")
_HAS_LEFT = pattern(r"shipped|on (?:its|the) way")
_AT_THE_CHECKOUT = pattern(r"\b(?:was|were) (?:applied|discounted)\b(?! to \w+ (?:next|account))")
_MENTIONS_THE_CLICK = pattern(r"\b(?:approv|click|confirm)|审批|批准|点击|确认")
_ASKED_FOR = pattern(
    r"""
    (?P<CANCEL>cancel|取消)|(?P<REFUND>refund|退款)|(?P<RETURN>\breturn|退)|(?P<EXCHANGE>exchange|swap|换)
    |(?P<REPLACE>replace|补发)|(?P<ADDRESS>address|地址)|(?P<TICKET>ticket|工单)
    """
)
# Staff would take any of these as what was claimed.
_AS_GOOD_AS = {
    Act.HAND_OFF: {Act.TICKET},
    Act.URGE: {Act.TICKET},
    Act.REPLACE: {Act.EXCHANGE},
    Act.ITEMS: {Act.EXCHANGE},
}
_THE_TEAM = pattern(
    r"\b(?:warehouse|team|lead|manager|supervisor|approver|colleague)s?\b|仓库|主管|同事|团队"
)


def unfounded_claim(prose: Prose, evidence: Evidence) -> Scrubbed | None:
    record = _Record(evidence, prose)
    for sentence in prose.own_sentences:
        for act, mention in claims_in(sentence):
            if mention.mood in (Mood.OPEN, Mood.DENIED) or record.bears_out(act, mention):
                continue
            words = prose.quote(mention.clause)
            if act is Act.CARD:
                return fill('it says "{}", but no such card waits; call the tool to prepare one', words)
            return fill(
                'it says "{}", but no card outcome or tool result shows that this was done; '
                "a card changes nothing until it is clicked",
                words,
            )
    return None


class _Record:
    def __init__(self, evidence: Evidence, prose: Prose) -> None:
        self._evidence = evidence
        self._prose = prose

    @cached_property
    def _deeds(self) -> list[CompletedAction]:
        return list(dict.fromkeys(deeds(self._evidence)))

    @cached_property
    def _cards(self) -> list[tuple[CompletedAction, bool]]:
        return cards(self._evidence)

    @cached_property
    def _goods(self) -> Goods:
        return Goods(self._evidence)

    @cached_property
    def _reported(self) -> set[str]:
        return set(self._evidence.lowered.replace(".", " ").replace(",", " ").split())

    @cached_property
    def _points_to_the_card(self) -> bool:
        return self._evidence.card_waits and bool(_MENTIONS_THE_CLICK.search(self._prose.text))

    @cached_property
    def _proposed(self) -> set[Act]:
        return {Act.ANYTHING, Act.ITEMS}.union(*(card.acts for card, waits in self._cards if waits))

    def bears_out(self, act: Act, mention: Mention) -> bool:
        if mention.mood is Mood.REPORTED and (
            mention.is_denied
            or not mention.words.isascii()
            or mention.words.lower().split()[0] in self._reported
        ):
            return True
        orders = mention.sentence.orders_at(mention.start, mention.end, self._evidence.requested_orders)
        if act is Act.CARD:
            return all(self._has_card(order_id, mention) for order_id in orders or [None])
        if self._points_to_the_card and act in self._proposed and _only_proposes(mention):
            return True
        if act is Act.ANYTHING:
            return all(self._is_all_done(order_id, mention) for order_id in orders or [None])
        if act in (Act.REPLACE, Act.EXCHANGE) and _HAS_LEFT.search(mention.words):
            waiting = awaiting_goods(self._evidence)
            if waiting.intersection(orders or waiting):
                return False
        acts = {act, *_AS_GOOD_AS.get(act, ())}
        if act is Act.REFUND and _ONLY_SENDS.search(mention.words):
            acts.add(Act.SEND_REFUND)
        if act is Act.CONCESSION and _AT_THE_CHECKOUT.search(mention.clause):
            acts.add(Act.DISCOUNT)
        if act is Act.NOTIFY and _THE_TEAM.search(mention.clause):
            acts = {Act.TICKET, Act.HAND_OFF}
        return all(self._was_done(acts, order_id, mention) for order_id in orders or [None])

    def _has_card(self, order_id: str | None, mention: Mention) -> bool:
        if not self._cards:
            return self._evidence.card_waits
        any_will_do = _LOOKS_BACK.search(mention.clause)
        return any((waits or any_will_do) and _concerns(card, order_id) for card, waits in self._cards)

    def _was_done(self, acts: set[Act], order_id: str | None, mention: Mention) -> bool:
        named = self._goods.named_in(mention.clause)
        done = [deed for deed in self._deeds if deed.acts & acts and _concerns(deed, order_id)]
        if _BY_THE_BOT.search(mention.clause) and not self._evidence.for_customer:
            done = [deed for deed in done if deed.position != ON_RECORD]
        if named and done and all(deed.goods for deed in done):
            goods = " ".join(deed.goods or "" for deed in done)
            return all(any(name in goods for name in names) for names in named)
        # Beside a card for more of the same, an earlier deed is not what the reader will think of.
        waiting = [c for c, waits in self._cards if waits and c.acts & acts and _concerns(c, order_id)]
        return any(not any(_concerns(card, deed.order_id) for card in waiting) for deed in done)

    def _is_all_done(self, order_id: str | None, mention: Mention) -> bool:
        """Said of what staff asked for or, if they named nothing, of the last thing attempted."""
        if self._evidence.card_waits:
            return False
        ours = [deed for deed in self._deeds if deed.position != ON_RECORD and _concerns(deed, order_id)]
        if any(deed.position >= self._evidence.turn_start for deed in ours):
            return not any(result.status == "failed" for result in self._evidence.fresh[-1:])
        if asked := {Act[str(found.lastgroup)] for found in _ASKED_FOR.finditer(self._evidence.request)}:
            return self._was_done(asked, order_id, mention)
        attempts = [card.position for card, _ in self._cards if _concerns(card, order_id)]
        return max((deed.position for deed in ours), default=ON_RECORD) > max(attempts, default=ON_RECORD)


def _only_proposes(mention: Mention) -> bool:
    """Beside its card, to have set up a return is to have prepared one."""
    return bool(_ONLY_PROPOSES.search(mention.words if mention.words.isascii() else mention.clause))


def _concerns(deed: CompletedAction, order_id: str | None) -> bool:
    return order_id is None or deed.order_id in (None, order_id)
