"""Argument types that several tools share. A title is what staff are asked for when the value is wrong."""

from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_core import PydanticCustomError

from tools.values.figures import Figure
from tools.values.order_ids import normalize_order_id
from tools.values.personal import CustomerId, FreeText
from tools.values.text import _


def _order_id(text: str) -> str:
    if order_id := normalize_order_id(f"#{text}" if text.isdigit() else text):
        return order_id
    raise PydanticCustomError("order_id", "not an order id; find_customer lists a customer's orders")


def _as_list(value: object) -> object:
    """Models often send one id, or several with commas, in place of a list."""
    if isinstance(value, str | int):
        return [part.strip(" []'\"") for part in str(value).replace("，", ",").split(",")]
    return value


OrderId = Annotated[
    str, AfterValidator(_order_id), Field(title=_("the order id"), description="The order's number.")
]
OptionalOrderId = Annotated[OrderId | None, Field(title=_("the order id"))]
_Ids = Annotated[list[str], Field(min_length=1, max_length=200), BeforeValidator(_as_list)]
ItemIds = Annotated[_Ids, Field(title=_("the items"), description="Item ids from get_order, one per unit.")]
NewItemIds = Annotated[
    _Ids,
    Field(
        title=_("the new items"),
        description="Item ids from get_product, one for each of item_ids, in the same order.",
    ),
]
CustomerRef = Annotated[
    CustomerId,
    Field(max_length=320, title=_("the customer's email"), description="The customer's id or email."),
]
Reason = Annotated[
    FreeText, Field(max_length=500, title=_("the reason"), description="Why, as staff gave it.")
]
DifferenceMethod = Annotated[
    str | None, Field(description="Pays or receives the price difference. Default: the original method.")
]
RefundMethod = Annotated[
    str | None, Field(description="From get_order's refund_methods, only if staff name one.")
]
MakeException = Annotated[
    bool, Field(description="True only when staff ask for an exception to a rule that refused this.")
]
Amount = Annotated[
    Decimal | None,
    Field(gt=0, lt=10**12, title=_("the amount"), description="Only as staff typed it."),
    BeforeValidator(Figure.AMOUNT.entered),
    Figure.AMOUNT,
]
Percent = Annotated[
    Decimal | None,
    Field(gt=0, le=100, title=_("a percentage up to 100")),
    BeforeValidator(Figure.PERCENT.entered),
    Figure.PERCENT,
]
