"""Opening, completing and calling off a return or an exchange."""

from contextlib import suppress
from typing import Any

from tools.model.orders import Transfer
from tools.model.shop import ShopRefused
from tools.operations.cancel_return import CancelReturn
from tools.operations.complete_return import CompleteReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.return_items import ReturnItems
from tools.shops import sentences
from tools.shops.medusa import marks, records
from tools.shops.medusa.api import parsed
from tools.shops.medusa.cases import Dossier, lines_of
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.writes.base import CaseWrite, OrderWrite, agreed, new_rows, rows, writes
from tools.values.money import formatted, total
from tools.values.text import _, joined


@writes.handles(ReturnItems)
class Return(CaseWrite[ReturnItems]):
    async def begin(self, change: ReturnItems) -> None:
        lines = self._pick_refunded(change, change.fee)
        terms = agreed(change.refunds, change.shipping) | {marks.FEE: str(change.fee)}
        location = self._sale.location_of(line.id for line in lines)
        async with self._drafts.building():
            path = await self._open_draft("return", terms, location_id=location)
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
        lines, units = self._sale.pick_sent(change.units), await self._price(change, change.waived)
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
        case = self._sale.open_case(change.reference)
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
        summary = joined([sentences.COMPLETED.filled(case=title), ready])
        return Outcome(case.reference, summary, refunded, owed=-case.balance)

    async def finish(self, outcome: Outcome) -> None:
        case, option = self._sale.open_case(outcome.reference), self._shipping_option()
        booked = (each.metadata.get(marks.FEE) for each in self._order.shipping_methods)
        if case.fee and option and case.reference not in booked:
            with suppress(ShopRefused):  # the customer's money does not wait for the books
                await self._book_fee(case, option)
        await super().finish(outcome)

    async def _book_fee(self, case: Dossier, option: str) -> None:
        """As a shipping charge, or Medusa would show the fee as owed to the customer.

        One on the return itself would order a pick-up, and the loyalty plug-in pays a credit line out.
        """
        async with self._edit({}) as path:
            path += "/shipping-method"
            draft = await self.shop.api.post(path, shipping_option_id=option, custom_amount=case.fee)
            charges = parsed(records.Preview, draft.get("order_preview")).shipping_methods
            (taxed,) = (each for each in charges if each.actions)
            await self.shop.api.post(
                f"{path}/{taxed.actions[0].id}",
                custom_amount=round(case.fee * case.fee / taxed.total, 6),
                metadata={marks.FEE: case.reference},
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


@writes.handles(CancelReturn)
class CallingOff(OrderWrite[CancelReturn]):
    async def begin(self, change: CancelReturn) -> None:
        case = self._sale.open_case(change.reference)
        self._require_untouched(case)
        await self._drafts.clear()
        await self._update({})  # a cancellation takes no note
        await self.shop.api.post(f"{case.path}/cancel")
        with suppress(ShopRefused):
            await self._book_goodwill(case)

    async def outcome(self, sale: Sale) -> Outcome | None:
        reference = self.change.reference
        if not self._is_marked(sale) or any(each.reference == reference for each in sale.dossiers):
            return None
        return Outcome(
            reference, _("{reference} of order {order} is called off.", reference=reference, order=sale.name)
        )

    def _require_untouched(self, case: Dossier) -> None:
        title = sentences.case_title(case.kind, case.reference)
        if not (case.coming_back and case.awaits_goods) or any(each.received_quantity for each in case.old):
            raise ShopRefused(
                _("{case} cannot be called off, as it waits for no goods or has some back.", case=title)
            )
        captures = (each for payment in self._order.payments for each in payment.captures)
        was_paid = case.balance < 0 and any(each.created_at > case.request.created_at for each in captures)
        if (
            case.paid
            or was_paid
            or any(line.detail.fulfilled_quantity for line in lines_of(self._order, case.new))
        ):
            raise ShopRefused(
                _("{case} cannot be called off, as money or new items have moved for it.", case=title)
            )

    async def _book_goodwill(self, case: Dossier) -> None:
        """Medusa set refunds of an amount against the open return, and would now ask for them back."""
        refunds = (each for payment in self._order.payments for each in payment.refunds)
        since = total(each.amount for each in refunds if each.created_at > case.request.created_at)
        if not since or self._sale.was_billed:
            return
        owed = (await self.shop.orders.require(self.change.order_id)).record.summary.pending_difference
        if owed > 0:
            await self.shop.api.post(
                f"orders/{self._order.id}/credit-lines",
                amount=min(owed, since),
                reference="refund",
                reference_id=self._note,
            )
