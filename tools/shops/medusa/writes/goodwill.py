"""Money that no item stands behind: a refund of an amount, or a code for a later order."""

from datetime import UTC, datetime, timedelta
from typing import Any

from tools.model.orders import Transfer
from tools.model.shop import Receipt, ShopRefused
from tools.operations.create_discount_code import CreateDiscountCode
from tools.operations.refund_amount import RefundAmount
from tools.shops.medusa import marks, records
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.writes.base import Backend, OrderWrite, writes
from tools.shops.writes import Write
from tools.values.money import ZERO, total
from tools.values.text import _


@writes.handles(RefundAmount)
class AmountRefund(OrderWrite[RefundAmount]):
    async def begin(self, change: RefundAmount) -> None:
        if self._order.status == "canceled":  # Medusa would pay, and then fail to book it
            raise ShopRefused(_("Medusa cannot refund a cancelled order."))
        self._require_shipping_left(change.shipping)
        self._require_held(change.refunds)
        try:
            await self._pay(change.refunds[0])
        except ShopRefused:
            # A step after the provider's can fail too, and then the money has gone.
            if await self.find_receipt() is None:
                raise

    async def finish(self, outcome: Outcome) -> None:
        for refund in outcome.to_refund:
            await self._pay(refund)

    async def outcome(self, sale: Sale) -> Outcome | None:
        summary = _("The refund is on record for order {order}.", order=sale.name)
        outcome = self._refunding(sale, summary, self.change.refunds)
        return outcome if outcome.refunded else None

    async def _pay(self, refund: Transfer) -> None:
        """The first refunds are the ones that pay the shipping back."""
        before = total(each.amount for each in self.change.refunds[: self.change.refunds.index(refund)])
        await self.refund(
            self._sale.name, refund, min(max(self.change.shipping - before, ZERO), refund.amount)
        )


@writes.handles(CreateDiscountCode)
class DiscountCode(Write[Backend, CreateDiscountCode]):
    async def apply(self) -> Receipt:
        if found := await self.find_receipt():
            return found
        change, code = self.change, self.change.code(self.action_id)
        customer = await self.shop.customers.get(change.customer_id)
        if not (customer and customer.email):
            raise ShopRefused(_("Medusa has no email for that customer to tie the code to."))
        off: dict[str, Any] = {"type": "percentage", "value": change.percent}
        if change.amount:
            off = {"type": "fixed", "value": change.amount, "currency_code": self.shop.currency().lower()}
        # By email, as one person is a different customer when they check out as a guest.
        emails = sorted({customer.email, customer.email.lower()})
        ends = datetime.now(UTC) + timedelta(days=change.valid_days)
        await self.shop.api.post(
            "promotions",
            code=code,
            type="standard",
            status="active",
            limit=1,
            is_tax_inclusive=bool(change.amount),
            application_method=off | {"target_type": "order", "allocation": "across"},
            rules=[{"attribute": "email", "operator": "in", "values": emails}],
            campaign={"name": code, "campaign_identifier": code, "ends_at": ends.isoformat()},
            metadata={marks.ACTION: self.action_id},
        )
        return self._receipt()

    async def find_receipt(self) -> Receipt | None:
        query = {"code": self.change.code(self.action_id), "fields": "id"}
        return (
            self._receipt() if await self.shop.api.first(records.Identified, "promotions", query, 1) else None
        )

    def _receipt(self) -> Receipt:
        summary = self.change.summary(self.action_id, self.shop.currency())
        return Receipt(reference=self.change.code(self.action_id), summary=summary)
