"""What all changes share. The guards here hold whatever the rules allow and whoever made the change."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Protocol, TypeVar

from tools.model.changes import (
    Change,
    ItemsChange,
    ItemsRefund,
    Movement,
    OrderChange,
    Swap,
    paid_back,
)
from tools.model.orders import GIFT_CREDIT, STORE_CREDIT, CaseKind, RefundStatus, Transfer
from tools.model.shop import Receipt, ShopRefused
from tools.rules.eligibility import check_undisputed
from tools.rules.ledger import held_by_method, pick_items, refund_value, refundable, shipping_left
from tools.shops import sentences
from tools.shops.builtin.cases import case_record, transfer_records
from tools.shops.builtin.records import SOURCES_WITH_BALANCE, Json
from tools.shops.builtin.swaps import price_swap
from tools.shops.builtin.tables import Tables
from tools.shops.writes import Write, Writes
from tools.values.money import formatted, rounded, total
from tools.values.result import Refusal
from tools.values.statuses import status_text
from tools.values.text import Text, _, all_of

UNSHIPPED = ("pending", "items changed")
SHIPPED = ("processed", "partly delivered", "delivered")


C = TypeVar("C", bound=Change)
D = TypeVar("D", bound=OrderChange)

writes = Writes(__package__)


class Journal(Protocol):
    async def once(
        self, action_id: str, kind: str, work: Callable[[Tables, datetime, str], Receipt]
    ) -> Receipt: ...

    async def find_receipt(self, action_id: str) -> Receipt | None: ...


class BuiltinWrite(Write[Journal, C]):
    @abstractmethod
    def carry_out(self, tables: Tables, now: datetime, reference: str) -> Receipt:
        """Runs in a write transaction, which a refusal rolls back."""

    async def apply(self) -> Receipt:
        return await self.shop.once(self.action_id, self.change.kind, self.carry_out)

    async def find_receipt(self) -> Receipt | None:
        return await self.shop.find_receipt(self.action_id)

    def _user(self, tables: Tables, customer_id: str) -> Json:
        if (user := tables.user(customer_id)) is None:
            raise ShopRefused(_("The shop has no such customer."))
        return user


class OrderWrite(BuiltinWrite[D]):
    refund_status: RefundStatus | None = None
    movements: tuple[Movement, ...] = ()

    @abstractmethod
    def edit(self, change: D) -> str:
        """Edits the order's records, and returns the summary. `self.order` stays as it was before."""

    def carry_out(self, tables: Tables, now: datetime, reference: str) -> Receipt:
        if (stored := tables.stored_order(self.change.order_id)) is None:
            raise ShopRefused(sentences.NO_ORDER.filled(order=self.change.order_id))
        self.tables, self.now, self.reference = tables, now.isoformat(timespec="seconds"), reference
        self.order, self.record, self.cases, self.user = (
            stored.order,
            stored.record,
            stored.cases,
            stored.user,
        )
        try:
            summary = self.edit(self.change)
        except Refusal as refusal:
            raise ShopRefused(refusal.reason) from None
        tables.save_order(stored)
        status = self.refund_status
        return Receipt(
            reference=self.reference,
            summary=summary,
            refund=status,
            unfinished=status == "manual",
            movements=self.movements,
        )

    def _require_state(self, states: Sequence[str]) -> None:
        if self.order.state not in states:
            raise ShopRefused(
                _(
                    "The shop cannot do that to order {order}, which is {status}.",
                    order=self.order.id,
                    status=status_text(self.order.status),
                )
            )

    def _case(self, kind: CaseKind, change: ItemsChange, **details: object) -> Json:
        lines = [item.line_id for item in pick_items(self.order, change.units)]
        return case_record(self.order, kind, change.item_ids, self.cases, line_ids=lines, **details)

    def _refund_case(self, kind: CaseKind, change: ItemsRefund, reason: str | None) -> Json:
        for refund in change.refunds:
            self._require_destination(refund)
        amount = total(refund.amount for refund in change.refunds)
        items = pick_items(self.order, change.units)
        most = refund_value(self.order, items, quote=total(item.price for item in items))
        if amount > min(most + min(change.shipping, shipping_left(self.order)), refundable(self.order)):
            raise ShopRefused(
                _(
                    "That would refund more than was paid for those items of order {order}.",
                    order=self.order.id,
                )
            )
        refunds = transfer_records(change.refunds)
        return self._case(kind, change, refunds=refunds, shipping=float(change.shipping), reason=reason)

    def _require_all_money(self, transfers: Sequence[Transfer]) -> None:
        if total(transfer.amount for transfer in transfers) != refundable(self.order):
            raise ShopRefused(sentences.NOT_WHAT_WAS_PAID.filled(order=self.order.id))

    def _require_back_to_origin(self, refunds: Sequence[Transfer]) -> None:
        self._require_all_money(refunds)
        held = held_by_method(self.order)
        if any(refund.amount > held.get(refund.payment_method_id, 0) for refund in refunds):
            raise ShopRefused(
                _("Order {order} is no longer paid in the way that was agreed.", order=self.order.id)
            )

    def _require_method(self, method_id: str) -> None:
        paid_with = {row.payment_method_id for row in self.order.transactions if row.kind == "payment"}
        if method_id not in paid_with and self.order.customer.payment_method(method_id) is None:
            raise ShopRefused(_("That is not one of the customer's payment methods."))

    def _require_destination(self, refund: Transfer) -> None:
        if refund.payment_method_id not in (STORE_CREDIT, GIFT_CREDIT):
            self._require_method(refund.payment_method_id)

    def _require_cover(self, method_id: str, amount: Decimal) -> None:
        self._require_method(method_id)
        method = self.order.customer.payment_method(method_id)
        if method and method.balance is not None and method.balance < amount:
            raise ShopRefused(
                _(
                    "The {method} does not cover {amount}.",
                    method=method.label,
                    amount=formatted(amount, self.order.currency),
                )
            )

    def _new_items(self, change: Swap) -> list[Json]:
        olds = pick_items(self.order, change.units)
        difference, records = price_swap(self.tables, self.order, olds, change.new_item_ids)
        if change.difference != difference:
            raise ShopRefused(sentences.OTHER_DIFFERENCE)
        return records

    def _move_stock(self, item_ids: Sequence[str], units: int) -> None:
        for item_id in item_ids:
            self.tables.add_stock(item_id, units)

    def _charge(self, charge: Transfer) -> Text:
        self._require_cover(charge.payment_method_id, charge.amount)
        self._book("payment", charge, -charge.amount)
        self.movements += (Movement(kind="charged", amount=charge.amount),)
        return _("{amount} is charged.", amount=self._sum([charge]))

    def _by_hand(self, refunds: Sequence[Transfer]) -> list[Transfer]:
        return [
            each for each in refunds if each.amount and self.order.customer.is_manual(each.payment_method_id)
        ]

    def _pay_back(self, refunds: Sequence[Transfer]) -> str:
        """Returns the clause that says what became of the money."""
        if any(refund.amount for refund in refunds):
            check_undisputed(self.order)
            self.refund_status = "manual" if self._by_hand(refunds) else "settled"
        for refund in refunds:
            self._require_destination(refund)
            if refund.payment_method_id == STORE_CREDIT:
                account = {"source": "store_credit", "id": STORE_CREDIT, "balance": 0}
                self.user.setdefault("payment_methods", {}).setdefault(STORE_CREDIT, account)
            self._book("refund", refund, refund.amount)
        paid = [each for each in refunds if each not in self._by_hand(refunds)]
        self.movements += paid_back(paid, "settled" if self._by_hand(refunds) else None)
        self.movements += paid_back(self._by_hand(refunds))
        clauses = [_("{amount} is refunded", amount=self._sum(paid))] if paid or not refunds else []
        if by_hand := self._by_hand(refunds):
            clauses.append(_("{amount} is recorded; pay it by hand", amount=self._sum(by_hand)))
        return all_of(clauses)

    def _book(self, kind: str, transfer: Transfer, balance_change: Decimal) -> None:
        date_field = "at" if self.order.placed_at else "booked_at"
        (row,) = transfer_records([transfer])
        if kind == "refund" and self.order.placed_at:
            row["by_card"] = True
        if kind == "refund" and self._by_hand([transfer]):
            row["status"] = "manual"
        self.record["payment_history"].append({"transaction_type": kind, **row, date_field: self.now})
        method = self.user.get("payment_methods", {}).get(transfer.payment_method_id)
        if method and method["source"] in SOURCES_WITH_BALANCE:
            balance = rounded(Decimal(str(method.get("balance") or 0)), self.order.currency)
            method["balance"] = float(balance + balance_change)

    def _add_case(self, case: Json) -> None:
        self.cases.append(case | {"opened_at": self.now, "opened_by_card": True})
        self.reference = case["reference"]

    def _add_claim(self, case: Json) -> None:
        self._add_case(case | {"stage": "completed", "completed_at": self.now})

    def _update_status(self) -> None:
        if self.order.state != "delivered":
            return  # "processed" must stay: it says that more is on its way
        cases = [case for case in self.cases if case["stage"] != "cancelled"]
        if still_open := [case for case in cases if case["stage"] != "completed"]:
            self.record["status"] = (
                "exchange requested" if still_open[-1]["kind"] == "exchange" else "return requested"
            )
        else:
            gone = sum(len(case["item_ids"]) for case in cases if case["kind"] in ("return", "refund"))
            self.record["status"] = "returned" if gone == len(self.order.items) else "delivered"

    def _sum(self, transfers: Sequence[Transfer]) -> str:
        return formatted(total(transfer.amount for transfer in transfers), self.order.currency)
