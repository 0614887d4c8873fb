"""Looking up an order, and changing one that has not shipped."""

from typing import Annotated

from pydantic import Field

from tools.core.abilities import possible_rules
from tools.core.arguments import DifferenceMethod, ItemIds, NewAddress, NewItemIds, OrderId, Reason
from tools.core.context import Context
from tools.core.forms import address_fields, method_field, reason_field
from tools.core.loading import known_addresses, load_order
from tools.core.proposal import Detail, Proposal
from tools.core.tool import tool
from tools.lookups.describe import order_view
from tools.lookups.views import OrderView
from tools.model.changes import CancelOrder, ChangeOrderAddress, ChangeOrderItems, ChangeOrderPayment
from tools.model.orders import STORE_CREDIT, Transfer
from tools.operations.cards import (
    address_details,
    items_detail,
    order_proposal,
    reason_details,
    refund_sentence,
    same_product_units,
    units_of,
)
from tools.operations.swaps import price_swap
from tools.rules.eligibility import check_address_open, check_reason, check_state, check_undisputed
from tools.rules.ledger import back_to_origin, original_methods, pick_items, refundable, shipping_left
from tools.rules.payments import check_payer
from tools.values.address import parse_address
from tools.values.countries import country_code
from tools.values.money import formatted, total
from tools.values.result import Refusal
from tools.values.text import all_of

_HAS_GIFT_CARD = "The order holds a gift card, which may have been spent."


@tool(effect="read")
async def get_order(context: Context, order_id: OrderId) -> OrderView:
    """Look up one order: status, customer, address, items with their ids, returns and refunds."""
    return order_view(
        await load_order(context, order_id), possible_rules(context.rules, context.shop.abilities)
    )


@tool(effect="write")
async def cancel_order(context: Context, order_id: OrderId, reason: Reason) -> Proposal:
    """Propose to cancel a whole order that has not shipped, and refund it."""
    order = await load_order(context, order_id)
    rule = check_state(context.rules, "cancel_order", order)
    reasons = context.rules.cancellations.reasons
    reason = check_reason(reasons, reason, "cancellations")
    refunds = back_to_origin(order, refundable(order))
    if refunds:
        check_undisputed(order)
    # Cancelling does not take back a gift card or a download that the customer already has.
    handed_over = [item for item in order.items if item.gift_card or not item.ships]
    money = [refund_sentence(order, refunds, "now")] if refunds or not order.authorised else []
    shipping = formatted(min(shipping_left(order), refundable(order)), order.currency)
    if order.authorised:
        reserved = formatted(order.authorised, order.currency)
        money.append(f"Gives up the {reserved} that is authorised and not yet taken.")
    return order_proposal(
        context,
        order,
        CancelOrder(order_id=order.id, reason=reason, refunds=refunds),
        title=f"Cancel order {order.id}",
        details=[
            Detail(label="Status", before=order.status, value="cancelled"),
            items_detail(order, order.items),
            *(
                [Detail(label="Shipping", value=f"{shipping}, in the refund")]
                if shipping_left(order) and refunds
                else []
            ),
            *([items_detail(order, handed_over, "Not taken back by cancelling")] if handed_over else []),
            *reason_details(reason),
        ],
        amount=refundable(order) + order.authorised,
        money=" ".join(money),
        rule=rule,
        form=[reason_field(reasons, reason)],
        needs_approver=_HAS_GIFT_CARD if any(item.gift_card for item in handed_over) else None,
        basis=[item.item_id for item in order.items],
    )


