from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from tools.core.arguments import Amount, Percent, Reason, RefundMethod
from tools.core.context import Context
from tools.core.forms import switch_input, text_input
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail
from tools.core.rows import in_the_refund, reason_details, refund_sentence
from tools.model.changes import Movement, OrderChange, paid_back
from tools.model.orders import Order, Transfer
from tools.proposals.goodwill import ASK_FOR_FIGURE, GOODWILL, check_figure, figure_inputs, percentage
from tools.proposals.refunds import destination_input, send_refund
from tools.rules.eligibility import check_undisputed
from tools.rules.ledger import earlier_refunds, kept_items, refundable, shipping_left
from tools.rules.settings import SHIPPED, UNSHIPPED, StateRule
from tools.values.money import ZERO, formatted, rounded, total
from tools.values.result import Refusal
from tools.values.text import _


class RefundAmount(OrderChange, frozen=True):
    kind: Literal["refund_amount"] = "refund_amount"
    reason: str
    refunds: tuple[Transfer, ...] = Field(min_length=1)  # all that goes back
    shipping: Decimal = ZERO  # the part of `refunds` that pays the shipping back
    amount: Decimal | None = None  # this and `percent` are as staff gave them, for the form
    percent: Decimal | None = None

    @property
    def movements(self) -> tuple[Movement, ...]:
        return paid_back(self.refunds)


def _check_open(context: Context, order: Order) -> None:
    check_undisputed(order)
    if not refundable(order):
        raise Refusal(_("Nothing that was paid for order {order} is left to refund.", order=order.id))


@operation(
    change=RefundAmount,
    button=_("Refund an amount"),
    position=95,
    asked_by="refund|goodwill|credit|knock|shipping back|退款|补偿",
    done=_("The amount is refunded on order {order}."),
    counts_as=("refund",),
    usually_approver=GOODWILL,
    states=StateRule(
        _("an amount can be refunded"),
        _("An amount can be refunded when the order is {state}."),
        default=(*UNSHIPPED, *SHIPPED),
        possible=(*UNSHIPPED, *SHIPPED),
        strict=(),
    ),
    check_open=_check_open,
    form=[
        *figure_inputs,
        switch_input("shipping", _("Shipping"), no=_("Not refunded"), yes=_("Refund the shipping")),
        text_input("reason", _("Reason")),
        destination_input,
    ],
    staff_only=True,
)
async def refund_amount(
    context: Context,
    order: Order,
    reason: Reason,
    amount: Amount = None,
    percent: Percent = None,
    shipping: Annotated[bool, Field(description="Refund the shipping; give no amount for it.")] = False,
    payment_method_id: RefundMethod = None,
) -> Draft:
    """Propose a goodwill refund: an amount, a percent of the goods, or the shipping."""
    _check_open(context, order)
    check_figure(amount, percent, order.currency)
    if not (amount or percent or shipping):
        raise Refusal(_("I need an amount, a percentage or the shipping."), ASK_FOR_FIGURE)
    postage = _shipping(order) if shipping else ZERO
    details = [in_the_refund(order, _("Shipping"), postage)] if shipping else []
    free = amount or ZERO
    if percent:
        goods = total(item.price for item in kept_items(order))
        free = rounded(goods * percent / 100, order.currency)
        share = _(
            "{percent} of the {goods} paid for the goods",
            percent=percentage(percent),
            goods=formatted(goods, order.currency),
        )
        details.insert(0, Detail(label=_("Share"), value=share))
    whole, left = free + postage, refundable(order)
    if not whole:
        raise Refusal(_("That comes to nothing."), ASK_FOR_FIGURE)
    if whole > left:
        raise Refusal(
            _(
                "{amount} is more than the {left} that is left to refund of order {order}.",
                amount=formatted(whole, order.currency),
                left=formatted(left, order.currency),
                order=order.id,
            ),
            ASK_FOR_FIGURE,
        )
    refund = send_refund(context, order, whole, payment_method_id)
    details.append(
        Detail(label=_("Left to refund afterwards"), value=formatted(left - whole, order.currency))
    )
    parts = {each.amount for each in refund.transfers}
    return Draft(
        RefundAmount(
            order_id=order.id,
            reason=reason,
            refunds=refund.transfers,
            shipping=postage,
            amount=amount,
            percent=percent,
        ),
        title=_("Refund {amount} of order {order}", amount=formatted(whole, order.currency), order=order.id),
        details=[*refund.details, *details, *reason_details(reason)],
        amount=whole,
        money=refund_sentence(order, refund.transfers, now=True),
        needs_approver=refund.needs_approver,
        gift=refund.to_recipient,
        # Of two cards for the same goodwill, the second goes stale.
        basis=[f"{row.amount:.3f} refunded" for row in earlier_refunds(order) if row.amount in parts],
    )


def _shipping(order: Order) -> Decimal:
    if not order.shipping:
        raise Refusal(_("No shipping was paid for order {order}.", order=order.id))
    if not shipping_left(order):
        raise Refusal(
            _("The shipping of order {order} is already refunded, or promised to a return.", order=order.id)
        )
    return min(shipping_left(order), refundable(order))
