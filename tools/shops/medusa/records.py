"""The parts of Medusa's answers that are used, each with the `fields` that ask for them."""

from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar

from pydantic import BaseModel, Field, model_validator

from tools.shops.medusa import marks
from tools.values.money import ZERO, total


class Record(BaseModel):
    FIELDS: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _null_is_missing(cls, data: Any) -> Any:
        """A link to something deleted comes as a null, in lists too."""
        if not isinstance(data, dict):
            return data
        return {
            name: [each for each in value if each is not None] if isinstance(value, list) else value
            for name, value in data.items()
            if value is not None
        }


class Identified(Record):
    id: str


class Currency(Record):
    currency_code: str
    is_default: bool = False


class Store(Record):
    FIELDS = "name,*supported_currencies"

    name: str = ""
    supported_currencies: list[Currency] = []


class Address(Record):
    first_name: str = ""
    last_name: str = ""
    address_1: str = ""
    address_2: str = ""
    city: str = ""
    province: str = ""
    postal_code: str = ""
    country_code: str = ""
    phone: str = ""
    is_default_shipping: bool = False
    metadata: dict[str, Any] = {}


class Customer(Identified):
    FIELDS = "id,email,first_name,last_name,phone,has_account,metadata,*addresses"

    email: str = ""
    first_name: str = ""
    last_name: str = ""
    phone: str = ""
    has_account: bool = False
    metadata: dict[str, Any] = {}
    addresses: list[Address] = []


class Named(Record):
    name: str = ""
    title: str = ""


class Tag(Record):
    value: str


class OptionValue(Record):
    value: str
    option: Named = Named()


class Price(Record):
    amount: Decimal
    currency_code: str
    min_quantity: int = 0
    rules: dict[str, Any] = {}


class Level(Record):
    stocked_quantity: Decimal = ZERO
    reserved_quantity: Decimal = ZERO


class Inventory(Record):
    location_levels: list[Level] = []


class Part(Record):
    inventory_item_id: str = ""
    required_quantity: int = 1
    inventory: Inventory = Inventory()


class Reservation(Identified):
    FIELDS = "id,inventory_item_id,quantity"

    inventory_item_id: str
    quantity: int


class Variant(Identified):
    options: list[OptionValue] = []
    prices: list[Price] = []
    manage_inventory: bool = False
    allow_backorder: bool = False
    inventory_items: list[Part] = []
    variant_rank: int = 0


class Product(Identified):
    FIELDS = (
        "id,title,description,status,categories.name,tags.value,"
        "*variants,variants.options.value,variants.options.option.title,"
        "*variants.prices,*variants.prices.price_rules,variants.inventory_items.required_quantity,"
        "variants.inventory_items.inventory_item_id,*variants.inventory_items.inventory.location_levels"
    )

    title: str = ""
    description: str = ""
    status: str = ""
    categories: list[Named] = []
    tags: list[Tag] = []
    variants: list[Variant] = []


class LineVariant(Record):
    options: list[OptionValue] = []


class LineProduct(Record):
    tags: list[Tag] = []
    categories: list[Named] = []


class Progress(Record):
    fulfilled_quantity: int = 0
    shipped_quantity: int = 0
    delivered_quantity: int = 0
    written_off_quantity: int = 0


class Tax(Record):
    rate: Decimal


class Adjustment(Record):
    code: str = ""


class Line(Identified):
    title: str = ""
    product_title: str = ""
    product_id: str = ""
    variant_id: str = ""
    variant: LineVariant = LineVariant()
    product: LineProduct = LineProduct()
    requires_shipping: bool = True
    is_giftcard: bool = False
    quantity: int
    unit_price: Decimal
    compare_at_unit_price: Decimal = ZERO
    total: Decimal
    fulfilled_total: Decimal = ZERO
    discount_total: Decimal = ZERO
    is_tax_inclusive: bool = False
    tax_lines: list[Tax] = []
    adjustments: list[Adjustment] = []
    detail: Progress = Progress()
    metadata: dict[str, Any] = {}

    @property
    def item_id(self) -> str:
        return self.variant_id or self.id

    @property
    def unit_total(self) -> Decimal:
        """With tax and discounts, unrounded. `total` shrinks as units come back; `fulfilled_total` stays."""
        if self.detail.fulfilled_quantity:
            return self.fulfilled_total / self.detail.fulfilled_quantity
        return self.total / self.quantity if self.quantity else ZERO

    @property
    def tax_rate(self) -> Decimal:
        return total(each.rate for each in self.tax_lines) / 100

    @property
    def tax_factor(self) -> Decimal:
        """From a price as Medusa lists it to what the customer pays."""
        return Decimal(1) if self.is_tax_inclusive else 1 + self.tax_rate

    @property
    def unpacked(self) -> int:
        return self.quantity - self.detail.fulfilled_quantity

    @property
    def sent(self) -> int:
        """What does not ship is handed over when it is fulfilled."""
        if not self.requires_shipping:
            return self.detail.fulfilled_quantity
        return max(self.detail.shipped_quantity, self.detail.delivered_quantity)


class Movement(Identified):
    amount: Decimal
    created_at: datetime
    note: str = ""


class Payment(Identified):
    provider_id: str = ""
    amount: Decimal = ZERO
    canceled_at: datetime | None = None
    captures: list[Movement] = []
    refunds: list[Movement] = []

    @property
    def provider(self) -> str:
        return self.provider_id.removeprefix("pp_").partition("_")[0]  # as in "pp_stripe_stripe"

    @property
    def is_manual(self) -> bool:
        """Medusa's own provider moves no money."""
        return self.provider in ("", "system")

    @property
    def held(self) -> Decimal:
        return total(each.amount for each in self.captures) - total(each.amount for each in self.refunds)


