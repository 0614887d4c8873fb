"""Money that goes back with no return."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from tools.model.orders import STORE_CREDIT, Transfer
from tools.model.shop import Receipt
from tools.operations.refund_items import RefundItems
from tools.shops.shopify.client import Json
from tools.shops.shopify.drafts import money_input
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.marks import marked
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.payments import payments
from tools.shops.shopify.quotes import refund_amount, refund_lines
from tools.shops.shopify.records import Line, OrderRecord
from tools.shops.shopify.units import Units
from tools.shops.shopify.writes.base import (
    SHIPPED,
    OrderWrite,
    check_items_refund,
    check_state,
    with_refund,
    writes,
)
from tools.values.money import ZERO, rounded, total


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
) -> None:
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
    if listed := shipping_before_tax(record, shipping):
        refund["shipping"] = {"amount": f"{listed:f}"}
    await write.client.mutate("refund_create", input=refund, key=write.mark)


@writes.handles(RefundItems)
class Claim(OrderWrite[RefundItems]):
    async def run(self, loaded: Loaded) -> None:
        if loaded.record.refund_marked(self.mark):
            return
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

    def receipt(self, loaded: Loaded) -> Receipt | None:
        refund = loaded.record.refund_marked(self.mark)
        return with_refund(loaded, short_id(refund.id), "", [refund]) if refund else None
