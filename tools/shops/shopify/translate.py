"""Shopify's records, in the model that every shop shares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

from tools.model.orders import Customer, Dispute, Order, OrderState, Product, Variant
from tools.shops.shopify.addresses import to_address
from tools.shops.shopify.cases import promised_shipping, with_cases
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.parcels import in_words, to_parcel
from tools.shops.shopify.payments import payment_methods, transactions
from tools.shops.shopify.records import Account, FulfillmentOrder, Listing, OrderRecord
from tools.shops.shopify.units import Units
from tools.values.money import rounded, total
from tools.values.order_ids import normalize_order_id
from tools.values.postal import Address
from tools.values.statuses import status_text
from tools.values.text import _

GUEST = "guest:"

_NO_ADDRESS = Address(address1="", city="", country="")
_WITH_THE_WAREHOUSE = ("IN_PROGRESS", "PENDING_FULFILLMENT")
REQUESTED = ("SUBMITTED", "ACCEPTED", "CANCELLATION_REQUESTED", "CANCELLATION_REJECTED")
# The worst first. A prevented dispute was refunded by the card network.
_DISPUTES: dict[Dispute, tuple[str, ...]] = {
    "open": ("NEEDS_RESPONSE", "UNDER_REVIEW"),
    "lost": ("LOST", "ACCEPTED", "CHARGE_REFUNDED", "PREVENTED"),
    "won": ("WON",),
}
_NOT_PAID = {
    "PENDING": _("payment pending"),
    "AUTHORIZED": _("payment not yet captured"),
    "EXPIRED": _("payment expired"),
    "PARTIALLY_PAID": _("partly paid"),
}


@dataclass(frozen=True)
class Beside:
    """What takes requests of its own."""

    balances: Mapping[str, Decimal]  # by open return: what the customer will owe, or below zero get back
    work: Sequence[FulfillmentOrder]
    free_orders: Mapping[str, OrderRecord]


def order_id(name: str, number: int) -> str:
    """A name that cannot be typed as an id, such as "UK#1001", goes by its number."""
    return normalize_order_id(f"#{name.lstrip('#')}") or f"#{number}"


def to_order(record: OrderRecord, beside: Beside, delivered_after_days: int | None) -> Order:
    units = Units(record)
    bought = units.bought()
    parcels = [to_parcel(each, units, delivered_after_days) for each in record.shipments]
    for free in beside.free_orders.values():
        parcels += [to_parcel(each, Units(free), delivered_after_days) for each in free.shipments]
    work = [each for each in beside.work if each.status not in ("CLOSED", "CANCELLED")]
    disputes = {each["status"] for each in record.disputes}
    tax = total(line.tax * count / line.quantity for line, count in bought)
    order = Order(
        id=order_id(record.name, record.number),
        customer=buyer(record).model_copy(update={"payment_methods": payment_methods(record)}),
        status="",
        state="pending",
        currency=record.currency,
        address=to_address(record.shipping_address) if record.shipping_address else _NO_ADDRESS,
        items=tuple(item for line, count in bought for item in units.items(line)[-count:]),
        transactions=transactions(record),
        parcels=tuple(parcels),
        placed_at=record.processed_at,
        note=record.note or None,
        stated_total=record.total_price_set if record.is_cancelled else record.current_total_price_set,
        authorised=record.total_capturable_set,
        discount=rounded(
            total(line.discount * count / line.quantity for line, count in bought), record.currency
        ),
        tax=rounded(tax, record.currency) + total(each.tax for each in record.shipping_lines),
        shipping=record.shipping,
        shipping_refunded=min(record.shipping_refunded + promised_shipping(record), record.shipping),
        discount_codes=record.discount_codes,
        tags=record.tags,
        on_hold=record.display_fulfillment_status == "ON_HOLD"
        or any(each.status == "ON_HOLD" or each.fulfillment_holds for each in work),
        dispute=next((name for name, states in _DISPUTES.items() if disputes.intersection(states)), None),
    )
    order = with_cases(order, record, units, beside.balances, beside.free_orders)
    state = _state(order, record, work)
    arrivals = [each.delivered_at for each in parcels if each.delivered_at and state == "delivered"]
    return order.model_copy(
        update={
            "state": state,
            "status": _status(order, state, record),
            "delivered_at": max(arrivals, default=None),
        }
    )


def _status(order: Order, state: OrderState, record: OrderRecord) -> str:
    if state == "cancelled":
        return state
    words = [status_text(state if state == "delivered" else in_words(record.display_fulfillment_status))]
    words += [
        _("{kind} not shipped", kind=status_text(case.kind)) for case in order.cases if case.awaits_shipping
    ]
    said = filter(None, dict.fromkeys([*words, _NOT_PAID.get(record.display_financial_status)]))
    return reduce(lambda first, second: _("{first}, {second}", first=first, second=second), said)


def _state(order: Order, record: OrderRecord, work: Sequence[FulfillmentOrder]) -> OrderState:
    """By the lines that ship, where there are any."""
    if record.is_cancelled:
        return "cancelled"
    goods = [item for item in order.items if item.ships] or order.items
    ignored = {item.item_id for item in order.items} - {item.item_id for item in goods}
    parcels = [each for each in order.parcels if not (each.item_ids and ignored.issuperset(each.item_ids))]
    arrived = Counter(each for one in parcels if one.status == "delivered" for each in one.item_ids)
    if arrived:
        exchanges = [case for case in order.cases if case.kind == "exchange" and not case.is_open]
        arrived -= Counter(each for case in exchanges for each in case.item_ids)
        return "partly delivered" if Counter(item.item_id for item in goods) - arrived else "delivered"
    if parcels:
        return "processed"
    if record.display_fulfillment_status in _WITH_THE_WAREHOUSE or any(
        each.status == "IN_PROGRESS" or each.request_status in REQUESTED for each in work
    ):
        return "packed"
    return "items changed" if record.edited else "pending"


def buyer(record: OrderRecord) -> Customer:
    if record.customer:
        customer = to_customer(record.customer)
        contact = {"email": customer.email or record.email, "phone": customer.phone or record.phone}
        return customer.model_copy(update=contact)
    place = record.shipping_address or record.billing_address
    return Customer(
        id=GUEST + (record.email.lower() if record.email else short_id(record.id)),
        name=(f"{place.first_name} {place.last_name}".strip() if place else "") or "Guest",
        email=record.email or None,
        phone=record.phone or (place.phone if place else None) or None,
        address=to_address(place) if place else None,
    )


def to_customer(account: Account) -> Customer:
    home = account.default_address
    return Customer(
        id=short_id(account.id),
        name=account.display_name,
        email=(account.default_email_address or {}).get("emailAddress"),
        phone=(account.default_phone_number or {}).get("phoneNumber")
        or (home.phone if home else None)
        or None,
        address=to_address(home) if home else None,
    )


def to_product(listing: Listing) -> Product:
    is_sold = listing.status in ("ACTIVE", "UNLISTED")
    return Product(
        id=short_id(listing.id),
        name=listing.title,
        category=listing.product_type or None,
        description=listing.description or None,
        tags=listing.tags,
        variants=tuple(
            Variant(
                item_id=short_id(each.id),
                options=each.options,
                price=each.price,
                available=is_sold and each.available_for_sale,
                stock=each.inventory_quantity if each.inventory_item["tracked"] else None,
            )
            for each in listing.variants
        ),
    )
