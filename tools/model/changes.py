"""The writes that a shop can be asked to make. Each `kind` is the name of the tool that proposes it.

A change states the amounts that its card showed. A shop moves exactly those or refuses.
"""

from decimal import Decimal
from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import BaseModel, Field

from tools.model.orders import Transfer
from tools.values.money import ZERO
from tools.values.postal import Address


class OrderChange(BaseModel, frozen=True):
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


class ReturnItems(ItemsRefund, frozen=True):
    kind: Literal["return_items"] = "return_items"
    reason: str | None = None


class ExchangeItems(Swap, frozen=True):
    kind: Literal["exchange_items"] = "exchange_items"


class CompleteReturn(OrderChange, frozen=True):
    kind: Literal["complete_return"] = "complete_return"
    reference: str
    restock: bool = True  # False writes the goods off


class CancelOrder(OrderChange, frozen=True):
    kind: Literal["cancel_order"] = "cancel_order"
    reason: str
    refunds: tuple[Transfer, ...]


class ChangeOrderItems(Swap, frozen=True):
    kind: Literal["change_order_items"] = "change_order_items"


class ChangeOrderPayment(OrderChange, frozen=True):
    kind: Literal["change_order_payment"] = "change_order_payment"
    charge: Transfer
    refunds: tuple[Transfer, ...]


class ChangeOrderAddress(OrderChange, frozen=True):
    kind: Literal["change_order_address"] = "change_order_address"
    address: Address


class ChangeCustomerAddress(BaseModel, frozen=True):
    kind: Literal["change_customer_address"] = "change_customer_address"
    customer_id: str
    address: Address


class ReplaceItems(ItemsChange, frozen=True):
    kind: Literal["replace_items"] = "replace_items"
    reason: str


class RefundItems(ItemsRefund, frozen=True):
    kind: Literal["refund_items"] = "refund_items"
    reason: str


_AnyChange: TypeAlias = (
    ReturnItems
    | ExchangeItems
    | CompleteReturn
    | CancelOrder
    | ChangeOrderItems
    | ChangeOrderPayment
    | ChangeOrderAddress
    | ChangeCustomerAddress
    | ReplaceItems
    | RefundItems
)
Change: TypeAlias = Annotated[_AnyChange, Field(discriminator="kind")]

CHANGE_KINDS: frozenset[str] = frozenset(model.model_fields["kind"].default for model in get_args(_AnyChange))
