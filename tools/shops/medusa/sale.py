"""One of Medusa's orders with its cases: what it is in our model, and which lines a change means."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from tools.model.orders import Item, Order, OrderState, Parcel, PaymentMethod, Transaction, Transfer
from tools.model.shop import ShopRefused
from tools.shops import sentences
from tools.shops.medusa import marks, records
from tools.shops.medusa.cases import Dossier, lines_of, to_cases
from tools.shops.medusa.catalogue import category_of, options_of, tags_of
from tools.shops.medusa.customers import to_address, to_customer
from tools.values.money import ZERO, coin, formatted, rounded, total
from tools.values.order_ids import normalize_order_id
from tools.values.text import _


def name_of(order: records.OrderName) -> str:
    return normalize_order_id(f"#{order.custom_display_id.lstrip('#')}") or f"#{order.display_id}"


@dataclass
class Sale:
    record: records.Order
    dossiers: list[Dossier]

    @property
    def name(self) -> str:
        return name_of(self.record)

    @cached_property
    def order(self) -> Order:
        record, state = self.record, self._state()
        customer = to_customer(record.customer or records.Customer(id=record.id), record)
        sent = (self._parcel(each) for each in self.fulfillments if each.shipped_at or each.delivered_at)
        parcels = tuple(parcel for parcel in sent if parcel.item_ids)
        arrivals = [parcel.delivered_at for parcel in parcels if parcel.delivered_at]
        uncaptured = (each.amount for each in record.payments if not (each.captures or each.canceled_at))
        shipping = rounded(total(each.total for each in record.postage), record.currency)
        shipping_refunded = total(each.shipping for each in self.dossiers) + total(
            marks.shipping_in(refund.note) for payment in record.payments for refund in payment.refunds
        )
        adjustments = [each for line in record.items for each in line.adjustments]
        adjustments += [each for method in record.postage for each in method.adjustments]
        return Order(
            id=self.name,
            customer=customer.model_copy(update={"payment_methods": tuple(map(_method, record.payments))}),
            status="pending" if state == "items changed" else state,
            state=state,
            currency=record.currency,
            address=to_address(record.shipping_address),
            items=tuple(self._items()),
            transactions=tuple(self._transactions()),
            parcels=parcels,
            cases=to_cases(record, self.dossiers),
            placed_at=record.created_at,
            delivered_at=max(arrivals, default=None) if state == "delivered" else None,
            stated_total=rounded(record.total, record.currency),
            authorised=rounded(total(uncaptured), record.currency),
            discount=rounded(self._discount(), record.currency),
            tax=rounded(self._tax(), record.currency),
            shipping=shipping,
            shipping_refunded=shipping if state == "cancelled" else shipping_refunded,
            discount_codes=tuple(sorted({each.code for each in adjustments if each.code})),
        )

    @property
    def fulfillments(self) -> list[records.Fulfillment]:
        standing = (each for each in self.record.fulfillments if not each.canceled_at)
        return sorted(standing, key=lambda each: each.created_at)

    def open_case(self, reference: str) -> Dossier:
        case = next((each for each in self.dossiers if each.reference == reference), None)
        if case is None or case.stage == "completed":
            raise ShopRefused(sentences.NO_OPEN_RETURN.filled(order=self.name, reference=reference))
        return case

    def location_of(self, line_ids: Iterable[str]) -> str | None:
        """Goods go back to where they came from."""
        wanted = set(line_ids)
        fitting = (each for each in self.fulfillments if any(i.line_item_id in wanted for i in each.items))
        return next((each.location_id for each in fitting), None)

    def pick(self, item_ids: Sequence[str]) -> list[records.Line]:
        """A line for each item id or line id, among the units that no case has taken; sent ones first."""
        taken = self._units(lambda each: [] if each.kind == "replacement" else each.old)
        not_theirs, picked = self._not_theirs(), []
        for item_id in item_ids:
            free = [
                line
                for line in self.record.items
                if item_id in (line.id, line.item_id) and line.quantity > taken[line.id] + not_theirs[line.id]
            ]
            if not free:
                raise ShopRefused(
                    _("Order {order} has no such item left that is free for this.", order=self.name)
                )
            picked.append(max(free, key=lambda line: line.sent > taken[line.id]))
            taken[picked[-1].id] += 1
        return picked

    def pick_sent(self, item_ids: Sequence[str]) -> list[records.Line]:
        lines = self.pick(item_ids)
        taken = self._units(lambda each: [] if each.kind == "replacement" else each.old)
        taken.update(line.id for line in lines)
        if self.order.state == "cancelled" or any(taken[line.id] > line.sent for line in lines):
            raise ShopRefused(
                _("Medusa does not show that item of order {order} as shipped.", order=self.name)
            )
        return lines

    def pick_unpacked(self, item_ids: Sequence[str]) -> list[records.Line]:
        """Where the line that is named has left, a like one at the same price stands in for it."""
        not_theirs, picked = self._units(lambda each: each.new), list[records.Line]()
        for named in self.pick(item_ids):
            like = (
                line
                for line in (named, *self.record.items)
                if line.item_id == named.item_id
                and abs(line.unit_total - named.unit_total) < coin(self.record.currency)
                and line.unpacked > not_theirs[line.id] + picked.count(line)
            )
            if (line := next(like, None)) is None or self.order.state == "cancelled":
                raise ShopRefused(
                    _(
                        "Medusa shows that item of order {order} as packed, or as part of a case.",
                        order=self.name,
                    )
                )
            picked.append(line)
        return picked

    def worth(self, lines: Iterable[records.Line]) -> Decimal:
        """Rounded together with what went back before, so that the parts add up to Medusa's total."""
        gone = (units for each in self.dossiers if each.kind in ("return", "refund") for units in each.old)
        before, currency = (
            total(line.unit_total for line in lines_of(self.record, gone)),
            self.record.currency,
        )
        return rounded(before + total(line.unit_total for line in lines), currency) - rounded(
            before, currency
        )

    def list_price(self, line: records.Line) -> Decimal:
        if marks.LIST_PRICE in line.metadata:
            return Decimal(line.metadata[marks.LIST_PRICE])
        agreed = (
            each.list_price(line)
            for each in self.dossiers
            if any(units.item_id == line.id for units in each.new)
        )
        return max(line.unit_price, line.compare_at_unit_price, *agreed)

    def refunds_for(self, reference_or_action: str) -> list[Transfer]:
        return [
            Transfer(payment_method_id=payment.id, amount=refund.amount)
            for payment in self.record.payments
            for refund in payment.refunds
            if marks.is_for(refund.note, reference_or_action)
        ]

    def require_captured(self) -> None:
        if any(
            each.status in ("authorized", "partially_authorized") for each in self.record.payment_collections
        ):
            raise ShopRefused(
                _(
                    "The payment for order {order} is authorised but not captured, and Medusa would "
                    "drop the authorisation on this change. Capture the payment in Medusa first.",
                    order=self.name,
                )
            )

    @property
    def was_billed(self) -> bool:
        return any(each.balance < 0 for each in self.dossiers) or any(
            each.status in ("not_paid", "awaiting") for each in self.record.payment_collections
        )

    def require_nothing_owed(self) -> None:
        """After a swap for something dearer, a refund could pay back a difference that was never paid."""
        record = self.record
        promised = total(refund.amount for each in self.dossiers for refund in each.unpaid)
        owed = rounded(record.summary.pending_difference + promised, record.currency)
        rounding = (1 + len(self.dossiers)) * coin(record.currency)
        if self.was_billed and owed > rounding:
            raise ShopRefused(
                sentences.STILL_OWES.filled(
                    amount=formatted(owed, record.currency), order=self.name, shop="Medusa"
                )
            )

    def _units(self, of: Callable[[Dossier], list[records.Units]]) -> Counter[str]:
        return Counter(
            each.item_id for one in self.dossiers for each in of(one) for _ in range(each.quantity)
        )

    def _not_theirs(self) -> Counter[str]:
        """A replacement stands in for its original, and an exchange's new items wait for the old ones."""
        return self._units(
            lambda each: [] if each.kind == "exchange" and each.stage == "completed" else each.new
        )

    def _held(self) -> list[tuple[records.Line, int]]:
        """Each line, with how many of its units are among the order's items."""
        swapped = self._units(
            lambda each: each.old if each.kind == "exchange" and each.stage == "completed" else []
        )
        gone = swapped + self._not_theirs()
        counts = ((line, line.quantity - gone[line.id]) for line in self.record.items)
        return [(line, count) for line, count in counts if count > 0]

    def _items(self) -> Iterable[Item]:
        currency = self.record.currency
        for line, count in self._held():
            # As in `worth`, so that an item's price is what it refunds.
            for before, after in pairwise(rounded(line.unit_total * n, currency) for n in range(count + 1)):
                yield Item(
                    item_id=line.item_id,
                    product_id=line.product_id or line.id,
                    name=line.product_title or line.title,
                    options=options_of(line.variant.options),
                    price=after - before,
                    category=category_of(line.product.categories),
                    line_id=line.id,
                    list_price=rounded(self.list_price(line), currency),
                    tags=tags_of(line.product.tags),
                    ships=line.requires_shipping,
                    gift_card=line.is_giftcard,
                )

    def _discount(self) -> Decimal:
        """Medusa's own sums of discount and tax shrink as goods come back, while the items stay listed."""
        off = (
            count * (self.list_price(line) - line.unit_total / line.tax_factor)
            for line, count in self._held()
        )
        return max(total(off), ZERO) + total(each.discount_subtotal for each in self.record.postage)

    def _tax(self) -> Decimal:
        on_goods = (
            count * line.unit_total * line.tax_rate / (1 + line.tax_rate) for line, count in self._held()
        )
        return total(on_goods) + total(each.tax_total for each in self.record.postage)

    def _cancellation(self) -> list[str]:
        return str(self.record.metadata.get(marks.CANCELLATION, "")).split()

    def _state(self) -> OrderState:
        if self.record.status == "canceled" or any(map(self.refunds_for, self._cancellation()[:1])):
            return "cancelled"
        added = self._units(lambda each: each.new)
        ordered = [line for line in self.record.items if line.quantity > added[line.id]]
        lines = [line for line in ordered if line.requires_shipping]
        if not lines and any(line.sent for line in ordered):
            return "partly delivered" if any(line.sent < line.quantity for line in ordered) else "delivered"
        if any(line.detail.delivered_quantity for line in lines):
            waiting = any(line.detail.delivered_quantity < line.quantity for line in lines)
            return "partly delivered" if waiting else "delivered"
        if any(line.detail.shipped_quantity for line in lines):
            return "processed"
        if any(line.detail.fulfilled_quantity for line in lines):
            return "packed"
        return "items changed" if any(marks.ACTION in line.metadata for line in ordered) else "pending"

    def _transactions(self) -> Iterable[Transaction]:
        """From the payments themselves: the order's own list shows a refund that the provider declined."""
        cancellation = self._cancellation() if self.record.status == "canceled" else []
        for payment in self.record.payments:
            for kind, rows in (("payment", payment.captures), ("refund", payment.refunds)):
                for row in sorted(rows, key=lambda row: row.created_at):
                    is_ours = marks.is_ours(row.note) or (bool(cancellation) and row.id not in cancellation)
                    yield Transaction(
                        kind=kind,
                        payment_method_id=payment.id,
                        amount=rounded(row.amount, self.record.currency),
                        at=row.created_at,
                        status="manual" if kind == "refund" and payment.is_manual else "settled",
                        by_card=kind == "refund" and is_ours,
                    )

    def _parcel(self, fulfillment: records.Fulfillment) -> Parcel:
        item_ids: list[str] = []
        for line in (line for line in self.record.items if line.requires_shipping):
            # A kit is packed as its parts, so a line can have several rows, and more pieces than units.
            if pieces := [each.quantity for each in fulfillment.items if each.line_item_id == line.id]:
                item_ids += [line.item_id] * min(*pieces, line.detail.fulfilled_quantity)
        links = (each.tracking_url for each in fulfillment.labels)  # the admin writes "#" for none
        return Parcel(
            tracking_numbers=tuple(
                each.tracking_number for each in fulfillment.labels if each.tracking_number
            ),
            item_ids=tuple(item_ids),
            status="delivered" if fulfillment.delivered_at else "shipped",
            carrier=fulfillment.carrier,
            shipped_at=fulfillment.shipped_at,
            delivered_at=fulfillment.delivered_at,
            tracking_url=next((link for link in links if link.startswith(("https://", "http://"))), None),
        )


def _method(payment: records.Payment) -> PaymentMethod:
    if payment.is_manual:
        return PaymentMethod(id=payment.id, source="manual_payment", manual=True)
    provider = payment.provider
    return PaymentMethod(id=payment.id, source=provider, brand=None if provider == "paypal" else provider)
