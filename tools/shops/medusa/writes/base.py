"""What all changes to an order share. A change's refund is a step of its own, so that it can be resumed.

The guards hold whatever the rules allow, and where Medusa itself would accept more.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

from tools.model.changes import (
    ItemsChange,
    ItemsRefund,
    OrderChange,
    Swap,
)
from tools.model.orders import Transfer
from tools.model.shop import Receipt, ShopRefused, ShopUnavailable
from tools.rules.ledger import held_by_method, shipping_left
from tools.shops import sentences
from tools.shops.medusa import marks, records
from tools.shops.medusa.api import Api, parsed
from tools.shops.medusa.cases import Dossier
from tools.shops.medusa.catalogue import Catalogue
from tools.shops.medusa.customers import Customers, from_address
from tools.shops.medusa.drafts import Drafts
from tools.shops.medusa.orders import Orders
from tools.shops.medusa.receipts import Outcome
from tools.shops.medusa.sale import Sale
from tools.shops.medusa.swaps import SwappedUnit, difference, price_swap, waive
from tools.shops.writes import Write, Writes
from tools.values.money import ZERO, rounded, total
from tools.values.postal import Address
from tools.values.statuses import status_text
from tools.values.text import _

C = TypeVar("C", bound=OrderChange)
G = TypeVar("G", bound=ItemsChange)

writes = Writes(__package__)


@dataclass(frozen=True)
class Backend:
    api: Api
    orders: Orders
    customers: Customers
    catalogue: Catalogue
    currency: Callable[[], str]  # the store's own, known once it has been reached


class OrderWrite(Write[Backend, C]):
    @abstractmethod
    async def begin(self, change: C) -> None:
        """Makes the change, but for what its outcome then leaves to `finish`."""

    @abstractmethod
    async def outcome(self, sale: Sale) -> Outcome | None:
        """None when the action has had no effect."""

    async def finish(self, outcome: Outcome) -> None:
        for refund in outcome.to_refund:
            await self.refund(outcome.reference, refund)

    async def find_receipt(self) -> Receipt | None:
        sale = await self.shop.orders.named(self.change.order_id)
        outcome = await self._look_at(sale) if sale else None
        return outcome.receipt(sale.order) if sale and outcome else None

    async def apply(self) -> Receipt:
        sale = await self.shop.orders.require(self.change.order_id)
        if (outcome := await self._look_at(sale)) is None:
            await self.begin(self.change)
            outcome = await self._read_back()
        if not (outcome.to_refund or outcome.left_to_do):
            return outcome.receipt(sale.order)
        cause = ""
        try:
            await self.finish(outcome)
        except ShopRefused as refusal:
            cause = str(refusal)
        return (await self._read_back()).receipt(sale.order, cause)

    async def _look_at(self, sale: Sale) -> Outcome | None:
        self._sale, self._order, self._drafts = sale, sale.record, Drafts(self.shop.api, sale.record.id)
        self._note = marks.note(self.action_id)
        return await self.outcome(sale)

    async def _read_back(self) -> Outcome:
        """Something has been written by now, so no failure here may pass for a refusal."""
        try:
            outcome = await self.outcome(await self.shop.orders.require(self.change.order_id))
        except ShopRefused as refusal:
            raise ShopUnavailable(str(refusal)) from None
        if outcome is None:
            raise ShopUnavailable("Medusa took the change and does not show it")
        return outcome

    def _is_marked(self, sale: Sale) -> bool:
        return self.action_id in marks.actions(sale.record.metadata)

    async def refund(self, reference: str, refund: Transfer, shipping: Decimal = ZERO) -> None:
        await self._drafts.clear()  # with one open, Medusa pays and then fails to book it
        note = marks.note(reference, self.action_id, *marks.for_shipping(shipping))
        await self.shop.api.post(
            f"payments/{refund.payment_method_id}/refund", amount=refund.amount, note=note
        )

    async def _update(self, more_marks: dict[str, str], **fields: Any) -> None:
        metadata = marks.with_action(self._order.metadata | more_marks, self.action_id)
        await self.shop.api.post(f"orders/{self._order.id}", metadata=metadata, **fields)

    @asynccontextmanager
    async def _edit(self, quantities: dict[str, int]) -> AsyncIterator[str]:
        """Gives lines their new quantities, yields the draft's path, and confirms it."""
        path = f"order-edits/{self._order.id}"
        async with self._drafts.building():
            await self.shop.api.post("order-edits", order_id=self._order.id, internal_note=self._note)
            for line_id, quantity in quantities.items():
                await self.shop.api.post(f"{path}/items/item/{line_id}", quantity=quantity)
            yield path
            await self.shop.api.post(f"{path}/confirm")

    async def _open_draft(self, kind: str, terms: dict[str, Any], **fields: Any) -> str:
        """Returns the draft's path."""
        metadata = {marks.ACTION: self.action_id, **terms}
        begun = await self.shop.api.post(
            f"{kind}s", order_id=self._order.id, internal_note=self._note, metadata=metadata, **fields
        )
        return f"{kind}s/{parsed(records.Identified, begun.get(kind)).id}"

    def _shipping_option(self) -> str | None:
        outbound = (each for each in self._order.shipping_methods if not each.detail.return_id)
        return next((each.shipping_option_id for each in outbound if each.shipping_option_id), None)

    async def _ship_free(self, path: str) -> None:
        """Without a shipping method, Medusa reserves no stock."""
        if option := self._shipping_option():
            await self.shop.api.post(
                f"{path}/outbound/shipping-method", shipping_option_id=option, custom_amount=0
            )

    async def _price(self, change: Swap, waived: Decimal = ZERO) -> list[SwappedUnit]:
        units = await price_swap(self.shop.catalogue, self._sale, change.units, change.new_item_ids)
        quote = difference(self._sale, units) - waived
        if not quote <= change.difference <= max(quote, ZERO):  # earlier refunds may leave less to pay back
            raise ShopRefused(sentences.OTHER_DIFFERENCE)
        return waive(units, waived)

    def _pick_refunded(self, change: ItemsRefund, fee: Decimal = ZERO) -> list[records.Line]:
        self._sale.require_captured()
        self._sale.require_nothing_owed()
        lines = self._sale.pick_sent(change.units)
        self._require_worth(lines, total(each.amount for each in change.refunds) + fee - change.shipping)
        self._require_worth([], change.duties)  # Medusa has none
        self._require_shipping_left(change.shipping)
        self._require_held(change.refunds)
        return lines

    def _require_worth(self, lines: Sequence[records.Line], amount: Decimal) -> None:
        if not ZERO <= amount <= self._sale.worth(lines):
            raise ShopRefused(
                _(
                    "That is not what Medusa would refund for those items of order {order}.",
                    order=self._sale.name,
                )
            )

    def _require_shipping_left(self, amount: Decimal) -> None:
        if not ZERO <= amount <= shipping_left(self._sale.order):
            raise ShopRefused(
                _("That is more than is left of the shipping charge of order {order}.", order=self._sale.name)
            )

    def _address_for_order(self, address: Address) -> dict[str, str]:
        fields = from_address(address)
        if fields["country_code"] != self._order.shipping_address.country_code.lower():
            raise ShopRefused(_("Medusa cannot move an order to another country. Cancel it and order again."))
        return fields

    def _refunding(self, sale: Sale, summary: str, refunds: Sequence[Transfer]) -> Outcome:
        """Of an action that pays these refunds, and has no case to hold them."""
        refunded = sale.refunds_for(self.action_id)
        done = {each.payment_method_id for each in refunded}
        left = [each for each in refunds if each.amount and each.payment_method_id not in done]
        return Outcome(sale.name, summary, refunded, left)

    def _require_held(self, refunds: Sequence[Transfer]) -> None:
        held = held_by_method(self._sale.order)
        if any(each.amount > held.get(each.payment_method_id, ZERO) for each in refunds):
            raise ShopRefused(_("Medusa can refund a payment only up to what is left of it."))

    def _require_unpacked(self) -> None:
        if self._sale.order.state not in ("pending", "items changed"):
            raise ShopRefused(
                _(
                    "That cannot be done to order {order}, which is {status}.",
                    order=self._sale.name,
                    status=status_text(self._sale.order.status),
                )
            )

    def _require_growth(self, draft: dict[str, Any], expected: Decimal) -> None:
        """Medusa's own sum for the draft, with its taxes and promotions, must be the card's."""
        preview = parsed(records.Preview, draft.get("order_preview"))
        growth = total(line.total for line in preview.items) - total(line.total for line in self._order.items)
        if rounded(growth - expected, self._order.currency):
            raise ShopRefused(
                _(
                    "With its taxes and promotions, Medusa comes to another amount than the card. "
                    "Make this change in Medusa."
                )
            )


class CaseWrite(OrderWrite[G]):
    """A change that leaves a return, an exchange or a claim with the action's mark."""

    @abstractmethod
    def opened(self, sale: Sale, case: Dossier) -> Outcome: ...

    async def outcome(self, sale: Sale) -> Outcome | None:
        case = next((each for each in sale.dossiers if each.action_id == self.action_id), None)
        return self.opened(sale, case) if case else None


def agreed(refunds: Sequence[Transfer], shipping: Decimal = ZERO) -> dict[str, Any]:
    amounts = {each.payment_method_id: str(each.amount) for each in refunds}
    return {marks.REFUNDS: amounts, marks.SHIPPING: str(shipping)}


def rows(lines: Iterable[records.Line], **fields: str | None) -> list[dict[str, Any]]:
    given = {name: value for name, value in fields.items() if value}
    return [
        {"id": line, "quantity": count, **given} for line, count in Counter(each.id for each in lines).items()
    ]


def new_rows(units: Iterable[tuple[str, Decimal]]) -> list[dict[str, Any]]:
    return [
        {"variant_id": variant_id, "unit_price": round(price, 6), "quantity": count}
        for (variant_id, price), count in Counter(units).items()
    ]
