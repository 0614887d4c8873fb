"""Goods that are made good with nothing coming back."""

from tools.model.changes import Movement
from tools.model.shop import ShopRefused
from tools.operations.refund_items import RefundItems
from tools.operations.replace_items import ReplaceItems
from tools.rules.eligibility import check_undisputed
from tools.rules.ledger import pick_items
from tools.shops import sentences
from tools.shops.builtin.swaps import added_items
from tools.shops.builtin.writes.base import SHIPPED, OrderWrite, writes
from tools.values.money import total
from tools.values.text import _


@writes.handles(ReplaceItems)
class Replacement(OrderWrite[ReplaceItems]):
    def edit(self, change: ReplaceItems) -> str:
        self._require_state(SHIPPED)
        check_undisputed(self.order)
        olds, news = pick_items(self.order, change.units), added_items(self.tables, change.sent_item_ids)
        if [each.product_id for each in olds] != [each.product_id for each in news]:
            raise ShopRefused(sentences.ONE_FOR_ONE)
        self._move_stock(change.sent_item_ids, -1)
        worth = total(max(old.worth, new.price) for old, new in zip(olds, news, strict=True))
        self.movements = (Movement(kind="given", amount=worth),)
        sent = {
            "sent_item_ids": list(change.new_item_ids),
            "address": change.address and change.address.model_dump(),
        }
        self._add_claim(self._case("replacement", change, reason=change.reason, **sent))
        return _(
            "Replacement {reference} of {items} is released for shipping.",
            reference=self.reference,
            items=sentences.named(self.order, change.item_ids),
        )


@writes.handles(RefundItems)
class Refund(OrderWrite[RefundItems]):
    def edit(self, change: RefundItems) -> str:
        self._require_state(SHIPPED)
        self._add_claim(self._refund_case("refund", change, change.reason))
        refunded, items = self._pay_back(change.refunds), sentences.named(self.order, change.item_ids)
        summary = _("{refunded} for {items} from order {order}, as {reference}.")
        if self.refund_status == "manual":
            summary = _("For {items} from order {order}, as {reference}: {refunded}.")
        return summary.filled(refunded=refunded, items=items, order=self.order.id, reference=self.reference)
