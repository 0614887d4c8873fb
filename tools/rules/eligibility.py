"""Whether an order, an item or a reason qualifies. Each check raises a `Refusal` that names its rule."""

from collections import Counter
from collections.abc import Sequence

from tools.model.orders import Item, Order, OrderState
from tools.rules.ledger import free_items
from tools.rules.settings import STATE_RULES, Returns, Rules
from tools.values.countries import folded
from tools.values.result import Refusal
from tools.values.statuses import status_text
from tools.values.text import _, one_of

_STATES: dict[OrderState, str] = {
    "pending": _("pending"),
    "items changed": _("pending with changed items"),
    "packed": _("packed"),
    "processed": _("shipped"),
    "partly delivered": _("partly delivered"),
    "delivered": _("delivered"),
    "cancelled": _("cancelled"),
}


def check_state(rules: Rules, name: str, order: Order) -> str:
    """`name` is a key of `[rules.states]`. Returns the rule that allows the operation."""
    rule, allowed = STATE_RULES[name], rules.states[name]
    if not allowed:
        raise Refusal(
            _(
                "Under this shop's rules there is no state in which {can} (rule states.{name}).",
                can=rule.can,
                name=name,
            ),
            "Offer to hand off.",
        )
    if order.state not in allowed:
        shown = [state for state in allowed if state != "items changed" or "pending" not in allowed]
        reason = _(
            "Order {order} is {state}, and {can} only when the order is {allowed} (rule states.{name}).",
            order=order.id,
            state=_STATES[order.state],
            can=rule.can,
            allowed=one_of(_STATES[state] for state in shown),
            name=name,
        )
        raise Refusal(
            reason,
            "Tell staff why, and offer to open a ticket.",
            suggests="create_ticket",
        )
    return rule.allowed.filled(state=_STATES[order.state])


def check_reason(allowed: Sequence[str], reason: str, rule: str) -> str:
    """Returns the reason, in the shop's spelling where the shop has a list."""
    if not allowed:
        return reason
    if listed := next((entry for entry in allowed if folded(entry) == folded(reason)), None):
        return listed
    choices = one_of(f'"{entry}"' for entry in allowed)
    raise Refusal(
        _("The reason must be {reasons} (rule {rule}.reasons).", reasons=choices, rule=rule),
        "Use the one that means what staff said. If none does, ask them.",
        suggests="reason",
    )


def check_first_return(rules: Returns, order: Order) -> None:
    earlier = next((case for case in order.cases if case.kind in ("return", "exchange")), None)
    if rules.once_per_order and earlier:
        raise Refusal(
            _(
                "Order {order} already has {kind} {reference}, and an order can have only "
                "one return or exchange (rule returns.once_per_order).",
                order=order.id,
                kind=status_text(earlier.kind),
                reference=earlier.reference,
            ),
            "Offer to hand off.",
        )


def is_in_category(order: Order, item: Item, category: str) -> bool:
    return folded(category) in map(folded, (item.category or "", item.name, *item.tags, *order.tags))


def exclusion(rules: Returns, order: Order, items: Sequence[Item]) -> str | None:
    """The sentence that says why one of the items cannot go back."""
    for item in items:
        for category in rules.excluded_categories:
            if is_in_category(order, item, category):
                return _(
                    '{item} cannot go back: "{category}" is excluded from returns and exchanges '
                    "(rule returns.excluded_categories).",
                    item=item.name,
                    category=category,
                )
    return None


def check_undisputed(order: Order) -> None:
    if order.dispute == "open":
        raise Refusal(
            _(
                "The payment for order {order} is disputed, so nothing more can be refunded or sent until "
                "the bank has decided.",
                order=order.id,
            ),
            "Offer to hand off.",
        )
    if order.dispute == "lost":
        raise Refusal(
            _(
                "The customer's bank has taken back the payment for order {order} in a dispute, so nothing "
                "more can be refunded or sent.",
                order=order.id,
            ),
            "Offer to hand off.",
        )


def check_is_goods(items: Sequence[Item], *, shipped: bool) -> None:
    for item in items:
        if item.gift_card:
            raise Refusal(
                _("{item} is a gift card, and I cannot see or undo what was spent of it.", item=item.name),
                "Offer to hand off.",
            )
        if shipped and not item.ships:
            raise Refusal(
                _("{item} is not shipped, so it can neither come back nor be sent again.", item=item.name),
                "refund_items can refund it.",
            )


def _check_exchanges_are_shipped(order: Order, items: Sequence[Item]) -> None:
    """A completed exchange puts its new goods in a delivered order before they have left."""
    waiting = Counter(
        each
        for case in order.cases
        if case.kind == "exchange" and case.awaits_shipping and not case.may_have_left
        for each in case.new_item_ids
    )
    held = Counter(item.item_id for item in free_items(order)) - waiting
    sent = Counter(each for parcel in order.parcels for each in parcel.item_ids)
    sent.subtract(each for case in order.cases if case.kind != "replacement" for each in case.item_ids)
    for item_id, wanted in Counter(item.item_id for item in items if item.ships).items():
        if waiting[item_id] and wanted > max(held[item_id], sent[item_id]):
            (name,) = order.names([item_id])
            raise Refusal(_("{item} in order {order} has not been shipped yet.", item=name, order=order.id))


def check_left_the_shop(order: Order, items: Sequence[Item], *, delivered: bool) -> None:
    """In an order that is only partly on its way, the state alone does not speak for each item."""
    _check_exchanges_are_shipped(order, items)
    if order.state == "delivered" or not order.parcels:
        return
    parcels = [parcel for parcel in order.parcels if parcel.status == "delivered" or not delivered]
    sent = Counter(item_id for parcel in parcels for item_id in parcel.item_ids)
    sent.subtract(item_id for case in order.cases if case.kind != "replacement" for item_id in case.item_ids)
    sent.update(item_id for case in order.cases if not case.is_open for item_id in case.new_item_ids)
    for item_id, wanted in Counter(item.item_id for item in items if item.ships).items():
        if wanted > sent[item_id]:
            (name,) = order.names([item_id])
            not_yet = (
                _("{item} in order {order} has not been delivered yet.")
                if delivered
                else _("{item} in order {order} has not been shipped yet.")
            )
            raise Refusal(not_yet.filled(item=name, order=order.id), "track_shipment shows where it is.")
