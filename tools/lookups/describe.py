"""From the shop's model to the views that read tools return."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from tools.lookups.tracking import stalled_days, tracking_url
from tools.lookups.views import (
    NOT_SHIPPED,
    CustomerView,
    ItemView,
    OrderSummary,
    OrderView,
    ParcelView,
    PaymentMethodView,
    PaymentView,
    RefundView,
    ReturnView,
    ShipmentView,
    TrackingEventView,
)
from tools.model.orders import GIFT_CREDIT, Case, Customer, Order, Parcel, Transaction
from tools.rules.ledger import earlier_refunds, original_methods, unit_id
from tools.rules.payments import refund_destinations
from tools.rules.settings import Rules
from tools.values.money import formatted, total
from tools.values.statuses import status_text
from tools.values.text import _, all_of
from tools.values.wording import day

ORDERS_LISTED = 25
EVENTS_LISTED = 5
_UNPAID_REFUNDS = {
    "sent": _("on its way, and may still fail"),
    "failed": _("no money went back"),
    "manual": _("only recorded: a person has to pay it"),
}


def order_view(order: Order, rules: Rules, now: datetime | None = None) -> OrderView:
    customer = order.customer
    as_gift = order.gift and rules.refunds.gifts_to_store_credit
    destinations = [GIFT_CREDIT] if as_gift else refund_destinations(rules.refunds, order)
    unpaid = _("authorised, not yet taken") if order.authorised else _("not paid")
    awaited = [each for each in order.parcels if each.status not in ("delivered", "cancelled")]
    stalls = filter(None, (stalled_days(order, each, rules, now) for each in awaited))
    return OrderView(
        order_id=order.id,
        status=order_status(order),
        placed_on=day(order.placed_at),
        delivered_on=day(order.delivered_at),
        customer=customer.id,
        name=customer.name,
        email=customer.email,
        phone=customer.phone,
        address=str(order.address),
        items=_item_views(order),
        total=formatted(order.total, order.currency),
        discount=_unless_zero(order.discount, order),
        discount_codes=order.discount_codes,
        tax=_unless_zero(order.tax, order),
        shipping=_unless_zero(order.shipping, order),
        paid=_paid_unless_total(order),
        paid_with=all_of(map(customer.method_label, original_methods(order))) or unpaid,
        payments=_payment_views(order),
        refund_methods=tuple(_method_view(customer, each, order.currency) for each in destinations),
        tracking_numbers=tuple(number for parcel in order.parcels for number in parcel.tracking_numbers),
        tracking_urls=tuple(filter(None, map(tracking_url, awaited))),
        stalled_days=max(stalls, default=None),
        returns=tuple(_return_view(order, case) for case in order.cases),
        refunds=tuple(_refund_view(order, row) for row in earlier_refunds(order)),
        gift=order.gift,
        on_hold=order.on_hold,
        dispute=order.dispute,
        tags=order.tags,
        note=order.note,
    )


def shipment_view(order: Order, rules: Rules | None = None, now: datetime | None = None) -> ShipmentView:
    return ShipmentView(
        order_id=order.id,
        status=order_status(order),
        parcels=tuple(
            _parcel_view(order, parcel, stalled_days(order, parcel, rules, now) if rules else None)
            for parcel in order.parcels
        ),
        not_shipped=_not_shipped(order),
        needs_no_shipping=tuple(item.name for item in order.items if not item.ships),
        on_hold=order.on_hold,
    )


def order_summary(order: Order) -> OrderSummary:
    refunds = earlier_refunds(order)
    settled = total(row.amount for row in refunds if row.status == "settled")
    owed = total(row.amount for row in refunds if row.status in ("sent", "manual"))
    return OrderSummary(
        order_id=order.id,
        status=order_status(order),
        placed_on=day(order.placed_at),
        items=tuple(item.name for item in order.items),
        total=formatted(order.total, order.currency),
        paid=_paid_unless_total(order),
        refunded=_unless_zero(settled, order),
        refund_not_yet_paid=_unless_zero(owed, order),
        on_hold=order.on_hold,
        dispute=order.dispute,
    )


def customer_view(customer: Customer, orders: Sequence[Order], currency: str) -> CustomerView:
    return CustomerView(
        customer=customer.id,
        name=customer.name,
        email=customer.email,
        phone=customer.phone,
        address=str(customer.address) if customer.address else None,
        payment_methods=tuple(
            _method_view(customer, method.id, currency) for method in customer.payment_methods
        ),
        orders=tuple(map(order_summary, orders[:ORDERS_LISTED])),
        older_orders=len(orders[ORDERS_LISTED:]),
    )


def order_status(order: Order) -> str:
    """Some shops go on saying "delivered" when everything has come back."""
    back = [unit for case in order.cases if case.kind == "return" and not case.is_open for unit in case.units]
    is_returned = back and order.state == "delivered" and not order.items_except(back)
    if order.status == "processed":
        return status_text("shipped")
    return status_text("returned" if is_returned else order.status)


def _unless_zero(amount: Decimal, order: Order) -> str | None:
    return formatted(amount, order.currency) if amount else None


def _paid_unless_total(order: Order) -> str | None:
    paid = total(row.amount for row in order.transactions if row.kind == "payment")
    return None if paid == order.total else _unless_zero(paid, order)


def _item_views(order: Order) -> tuple[ItemView, ...]:
    """Units that look alike are one line."""
    keys = [(unit_id(order, item), item.price) for item in order.items]
    counts = Counter(keys)
    return tuple(
        ItemView(
            item_id=shown_id,
            variant_id=None if shown_id == item.item_id else item.item_id,
            product_id=item.product_id,
            name=item.name,
            options=item.options,
            price=formatted(price, order.currency),
            list_price=_unless_zero(item.list_price, order)
            if item.list_price and item.list_price != price
            else None,
            duties=_unless_zero(item.duties, order),
            quantity=counts[shown_id, price],
            tags=item.tags,
            ships=item.ships,
            gift_card=item.gift_card,
        )
        for (shown_id, price), item in dict(zip(keys, order.items, strict=True)).items()
    )


def _not_shipped(order: Order) -> tuple[str, ...]:
    waiting: Counter[str] = Counter()
    # Some shops mark an order as shipped or delivered and record no parcel.
    if order.state != "delivered" and (order.parcels or order.state != "processed"):
        sent = (unit for parcel in order.parcels if parcel.status != "cancelled" for unit in parcel.item_ids)
        waiting.update(item.name for item in order.items_except(sent) if item.ships)
    # An exchange's new goods are the same products, and may stand among the order's items already.
    awaited = order.names(unit for case in order.cases if case.awaits_shipping for unit in case.item_ids)
    return tuple((waiting | Counter(awaited)).elements())


def _payment_views(order: Order) -> tuple[PaymentView, ...]:
    rows = [row for row in order.transactions if row.kind == "payment"]
    return tuple(
        PaymentView(
            amount=formatted(row.amount, order.currency),
            method=order.customer.method_label(row.payment_method_id),
            charged_on=day(row.at),
        )
        for row in rows
        if row.at or len(rows) > 1
    )


def _refund_view(order: Order, row: Transaction) -> RefundView:
    is_paid = row.status == "settled"
    return RefundView(
        amount=formatted(row.amount, order.currency),
        destination=order.customer.method_label(row.payment_method_id),
        status=row.status,
        meaning=_UNPAID_REFUNDS.get(row.status),
        paid_on=day(row.at) if is_paid else None,
        made_on=None if is_paid else day(row.at),
        by_card=row.by_card,
    )


def _method_view(customer: Customer, method_id: str, currency: str) -> PaymentMethodView:
    method = customer.payment_method(method_id)
    return PaymentMethodView(
        payment_method_id=method_id,
        label=customer.method_label(method_id),
        balance=formatted(method.balance, currency) if method and method.balance is not None else None,
    )


def _return_view(order: Order, case: Case) -> ReturnView:
    destinations = all_of(order.customer.method_label(refund.payment_method_id) for refund in case.refunds)
    shown = {item.line_id: unit_id(order, item) for item in order.items if item.line_id}
    label = case.label if case.is_open else None
    return ReturnView(
        reference=case.reference,
        kind=status_text("refund without return" if case.kind == "refund" else case.kind),
        stage=NOT_SHIPPED if case.awaits_shipping else status_text(case.stage),
        items=order.names(case.item_ids),
        item_ids=tuple(
            shown.get(unit, item_id) for unit, item_id in zip(case.units, case.item_ids, strict=True)
        ),
        amount=formatted(total(each.amount for each in case.refunds), order.currency)
        if case.refunds
        else None,
        destination=destinations or None,
        to_charge=formatted(case.charge.amount, order.currency) if case.charge and case.is_open else None,
        opened_on=day(case.opened_at),
        completed_on=None if case.awaits_shipping else day(case.completed_at),
        reason=case.reason,
        fee=formatted(case.fee, order.currency) if case.fee else None,
        label=_("could not be looked up") if case.label_unknown else label and label.tracking_number,
        label_url=label and label.url,
    )


def _parcel_view(order: Order, parcel: Parcel, stalled: int | None) -> ParcelView:
    latest = sorted(parcel.events, key=lambda event: event.at, reverse=True)[:EVENTS_LISTED]
    return ParcelView(
        tracking_numbers=parcel.tracking_numbers,
        tracking_url=tracking_url(parcel),
        stalled_days=stalled,
        carrier=parcel.carrier,
        status=status_text(parcel.status),
        items=order.names(parcel.item_ids),
        shipped_on=day(parcel.shipped_at),
        expected_on=None if parcel.status == "delivered" else day(parcel.expected_at),
        delivered_on=day(parcel.delivered_at),
        events=tuple(
            TrackingEventView(on=event.at.date().isoformat(), description=event.description)
            for event in latest
        ),
    )
