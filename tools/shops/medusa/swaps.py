"""Prices swapped and added items without opening a draft in Medusa. The draft is checked against it later."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from tools.model.shop import ShopRefused
from tools.rules.ledger import price_after_swap, refund_value
from tools.shops import sentences
from tools.shops.medusa import records
from tools.shops.medusa.catalogue import Catalogue, list_price
from tools.shops.medusa.sale import Sale
from tools.values.money import ZERO, rounded, total
from tools.values.text import _


@dataclass(frozen=True)
class NewUnit:
    variant_id: str
    list_price: Decimal
    tax_factor: Decimal
    total: Decimal  # with tax

    @property
    def unit_price(self) -> Decimal:
        """What Medusa is given: the discount is taken off, and it adds the tax."""
        return self.total / self.tax_factor


@dataclass(frozen=True)
class SwappedUnit(NewUnit):
    old: records.Line


async def price_additions(catalogue: Catalogue, sale: Sale, item_ids: Sequence[str]) -> list[NewUnit]:
    sale.require_captured()
    order = sale.record
    today, like = (
        await list_prices(catalogue, order, item_ids),
        max(order.items, key=lambda line: line.tax_rate),
    )
    return [_new_unit(order, today, each, like) for each in item_ids]


async def price_swap(
    catalogue: Catalogue, sale: Sale, item_ids: Sequence[str], new_item_ids: Sequence[str]
) -> list[SwappedUnit]:
    sale.require_captured()
    order, olds = sale.record, sale.pick(item_ids)
    if len(olds) != len(new_item_ids):
        raise ShopRefused(sentences.ONE_FOR_ONE)
    today = await list_prices(catalogue, order, [*new_item_ids, *(old.variant_id for old in olds)])
    units = []
    for old, new_id in zip(olds, new_item_ids, strict=True):
        new = _new_unit(order, today, new_id, like=old)
        old_price = today[old.variant_id][1] if old.variant_id in today else sale.list_price(old)
        cost = price_after_swap(old.unit_total, old_price * old.tax_factor, new.total, order.currency)
        units.append(SwappedUnit(new_id, new.list_price, new.tax_factor, cost, old))
    if difference(sale, units) < 0:
        sale.require_nothing_owed()
    return units


def difference(sale: Sale, units: Sequence[SwappedUnit]) -> Decimal:
    """After a refund by amount, a cheaper variant pays back a share of what the old one now refunds."""
    items = {item.line_id: item for item in sale.order.items}
    paid = sale.worth(unit.old for unit in units)
    left = refund_value(sale.order, [items[unit.old.id] for unit in units], paid)
    share = left / paid if paid else ZERO
    steps = (unit.total - unit.old.unit_total for unit in units)
    exact = total(step if step > 0 else step * share for step in steps)
    return max(rounded(exact, sale.record.currency), -left) + ZERO  # never "-0"


def waive(units: Sequence[SwappedUnit], amount: Decimal) -> list[SwappedUnit]:
    """Takes the amount off the dearer units, each by its share."""
    steps = [max(unit.total - unit.old.unit_total, ZERO) for unit in units]
    share = amount / total(steps) if amount else ZERO
    return [
        replace(unit, total=max(unit.total - step * share, ZERO))
        for unit, step in zip(units, steps, strict=True)
    ]


async def list_prices(
    catalogue: Catalogue, order: records.Order, variant_ids: Sequence[str]
) -> dict[str, tuple[str, Decimal]]:
    """The product and today's price of each variant that has one."""
    found: dict[str, tuple[str, Decimal]] = {}
    for variant_id in dict.fromkeys(variant_ids):
        if variant_id not in found and (product := await catalogue.get(variant_id)):
            for each in product.variants:
                if (price := list_price(each, order.currency, order.region_id)) is not None:
                    found[each.id] = product.id, price
    return found


def _new_unit(
    order: records.Order, today: dict[str, tuple[str, Decimal]], variant_id: str, like: records.Line
) -> NewUnit:
    """Only a draft tells a product's tax, so one that is not in the order is taken to be taxed as `like`."""
    if variant_id not in today:
        raise ShopRefused(
            _("Medusa has no price in {currency} for that variant of the product.", currency=order.currency)
        )
    product_id, price = today[variant_id]
    factor = next((line for line in (like, *order.items) if line.product_id == product_id), like).tax_factor
    return NewUnit(variant_id, price, factor, price * factor)
