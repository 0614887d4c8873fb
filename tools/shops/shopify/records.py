"""Shopify's answers, typed. The names are Shopify's own."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Self, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, Json, ValidationError
from pydantic.alias_generators import to_camel

from tools.model.shop import ShopUnavailable
from tools.shops.shopify.ids import number_of
from tools.shops.shopify.marks import Entry, unmarked
from tools.values.money import ZERO, coin, total

T = TypeVar("T")
Nodes: TypeAlias = Annotated[tuple[T, ...], BeforeValidator(lambda connection: connection["nodes"])]
Amount: TypeAlias = Annotated[Decimal, BeforeValidator(lambda bag: bag["presentmentMoney"]["amount"])]
Id: TypeAlias = Annotated[str, BeforeValidator(lambda node: node["id"])]
Text: TypeAlias = Annotated[str, BeforeValidator(lambda text: text or "")]


class Record(BaseModel, frozen=True, alias_generator=to_camel):
    @classmethod
    def read(cls, data: Any) -> Self:
        try:
            return cls.model_validate(data)
        except (ValidationError, KeyError, TypeError):
            # The error's own text would quote the customer's details.
            raise ShopUnavailable(f"Shopify's answer is not a whole {cls.__name__}") from None


class Store(Record, frozen=True):
    name: str
    currency_code: str
    iana_timezone: str
    plan: dict[str, str]
    order_number_format_prefix: str
    order_number_format_suffix: str
    shop_address: dict[str, str | None]
    customer_accounts_v2: dict[str, str]


class MailingAddress(Record, frozen=True):
    id: str
    first_name: Text
    last_name: Text
    company: Text
    phone: Text
    address1: Text
    address2: Text
    city: Text
    province: Text
    province_code: Text
    zip: Text
    country_code_v2: Text


class Account(Record, frozen=True):
    id: str
    display_name: str
    default_email_address: dict[str, str] | None
    default_phone_number: dict[str, str] | None
    default_address: MailingAddress | None


class Option(Record, frozen=True):
    name: str
    value: str


class Choice(Record, frozen=True):
    id: str
    price: Decimal  # today, in the store's currency
    selected_options: tuple[Option, ...]

    @property
    def options(self) -> dict[str, str]:
        return {each.name: each.value for each in self.selected_options if each.value != "Default Title"}


class ProductVariant(Choice, frozen=True):
    available_for_sale: bool
    inventory_quantity: int | None
    inventory_item: dict[str, bool]


class Kind(Record, frozen=True):
    id: str
    product_type: str
    tags: tuple[str, ...]


class Listing(Kind, frozen=True):
    title: str
    description: str
    status: str
    variants: Nodes[ProductVariant]


class Tax(Record, frozen=True):
    rate: Decimal | None
    price_set: Amount


class Taxed(Record, frozen=True):
    tax_lines: tuple[Tax, ...]

    @property
    def tax(self) -> Decimal:
        return total(each.price_set for each in self.tax_lines)


class Duty(Taxed, frozen=True):
    id: str
    price: Amount


class ShippingLine(Taxed, frozen=True):
    discounted_price_set: Amount


class Discount(Record, frozen=True):
    allocated_amount_set: Amount
    discount_application: dict[str, str | None]


class Line(Taxed, frozen=True):
    id: str
    title: str
    variant_title: str | None
    quantity: int
    current_quantity: int
    unfulfilled_quantity: int
    variant: Choice | None
    product: Kind | None
    original_unit_price_set: Amount
    requires_shipping: bool
    is_gift_card: bool
    duties: tuple[Duty, ...]
    discount_allocations: tuple[Discount, ...]

    @property
    def discount(self) -> Decimal:
        return total(each.allocated_amount_set for each in self.discount_allocations)

    @property
    def unsent(self) -> int:
        return min(self.unfulfilled_quantity, self.current_quantity)

    @property
    def was_bought(self) -> bool:
        """Neither a replacement, nor the line by which a swap bills what its new item's price does not."""
        return not (self.replacement_mark or (self.variant is None and unmarked(self.title)[1]))

    @property
    def replacement_mark(self) -> str | None:
        notes = (note for each in self.discount_allocations for note in each.discount_application.values())
        return next(filter(None, (unmarked(note)[1] for note in notes)), None)


class OrderTransaction(Record, frozen=True):
    id: str
    kind: str
    status: str
    gateway: Text
    formatted_gateway: Text
    manual_payment_gateway: bool
    processed_at: datetime | None
    amount_set: Amount
    parent_transaction: Id | None
    payment_details: dict[str, str | None] | None


