"""Opening and completing a return or an exchange."""

from typing import Any

from tools.model.orders import Transfer
from tools.model.shop import ShopRefused
from tools.operations.complete_return import CompleteReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.return_items import ReturnItems
from tools.shops import sentences
from tools.shops.medusa import marks, records
from tools.shops.medusa.cases import Dossier
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.writes.base import CaseWrite, OrderWrite, agreed, new_rows, rows, writes
from tools.values.money import formatted, total
from tools.values.text import _, joined


@writes.handles(ReturnItems)
class Return(CaseWrite[ReturnItems]):
    async def begin(self, change: ReturnItems) -> None:
        lines = self._pick_refunded(change)
        location = self._sale.location_of(line.id for line in lines)
        async with self._drafts.building():
            path = await self._open_draft(
                "return", agreed(change.refunds, change.shipping), location_id=location
            )
            await self.shop.api.post(f"{path}/request-items", items=rows(lines, internal_note=change.reason))
            await self.shop.api.post(f"{path}/request")

    def opened(self, sale: Sale, case: Dossier) -> Outcome:
        due = sentences.REFUNDED_LATER
        if any(sale.order.customer.is_manual(each.payment_method_id) for each in case.paid + case.unpaid):
            due = _("{amount} is to pay by hand when it is completed.")
        opened = sentences.opened("return", case.reference, sale.order, self.change.item_ids)
        return Outcome(
            case.reference, joined([opened, due.filled(amount=formatted(case.balance, sale.record.currency))])
        )


@writes.handles(ExchangeItems)
class Exchange(CaseWrite[ExchangeItems]):
    async def begin(self, change: ExchangeItems) -> None:
        lines, units = self._sale.pick_sent(change.units), await self._price(change)
        location = self._sale.location_of(line.id for line in lines)
        terms: dict[str, Any] = {marks.LIST_PRICES: {unit.variant_id: str(unit.list_price) for unit in units}}
        if change.difference <= 0:
            terms |= agreed(
                [Transfer(payment_method_id=change.payment_method_id, amount=abs(change.difference))]
            )
        new = new_rows((unit.variant_id, unit.unit_price) for unit in units)
        async with self._drafts.building():
            path = await self._open_draft("exchange", terms)
            await self.shop.api.post(f"{path}/inbound/items", items=rows(lines), location_id=location)
            draft = await self.shop.api.post(f"{path}/outbound/items", items=new)
            self._require_growth(draft, total(unit.total for unit in units))
            await self._ship_free(path)
            await self.shop.api.post(f"{path}/request")

    def opened(self, sale: Sale, case: Dossier) -> Outcome:
        opened = sentences.opened("exchange", case.reference, sale.order, self.change.item_ids)
        return Outcome(case.reference, joined([opened, _("Medusa has reserved the new items.")]))


@writes.handles(CompleteReturn)
class Completion(OrderWrite[CompleteReturn]):
    async def begin(self, change: CompleteReturn) -> None:
        case = next((each for each in self._sale.dossiers if each.reference == change.reference), None)
        if case is None or case.stage == "completed":
            raise ShopRefused(
                sentences.NO_OPEN_RETURN.filled(order=self._sale.name, reference=change.reference)
            )
        if case.coming_back and case.awaits_goods:
            await self._receive(case.coming_back, change.restock)
        else:
            await self.refund(case.reference, case.unpaid[0])

    async def outcome(self, sale: Sale) -> Outcome | None:
        case = next((each for each in sale.dossiers if each.reference == self.change.reference), None)
        refunded = sale.refunds_for(self.action_id)
        if not case or case.awaits_goods or not (refunded or await self._drafts.confirmed(self.action_id)):
            return None
        title = sentences.case_title(case.kind, case.reference)
        if case.unpaid:
            done = _("{case} has its goods booked in.") if case.coming_back else _("{case} is on record.")
            return Outcome(case.reference, done.filled(case=title), refunded, case.unpaid)
        ready = _("The new items can now be fulfilled in Medusa.") if case.new and case.balance >= 0 else None
        owes = sentences.owes(-case.balance, sale.record.currency, "Medusa")
        return Outcome(
            case.reference, joined([sentences.COMPLETED.filled(case=title), ready, owes]), refunded
        )

    async def _receive(self, back: records.Return, restock: bool) -> None:
        self._sale.require_captured()
        path = f"returns/{back.id}"
        missing = [
            {"id": each.item_id, "quantity": each.quantity - each.received_quantity}
            for each in back.items
            if each.quantity > each.received_quantity
        ]
        async with self._drafts.building():
            await self.shop.api.post(f"{path}/receive", internal_note=self._note)
            if not back.location_id:
                await self.shop.api.post(
                    path, location_id=self._sale.location_of(each.item_id for each in back.items)
                )
            await self.shop.api.post(f"{path}/{'receive' if restock else 'dismiss'}-items", items=missing)
            await self.shop.api.post(f"{path}/receive/confirm")
