from typing import Literal

from tools.core.arguments import ItemIds, Reason, RefundMethod
from tools.core.context import Context
from tools.core.forms import items_input
from tools.core.operation import Draft, operation, passing_items
from tools.core.rows import (
    items_detail,
    reason_details,
    refund_sentence,
    same_item_cases,
    same_item_details,
    units_of,
)
from tools.model.changes import ItemsRefund, Movement, paid_back
from tools.model.orders import Item, Order
from tools.proposals.claims import (
    NOTHING_COMES_BACK,
    check_claim,
    claim_reason_input,
    claimed,
    earlier_claims,
)
from tools.proposals.refunds import destination_input, price_refund
from tools.rules.eligibility import check_undisputed
from tools.rules.ledger import refundable
from tools.rules.settings import SHIPPED, StateRule
from tools.values.result import Refusal
from tools.values.text import _


class RefundItems(ItemsRefund, frozen=True):
    kind: Literal["refund_items"] = "refund_items"
    reason: str

    @property
    def movements(self) -> tuple[Movement, ...]:
        return paid_back(self.refunds)


_NOTHING_LEFT = _("Nothing that was paid for those items of order {order} is left to refund.")


def _check_open(context: Context, order: Order) -> list[Item]:
    check_undisputed(order)
    if not refundable(order):
        raise Refusal(_NOTHING_LEFT.filled(order=order.id))
    return passing_items(order, lambda item: check_claim(order, [item]))


@operation(
    change=RefundItems,
    button=_("Refund, no return"),
    position=90,
    asked_by="refund|退款",
    done=_("The items of order {order} are refunded."),
    counts_as=("refund",),
    usually_approver=NOTHING_COMES_BACK,
    states=StateRule(
        _("items can be refunded without a return"),
        _("Items can be refunded without a return when the order is {state}."),
        default=SHIPPED,
        possible=SHIPPED,
        strict=(),
    ),
    check_open=_check_open,
    form=[items_input, claim_reason_input, destination_input],
)
async def refund_items(
    context: Context, order: Order, item_ids: ItemIds, reason: Reason, payment_method_id: RefundMethod = None
) -> Draft:
    """Propose to refund items at once, with no return, when they were damaged, missing, wrong or lost."""
    items, reason = claimed(context, order, item_ids, reason)
    # The buyer is the one out of pocket when a gift never arrives, so the money goes back to them by default.
    refund = await price_refund(context, order, items, payment_method_id, claim=True)
    if not refund.amount:
        raise Refusal(_NOTHING_LEFT.filled(order=order.id))
    change = RefundItems(
        **units_of(order, items),
        refunds=refund.transfers,
        shipping=refund.shipping,
        duties=refund.duties,
        reason=reason,
    )
    return Draft(
        change,
        title=_("Refund items of order {order} without a return", order=order.id),
        details=[
            items_detail(order, items),
            *refund.details,
            *reason_details(reason),
            await earlier_claims(context, order),
            *same_item_details(order, change.item_ids),
        ],
        amount=refund.amount,
        money=refund_sentence(order, refund.transfers, now=True),
        gift=refund.to_recipient,
        basis=same_item_cases(order, change.item_ids),
    )
