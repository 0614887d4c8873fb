"""The requests that change an order. A change's refund is a step of its own, so that it can be resumed.

The guards hold whatever the rules allow, and where Medusa itself would accept more.
"""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from decimal import Decimal
from typing import Any

from tools.model.changes import ItemsRefund, Swap
from tools.model.orders import Transfer
from tools.model.shop import ShopRefused
from tools.operations.cancel_order import CancelOrder
from tools.operations.change_order_address import ChangeOrderAddress
from tools.operations.change_order_items import ChangeOrderItems
from tools.operations.complete_return import CompleteReturn
from tools.operations.exchange_items import ExchangeItems
from tools.operations.refund_items import RefundItems
from tools.operations.replace_items import ReplaceItems
from tools.operations.return_items import ReturnItems
from tools.rules.ledger import held_by_method, refundable
from tools.shops.medusa import marks, records
from tools.shops.medusa.api import Api, parsed
from tools.shops.medusa.catalogue import Catalogue
from tools.shops.medusa.customers import from_address
from tools.shops.medusa.drafts import Drafts
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.swaps import SwappedUnit, difference, price_swap
from tools.values.money import ZERO, rounded, total

ACTIONS_KEPT = 20

_CLAIM_REASONS = {"damaged": "production_failure", "missing": "missing_item", "wrong": "wrong_item"}


