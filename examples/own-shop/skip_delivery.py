"""An operation of the shop's own: skip the next delivery of a subscription."""

from datetime import date
from typing import Literal

from tools import (
    Context,
    Detail,
    Draft,
    FreeText,
    Order,
    OrderChange,
    Refusal,
    StateRule,
    _,
    operation,
    text_input,
)


class Subscription(Order, frozen=True):
    """An order that repeats. The connector's `get_order` gives one where the order system has a date."""

    next_delivery: date


class SkipDelivery(OrderChange, frozen=True):
    kind: Literal["skip_delivery"] = "skip_delivery"
    delivery: date  # so that a card that has waited can't skip a later one
    reason: str


def next_delivery(order: Order) -> date:
    if not isinstance(order, Subscription):
        raise Refusal(_("Order {order} is not a subscription.", order=order.id))
    return order.next_delivery


def check_open(context: Context, order: Order) -> None:
    next_delivery(order)


@operation(
    change=SkipDelivery,
    button=_("Skip next delivery"),
    done=_("The next delivery of order {order} is skipped."),
    asked_by="skip|pause",
    states=StateRule(
        _("a delivery can be skipped"),
        _("A delivery can be skipped when the order is {state}."),
        default=("pending", "processed", "delivered"),
    ),
    check_open=check_open,
    form=[text_input("reason", _("Reason"), required=False)],
)
async def skip_delivery(context: Context, order: Order, reason: FreeText = "") -> Draft:
    """Propose to skip the next delivery of a subscription. Later ones go out as usual."""
    delivery = next_delivery(order)
    return Draft(
        SkipDelivery(order_id=order.id, delivery=delivery, reason=reason),
        title=_("Skip the next delivery of order {order}", order=order.id),
        details=[
            Detail(label=_("Delivery"), value=delivery.isoformat()),
            *([Detail(label=_("Reason"), value=reason)] if reason else []),
        ],
        amount=order.total,  # what the shop goes without, which counts against the approval limit
        money=_("No money moves. The skipped delivery is not charged."),
    )
