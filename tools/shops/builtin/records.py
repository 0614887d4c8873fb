"""The JSON format of `shop import` and `shop export`. Fields that it does not name are kept as they are."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, TypeAlias
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    StrictBool,
    TypeAdapter,
    ValidationInfo,
)

from tools.model.orders import CaseKind, CaseStage, Dispute, Label, OrderState, ParcelStatus, RefundStatus

Json: TypeAlias = dict[str, Any]

SOURCES_WITH_BALANCE = ("gift_card", "store_credit")
MANUAL_SOURCES = ("cash", "cash_on_delivery", "bank_transfer", "invoice", "manual")
STATE_OF_STATUS: dict[str, OrderState] = {
    "pending": "pending",
    "pending (item modified)": "items changed",
    "processed": "processed",
    "delivered": "delivered",
    "return requested": "delivered",
    "exchange requested": "delivered",
    "returned": "delivered",
    "cancelled": "cancelled",
}


def _moment(value: object, info: ValidationInfo) -> datetime:
    """ISO only: 01/02/2026 is two different days, and a number could be anything.

    One without an offset is in the zone that validation is given as its context.
    """
    try:
        moment = datetime.fromisoformat(value.strip().replace("/", "-") if isinstance(value, str) else "")
    except ValueError:
        raise ValueError("must be an ISO date such as 2026-03-14 or 2026-03-14T09:30:00Z") from None
    if not 1970 <= moment.year < 3000:
        raise ValueError("must be a date from 1970 on; leave out one that is unknown")
    return moment if moment.tzinfo else moment.replace(tzinfo=info.context or UTC)


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("must be a time zone such as America/Los_Angeles") from None
    return name


def _as_list(value: object) -> object:
    """Shops export tags as one text with commas."""
    return (
        [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value or []
    )


def _known_status(value: object) -> object:
    if not isinstance(value, str) or value not in STATE_OF_STATUS:
        raise ValueError(f"must be one of: {', '.join(STATE_OF_STATUS)}")
    return value


Moment = Annotated[datetime, BeforeValidator(_moment)]
Amount = Annotated[Decimal, Field(ge=0, lt=10**12)]
Tags = Annotated[list[str], BeforeValidator(_as_list)]
TAGS = TypeAdapter(Tags)
Id = Annotated[str, Field(min_length=1)]


class Record(BaseModel, extra="allow"):
    """A part of the file."""


class VariantRecord(Record):
    item_id: Id
    options: dict[str, str] = {}
    available: StrictBool
    price: Amount
    stock: int | None = None


class ProductRecord(Record):
    product_id: Id
    name: Id
    category: str | None = None
    variants: dict[str, VariantRecord]
    description: str | None = None
    tags: Tags = []


class AddressRecord(Record):
    address1: str
    address2: str | None = None
    city: str
    state: str | None = None
    zip: str | None = None
    country: str


class NameRecord(Record):
    first_name: str
    last_name: str


class PaymentMethodRecord(Record):
    id: Id
    source: Id
    brand: str | None = None
    last_four: Annotated[str, Field(max_length=4)] | None = None
    balance: Amount | None = None


class CodeRecord(Record):
    code: Id
    amount: Amount | None = None
    percent: Amount | None = None
    expires_at: Moment


class UserRecord(Record):
    user_id: Id
    name: NameRecord
    email: str | None = None
    phone: str | None = None
    address: AddressRecord | None = None
    payment_methods: dict[str, PaymentMethodRecord] = {}
    orders: list[str] = []
    one_use_codes: list[CodeRecord] = []


class ItemRecord(Record):
    item_id: Id
    product_id: Id
    name: Id
    price: Amount
    options: dict[str, str] = {}
    paid: Amount | None = None  # where this unit does not simply share the order's discount and tax
    line_id: Id | None = None
    ships: StrictBool = True
    gift_card: StrictBool = False


class EventRecord(Record):
    at: Moment
    description: str


class FulfillmentRecord(Record):
    tracking_id: list[str]
    item_ids: list[str]
    carrier: str | None = None
    status: ParcelStatus | None = None
    shipped_at: Moment | None = None
    expected_at: Moment | None = None
    delivered_at: Moment | None = None
    events: list[EventRecord] = []
    tracking_url: str | None = None


class TransferRecord(Record):
    payment_method_id: Id
    amount: Amount


class PaymentRecord(TransferRecord):
    transaction_type: Literal["payment", "refund"]
    at: Moment | None = None
    booked_at: Moment | None = None  # `at` for an order without dates; export leaves it out
    status: RefundStatus = "settled"
    by_card: StrictBool = False
    shipping: Amount = Decimal(0)  # what a refund with no case paid back of the shipping


class OrderRecord(Record):
    order_id: Id
    user_id: Id
    address: AddressRecord
    items: list[ItemRecord] = Field(min_length=1)
    status: Annotated[str, BeforeValidator(_known_status)]
    fulfillments: list[FulfillmentRecord] = []
    payment_history: list[PaymentRecord]
    placed_at: Moment | None = None
    delivered_at: Moment | None = None
    gift: StrictBool = False
    note: str | None = None
    discount: Amount | None = None
    tax: Amount | None = None
    shipping: Amount | None = None
    discount_codes: Tags = []
    tags: Tags = []
    disputed: StrictBool | Dispute | None = None
    on_hold: StrictBool | None = None
    hold_reason: str | None = None
    cancel_reason: str | None = None
    return_items: list[str] | None = None
    return_payment_method_id: str | None = None
    exchange_items: list[str] | None = None
    exchange_new_items: list[str] | None = None
    exchange_payment_method_id: str | None = None
    exchange_price_difference: Decimal | None = None


class CaseRecord(Record):
    reference: Id
    kind: CaseKind
    stage: CaseStage | Literal["cancelled"]
    item_ids: list[str] = Field(min_length=1)
    line_ids: list[str] = []
    item_names: list[str] = []
    new_items: list[ItemRecord] = []  # of an exchange, at the prices that were agreed
    refunds: list[TransferRecord] = []
    shipping: Amount = Decimal(0)  # a part of `refunds`
    sent_item_ids: list[str] = []  # of a replacement by other variants
    address: AddressRecord | None = None  # of a replacement that goes elsewhere
    charge: TransferRecord | None = None
    fee: Amount = Decimal(0)
    label: Label | None = None
    reason: str | None = None
    opened_by_card: bool = False
    opened_at: Moment | None = None
    completed_at: Moment | None = None


class ShopRecord(Record):
    currency: Annotated[str, AfterValidator(lambda code: code.strip().upper())] = "USD"
    time_zone: Annotated[str, AfterValidator(_known_zone)] = "UTC"
    products: dict[str, ProductRecord]
    users: dict[str, UserRecord]
    orders: dict[str, OrderRecord]
    returns: dict[str, list[CaseRecord]] = {}  # by order id