class OrderWrite:
    def __init__(self, api: Api, catalogue: Catalogue, sale: Sale, action_id: str) -> None:
        self._api, self._catalogue, self._sale, self._action_id = api, catalogue, sale, action_id
        self._order = sale.record
        self._drafts = Drafts(api, sale.record.id)
        self._note = marks.note(action_id)

    async def open_return(self, change: ReturnItems) -> None:
        lines = self._pick_refunded(change)
        location = self._sale.location_of(line.id for line in lines)
        async with self._drafts.building():
            path = await self._begin("return", _agreed(change.refunds, change.shipping), location_id=location)
            await self._api.post(f"{path}/request-items", items=_rows(lines, internal_note=change.reason))
            await self._api.post(f"{path}/request")

    async def open_exchange(self, change: ExchangeItems) -> None:
        lines, units = self._sale.pick_sent(change.units), await self._price(change)
        location = self._sale.location_of(line.id for line in lines)
        terms: dict[str, Any] = {marks.LIST_PRICES: {unit.variant_id: str(unit.list_price) for unit in units}}
        if change.difference <= 0:
            terms |= _agreed(
                [Transfer(payment_method_id=change.payment_method_id, amount=abs(change.difference))]
            )
        new = _new_rows((unit.variant_id, unit.unit_price) for unit in units)
        async with self._drafts.building():
            path = await self._begin("exchange", terms)
            await self._api.post(f"{path}/inbound/items", items=_rows(lines), location_id=location)
            draft = await self._api.post(f"{path}/outbound/items", items=new)
            self._require_growth(draft, total(unit.total for unit in units))
            await self._ship_free(path)
            await self._api.post(f"{path}/request")

    async def claim(self, change: ReplaceItems | RefundItems) -> None:
        if isinstance(change, RefundItems):
            kind, terms, lines = (
                "refund",
                _agreed(change.refunds, change.shipping),
                self._pick_refunded(change),
            )
        else:
            self._sale.require_captured()
            kind, terms, lines = "replace", {}, self._sale.pick_sent(change.units)
        reason = next(
            (code for word, code in _CLAIM_REASONS.items() if word in change.reason.lower()), "other"
        )
        async with self._drafts.building():
            path = await self._begin("claim", terms, type=kind)
            await self._api.post(
                f"{path}/claim-items", items=_rows(lines, reason=reason, internal_note=change.reason)
            )
            if kind == "replace":
                new = _new_rows((line.variant_id, ZERO) for line in lines)
                self._require_growth(await self._api.post(f"{path}/outbound/items", items=new), ZERO)
                await self._ship_free(path)
            await self._api.post(f"{path}/request")

    async def complete(self, change: CompleteReturn) -> None:
        case = next((each for each in self._sale.dossiers if each.reference == change.reference), None)
        if case is None or case.stage == "completed":
            raise ShopRefused(f"Order {self._sale.name} has no open return {change.reference}.")
        if case.coming_back and case.awaits_goods:
            await self._receive(case.coming_back, change.restock)
        else:
            await self.refund(case.reference, case.unpaid[0])

    async def refund(self, reference: str, refund: Transfer) -> None:
        await self._drafts.clear()  # with one open, Medusa pays and then fails to book it
        note = marks.note(reference, self._action_id)
        await self._api.post(f"payments/{refund.payment_method_id}/refund", amount=refund.amount, note=note)

    async def _receive(self, back: records.Return, restock: bool) -> None:
        self._sale.require_captured()
        path = f"returns/{back.id}"
        missing = [
            {"id": each.item_id, "quantity": each.quantity - each.received_quantity}
            for each in back.items
            if each.quantity > each.received_quantity
        ]
        async with self._drafts.building():
            await self._api.post(f"{path}/receive", internal_note=self._note)
            if not back.location_id:
                await self._api.post(
                    path, location_id=self._sale.location_of(each.item_id for each in back.items)
                )
            await self._api.post(f"{path}/{'receive' if restock else 'dismiss'}-items", items=missing)
            await self._api.post(f"{path}/receive/confirm")

    async def change_items(self, change: ChangeOrderItems) -> None:
        self._require_unpacked()
        units = await self._price(change)
        olds, fewer = {unit.old.id: unit.old for unit in units}, Counter(unit.old.id for unit in units)
        alike = Counter((unit.variant_id, unit.unit_price, unit.list_price) for unit in units)
        new = [self._added(*terms, count) for terms, count in alike.items()]
        quantities = {line.id: line.quantity - fewer[line.id] for line in olds.values()}
        for line in olds.values():
            # Medusa would leave the line's whole discount on the units that remain, so they get a new line.
            if line.discount_total and (rest := quantities[line.id]):
                kept = self._added(
                    line.variant_id, line.unit_total / line.tax_factor, self._sale.list_price(line), rest
                )
                new.append(kept | {"allow_backorder": True})  # they are reserved already
                quantities[line.id] = 0
        async with self._edit(quantities) as path:
            draft = await self._api.post(f"{path}/items", items=new)
            self._require_growth(draft, total(unit.total - unit.old.unit_total for unit in units))

    async def cancel(self, change: CancelOrder) -> None:
        self._require_unpacked()
        if self._sale.fulfillments:
            self._sale.require_captured()
            self._require_held(change.refunds)
        elif total(each.amount for each in change.refunds) != refundable(self._sale.order):
            raise ShopRefused(f"The amount is not what has been paid for order {self._sale.name}.")
        await self._drafts.clear()
        # A cancellation takes no note, and a cancelled order no update.
        earlier = (refund.id for payment in self._order.payments for refund in payment.refunds)
        await self._update({marks.CANCELLATION: " ".join([self._action_id, *earlier])})
        if not self._sale.fulfillments:
            await self._api.post(f"orders/{self._order.id}/cancel")
            return
        # Medusa cancels no order whose download is fulfilled, so all else is taken off it.
        async with self._edit(
            {line.id: line.sent for line in self._order.items if line.sent < line.quantity}
        ):
            pass

    async def change_address(self, change: ChangeOrderAddress) -> None:
        if not any(case.awaits_shipping for case in self._sale.order.cases):
            self._require_unpacked()
        elif any(line.detail.fulfilled_quantity > line.sent for line in self._order.items):
            raise ShopRefused("The new items are packed, and their parcel would keep the old address.")
        address = from_address(change.address)
        if address["country_code"] != self._order.shipping_address.country_code.lower():
            raise ShopRefused("Medusa cannot move an order to another country. Cancel it and order again.")
        await self._update({}, shipping_address=address)

    async def _update(self, more_marks: dict[str, str], **fields: Any) -> None:
        earlier = str(self._order.metadata.get(marks.ACTIONS, "")).split()[-ACTIONS_KEPT:]
        metadata = self._order.metadata | more_marks | {marks.ACTIONS: " ".join([*earlier, self._action_id])}
        await self._api.post(f"orders/{self._order.id}", metadata=metadata, **fields)

    @asynccontextmanager
    async def _edit(self, quantities: dict[str, int]) -> AsyncIterator[str]:
        """Gives lines their new quantities, yields the draft's path, and confirms it."""
        path = f"order-edits/{self._order.id}"
        async with self._drafts.building():
            await self._api.post("order-edits", order_id=self._order.id, internal_note=self._note)
            for line_id, quantity in quantities.items():
                await self._api.post(f"{path}/items/item/{line_id}", quantity=quantity)
            yield path
            await self._api.post(f"{path}/confirm")

    def _added(self, variant_id: str, price: Decimal, list_price: Decimal, count: int) -> dict[str, Any]:
        return {
            "variant_id": variant_id,
            "unit_price": round(price, 6),
            "compare_at_unit_price": list_price,
            "quantity": count,
            "metadata": {marks.ACTION: self._action_id},
        }

    async def _begin(self, kind: str, terms: dict[str, Any], **fields: Any) -> str:
        """Returns the draft's path."""
        metadata = {marks.ACTION: self._action_id, **terms}
        begun = await self._api.post(
            f"{kind}s", order_id=self._order.id, internal_note=self._note, metadata=metadata, **fields
        )
        return f"{kind}s/{parsed(records.Identified, begun.get(kind)).id}"

    async def _ship_free(self, path: str) -> None:
        """Without a shipping method, Medusa reserves no stock."""
        outbound = (each for each in self._order.shipping_methods if not each.detail.return_id)
        if option := next((each.shipping_option_id for each in outbound if each.shipping_option_id), None):
            await self._api.post(
                f"{path}/outbound/shipping-method", shipping_option_id=option, custom_amount=0
            )

    async def _price(self, change: Swap) -> list[SwappedUnit]:
        units = await price_swap(self._catalogue, self._sale, change.units, change.new_item_ids)
        quote = difference(self._sale, units)
        if not quote <= change.difference <= max(quote, ZERO):  # earlier refunds may leave less to pay back
            raise ShopRefused("The price difference is no longer the one that was agreed.")
        return units

    def _pick_refunded(self, change: ItemsRefund) -> list[records.Line]:
        self._sale.require_captured()
        self._sale.require_nothing_owed()
        lines, order = self._sale.pick_sent(change.units), self._sale.order
        for_goods = total(each.amount for each in change.refunds) - change.shipping
        if change.duties or not ZERO <= for_goods <= self._sale.worth(lines):
            raise ShopRefused(f"That is not what Medusa would refund for those items of order {order.id}.")
        if not ZERO <= change.shipping <= order.shipping - order.shipping_refunded:
            raise ShopRefused(f"That is more than is left of the shipping charge of order {order.id}.")
        self._require_held(change.refunds)
        return lines

    def _require_held(self, refunds: Sequence[Transfer]) -> None:
        held = held_by_method(self._sale.order)
        if any(each.amount > held.get(each.payment_method_id, ZERO) for each in refunds):
            raise ShopRefused("Medusa can refund a payment only up to what is left of it.")

    def _require_unpacked(self) -> None:
        if self._sale.order.state not in ("pending", "items changed"):
            raise ShopRefused(
                f"That cannot be done to order {self._sale.name}, which is {self._sale.order.status}."
            )

    def _require_growth(self, draft: dict[str, Any], expected: Decimal) -> None:
        """Medusa's own sum for the draft, with its taxes and promotions, must be the card's."""
        preview = parsed(records.Preview, draft.get("order_preview"))
        growth = total(line.total for line in preview.items) - total(line.total for line in self._order.items)
        if rounded(growth - expected, self._order.currency):
            raise ShopRefused(
                "With its taxes and promotions, Medusa comes to another amount than the card. "
                "Make this change in Medusa."
            )


def _agreed(refunds: Sequence[Transfer], shipping: Decimal = ZERO) -> dict[str, Any]:
    amounts = {each.payment_method_id: str(each.amount) for each in refunds}
    return {marks.REFUNDS: amounts, marks.SHIPPING: str(shipping)}


def _rows(lines: Iterable[records.Line], **fields: str | None) -> list[dict[str, Any]]:
    given = {name: value for name, value in fields.items() if value}
    return [
        {"id": line, "quantity": count, **given} for line, count in Counter(each.id for each in lines).items()
    ]


def _new_rows(units: Iterable[tuple[str, Decimal]]) -> list[dict[str, Any]]:
    return [
        {"variant_id": variant_id, "unit_price": round(price, 6), "quantity": count}
        for (variant_id, price), count in Counter(units).items()
    ]
