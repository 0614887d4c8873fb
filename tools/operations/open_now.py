"""What can be done to an order now, by the same checks that the tools make."""

from collections.abc import Callable

from tools.core.abilities import why_not
from tools.core.context import Context
from tools.model.orders import STORE_CREDIT, Item, Order
from tools.operations.returns import check_can_go_back
from tools.rules.eligibility import (
    check_address_open,
    check_is_goods,
    check_left_the_shop,
    check_state,
    check_undisputed,
)
from tools.rules.ledger import free_items, original_methods, refundable, unit_id
from tools.rules.windows import first_to_close, presumed_delivered, window_for
from tools.values.result import Refusal

ORDER_OPERATIONS = (
    "complete_return",
    "return_items",
    "exchange_items",
    "change_order_address",
    "change_order_items",
    "change_order_payment",
    "cancel_order",
    "replace_items",
    "refund_items",
)


def open_operations(context: Context, order: Order) -> list[str]:
    def is_open(operation: str) -> bool:
        try:
            qualifying_items(context, operation, order)
        except Refusal:
            return False
        return True

    return list(filter(is_open, ORDER_OPERATIONS))


def return_outlook(context: Context, order: Order) -> str:
    """For a delivered order: until when its goods can go back, or why they can't."""
    if presumed_delivered(context.rules.returns, order, context.today).state != "delivered" or not free_items(
        order
    ):
        return ""
    try:
        items = qualifying_items(context, "return_items", order)
    except Refusal as refusal:
        return str(refusal)
    rules = context.rules.returns
    if (first := first_to_close(rules, order, items)) is None:
        return ""
    item, window = first
    if all((other := window_for(rules, order, each)) and other.last_day == window.last_day for each in items):
        return f"Returns are open until {window.last_day}."
    return f"{item.name} can go back until {window.last_day}; other items have longer."


def qualifying_items(context: Context, operation: str, order: Order) -> list[Item]:
    """The units that the operation could take. Raises a `Refusal` when it is not open."""
    if reason := why_not(operation, "write", context.shop.abilities):
        raise Refusal(reason)
    if operation == "complete_return":
        if not any(case.is_open for case in order.cases):
            raise Refusal(f"Order {order.id} has no open return or exchange.")
        return []
    if operation in ("return_items", "exchange_items"):
        check_state(context.rules, operation, presumed_delivered(context.rules.returns, order, context.today))
        return _passing(
            order, lambda item: check_can_go_back(context, order, operation, [unit_id(order, item)], False)
        )
    if operation == "change_order_address":
        check_address_open(context.rules, order)
    else:
        check_state(context.rules, operation, order)
    if operation not in ("change_order_address", "change_order_items") and (
        operation != "cancel_order" or refundable(order)
    ):
        check_undisputed(order)
    if operation == "refund_items" and not refundable(order):
        raise Refusal(f"Nothing that was paid for those items of order {order.id} is left to refund.")
    if operation in ("replace_items", "refund_items"):

        def check(item: Item) -> None:
            check_is_goods([item], shipped=operation == "replace_items")
            check_left_the_shop(order, [item], delivered=False)

        return _passing(order, check)
    if operation == "change_order_address" and not str(order.address):
        raise Refusal(f"Order {order.id} is not shipped to an address.")
    if operation == "change_order_payment" and not (refundable(order) and other_methods(order)):
        raise Refusal(f"Order {order.id} has no payment that could move to another method.")
    return free_items(order)


def other_methods(order: Order) -> list[str]:
    """The customer's methods that could pay for the order instead."""
    return [
        method.id
        for method in order.customer.payment_methods
        if method.id != STORE_CREDIT and [method.id] != original_methods(order)
    ]


def _passing(order: Order, check: Callable[[Item], object]) -> list[Item]:
    free, refusals = free_items(order), {}
    for item in {item.item_id: item for item in free}.values():
        try:
            check(item)
        except Refusal as refusal:
            refusals[item.item_id] = refusal
    if passing := [item for item in free if item.item_id not in refusals]:
        return passing
    spent = Refusal(f"Every item of order {order.id} is already part of a return or a claim.")
    raise next(iter(refusals.values()), spent)
