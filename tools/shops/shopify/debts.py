"""What the shop still owes on a return or a refund: what was due, less what has gone back since."""

from collections.abc import Sequence
from decimal import Decimal

from tools.model.orders import Item
from tools.shops.shopify.marks import Entry
from tools.shops.shopify.payments import attempts, is_by_card, paid_back, received
from tools.shops.shopify.records import OrderRecord, Refund, Return
from tools.shops.shopify.units import Units
from tools.values.money import ZERO, total


class Debts:
    def __init__(self, record: OrderRecord, units: Units) -> None:
        self._record, self._units = record, units
        # Someone who pays a debt in Shopify's admin refunds an amount, and names no goods.
        self._by_amount = {
            each: self._paid([each])
            for each in record.refunds
            if not (each.return_id or each.removes_lines or each.refund_shipping_lines)
            and each not in units.refunded
            and not is_by_card(record, each)
        }

    def retries(self, reference: str) -> list[Refund]:
        marks = {mark for mark, entry in self._record.entries.items() if entry.case == reference}
        return [each for each in self._record.refunds if each.mark in marks]

    def of_refund(self, refund: Refund, reference: str) -> Decimal:
        return self._left(self._tried([refund]), [refund], reference)

    def of_return(self, found: Return, olds: Sequence[Item], balance: Decimal) -> Decimal:
        """`balance` is Shopify's figure for what is not processed yet: below zero, a refund."""
        record = self._record
        refunds = record.refunds_of(found)
        tried, worth = self._tried(refunds), total(old.price for old in olds)
        promised = self._promised(found, record.entries.get(found.mark or ""), olds)
        if found.name in record.gift_cards:
            return ZERO
        if not found.is_processed:
            due = tried + max(-balance, ZERO) if promised is None else promised
            return ZERO if found.status == "CLOSED" else max(due - self._paid(refunds), ZERO)
        if found.exchange_line_items:
            news = [item for line in self._units.brought_by(found) for item in self._units.items(line)]
            worth = min(worth - total(new.price for new in news), -record.total_outstanding_set)
        # Whoever paid less than the goods cost meant to, as with a restocking fee. Nothing at all is a lapse.
        return self._left(tried or (worth if promised is None else promised), refunds, found.name)

    def _promised(self, found: Return, entry: Entry | None, olds: Sequence[Item]) -> Decimal | None:
        """None if no card opened it, or its lines were changed in Shopify since."""
        if entry is None or entry.refund is None or entry.paid is None or len(entry.line_ids) != len(olds):
            return None
        if found.exchange_line_items:
            return entry.refund
        worth = total(old.price for old in olds) + entry.shipping + entry.duties - entry.fee
        return max(entry.refund, min(worth, entry.refund + received(self._record) - entry.paid))

    def _left(self, due: Decimal, refunds: Sequence[Refund], reference: str) -> Decimal:
        owed = max(due - self._paid([*refunds, *self.retries(reference)]), ZERO)
        since = self._record.refunds.index(refunds[0]) if refunds else 0
        for later in self._record.refunds[since:]:
            if share := min(self._by_amount.get(later, ZERO), owed):
                self._by_amount[later] -= share
                owed -= share
        return owed

    def _tried(self, refunds: Sequence[Refund]) -> Decimal:
        return total(row.amount for row in attempts(self._record, refunds))

    def _paid(self, refunds: Sequence[Refund]) -> Decimal:
        return total(each.amount for each in paid_back(self._record, refunds))
