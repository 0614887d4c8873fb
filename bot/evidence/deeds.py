"""What is so: by a click, by a tool that needs none, or as the shop's records show.

Each fact is a word of an operation's `counts_as`, or one of the few that are added here.
"""

from collections.abc import Iterator, Sequence

from bot.evidence.sources import Evidence, Json, children
from bot.memory.records import Note
from tools import OPERATIONS
from tools.core.outcome import CardOutcome
from tools.values.order_ids import normalize_order_id

Fact = tuple[str, str | None]  # with its order; None when it is not about one

_BY_TOOL = {
    "create_ticket": ("ticket", "hand_off", "done"),
    "urge_shipment": ("ticket", "hand_off", "done"),
    "hand_off": ("hand_off", "done"),
    "remember": ("remember", "done"),
    "send_reply": ("notify",),
}
# By a part of the shop's word for an order's or a parcel's status.
_BY_STATUS = {
    "cancel": ("cancel",),
    "deliver": ("ship", "deliver"),
    "return": ("ship", "deliver", "return"),
    "exchange": ("ship", "deliver", "exchange"),
    "modified": ("exchange", "replace"),
    **dict.fromkeys(("processed", "shipped", "fulfilled", "transit", "delayed", "lost"), ("ship",)),
}
_BY_REFUND: dict[str | None, set[str]] = {"settled": {"refund", "send_refund"}, "sent": {"send_refund"}}
_BY_CASE = {"return": "return", "exchange": "exchange", "replacement": "replace"}


def facts_in(evidence: Evidence) -> set[Fact]:
    facts: set[Fact] = set()
    # By card, so that a refund which failed later is no longer one that was sent.
    outcomes = [(-1, line.card) for line in evidence.facts.summary if line.card]
    outcomes += [(at, m.card) for at, m in enumerate(evidence.seen) if isinstance(m, Note) and m.card]
    done = {(card.title, card.reference): (at, card) for at, card in outcomes if card.state == "done"}
    for at, card in done.values():
        facts |= {(word, card.order_id) for word in _carried_out(card, _refunds_since(at, card, evidence))}
    decided = {card.title: at for at, card in outcomes if card.state != "pending"}
    for result in evidence.results:
        if result.status == "ok":
            facts |= {(word, None) for word in _BY_TOOL.get(result.tool, ())}
        elif result.status == "pending":
            facts.add(("card", None))
            if decided.get(str(result.body.get("card")), -1) < result.position:
                facts.add(("waiting", None))
    if evidence.card_waits:
        facts |= {("card", None), ("waiting", None)}
    for order_id, record in evidence.orders:
        facts |= {(word, order_id) for word in _on_record(record)}
    for order_id, status in evidence.statuses.items():
        facts |= {(word, normalize_order_id(order_id) or order_id) for word in _of_status(status)}
    return facts


def _refunds_since(position: int, card: CardOutcome, evidence: Evidence) -> list[Json]:
    later = (r for r in evidence.results if r.position > position and r.order_id == card.order_id)
    return [refund for result in later for each in result.records for refund in children(each, "refunds")]


def _carried_out(card: CardOutcome, refunds_since: Sequence[Json]) -> set[str]:
    """An MCP tool declares nothing, so the words of its name are all there is to go by."""
    declared = OPERATIONS[card.tool].counts_as if card.tool in OPERATIONS else card.tool.split("_")
    words = {"done", "card", *(card.counts_as or declared), *_BY_TOOL.get(card.tool, ())}
    if "return" in card.tool.split("_"):  # to call off a return leaves its order standing
        words.discard("cancel")
    if refunds_since:  # the shop's record is the newer word on it
        return words - {"refund"}
    if card.refund or card.unfinished:
        return words - {"refund"} | _BY_REFUND.get(card.refund, set())
    return words | ({"send_refund"} if "refund" in words else set())


def _on_record(order: Json) -> Iterator[str]:
    for each in (order, *children(order, "parcels")):
        yield from _of_status(str(each.get("status")))
    for refund in children(order, "refunds"):
        yield from _BY_REFUND.get(str(refund.get("status", "settled")), ())
    for case in children(order, "returns"):
        yield (word := _BY_CASE.get(str(case.get("kind")), ""))
        if word in ("exchange", "replace") and case.get("stage") == "completed":
            yield "reship"
    if order.get("refunded"):
        yield from _BY_REFUND["settled"]
    if order.get("refund_not_yet_paid"):
        yield "send_refund"


def _of_status(status: str) -> set[str]:
    status = status.lower().replace("out for delivery", "transit")
    if status.startswith(("not ", "un")):
        return set()
    return {word for part, words in _BY_STATUS.items() if part in status for word in words}
