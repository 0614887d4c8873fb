"""A tool call in words for staff. Of its arguments, only an order id is ever shown."""

from collections.abc import Mapping
from typing import Any

from bot.locale import say
from tools import Tool, normalize_order_id


def doing(tool: Tool, arguments: Mapping[str, Any]) -> str:
    order = normalize_order_id(str(arguments.get("order_id", "")))
    match tool.name, tool.effect:
        case "track_shipment", _ if order:
            return say("Tracking the parcel of {order}…", order=order)
        case _, "read" if order:
            return say("Looking up {order}…", order=order)
        case _, "write":
            return say("Preparing a card for {order}…", order=order) if order else say("Preparing a card…")
        case "find_customer" | "get_customer", _:
            return say("Looking up the customer…")
        case "get_product" | "search_products", _:
            return say("Searching the catalogue…")
        case "search_knowledge" | "return_policy", _:
            return say("Reading the shop's policies…")
    return say("Working on it…")
