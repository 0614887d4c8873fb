"""Lines that join or leave an order before they ship, and holds."""

from collections import Counter

from tools.model.orders import Transfer
from tools.model.shop import ShopRefused
from tools.operations.add_order_items import AddOrderItems
from tools.operations.hold_order import HoldOrder
from tools.operations.release_order import ReleaseOrder
from tools.operations.remove_order_items import RemoveOrderItems
from tools.rules.eligibility import check_undisputed
from tools.rules.ledger import held_by_method, pick_items, refund_value, unshipped_items
from tools.shops import sentences
from tools.shops.builtin.cases import item_record
from tools.shops.builtin.swaps import added_items, pin_shares, restate_charges
from tools.shops.builtin.writes.base import UNSHIPPED, OrderWrite, writes
from tools.values.money import ZERO, total
from tools.values.text import _, all_of, joined
from tools.values.wording import counted

_STILL_SHIPPING = (*UNSHIPPED, "processed", "partly delivered")


@writes.handles(RemoveOrderItems)
class Removal(OrderWrite[RemoveOrderItems]):
    def edit(self, change: RemoveOrderItems) -> str:
        self._require_state(_STILL_SHIPPING)
        order, items = self.order, pick_items(self.order, change.units)
        waiting = Counter(item.item_id for item in unshipped_items(order))
        if Counter(change.item_ids) - waiting or len(items) == len(order.items):
            raise ShopRefused(_("Those items can no longer be taken off order {order}.", order=order.id))
        held, most = held_by_method(order), refund_value(order, items, total(item.price for item in items))
        if total(each.amount for each in change.refunds) > most or any(
            each.amount > held.get(each.payment_method_id, 0) for each in change.refunds
        ):
            raise ShopRefused(
                _("That would refund more than was paid for those items of order {order}.", order=order.id)
            )
        has_shares, left = pin_shares(self.record, order), list(order.items)
        for item in items:
            del self.record["items"][left.index(item)]
            left.remove(item)
        if has_shares:
            restate_charges(self.record, order)
        self._move_stock(change.item_ids, 1)
        if order.state in UNSHIPPED:
            self.record["status"] = "pending (item modified)"
        elif waiting.total() == len(items) and all(
            parcel.status in ("delivered", "cancelled") for parcel in order.parcels
        ):
            self.record["status"] = "delivered"
        removed = _(
            "Taken off order {order}: {items}.", order=order.id, items=sentences.named(order, change.item_ids)
        )
        return joined(
            [removed, _("{refunded}.", refunded=self._pay_back(change.refunds)) if change.refunds else None]
        )


@writes.handles(AddOrderItems)
class Addition(OrderWrite[AddOrderItems]):
    def edit(self, change: AddOrderItems) -> str:
        self._require_state(UNSHIPPED)
        check_undisputed(self.order)
        items = added_items(self.tables, change.new_item_ids)
        worth = total(item.price for item in items)
        if (change.worth, change.cost) != (worth, ZERO if change.free else worth):
            raise ShopRefused(_("The price of those items is no longer the one that was agreed."))
        has_shares = pin_shares(self.record, self.order, anyway=change.free)
        for item in items:
            paid = ZERO if change.free else item.price
            own = {"paid": float(paid), "line_id": f"{item.item_id}-a{paid}".replace(".", "")}
            self.record["items"].append(item_record(item) | (own if has_shares else {}))
        if has_shares:
            restate_charges(self.record, self.order)
        self._move_stock(change.new_item_ids, -1)
        self.record["status"] = "pending (item modified)"
        names = all_of(counted([item.name for item in items]))
        added = _("Added to order {order}: {items}.", order=self.order.id, items=names)
        if not change.cost:
            self.movements += change.movements
            return added
        charge = Transfer(payment_method_id=change.payment_method_id or "", amount=change.cost)
        return joined([added, self._charge(charge)])


@writes.handles(HoldOrder)
class Hold(OrderWrite[HoldOrder]):
    def edit(self, change: HoldOrder) -> str:
        self._require_state(_STILL_SHIPPING)
        if self.order.on_hold:
            raise ShopRefused(_("Order {order} is already on hold.", order=self.order.id))
        self.record.update(on_hold=True, hold_reason=change.reason)
        return _("Order {order} is on hold.", order=self.order.id)


@writes.handles(ReleaseOrder)
class Release(OrderWrite[ReleaseOrder]):
    def edit(self, change: ReleaseOrder) -> str:
        if not self.order.on_hold:
            raise ShopRefused(_("Order {order} is not on hold.", order=self.order.id))
        self.record["on_hold"] = False
        self.record.pop("hold_reason", None)
        return _("Order {order} is no longer on hold.", order=self.order.id)
