"""The shop's rules, as set under `[rules]` in countersign.toml. The defaults suit an ordinary shop."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from tools.model.orders import OrderState
from tools.values.countries import country_code


def _one_message(value: object, handler: ValidatorFunctionWrapHandler) -> object:
    try:
        return handler(value)
    except ValueError:
        raise ValueError('give a number of days from 0 to 3650, or "unlimited"') from None


def _known_country(name: str) -> str:
    if code := country_code(name):
        return code
    raise ValueError(f'"{name}" is not a country; give its English name or two-letter code')


Days = Annotated[
    Annotated[int, Field(ge=0, le=3650, strict=True)] | Literal["unlimited"], WrapValidator(_one_message)
]
Country = Annotated[str, AfterValidator(_known_country)]
RefundTarget = Literal["original", "gift_card", "store_credit"]

# A rule can choose only among the states in which a shop could carry the operation out.
Unshipped = Literal["pending", "items changed", "packed"]
Shipped = Literal["processed", "partly delivered", "delivered"]
Arrived = Literal["partly delivered", "delivered"]

_UNSHIPPED: tuple[Unshipped, ...] = ("pending", "items changed")
_ARRIVED: tuple[Arrived, ...] = ("partly delivered", "delivered")


class Section(BaseModel, frozen=True, extra="forbid"):
    """A table in the file. An unknown key is a mistake, not something to skip."""


class States(Section, frozen=True):
    """The order states in which each operation is allowed. An empty list turns it off."""

    cancel_order: tuple[Unshipped, ...] = _UNSHIPPED
    change_order_address: tuple[Literal[Unshipped, "processed"], ...] = _UNSHIPPED
    change_order_items: tuple[Unshipped, ...] = _UNSHIPPED
    change_order_payment: tuple[Unshipped, ...] = _UNSHIPPED
    return_items: tuple[Arrived, ...] = _ARRIVED
    exchange_items: tuple[Arrived, ...] = _ARRIVED
    replace_items: tuple[Shipped, ...] = ("processed", *_ARRIVED)
    refund_items: tuple[Shipped, ...] = ("processed", *_ARRIVED)
    urge_shipment: tuple[OrderState, ...] = (*_UNSHIPPED, "packed", "processed", "partly delivered")


class HolidayWindow(Section, frozen=True):
    name: str = "holiday"
    bought_from: date
    bought_until: date
    return_until: date

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.bought_from <= self.bought_until <= self.return_until:
            raise ValueError("bought_from, bought_until and return_until must be in that order")
        return self


class Returns(Section, frozen=True):
    """For exchanges too. A category may also be a tag, or the name of a product."""

    window_days: Days = 30
    transit_days: Days = 7  # after which a parcel that no carrier reports on counts as delivered
    category_window_days: dict[str, Days] = {}
    holiday_windows: tuple[HolidayWindow, ...] = ()
    excluded_categories: tuple[str, ...] = ()
    once_per_order: bool = False
    exchange_for_same_item: bool = True
    reasons: tuple[str, ...] = ()  # none: any reason, or no reason


class Refunds(Section, frozen=True):
    to: tuple[RefundTarget, ...] = Field(("original", "gift_card", "store_credit"), min_length=1)
    gifts_to_store_credit: bool = True
    shipping_with_returns: bool = False  # once everything that was sent has come back
    duties_with_returns: bool = False


class Payments(Section, frozen=True):
    gift_card_cover: Literal["whole amount", "not accepted"] = "whole amount"


class Reasons(Section, frozen=True):
    reasons: tuple[str, ...] = ()  # none: any reason


class Rate(Section, frozen=True):
    service: str
    countries: tuple[Country, ...] = ()  # none: every country that no other rate names
    base: Decimal = Field(ge=0)
    per_kg: Decimal = Field(Decimal(0), ge=0)  # for each kilogram begun
    max_kg: Decimal = Field(Decimal(30), gt=0)
    transit: str | None = None


EXAMPLE_RATES = (
    Rate(
        service="Standard", countries=("US",), base=Decimal(5), per_kg=Decimal("1.5"), transit="3 to 5 days"
    ),
    Rate(service="Express", countries=("US",), base=Decimal(14), per_kg=Decimal(3), transit="1 to 2 days"),
    Rate(service="International", base=Decimal(18), per_kg=Decimal(6), transit="7 to 14 days"),
)


class Shipping(Section, frozen=True):
    urge_handling_hours: int = Field(24, gt=0)
    rates: tuple[Rate, ...] = EXAMPLE_RATES


_PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "strict": {
        "states": {
            "cancel_order": ["pending"],
            "change_order_items": ["pending"],
            "change_order_payment": ["pending"],
            "return_items": ["delivered"],
            "exchange_items": ["delivered"],
            "replace_items": [],
            "refund_items": [],
        },
        "returns": {
            "window_days": "unlimited",
            "transit_days": "unlimited",
            "once_per_order": True,
            "exchange_for_same_item": False,
        },
        "refunds": {"to": ["original", "gift_card"], "gifts_to_store_credit": False},
        "cancellations": {"reasons": ["no longer needed", "ordered by mistake"]},
    }
}


class Rules(Section, frozen=True):
    preset: Literal["standard", "strict"] = "standard"
    states: States = States()
    returns: Returns = Returns()
    refunds: Refunds = Refunds()
    payments: Payments = Payments()
    cancellations: Reasons = Reasons()
    claims: Reasons = Reasons()
    shipping: Shipping = Shipping()

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, data: Any) -> Any:
        """A key that the file sets wins over the preset's."""
        if not isinstance(data, dict):
            return data
        merged = dict(data)
        for name, preset in _PRESETS.get(str(data.get("preset")), {}).items():
            own = data.get(name, {})
            merged[name] = preset | own if isinstance(own, dict) else own
        return merged
