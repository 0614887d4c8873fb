"""Prices a swap by today's list prices, and words it so that Shopify bills the same."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from tools.model.shop import ShopRefused
from tools.rules.ledger import price_after_swap, shares, swap_difference
from tools.shops.shopify.client import Client, Json
from tools.shops.shopify.drafts import Draft, money_input, variant_id
from tools.shops.shopify.marks import mark_of, marked
from tools.shops.shopify.orders import Loaded
from tools.shops.shopify.quotes import require_nothing_owed, return_input, rounding
from tools.shops.shopify.records import CalculatedLine, CalculatedReturn, OrderRecord
from tools.shops.shopify.units import Unit, Units
from tools.values.money import ZERO, formatted, rounded, total
from tools.values.text import _

KEPT_PRICE = "Price of the item that it replaces"

_NO_SECOND_DISCOUNT = _(
    "Shopify gives the new item the order's discount code and allows no second discount, so it would "
    "bill the customer too much. Cancel the order and place it anew, or exchange the item once it has"
    " arrived."
)


@dataclass(frozen=True)
class Plan:
    difference: Decimal  # above zero, the customer pays
    prices: tuple[tuple[str, Decimal], ...]  # each new unit, and what it costs in all


@dataclass(frozen=True)
class _Pair:
    """An old unit and its successor. All is in the order's currency, and with tax but for `net`."""

    old: Unit
    new_item_id: str
    old_list: Decimal
    new_list: Decimal
    price: Decimal
    net: Decimal  # what Shopify has to charge for the successor


async def plan_edit(
    client: Client, loaded: Loaded, ids: Sequence[str], new_item_ids: Sequence[str], mark: str = mark_of("")
) -> tuple[Plan, Draft]:
    record = loaded.record
    olds = Units(record).pick_unsent(ids)
    alike: dict[tuple[str, str], list[Unit]] = {}
    for old, new in zip(olds, new_item_ids, strict=True):
        alike.setdefault((old.line.id, new), []).append(old)
    prices = await list_prices(client, new_item_ids)
    draft, pairs = await Draft.begin(client, record), []
    for (_line_id, new), units in alike.items():
        line = await draft.add(variant_id(new), len(units))
        added = [_pair(record, old, new, prices[new], line.original_unit_price_set) for old in units]
        pairs += added
        # A line that gets the order's own discount can have no other.
        inherited = total(each.allocated_amount_set for each in line.calculated_discount_allocations)
        short = (total(pair.net for pair in added) + inherited) / len(units) - line.original_unit_price_set
        short = rounded(short, record.currency)
        is_close = abs(short) <= rounding(units[:1], record.currency)
        if short < 0 and not line.calculated_discount_allocations:
            await draft.take_off(line, -short, KEPT_PRICE)
        elif short > 0 and not is_close:
            await draft.charge(marked("Price difference", mark), short, len(units))
        elif not is_close:
            raise ShopRefused(_NO_SECOND_DISCOUNT)
    await draft.remove(old.line for old in olds)
    plan, agreed = _plan(loaded, pairs, draft.difference), _agreed(pairs)
    slack, before_tax = rounding(olds, record.currency), agreed / max(_taxed(record, old) for old in olds)
    if draft.difference < before_tax - slack if agreed > 0 else draft.difference > agreed + slack:
        billed, due = (formatted(each, record.currency) for each in (draft.difference, agreed))
        raise ShopRefused(
            _(
                "Shopify would change the order's total by {billed}, not by {due}. Use its admin for this.",
                billed=billed,
                due=due,
            )
        )
    return plan, draft


