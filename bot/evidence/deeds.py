"""What has in fact been done: by a click, by a tool that needs none, or as the shop's records show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.evidence.sources import Evidence, Json, children, strings
from bot.evidence.statuses import current_states
from bot.evidence.text import pattern
from bot.memory.records import Note
from tools.lookups.views import NOT_SHIPPED
from tools.values.order_ids import find_order_ids


class Act(Enum):
    CANCEL = auto()
    REFUND = auto()  # settled
    SEND_REFUND = auto()  # it may still fail
    RETURN = auto()  # opened, whether or not the goods are back
    RECEIVE = auto()
    COMPLETE = auto()
    EXCHANGE = auto()
    REPLACE = auto()
    ADDRESS = auto()
    ITEMS = auto()
    PAYMENT = auto()
    TICKET = auto()
    URGE = auto()
    HAND_OFF = auto()
    REMEMBER = auto()
    NOTIFY = auto()
    CONCESSION = auto()  # a discount, a voucher or a label, which no built-in tool gives
    DISCOUNT = auto()  # at the checkout
    CARD = auto()
    ANYTHING = auto()  # "Done."


ON_RECORD, SUMMARIZED = -2, -1


@dataclass(frozen=True)
class CompletedAction:
    acts: frozenset[Act]
    order_id: str | None
    position: int = ON_RECORD  # in the conversation, if it was done there
    goods: str | None = None  # text that names the items, when it is for some only


_TITLE = re.compile(r'card "([^"\n]{1,200})"')
_STILL_WAITS = "waits for a click"
_BY_TITLE = (
    (pattern(r"^cancel"), {Act.CANCEL, Act.REFUND}),
    (pattern(r"^complete return"), {Act.RETURN, Act.RECEIVE, Act.COMPLETE, Act.REFUND}),
    (pattern(r"^complete"), {Act.EXCHANGE, Act.RECEIVE, Act.COMPLETE}),
    (pattern(r"^refund"), {Act.REFUND}),
    (pattern(r"^replace"), {Act.REPLACE}),
    (pattern(r"^exchange"), {Act.EXCHANGE}),
    (pattern(r"\breturn"), {Act.RETURN}),
    (pattern(r"address"), {Act.ADDRESS}),
    (pattern(r"payment"), {Act.PAYMENT, Act.REFUND}),
    (pattern(r"items"), {Act.ITEMS, Act.EXCHANGE, Act.REPLACE}),
)
_BY_TOOL = {
    "create_ticket": {Act.TICKET},
    "urge_shipment": {Act.TICKET, Act.URGE},
    "hand_off": {Act.HAND_OFF},
    "remember": {Act.REMEMBER},
}
_BY_CASE = {"return": Act.RETURN, "exchange": Act.EXCHANGE, "replacement": Act.REPLACE, "refund": Act.REFUND}
_BY_STATE = {
    "cancelled": Act.CANCEL,
    "returned": Act.RETURN,
    "return_requested": Act.RETURN,
    "exchange_requested": Act.EXCHANGE,
}
_PAID_BACK = pattern(r"\bis refunded(?! when| once)")
_SETTLED_SINCE = "its refund has now settled"
_UNPAID = pattern(r"refund has not reached the customer|not settled|pay (?:it )?by hand")
_ONLY_SENT = pattern(r"\bnot settled\b")
_GAVE_UP = pattern(r"\bfailed\b|\bby hand\b")
_NOTIFIED = pattern(r"\b(?:notified|emailed)\b")
_LISTS_GOODS = pattern(r"\b(?:is open for|is refunded for|replacement \S+ of) ")


def deeds(evidence: Evidence) -> list[CompletedAction]:
    done = [
        CompletedAction(frozenset(_BY_TOOL[result.tool]), result.order_id, result.position)
        for result in evidence.results
        if result.tool in _BY_TOOL and result.status == "ok"
    ]
    done += [
        _executed(message.text, position)
        for position, message in enumerate(evidence.seen)
        if isinstance(message, Note) and message.executed
    ]
    done += [_executed(line.text, SUMMARIZED) for line in evidence.facts.summary if line.executed]
    done = [_as_the_shop_has_it(deed, evidence) for deed in done]
    done += [deed for order_id, record in evidence.orders for deed in _on_record(order_id, record)]
    for order_id, states in current_states(evidence).items():
        acts = {_BY_STATE[state] for state in states & _BY_STATE.keys()}
        # A listed return says more than the status does: which items.
        acts -= {act for deed in done if deed.order_id == order_id for act in deed.acts}
        done.append(CompletedAction(frozenset(acts), order_id))
    return done


def awaiting_goods(evidence: Evidence) -> set[str]:
    """The orders whose replacement or exchange had not left when this turn looked."""
    return {
        result.order_id
        for result in evidence.fresh
        if result.order_id and NOT_SHIPPED in result.texts("stage")
    }


def cards(evidence: Evidence) -> list[tuple[CompletedAction, bool]]:
    """What each card of the conversation would do, and whether it still waits."""
    settled_at = {
        title[1]: position
        for position, message in enumerate(evidence.seen)
        if isinstance(message, Note)
        and _STILL_WAITS not in message.text
        and (title := _TITLE.search(message.text))
    }
    found = []
    for result in evidence.results:
        if result.status == "pending":
            name = str(result.body.get("card", ""))
            card = CompletedAction(_acts_of(name), result.order_id, result.position)
            found.append((card, settled_at.get(name, -1) < result.position))
    return found


def _executed(note: str, position: int) -> CompletedAction:
    title = found[1] if (found := _TITLE.search(note)) else note
    acts = set(_acts_of(title))
    if _SETTLED_SINCE in note or (_PAID_BACK.search(note) and not _UNPAID.search(note)):
        acts.add(Act.REFUND)
    elif _UNPAID.search(note):
        acts.discard(Act.REFUND)
        if _ONLY_SENT.search(note) and not _GAVE_UP.search(note):
            acts.add(Act.SEND_REFUND)
    if _NOTIFIED.search(note):
        acts.add(Act.NOTIFY)
    order_id = next(iter(find_order_ids(title)), None)
    return CompletedAction(frozenset(acts), order_id, position, note if _LISTS_GOODS.search(note) else None)


def _acts_of(title: str) -> frozenset[Act]:
    return frozenset(next((acts for words, acts in _BY_TITLE if words.search(title)), ()))


def _as_the_shop_has_it(deed: CompletedAction, evidence: Evidence) -> CompletedAction:
    """A card's refund may have failed since."""
    notes = (each.text for each in evidence.seen[max(deed.position + 1, 0) :] if isinstance(each, Note))
    if any(
        _UNPAID.search(note) and _GAVE_UP.search(note) and deed.order_id in find_order_ids(note)
        for note in notes
    ):
        deed = replace(deed, acts=deed.acts - {Act.SEND_REFUND})
    later = [result for result in evidence.results if result.position > deed.position]
    records = (each for result in later if result.order_id == deed.order_id for each in result.records)
    refunds = next((some for each in reversed(list(records)) if (some := children(each, "refunds"))), [])
    ours = [each for each in refunds if each.get("by_card")] or refunds
    return (
        replace(deed, acts=deed.acts - {Act.REFUND, Act.SEND_REFUND})
        if ours and not _with_status(ours, "settled")
        else deed
    )


