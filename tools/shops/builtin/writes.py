"""Carries out a change. The guards here hold whatever the rules allow and whoever made the change."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import assert_never

from tools.model.changes import Change, ItemsChange, ItemsRefund, Swap
from tools.model.orders import GIFT_CREDIT, STORE_CREDIT, CaseKind, RefundStatus, Transfer
from tools.model.shop import Receipt, ShopRefused
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.operations.change_order_address import ChangeOrderAddress
from tools.operations.change_order_items import ChangeOrderItems
from tools.operations.change_order_payment import ChangeOrderPayment
from tools.operations.complete_return import CompleteReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.refund_items import RefundItems
from tools.operations.replace_items import ReplaceItems
from tools.operations.return_items import ReturnItems
from tools.rules.eligibility import check_undisputed
from tools.rules.ledger import held_by_method, pick_items, refund_value, refundable, shipping_left
from tools.shops.builtin.cases import case_record, difference_details, transfer_records
from tools.shops.builtin.records import SOURCES_WITH_BALANCE, Json
from tools.shops.builtin.swaps import price_swap, write_swap
from tools.shops.builtin.tables import StoredOrder, Tables
from tools.values.money import formatted, rounded, total
from tools.values.result import Refusal
from tools.values.text import all_of
from tools.values.wording import counted

_UNSHIPPED = ("pending", "items changed")
_SHIPPED = ("processed", "partly delivered", "delivered")


def carry_out(tables: Tables, change: Change, now: datetime) -> Receipt:
    """Must run in a write transaction, which a refusal rolls back."""
    reference = f"CHG-{tables.count('receipts') + 1:04}"
    if isinstance(change, ChangeCustomerAddress):
        user = tables.user(change.customer_id)
        if user is None:
            raise ShopRefused("The shop has no such customer.")
        tables.save_user(user | {"address": change.address.model_dump()})
        return Receipt(reference=reference, summary="The customer's address is changed.")

    stored = tables.stored_order(change.order_id)
    if stored is None:
        raise ShopRefused(f"There is no order {change.order_id}.")
    write = _OrderWrite(tables, stored, now, reference)
    try:
        match change:
            case ReturnItems():
                summary = write.open_return(change)
            case ExchangeItems():
                summary = write.open_exchange(change)
            case CompleteReturn():
                summary = write.complete(change)
            case CancelOrder():
                summary = write.cancel(change)
            case ChangeOrderItems():
                summary = write.change_items(change)
            case ChangeOrderPayment():
                summary = write.change_payment(change)
            case ChangeOrderAddress():
                summary = write.change_address(change)
            case ReplaceItems():
                summary = write.replace(change)
            case RefundItems():
                summary = write.refund(change)
            case _:
                assert_never(change)
    except Refusal as refusal:
        raise ShopRefused(refusal.reason) from None
    tables.save_order(stored)
    return Receipt(
        reference=write.reference,
        summary=summary,
        refund=write.refund_status,
        unfinished=write.refund_status == "manual",
    )


class _OrderWrite:
    """Edits one order's records. `order` stays as it was before. Each operation returns its summary."""

    def __init__(self, tables: Tables, stored: StoredOrder, now: datetime, reference: str) -> None:
        self.tables = tables
        self.order, self.record, self.cases, self.user = (
            stored.order,
            stored.record,
            stored.cases,
            stored.user,
        )
        self.now = now.isoformat(timespec="seconds")
        self.reference = reference
        self.refund_status: RefundStatus | None = None

    def open_return(self, change: ReturnItems) -> str:
        self._require_state(_SHIPPED)
        self._add_case(self._refund_case("return", change, change.reason))
        returned = (
            item_id for case in self.cases if case["kind"] == "return" for item_id in case["item_ids"]
        )
        self.record["return_items"] = sorted(returned)
        self.record["return_payment_method_id"] = change.refunds[0].payment_method_id
        self._update_status()
        due = "due" if self._by_hand(change.refunds) else "refunded"
        return (
            f"Return {self.reference} is open for {self._named(change.item_ids)} from order {self.order.id}. "
            f"{self._sum(change.refunds)} is {due} when it is completed."
        )

    def open_exchange(self, change: ExchangeItems) -> str:
        self._require_state(_SHIPPED)
        new_items = self._new_items(change)
        self._require_cover(change.payment_method_id, change.difference)
        money = difference_details(change.payment_method_id, change.difference)
        self._add_case(self._case("exchange", change, new_items=new_items, **money))
        self.record["exchange_items"] = sorted(change.item_ids)
        self.record["exchange_new_items"] = sorted(change.new_item_ids)
        self.record["exchange_payment_method_id"] = change.payment_method_id
        self.record["exchange_price_difference"] = float(change.difference)
        self._update_status()
        items = self._named(change.item_ids)
        return f"Exchange {self.reference} is open for {items} from order {self.order.id}."

    def complete(self, change: CompleteReturn) -> str:
        case = next((case for case in self.order.cases if case.reference == change.reference), None)
        if case is None or not case.is_open:
            raise ShopRefused(f"Order {self.order.id} has no open return {change.reference}.")
        record = self.cases[self.order.cases.index(case)]
        record.update(stage="completed", completed_at=self.now)
        if case.refunds:
            record["refunds"] = transfer_records(case.refunds)
        if change.restock and case.kind != "refund":
            self._move_stock(case.item_ids, 1)
        self._move_stock(case.new_item_ids, -1)
        self.reference = case.reference
        summary = f"{case.kind.capitalize()} {case.reference} is completed."
        if case.kind == "exchange":
            write_swap(self.record, self.order, case.units, record["new_items"])
            summary += " The new items are released for shipping."
        if case.charge:
            self._charge(case.charge)
            summary += f" {self._sum([case.charge])} is charged."
        if case.refunds:
            summary += f" {self._pay_back(case.refunds)}."
        self._update_status()
        return summary

    def cancel(self, change: CancelOrder) -> str:
        self._require_state(_UNSHIPPED)
        self._require_back_to_origin(change.refunds)
        self.record.update(status="cancelled", cancel_reason=change.reason)
        self._move_stock([item.item_id for item in self.order.items], 1)
        return f"Order {self.order.id} is cancelled and {self._pay_back(change.refunds)}."

    def change_items(self, change: ChangeOrderItems) -> str:
        self._require_state(_UNSHIPPED)
        write_swap(self.record, self.order, change.units, self._new_items(change))
        self._move_stock(change.item_ids, 1)
        self._move_stock(change.new_item_ids, -1)
        transfer = Transfer(payment_method_id=change.payment_method_id, amount=abs(change.difference))
        self.record["status"] = "pending (item modified)"
        summary = f"The items of order {self.order.id} are changed."
        if change.difference > 0:
            self._charge(transfer)
            return f"{summary} {self._sum([transfer])} is charged."
        refunded = self._pay_back([transfer])
        return f"{summary} {refunded}." if change.difference else summary

    def change_payment(self, change: ChangeOrderPayment) -> str:
        self._require_state(_UNSHIPPED)
        self._require_all_money([change.charge])
        self._require_back_to_origin(change.refunds)
        self._charge(change.charge)
        return f"Order {self.order.id} is now paid with the new method, and {self._pay_back(change.refunds)}."

    def change_address(self, change: ChangeOrderAddress) -> str:
        if not any(case.awaits_shipping for case in self.order.cases):
            self._require_state((*_UNSHIPPED, "processed"))  # a shop whose carrier re-routes may allow it
        self.record["address"] = change.address.model_dump()
        return f"The delivery address of order {self.order.id} is changed."

    def replace(self, change: ReplaceItems) -> str:
        self._require_state(_SHIPPED)
        check_undisputed(self.order)
        price_swap(
            self.tables, self.order, pick_items(self.order, change.units), change.item_ids
        )  # in stock?
        self._move_stock(change.item_ids, -1)
        self._add_claim(self._case("replacement", change, reason=change.reason))
        return f"Replacement {self.reference} of {self._named(change.item_ids)} is released for shipping."

    def refund(self, change: RefundItems) -> str:
        self._require_state(_SHIPPED)
        self._add_claim(self._refund_case("refund", change, change.reason))
        refunded, items = self._pay_back(change.refunds), self._named(change.item_ids)
        if self.refund_status == "manual":
            return f"For {items} from order {self.order.id}, as {self.reference}: {refunded}."
        return f"{refunded} for {items} from order {self.order.id}, as {self.reference}."

    def _require_state(self, states: Sequence[str]) -> None:
        if self.order.state not in states:
            raise ShopRefused(
                f"The shop cannot do that to order {self.order.id}, which is {self.order.status}."
            )

    def _case(self, kind: CaseKind, change: ItemsChange, **details: object) -> Json:
        lines = [item.line_id for item in pick_items(self.order, change.units)]
        return case_record(self.order, kind, change.item_ids, line_ids=lines, **details)

    def _refund_case(self, kind: CaseKind, change: ItemsRefund, reason: str | None) -> Json:
        for refund in change.refunds:
            self._require_destination(refund)
        amount = total(refund.amount for refund in change.refunds)
        items = pick_items(self.order, change.units)
        most = refund_value(self.order, items, quote=total(item.price for item in items))
        if amount > min(most + min(change.shipping, shipping_left(self.order)), refundable(self.order)):
            raise ShopRefused(
                f"That would refund more than was paid for those items of order {self.order.id}."
            )
        refunds = transfer_records(change.refunds)
        return self._case(kind, change, refunds=refunds, shipping=float(change.shipping), reason=reason)

    def _require_all_money(self, transfers: Sequence[Transfer]) -> None:
        if total(transfer.amount for transfer in transfers) != refundable(self.order):
            raise ShopRefused(f"The amount is not what has been paid for order {self.order.id}.")

    def _require_back_to_origin(self, refunds: Sequence[Transfer]) -> None:
        self._require_all_money(refunds)
        held = held_by_method(self.order)
        if any(refund.amount > held.get(refund.payment_method_id, 0) for refund in refunds):
            raise ShopRefused(f"Order {self.order.id} is no longer paid in the way that was agreed.")

    def _require_method(self, method_id: str) -> None:
        paid_with = {row.payment_method_id for row in self.order.transactions if row.kind == "payment"}
        if method_id not in paid_with and self.order.customer.payment_method(method_id) is None:
            raise ShopRefused("That is not one of the customer's payment methods.")

    def _require_destination(self, refund: Transfer) -> None:
        if refund.payment_method_id not in (STORE_CREDIT, GIFT_CREDIT):
            self._require_method(refund.payment_method_id)

    def _require_cover(self, method_id: str, amount: Decimal) -> None:
        self._require_method(method_id)
        method = self.order.customer.payment_method(method_id)
        if method and method.balance is not None and method.balance < amount:
            raise ShopRefused(f"The {method.label} does not cover {formatted(amount, self.order.currency)}.")

    def _new_items(self, change: Swap) -> list[Json]:
        olds = pick_items(self.order, change.units)
        difference, records = price_swap(self.tables, self.order, olds, change.new_item_ids)
        if change.difference != difference:
            raise ShopRefused("The price difference is no longer the one that was agreed.")
        return records

    def _move_stock(self, item_ids: Sequence[str], units: int) -> None:
        for item_id in item_ids:
            self.tables.add_stock(item_id, units)

    def _charge(self, charge: Transfer) -> None:
        self._require_cover(charge.payment_method_id, charge.amount)
        self._book("payment", charge, -charge.amount)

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
        clauses = [f"{self._sum(paid)} is refunded"] if paid or not refunds else []
        if by_hand := self._by_hand(refunds):
            clauses.append(f"{self._sum(by_hand)} is recorded; pay it by hand")
        return " and ".join(clauses)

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
        if still_open := [case for case in self.cases if case["stage"] != "completed"]:
            self.record["status"] = (
                "exchange requested" if still_open[-1]["kind"] == "exchange" else "return requested"
            )
        else:
            gone = sum(len(case["item_ids"]) for case in self.cases if case["kind"] in ("return", "refund"))
            self.record["status"] = "returned" if gone == len(self.order.items) else "delivered"

    def _named(self, item_ids: Sequence[str]) -> str:
        return all_of(counted(self.order.names(item_ids)))

    def _sum(self, transfers: Sequence[Transfer]) -> str:
        return formatted(total(transfer.amount for transfer in transfers), self.order.currency)
