"""Medusa's returns, exchanges and claims as cases, with what is still owed on each.

Medusa does not tie a refund to a return. Ours name theirs in their note. One that was made by hand counts
against the cases that were open by then, oldest first, so that nothing is paid back twice.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from tools.model.orders import Case, CaseKind, CaseStage, Transfer
from tools.shops.medusa import marks, records
from tools.values.money import ZERO, rounded, total


@dataclass
class Dossier:
    reference: str
    request: records.Request
    old: list[records.Units]
    new: list[records.Units] = field(default_factory=list)
    coming_back: records.Return | None = None
    balance: Decimal = ZERO  # agreed; above zero, it is owed to the customer
    paid: list[Transfer] = field(default_factory=list)
    paid_at: datetime | None = None
    unpaid: list[Transfer] = field(default_factory=list)

    @property
    def action_id(self) -> str | None:
        return self.request.metadata.get(marks.ACTION)

    @property
    def path(self) -> str:
        return f"{type(self.request).__name__.lower()}s/{self.request.id}"

    @property
    def kind(self) -> CaseKind:
        if self.coming_back:
            return "exchange" if self.new else "return"
        return "replacement" if self.new else "refund"

    @property
    def awaits_goods(self) -> bool:
        return self.coming_back is not None and self.coming_back.received_at is None

    @property
    def stage(self) -> CaseStage:
        if self.awaits_goods:
            return "requested"
        if self.unpaid:
            return "received" if self.coming_back else "requested"
        return "completed"

    @property
    def left_to_pay(self) -> Decimal:
        return max(self.balance - total(each.amount for each in self.paid), ZERO)

    @property
    def agreed_refunds(self) -> dict[str, str]:
        return dict(self.request.metadata.get(marks.REFUNDS) or {})

    @property
    def shipping(self) -> Decimal:
        return Decimal(self.request.metadata.get(marks.SHIPPING, 0))

    @property
    def fee(self) -> Decimal:
        return Decimal(self.request.metadata.get(marks.FEE, 0))

    def list_price(self, line: records.Line) -> Decimal:
        """Of one of its new lines."""
        agreed = self.request.metadata.get(marks.LIST_PRICES, {})
        return max(line.unit_price, Decimal(agreed.get(line.variant_id, 0)))

    def book(self, payment: records.Payment, refund: records.Movement, amount: Decimal) -> None:
        self.paid.append(Transfer(payment_method_id=payment.id, amount=amount))
        self.paid_at = refund.created_at


def dossiers(
    order: records.Order, exchanges: Sequence[records.Exchange], claims: Sequence[records.Claim]
) -> list[Dossier]:
    """Oldest first, without drafts and what was cancelled."""
    returns = [each for each in order.returns if each.requested_at and not each.canceled_at]
    found = [
        Dossier(f"RET-{each.display_id}", each, each.items, coming_back=each)
        for each in returns
        if not (each.exchange_id or each.claim_id)
    ]
    for prefix, requests in (("EXC", exchanges), ("CLM", claims)):
        for request in requests:
            back = next((each for each in returns if request.id in (each.exchange_id, each.claim_id)), None)
            claimed = request.claim_items if isinstance(request, records.Claim) else []
            old = back.items if back else [each for each in claimed if not each.is_additional_item]
            new = [each for each in request.additional_items if prefix == "EXC" or each.is_additional_item]
            if old and not request.canceled_at:
                found.append(Dossier(f"{prefix}-{request.display_id}", request, old, new, back))
    found.sort(key=lambda each: each.request.created_at)
    for dossier in found:
        dossier.balance = _balance(order, dossier)
    _book_refunds(order, found)
    for dossier in found:
        if dossier.kind == "refund" and dossier.action_id is None and dossier.paid:
            # Whoever makes a claim in Medusa chooses its refund there, which may be a part of the price.
            dossier.balance = total(each.amount for each in dossier.paid)
    _plan_refunds(order, found)
    return found


def to_cases(order: records.Order, found: Sequence[Dossier]) -> tuple[Case, ...]:
    # A replacement is not among the order's items, so a case about it is about its original.
    originals = {
        new.id: old
        for each in found
        if each.kind == "replacement"
        for new in lines_of(order, each.new)
        for old in sorted(lines_of(order, each.old), key=lambda line: line.item_id == new.item_id)
        if old.product_id == new.product_id
    }
    return tuple(
        _to_case(order, each, [originals.get(line.id, line) for line in lines_of(order, each.old)])
        for each in found
    )


def _to_case(order: records.Order, dossier: Dossier, old: Sequence[records.Line]) -> Case:
    new = lines_of(order, dossier.new)
    back, is_done = dossier.coming_back, dossier.stage == "completed"
    ends = [dossier.request.created_at, back.received_at if back else None, dossier.paid_at]
    old_ids, new_ids = (tuple(line.item_id for line in lines) for lines in (old, new))
    payer = order.payments[0].id if order.payments else ""
    return Case(
        reference=dossier.reference,
        kind=dossier.kind,
        stage=dossier.stage,
        item_ids=old_ids,
        line_ids=tuple(line.id for line in old),
        item_names=tuple(line.product_title or line.title for line in old),
        new_item_ids=new_ids if back or new_ids != old_ids else (),
        new_items_value=rounded(
            total(max(line.unit_total, dossier.list_price(line)) for line in new), order.currency
        ),
        refunds=tuple(dossier.paid if is_done else dossier.unpaid),
        charge=Transfer(payment_method_id=payer, amount=-dossier.balance) if dossier.balance < 0 else None,
        fee=dossier.fee,
        reason=next((each.note for each in dossier.old if each.note), None),
        opened_by_card=dossier.action_id is not None,
        awaits_shipping=is_done and any(line.sent < line.quantity for line in new),
        opened_at=dossier.request.created_at,
        completed_at=max(filter(None, ends)) if is_done else None,
    )


def _balance(order: records.Order, dossier: Dossier) -> Decimal:
    if dossier.agreed_refunds:
        return total(map(Decimal, dossier.agreed_refunds.values()))
    if isinstance(dossier.request, records.Claim) and dossier.request.refund_amount:
        return rounded(dossier.request.refund_amount, order.currency)
    if dossier.kind == "replacement":
        return ZERO
    ids = {each.id for each in (dossier.request, dossier.coming_back) if each}
    postage = total(method.total for method in order.shipping_methods if ids & method.detail.case_ids)
    return rounded(_worth(order, dossier.old) - _worth(order, dossier.new) - postage, order.currency)


def _book_refunds(order: records.Order, found: Sequence[Dossier]) -> None:
    refunds = [(payment, refund) for payment in order.payments for refund in payment.refunds]
    for payment, refund in sorted(
        refunds, key=lambda row: (not marks.is_ours(row[1].note), row[1].created_at)
    ):
        left = rounded(refund.amount, order.currency)
        for dossier in found:
            if marks.is_for(refund.note, dossier.reference):
                dossier.book(payment, refund, left)
            elif not marks.is_ours(refund.note) and dossier.request.created_at <= refund.created_at:
                if share := min(left, dossier.left_to_pay):
                    dossier.book(payment, refund, share)
                left -= share


def _plan_refunds(order: records.Order, found: Sequence[Dossier]) -> None:
    held = {payment.id: rounded(payment.held, order.currency) for payment in order.payments}
    for dossier in found:
        left, agreed = dossier.left_to_pay, dossier.agreed_refunds
        for payment_id in sorted(held, key=[*agreed, *held].index):
            if (share := min(left, held[payment_id])) > 0:
                dossier.unpaid.append(Transfer(payment_method_id=payment_id, amount=share))
                held[payment_id] -= share
                left -= share


def lines_of(order: records.Order, units: Iterable[records.Units]) -> list[records.Line]:
    """A line for each unit."""
    lines = {line.id: line for line in order.items}
    found = (lines[each.item_id] for each in units if each.item_id in lines for _ in range(each.quantity))
    return sorted(found, key=lambda line: line.item_id)


def _worth(order: records.Order, units: Iterable[records.Units]) -> Decimal:
    return total(line.unit_total for line in lines_of(order, units))