class Tracking(Record, frozen=True):
    company: str | None
    number: str | None
    url: str | None


class Event(Record, frozen=True):
    happened_at: datetime
    status: str
    message: str | None


class SentLine(Record, frozen=True):
    id: str
    quantity: Annotated[int, BeforeValidator(lambda quantity: quantity or 0)]
    line_item: Id


class Shipment(Record, frozen=True):
    status: str
    display_status: str | None
    requires_shipping: bool
    created_at: datetime
    estimated_delivery_at: datetime | None
    delivered_at: datetime | None
    tracking_info: tuple[Tracking, ...]
    events: Nodes[Event]


class Fulfillment(Shipment, frozen=True):
    fulfillment_line_items: Nodes[SentLine]


class Hold(Record, frozen=True):
    id: str
    handle: str | None
    reason: str


class FulfillmentOrder(Record, frozen=True):
    id: str
    status: str
    request_status: str
    fulfillment_holds: tuple[Hold, ...]


class RefundedShipping(Record, frozen=True):
    subtotal_amount_set: Amount
    tax_amount_set: Amount


class RefundedLine(Record, frozen=True):
    quantity: int
    restock_type: str
    line_item: Id


class Refund(Record, frozen=True):
    id: str
    note: str | None
    processed_at: datetime
    return_id: Id | None = Field(alias="return")
    transactions: Nodes[Id]
    refund_line_items: Nodes[RefundedLine]
    refund_shipping_lines: Nodes[RefundedShipping]

    @property
    def mark(self) -> str | None:
        return unmarked(self.note)[1]

    @property
    def removes_lines(self) -> bool:
        return any(each.restock_type == "CANCEL" for each in self.refund_line_items)


class MovingLine(Record, frozen=True):
    id: str
    quantity: int
    unprocessed_quantity: int


class ReturnedLine(MovingLine, frozen=True):
    return_reason_note: str
    return_reason_definition: dict[str, str] | None
    fulfillment_line_item: Id | None = None  # an unverified return, made at a till, has none


class ExchangedLine(MovingLine, frozen=True):
    product_id: Text
    variant_id: str | None
    line_items: tuple[Id, ...] | None


class Return(Record, frozen=True):
    id: str
    name: str
    status: str
    created_at: datetime
    closed_at: datetime | None
    return_line_items: Nodes[ReturnedLine]
    exchange_line_items: Nodes[ExchangedLine]

    @property
    def mark(self) -> str | None:
        marks = (unmarked(line.return_reason_note)[1] for line in self.return_line_items)
        return next(filter(None, marks), None)

    @property
    def is_processed(self) -> bool:
        return not any(
            line.unprocessed_quantity for line in (*self.return_line_items, *self.exchange_line_items)
        )


class Metafield(Record, frozen=True):
    key: str
    value: Annotated[Json[Entry] | str, Field(union_mode="left_to_right")]


