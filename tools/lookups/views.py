"""What the order and customer look-ups return: only what a decision needs, with personal fields marked.

Amounts are formatted ("$342.81") and dates are ISO ("2026-03-14"). A date is None when the shop has none.
"""

from pydantic import BaseModel

from tools.model.orders import Dispute, RefundStatus
from tools.values.personal import AddressLine, CustomerId, Email, FreeText, PersonName, Phone, PrivateLink
from tools.values.text import ShownText, _

NOT_SHIPPED = _("not shipped")


class View(BaseModel, frozen=True):
    """A read tool's result, or a part of one."""


class ShortView(View, frozen=True):
    """The model is not shown a field that has its default value."""


class ItemView(ShortView, frozen=True):
    item_id: str  # what tools take: the line's id, where one variant was bought at two prices
    variant_id: str | None = None  # in get_product, when `item_id` is a line's
    product_id: str
    name: str
    options: dict[str, str] = {}
    price: str  # what was paid for one unit, with its tax and discounts
    list_price: str | None = None  # when that is another amount
    duties: str | None = None  # paid on top
    quantity: int = 1
    tags: tuple[str, ...] = ()
    ships: bool = True
    gift_card: bool = False


class PaymentMethodView(View, frozen=True):
    payment_method_id: str
    label: ShownText  # "Visa ending 4242", "PayPal", "gift card"
    balance: str | None = None


class ReturnView(View, frozen=True):
    """A return, an exchange or a claim, and how far it has got."""

    reference: str
    kind: ShownText  # "return", "exchange", "replacement" or "refund without return"
    stage: (
        ShownText  # "requested", "in transit", "received", "completed", or NOT_SHIPPED until new goods leave
    )
    items: tuple[str, ...]  # names, one per unit
    item_ids: tuple[str, ...]
    amount: str | None = None  # of the refund
    destination: ShownText | None = None
    to_charge: str | None = None  # what an exchange costs the customer on completion
    opened_on: str | None = None
    completed_on: str | None = None
    reason: FreeText | None = None
    fee: str | None = None  # kept by the shop; `amount` is already less it
    label: ShownText | None = None  # the prepaid label's tracking number
    label_url: PrivateLink | None = None  # for the customer to print

    @property
    def is_open(self) -> bool:
        return self.stage not in ("completed", NOT_SHIPPED)


class RefundView(View, frozen=True):
    """A refund, whoever made it. The customer has the money only once it is settled."""

    amount: str
    destination: ShownText
    status: RefundStatus = "settled"
    meaning: ShownText | None = None  # of any other status
    paid_on: str | None = None
    made_on: str | None = None  # in place of `paid_on`, unless it is settled
    by_card: bool = False  # a card of ours made it


class PaymentView(View, frozen=True):
    amount: str
    method: ShownText
    charged_on: str | None = None


class OrderView(ShortView, frozen=True):
    """The result of `get_order`."""

    order_id: str
    status: ShownText  # the shop's word: "pending", "shipped", "delivered", "return requested", ...
    placed_on: str | None = None
    delivered_on: str | None = None
    customer: CustomerId
    name: PersonName
    email: Email | None = None
    phone: Phone | None = None
    address: AddressLine
    items: tuple[ItemView, ...]
    total: str
    discount: str | None = None  # this, the tax and the shipping are in the total already
    discount_codes: tuple[FreeText, ...] = ()
    tax: str | None = None
    shipping: str | None = None
    paid: str | None = None  # when that is not the total, which some shops lower after a return
    paid_with: ShownText
    payments: tuple[PaymentView, ...] = ()  # where they add a date or a split to `paid_with`
    refund_methods: tuple[PaymentMethodView, ...] = ()  # where a refund may go, the default first
    tracking_numbers: tuple[str, ...] = ()
    tracking_urls: tuple[FreeText, ...] = ()  # of the parcels that have not arrived
    stalled_days: int | None = None
    returns: tuple[ReturnView, ...] = ()
    refunds: tuple[RefundView, ...] = ()
    gift: bool = False
    on_hold: bool = False
    dispute: Dispute | None = None
    tags: tuple[FreeText, ...] = ()
    note: FreeText | None = None
    open_now: tuple[str, ...] | None = None  # the operations that the order and the rules allow


class TrackingEventView(View, frozen=True):
    on: str
    description: FreeText  # carriers write things like "signed for by J. Doe"


class ParcelView(View, frozen=True):
    tracking_numbers: tuple[str, ...]
    tracking_url: FreeText | None = None  # some hold a postcode or an email
    carrier: str | None = None
    status: (
        ShownText  # "shipped", "in transit", "out for delivery", "delayed", "lost", "delivered", "cancelled"
    )
    items: tuple[str, ...]  # names, one per unit
    shipped_on: str | None = None
    expected_on: str | None = None
    delivered_on: str | None = None
    stalled_days: int | None = None  # without a scan, once the shop's rule calls that stalled
    events: tuple[TrackingEventView, ...] = ()  # newest first


class ShipmentView(ShortView, frozen=True):
    """The result of `track_shipment`. An order that has not shipped has no parcels."""

    order_id: str
    status: ShownText
    parcels: tuple[ParcelView, ...]
    not_shipped: tuple[str, ...] = ()  # names of the items that wait for a parcel, replacements among them
    needs_no_shipping: tuple[str, ...] = ()  # downloads, services and the like
    on_hold: bool = False


class OrderSummary(ShortView, frozen=True):
    order_id: str
    status: ShownText
    placed_on: str | None = None
    items: tuple[str, ...]  # names, one per unit
    total: str
    paid: str | None = None  # when that is not the total
    refunded: str | None = None  # settled
    refund_not_yet_paid: str | None = None  # sent, or left to a person to pay
    on_hold: bool = False
    dispute: Dispute | None = None


class CustomerView(View, frozen=True):
    """The result of `get_customer`, and of `find_customer` when exactly one customer matches."""

    customer: CustomerId
    name: PersonName
    email: Email | None = None
    phone: Phone | None = None
    address: AddressLine | None = None
    payment_methods: tuple[PaymentMethodView, ...] = ()
    history: ShownText | None = None  # returns, claims and disputes, and how far back that goes
    orders: tuple[OrderSummary, ...]  # newest first
    older_orders: int = 0  # how many more there are than are listed


class Candidate(View, frozen=True):
    customer: CustomerId
    name: PersonName
    email: Email | None = None
    address: AddressLine | None = None
    town: FreeText | None = None  # by which staff may pick one


class CandidatesView(View, frozen=True):
    """The result of `find_customer` when several customers match."""

    candidates: tuple[Candidate, ...]
    more: bool = False  # further customers match too
    ask: ShownText  # a sentence for staff: what would tell them apart
