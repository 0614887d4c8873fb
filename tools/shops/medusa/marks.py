"""What is left in Medusa with each write, so that it can be found again."""

from decimal import Decimal
from typing import Any

from tools.values.money import total

# Keys in `metadata`. A storefront can read those, so they hold ids and amounts only.
ACTION = "countersign_action"
ACTIONS = "countersign_actions"
REFUNDS = "countersign_refunds"
SHIPPING = "countersign_shipping"  # the part of the refunds that is for it
LIST_PRICES = "countersign_list_prices"  # of an exchange's new variants, whose lines hold only what is paid
CANCELLATION = "countersign_cancellation"  # its action's id, then the ids of the refunds before it
LIST_PRICE = "countersign_list_price"  # of a line whose price makes up for a discount
FEE = "countersign_fee"  # on a return, its amount; on the charge that books it, the return's reference
WORTH = "countersign_worth"  # of the goods that a replacement gives
LABEL = "countersign_label_{reference}"  # its carrier and tracking number

ACTIONS_KEPT = 20

_OURS = "Countersign"
_FOR_SHIPPING = "shipping="


def note(*ids: str) -> str:
    """For a draft's internal note or a refund's note."""
    return " ".join([_OURS, *ids])


def is_ours(text: str) -> bool:
    return text.startswith(f"{_OURS} ")


def is_for(text: str, reference_or_action: str) -> bool:
    return is_ours(text) and reference_or_action in text.split()


def for_shipping(amount: Decimal) -> list[str]:
    """For the note of a refund that has no case to hold this."""
    return [f"{_FOR_SHIPPING}{amount}"] if amount else []


def shipping_in(text: str) -> Decimal:
    words = text.split() if is_ours(text) else []
    return total(
        Decimal(each.removeprefix(_FOR_SHIPPING)) for each in words if each.startswith(_FOR_SHIPPING)
    )


def actions(metadata: dict[str, Any]) -> list[str]:
    return str(metadata.get(ACTIONS, "")).split()


def with_action(metadata: dict[str, Any], action_id: str) -> dict[str, Any]:
    return metadata | {ACTIONS: " ".join([*actions(metadata)[-ACTIONS_KEPT:], action_id])}
