"""How an action is recognised afterwards: by a mark in a note, or by an entry in the order's metafields."""

import hashlib
import re
from datetime import UTC, datetime
from decimal import Decimal

from pydantic import BaseModel, Field

from tools.values.money import ZERO

NAMESPACE = "countersign"
LONGEST_NOTE = 255

_MARKED = re.compile(r"(.*?) ?\[(CS-[A-Z]{12})\]", re.DOTALL)


def mark_of(action_id: str) -> str:
    """Letters only, so that nothing takes it for an order's or a phone's number."""
    digest = hashlib.sha256(action_id.encode()).digest()
    return "CS-" + "".join(chr(ord("A") + byte % 26) for byte in digest[:12])


def marked(text: str, mark: str) -> str:
    ending = f" [{mark}]"
    return (text[: LONGEST_NOTE - len(ending)] + ending).strip()


def unmarked(note: str | None) -> tuple[str, str | None]:
    """The note's own text, and its mark if it has one."""
    match = _MARKED.fullmatch(note or "")
    return (match[1], match[2]) if match else (note or "", None)


class Entry(BaseModel, frozen=True):
    """Says that an action was begun, where Shopify has no note that can be read back. Its key is the mark."""

    format: int = 1
    kind: str
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    lines_before: tuple[str, ...] | None = None  # of an edit
    refund_to: str | None = None  # the payment that a return's refund goes to first
    refund: Decimal | None = None  # on the card that opened or completed a case
    shipping: Decimal = ZERO  # this and the duties are parts of `refund`
    duties: Decimal = ZERO
    holds: tuple[str, ...] = ()  # that are being released
    given: Decimal = ZERO  # what a replacement's goods are worth
    fee: Decimal = ZERO  # of a return
    waived: Decimal = ZERO  # of an exchange's difference
    code: str | None = None  # of the gift card for a returned gift,
    issued: bool = False  # and whether Shopify is known to have it
    paid: Decimal | None = None  # for the order, when a return was opened
    line_ids: tuple[str, ...] = ()  # of the units that go back or are replaced
    prices: tuple[tuple[str, Decimal], ...] = ()  # each new unit of a swap, and what it costs in all
    case: str | None = None  # the reference of the one that is being completed
    refunds_before: int = 0  # how many the order had by then
    restocked: bool | None = None  # None if the goods had been booked in before
    tax: Decimal | None = None  # of the order, before its address changed
    by_edit: bool = False  # Shopify would not cancel, so the unshipped lines are taken out
    separate: bool = False  # a replacement goes as an order of its own,
    order: str | None = None  # which has this id

    def as_metafield(self, mark: str) -> dict[str, str]:
        value = self.model_dump_json(exclude_none=True)
        return {"namespace": NAMESPACE, "key": mark, "type": "json", "value": value}
