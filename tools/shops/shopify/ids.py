"""Between Shopify's global ids and the short ones that staff and the model see.

Each short id starts with a letter: a long bare number would be scrubbed as a card or phone number.
"""

import re

_PREFIXES = {
    "Product": "p",
    "ProductVariant": "v",
    "LineItem": "line",
    "Customer": "c",
    "Order": "o",
    "OrderTransaction": "pay",
    "Refund": "refund",
}


def number_of(global_id: str) -> str:
    return global_id.rpartition("/")[2]


def short_id(global_id: str) -> str:
    """Shopify's ids are opaque. One that is not all digits is set off, so that no word passes for an id."""
    number = number_of(global_id)
    return _PREFIXES[global_id.split("/")[-2]] + ("" if number.isdecimal() else "_") + number


def to_global(kind: str, number: str) -> str:
    return f"gid://shopify/{kind}/{number}"


def global_id(kind: str, text: str) -> str | None:
    """Also takes the bare number from an address in Shopify's admin. None for anything else."""
    prefix = _PREFIXES[kind]
    match = re.fullmatch(rf"(?:{prefix})?([0-9]+)|(?:{prefix}_|gid://shopify/{kind}/)([^\s/]+)", text.strip())
    return to_global(kind, match[1] or match[2]) if match else None
