"""An order's money. Each payment counts as a method of its own, as a refund must name the one it undoes."""

import re
from collections.abc import Iterable
from decimal import Decimal

from tools.model.orders import GIFT_CREDIT, STORE_CREDIT, PaymentMethod, RefundStatus, Transaction, Transfer
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.records import OrderRecord, OrderTransaction, Refund
from tools.values.money import ZERO, total

CREDITS = (STORE_CREDIT, GIFT_CREDIT)

_CREDIT_GATEWAY = "shopify_store_credit"
_FAILED = ("FAILURE", "ERROR")


def payments(record: OrderRecord) -> dict[str, OrderTransaction]:
    """By method id. With nothing captured yet, what is due to pay stands in, with no money on it."""
    paid = list(filter(_has_paid, record.transactions))
    due = [
        each
        for each in record.transactions
        if each.kind in ("AUTHORIZATION", "SALE") and each.status not in _FAILED
    ]
    return {short_id(each.id): each for each in paid or due}


def payment_methods(record: OrderRecord) -> tuple[PaymentMethod, ...]:
    methods = []
    for method_id, payment in payments(record).items():
        card = payment.payment_details or {}
        last_four = re.search(r"\d{4}$", card.get("number") or "")
        name = "gift_card" if payment.gateway == "gift_card" else payment.formatted_gateway or payment.gateway
        methods.append(
            PaymentMethod(
                id=method_id,
                source="credit_card" if card.get("company") else name,
                brand=card.get("company"),
                last_four=last_four[0] if last_four else None,
                manual=payment.manual_payment_gateway,
            )
        )
    return tuple(methods)


def transactions(record: OrderRecord) -> tuple[Transaction, ...]:
    paid = [
        Transaction(
            payment_method_id=method_id,
            kind="payment",
            amount=each.amount_set if _has_paid(each) else ZERO,
            at=each.processed_at,
        )
        for method_id, each in payments(record).items()
    ]
    ours = {each for refund in record.refunds if is_by_card(record, refund) for each in refund.transactions}
    refunded = [each for each in record.transactions if each.kind == "REFUND"]
    gifts = [
        Transaction(
            payment_method_id=GIFT_CREDIT, kind="refund", amount=each.refund, at=each.at, by_card=True
        )
        for each in record.gift_cards.values()
        if each.refund
    ]
    return (*paid, *(_refund_row(record, each, by_card=each.id in ours) for each in refunded), *gifts)


def gift_card_for(record: OrderRecord, reference: str) -> tuple[Transfer, ...]:
    entry = record.gift_cards.get(reference)
    return (Transfer(payment_method_id=GIFT_CREDIT, amount=entry.refund or ZERO),) if entry else ()


def received(record: OrderRecord) -> Decimal:
    return total(each.amount_set for each in record.transactions if _has_paid(each))


def attempts(record: OrderRecord, refunds: Iterable[Refund]) -> list[Transaction]:
    """Shopify records a refund even when the payment provider turns it down."""
    ids = {each for refund in refunds for each in refund.transactions}
    return [
        _refund_row(record, each) for each in record.transactions if each.id in ids and each.kind == "REFUND"
    ]


def paid_back(record: OrderRecord, refunds: Iterable[Refund]) -> tuple[Transfer, ...]:
    rows = [row for row in attempts(record, refunds) if row.status != "failed"]
    return tuple(Transfer(payment_method_id=row.payment_method_id, amount=row.amount) for row in rows)


def is_by_card(record: OrderRecord, refund: Refund) -> bool:
    if refund.mark or (record.cancelled_by and refund is record.cancelling_refund):
        return True
    found = next((each for each in record.returns if each.id == refund.return_id), None)
    place = record.refunds.index(refund)
    return found is not None and any(
        entry.kind == "complete_return" and entry.case in (found.name, None) and entry.refunds_before <= place
        for entry in record.entries.values()
    )


def _has_paid(row: OrderTransaction) -> bool:
    return row.kind in ("SALE", "CAPTURE") and row.status == "SUCCESS"


def _refund_row(record: OrderRecord, row: OrderTransaction, *, by_card: bool = False) -> Transaction:
    return Transaction(
        payment_method_id=_destination(record, row),
        kind="refund",
        amount=abs(row.amount_set),
        at=row.processed_at,
        status=_status(row),
        by_card=by_card,
    )


def _status(refund: OrderTransaction) -> RefundStatus:
    if refund.status in _FAILED:
        return "failed"
    if refund.manual_payment_gateway:
        return "manual"
    return "settled" if refund.status == "SUCCESS" else "sent"


def _destination(record: OrderRecord, refund: OrderTransaction) -> str:
    paid = payments(record).items()
    parents = (method_id for method_id, each in paid if each.id == refund.parent_transaction)
    alike = (method_id for method_id, each in paid if each.gateway == refund.gateway != _CREDIT_GATEWAY)
    return next(parents, None) or next(alike, STORE_CREDIT)