class OrderRecord(Record, frozen=True):
    id: str
    name: str
    number: int
    note: str | None
    tags: tuple[str, ...]
    discount_codes: tuple[str, ...]
    disputes: tuple[dict[str, str], ...]
    email: str | None
    phone: str | None
    processed_at: datetime
    cancelled_at: datetime | None
    cancellation: dict[str, str | None] | None
    closed: bool
    edited: bool
    display_fulfillment_status: str
    display_financial_status: Text
    currency: str = Field(alias="presentmentCurrencyCode")
    taxes_included: bool
    duties_included: bool
    current_total_price_set: Amount
    total_price_set: Amount
    total_capturable_set: Amount
    total_outstanding_set: Amount  # above zero, the customer owes it
    payment_collection_details: dict[str, str | None]
    customer: Account | None
    shipping_address: MailingAddress | None
    billing_address: MailingAddress | None
    line_items: Nodes[Line]
    shipping_lines: Nodes[ShippingLine]
    transactions: tuple[OrderTransaction, ...]
    fulfillments: tuple[Fulfillment, ...]
    refunds: tuple[Refund, ...]
    returns: Nodes[Return]
    metafields: Nodes[Metafield]

    @property
    def entries(self) -> dict[str, Entry]:
        return {each.key.upper(): each.value for each in self.metafields if isinstance(each.value, Entry)}

    @property
    def gift_cards(self) -> dict[str, Entry]:
        """Those that were issued for returned gifts, by the return's name. Shopify ties none to the order."""
        return {each.case: each for each in self.entries.values() if each.case and each.issued}

    @property
    def shipments(self) -> list[Fulfillment]:
        return [each for each in self.fulfillments if each.status == "SUCCESS"]

    @property
    def live_returns(self) -> list[Return]:
        live = (each for each in self.returns if each.status not in ("CANCELED", "DECLINED"))
        return sorted((each for each in live if each.return_line_items), key=lambda each: each.created_at)

    @property
    def unsent(self) -> list[Line]:
        return [each for each in self.line_items if each.unsent and each.requires_shipping]

    @property
    def owing(self) -> Decimal:
        """What the customer has yet to pay. Shopify rounds each line's tax by itself; that is no debt."""
        owed = self.total_outstanding_set + total(each.refund or ZERO for each in self.gift_cards.values())
        return owed if owed > coin(self.currency) * len(self.line_items) else ZERO

    @property
    def pay_link(self) -> str | None:
        return self.payment_collection_details["additionalPaymentCollectionUrl"] if self.owing else None

    @property
    def cancelled_by(self) -> str | None:
        """The mark of the action that cancelled the order, or that took out all that was left to ship."""
        if self.cancelled_at:
            return unmarked((self.cancellation or {}).get("staffNote"))[1]
        marks = [mark for mark, entry in self.entries.items() if entry.by_edit and not self.unsent]
        is_emptied = self.edited and not any(each.requires_shipping for each in self.shipments)
        return max(marks, key=lambda mark: self.entries[mark].at) if marks and is_emptied else None

    @property
    def is_cancelled(self) -> bool:
        return bool(self.cancelled_at or self.cancelled_by)

    @property
    def cancelling_refund(self) -> Refund | None:
        removals = [each for each in self.refunds if each.removes_lines]
        return removals[-1] if removals and self.is_cancelled else None

    def with_tax(self, amount: Decimal, tax: Decimal) -> Decimal:
        return amount if self.taxes_included else amount + tax

    @property
    def shipping(self) -> Decimal:
        return total(self.with_tax(each.discounted_price_set, each.tax) for each in self.shipping_lines)

    @property
    def shipping_refunded(self) -> Decimal:
        lines = (line for refund in self.refunds for line in refund.refund_shipping_lines)
        return total(self.with_tax(each.subtotal_amount_set, each.tax_amount_set) for each in lines)

    def live_return(self, name: str) -> Return | None:
        return next((each for each in self.live_returns if each.name == name), None)

    def refund_marked(self, mark: str) -> Refund | None:
        return next((each for each in self.refunds if each.mark == mark), None)

    def refunds_of(self, found: Return) -> list[Refund]:
        return [each for each in self.refunds if each.return_id == found.id]

    def lines_added_by(self, mark: str) -> list[Line]:
        """An edit's note cannot be read back. Its lines came after its entry, and before the next edit's."""
        entries = self.entries
        entry = entries.get(mark)
        if entry is None or entry.lines_before is None:
            return []
        later = [each for each in entries.values() if each.lines_before and each.at > entry.at]
        until = min(later, key=lambda each: each.at).lines_before if later else None
        added = [line for line in self.line_items if number_of(line.id) not in entry.lines_before]
        return [line for line in added if until is None or number_of(line.id) in until]


class OutlinedLine(Record, frozen=True):
    unfulfilled_quantity: int
    product: Id | None


class Outline(Record, frozen=True):
    """Enough of an order to rule it out of a search."""

    id: str
    processed_at: datetime
    cancelled_at: datetime | None
    edited: bool
    disputes: tuple[dict[str, str], ...]
    returns: Nodes[Id]
    line_items: Nodes[OutlinedLine]
    fulfillments: tuple[Shipment, ...]


class Allocation(Record, frozen=True):
    allocated_amount_set: Amount


class AddedLine(Record, frozen=True):
    id: str
    original_unit_price_set: Amount
    calculated_discount_allocations: tuple[Allocation, ...]


class CalculatedLine(Record, frozen=True):
    subtotal_set: Amount
    total_tax_set: Amount


class CalculatedExchangeLine(CalculatedLine, frozen=True):
    original_unit_price_set: Amount


class CalculatedReturn(Record, frozen=True):
    return_line_items: tuple[CalculatedLine, ...]
    exchange_line_items: tuple[CalculatedExchangeLine, ...]


class FinancialTransfer(Record, frozen=True):
    refund: Amount = Decimal(0)
    invoice: Amount = Decimal(0)


class SuggestedRefund(Record, frozen=True):
    amount_set: Amount


class CalculatedOrder(Record, frozen=True):
    total_outstanding_set: Amount
