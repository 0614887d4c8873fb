"""Goods that come back: opening a return or an exchange, and completing it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from tools.core.arguments import DifferenceMethod, ItemIds, MakeException, NewItemIds, OrderId, RefundMethod
from tools.core.context import Context
from tools.core.forms import CONDITIONS, items_field, reason_field, restock_field
from tools.core.loading import load_order
from tools.core.proposal import Detail, Proposal
from tools.core.tool import tool
from tools.model.changes import CompleteReturn, ExchangeItems, ReturnItems
from tools.model.orders import GIFT_CREDIT, Case, Item, Order
from tools.operations.cards import (
    case_line,
    items_detail,
    left_owing,
    order_proposal,
    reason_details,
    refund_sentence,
    same_item_cases,
    same_item_details,
    units_of,
)
from tools.operations.refunds import price_refund
from tools.operations.swaps import price_swap
from tools.rules.eligibility import (
    check_first_return,
    check_is_goods,
    check_left_the_shop,
    check_reason,
    check_state,
    check_undisputed,
    exclusion,
)
from tools.rules.ledger import came_by_exchange, pick_items, was_replaced
from tools.rules.payments import check_payer
from tools.rules.windows import first_to_close, presumed_delivered, window_days
from tools.values.money import ZERO, formatted, total
from tools.values.personal import Personal
from tools.values.result import Refusal
from tools.values.text import all_of
from tools.values.wording import counted

_ON_COMPLETION = "once the goods are back, not now"
_BROKEN = re.compile(r"damag|broke|smash|crack|fault|defect|torn|损坏|破|坏", re.IGNORECASE)
_REPLACED = "The item has been replaced before."
_EXCHANGED = "The item has been exchanged before."


@tool(effect="write")
async def return_items(
    context: Context,
    order_id: OrderId,
    item_ids: ItemIds,
    reason: Annotated[
        str | None, Personal("FREE_TEXT"), Field(max_length=500, description="Only if staff gave one.")
    ] = None,
    payment_method_id: RefundMethod = None,
    gift: Annotated[bool, Field(description="True if the person returning it got it as a gift.")] = False,
    exception: MakeException = False,
) -> Proposal:
    """Propose a return of delivered items for a refund. Put all of an order's items in one call."""
    order = await load_order(context, order_id)
    going_back = check_can_go_back(context, order, "return_items", item_ids, exception)
    reasons = context.rules.returns.reasons
    reason = check_reason(reasons, reason or "", "returns") or None
    refund = await price_refund(
        context,
        order,
        going_back.items,
        payment_method_id,
        claim=False,
        gift=gift or order.gift,
        exception=exception,
    )
    change = ReturnItems(
        **units_of(order, going_back.items),
        refunds=refund.transfers,
        shipping=refund.shipping,
        duties=refund.duties,
        reason=reason,
    )
    item_ids = list(change.item_ids)
    return order_proposal(
        context,
        order,
        change,
        title=f"{'Gift return' if refund.to_recipient else 'Return'} from order {order.id}",
        details=[
            items_detail(order, going_back.items),
            *refund.details,
            *reason_details(reason),
            *same_item_details(order, item_ids),
        ],
        amount=refund.amount,
        money=refund_sentence(order, refund.transfers, _ON_COMPLETION),
        rule=going_back.rule,
        form=[
            items_field(order, going_back.items),
            reason_field(reasons, reason, required=False),
            *refund.form,
        ],
        needs_approver=_REPLACED if was_replaced(order, item_ids) else refund.needs_approver,
        exception=" ".join(filter(None, [going_back.exception, refund.exception])) or None,
        gift=refund.to_recipient,
        basis=same_item_cases(order, item_ids),
    )


@tool(effect="write")
async def exchange_items(
    context: Context,
    order_id: OrderId,
    item_ids: ItemIds,
    new_item_ids: NewItemIds,
    payment_method_id: DifferenceMethod = None,
    exception: MakeException = False,
) -> Proposal:
    """Propose to exchange delivered items for other variants of the same products. Put all of the order's
    exchanges in one call.
    """
    order = await load_order(context, order_id)
    going_back = check_can_go_back(context, order, "exchange_items", item_ids, exception)
    swap = await price_swap(context, order, going_back.items, new_item_ids, payment_method_id)
    for old, new in zip(swap.olds, swap.news, strict=True):
        if old.item_id == new.item_id and not context.rules.returns.exchange_for_same_item:
            raise Refusal(
                f"{old.name} can be exchanged only for another variant (rule returns.exchange_for_same_item)."
            )
    change = ExchangeItems(
        **units_of(order, swap.olds),
        new_item_ids=tuple(new_item_ids),
        difference=swap.difference,
        payment_method_id=swap.method_id,
    )
    item_ids = list(change.item_ids)
    warning = Detail(label="Gift", value="The price difference is settled with the buyer, not the recipient.")
    return order_proposal(
        context,
        order,
        change,
        title=f"Exchange from order {order.id}",
        details=[
            *swap.details(),
            *([warning] if order.gift and swap.difference else []),
            *same_item_details(order, item_ids),
        ],
        amount=swap.amount,
        basis=same_item_cases(order, item_ids),
        money=swap.money(_ON_COMPLETION),
        rule=going_back.rule,
        form=swap.form(),
        needs_approver=_sent_again_before(order, item_ids),
        exception=going_back.exception,
    )


