"""Holding and releasing. Shopify holds each warehouse's part of an order by itself."""

from tools.model.shop import Receipt, ShopRefused
from tools.operations.hold_order import HoldOrder
from tools.operations.release_order import ReleaseOrder
from tools.shops.shopify.marks import Entry, marked
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.records import FulfillmentOrder
from tools.shops.shopify.store import WAREHOUSE_SCOPES
from tools.shops.shopify.writes.base import OrderWrite, writes
from tools.values.text import _

# With only one of them, Shopify would hide a part of the order, and that part would ship.
_SCOPES = ("write_orders", *(each.replace("read_", "write_") for each in WAREHOUSE_SCOPES))
_NOT_OURS_TO_LIFT = {
    "AWAITING_PAYMENT": _("Shopify holds order {order} until the customer has paid."),
    "AWAITING_RETURN_ITEMS": _("Shopify holds order {order} until the return is completed."),
    "HIGH_RISK_OF_FRAUD": _("Order {order} is held for a risk of fraud. Review and release it in Shopify."),
}


def _waiting(loaded: Loaded) -> list[FulfillmentOrder]:
    return [each for each in loaded.work if each.status not in ("CLOSED", "CANCELLED")]


@writes.handles(HoldOrder)
class Holding(OrderWrite[HoldOrder]):
    scopes, can_notify = _SCOPES, False

    async def run(self, loaded: Loaded) -> None:
        if not _waiting(loaded):
            raise ShopRefused(
                _("Nothing in order {order} is still waiting to be shipped.", order=loaded.order.id)
            )
        refusals = []
        for part in self._not_held(loaded):
            try:
                await self.client.mutate(
                    "hold", id=part.id, handle=self.mark, note=marked(self.change.reason, self.mark)
                )
            except ShopRefused as refusal:  # the other parts can still be stopped
                refusals.append(refusal)
        if refusals:
            raise refusals[0]
        await self.note_down(loaded, Entry(kind=self.change.kind))  # a hold leaves no trace once it is lifted

    def receipt(self, loaded: Loaded) -> Receipt | None:
        left = self._not_held(loaded)
        if self.mark in loaded.record.entries or (_waiting(loaded) and not left):
            return Receipt(reference=self.mark, summary=_("Order {order} is on hold.", order=loaded.order.id))
        if len(left) == len(_waiting(loaded)):
            return None
        summary = _(
            "Only a part of order {order} is on hold. Ask the warehouse to stop the rest.",
            order=loaded.order.id,
        )
        return Receipt(reference=self.mark, summary=summary, unfinished=True)

    def _not_held(self, loaded: Loaded) -> list[FulfillmentOrder]:
        return [
            each
            for each in _waiting(loaded)
            if all(one.handle != self.mark for one in each.fulfillment_holds)
        ]


@writes.handles(ReleaseOrder)
class Release(OrderWrite[ReleaseOrder]):
    scopes, can_notify = _SCOPES, False

    async def run(self, loaded: Loaded) -> None:
        holds = [hold for part in _waiting(loaded) for hold in part.fulfillment_holds]
        if not holds:
            raise ShopRefused(_("Order {order} is not on hold.", order=loaded.order.id))
        if (entry := loaded.record.entries.get(self.mark)) is None:
            for hold in holds:
                if why := _NOT_OURS_TO_LIFT.get(hold.reason):
                    raise ShopRefused(why.filled(order=loaded.order.id))
            entry = Entry(kind=self.change.kind, holds=tuple(hold.id for hold in holds))
            await self.note_down(loaded, entry)
        for part in _waiting(loaded):
            if ids := [hold.id for hold in part.fulfillment_holds if hold.id in entry.holds]:
                await self.client.mutate("hold_release", id=part.id, holds=ids)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        entry = loaded.record.entries.get(self.mark)
        standing = {hold.id for part in _waiting(loaded) for hold in part.fulfillment_holds}
        if entry is None or standing.issuperset(entry.holds):
            return None
        if standing.isdisjoint(entry.holds):
            summary = _("Order {order} is no longer on hold.", order=loaded.order.id)
            return Receipt(reference=self.mark, summary=summary)
        summary = _("A part of order {order} is still on hold.", order=loaded.order.id)
        return Receipt(reference=self.mark, summary=summary, unfinished=True)
