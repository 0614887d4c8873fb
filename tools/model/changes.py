"""What a click carries out. Each operation declares a subclass, whose `kind` is the operation's name.

A change states the amounts that its card showed. A shop moves exactly those or refuses.
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field, GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from tools.model.orders import GIFT_CREDIT, STORE_CREDIT, RefundStatus, Transfer
from tools.values.money import ZERO

CHANGES: dict[str, type["Change"]] = {}


class Movement(BaseModel, frozen=True):
    """Money or goods that a change moved, in the currency of its card.

    "credited" is store credit or a code, "given" the value of free goods, "invoiced" what is left owing.
    """

    kind: Literal["refunded", "charged", "credited", "given", "invoiced"]
    amount: Decimal
    status: RefundStatus | None = None  # where the parts of a refund differ; otherwise the receipt's


def paid_back(refunds: Iterable[Transfer], status: RefundStatus | None = None) -> tuple[Movement, ...]:
    credit = (STORE_CREDIT, GIFT_CREDIT)
    return tuple(
        Movement(
            kind="credited" if each.payment_method_id in credit else "refunded",
            amount=each.amount,
            status=status,
        )
        for each in refunds
        if each.amount
    )


class Change(BaseModel, frozen=True):
    """A field of this type loads the subclass that the stored `kind` names."""

    kind: str
    covers_all_items: ClassVar[bool] = False  # its money is for every product in the order

    @property
    def movements(self) -> tuple[Movement, ...]:
        """What moves at the click, as far as the change itself says."""
        return ()

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if not (kind := cls.model_fields["kind"]).is_required():
            CHANGES.setdefault(kind.default, cls)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        if cls.__base__ is BaseModel:
            return core_schema.no_info_plain_validator_function(lambda value: _by_kind(value))
        return handler(source)


class UnknownChange(Change, frozen=True, extra="allow"):
    """Of an operation that is no longer installed. Its card can still be read and rejected."""


def _by_kind(value: object) -> Change:
    if isinstance(value, Change):
        return value
    kind = value.get("kind") if isinstance(value, dict) else None
    return CHANGES.get(str(kind), UnknownChange).model_validate(value)


class OrderChange(Change, frozen=True):
    order_id: str


class ItemsChange(OrderChange, frozen=True):
    item_ids: tuple[str, ...] = Field(min_length=1)  # one per unit
    line_ids: tuple[str, ...] = ()  # in step with them, where a variant stands in several lines

    @property
    def units(self) -> tuple[str, ...]:
        """For `pick_items`."""
        return self.line_ids or self.item_ids


class ItemsRefund(ItemsChange, frozen=True):
    refunds: tuple[Transfer, ...] = Field(min_length=1)
    shipping: Decimal = ZERO  # this and the duties are parts of `refunds`
    duties: Decimal = ZERO


class Swap(ItemsChange, frozen=True):
    new_item_ids: tuple[str, ...]  # in step with `item_ids`
    difference: Decimal  # above zero, the customer pays
    payment_method_id: str
