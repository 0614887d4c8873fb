"""What is left in Medusa with each write, so that it can be found again."""

from tools.shops.medusa.records import Movement

# Keys in `metadata`. A storefront can read those, so they hold ids and amounts only.
ACTION = "countersign_action"
ACTIONS = "countersign_actions"
REFUNDS = "countersign_refunds"
SHIPPING = "countersign_shipping"  # the part of the refunds that is for it
LIST_PRICES = "countersign_list_prices"  # of an exchange's new variants, whose lines hold only what is paid
CANCELLATION = "countersign_cancellation"  # its action's id, then the ids of the refunds before it

_OURS = "Countersign"


def note(*ids: str) -> str:
    """For a draft's internal note or a refund's note."""
    return " ".join([_OURS, *ids])


def is_ours(text: str) -> bool:
    return text.startswith(f"{_OURS} ")


def is_for(refund: Movement, reference_or_action: str) -> bool:
    return is_ours(refund.note) and reference_or_action in refund.note.split()
