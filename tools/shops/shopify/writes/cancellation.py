"""Cancelling. Shopify accepts the request at once, and then a job of its own carries it out or fails."""

import asyncio
from datetime import UTC, datetime, timedelta

from tools.model.shop import Receipt, ShopRefused, ShopUnavailable
from tools.operations.cancel_order import CancelOrder
from tools.rules.ledger import refundable, shipping_left
from tools.shops import sentences
from tools.shops.shopify import faults
from tools.shops.shopify.drafts import Draft
from tools.shops.shopify.marks import Entry, marked
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.payments import CREDITS
from tools.shops.shopify.writes.base import (
    UNSHIPPED,
    OrderWrite,
    check_amount,
    check_refunds,
    check_state,
    with_refund,
    writes,
)
from tools.shops.shopify.writes.refunds import send_refund
from tools.values.money import formatted, total
from tools.values.statuses import status_text
from tools.values.text import _, joined

POLL_SECONDS = (0.1, 0.4, 0.5, 1, 1, 2, 2, 3, 5, 5)
# For this long after a request whose answer was lost, its job may still be running.
JOB_TIME = timedelta(minutes=2)

_RUNNING = "Shopify has not finished cancelling"


def _can_be_emptied(loaded: Loaded) -> bool:
    """Whether something is fulfilled, though no warehouse has begun, and a refund can undo the rest."""
    order = loaded.order
    is_plain = not order.authorised and not any(item.gift_card for item in order.items)
    return bool(loaded.record.shipments) and order.state != "packed" and is_plain


def _gave_credit(loaded: Loaded) -> bool:
    """Shopify's own refund goes by what each payment still holds, which store credit did not lessen."""
    return any(row.payment_method_id in CREDITS for row in loaded.order.transactions)


@writes.handles(CancelOrder)
class Cancellation(OrderWrite[CancelOrder]):
    async def find_receipt(self) -> Receipt | None:
        if (loaded := await self.orders.named(self.change.order_id)) is None:
            return None
        receipt = self.receipt(loaded)
        if (receipt is None or refundable(loaded.order)) and self._may_be_running(loaded):
            raise ShopUnavailable(_RUNNING)
        return receipt

    async def run(self, loaded: Loaded) -> None:
        record = loaded.record
        if record.cancelled_by == self.mark:
            if (not record.cancelled_at or _gave_credit(loaded)) and not record.refund_marked(self.mark):
                await self._refund(loaded)
            return
        check_state(loaded, UNSHIPPED)
        if owed := next((case for case in loaded.order.cases if case.is_open), None):
            # Shopify would pay that back as well, which is more than the card says.
            raise ShopRefused(
                _(
                    "Complete {kind} {reference} before the order is cancelled.",
                    kind=status_text(owed.kind),
                    reference=owed.reference,
                )
            )
        check_amount(loaded, total(each.amount for each in self.change.refunds), refundable(loaded.order))
        check_refunds(loaded, self.change.refunds)
        if (entry := record.entries.get(self.mark)) and entry.by_edit:
            await self._take_out(loaded)
            return
        await self.note_down(loaded, Entry(kind=self.change.kind))
        note = marked(self.change.reason, self.mark)
        try:
            payload = await self.client.mutate(
                "order_cancel",
                id=loaded.record.id,
                refund=not _gave_credit(loaded),
                note=note,
                notify=self.notify,
            )
            await self._wait_for(payload["jobResult"]["id"])
        except ShopRefused:
            # An order is cancelled only once, so asking again was safe, but the earlier job may be the cause.
            if self._may_be_running(loaded) and not self.receipt(await self.reread(loaded)):
                raise ShopUnavailable(_RUNNING) from None
            if not _can_be_emptied(loaded):
                raise
            await self._take_out(await self.reread(loaded))
            return
        if _gave_credit(loaded):
            await self._refund(await self.reread(loaded))

    async def _take_out(self, loaded: Loaded) -> None:
        """Shopify may not cancel an order of which a download is fulfilled. This comes to the same."""
        check_state(loaded, UNSHIPPED)
        draft = await Draft.begin(self.client, loaded.record)
        await draft.remove(line for line in loaded.record.line_items for _ in range(line.unsent))
        await self.note_down(loaded, Entry(kind=self.change.kind, by_edit=True))
        await draft.commit(marked(self.change.reason, self.mark), notify=self.notify)
        await self._refund(await self.reread(loaded))

    async def _refund(self, loaded: Loaded) -> None:
        check_refunds(loaded, self.change.refunds)
        if loaded.record.cancelled_at and not any(each.amount for each in self.change.refunds):
            return
        units = [line for line in loaded.record.line_items for _ in range(line.current_quantity)]
        await send_refund(
            self, loaded, self.change.refunds, self.change.reason, units, shipping=shipping_left(loaded.order)
        )

    def receipt(self, loaded: Loaded) -> Receipt | None:
        order, record = loaded.order, loaded.record
        if record.cancelled_by != self.mark:
            return None
        done = [sentences.CANCELLED.filled(order=order.id)]
        if not record.cancelled_at:
            done.append(_("Shopify keeps it, with nothing left to ship, as a part was already fulfilled."))
        if left := refundable(order):
            amount = formatted(left, order.currency)
            done.append(_("{amount} is not refunded: refund it in Shopify.", amount=amount))
        refunds = filter(None, [record.cancelling_refund, record.refund_marked(self.mark)])
        receipt = with_refund(loaded, self.mark, joined(done), refunds)
        return receipt.model_copy(update={"unfinished": receipt.unfinished or bool(left)})

    def _may_be_running(self, loaded: Loaded) -> bool:
        entry = loaded.record.entries.get(self.mark)
        return entry is not None and not entry.by_edit and datetime.now(UTC) - entry.at < JOB_TIME

    async def _wait_for(self, job_id: str) -> None:
        for seconds in POLL_SECONDS:
            await asyncio.sleep(seconds)
            try:
                job = (await self.client.query("cancellation_job", id=job_id))["node"] or {}
            except ShopRefused:
                break  # it says nothing about the job
            if job.get("status") == "SUCCEEDED":
                return
            if job.get("status") == "FAILED":
                raise faults.of_user_errors(job["errors"] or [{"message": "The cancellation failed"}])
        raise ShopUnavailable(_RUNNING)
