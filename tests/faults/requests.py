"""What a fault run's cases ask for: the words, the model's call, and how to count the effect in the shop."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.support.small_shop import MUG, SHIRT, large_shop, order_id

SHIPPING = 7
BATCH = 3
PHONE = "+1 608 555-0199"
REPLY = "Thank you for writing. We are looking into it."


@dataclass(frozen=True)
class Request:
    words: str
    tool: str
    arguments: dict = field(default_factory=dict)
    times: Callable = lambda order, user: 0  # how often the shop shows it
    needs_approver: bool = False
    order: dict = field(default_factory=dict)  # how its order differs from a pending one

    @property
    def pattern(self):
        return re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^;\n]+?)", re.escape(self.words)) + ";"


def _refunds(order, user):
    return sum(row["transaction_type"] == "refund" for row in order["payment_history"])


def _shirts(order, user):
    return sum(item["item_id"] == SHIRT for item in order["items"])


_DELIVERED = {"status": "delivered"}
_LATE = {"reason": "late"}
REQUESTS = {
    "cancel": Request("cancel {order_id}", "cancel_order", {"reason": "no longer needed"}, _refunds),
    "refund": Request("refund $5 on {order_id}", "refund_amount", {"amount": 5, **_LATE}, _refunds, True),
    "code": Request(
        "give {customer} a $10 discount code",
        "create_discount_code",
        {"amount": 10, **_LATE},
        lambda order, user: len(user.get("one_use_codes", ())),
        needs_approver=True,
    ),
    "remove": Request(
        f"remove item {MUG} from {{order_id}}", "remove_order_items", {"item_ids": [MUG]}, _refunds
    ),
    "add": Request(
        f"add item {SHIRT} to {{order_id}}", "add_order_items", {"new_item_ids": [SHIRT]}, _shirts
    ),
    "gift": Request(
        f"add a free item {SHIRT} to {{order_id}}",
        "add_order_items",
        {"new_item_ids": [SHIRT], "free": True},
        _shirts,
        needs_approver=True,
    ),
    "hold": Request("hold {order_id}", "hold_order", _LATE, lambda order, user: order.get("on_hold", False)),
    "release": Request(
        "release {order_id}",
        "release_order",
        {},
        lambda order, user: not order["on_hold"],
        order={"on_hold": True},
    ),
    "call off": Request(
        "call off the return of {order_id}",
        "cancel_return",
        times=lambda order, user: order["status"] == "delivered",
        order={"status": "return requested", "return_items": [MUG]},
    ),
    "details": Request(
        "change the phone of {customer} to {phone}",
        "change_customer_details",
        times=lambda order, user: user.get("phone") == PHONE,
    ),
    "batch": Request(
        "refund the shipping of {order_id}", "refund_amount", {"shipping": True, **_LATE}, _refunds, True
    ),
    "mail": Request("tell the customer of {order_id} that we are on it", "send_reply"),
    "ticket": Request(
        f"take back item {MUG} of {{order_id}}",
        "return_items",
        {"item_ids": [MUG]},
        lambda order, user: order["status"] == "return requested",
        order=_DELIVERED,
    ),
}
KINDS = list(REQUESTS)


def kind_of(number):
    return KINDS[number % len(KINDS)]


def orders_of(number):
    """Each belongs to a customer of its own."""
    return [order_id(BATCH * number + each) for each in range(BATCH if kind_of(number) == "batch" else 1)]


def email_of(number):
    return f"ingrid_okafor_{BATCH * number}@example.com"


def words_of(number):
    slots = {"order_id": ", ".join(orders_of(number)), "customer": email_of(number), "phone": PHONE}
    return f", please {REQUESTS[kind_of(number)].words.format(**slots)};"


def calls_for(asked):
    """The model's calls for a scrubbed message."""
    for kind, request in REQUESTS.items():
        if found := re.search(f"please {request.pattern}", asked):
            if kind == "mail":
                return [("get_order", found.groupdict()), ("send_reply", {"text": REPLY})]
            change = (request.tool, found.groupdict() | request.arguments)
            return [change, ("send_reply", {"text": REPLY, "solve": True})] if kind == "ticket" else [change]
    return []


def shop_for(cases):
    shop, delivered = large_shop(BATCH * cases), large_shop(BATCH * cases, "delivered")["orders"]
    orders = {}
    for number in range(cases):
        differences = REQUESTS[kind_of(number)].order
        for each in orders_of(number):
            order = (delivered if "status" in differences else shop["orders"])[each]
            (payment,) = order["payment_history"]
            payment["amount"] += SHIPPING
            if "return_items" in differences:
                order["return_payment_method_id"] = payment["payment_method_id"]
            orders[each] = order | differences | {"shipping": SHIPPING}
    users = {each["user_id"]: shop["users"][each["user_id"]] for each in orders.values()}
    return shop | {"orders": orders, "users": users}
