"""What all changes to an order share. A receipt is always read from the order, never assumed."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, TypeVar

from tools.model.changes import ItemsRefund, OrderChange
from tools.model.orders import OrderState, RefundStatus, Transfer
from tools.model.shop import Receipt, ShopRefused, ShopUnavailable
from tools.rules.ledger import held_by_method, shipping_left
from tools.shops.shopify.client import Client
from tools.shops.shopify.marks import Entry
from tools.shops.shopify.orders import Loaded, Orders
from tools.shops.shopify.payments import attempts
from tools.shops.shopify.records import Refund
from tools.shops.shopify.units import Unit
from tools.values.money import formatted, total

C = TypeVar("C", bound=OrderChange)

UNSHIPPED: tuple[OrderState, ...] = ("pending", "items changed", "packed")
SHIPPED: tuple[OrderState, ...] = ("processed", "partly delivered", "delivered")

# Of a refund in several parts, the receipt takes the state that stands last here.
_SENTENCES: dict[RefundStatus, str] = {
    "settled": "{} is refunded.",
    "manual": "The refund of {} is recorded; pay by hand, as Shopify cannot send it.",
    "sent": "The refund of {} is sent, not settled.",
    "failed": "The payment provider turned down the refund of {}: ask me to try again, or pay it in Shopify.",
}


@dataclass
class OrderWrite(ABC, Generic[C]):
    client: Client
    orders: Orders
    change: C
    mark: str
    notify: bool

    @abstractmethod
    async def run(self, loaded: Loaded) -> None:
        """Takes the steps that the order does not show yet."""

    @abstractmethod
    def receipt(self, loaded: Loaded) -> Receipt | None: ...

    async def find(self) -> Receipt | None:
        loaded = await self.orders.named(self.change.order_id)
        return self.receipt(loaded) if loaded else None

    async def apply(self) -> Receipt:
        loaded = await self.orders.require(self.change.order_id)
        if (receipt := self.receipt(loaded)) and not receipt.unfinished:
            return receipt
        refusal = None
        try:
            await self.run(loaded)
        except ShopRefused as error:
            refusal = error  # of one step: an earlier one may have taken effect
        receipt = self.receipt(await self.reread(loaded))
        if receipt is None:
            raise refusal or ShopUnavailable("Shopify does not show the change yet")
        if refusal and receipt.unfinished:
            return receipt.model_copy(update={"summary": f"{receipt.summary} {refusal}"})
        return receipt

    async def reread(self, loaded: Loaded) -> Loaded:
        try:
            fresh = await self.orders.by_id(loaded.record.id)
        except ShopRefused:
            fresh = None  # a refusal now would claim that nothing took effect
        if fresh is None:
            raise ShopUnavailable("Shopify no longer shows the order")
        return fresh

    async def note_down(self, loaded: Loaded, entry: Entry) -> None:
        metafield = entry.as_metafield(self.mark) | {"ownerId": loaded.record.id}
        await self.client.mutate("metafields_set", metafields=[metafield])


def check_state(loaded: Loaded, allowed: Sequence[OrderState]) -> None:
    if loaded.order.state not in allowed:
        raise ShopRefused(f"Order {loaded.order.id} is {loaded.order.status} in Shopify.")


def check_amount(loaded: Loaded, on_card: Decimal, in_shop: Decimal) -> None:
    if on_card != in_shop:
        was, now = (formatted(each, loaded.order.currency) for each in (on_card, in_shop))
        raise ShopRefused(f"Shopify now works out {now}, not the card's {was}. Ask for a new card.")


def check_refunds(loaded: Loaded, refunds: Sequence[Transfer]) -> None:
    held = held_by_method(loaded.order)
    if any(each.amount > held.get(each.payment_method_id, 0) for each in refunds):
        raise ShopRefused("Shopify can refund only to what paid for the order, and only what it paid.")


def check_items_refund(loaded: Loaded, change: ItemsRefund, units: Sequence[Unit], quote: Decimal) -> None:
    """The card may be for less than the goods cost, and for shipping and duties on top."""
    goods = total(each.amount for each in change.refunds) - change.shipping - change.duties
    for on_card, most in (
        (goods, quote),
        (change.shipping, shipping_left(loaded.order)),
        (change.duties, total(unit.item.duties for unit in units)),
    ):
        check_amount(loaded, on_card, min(on_card, most))
    check_refunds(loaded, change.refunds)


def with_refund(loaded: Loaded, reference: str, done: str, refunds: Iterable[Refund]) -> Receipt:
    rows = attempts(loaded.record, refunds)
    amounts = {status: total(row.amount for row in rows if row.status == status) for status in _SENTENCES}
    states = [status for status, amount in amounts.items() if amount]
    sentences = [_SENTENCES[each].format(formatted(amounts[each], loaded.order.currency)) for each in states]
    return Receipt(
        reference=reference,
        summary=" ".join(filter(None, [done, *sentences])),
        unfinished="failed" in states or "manual" in states,
        refund=states[-1] if states else None,
    )
