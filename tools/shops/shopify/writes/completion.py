"""Completing a return or an exchange, and paying a refund that is still owed."""

from collections import defaultdict
from decimal import Decimal

from tools.model.changes import Movement, paid_back
from tools.model.orders import GIFT_CREDIT, Case
from tools.model.shop import Receipt, ShopRefused
from tools.operations.complete_return import CompleteReturn
from tools.shops import sentences
from tools.shops.shopify.cases import not_approved, title
from tools.shops.shopify.client import Json
from tools.shops.shopify.drafts import money_input
from tools.shops.shopify.marks import Entry
from tools.shops.shopify.orders import Loaded, unprocessed
from tools.shops.shopify.payments import CREDITS, gift_card_for, payments
from tools.shops.shopify.records import Refund, Return
from tools.shops.shopify.store import LOCATIONS
from tools.shops.shopify.units import Units
from tools.shops.shopify.writes import gift_cards
from tools.shops.shopify.writes.base import OrderWrite, with_refund, writes
from tools.shops.shopify.writes.refunds import credit_input, duties_input, send_refund, shipping_before_tax
from tools.values.money import ZERO, formatted, total
from tools.values.text import _, joined


@writes.handles(CompleteReturn)
class Completion(OrderWrite[CompleteReturn]):
    scopes = ("write_orders", "write_returns")

    async def run(self, loaded: Loaded) -> None:
        found = self._return(loaded)
        if self.receipt(loaded) is None:
            await self._settle(loaded, found)
            loaded = await self.reread(loaded) if self._gift_owed(loaded) else loaded
        if amount := self._gift_owed(loaded):
            await gift_cards.issue(self.client, loaded.record, self.change.reference, amount)
        if found and found.status == "OPEN":
            await self.client.mutate("return_close", id=found.id)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        found, entry = self._return(loaded), loaded.record.entries.get(self.mark)
        if entry is None or (found and not found.is_processed):
            return None
        refunds = self._own_refunds(loaded, entry, found)
        gift = loaded.record.gift_cards.get(self.change.reference)
        if found and self._gift_owed(loaded):
            done = _(
                "{case} is processed, but its gift card is not issued yet. Ask me to complete it again.",
                case=title(found),
            )
            return Receipt(reference=found.name, summary=done, unfinished=True)
        if entry.refund and not gift and not any(each.transactions for each in refunds):
            return None
        if found is None:
            return with_refund(loaded, self.change.reference, "", refunds)
        if found.status != "CLOSED":
            done = _("{case} is processed but still open: close it in Shopify.", case=title(found))
            return with_refund(loaded, found.name, done, refunds).model_copy(update={"unfinished": True})
        said: list[str] = [sentences.COMPLETED.filled(case=title(found))]
        if entry.restocked:
            said.append(_("The goods that came back are restocked."))
        elif entry.restocked is not None or entry.case is None:
            said.append(_("The goods that came back are not restocked."))
        if gift:
            amount = formatted(gift.refund or ZERO, loaded.order.currency)
            said.append(_("A gift card for {amount} is issued for the recipient.", amount=amount))
        if found.exchange_line_items:
            said.append(self._new_items(loaded))
        receipt = with_refund(loaded, found.name, joined(said), refunds)
        receipt = receipt.model_copy(update={"voucher": gift.code if gift else None})
        moved = (*(receipt.movements or ()), *paid_back(gift_card_for(loaded.record, found.name)))
        if not (found.exchange_line_items and (owed := loaded.record.owing)):
            return receipt.model_copy(update={"movements": moved})
        moved += (Movement(kind="invoiced", amount=owed),)
        return receipt.model_copy(update={"movements": moved, "pay_link": loaded.record.pay_link})

    async def _settle(self, loaded: Loaded, found: Return | None) -> None:
        reference = self.change.reference
        case = next(
            (each for each in loaded.order.cases if each.reference == reference and each.is_open), None
        )
        if case is None:
            raise ShopRefused(_("{reference} is not open in Shopify.", reference=reference))
        if found and found.status == "REQUESTED":
            raise ShopRefused(not_approved(found))
        entry = Entry(
            kind=self.change.kind,
            case=reference,
            refund=total(each.amount for each in case.refunds),
            refunds_before=len(loaded.record.refunds),
        )
        if found and not found.is_processed:
            request = self._processing(loaded, found, case)
            restocked = await self._add_dispositions(found, request["returnLineItems"])
            await self.note_down(loaded, entry.model_copy(update={"restocked": restocked}))
            await self.client.mutate("return_process", input=request)
            return
        await self.note_down(loaded, entry)
        if case.refunds and not self._gift_owed(loaded):
            await send_refund(self, loaded, case.refunds, f"Owed for {reference}")

    def _return(self, loaded: Loaded) -> Return | None:
        return loaded.record.live_return(self.change.reference)

    def _gift_owed(self, loaded: Loaded) -> Decimal:
        cases = [
            case for case in loaded.order.cases if case.reference == self.change.reference and case.is_open
        ]
        return total(
            each.amount for case in cases for each in case.refunds if each.payment_method_id == GIFT_CREDIT
        )

    def _own_refunds(self, loaded: Loaded, entry: Entry, found: Return | None) -> list[Refund]:
        since = loaded.record.refunds[entry.refunds_before :]
        return [each for each in since if each.mark == self.mark or (found and each.return_id == found.id)]

    def _processing(self, loaded: Loaded, found: Return, case: Case) -> Json:
        record, paid = loaded.record, payments(loaded.record)
        request: Json = {
            "returnId": found.id,
            "returnLineItems": unprocessed(found.return_line_items),
            "exchangeLineItems": unprocessed(found.exchange_line_items),
            "notifyCustomer": self.notify,
        }
        transactions = [
            {
                "parentId": paid[each.payment_method_id].id,
                "transactionAmount": money_input(each.amount, record.currency),
            }
            for each in case.refunds
            if each.payment_method_id not in CREDITS
        ]
        if (credit := credit_input(record, case.refunds)) or transactions:
            issued = {"orderTransactions": transactions, "refundMethods": credit}
            request["financialTransfer"] = {"issueRefund": issued}
        if (transactions or credit) and (opening := record.entries.get(found.mark or "")):
            if shipping := shipping_before_tax(record, opening.shipping):
                request["refundShipping"] = {"shippingRefundAmount": money_input(shipping, record.currency)}
            if opening.duties:
                request["refundDuties"] = duties_input(Units(record).returned(found))
        return request

    async def _add_dispositions(self, found: Return, lines: list[Json]) -> bool:
        """Goods go back to the location that sent them. Returns whether all are restocked."""
        if LOCATIONS not in self.orders.store.scopes:
            return False
        answer = (await self.client.query("return_goods", id=found.id))["return"]
        origins = {
            line["id"]: parcel["location"]["id"]
            for parcel in answer["order"]["fulfillments"]
            for line in parcel["fulfillmentLineItems"]["nodes"]
            if parcel["location"]
        }
        waiting = defaultdict(list)
        for each in answer["reverseFulfillmentOrders"]["nodes"]:
            for line in each["lineItems"]["nodes"]:
                left = line["totalQuantity"] - sum(one["quantity"] for one in line["dispositions"])
                if left and line["fulfillmentLineItem"]:
                    waiting[line["fulfillmentLineItem"]["id"]].append((line["id"], left))
        sent_as = {each.id: each.fulfillment_line_item for each in found.return_line_items}
        restocked = 0
        for line in lines:
            location = origins.get(sent_as[line["id"]]) if self.change.restock else None
            for reverse_id, left in waiting[sent_as[line["id"]]][:1]:
                disposition = {
                    "reverseFulfillmentOrderLineItemId": reverse_id,
                    "quantity": min(left, line["quantity"]),
                    "dispositionType": "RESTOCKED" if location else "NOT_RESTOCKED",
                    "locationId": location,
                }
                line["dispositions"] = [disposition]
                restocked += disposition["quantity"] if location else 0
        return restocked == sum(line["quantity"] for line in lines)

    def _new_items(self, loaded: Loaded) -> str:
        if owed := loaded.record.owing:
            amount = formatted(owed, loaded.order.currency)
            held = _("Shopify holds the new items until the customer pays {amount}.", amount=amount)
            link = loaded.record.pay_link
            return joined([held, _("They can pay at {link}", link=link) if link else None])
        return sentences.NEW_ITEMS_RELEASED
