"""Prices a swap of variants without opening a draft in Medusa. The draft is checked against it later."""

from collections.abc import Sequence
from dataclasses import dataclass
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
class SwappedUnit:
    """The new unit is of the same product, so it has the old one's rate of tax."""

    old: records.Line
    variant_id: str
    list_price: Decimal
    total: Decimal  # with tax

    @property
    def unit_price(self) -> Decimal:
        """What Medusa is given: the discount is taken off, and it adds the tax."""
        return self.total / self.old.tax_factor


async def price_swap(
    catalogue: Catalogue, sale: Sale, item_ids: Sequence[str], new_item_ids: Sequence[str]
) -> list[SwappedUnit]:
    sale.require_captured()
    order, olds = sale.record, sale.pick(item_ids)
    if len(olds) != len(new_item_ids):
        raise ShopRefused(sentences.ONE_FOR_ONE)
    products = {each: await catalogue.get(each) for each in {old.product_id for old in olds}}
    units = []
    for old, new_id in zip(olds, new_item_ids, strict=True):
        product = products[old.product_id]
        variants = product.variants if product else []
        prices = {each.id: list_price(each, order.currency, order.region_id) for each in variants}
        if (price := prices.get(new_id)) is None:
            raise ShopRefused(
                _(
                    "Medusa has no price in {currency} for that variant of the product.",
                    currency=order.currency,
                )
            )
        old_price = prices.get(old.variant_id)
        if old_price is None:
            old_price = sale.list_price(old)
        cost = price_after_swap(
            old.unit_total, old_price * old.tax_factor, price * old.tax_factor, order.currency
        )
        units.append(SwappedUnit(old, new_id, price, cost))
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
