"""Money that goes back with no return."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from tools.model.orders import STORE_CREDIT, Transfer
from tools.model.shop import Receipt, ShopRefused
from tools.operations.refund_amount import RefundAmount
from tools.operations.refund_items import RefundItems
from tools.operations.remove_order_items import RemoveOrderItems
from tools.rules.ledger import shipping_left
from tools.shops.shopify.client import Json
from tools.shops.shopify.drafts import money_input
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.marks import marked
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.payments import payments
from tools.shops.shopify.quotes import refund_amount, refund_lines, rounding
from tools.shops.shopify.records import Line, OrderRecord
from tools.shops.shopify.store import LOCATIONS, WAREHOUSE_SCOPES
from tools.shops.shopify.translate import REQUESTED
from tools.shops.shopify.units import Units
from tools.shops.shopify.writes.base import (
    SHIPPED,
    UNSHIPPED,
    C,
    OrderWrite,
    check_amount,
    check_items_refund,
    check_refunds,
    check_state,
    with_refund,
    writes,
)
from tools.values.money import ZERO, rounded, total
from tools.values.text import _


def shipping_before_tax(record: OrderRecord, amount: Decimal) -> Decimal:
    """Shopify takes the shipping to refund as it was listed, and adds its tax."""
    listed = total(each.discounted_price_set for each in record.shipping_lines)
    gone = total(line.subtotal_amount_set for each in record.refunds for line in each.refund_shipping_lines)
    return min(rounded(amount * listed / record.shipping, record.currency), listed - gone) if amount else ZERO


def duties_input(lines: Iterable[Line]) -> list[Json]:
    ids = dict.fromkeys(duty.id for line in lines for duty in line.duties)
    return [{"dutyId": each, "refundType": "PROPORTIONAL"} for each in ids]


def credit_input(record: OrderRecord, refunds: Sequence[Transfer]) -> list[Json]:
    amount = total(each.amount for each in refunds if each.payment_method_id == STORE_CREDIT)
    return [{"storeCreditRefund": {"amount": money_input(amount, record.currency)}}] if amount else []


async def send_refund(
    write: OrderWrite[Any],
    loaded: Loaded,
    refunds: Sequence[Transfer],
    note: str,
    units: Sequence[Line] = (),
    *,
    shipping: Decimal = ZERO,
    duties: bool = False,
    unsent_at: Mapping[str, str] | None = None,
) -> None:
    """With `unsent_at`, each line's location, the units are taken off the order and go back into stock."""
    record, paid = loaded.record, payments(loaded.record)
    transactions = [
        {
            "orderId": record.id,
            "parentId": paid[each.payment_method_id].id,
            "gateway": paid[each.payment_method_id].gateway,
            "kind": "REFUND",
            "amount": f"{each.amount:f}",
        }
        for each in refunds
        if each.amount and each.payment_method_id != STORE_CREDIT
    ]
    refund: Json = {
        "orderId": record.id,
        "currency": record.currency,
        "note": marked(note, write.mark),
        "notify": write.notify,
        "refundLineItems": refund_lines(units),
        "refundDuties": duties_input(units if duties else ()),
        "transactions": transactions,
        "refundMethods": credit_input(record, refunds),
    }
    if unsent_at:
        for line in refund["refundLineItems"]:
            line |= {"restockType": "CANCEL", "locationId": unsent_at[line["lineItemId"]]}
    if listed := shipping_before_tax(record, shipping):
        refund["shipping"] = {"amount": f"{listed:f}"}
    await write.client.mutate("refund_create", input=refund, key=write.mark)


class OneRefund(OrderWrite[C]):
    """A change that is a single marked refund, which Shopify makes whole or not at all."""

    idempotent = True

    @abstractmethod
    async def refund(self, loaded: Loaded) -> None: ...

    def done(self, loaded: Loaded) -> str:
        return ""

    async def run(self, loaded: Loaded) -> None:
        if not loaded.record.refund_marked(self.mark):
            await self.refund(loaded)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        refund = loaded.record.refund_marked(self.mark)
        return with_refund(loaded, short_id(refund.id), self.done(loaded), [refund]) if refund else None


@writes.handles(RefundAmount)
class Goodwill(OneRefund[RefundAmount]):
    async def refund(self, loaded: Loaded) -> None:
        change = self.change
        check_amount(loaded, change.shipping, min(change.shipping, shipping_left(loaded.order)))
        check_refunds(loaded, change.refunds)
        await send_refund(self, loaded, change.refunds, change.reason, shipping=change.shipping)


@writes.handles(RemoveOrderItems)
class Removal(OneRefund[RemoveOrderItems]):
    """Unlike an order edit this is one step, and it works on an order that another app made."""

    scopes = ("write_orders", LOCATIONS, *WAREHOUSE_SCOPES)

    async def refund(self, loaded: Loaded) -> None:
        change = self.change
        check_state(loaded, (*UNSHIPPED, "processed", "partly delivered"))
        try:
            units = Units(loaded.record).pick_unsent(change.units)
        except ShopRefused:  # of like units in two lines, the card may name the one that has left
            units = Units(loaded.record).pick_unsent(change.item_ids)
        lines, on_card = [unit.line for unit in units], total(each.amount for each in change.refunds)
        most = await refund_amount(self.client, loaded, [short_id(line.id) for line in lines])
        most += total(unit.item.duties for unit in units)
        if on_card > most + rounding(units, loaded.order.currency):
            check_amount(loaded, on_card, most)
        check_refunds(loaded, change.refunds)
        places = await self._locations(loaded)
        if any(line.id not in places for line in lines):
            raise ShopRefused(_("A warehouse may have begun on those items. Ask it to stop first."))
        await send_refund(
            self, loaded, change.refunds, change.reason or "Removed", lines, duties=True, unsent_at=places
        )

    def done(self, loaded: Loaded) -> str:
        return _("The items are taken off order {order}.", order=loaded.order.id)

    async def _locations(self, loaded: Loaded) -> dict[str, str]:
        """A refund does not stop a warehouse. Only for a packed order have the rules allowed for that."""
        answer = await self.client.query("line_locations", id=loaded.record.id)
        places: dict[str, str] = {}
        for part in answer["order"]["fulfillmentOrders"]["nodes"]:
            is_begun = part["status"] == "IN_PROGRESS" or part["requestStatus"] in REQUESTED
            is_over = part["status"] in ("CLOSED", "CANCELLED") or (
                is_begun and loaded.order.state != "packed"
            )
            if not is_over and (place := part["assignedLocation"]["location"]):
                waiting = (line for line in part["lineItems"]["nodes"] if line["remainingQuantity"])
                places |= {line["lineItem"]["id"]: place["id"] for line in waiting}
        return places


@writes.handles(RefundItems)
class Claim(OneRefund[RefundItems]):
    async def refund(self, loaded: Loaded) -> None:
        change = self.change
        check_state(loaded, SHIPPED)
        units = Units(loaded.record).pick_free(change.units)
        check_items_refund(loaded, change, units, await refund_amount(self.client, loaded, change.units))
        lines = [unit.line for unit in units]
        await send_refund(
            self,
            loaded,
            change.refunds,
            change.reason,
            lines,
            shipping=change.shipping,
            duties=bool(change.duties),
        )
