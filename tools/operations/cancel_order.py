from typing import Literal

from tools.core.arguments import Reason
from tools.core.context import Context
from tools.core.forms import reason_input
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail
from tools.core.rows import in_the_refund, items_detail, reason_details, refund_sentence
from tools.model.changes import Movement, OrderChange, paid_back
from tools.model.orders import Order, Transfer
from tools.rules.eligibility import check_reason, check_undisputed
from tools.rules.ledger import back_to_origin, refundable, shipping_left
from tools.rules.settings import UNPACKED, UNSHIPPED, StateRule
from tools.values.money import formatted
from tools.values.reasons import FOR_CANCELLING
from tools.values.statuses import status_text
from tools.values.text import _, joined


class CancelOrder(OrderChange, frozen=True):
    kind: Literal["cancel_order"] = "cancel_order"
    covers_all_items = True
    reason: str
    refunds: tuple[Transfer, ...]

    @property
    def movements(self) -> tuple[Movement, ...]:
        return paid_back(self.refunds)


def _check_open(context: Context, order: Order) -> None:
    if refundable(order):
        check_undisputed(order)


@operation(
    change=CancelOrder,
    button=_("Cancel order"),
    position=40,
    command="cancel",
    asked_by="cancel|call off|取消",
    done=_("Order {order} is cancelled."),
    counts_as=("cancel", "refund"),
    states=StateRule(
        _("an order can be cancelled"),
        _("An order can be cancelled when the order is {state}."),
        default=UNPACKED,
        possible=UNSHIPPED,
        strict=("pending",),
    ),
    check_open=_check_open,
    form=[reason_input("cancellations", FOR_CANCELLING)],
)
async def cancel_order(context: Context, order: Order, reason: Reason) -> Draft:
    """Propose to cancel a whole order that has not shipped, and refund it."""
    reason = check_reason(context.rules.cancellations.reasons, reason, "cancellations")
    _check_open(context, order)
    refunds = back_to_origin(order, refundable(order))
    money = [refund_sentence(order, refunds, now=True)] if refunds or not order.authorised else []
    if order.authorised:
        reserved = formatted(order.authorised, order.currency)
        money.append(_("Gives up the {amount} that is authorised and not yet taken.", amount=reserved))
    details = [
        Detail(label=_("Status"), before=status_text(order.status), value=_("cancelled")),
        items_detail(order, order.items),
    ]
    if shipping_left(order) and refunds:
        details.append(in_the_refund(order, _("Shipping"), min(shipping_left(order), refundable(order))))
    # Cancelling does not take back a gift card or a download that the customer already has.
    if handed_over := [item for item in order.items if item.gift_card or not item.ships]:
        details.append(items_detail(order, handed_over, _("Not taken back by cancelling")))
    has_gift_card = any(item.gift_card for item in handed_over)
    return Draft(
        CancelOrder(order_id=order.id, reason=reason, refunds=refunds),
        title=_("Cancel order {order}", order=order.id),
        details=[*details, *reason_details(reason)],
        amount=refundable(order) + order.authorised,
        money=joined(money),
        needs_approver=_("The order holds a gift card, which may have been spent.")
        if has_gift_card
        else None,
        basis=[item.item_id for item in order.items],
    )
