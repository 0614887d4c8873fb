"""How a customer stands with the shop, for whoever decides about money."""

from collections.abc import Sequence

from tools.model.orders import Order
from tools.model.shop import Abilities
from tools.values.text import Text, _, joined, ngettext


def standing(orders: Sequence[Order], abilities: Abilities) -> Text:
    """The share counts units, so that no currencies are added."""
    cases = [case for order in orders for case in order.cases]
    bought = sum(len(order.items) for order in orders if order.state != "cancelled")
    returned = sum(len(case.item_ids) for case in cases if case.kind == "return")
    claims = sum(case.kind in ("replacement", "refund") for case in cases)
    disputes = sum(order.dispute is not None for order in orders)
    share = _(
        "{returned} of {bought} items returned ({percent}%)",
        returned=returned,
        bought=bought,
        percent=round(100 * returned / bought) if bought else 0,
    )
    figures = _(
        "{orders} · {share} · {claims} · {disputes}.",
        orders=ngettext("{count} order", "{count} orders", len(orders)),
        share=share,
        claims=ngettext("{count} claim", "{count} claims", claims),
        disputes=ngettext("{count} dispute", "{count} disputes", disputes),
    )
    return joined([figures, how_far(len(orders), abilities)])


def how_far(orders: int, abilities: Abilities) -> str | None:
    if abilities.history_orders and orders >= abilities.history_orders:
        return _("I looked only at the newest {count} orders.", count=orders)
    if abilities.history_days:
        return _("The shop shows me only the orders of the last {days} days.", days=abilities.history_days)
    return None
