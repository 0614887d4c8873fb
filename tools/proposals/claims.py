"""Damaged, missing, wrong or lost goods: made good with nothing coming back, so as a rule by an approver."""

from collections.abc import Sequence

from tools.core.context import Context
from tools.core.forms import reason_input
from tools.core.loading import load_orders
from tools.core.proposal import Detail
from tools.core.rows import case_line
from tools.model.orders import Item, Order
from tools.rules.eligibility import check_is_goods, check_left_the_shop, check_reason, check_undisputed
from tools.rules.ledger import pick_items
from tools.values.reasons import FOR_CLAIMS
from tools.values.text import _, joined

CLAIMS_LISTED = 10
NOTHING_COMES_BACK = _("No goods come back.")

claim_reason_input = reason_input("claims", FOR_CLAIMS)


def check_claim(order: Order, items: Sequence[Item], *, shipped: bool = False) -> None:
    check_is_goods(items, shipped=shipped)
    check_left_the_shop(order, items, delivered=False)


def claimed(context: Context, order: Order, item_ids: Sequence[str], reason: str) -> tuple[list[Item], str]:
    """The units, and the reason in the shop's spelling."""
    check_undisputed(order)
    items = pick_items(order, item_ids)
    check_claim(order, items)
    return items, check_reason(context.rules.claims.reasons, reason, "claims")


async def earlier_claims(context: Context, order: Order) -> Detail:
    orders = await load_orders(context, order.customer.id)
    others = [each for each in orders if each.id != order.id]
    lines = [
        case_line(each, case)
        for each in (order, *others)
        for case in reversed(each.cases)
        if case.kind in ("replacement", "refund")
    ]
    if len(lines) > CLAIMS_LISTED:
        lines[CLAIMS_LISTED:] = [_("and {count} more", count=len(lines) - CLAIMS_LISTED)]
    reach = context.shop.abilities
    if reach.history_orders and len(orders) >= reach.history_orders:
        no_others = _("No others in the newest {count} orders. I did not read older ones.")
        none = _("None in the newest {count} orders. I did not read older ones.")
        lines.append((no_others if lines else none).filled(count=len(orders)))
    elif reach.history_days:
        no_others = _("No others in orders of the last {days} days. I cannot read older ones.")
        none = _("None in orders of the last {days} days. I cannot read older ones.")
        lines.append((no_others if lines else none).filled(days=reach.history_days))
    return Detail(label=_("Earlier claims"), value=joined(lines, "lines") or _("None"))