async def plan_exchange(
    client: Client, loaded: Loaded, ids: Sequence[str], new_item_ids: Sequence[str], *, waive: bool = False
) -> tuple[Plan, Json]:
    """With the input for `returnCreate`. Each unit has a line, so that its discount can mean one thing."""
    record = loaded.record
    olds = Units(record).pick_sent(ids)
    prices = await list_prices(client, new_item_ids)

    def request(discounts: Sequence[Decimal]) -> Json:
        lines: list[Json] = [{"variantId": variant_id(new), "quantity": 1} for new in new_item_ids]
        for line, discount in zip(lines, discounts, strict=False):
            if discount > 0:
                value = {"amount": money_input(discount, record.currency)}
                line["appliedDiscount"] = {"description": KEPT_PRICE, "value": value}
        return return_input(loaded, olds, lines)

    listed = [
        each.original_unit_price_set for each in (await _calculate(client, request([]))).exchange_line_items
    ]
    pairs = [
        _pair(record, old, new, prices[new], price)
        for old, new, price in zip(olds, new_item_ids, listed, strict=True)
    ]
    if waive:  # the new units cost what the old ones did, shared out by their list prices
        paid = shares(total(old.item.price for old in olds), listed, record.currency)
        nets = shares(
            total(rounded(old.billed / _taxed(record, old), record.currency) for old in olds),
            listed,
            record.currency,
        )
        pairs = [
            replace(pair, price=price, net=net) for pair, price, net in zip(pairs, paid, nets, strict=True)
        ]
    discounts = [max(price - pair.net, ZERO) for price, pair in zip(listed, pairs, strict=True)]
    calculated = await _calculate(client, request(discounts))
    billed = _worth(record, calculated.exchange_line_items) - _worth(record, calculated.return_line_items)
    plan = _plan(loaded, pairs, billed)
    if _agreed(pairs) < 0:
        require_nothing_owed(loaded)
    elif not plan.difference and billed > 0:  # Shopify would hold the new items for a coin of tax
        dearest = max(range(len(pairs)), key=lambda at: listed[at] - discounts[at])
        discounts[dearest] = min(discounts[dearest] + billed, listed[dearest])
    return plan, request(discounts)


def _pair(record: OrderRecord, old: Unit, new_item_id: str, in_store: Decimal, listed: Decimal) -> _Pair:
    """The new variant's price is `in_store` in the store's currency, and `listed` in the order's."""
    line, currency = old.line, record.currency
    taxed = _taxed(record, old)
    old_list = line.original_unit_price_set
    if line.variant and in_store:
        old_list = listed if line.variant.price == in_store else line.variant.price * listed / in_store
    price = rounded(price_after_swap(old.item.price, old_list * taxed, listed * taxed, currency), currency)
    net = rounded(max(price - old.item.price + old.billed, ZERO) / taxed, currency)
    return _Pair(old, new_item_id, old_list * taxed, listed * taxed, price, net)


def _taxed(record: OrderRecord, old: Unit) -> Decimal:
    """The factor from a list price to what the customer pays."""
    return record.with_tax(Decimal(1), total(each.rate or ZERO for each in old.line.tax_lines))


def _agreed(pairs: Sequence[_Pair]) -> Decimal:
    return total(pair.price - pair.old.item.price for pair in pairs)


def _plan(loaded: Loaded, pairs: Sequence[_Pair], billed: Decimal) -> Plan:
    """`billed` is what Shopify adds to the order's total."""
    agreed, prices = _agreed(pairs), [pair.price for pair in pairs]
    if agreed > 0:  # the customer pays Shopify's bill, with its tax
        difference = max(billed, ZERO)
        rises_most = max(range(len(pairs)), key=lambda at: prices[at] - pairs[at].old.item.price)
        prices[rises_most] += difference - agreed
    else:  # money that was never paid, or has gone back already, is not theirs to get
        olds = [pair.old.item for pair in pairs]
        lists = [pair.old_list for pair in pairs], [pair.new_list for pair in pairs]
        share = rounded(swap_difference(loaded.order, olds, *lists), loaded.order.currency)
        difference = min(max(share, agreed + loaded.record.owing), ZERO)
    return Plan(difference, tuple(zip((pair.new_item_id for pair in pairs), prices, strict=True)))


async def list_prices(client: Client, item_ids: Sequence[str]) -> dict[str, Decimal]:
    prices = {}
    for item_id in set(item_ids):
        variant = (await client.query("variant_price", id=variant_id(item_id)))["productVariant"]
        if variant is None:
            raise ShopRefused(_("That item is no longer in Shopify's catalogue."))
        prices[item_id] = Decimal(variant["price"])
    return prices


async def _calculate(client: Client, request: Json) -> CalculatedReturn:
    answer = (await client.query("return_calculate", input=request))["returnCalculate"]
    calculated = CalculatedReturn.read(answer) if answer else None
    if calculated is None or len(calculated.exchange_line_items) != len(request["exchangeLineItems"]):
        raise ShopRefused(_("Shopify cannot price that exchange. Make it in Shopify's admin."))
    return calculated


def _worth(record: OrderRecord, lines: Sequence[CalculatedLine]) -> Decimal:
    """Shopify gives what comes back as a negative amount."""
    return total(record.with_tax(abs(line.subtotal_set), abs(line.total_tax_set)) for line in lines)
