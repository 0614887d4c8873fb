"""What every shop's connector translates its data into."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from tools.values.money import ZERO, total
from tools.values.postal import Address
from tools.values.text import ShownText, _

# Refund destinations that exist before any money has gone to them.
STORE_CREDIT = "store_credit"  # the customer's own account
GIFT_CREDIT = "gift_credit"  # a voucher for a gift's recipient, under the return's reference

OrderState = Literal[
    "pending", "items changed", "packed", "processed", "partly delivered", "delivered", "cancelled"
]
ParcelStatus = Literal[
    "shipped", "in transit", "out for delivery", "delayed", "lost", "delivered", "cancelled"
]
CaseKind = Literal["return", "exchange", "replacement", "refund"]
CaseStage = Literal["requested", "in transit", "received", "completed"]
# "sent" is on its way and may still fail. "manual" is only recorded: a person has to pay it.
RefundStatus = Literal["sent", "settled", "failed", "manual"]
Dispute = Literal["open", "lost", "won"]

_SOURCES = {"credit_card": _("credit card"), "gift_card": _("gift card"), "store_credit": _("store credit")}


class PaymentMethod(BaseModel, frozen=True):
    id: str
    source: str  # "credit_card", "paypal", "gift_card", "store_credit", ...
    brand: str | None = None
    last_four: str | None = None
    balance: Decimal | None = None  # of a gift card or store credit, and of nothing else
    manual: bool = False  # cash, a bank transfer: the shop can record a refund to it, but not pay one

    @property
    def label(self) -> str:
        source = _SOURCES.get(self.source) or self.source.replace("_", " ").replace("paypal", "PayPal")
        name = self.brand.title() if self.brand else source
        return _("{method} ending {digits}", method=name, digits=self.last_four) if self.last_four else name


class Customer(BaseModel, frozen=True):
    """For a guest's order, a connector builds one from the order's own contact details."""

    id: str
    name: str
    email: str | None = None
    phone: str | None = None
    address: Address | None = None
    payment_methods: tuple[PaymentMethod, ...] = ()

    def payment_method(self, method_id: str) -> PaymentMethod | None:
        return next((method for method in self.payment_methods if method.id == method_id), None)

    def is_manual(self, method_id: str) -> bool:
        return any(method.manual for method in self.payment_methods if method.id == method_id)

    def method_label(self, method_id: str) -> str:
        """Tells the method from the customer's others, and shows no balance."""
        if method_id == GIFT_CREDIT:
            return _("store credit for the gift's recipient")
        if method_id == STORE_CREDIT:
            return _("store credit")
        method = self.payment_method(method_id)
        if method is None:
            return _("the original payment method")
        has_twin = sum(other.label == method.label for other in self.payment_methods) > 1
        return _("{method} ({id})", method=method.label, id=method.id) if has_twin else method.label


class Item(BaseModel, frozen=True):
    """One unit in an order. Two T-shirts are two items with the same `item_id`."""

    item_id: str
    product_id: str
    name: str
    options: dict[str, str] = {}
    price: Decimal  # what the unit cost the customer, with tax and discounts
    category: str | None = None
    line_id: str | None = None  # tells two lines of one variant apart, as in "buy one, get one free"
    list_price: Decimal | None = None  # when it was ordered, before discounts
    duties: Decimal = ZERO  # paid on top of `price`
    tags: tuple[str, ...] = ()  # the product's
    ships: bool = True  # False for a download, a service or a tip
    gift_card: bool = False

    @property
    def worth(self) -> Decimal:
        """What the shop loses with this unit, however little was paid for it."""
        return max(self.price, self.list_price or ZERO)

    @property
    def label(self) -> str:
        return f"{self.name} ({', '.join(self.options.values())})" if self.options else self.name


class Variant(BaseModel, frozen=True):
    item_id: str
    options: dict[str, str] = {}
    price: Decimal
    available: bool
    stock: int | None = None  # None when the shop keeps no count


class Product(BaseModel, frozen=True):
    id: str
    name: str
    category: str | None = None
    variants: tuple[Variant, ...]
    description: str | None = None
    tags: tuple[str, ...] = ()

    def variant(self, item_id: str) -> Variant | None:
        return next((variant for variant in self.variants if variant.item_id == item_id), None)

    def list_price(self, item: Item) -> Decimal:
        """Today's, or the last one known when the variant is no longer sold."""
        variant = self.variant(item.item_id)
        return variant.price if variant else item.price if item.list_price is None else item.list_price

    def item(self, variant: Variant) -> Item:
        """One unit of the variant, as it would stand in an order."""
        return Item(
            item_id=variant.item_id,
            product_id=self.id,
            name=self.name,
            options=variant.options,
            price=variant.price,
            category=self.category,
            tags=self.tags,
        )


class TrackingEvent(BaseModel, frozen=True):
    at: datetime
    description: str


class Parcel(BaseModel, frozen=True):
    tracking_numbers: tuple[str, ...]
    item_ids: tuple[str, ...]
    status: ParcelStatus
    carrier: str | None = None
    shipped_at: datetime | None = None
    expected_at: datetime | None = None
    delivered_at: datetime | None = None
    events: tuple[TrackingEvent, ...] = ()
    tracking_url: str | None = None


