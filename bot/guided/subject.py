"""Which customer and which orders a request is about."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from bot.guided.action import Case
from bot.guided.names import names_any, thing_words, tokens
from bot.guided.questions import Question
from bot.guided.thread import latest_steps
from bot.guided.wording import bullets, candidates_text, order_line
from bot.guided.words import NEGATION, PEOPLE, Stance, Words, pattern, without_order_ids
from bot.locale import say
from tools import find_order_ids
from tools.lookups.views import CandidatesView, CustomerView, OrderSummary, OrderView

_NEWEST = pattern(r"latest|newest|most recent|last (?:order|parcel|package|purchase)")
ANOTHER_ORDER = pattern(r"(?:other|another|different) (?:\w+ )?order")
_ANOTHER_CUSTOMER = pattern(r"(?:other|another|different|new|next) (?:customer|client|caller)|someone else")
_EVERY = pattern(r"both|all|every one|each")
_ALL_ORDERS = pattern(
    r"(?:all|every\w*|both)(?: \S+){0,4} (?:orders?|pending)(?!.*\b(?:but|except|apart|other|keep))"
)
_SHOP_WIDE = pattern(r"(?:all|every)(?: the)? (?!her|his|their|my|of)(?:\w+ ){1,2}(?:order|parcel)s?\W*$")
_ALL_LISTED = pattern(
    r"(?<!not )(?:their|them|these|those|all|each|every\w*)(?!.*\b(?:but|except|not|only)\b)"
)
_POSTCODE = re.compile(r"(?:zip|post(?:al)?) ?(?:code)?\W*(?:is )?(\[POSTCODE_\d+\]|\d{4,6})", re.IGNORECASE)


@dataclass(frozen=True)
class _Focus:
    order_ids: Sequence[str] = ()
    customer: str | None = None


def named_orders(case: Case) -> list[str]:
    """The ids in the request itself. For a write, only those that its verb applies to."""
    for said in reversed(case.said):
        if ids := said.words.order_ids:
            return ids if len(ids) == 1 or case.action.kind != "write" else _objects_of(case, said.words)
    return []


def which_orders(case: Case, *, likely: Collection[str] = ()) -> list[str]:
    """From the request, else from the thread, else by asking. `likely` holds the statuses that fit."""
    if named := named_orders(case):
        return named
    focus = _focus(case)
    elsewhere = _NEWEST.search(case.text) or ANOTHER_ORDER.search(case.text) or _ALL_ORDERS.search(case.text)
    if focus.order_ids and not elsewhere and not _names_someone_else(case, focus):
        if len(focus.order_ids) == 1 or case.action.kind == "read" or _EVERY.search(case.text):
            return list(focus.order_ids)
        return [_one_of(case, focus.order_ids)]
    if not (focus.order_ids or focus.customer or _identity(case)):
        case.ask(Question.ORDER, after=say("Send its id, or the customer's email."))
    customer = which_customer(case)
    others = [o for o in customer.orders if o.order_id not in focus.order_ids]
    if not (orders := others if ANOTHER_ORDER.search(case.text) else list(customer.orders)):
        case.finish(f"I found no such order for {customer.name}.")
    return _among(case, orders, likely)


def which_order(case: Case, *, likely: Collection[str] = ()) -> OrderView:
    order_id = _one_of(case, which_orders(case, likely=likely))
    return case.read(OrderView, "get_order", order_id=order_id)


def order_in_hand(case: Case) -> str | None:
    """For what can do without an order, and so never asks for one."""
    focus = _focus(case)
    order_ids = named_orders(case) or (() if _names_someone_else(case, focus) else focus.order_ids)
    return order_ids[0] if order_ids else None


def listed_orders(case: Case, search: Mapping[str, object]) -> str | None:
    """The list that `search` or the turn before found, if the request names no order or customer."""
    if names_a_customer(case) or not _ALL_LISTED.search(case.text):
        return None
    found = [step for step in latest_steps(case.earlier[-1:]) if step.tool == "find_orders"]
    is_shop_wide = search["status"] and _SHOP_WIDE.search(case.request.own) and not case.request.pasted
    if is_shop_wide and (found := [case.call("find_orders", **search)])[0].status != "ok":
        case.finish(found[0].refusal)
    return found[0].result.get("list_id") if found else None


def names_a_customer(case: Case) -> bool:
    return bool(_identity(case) or named_orders(case))


def which_customer(case: Case) -> CustomerView:
    # In a change that names an order, an email or a phone number is the new one.
    if (identity := _identity(case)) and not (case.action.kind == "write" and named_orders(case)):
        return _find(case, identity)
    focus = _focus(case)
    customer = None if named_orders(case) else focus.customer
    if not customer and (order_ids := named_orders(case) or focus.order_ids):
        customer = case.read(OrderView, "get_order", order_id=order_ids[0]).customer
    if not customer:
        case.ask(_who(case), after=say("Send their email, phone number or name, or an order id."))
    return case.read(CustomerView, "get_customer", customer=customer)


def _objects_of(case: Case, words: Words) -> list[str]:
    """In "#1 is fine, cancel #2 and #3", the last two."""
    objects: list[str] = []
    applies = False
    for clause in words.clauses():
        if re.search(
            r"[a-z]", re.sub(r"(?i)order|please|too|also", "", without_order_ids(clause.text)), re.I
        ):
            applies = clause.stance(case.action.cue) >= Stance.CONSIDERED
        if applies:
            wanted = re.split(
                r"(?i)\b(?:not|except|instead of|rather than|duplicate of|same as)\b", clause.text
            )
            objects += find_order_ids(wanted[0])
    if objects and not re.search(r"(?i)\bor\b", words.own):
        return list(dict.fromkeys(objects))
    return [_one_of(case, words.order_ids)]


def _picked(answer: Words | None, lines: Sequence[str]) -> int | None:
    """The line of our list that an answer points to, by its place or by words that only it has."""
    if not answer or NEGATION.search(answer.own):
        return None
    if answer.ordinal is not None:
        return answer.ordinal if answer.ordinal < len(lines) else None
    shared = [len({*thing_words(answer.own)} & {*tokens(line)}) for line in lines]
    return shared.index(max(shared)) if shared.count(max(shared)) == 1 else None


def _one_of(case: Case, order_ids: Sequence[str]) -> str:
    if (at := _picked(case.answer_to(Question.ORDER), order_ids) if order_ids[1:] else 0) is None:
        case.ask(Question.ORDER, after=bullets(order_ids), answers=order_ids)
    return order_ids[at]


def _among(case: Case, orders: Sequence[OrderSummary], likely: Collection[str]) -> list[str]:
    if _ALL_ORDERS.search(case.request.own):  # the rules give a reason for each that is left out
        return [o.order_id for o in [o for o in orders if o.status.split()[0] in case.text] or orders]
    orders = [o for o in orders if names_any(case.request.text, o.items)] or orders
    orders = [o for o in orders if o.status.startswith(tuple(likely))] or orders
    lines, answer = list(map(order_line, orders)), case.answer_to(Question.ORDER)
    if answer and answer.placeholders(*PEOPLE):  # it came before the list, so it does not point into it
        answer = None
    if answer and _EVERY.search(answer.own):
        return [order.order_id for order in orders]
    if (at := _picked(answer, lines) if orders[1:] and not _NEWEST.search(case.text) else 0) is None:
        case.ask(Question.ORDER, after=bullets(lines), answers=[o.order_id for o in orders])
    return [orders[at].order_id]


def _focus(case: Case) -> _Focus:
    """What the thread was last about. An id that does not exist counts: "it" is not the one before."""
    if _ANOTHER_CUSTOMER.search(case.text):
        return _Focus()
    for turn in reversed(case.earlier):
        ids = [step.arguments["order_id"] for step in turn.steps if "order_id" in step.arguments]
        about_customer = turn.steps and turn.steps[-1].tool.endswith("_customer")
        if about_customer and not turn.words.order_ids:
            return _Focus(customer=turn.steps[-1].result.get("customer"))
        if ids := ids or turn.words.order_ids:
            return _Focus(order_ids=list(dict.fromkeys(ids)))
        if _ANOTHER_CUSTOMER.search(turn.words.own):
            return _Focus()
    if case.facts.order_id:
        return _Focus(order_ids=[case.facts.order_id])
    return _Focus(customer=case.facts.customer)


def _names_someone_else(case: Case, focus: _Focus) -> bool:
    named = {person for said in case.said for person in said.words.placeholders(*PEOPLE)}
    known = {
        step.result.get(field)
        for step in latest_steps(case.earlier)
        if step.result.get("order_id") in focus.order_ids
        for field in ("customer", "name", "email", "phone")
    }
    return bool(named) and not named & known


def _identity(case: Case) -> dict[str, str]:
    """The arguments that find the customer whom the request names."""
    for said in reversed(case.said):
        if said.answers in (Question.ADDRESS, Question.DEFAULT_ADDRESS):  # a name there is the recipient's
            continue
        for kind, argument in zip(PEOPLE, ("customer", "email", "phone", "name"), strict=True):
            # Beside an order id, a name is more often a typo that the scrubber took for one.
            if (found := said.words.placeholders(kind)) and not (kind == "PERSON" and named_orders(case)):
                return {argument: found[0]}
    return {}


def _find(case: Case, identity: dict[str, str]) -> CustomerView:
    if "customer" in identity:
        return case.read(CustomerView, "get_customer", **identity)
    answer = case.answer_to(Question.WHOSE, Question.CUSTOMER)
    step = case.call(
        "find_customer", **identity, postcode=_postcode(case, answer) if "name" in identity else None
    )
    if step.status != "ok":
        case.ask(_who(case), before=step.refusal, after=say("Send their email or an order id."))
    if "candidates" not in step.result:
        return CustomerView.model_validate(step.result)
    found = CandidatesView.model_validate(step.result)
    if (at := _picked(answer, [each.town or "" for each in found.candidates])) is None:
        emails = [each.email for each in found.candidates if each.email]
        case.ask(_who(case), before=found.ask, after=candidates_text(found), answers=emails)
    return case.read(CustomerView, "get_customer", customer=found.candidates[at].customer)


def _postcode(case: Case, answer: Words | None) -> str | None:
    if answer and (bare := re.search(r"\[POSTCODE_\d+\]|\b\d{4,6}\b", answer.own)):
        return bare[0]
    return named[1] if (named := _POSTCODE.search(case.text)) else None


def _who(case: Case) -> Question:
    return Question.WHOSE if Question.WHOSE in case.action.asks else Question.CUSTOMER
