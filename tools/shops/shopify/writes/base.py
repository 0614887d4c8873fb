"""What all changes to an order share. A receipt is always read from the order, never assumed."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, TypeVar

from tools.model.changes import Change, ItemsRefund, OrderChange, paid_back
from tools.model.orders import GIFT_CREDIT, STORE_CREDIT, OrderState, RefundStatus, Transfer
from tools.model.shop import Receipt, ShopRefused, ShopUnavailable
from tools.operations.return_items import ReturnItems
from tools.rules.ledger import held_by_method, refundable, shipping_left
from tools.shops import sentences
from tools.shops.emails import CustomerEmails
from tools.shops.shopify.client import Client
from tools.shops.shopify.customers import Customers
from tools.shops.shopify.marks import Entry, mark_of
from tools.shops.shopify.orders import Loaded, Orders
from tools.shops.shopify.payments import CREDITS, attempts
from tools.shops.shopify.records import Refund
from tools.shops.shopify.units import Unit
from tools.shops.writes import Write, Writes
from tools.values.money import ZERO, formatted, total
from tools.values.statuses import status_text
from tools.values.text import Text, _, joined

A = TypeVar("A", bound=Change)
C = TypeVar("C", bound=OrderChange)

UNSHIPPED: tuple[OrderState, ...] = ("pending", "items changed", "packed")
SHIPPED: tuple[OrderState, ...] = ("processed", "partly delivered", "delivered")

# Of a refund in several parts, the receipt takes the state that stands last here.
_SENTENCES: dict[RefundStatus, Text] = {
    "settled": sentences.REFUNDED,
    "manual": _("The refund of {amount} is recorded; pay by hand, as Shopify cannot send it."),
    "sent": _("The refund of {amount} is sent, not settled."),
    "failed": _(
        "The payment provider turned down the refund of {amount}: ask me to try again, or pay it in Shopify."
    ),
}
_AS_CREDIT: dict[RefundStatus, Text] = {"settled": _("{amount} is added to the customer's store credit.")}


class ScopedWrites(Writes):
    def lacking(self, held: Set[str]) -> dict[str, list[str]]:
        """The kinds that the app may not carry out, each with the scopes that it would take."""
        needed = {kind: handler.scopes for kind, handler in self._own.items()}
        return {
            kind: missing
            for kind, scopes in needed.items()
            if (missing := [s for s in scopes if s not in held])
        }

    @property
    def silent(self) -> frozenset[str]:
        return frozenset(kind for kind, handler in self._own.items() if not handler.can_notify)

    @property
    def idempotent(self) -> frozenset[str]:
        return frozenset(kind for kind, handler in self._own.items() if handler.idempotent)

    @property
    def _own(self) -> "dict[str, type[StoreWrite[Any]]]":
        return {kind: each for kind, each in self._handlers.items() if issubclass(each, StoreWrite)}


writes = ScopedWrites(__package__)


@dataclass(frozen=True)
class Backend:
    client: Client
    orders: Orders
    customers: Customers
    emails: CustomerEmails


class StoreWrite(Write[Backend, A]):
    scopes: ClassVar[tuple[str, ...]] = ("write_orders",)
    can_notify: ClassVar[bool] = True  # Shopify has a message of its own for it
    idempotent: ClassVar[bool] = False  # its only mutation takes the mark as an idempotency key

    def __init__(self, shop: Backend, action_id: str, change: A) -> None:
        super().__init__(shop, action_id, change)
        self.client, self.orders, self.notify = shop.client, shop.orders, shop.emails.are_on
        self.mark = mark_of(action_id)


class OrderWrite(StoreWrite[C]):
    @abstractmethod
    async def run(self, loaded: Loaded) -> None:
        """Takes the steps that the order does not show yet."""

    @abstractmethod
    def receipt(self, loaded: Loaded) -> Receipt | None: ...

    async def find_receipt(self) -> Receipt | None:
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
            return receipt.model_copy(update={"summary": joined([receipt.summary, str(refusal)])})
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
        raise ShopRefused(
            _(
                "Order {order} is {status} in Shopify.",
                order=loaded.order.id,
                status=status_text(loaded.order.status),
            )
        )


def check_amount(loaded: Loaded, on_card: Decimal, in_shop: Decimal) -> None:
    if on_card != in_shop:
        was, now = (formatted(each, loaded.order.currency) for each in (on_card, in_shop))
        raise ShopRefused(
            _("Shopify now works out {now}, not the card's {was}. Ask for a new card.", now=now, was=was)
        )


def check_refunds(loaded: Loaded, refunds: Sequence[Transfer], *, is_return: bool = False) -> None:
    left, named = refundable(loaded.order), {each.payment_method_id for each in refunds}
    if STORE_CREDIT in named and loaded.record.customer is None:
        raise ShopRefused(_("This order has no customer in Shopify, so nobody can get store credit for it."))
    if GIFT_CREDIT in named and not is_return:
        raise ShopRefused(_("In Shopify, a gift's recipient can get credit only for a return."))
    held = held_by_method(loaded.order) | dict.fromkeys(CREDITS, left)
    if total(each.amount for each in refunds) > left or any(
        each.amount > held.get(each.payment_method_id, 0) for each in refunds
    ):
        raise ShopRefused(_("Shopify can refund only to what paid for the order, and only what it paid."))


def check_items_refund(loaded: Loaded, change: ItemsRefund, units: Sequence[Unit], quote: Decimal) -> None:
    """The card may be for less than the goods cost, and for shipping and duties on top."""
    fee = change.fee if isinstance(change, ReturnItems) else ZERO
    goods = total(each.amount for each in change.refunds) + fee - change.shipping - change.duties
    for on_card, most in (
        (goods, quote),
        (change.shipping, shipping_left(loaded.order)),
        (change.duties, total(unit.item.duties for unit in units)),
    ):
        check_amount(loaded, on_card, min(on_card, most))
    check_refunds(loaded, change.refunds, is_return=isinstance(change, ReturnItems))


def with_refund(loaded: Loaded, reference: str, done: str, refunds: Iterable[Refund]) -> Receipt:
    rows = attempts(loaded.record, refunds)
    paid = [row for row in rows if row.status != "failed"]
    credit = total(row.amount for row in paid if row.payment_method_id == STORE_CREDIT)
    amounts = {status: total(row.amount for row in rows if row.status == status) for status in _SENTENCES}
    states = [status for status, amount in amounts.items() if amount]
    is_credit = credit and credit == amounts["settled"]
    worded = _SENTENCES | (_AS_CREDIT if is_credit else {})
    money = [worded[each].filled(amount=formatted(amounts[each], loaded.order.currency)) for each in states]
    return Receipt(
        reference=reference,
        summary=joined([done, *money]),
        unfinished="failed" in states or "manual" in states,
        refund=states[-1] if states else None,
        movements=tuple(
            each for row in paid for each in paid_back([row], row.status if states[1:] else None)
        ),
    )


def how_to_pay(loaded: Loaded, amount: Decimal) -> Text | None:
    currency, link = loaded.order.currency, loaded.record.pay_link
    if amount > 0 and link:
        owed = formatted(amount, currency)
        return _("The customer owes {amount}, and can pay at {link}", amount=owed, link=link)
    return sentences.owes(amount, currency, "Shopify")