@tool(effect="write")
async def change_order_address(context: Context, order_id: OrderId, address: NewAddress) -> Proposal:
    """Propose a new delivery address for one order that has not shipped."""
    order = await load_order(context, order_id)
    rule = check_address_open(context.rules, order)
    if not str(order.address):
        raise Refusal(f"Order {order.id} is not shipped to an address.")
    new = parse_address(address, [order.address, *await known_addresses(context, order.customer)])
    is_abroad = country_code(new.country) != country_code(order.address.country)
    if is_abroad and not context.shop.abilities.changes_country:
        raise Refusal("This shop cannot move an order to another country.", "Offer to cancel it instead.")
    worth = max(order.total, total(item.worth for item in order.items))
    money = f"No money moves. Goods worth {formatted(worth, order.currency)} go to the new address."
    if context.shop.abilities.address_moves_tax and order.state in ("pending", "items changed", "packed"):
        money += " The shop works the tax out anew, so the customer may then owe money or be owed some."
    return order_proposal(
        context,
        order,
        ChangeOrderAddress(order_id=order.id, address=new),
        title=f"Change the address of order {order.id}",
        details=address_details(order.address, new),
        amount=worth,
        money=money,
        basis=[str(order.address)],
        rule=rule,
        form=address_fields(new),
    )


@tool(effect="write")
async def change_order_items(
    context: Context,
    order_id: OrderId,
    item_ids: ItemIds,
    new_item_ids: NewItemIds,
    payment_method_id: DifferenceMethod = None,
) -> Proposal:
    """Propose to swap items of an order that has not shipped for other variants of the same products.
    Put all of the order's swaps in one call.
    """
    order = await load_order(context, order_id)
    rule = check_state(context.rules, "change_order_items", order)
    swap = await price_swap(context, order, pick_items(order, item_ids), new_item_ids, payment_method_id)
    for old, new in zip(swap.olds, swap.news, strict=True):
        if old.item_id == new.item_id:
            raise Refusal(f"Order {order.id} already has {old.label}.", "List only the items that change.")
    change = ChangeOrderItems(
        **units_of(order, swap.olds),
        new_item_ids=tuple(new_item_ids),
        difference=swap.difference,
        payment_method_id=swap.method_id,
    )
    alike = same_product_units(order, swap.olds)
    if "items changed" not in context.rules.states.change_order_items:
        rule += " They can be changed only once."
    if "items changed" not in context.rules.states.cancel_order:
        rule += " Afterwards the order cannot be cancelled."
    return order_proposal(
        context,
        order,
        change,
        title=f"Change items in order {order.id}",
        details=[
            *swap.details(),
            *([items_detail(order, alike, "In the order before this change")] if alike else []),
        ],
        amount=swap.amount,
        basis=[item.item_id for item in alike],
        money=swap.money("now"),
        rule=rule,
        form=swap.form(),
    )


@tool(effect="write")
async def change_order_payment(
    context: Context,
    order_id: OrderId,
    payment_method_id: Annotated[
        str, Field(title="the payment method", description="One of the customer's, from get_customer.")
    ],
) -> Proposal:
    """Propose to pay for an order that has not shipped with another method, and refund the old one."""
    order = await load_order(context, order_id)
    rule = check_state(context.rules, "change_order_payment", order)
    check_undisputed(order)
    amount, label = refundable(order), order.customer.method_label
    if not amount:
        raise Refusal(f"Nothing has been paid for order {order.id}, so there is no payment to move.")
    if original_methods(order) == [payment_method_id]:
        raise Refusal(f"Order {order.id} is already paid with {label(payment_method_id)}.")
    check_payer(context.rules.payments, order, payment_method_id, amount)
    refunds = back_to_origin(order, amount)
    charge = Transfer(payment_method_id=payment_method_id, amount=amount)
    before = all_of(map(label, original_methods(order)))
    methods = [method.id for method in order.customer.payment_methods if method.id != STORE_CREDIT]
    return order_proposal(
        context,
        order,
        ChangeOrderPayment(order_id=order.id, charge=charge, refunds=refunds),
        title=f"Change the payment of order {order.id}",
        details=[Detail(label="Paid with", before=before, value=label(payment_method_id))],
        amount=amount,
        money=f"Charges {formatted(amount, order.currency)} to {label(payment_method_id)} now. "
        + refund_sentence(order, refunds, "now"),
        rule=rule,
        form=[method_field("Pay with", order, methods, payment_method_id)],
    )
