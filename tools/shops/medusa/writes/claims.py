"""Goods that are made good with nothing coming back."""

from tools.operations.refund_items import RefundItems
from tools.operations.replace_items import ReplaceItems
from tools.shops import sentences
from tools.shops.medusa.cases import Dossier
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.writes.base import CaseWrite, agreed, new_rows, rows, writes
from tools.values.money import ZERO
from tools.values.text import _

_CLAIM_REASONS = {"damaged": "production_failure", "missing": "missing_item", "wrong": "wrong_item"}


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
        reason = next(
            (code for word, code in _CLAIM_REASONS.items() if word in change.reason.lower()), "other"
        )
        async with self._drafts.building():
            path = await self._open_draft("claim", terms, type=kind)
            await self.shop.api.post(
                f"{path}/claim-items", items=rows(lines, reason=reason, internal_note=change.reason)
            )
            if kind == "replace":
                new = new_rows((line.variant_id, ZERO) for line in lines)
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
        return Outcome(case.reference, summary.filled(**values))