class Transfer(BaseModel, frozen=True):
    """An amount to or from one payment method."""

    payment_method_id: str
    amount: Decimal = Field(ge=0)


class Transaction(Transfer, frozen=True):
    """Every refund is one, whoever made it and however it ended. A payment that failed is left out."""

    kind: Literal["payment", "refund"]
    at: datetime | None = None
    status: RefundStatus = "settled"
    by_card: bool = False  # a card of ours made it


class Label(BaseModel, frozen=True):
    """Prepaid postage for goods that come back."""

    carrier: str
    tracking_number: str
    url: str  # of the file to print


class Case(BaseModel, frozen=True):
    """A return, an exchange, or a claim that was settled by a replacement or a refund."""

    reference: str
    kind: CaseKind
    stage: CaseStage
    item_ids: tuple[str, ...]
    line_ids: tuple[str, ...] = ()  # in step with `item_ids`, where the items have them
    item_names: tuple[str, ...] = ()  # likewise, where they are exchanged for other products
    new_item_ids: tuple[str, ...] = ()
    new_items_value: Decimal = ZERO  # at the prices that were agreed
    refunds: tuple[Transfer, ...] = ()  # paid out on completion; while it is open, what is still owed
    charge: Transfer | None = None  # taken on completion
    fee: Decimal = ZERO  # what the shop keeps of a return; `refunds` are already less it
    label: Label | None = None
    label_unknown: bool = False  # the label service could not be asked
    reason: str | None = None
    opened_by_card: bool = False  # and not in the shop itself, so its amount has met the approval limit
    obstacle: ShownText | None = None  # a sentence that says why it cannot be completed from here yet
    awaits_shipping: bool = False  # it is completed, and its new goods have not left yet
    may_have_left: bool = False  # even so: the shop sends nothing itself, and hears of parcels late
    opened_at: datetime | None = None
    completed_at: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self.stage != "completed"

    @property
    def units(self) -> tuple[str, ...]:
        """For `Order.items_except`."""
        return self.line_ids or self.item_ids


class Order(BaseModel, frozen=True):
    id: str
    customer: Customer
    status: ShownText  # the shop's own word, for staff
    state: OrderState  # what the rules go by
    currency: str
    address: Address
    items: tuple[Item, ...]
    transactions: tuple[Transaction, ...]
    parcels: tuple[Parcel, ...] = ()
    cases: tuple[Case, ...] = ()
    placed_at: datetime | None = None
    delivered_at: datetime | None = None
    gift: bool = False
    note: str | None = None
    stated_total: Decimal | None = None  # the shop's own figure, with shipping
    authorised: Decimal = ZERO  # reserved on the customer's card and not yet taken, so in no transaction
    discount: Decimal = ZERO  # this and the tax are already in the items' prices and in `shipping`
    tax: Decimal = ZERO
    shipping: Decimal = ZERO  # what was paid for it
    shipping_refunded: Decimal = ZERO  # or promised to an open return
    discount_codes: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    on_hold: bool = False
    dispute: Dispute | None = None  # a chargeback or an inquiry by the customer's bank

    @property
    def total(self) -> Decimal:
        if self.stated_total is not None:
            return self.stated_total
        return total(item.price + item.duties for item in self.items) + self.shipping

    def in_zone(self, zone: tzinfo) -> "Order":
        """With every time given in that zone, so that its date is the shop's."""
        parcels = (
            _in_zone(parcel, zone, events=tuple(_in_zone(event, zone) for event in parcel.events))
            for parcel in self.parcels
        )
        return _in_zone(
            self,
            zone,
            parcels=tuple(parcels),
            cases=tuple(_in_zone(case, zone) for case in self.cases),
            transactions=tuple(_in_zone(row, zone) for row in self.transactions),
        )

    def names(self, item_ids: Iterable[str]) -> tuple[str, ...]:
        names = {item.item_id: item.name for item in self.items}
        for case in reversed(self.cases):  # an exchanged item has left the order
            names = dict(zip(case.item_ids, case.item_names, strict=False)) | names
            for old, new in zip(case.item_ids, case.new_item_ids, strict=False):
                if new in names:
                    names.setdefault(old, names[new])
        return tuple(names.get(item_id, f"item {item_id}") for item_id in item_ids)

    def items_except(self, item_ids: Iterable[str]) -> list[Item]:
        """The order's items, less one unit for each item id or line id given."""
        to_skip = Counter(item_ids)
        rest = []
        for item in self.items:
            if item.line_id and to_skip[item.line_id]:
                to_skip[item.line_id] -= 1
            elif to_skip[item.item_id]:
                to_skip[item.item_id] -= 1
            else:
                rest.append(item)
        return rest


_Dated = TypeVar("_Dated", bound=BaseModel)


def _in_zone(record: _Dated, zone: tzinfo, **parts: object) -> _Dated:
    times = {name: at.astimezone(zone) for name, at in record if isinstance(at, datetime) and at.tzinfo}
    return record.model_copy(update=times | parts)
