"""Prices a swap, and writes it into an order's record."""

from collections.abc import Sequence
from decimal import Decimal

from tools.model.orders import Item, Order
from tools.model.shop import ShopRefused
from tools.rules.ledger import price_after_swap, shares, swap_difference
from tools.shops import sentences
from tools.shops.builtin.cases import item_record
from tools.shops.builtin.records import Json
from tools.shops.builtin.tables import Tables
from tools.values.money import ZERO, rounded, total
from tools.values.text import _


def price_swap(
    tables: Tables,
    order: Order,
    olds: Sequence[Item],
    new_item_ids: Sequence[str],
    *,
    any_product: bool = False,
) -> tuple[Decimal, list[Json]]:
    """The price difference, and the records of the new units."""
    if len(olds) != len(new_item_ids):
        raise ShopRefused(sentences.ONE_FOR_ONE)
    old_lists, new_lists, records = [], [], []
    for old, item_id in zip(olds, new_item_ids, strict=True):
        product = own = tables.product(old.product_id)
        if any_product and not (own and own.variant(item_id)):
            product = tables.product_of_variant(item_id)
        variant = product.variant(item_id) if product else None
        if not (product and variant and variant.available):
            raise ShopRefused(_("That variant of {item} is not available.", item=old.name))
        old_lists.append(own.list_price(old) if own else old.worth)
        new_lists.append(variant.price)
        paid = price_after_swap(old.price, old_lists[-1], variant.price, order.currency)
        records.append(item_record(product.item(variant)))
        if paid != variant.price or order.discount or order.tax:
            records[-1] = _costing(records[-1], paid)
    return swap_difference(order, olds, old_lists, new_lists), records


def added_items(tables: Tables, item_ids: Sequence[str]) -> list[Item]:
    items = []
    for item_id in item_ids:
        product = tables.product_of_variant(item_id)
        variant = product.variant(item_id) if product else None
        is_short = variant and variant.stock is not None and variant.stock < item_ids.count(item_id)
        if not (product and variant and variant.available) or is_short:
            raise ShopRefused(_("Not all of those items are in stock."))
        items.append(product.item(variant))
    return items


def at_no_charge(new_items: Sequence[Json], olds: Sequence[Item], currency: str) -> list[Json]:
    """The new units share what was paid for the old, so that a later return pays no waived money."""
    weights = [Decimal(str(each.get("paid", each["price"]))) for each in new_items]
    return list(map(_costing, new_items, shares(total(old.price for old in olds), weights, currency)))


def _costing(item: Json, paid: Decimal) -> Json:
    return item | {"paid": float(paid), "line_id": f"{item['item_id']}-s{paid}".replace(".", "")}


def write_swap(record: Json, order: Order, units: Sequence[str], new_items: Sequence[Json]) -> None:
    items = record["items"]
    has_shares = pin_shares(record, order, anyway=any("paid" in each for each in new_items))
    slots: list[Item | None] = list(order.items)

    def take(unit: str) -> int:
        position = next(at for at, item in enumerate(slots) if item and unit in (item.line_id, item.item_id))
        slots[position] = None
        return position

    # Earlier units of the same line stand for those that were returned or refunded.
    for unit in (unit for case in order.cases if case.kind in ("return", "refund") for unit in case.units):
        take(unit)
    for unit, new_item in zip(units, new_items, strict=True):
        old = items[position := take(unit)]
        items[position] = {name: old[name] for name in old if name not in ("paid", "line_id")} | new_item
        if has_shares:
            items[position].setdefault("paid", new_item["price"])
    if has_shares:
        restate_charges(record, order)


def pin_shares(record: Json, order: Order, *, anyway: bool = False) -> bool:
    """Writes down what each unit cost, so that an edit moves no other unit's share of a discount."""
    if not (anyway or order.discount or order.tax or any("paid" in each for each in record["items"])):
        return False
    for each, item in zip(record["items"], order.items, strict=True):
        each.update(paid=float(item.price), line_id=item.line_id)
    return True


def restate_charges(record: Json, order: Order) -> None:
    """So that prices − discount + tax is still what the items cost."""
    prices, paid = (total(Decimal(str(item[name])) for item in record["items"]) for name in ("price", "paid"))
    before = total(item.price for item in order.items)
    tax = rounded(order.tax * paid / before, order.currency) if paid < before else order.tax
    record.update(tax=float(tax), discount=float(max(prices + tax - paid, ZERO)))
