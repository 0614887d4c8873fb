"""Goods that are made good with nothing coming back."""

from collections.abc import Sequence
from decimal import Decimal

from tools.model.shop import ShopRefused
from tools.operations.refund_items import RefundItems
from tools.operations.replace_items import ReplaceItems
from tools.shops import sentences
from tools.shops.medusa import marks, records
from tools.shops.medusa.cases import Dossier
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.swaps import list_prices
from tools.shops.medusa.writes.base import CaseWrite, agreed, new_rows, rows, writes
from tools.values.money import ZERO, rounded, total
from tools.values.postal import Address
from tools.values.text import _, joined

_CLAIM_REASONS = {"damaged": "production_failure", "missing": "missing_item", "wrong": "wrong_item"}
_MOVED = _("The order's delivery address is now the new one, as Medusa sends a replacement there.")
_NOT_MOVED = _("It would still go to the old address: change the order's address before it is sent.")


@writes.handles(ReplaceItems, RefundItems)
class Claim(CaseWrite[ReplaceItems | RefundItems]):
    async def begin(self, change: ReplaceItems | RefundItems) -> None:
        if isinstance(change, RefundItems):
            kind, terms, lines = (
                "refund",
                agreed(change.refunds, change.shipping),
                self._pick_refunded(change),
            )
        else:
            self._sale.require_captured()
            kind, terms, lines = "replace", {}, self._sale.pick_sent(change.units)
            if len(change.sent_item_ids) != len(lines):
                raise ShopRefused(sentences.ONE_FOR_ONE)
            if change.address:
                self._require_free_to_move(change.address)
            terms[marks.WORTH] = str(await self._worth(lines, change.sent_item_ids))
        reason = next(
            (code for word, code in _CLAIM_REASONS.items() if word in change.reason.lower()), "other"
        )
        async with self._drafts.building():
            path = await self._open_draft("claim", terms, type=kind)
            await self.shop.api.post(
                f"{path}/claim-items", items=rows(lines, reason=reason, internal_note=change.reason)
            )
            if isinstance(change, ReplaceItems):
                new = new_rows((variant_id, ZERO) for variant_id in change.sent_item_ids)
                self._require_growth(await self.shop.api.post(f"{path}/outbound/items", items=new), ZERO)
                await self._ship_free(path)
            await self.shop.api.post(f"{path}/request")

    def opened(self, sale: Sale, case: Dossier) -> Outcome:
        items = sentences.named(sale.order, self.change.item_ids)
        values = {"reference": case.reference, "items": items, "order": sale.name}
        if case.kind == "refund":
            summary = _("Claim {reference} is on record for {items} from order {order}.", **values)
            return Outcome(case.reference, summary, case.paid, case.unpaid)
        summary = _(
            "Replacement {reference} of {items} from order {order} is ready to be fulfilled in Medusa."
        )
        summary, given = summary.filled(**values), Decimal(case.request.metadata.get(marks.WORTH, 0))
        if not (isinstance(self.change, ReplaceItems) and self.change.address):
            return Outcome(case.reference, summary, given=given)
        if not self._is_marked(sale):
            return Outcome(case.reference, summary, given=given, left_to_do=_NOT_MOVED)
        return Outcome(case.reference, joined([summary, _MOVED]), given=given)

    async def finish(self, outcome: Outcome) -> None:
        if isinstance(self.change, ReplaceItems) and self.change.address:
            await self._update({}, shipping_address=self._address_for_order(self.change.address))
        await super().finish(outcome)

    async def _worth(self, old: Sequence[records.Line], new_ids: Sequence[str]) -> Decimal:
        """As the card counts it: each unit at the higher of the old one's worth and the new one's price."""
        order = self._order
        today = (
            await list_prices(self.shop.catalogue, order, new_ids)
            if order.currency == self.shop.currency()
            else {}
        )
        new = (today[each][1] if each in today else ZERO for each in new_ids)
        worth = (
            max(line.unit_total, self._sale.list_price(line), price)
            for line, price in zip(old, new, strict=True)
        )
        return rounded(total(worth), order.currency)

    def _require_free_to_move(self, address: Address) -> None:
        self._address_for_order(address)
        if any(line.requires_shipping and line.sent < line.quantity for line in self._order.items):
            raise ShopRefused(
                _(
                    "Medusa has one address for order {order}, and other items of it are not sent yet.",
                    order=self._sale.name,
                )
            )
