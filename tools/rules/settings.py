"""The shop's rules, as set under `[rules]` in countersign.toml. The defaults suit an ordinary shop."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from types import GenericAlias
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    create_model,
    model_validator,
)

from tools.model.orders import OrderState
from tools.values.countries import country_code
from tools.values.text import Text, _


def _one_message(value: object, handler: ValidatorFunctionWrapHandler) -> object:
    try:
        return handler(int(value) if isinstance(value, str) and value.strip().isdecimal() else value)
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

UNPACKED: tuple[OrderState, ...] = ("pending", "items changed")
UNSHIPPED: tuple[OrderState, ...] = (*UNPACKED, "packed")
ARRIVED: tuple[OrderState, ...] = ("partly delivered", "delivered")
SHIPPED: tuple[OrderState, ...] = ("processed", *ARRIVED)


@dataclass(frozen=True)
class StateRule:
    """Declares one key of `[rules.states]`."""

    can: Text  # goes into refusals: "an order can be cancelled"
    allowed: Text  # goes on the card: "An order can be cancelled when the order is {state}."
    default: tuple[OrderState, ...]
    possible: tuple[OrderState, ...] = get_args(OrderState)  # in which a shop could carry it out
    strict: tuple[OrderState, ...] | None = None  # under that preset, if it differs


# Each operation adds its own as it is declared.
STATE_RULES = {
    "urge_shipment": StateRule(
        _("a shipment can be urged"),
        _("A shipment can be urged when the order is {state}."),
        default=(*UNSHIPPED, "processed", "partly delivered"),
    )
}


class Section(BaseModel, frozen=True, extra="forbid"):
    """A table in the file. An unknown key is a mistake, not something to skip."""


class States(Section, frozen=True):
    """The order states in which each operation is allowed. An empty list turns it off."""

    def __getitem__(self, name: str) -> tuple[OrderState, ...]:
        return getattr(self, name, STATE_RULES[name].default)


@cache
def _states_model(rules: tuple[tuple[str, StateRule], ...]) -> type[States]:
    literal: Any = Literal
    fields: dict[str, Any] = {
        name: (GenericAlias(tuple, (literal[rule.possible], ...)), rule.default) for name, rule in rules
    }
    return create_model("States", __base__=States, **fields)


def _declared_states(given: object) -> States:
    """Made when it is needed, as a plug-in may declare an operation after this file is imported."""
    return _states_model(tuple(STATE_RULES.items())).model_validate(given)


class HolidayWindow(Section, frozen=True):
    name: str = Field("holiday", description="What the window is called")
    bought_from: date = Field(description="For orders from this day")
    bought_until: date = Field(description="Up to this day")
    return_until: date = Field(description="Their last day to go back")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.bought_from <= self.bought_until <= self.return_until:
            raise ValueError("bought_from, bought_until and return_until must be in that order")
        return self


class Returns(Section, frozen=True):
    """For exchanges too. A category may also be a tag, or the name of a product."""

    window_days: Days = Field(30, description='Days to return or exchange, or "unlimited"')
    transit_days: Days = Field(
        7, description="Days until a parcel with no carrier reports counts as delivered"
    )
    category_window_days: dict[str, Days] = Field({}, description="Windows by category, tag or product")
    holiday_windows: tuple[HolidayWindow, ...] = ()
    excluded_categories: tuple[str, ...] = Field((), description="What cannot go back")
    once_per_order: bool = Field(False, description="Only one return or exchange for an order")
    exchange_for_same_item: bool = Field(True, description="Allows like for like")
    exchange_for_other_product: bool = Field(True, description="Allows any product in stock")
    reasons: tuple[str, ...] = Field((), description="The allowed reasons. Empty: any, or none")
    waive_differences: bool = Field(True, description="An approver may waive an exchange's higher price")
    fee: Decimal = Field(Decimal(0), ge=0, lt=10**9, description="Kept of each return's refund")
    fee_percent: Decimal = Field(Decimal(0), ge=0, le=100, description="Of the goods, kept on top of `fee`")
    prepaid_label: bool = Field(True, description="With Karrio: buy a label unless staff say not to")


class Refunds(Section, frozen=True):
    to: tuple[RefundTarget, ...] = Field(
        ("original", "gift_card", "store_credit"),
        min_length=1,
        description="Where refunds may go. The first is the default",
    )
    gifts_to_store_credit: bool = Field(True, description="A returned gift becomes its recipient's credit")
    shipping_with_returns: bool = Field(False, description="Refund shipping once everything has come back")
    duties_with_returns: bool = Field(False, description="Refund a return's duties. A claim always does")


class Payments(Section, frozen=True):
    gift_card_cover: Literal["whole amount", "not accepted"] = Field(
        "whole amount", description='A gift card must cover a whole charge, or is "not accepted"'
    )


class DiscountCodes(Section, frozen=True):
    enabled: bool = Field(True, description="Allows one-use codes for a customer")
    valid_days: int = Field(90, gt=0, le=3650, description="Days until a code expires")


class Customers(Section, frozen=True):
    editable: tuple[Literal["name", "email", "phone"], ...] = Field(
        ("name", "email", "phone"), description="The details that can be changed"
    )
    emails: bool | None = Field(None, description="Replaces `SHOPIFY_NOTIFY_CUSTOMERS`")


class Reasons(Section, frozen=True):
    reasons: tuple[str, ...] = Field((), description="The allowed reasons. Empty: any")


class Rate(Section, frozen=True):
    service: str = Field(description="The service's name")
    countries: tuple[Country, ...] = Field((), description="Empty: all that no other rate names")
    base: Decimal = Field(ge=0, description="The base price")
    per_kg: Decimal = Field(Decimal(0), ge=0, description="Added for each kilogram begun")
    max_kg: Decimal = Field(Decimal(30), gt=0, description="The heaviest parcel")
    transit: str | None = Field(None, description="The delivery time, in words")


EXAMPLE_RATES = (
    Rate(
        service="Standard", countries=("US",), base=Decimal(5), per_kg=Decimal("1.5"), transit="3 to 5 days"
    ),
    Rate(service="Express", countries=("US",), base=Decimal(14), per_kg=Decimal(3), transit="1 to 2 days"),
    Rate(service="International", base=Decimal(18), per_kg=Decimal(6), transit="7 to 14 days"),
)


class Shipping(Section, frozen=True):
    urge_handling_hours: int = Field(24, gt=0, description="The handling time that staff are told")
    stalled_after_days: int = Field(5, gt=0, description="Days without a scan until a parcel is stalled")
    rates: tuple[Rate, ...] = Field(EXAMPLE_RATES, description="For quotes; one table for each rate")


def _strict_preset() -> dict[str, dict[str, Any]]:
    return {
        "states": {name: rule.strict for name, rule in STATE_RULES.items() if rule.strict is not None},
        "returns": {
            "window_days": "unlimited",
            "transit_days": "unlimited",
            "once_per_order": True,
            "exchange_for_same_item": False,
            "exchange_for_other_product": False,
            "waive_differences": False,
        },
        "refunds": {"to": ["original", "gift_card"], "gifts_to_store_credit": False},
        "discount_codes": {"enabled": False},
        "customers": {"editable": []},
        "cancellations": {"reasons": ["no longer needed", "ordered by mistake"]},
    }


class Rules(Section, frozen=True):
    preset: Literal["standard", "strict"] = Field("standard", description="Which defaults to start from")
    states: Annotated[SerializeAsAny[States], BeforeValidator(_declared_states)] = Field(
        default_factory=lambda: _declared_states({})
    )
    returns: Returns = Returns()
    refunds: Refunds = Refunds()
    payments: Payments = Payments()
    discount_codes: DiscountCodes = DiscountCodes()
    customers: Customers = Customers()
    cancellations: Reasons = Reasons()
    claims: Reasons = Reasons()
    shipping: Shipping = Shipping()

    def beyond_defaults(self) -> dict[str, Any]:
        """The least that a file must say to give these rules, with a preset spelt out."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude={"preset"})

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, data: Any) -> Any:
        """A key that the file sets wins over the preset's."""
        if not isinstance(data, dict) or data.get("preset") != "strict":
            return data
        merged = dict(data)
        for name, preset in _strict_preset().items():
            own = data.get(name, {})
            merged[name] = preset | own if isinstance(own, dict) else own
        return merged
