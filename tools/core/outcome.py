"""What became of a card, for code to read."""

from typing import ClassVar

from pydantic import BaseModel

from tools.model.orders import RefundStatus
from tools.values.money import Money


class CardOutcome(BaseModel, frozen=True):
    """Its `FREE_TEXTS` are scrubbed on their way into history."""

    FREE_TEXTS: ClassVar = ("title", "items", "reference")

    tool: str
    title: str
    counts_as: tuple[str, ...] = ()  # see `Operation`
    order_id: str | None
    state: str  # the card's, such as "pending", "done" or "rejected"
    unfinished: bool = False
    items: str | None = None
    amount: Money
    refund: RefundStatus | None = None
    reference: str | None = None
