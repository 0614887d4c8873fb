"""What has in fact been done: by a click, by a tool that needs none, or as the shop's records show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.evidence.sources import Evidence, Json, children, strings
from bot.evidence.statuses import current_states
from bot.memory.records import Note
from tools import OPERATIONS
from tools.core.outcome import CardOutcome
from tools.lookups.views import NOT_SHIPPED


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


_BY_TOOL = {
    "create_ticket": {Act.TICKET},
    "urge_shipment": {Act.TICKET, Act.URGE},
    "hand_off": {Act.HAND_OFF},
    "remember": {Act.REMEMBER},
}
_BY_CASE = {"return": Act.RETURN, "exchange": Act.EXCHANGE, "replacement": Act.REPLACE, "refund": Act.REFUND}
_BY_REFUND: dict[str | None, set[Act]] = {"settled": {Act.REFUND}, "sent": {Act.SEND_REFUND}}
_BY_STATE = {
    "cancelled": Act.CANCEL,
    "returned": Act.RETURN,
    "return_requested": Act.RETURN,
    "exchange_requested": Act.EXCHANGE,
}


def deeds(evidence: Evidence) -> list[CompletedAction]:
    done = [
        CompletedAction(frozenset(_BY_TOOL[result.tool]), result.order_id, result.position)
        for result in evidence.results
        if result.tool in _BY_TOOL and result.status == "ok"
    ]
    outcomes = [(SUMMARIZED, line.card) for line in evidence.facts.summary if line.card] + _outcomes(evidence)
    done += [_carried_out(card, position) for position, card in outcomes if card.state == "done"]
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
    closed_at = {card.title: position for position, card in _outcomes(evidence) if card.state != "pending"}
    return [
        (
            CompletedAction(_acts_of(result.tool), result.order_id, result.position),
            closed_at.get(str(result.body.get("card")), -1) < result.position,
        )
        for result in evidence.results
        if result.status == "pending"
    ]


def _outcomes(evidence: Evidence) -> list[tuple[int, CardOutcome]]:
    return [(at, each.card) for at, each in enumerate(evidence.seen) if isinstance(each, Note) and each.card]


def _carried_out(card: CardOutcome, position: int) -> CompletedAction:
    acts = _acts_of(card.tool, card.counts_as)
    if card.refund or card.unfinished:
        acts = acts - {Act.REFUND} | _BY_REFUND.get(card.refund, set())
    return CompletedAction(acts, card.order_id, position, card.items)


def _acts_of(tool: str, counts_as: Sequence[str] = ()) -> frozenset[Act]:
    """An MCP tool declares nothing, so the words of its name are all there is to go by."""
    words = counts_as or (OPERATIONS[tool].counts_as if tool in OPERATIONS else tool.split("_"))
    return frozenset(act for act in Act if act.name.lower() in words)


def _as_the_shop_has_it(deed: CompletedAction, evidence: Evidence) -> CompletedAction:
    """A card's refund may have failed since."""
    if any(
        position > deed.position and card.order_id == deed.order_id and card.refund in ("failed", "manual")
        for position, card in _outcomes(evidence)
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