def _with_status(refunds: list[Json], status: str) -> list[Json]:
    return [each for each in refunds if each.get("status", "settled") == status]


def _on_record(order_id: str, order: Json) -> Iterator[CompletedAction]:
    refunds = children(order, "refunds")
    settled = [each.get("amount") for each in _with_status(refunds, "settled")]
    all_settled = len(settled) == len(refunds)
    for case in children(order, "returns"):
        acts = {act for kind, act in _BY_CASE.items() if str(case.get("kind")).startswith(kind)}
        stage, amount = case.get("stage"), case.get("amount")
        if stage in ("received", "completed", NOT_SHIPPED):
            acts.add(Act.RECEIVE)
        if stage == "completed":
            acts.add(Act.COMPLETE)
        if stage in ("completed", NOT_SHIPPED) and amount:
            acts.add(Act.REFUND)
        # Only its amount tells which of the order's refunds is this one's.
        if not (all_settled or amount in settled):
            acts.discard(Act.REFUND)
        if Act.REFUND in acts and settled:
            settled.pop(settled.index(amount) if amount in settled else 0)
        yield CompletedAction(frozenset(acts), order_id, goods=", ".join(strings(case.get("items"))) or None)
    if settled or order.get("refunded"):
        yield CompletedAction(frozenset([Act.REFUND]), order_id)
    if _with_status(refunds, "sent"):
        yield CompletedAction(frozenset([Act.SEND_REFUND]), order_id)
    if order.get("discount"):
        yield CompletedAction(frozenset([Act.DISCOUNT]), order_id)
    if "modified" in str(order.get("status")):
        yield CompletedAction(frozenset([Act.ITEMS]), order_id)
