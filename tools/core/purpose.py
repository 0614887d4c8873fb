"""Why a change is made and which products it is about, as reports group them."""

from collections import defaultdict
from decimal import Decimal

from tools.core.context import Context
from tools.model.changes import Change, ItemsChange
from tools.model.orders import Case, Order


def reason_for(change: Change, order: Order | None) -> str | None:
    """A return's completion has the reason for which it was opened."""
    reason: str | None = getattr(change, "reason", None) or getattr(_case(change, order), "reason", None)
    return reason


async def products_in(context: Context, change: Change, order: Order | None) -> dict[str, Decimal]:
    """Each product's name, and the weight by which it shares in the money."""
    weights: dict[str, Decimal] = defaultdict(Decimal)
    if order is None:
        return {}
    if about := change if isinstance(change, ItemsChange) else _case(change, order):
        prices = {key: item.price for item in order.items for key in (item.item_id, item.line_id)}
        for name, unit in zip(order.names(about.item_ids), about.units, strict=True):
            weights[name] += prices.get(unit, 0)
    elif added := getattr(change, "new_item_ids", ()):
        for item_id in dict.fromkeys(added):
            if (product := await context.shop.get_product(item_id)) and (variant := product.variant(item_id)):
                weights[product.name] += variant.price * added.count(item_id)
    elif change.covers_all_items:
        for item in order.items:
            weights[item.name] += item.price
    return dict(weights)


def _case(change: Change, order: Order | None) -> Case | None:
    reference = getattr(change, "reference", None)
    return next((each for each in order.cases if each.reference == reference), None) if order else None