class PaymentCollection(Record):
    status: str = ""
    payments: list[Payment] = []


class Label(Record):
    tracking_number: str = ""
    tracking_url: str = ""


class Packed(Record):
    line_item_id: str = ""
    quantity: int


class Fulfillment(Record):
    location_id: str = ""
    provider_id: str = ""
    created_at: datetime
    shipped_at: datetime | None = None
    delivered_at: datetime | None = None
    canceled_at: datetime | None = None
    labels: list[Label] = []
    items: list[Packed] = []
    requires_shipping: bool = True

    @property
    def carrier(self) -> str | None:
        provider = self.provider_id.partition("_")[0]
        return None if provider in ("", "manual") else provider


class ShippedFor(Record):
    return_id: str = ""
    exchange_id: str = ""
    claim_id: str = ""

    @property
    def case_ids(self) -> set[str]:
        return {self.return_id, self.exchange_id, self.claim_id} - {""}


class ShippingMethod(Record):
    shipping_option_id: str = ""
    total: Decimal = ZERO
    tax_total: Decimal = ZERO
    discount_subtotal: Decimal = ZERO
    adjustments: list[Adjustment] = []
    detail: ShippedFor = ShippedFor()
    metadata: dict[str, Any] = {}


class Units(Record):
    item_id: str  # a line's id
    quantity: int
    received_quantity: int = 0
    is_additional_item: bool = False
    note: str = ""


class Request(Identified):
    """What returns, exchanges and claims share."""

    display_id: int
    created_at: datetime
    canceled_at: datetime | None = None
    metadata: dict[str, Any] = {}


class Return(Request):
    exchange_id: str = ""
    claim_id: str = ""
    location_id: str = ""
    requested_at: datetime | None = None  # None in a draft
    received_at: datetime | None = None
    items: list[Units] = []


class Exchange(Request):
    FIELDS = "id,display_id,created_at,canceled_at,metadata,*additional_items"

    additional_items: list[Units] = []


class Claim(Exchange):
    FIELDS = f"{Exchange.FIELDS},refund_amount,*claim_items"

    refund_amount: Decimal = ZERO
    claim_items: list[Units] = []


class OrderName(Identified):
    FIELDS = "id,display_id,custom_display_id"

    display_id: int
    custom_display_id: str = ""


class Buyer(Identified):
    FIELDS = "id,email,customer_id,*shipping_address,*billing_address"

    email: str = ""
    customer_id: str = ""
    shipping_address: Address = Address()
    billing_address: Address = Address()


class OutlineLine(Record):
    product_id: str = ""


class Outline(Identified):
    """Enough of an order to rule it out of a search."""

    FIELDS = "id,status,created_at,items.product_id,returns.id,*fulfillments,*fulfillments.labels"

    status: str
    created_at: datetime
    items: list[OutlineLine] = []
    returns: list[Identified] = []
    fulfillments: list[Fulfillment] = []


class Summary(Record):
    pending_difference: Decimal = ZERO  # above zero, the customer owes it; open returns count as refunded


class Order(OrderName, Buyer):
    FIELDS = (
        f"{OrderName.FIELDS},{Buyer.FIELDS},status,currency_code,region_id,created_at,metadata,total,summary,"
        "*customer,*customer.addresses,*items,*items.detail,*items.tax_lines,*items.adjustments,"
        "items.variant.options.value,items.variant.options.option.title,items.product.categories.name,"
        "items.product.tags.value,*shipping_methods.adjustments,"
        "*shipping_methods,*returns,*returns.items,*fulfillments,*fulfillments.labels,*fulfillments.items,"
        "payment_collections.status,payment_collections.payments.provider_id,payment_collections.payments.id,"
        "payment_collections.payments.amount,payment_collections.payments.canceled_at,"
        "*payment_collections.payments.captures,*payment_collections.payments.refunds"
    )

    status: str
    currency_code: str
    region_id: str = ""
    created_at: datetime
    metadata: dict[str, Any] = {}
    total: Decimal
    summary: Summary = Summary()
    customer: Customer | None = None
    items: list[Line] = []
    shipping_methods: list[ShippingMethod] = []
    returns: list[Return] = []
    fulfillments: list[Fulfillment] = []
    payment_collections: list[PaymentCollection] = []

    @property
    def currency(self) -> str:
        return self.currency_code.upper()

    @property
    def postage(self) -> list[ShippingMethod]:
        """Of the order itself, and not of its returns and exchanges."""
        return [
            each for each in self.shipping_methods if not (each.detail.case_ids or marks.FEE in each.metadata)
        ]

    @property
    def payments(self) -> list[Payment]:
        found = (payment for each in self.payment_collections for payment in each.payments)
        return sorted(found, key=lambda payment: payment.id)


class OrderChange(Identified):
    FIELDS = "id,change_type,status,internal_note,return_id,exchange_id,claim_id"

    change_type: str = ""
    status: str = ""
    internal_note: str = ""
    return_id: str = ""
    exchange_id: str = ""
    claim_id: str = ""


class OrderChanges(Record):
    order_changes: list[OrderChange]


class PreviewLine(Record):
    total: Decimal


class PreviewCharge(PreviewLine):
    actions: list[Identified] = []  # of the draft, so only what it adds has one


class Preview(Record):
    """The order as it would be once its draft is confirmed."""

    items: list[PreviewLine] = Field(min_length=1)
    shipping_methods: list[PreviewCharge] = []
