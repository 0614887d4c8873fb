"""From the file format's records to the model that tools see."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from tools.model.orders import (
    Case,
    Customer,
    Item,
    Order,
    Parcel,
    ParcelStatus,
    PaymentMethod,
    Product,
    TrackingEvent,
    Transaction,
    Transfer,
    Variant,
)
from tools.rules.ledger import shares, within_what_is_left
from tools.shops.builtin.records import (
    MANUAL_SOURCES,
    SOURCES_WITH_BALANCE,
    STATE_OF_STATUS,
    AddressRecord,
    CaseRecord,
    FulfillmentRecord,
    ItemRecord,
    OrderRecord,
    PaymentMethodRecord,
    ProductRecord,
    TransferRecord,
    UserRecord,
)
from tools.values.money import ZERO, rounded, total
from tools.values.postal import Address, has_chinese


def to_product(record: ProductRecord, currency: str) -> Product:
    variants = tuple(
        Variant(
            item_id=variant.item_id,
            options=variant.options,
            price=rounded(variant.price, currency),
            available=variant.available and (variant.stock is None or variant.stock > 0),
            stock=variant.stock,
        )
        for variant in record.variants.values()
    )
    return Product(
        id=record.product_id,
        name=record.name,
        category=record.category,
        variants=variants,
        description=record.description,
        tags=tuple(record.tags),
    )


def to_customer(record: UserRecord, currency: str) -> Customer:
    first, last = record.name.first_name, record.name.last_name
    return Customer(
        id=record.user_id,
        name=last + first if has_chinese(last) else f"{first} {last}".strip(),
        email=record.email or None,
        phone=record.phone or None,
        address=_address(record.address) if record.address else None,
        payment_methods=tuple(_method(method, currency) for method in record.payment_methods.values()),
    )


def to_order(
    record: OrderRecord,
    cases: Sequence[CaseRecord],
    customer: Customer,
    groups: Mapping[str, tuple[str | None, Sequence[str]]],
    currency: str,
) -> Order:
    """`groups` gives each product's category and tags."""
    state = STATE_OF_STATUS[record.status]
    cases = [case for case in cases if case.stage != "cancelled"]
    usual: ParcelStatus = (
        "delivered" if state == "delivered" else "cancelled" if state == "cancelled" else "shipped"
    )
    parcels = tuple(_parcel(fulfillment, usual) for fulfillment in record.fulfillments)
    if state == "processed" and any(parcel.status == "delivered" for parcel in parcels):
        state = "partly delivered"
    arrivals = [parcel.delivered_at for parcel in parcels if parcel.delivered_at and state == "delivered"]
    order = Order(
        id=record.order_id,
        customer=customer,
        status=record.status,
        state=state,
        currency=currency,
        address=_address(record.address),
        items=tuple(
            Item(
                item_id=item.item_id,
                product_id=item.product_id,
                name=item.name,
                options=item.options,
                price=paid,
                list_price=rounded(item.price, currency),
                line_id=line_id(item, currency),
                category=groups.get(item.product_id, (None, ()))[0],
                tags=tuple(groups.get(item.product_id, (None, ()))[1]),
                ships=item.ships,
                gift_card=item.gift_card,
            )
            for item, paid in zip(record.items, _paid(record, currency), strict=True)
        ),
        transactions=tuple(
            Transaction(
                kind=row.transaction_type,
                payment_method_id=row.payment_method_id,
                amount=rounded(row.amount, currency),
                at=row.at or row.booked_at,
                status=row.status,
                by_card=row.by_card or row.booked_at is not None,
            )
            for row in record.payment_history
            if row.transaction_type == "refund" or row.status != "failed"
        ),
        parcels=parcels,
        cases=tuple(_case(case, parcels, currency) for case in cases),
        placed_at=record.placed_at,
        delivered_at=record.delivered_at or max(arrivals, default=None),
        gift=record.gift,
        note=record.note,
        discount=rounded(record.discount or ZERO, currency),
        tax=rounded(record.tax or ZERO, currency),
        shipping=(shipping := rounded(record.shipping or ZERO, currency)),
        shipping_refunded=shipping
        if state == "cancelled"
        else total(each.shipping for each in cases)
        + total(row.shipping for row in record.payment_history if row.status != "failed"),
        discount_codes=tuple(record.discount_codes),
        tags=tuple(record.tags),
        on_hold=bool(record.on_hold) and state != "cancelled",
        dispute="open" if record.disputed is True else record.disputed or None,
    )
    return within_what_is_left(order)


