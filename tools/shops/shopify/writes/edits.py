"""Changes that add lines to an order: a swap or an addition before shipping, and a free replacement."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from tools.model.changes import Movement
from tools.model.shop import Receipt, ShopRefused, ShopUnavailable
from tools.operations.add_order_items import AddOrderItems
from tools.operations.change_order_items import ChangeOrderItems
from tools.operations.replace_items import ReplaceItems
from tools.rules.ledger import back_to_origin, refundable
from tools.shops import sentences
from tools.shops.shopify.addresses import as_input, to_input
from tools.shops.shopify.client import Json
from tools.shops.shopify.drafts import Draft, money_input, variant_id
from tools.shops.shopify.faults import InputRefused
from tools.shops.shopify.ids import number_of, short_id
from tools.shops.shopify.marks import Entry, marked
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.records import Line, OrderRecord
from tools.shops.shopify.swaps import list_prices, plan_edit
from tools.shops.shopify.units import Unit, Units, item_id
from tools.shops.shopify.writes.base import (
    SHIPPED,
    UNSHIPPED,
    OrderWrite,
    check_amount,
    check_state,
    how_to_pay,
    with_refund,
    writes,
)
from tools.shops.shopify.writes.refunds import send_refund
from tools.values.money import ZERO, formatted, total
from tools.values.text import _, joined

EDITING = ("write_orders", "write_order_edits")
_NOTE = "Items changed"
# For this long after a request whose answer was lost, Shopify's search may not show the order that it made.
SEARCH_LAG = timedelta(minutes=5)

_NOT_SHOWN = "Shopify does not show the replacement's order yet"


@writes.handles(ChangeOrderItems)
class Swap(OrderWrite[ChangeOrderItems]):
    scopes = EDITING

    async def run(self, loaded: Loaded) -> None:
        change, record = self.change, loaded.record
        if not self._is_edited(record):
            check_state(loaded, UNSHIPPED)
            plan, draft = await plan_edit(self.client, loaded, change.units, change.new_item_ids, self.mark)
            check_amount(loaded, change.difference, plan.difference)
            await self.note_down(
                loaded, _entry(change.kind, record).model_copy(update={"prices": plan.prices})
            )
            await draft.commit(marked(_NOTE, self.mark), notify=self.notify)
        if change.difference < 0 and not record.refund_marked(self.mark):
            if refundable(loaded.order) < -change.difference:
                raise ShopRefused(_("Less than that is left to refund."))
            refunds = back_to_origin(loaded.order, -change.difference, change.payment_method_id)
            await send_refund(self, loaded, refunds, _NOTE)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        if not self._is_edited(loaded.record):
            return None
        done = sentences.ITEMS_CHANGED.filled(order=loaded.order.id)
        amount = formatted(abs(self.change.difference), loaded.order.currency)
        if refund := loaded.record.refund_marked(self.mark):
            return with_refund(loaded, self.mark, done, [refund])
        if self.change.difference < 0:
            summary = joined([done, _("{amount} is not refunded yet: refund it in Shopify.", amount=amount)])
            return Receipt(reference=self.mark, summary=summary, unfinished=True)
        return _invoiced(loaded, self.mark, done, self.change.difference)

    def _is_edited(self, record: OrderRecord) -> bool:
        return _holds(record.lines_added_by(self.mark), self.change.new_item_ids)


@writes.handles(AddOrderItems)
class Addition(OrderWrite[AddOrderItems]):
    scopes = EDITING

    async def run(self, loaded: Loaded) -> None:
        change, record = self.change, loaded.record
        check_state(loaded, UNSHIPPED)
        if not change.free:
            draft = await Draft.adding(self.client, record, change.new_item_ids)
        elif free := await Draft.giving(self.client, record, change.new_item_ids, "Free of charge"):
            draft = free
        else:
            raise ShopRefused(
                _(
                    "Shopify allows no free item beside this order's discount code. "
                    "Add it at its price and refund that, or give a discount code."
                )
            )
        check_amount(loaded, change.cost, draft.difference)
        await self.note_down(loaded, _entry(change.kind, record))
        await draft.commit(marked("Items added", self.mark), notify=self.notify)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        if not _holds(loaded.record.lines_added_by(self.mark), self.change.new_item_ids):
            return None
        done = _("The items are added to order {order}.", order=loaded.order.id)
        return _invoiced(loaded, self.mark, done, self.change.cost)


@writes.handles(ReplaceItems)
class Replacement(OrderWrite[ReplaceItems]):
    scopes = EDITING

    async def find_receipt(self) -> Receipt | None:
        if (loaded := await self.orders.named(self.change.order_id)) is None:
            return None
        if (receipt := self.receipt(loaded)) is None:
            self._check_none_is_on_its_way(loaded)
        return receipt

    async def run(self, loaded: Loaded) -> None:
        self._check_none_is_on_its_way(loaded)
        check_state(loaded, SHIPPED)
        units = Units(loaded.record).pick_sent(self.change.units)
        line_ids = tuple(short_id(unit.line.id) for unit in units)
        apart = Entry(kind=self.change.kind, line_ids=line_ids, given=await self._worth(loaded, units))
        variants = Counter(map(variant_id, self.change.sent_item_ids))
        if self.change.address:  # an order has one address, so this takes an order of its own
            await self._order_for_free(loaded, variants, apart)
            return
        entry = _entry(self.change.kind, loaded.record).model_copy(
            update={"line_ids": line_ids, "given": apart.given}
        )
        await self.note_down(loaded, entry)
        # Most stores archive an order once it is fulfilled, and an archived order cannot be edited.
        if loaded.record.closed:
            await self.client.mutate("order_open", id=loaded.record.id)
        try:
            is_added = await self._add_for_free(loaded)
        except ShopRefused:
            await self._archive_again(loaded)
            raise
        if not is_added:
            await self._archive_again(loaded)
            await self._order_for_free(loaded, variants, apart)

    def receipt(self, loaded: Loaded) -> Receipt | None:
        entry = loaded.record.entries.get(self.mark)
        given = (Movement(kind="given", amount=entry.given),) if entry and entry.given else ()
        if free_order := loaded.free_orders.get(self.mark):
            summary = _(
                "The replacement is order {order}, free, and waits to be shipped.", order=free_order.name
            )
            return Receipt(reference=self.mark, summary=summary, movements=given)
        added = loaded.record.lines_added_by(self.mark)
        free = [line for line in added if line.discount == line.original_unit_price_set * line.quantity]
        if not _holds(free, self.change.sent_item_ids):
            return None
        summary = _(
            "The replacement is added to order {order}, free, and waits to be shipped.", order=loaded.order.id
        )
        return Receipt(reference=self.mark, summary=summary, movements=given)

    async def _worth(self, loaded: Loaded, units: Sequence[Unit]) -> Decimal:
        """As on the card. List prices are in the store's currency, so they count only where the order is."""
        sent, is_priced = (
            self.change.sent_item_ids,
            loaded.order.currency == (await self.orders.store.get()).currency_code,
        )
        prices = await list_prices(self.client, sent) if is_priced else {}
        return total(
            max(unit.item.worth, prices.get(new, ZERO)) for unit, new in zip(units, sent, strict=True)
        )

    def _check_none_is_on_its_way(self, loaded: Loaded) -> None:
        entry = loaded.record.entries.get(self.mark)
        if entry and entry.separate and (entry.order or datetime.now(UTC) - entry.at < SEARCH_LAG):
            raise ShopUnavailable(_NOT_SHOWN)

    async def _archive_again(self, loaded: Loaded) -> None:
        if loaded.record.closed:
            with suppress(ShopRefused):
                await self.client.mutate("order_close", id=loaded.record.id)

    async def _add_for_free(self, loaded: Loaded) -> bool:
        why = marked("Replacement", self.mark)
        if (draft := await Draft.giving(self.client, loaded.record, self.change.sent_item_ids, why)) is None:
            return False
        check_amount(loaded, ZERO, draft.difference)
        await draft.commit(marked(self.change.reason, self.mark), notify=self.notify)
        return True

    async def _order_for_free(self, loaded: Loaded, variants: Counter[str], entry: Entry) -> None:
        record = loaded.record
        free = {"shopMoney": money_input(ZERO, (await self.orders.store.get()).currency_code)}
        order: Json = {
            "lineItems": [
                {"variantId": variant, "quantity": quantity, "priceSet": free, "requiresShipping": True}
                for variant, quantity in variants.items()
            ],
            "financialStatus": "PAID",
            "email": record.email,
            "note": marked(f"Replacement for order {record.name}", self.mark),
            "tags": [self.mark],
        }
        if record.customer:
            order["customer"] = {"toAssociate": {"id": record.customer.id}}
        if self.change.address:
            order["shippingAddress"] = to_input(self.change.address, record.shipping_address)
        elif record.shipping_address:
            order["shippingAddress"] = as_input(record.shipping_address)
        await self.note_down(loaded, entry.model_copy(update={"separate": True}))
        try:
            made = await self.client.mutate("order_create", order=order, notify=self.notify)
        except ShopRefused as refusal:
            await self.note_down(loaded, entry)
            if isinstance(refusal, InputRefused):  # Shopify's own message may quote the address
                raise ShopRefused(
                    _("Shopify refused a free order for the replacement. Make it in its admin.")
                ) from None
            raise
        try:
            await self.note_down(
                loaded, entry.model_copy(update={"separate": True, "order": made["order"]["id"]})
            )
        except ShopRefused:
            raise ShopUnavailable(_NOT_SHOWN) from None  # a refusal would claim that nothing took effect


def _invoiced(loaded: Loaded, mark: str, done: str, amount: Decimal) -> Receipt:
    link = loaded.record.pay_link if amount > 0 else None
    return Receipt(reference=mark, summary=joined([done, how_to_pay(loaded, amount)]), pay_link=link)


def _entry(kind: str, record: OrderRecord) -> Entry:
    return Entry(kind=kind, lines_before=tuple(number_of(line.id) for line in record.line_items))


def _holds(lines: Iterable[Line], item_ids: Sequence[str]) -> bool:
    return Counter(item_ids) <= Counter(item_id(line) for line in lines for _ in range(line.quantity))
