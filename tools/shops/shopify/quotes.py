"""What goods refund, checked against Shopify's own calculator."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from tools.model.shop import ShopRefused
from tools.rules.ledger import refundable
from tools.shops import sentences
from tools.shops.shopify.client import Client, Json
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.records import Line, SuggestedRefund
from tools.shops.shopify.units import Unit, Units
from tools.values.money import coin, formatted, total


def refund_lines(units: Iterable[Line]) -> list[Json]:
    """Takes a line once for each unit."""
    counts = Counter(line.id for line in units)
    return [{"lineItemId": line, "quantity": n, "restockType": "NO_RESTOCK"} for line, n in counts.items()]


def return_input(loaded: Loaded, units: Sequence[Unit], exchanged: Sequence[Json] = ()) -> Json:
    """The part that `returnCalculate` and `returnCreate` share."""
    counts = Counter(unit.fulfillment_line_id for unit in units)
    return {
        "orderId": loaded.record.id,
        "returnLineItems": [{"fulfillmentLineItemId": line, "quantity": n} for line, n in counts.items()],
        "exchangeLineItems": list(exchanged),
    }


def rounding(units: Sequence[Unit], currency: str) -> Decimal:
    """How far Shopify's figure may be from ours: it rounds a unit's price and its tax each by itself."""
    return 2 * coin(currency) * len(units)


def require_nothing_owed(loaded: Loaded) -> None:
    """After a swap for something dearer, a refund could pay back a difference that was never paid."""
    order, record = loaded.order, loaded.record
    was_billed = record.edited or any(each.exchange_line_items for each in record.live_returns)
    if was_billed and record.owing and refundable(order):
        raise ShopRefused(
            sentences.STILL_OWES.filled(
                amount=formatted(record.owing, order.currency), order=order.id, shop="Shopify"
            )
        )


async def refund_amount(client: Client, loaded: Loaded, ids: Sequence[str]) -> Decimal:
    """The units' own prices where Shopify agrees, as only those add up to the line's however they go back."""
    require_nothing_owed(loaded)
    units = Units(loaded.record).pick_any(ids)
    lines = refund_lines(unit.line for unit in units)
    answer = await client.query("suggested_refund", id=loaded.record.id, lines=lines)
    suggested = SuggestedRefund.read(answer["order"]["suggestedRefund"]).amount_set
    gap = suggested - total(unit.billed for unit in units)
    amount = total(unit.item.price for unit in units)
    if abs(gap) > rounding(units, loaded.order.currency):
        amount += gap
    return min(amount, refundable(loaded.order))