def line_id(item: ItemRecord, currency: str) -> str:
    """Units of one variant and price are one line."""
    price = rounded(item.price if item.paid is None else item.paid, currency)
    return item.line_id or f"{item.item_id}-p{price}".replace(".", "")


def _paid(record: OrderRecord, currency: str) -> list[Decimal]:
    """Units that state no `paid` share what the others leave of the order's discount and tax."""
    own = [item.price if item.paid is None and item.gift_card else item.paid for item in record.items]
    rest = total(rounded(item.price, currency) for item in record.items) - total(filter(None, own))
    weights = [item.price for item, paid in zip(record.items, own, strict=True) if paid is None]
    # A free unit makes the others no dearer, even where the order's discount leaves it out.
    rest = min(rest - (record.discount or ZERO), total(weights))
    rest = rounded(max(rest + (record.tax or ZERO), ZERO), currency)
    shared = iter(shares(rest, weights, currency) if weights else ())
    return [next(shared) if paid is None else rounded(paid, currency) for paid in own]


def _address(record: AddressRecord) -> Address:
    return Address(**{field: getattr(record, field) or "" for field in Address.model_fields})


def _method(record: PaymentMethodRecord, currency: str) -> PaymentMethod:
    holds_money = record.source in SOURCES_WITH_BALANCE
    return PaymentMethod(
        id=record.id,
        source=record.source,
        brand=record.brand,
        last_four=record.last_four,
        balance=rounded(record.balance or ZERO, currency) if holds_money else None,
        manual=record.source in MANUAL_SOURCES,
    )


def _parcel(record: FulfillmentRecord, usual: ParcelStatus) -> Parcel:
    return Parcel(
        tracking_numbers=tuple(record.tracking_id),
        item_ids=tuple(record.item_ids),
        status=record.status or ("delivered" if record.delivered_at else usual),
        carrier=record.carrier,
        shipped_at=record.shipped_at,
        expected_at=record.expected_at,
        delivered_at=record.delivered_at,
        events=tuple(TrackingEvent(at=event.at, description=event.description) for event in record.events),
        tracking_url=record.tracking_url,
    )


def _transfer(record: TransferRecord, currency: str) -> Transfer:
    return Transfer(payment_method_id=record.payment_method_id, amount=rounded(record.amount, currency))


def _case(record: CaseRecord, parcels: Sequence[Parcel], currency: str) -> Case:
    assert record.stage != "cancelled"
    released_at = record.completed_at if record.kind in ("replacement", "exchange") else None
    has_left = released_at and any(p.shipped_at and p.shipped_at >= released_at for p in parcels)
    return Case(
        reference=record.reference,
        kind=record.kind,
        stage=record.stage,
        item_ids=tuple(record.item_ids),
        line_ids=tuple(record.line_ids),
        awaits_shipping=bool(released_at and record.opened_by_card and not has_left),
        may_have_left=True,
        new_item_ids=tuple(item.item_id for item in record.new_items),
        new_items_value=total(rounded(item.price, currency) for item in record.new_items),
        refunds=tuple(_transfer(refund, currency) for refund in record.refunds),
        charge=_transfer(record.charge, currency) if record.charge else None,
        fee=rounded(record.fee, currency),
        label=record.label,
        item_names=tuple(record.item_names),
        reason=record.reason,
        opened_by_card=record.opened_by_card,
        opened_at=record.opened_at,
        completed_at=record.completed_at,
    )
