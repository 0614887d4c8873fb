"""Opening and completing a return or an exchange."""

from tools.model.shop import ShopRefused
from tools.operations.complete_return import CompleteReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.return_items import ReturnItems
from tools.shops import sentences
from tools.shops.builtin.cases import difference_details, transfer_records
from tools.shops.builtin.swaps import write_swap
from tools.shops.builtin.writes.base import SHIPPED, OrderWrite, writes
from tools.values.text import _, joined


@writes.handles(ReturnItems)
class Return(OrderWrite[ReturnItems]):
    def edit(self, change: ReturnItems) -> str:
        self._require_state(SHIPPED)
        self._add_case(self._refund_case("return", change, change.reason))
        returned = (
            item_id for case in self.cases if case["kind"] == "return" for item_id in case["item_ids"]
        )
        self.record["return_items"] = sorted(returned)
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
        new_items = self._new_items(change)
        self._require_cover(change.payment_method_id, change.difference)
        money = difference_details(change.payment_method_id, change.difference)
        self._add_case(self._case("exchange", change, new_items=new_items, **money))
        self.record["exchange_items"] = sorted(change.item_ids)
        self.record["exchange_new_items"] = sorted(change.new_item_ids)
        self.record["exchange_payment_method_id"] = change.payment_method_id
        self.record["exchange_price_difference"] = float(change.difference)
        self._update_status()
        return sentences.opened("exchange", self.reference, self.order, change.item_ids)


@writes.handles(CompleteReturn)
class Completion(OrderWrite[CompleteReturn]):
    def edit(self, change: CompleteReturn) -> str:
        case = next((case for case in self.order.cases if case.reference == change.reference), None)
        if case is None or not case.is_open:
            raise ShopRefused(
                sentences.NO_OPEN_RETURN.filled(order=self.order.id, reference=change.reference)
            )
        record = self.cases[self.order.cases.index(case)]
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
