from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from tools.core.arguments import ItemIds, MakeException, RefundMethod
from tools.core.context import Context
from tools.core.forms import items_input, reason_input
from tools.core.operation import Draft, operation
from tools.core.rows import (
    items_detail,
    reason_details,
    refund_sentence,
    same_item_cases,
    same_item_details,
    units_of,
)
from tools.model.changes import ItemsRefund
from tools.model.orders import Order
from tools.proposals.fees import fee_input
from tools.proposals.going_back import REPLACED, can_go_back, check_can_go_back, check_delivered
from tools.proposals.labels import WantsLabel, label_input, plan_label
from tools.proposals.refunds import destination_input, price_refund
from tools.rules.eligibility import check_reason
from tools.rules.ledger import free_items, was_replaced
from tools.rules.settings import ARRIVED, StateRule
from tools.rules.windows import first_to_close, presumed_delivered, window_for
from tools.values.money import ZERO
from tools.values.personal import Personal
from tools.values.reasons import FOR_RETURNS
from tools.values.result import Refusal
from tools.values.text import _, joined


class ReturnItems(ItemsRefund, frozen=True):
    kind: Literal["return_items"] = "return_items"
    reason: str | None = None
    fee: Decimal = ZERO  # what the shop keeps; `refunds` are already less it
    label: bool = False


def _outlook(context: Context, order: Order) -> str:
    """For a delivered order: until when its goods can go back, or why they can't."""
    if presumed_delivered(context.rules.returns, order, context.today).state != "delivered" or not free_items(
        order
    ):
        return ""
    try:
        items = return_items.open_items(context, order)
    except Refusal as refusal:
        return str(refusal)
    rules = context.rules.returns
    if (first := first_to_close(rules, order, items)) is None:
        return ""
    item, window = first
    if all((other := window_for(rules, order, each)) and other.last_day == window.last_day for each in items):
        return _("Returns are open until {day}.", day=window.last_day)
    return _("{item} can go back until {day}; other items have longer.", item=item.name, day=window.last_day)


@operation(
    change=ReturnItems,
    button=_("Return items"),
    position=10,
    command="return",
    asked_by="return|send.{0,20}back|take.{0,20}back|refund|退",
    done=_("A return is open for order {order}."),
    counts_as=("return",),
    states=StateRule(
        _("items can be returned"),
        _("Items can be returned when the order is {state}."),
        default=ARRIVED,
        possible=ARRIVED,
        strict=("delivered",),
    ),
    check_states=check_delivered,
    check_open=can_go_back,
    outlook=_outlook,
    form=[
        items_input,
        reason_input("returns", FOR_RETURNS, required=False),
        destination_input,
        fee_input,
        label_input,
    ],
)
async def return_items(
    context: Context,
    order: Order,
    item_ids: ItemIds,
    reason: Annotated[
        str | None, Personal("FREE_TEXT"), Field(max_length=500, description="Only if staff gave one.")
    ] = None,
    payment_method_id: RefundMethod = None,
    gift: Annotated[bool, Field(description="True if the person returning it got it as a gift.")] = False,
    exception: MakeException = False,
    waive_fee: bool = False,
    label: WantsLabel = None,
) -> Draft:
    """Propose a return of delivered items for a refund. Put all of an order's items in one call."""
    going_back = check_can_go_back(context, order, item_ids, exception)
    reason = check_reason(context.rules.returns.reasons, reason or "", "returns") or None
    refund = await price_refund(
        context,
        order,
        going_back.items,
        payment_method_id,
        claim=False,
        gift=gift or order.gift,
        exception=exception,
        waive_fee=waive_fee,
    )
    label, label_details = plan_label(context, label, gift=gift or order.gift or refund.to_recipient)
    change = ReturnItems(
        **units_of(order, going_back.items),
        refunds=refund.transfers,
        shipping=refund.shipping,
        duties=refund.duties,
        reason=reason,
        fee=refund.fee,
        label=label,
    )
    title = _("Gift return from order {order}") if refund.to_recipient else _("Return from order {order}")
    return Draft(
        change,
        title=title.filled(order=order.id),
        details=[
            items_detail(order, going_back.items),
            *refund.details,
            *reason_details(reason),
            *label_details,
            *same_item_details(order, change.item_ids),
        ],
        amount=refund.amount,
        money=refund_sentence(order, refund.transfers, now=False),
        rule=going_back.rule,
        conditions=going_back.conditions,
        needs_approver=REPLACED if was_replaced(order, change.item_ids) else refund.needs_approver,
        exception=joined([going_back.exception, refund.exception]) or None,
        gift=refund.to_recipient,
        basis=same_item_cases(order, change.item_ids),
    )
