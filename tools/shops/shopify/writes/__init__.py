"""One class for each kind of change: how to make it, and how to tell afterwards that it was made."""

from typing import Any

from tools.shops.shopify.writes.addresses import OrderAddress
from tools.shops.shopify.writes.base import OrderWrite
from tools.shops.shopify.writes.cancellation import Cancellation
from tools.shops.shopify.writes.completion import Completion
from tools.shops.shopify.writes.edits import Replacement, Swap
from tools.shops.shopify.writes.refunds import Claim
from tools.shops.shopify.writes.returns import Opening

ORDER_WRITES: dict[str, type[OrderWrite[Any]]] = {
    "return_items": Opening,
    "exchange_items": Opening,
    "complete_return": Completion,
    "cancel_order": Cancellation,
    "change_order_items": Swap,
    "change_order_address": OrderAddress,
    "replace_items": Replacement,
    "refund_items": Claim,
}
