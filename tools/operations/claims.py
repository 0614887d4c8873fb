"""Damaged, missing, wrong or lost goods: made good with nothing coming back, so always by an approver."""

from collections.abc import Sequence

from tools.core.arguments import ItemIds, OrderId, Reason, RefundMethod
from tools.core.context import Context
from tools.core.forms import items_field, reason_field
from tools.core.loading import load_order, load_orders
from tools.core.proposal import Detail, Proposal
from tools.core.tool import tool
from tools.model.changes import RefundItems, ReplaceItems
from tools.model.orders import Item, Order
from tools.operations.cards import (
    case_line,
    items_detail,
    order_proposal,
    reason_details,
    refund_sentence,
    same_item_cases,
    same_item_details,
    units_of,
)
from tools.operations.refunds import price_refund
from tools.operations.swaps import load_product_of
from tools.rules.eligibility import (
    check_is_goods,
    check_left_the_shop,
    check_reason,
    check_state,
    check_undisputed,
)
from tools.rules.ledger import pick_items
from tools.values.money import ZERO, formatted
from tools.values.result import Refusal

CLAIMS_LISTED = 10

_NEEDS_APPROVER = "No goods come back."


@tool(effect="write")
async def replace_items(context: Context, order_id: OrderId, item_ids: ItemIds, reason: Reason) -> Proposal:
    """Propose to send the same items again, free and with no return, when they were damaged, missing,
    wrong or lost.
    """
    order = await load_order(context, order_id)
    rule, items, reason = _check_claim(context, order, "replace_items", item_ids, reason)
    check_is_goods(items, shipped=True)
    worth = ZERO
    for item in items:
        variant = (await load_product_of(context, item)).variant(item.item_id)
        if not (variant and variant.available):
            raise Refusal(f"{item.label} is out of stock.", "Offer refund_items, or an exchange.")
        worth += max(item.worth, variant.price if order.currency == context.shop.currency else ZERO)
    change = ReplaceItems(**units_of(order, items), reason=reason)
    return order_proposal(
        context,
        order,
        change,
        title=f"Replace items of order {order.id}",
        details=[
            items_detail(order, items),
            *reason_details(reason),
            await _earlier_claims(context, order),
            *same_item_details(order, change.item_ids),
        ],
        amount=worth,
        money=f"No money moves. Goods worth {formatted(worth, order.currency)} are sent again, free.",
        rule=rule,
        form=[items_field(order, items), reason_field(context.rules.claims.reasons, reason)],
        needs_approver=_NEEDS_APPROVER,
        basis=same_item_cases(order, change.item_ids),
    )


@tool(effect="write")
async def refund_items(
    context: Context,
    order_id: OrderId,
    item_ids: ItemIds,
    reason: Reason,
    payment_method_id: RefundMethod = None,
) -> Proposal:
    """Propose to refund items at once, with no return, when they were damaged, missing, wrong or lost.
    No tool refunds a free amount or gives a discount: offer hand_off for those.
    """
    order = await load_order(context, order_id)
    rule, items, reason = _check_claim(context, order, "refund_items", item_ids, reason)
    # The buyer is the one out of pocket when a gift never arrives, so the money goes back to them by default.
    refund = await price_refund(context, order, items, payment_method_id, claim=True)
    if not refund.amount:
        raise Refusal(f"Nothing that was paid for those items of order {order.id} is left to refund.")
    change = RefundItems(
        **units_of(order, items),
        refunds=refund.transfers,
        shipping=refund.shipping,
        duties=refund.duties,
        reason=reason,
    )
    return order_proposal(
        context,
        order,
        change,
        title=f"Refund items of order {order.id} without a return",
        details=[
            items_detail(order, items),
            *refund.details,
            *reason_details(reason),
            await _earlier_claims(context, order),
            *same_item_details(order, change.item_ids),
        ],
        amount=refund.amount,
        money=refund_sentence(order, refund.transfers, "now"),
        rule=rule,
        form=[items_field(order, items), reason_field(context.rules.claims.reasons, reason), *refund.form],
        needs_approver=_NEEDS_APPROVER,
        gift=refund.to_recipient,
        basis=same_item_cases(order, change.item_ids),
    )


def _check_claim(
    context: Context, order: Order, operation: str, item_ids: Sequence[str], reason: str
) -> tuple[str, list[Item], str]:
    rule = check_state(context.rules, operation, order)
    check_undisputed(order)
    items = pick_items(order, item_ids)
    check_is_goods(items, shipped=False)
    check_left_the_shop(order, items, delivered=False)
    return rule, items, check_reason(context.rules.claims.reasons, reason, "claims")


async def _earlier_claims(context: Context, order: Order) -> Detail:
    orders = await load_orders(context, order.customer.id)
    others = [each for each in orders if each.id != order.id]
    lines = [
        case_line(each, case)
        for each in (order, *others)
        for case in reversed(each.cases)
        if case.kind in ("replacement", "refund")
    ]
    if len(lines) > CLAIMS_LISTED:
        lines[CLAIMS_LISTED:] = [f"and {len(lines) - CLAIMS_LISTED} more"]
    reach, none = context.shop.abilities, "No others" if lines else "None"
    if reach.history_orders and len(orders) >= reach.history_orders:
        lines.append(f"{none} in the newest {len(orders)} orders. I did not read older ones.")
    elif reach.history_days:
        lines.append(f"{none} in orders of the last {reach.history_days} days. I cannot read older ones.")
    return Detail(label="Earlier claims", value="\n".join(lines) or "None")
