"""Opening a return or an exchange, and calling it off."""

from tools.model.shop import Receipt, ShopRefused
from tools.operations.cancel_return import CancelReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.return_items import ReturnItems
from tools.shops import sentences
from tools.shops.shopify import search
from tools.shops.shopify.cases import not_approved, title
from tools.shops.shopify.drafts import money_input
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.marks import Entry, marked
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.payments import received
from tools.shops.shopify.quotes import refund_amount, return_input
from tools.shops.shopify.swaps import plan_exchange
from tools.shops.shopify.units import Units
from tools.shops.shopify.writes.base import (
    SHIPPED,
    OrderWrite,
    check_amount,
    check_items_refund,
    check_state,
    writes,
)
from tools.values.money import ZERO, total
from tools.values.text import _

_OTHER_REASON = "other-reason"


@writes.handles(ReturnItems, ExchangeItems)
class Opening(OrderWrite[ReturnItems | ExchangeItems]):
    scopes, can_notify = ("write_orders", "write_returns"), False

    async def run(self, loaded: Loaded) -> None:
        change = self.change
        check_state(loaded, SHIPPED)
        units = Units(loaded.record).pick_sent(change.units)
        entry = Entry(
            kind=change.kind,
            paid=received(loaded.record),
            line_ids=tuple(short_id(unit.line.id) for unit in units),
        )
        promise: dict[str, object]
        if isinstance(change, ReturnItems):
            check_items_refund(loaded, change, units, await refund_amount(self.client, loaded, change.units))
            request, reason = return_input(loaded, units), change.reason or ""
            promise = {
                "refund": total(each.amount for each in change.refunds),
                "refund_to": change.refunds[0].payment_method_id,
                "shipping": change.shipping,
                "duties": change.duties,
                "fee": change.fee,
            }
            if change.fee:
                request["returnShippingFee"] = {"amount": money_input(change.fee, loaded.order.currency)}
        else:
            plan, request = await plan_exchange(self.client, loaded, change.units, change.new_item_ids)
            check_amount(loaded, change.difference + change.waived, plan.difference)
            if change.waived:
                plan, request = await plan_exchange(
                    self.client, loaded, change.units, change.new_item_ids, waive=True
                )
            reason = ""
            promise = {
                "refund": max(-change.difference, ZERO),
                "refund_to": change.payment_method_id,
                "prices": plan.prices,
                "waived": change.waived,
            }
        reason_id = await self._reason_id(reason)
        for line in request["returnLineItems"]:
            line |= {"returnReasonDefinitionId": reason_id, "returnReasonNote": marked(reason, self.mark)}
        await self.note_down(loaded, entry.model_copy(update=promise))
        await self.client.mutate("return_create", input=request)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        found = next((each for each in loaded.record.returns if each.mark == self.mark), None)
        if found is None:
            return None
        return Receipt(reference=found.name, summary=_("{case} is open in Shopify.", case=title(found)))

    async def _reason_id(self, reason: str) -> str | None:
        """Shopify insists on one of its own reasons. "Too small" is one; most wordings are "other"."""
        handles = ["-".join(search.words(reason)) or _OTHER_REASON, _OTHER_REASON]
        answer = await self.client.query("return_reasons", handles=handles)
        nodes = answer["returnReasonDefinitions"]["nodes"]
        known: dict[str, str] = {each["handle"]: each["id"] for each in nodes if not each["deleted"]}
        return known.get(handles[0]) or known.get(_OTHER_REASON)


@writes.handles(CancelReturn)
class CallingOff(OrderWrite[CancelReturn]):
    scopes, can_notify = Opening.scopes, False

    async def run(self, loaded: Loaded) -> None:
        reference = self.change.reference
        found = loaded.record.live_return(reference)
        if found is None or found.status == "CLOSED":
            raise ShopRefused(sentences.NO_OPEN_RETURN.filled(order=loaded.order.id, reference=reference))
        if found.status == "REQUESTED":
            raise ShopRefused(not_approved(found))
        if any(line.unprocessed_quantity < line.quantity for line in found.return_line_items):
            raise ShopRefused(
                _("{case} cannot be called off, as its goods are booked in.", case=title(found))
            )
        await self.note_down(loaded, Entry(kind=self.change.kind))
        await self.client.mutate("return_cancel", id=found.id)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        found = next((each for each in loaded.record.returns if each.name == self.change.reference), None)
        if found is None or found.status != "CANCELED" or self.mark not in loaded.record.entries:
            return None
        return Receipt(reference=found.name, summary=_("{case} is called off.", case=title(found)))
