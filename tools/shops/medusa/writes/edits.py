"""Swapping, removing and adding items that have not been packed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from tools.model.shop import ShopRefused
from tools.operations.add_order_items import AddOrderItems
from tools.operations.change_order_items import ChangeOrderItems
from tools.operations.remove_order_items import RemoveOrderItems
from tools.rules.ledger import back_to_origin
from tools.shops import sentences
from tools.shops.medusa import marks, records
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.swaps import NewUnit, price_additions
from tools.shops.medusa.writes.base import C, OrderWrite, writes
from tools.values.money import ZERO, rounded, total
from tools.values.text import _


class Edit(OrderWrite[C]):
    async def _change_lines(
        self, removed: Sequence[records.Line], added: Sequence[NewUnit], **marked: Any
    ) -> None:
        """Medusa would leave a line's whole discount on the units that remain. They keep their price."""
        new = [row | marked for row in _rows(added)]
        draft: dict[str, Any] = {}
        async with self._edit({}) as path:
            for line in {line.id: line for line in removed}.values():
                rest = line.quantity - removed.count(line)
                update: dict[str, Any] = {"quantity": rest}
                if line.discount_total and rest:
                    kept = NewUnit(
                        line.variant_id, self._sale.list_price(line), line.tax_factor, line.unit_total
                    )
                    if line.detail.fulfilled_quantity:  # so the line has to stay
                        discount = (line.unit_price - kept.unit_price) * line.quantity
                        update["unit_price"] = round(kept.unit_price + discount / rest, 6)
                        update["metadata"] = {marks.LIST_PRICE: str(kept.list_price)}
                    else:
                        update["quantity"] = 0
                        # They are reserved already.
                        new += [row | marked | {"allow_backorder": True} for row in _rows([kept] * rest)]
                draft = await self.shop.api.post(f"{path}/items/item/{line.id}", **update)
            if new:
                draft = await self.shop.api.post(f"{path}/items", items=new)
            growth = total(unit.total for unit in added) - total(line.unit_total for line in removed)
            self._require_growth(draft, growth)


@writes.handles(ChangeOrderItems)
class ItemsSwap(Edit[ChangeOrderItems]):
    async def begin(self, change: ChangeOrderItems) -> None:
        self._require_unpacked()
        units = await self._price(change)
        await self._change_lines([unit.old for unit in units], units, metadata={marks.ACTION: self.action_id})

    async def outcome(self, sale: Sale) -> Outcome | None:
        if not await self._drafts.confirmed(self.action_id):
            return None
        change, refunded = self.change, sale.refunds_for(self.action_id)
        left = -change.difference - total(each.amount for each in refunded)
        return Outcome(
            sale.name,
            sentences.ITEMS_CHANGED.filled(order=sale.name),
            refunded,
            back_to_origin(sale.order, left, first=change.payment_method_id),
            owed=change.difference,
        )


@writes.handles(RemoveOrderItems)
class Removal(Edit[RemoveOrderItems]):
    async def begin(self, change: RemoveOrderItems) -> None:
        self._sale.require_captured()
        self._sale.require_nothing_owed()
        lines = self._sale.pick_unpacked(change.units)
        self._require_worth(self._sale.pick(change.units), total(each.amount for each in change.refunds))
        self._require_held(change.refunds)
        await self._change_lines(lines, [])

    async def outcome(self, sale: Sale) -> Outcome | None:
        if not await self._drafts.confirmed(self.action_id):
            return None
        summary = _("The items are taken off order {order}.", order=sale.name)
        outcome = self._refunding(sale, summary, self.change.refunds)
        if await self._overbooked(sale):
            return replace(outcome, left_to_do=_("Medusa still reserves stock for units that have left."))
        return outcome

    async def finish(self, outcome: Outcome) -> None:
        await super().finish(outcome)
        sale = await self.shop.orders.require(self.change.order_id)
        for reservation_id, quantity in (await self._overbooked(sale)).items():
            path = f"reservations/{reservation_id}"
            await (self.shop.api.post(path, quantity=quantity) if quantity else self.shop.api.delete(path))

    async def _overbooked(self, sale: Sale) -> dict[str, int]:
        """An edit makes Medusa reserve a line's shipped units anew. Gives the right quantities."""
        wanted = {}
        for line in sale.record.items:
            if line.variant_id not in self.change.item_ids or not line.detail.fulfilled_quantity:
                continue
            product = await self.shop.catalogue.get(line.variant_id)
            variants = (each for each in (product.variants if product else []) if each.id == line.variant_id)
            parts = {
                part.inventory_item_id: part.required_quantity
                for each in variants
                for part in each.inventory_items
            }
            query = {"line_item_id": line.id, "fields": records.Reservation.FIELDS}
            for each in await self.shop.api.every(records.Reservation, "reservations", query):
                if each.quantity > (needed := line.unpacked * parts.get(each.inventory_item_id, 1)):
                    wanted[each.id] = needed
        return wanted


@writes.handles(AddOrderItems)
class Addition(Edit[AddOrderItems]):
    async def begin(self, change: AddOrderItems) -> None:
        self._require_unpacked()
        units = await price_additions(self.shop.catalogue, self._sale, change.new_item_ids)
        if change.free:
            units = [replace(unit, total=ZERO) for unit in units]
        if rounded(total(unit.total for unit in units), self._order.currency) != change.cost:
            raise ShopRefused(sentences.OTHER_DIFFERENCE)
        await self._change_lines([], units)

    async def outcome(self, sale: Sale) -> Outcome | None:
        if not await self._drafts.confirmed(self.action_id):
            return None
        summary = _("The items are added to order {order}.", order=sale.name)
        return Outcome(sale.name, summary, owed=self.change.cost)


def _rows(units: Iterable[NewUnit]) -> list[dict[str, Any]]:
    alike = Counter((unit.variant_id, round(unit.unit_price, 6), unit.list_price) for unit in units)
    return [
        {"variant_id": variant_id, "unit_price": price, "compare_at_unit_price": listed, "quantity": count}
        for (variant_id, price, listed), count in alike.items()
    ]
