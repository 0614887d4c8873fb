"""Opening, completing and calling off a return or an exchange."""

from collections.abc import Sequence

from tools.model.orders import Case, Label, Order
from tools.model.shop import ShopRefused
from tools.operations.cancel_return import CancelReturn
from tools.operations.complete_return import CompleteReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.return_items import ReturnItems
from tools.rules.ledger import pick_items
from tools.shops import sentences
from tools.shops.builtin.cases import difference_details, transfer_records
from tools.shops.builtin.records import Json
from tools.shops.builtin.swaps import at_no_charge, price_swap, write_swap
from tools.shops.builtin.tables import Tables
from tools.shops.builtin.writes.base import SHIPPED, OrderWrite, writes
from tools.values.text import _, joined

_STATUS_FIELDS = {
    "return": ("return_items", "return_payment_method_id"),
    "exchange": (
        "exchange_items",
        "exchange_new_items",
        "exchange_payment_method_id",
        "exchange_price_difference",
    ),
}


def _returned(cases: Sequence[Json]) -> list[str]:
    returns = [case for case in cases if case["kind"] == "return" and case["stage"] != "cancelled"]
    return sorted(item_id for case in returns for item_id in case["item_ids"])


def _open_case(order: Order, records: Sequence[Json], reference: str) -> tuple[Case, Json]:
    case = next((case for case in order.cases if case.reference == reference), None)
    if case is None or not case.is_open:
        raise ShopRefused(sentences.NO_OPEN_RETURN.filled(order=order.id, reference=reference))
    return case, next(record for record in records if record["reference"] == reference)


def keep_label(tables: Tables, order_id: str, reference: str, label: Label) -> None:
    if (stored := tables.stored_order(order_id)) is None:
        raise ShopRefused(sentences.NO_ORDER.filled(order=order_id))
    _open_case(stored.order, stored.cases, reference)[1]["label"] = label.model_dump()
    tables.save_order(stored)


@writes.handles(ReturnItems)
class Return(OrderWrite[ReturnItems]):
    def edit(self, change: ReturnItems) -> str:
        self._require_state(SHIPPED)
        fee = {"fee": float(change.fee)} if change.fee else {}
        self._add_case(self._refund_case("return", change, change.reason) | fee)
        self.record["return_items"] = _returned(self.cases)
        self.record["return_payment_method_id"] = change.refunds[0].payment_method_id
        self._update_status()
        due = (
            _("{amount} is due when it is completed.")
            if self._by_hand(change.refunds)
            else sentences.REFUNDED_LATER
        )
        opened = sentences.opened("return", self.reference, self.order, change.item_ids)
        return joined([opened, due.filled(amount=self._sum(change.refunds))])


@writes.handles(ExchangeItems)
class Exchange(OrderWrite[ExchangeItems]):
    def edit(self, change: ExchangeItems) -> str:
        self._require_state(SHIPPED)
        olds = pick_items(self.order, change.units)
        difference, new_items = price_swap(
            self.tables, self.order, olds, change.new_item_ids, any_product=True
        )
        if change.difference + change.waived != difference or (change.waived and change.difference):
            raise ShopRefused(sentences.OTHER_DIFFERENCE)
        if change.waived:
            new_items = at_no_charge(new_items, olds, self.order.currency)
        is_alike = all(old.product_id == new["product_id"] for old, new in zip(olds, new_items, strict=True))
        names = [] if is_alike else [old.name for old in olds]
        self._require_cover(change.payment_method_id, change.difference)
        money = difference_details(change.payment_method_id, change.difference)
        self._add_case(self._case("exchange", change, new_items=new_items, item_names=names, **money))
        self.record["exchange_items"] = sorted(change.item_ids)
        self.record["exchange_new_items"] = sorted(change.new_item_ids)
        self.record["exchange_payment_method_id"] = change.payment_method_id
        self.record["exchange_price_difference"] = float(change.difference)
        self._update_status()
        return sentences.opened("exchange", self.reference, self.order, change.item_ids)


@writes.handles(CancelReturn)
class CallingOff(OrderWrite[CancelReturn]):
    def edit(self, change: CancelReturn) -> str:
        case, record = _open_case(self.order, self.cases, change.reference)
        if case.stage == "received" or case.kind not in ("return", "exchange"):
            raise ShopRefused(_("{reference} can no longer be called off.", reference=case.reference))
        record["stage"] = "cancelled"  # it stays, so that its reference is never given out again
        self.reference = case.reference
        if case.kind == "return" and (returned := _returned(self.cases)):
            self.record["return_items"] = returned
        else:
            for name in _STATUS_FIELDS[case.kind]:
                self.record.pop(name, None)
        self._update_status()
        return sentences.CALLED_OFF.filled(case=sentences.case_title(case.kind, case.reference))


@writes.handles(CompleteReturn)
class Completion(OrderWrite[CompleteReturn]):
    def edit(self, change: CompleteReturn) -> str:
        case, record = _open_case(self.order, self.cases, change.reference)
        record.update(stage="completed", completed_at=self.now)
        if case.refunds:
            record["refunds"] = transfer_records(case.refunds)
        if change.restock and case.kind != "refund":
            self._move_stock(case.item_ids, 1)
        self._move_stock(case.new_item_ids, -1)
        self.reference = case.reference
        said = [sentences.COMPLETED.filled(case=sentences.case_title(case.kind, case.reference))]
        if case.kind == "exchange":
            write_swap(self.record, self.order, case.units, record["new_items"])
            said.append(sentences.NEW_ITEMS_RELEASED)
        if case.charge:
            said.append(self._charge(case.charge))
        if case.refunds:
            said.append(_("{refunded}.", refunded=self._pay_back(case.refunds)))
        self._update_status()
        return joined(said)