@tool(effect="write")
async def complete_return(
    context: Context,
    order_id: OrderId,
    reference: Annotated[
        str | None, Field(description="The return's reference, if several are open.")
    ] = None,
    restock: Annotated[
        bool | None, Field(description="False if the goods are not fit to sell. Only if staff say.")
    ] = None,
) -> Proposal:
    """Propose to finish an open return or exchange whose goods are back: pays the refund or releases the
    new items.
    """
    order = await load_order(context, order_id)
    case = _open_case(order, reference)
    if case.obstacle:
        raise Refusal(case.obstacle)
    amount = total(refund.amount for refund in case.refunds)
    if amount or case.kind == "exchange":
        check_undisputed(order)
    restocks = context.shop.abilities.restocks and case.kind != "refund"
    if restock is None or not restocks:
        restock = not (restocks and _BROKEN.search(case.reason or ""))
    money = refund_sentence(order, case.refunds, "now") if case.refunds else "No money moves."
    if case.charge:
        amount, method_id = case.charge.amount, case.charge.payment_method_id
        check_payer(context.rules.payments, order, method_id, amount)
        owed = formatted(amount, order.currency)
        charged = f"Charges {owed} to {order.customer.method_label(method_id)} now."
        money = charged if context.shop.abilities.charges else left_owing(owed)
    outcome = "completed"
    if case.kind == "exchange":
        # Opening it counted only the price difference.
        released = max(case.new_items_value, await _list_value(context, order, case.new_item_ids))
        amount, worth = max(amount, released), formatted(released, order.currency)
        if case.charge and not context.shop.abilities.charges:
            money += f" Goods worth {worth} are due once it is paid."
        else:
            money += f" Goods worth {worth} are released."
            outcome = "completed, and the new items are released"
    return order_proposal(
        context,
        order,
        CompleteReturn(order_id=order.id, reference=case.reference, restock=restock),
        title=f"Complete {case.kind} {case.reference} of order {order.id}",
        details=[
            Detail(
                label="Items" if case.kind == "refund" else "Goods that came back",
                value=all_of(counted(order.names(case.item_ids))),
            ),
            *([Detail(label="Condition", value=CONDITIONS[restock])] if restocks else []),
            Detail(label="Stage", before="open", value=outcome),
        ],
        amount=amount,
        money=money,
        rule="A refund that failed can be sent again."
        if case.kind == "refund"
        else "A return or exchange is completed once its goods are back. Approve only if they are.",
        form=[restock_field(restock)] if restocks else [],
        basis=[f"{each.amount:.3f} {each.payment_method_id}" for each in case.refunds],
        gift=any(refund.payment_method_id == GIFT_CREDIT for refund in case.refunds),
        counted_before=case.kind == "return" and case.opened_by_card,
    )


async def _list_value(context: Context, order: Order, item_ids: Sequence[str]) -> Decimal:
    """Today's. A free sample's exchange was agreed at nothing, and still takes goods out of the shop."""
    if order.currency != context.shop.currency:
        return ZERO
    products = [(await context.shop.get_product(each), each) for each in item_ids]
    return total(
        variant.price for product, each in products if product and (variant := product.variant(each))
    )


def _sent_again_before(order: Order, item_ids: Sequence[str]) -> str | None:
    if was_replaced(order, item_ids):
        return _REPLACED
    return _EXCHANGED if came_by_exchange(order, item_ids) else None


@dataclass(frozen=True)
class _GoingBack:
    items: list[Item]
    rule: str
    exception: str | None = None


def check_can_go_back(
    context: Context, order: Order, operation: str, item_ids: Sequence[str], exception: bool
) -> _GoingBack:
    rules = context.rules.returns
    reported, order = order, presumed_delivered(rules, order, context.today)
    rule = check_state(context.rules, operation, order)
    if order is not reported:
        rule += f" With no word from the carrier, it counts as delivered after {rules.transit_days} days."
    check_undisputed(order)
    check_first_return(rules, order)
    items = pick_items(order, item_ids)
    check_is_goods(items, shipped=True)
    check_left_the_shop(order, items, delivered=True)
    broken = [excluded] if (excluded := exclusion(rules, order, items)) else []
    if first := first_to_close(rules, order, items):
        item, window = first
        if context.today <= window.last_day:
            rule += f" The window ({window.terms}) is open until {window.last_day}."
        else:
            broken.append(
                f"The return window for {item.name} ({window.terms}) closed on {window.last_day} "
                f"(rule {window.rule})."
            )
    elif any(window_days(rules, order, item)[0] != "unlimited" for item in items):
        rule += " The shop has no date for this order, so I could not check the window."
    if not broken:
        return _GoingBack(items, rule)
    if not exception:
        raise Refusal(
            f"{' '.join(broken)} An approver can make an exception.",
            "If staff have asked to take it anyway or say that it is faulty, call again with exception=true. "
            "Otherwise offer that.",
        )
    waived = "an exclusion" if excluded else "a return window"
    return _GoingBack(items, f"An approver can make an exception to {waived}.", " ".join(broken))


def _open_case(order: Order, reference: str | None) -> Case:
    open_cases = [case for case in order.cases if case.is_open]
    if not open_cases:
        done = f" {order.cases[-1].reference} is already completed." if order.cases else ""
        raise Refusal(f"Order {order.id} has no open return or exchange.{done}")
    meant = [
        case for case in open_cases if not reference or case.reference.casefold() == reference.casefold()
    ]
    if len(meant) != 1:
        listing = "; ".join(case_line(order, case) for case in open_cases)
        raise Refusal(
            f"I need to know which return is meant. Open on order {order.id}: {listing}.",
            "Call again with its reference. If it is unclear which, ask.",
        )
    return meant[0]
