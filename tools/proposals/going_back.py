"""Whether delivered goods can go back, for a return or an exchange."""

from collections.abc import Sequence
from dataclasses import dataclass

from tools.core.context import Context
from tools.core.operation import passing_items
from tools.model.orders import Item, Order
from tools.rules.eligibility import (
    check_first_return,
    check_is_goods,
    check_left_the_shop,
    check_state,
    check_undisputed,
    exclusion,
)
from tools.rules.ledger import pick_items, unit_id
from tools.rules.windows import first_to_close, presumed_delivered, window_days
from tools.values.result import Refusal
from tools.values.text import _, joined

REPLACED = _("The item has been replaced before.")


@dataclass(frozen=True)
class GoingBack:
    """The units, and what their `Draft` says of the rules."""

    items: list[Item]
    conditions: Sequence[str] = ()
    rule: str | None = None
    exception: str | None = None


def check_delivered(context: Context, name: str, order: Order) -> str:
    rules = context.rules.returns
    presumed = presumed_delivered(rules, order, context.today)
    rule = check_state(context.rules, name, presumed)
    if presumed is order:
        return rule
    why = _(
        "With no word from the carrier, it counts as delivered after {days} days.", days=rules.transit_days
    )
    return joined([rule, why])


def can_go_back(context: Context, order: Order) -> list[Item]:
    return passing_items(order, lambda item: check_can_go_back(context, order, [unit_id(order, item)], False))


def check_can_go_back(context: Context, order: Order, item_ids: Sequence[str], exception: bool) -> GoingBack:
    rules = context.rules.returns
    order = presumed_delivered(rules, order, context.today)
    check_undisputed(order)
    check_first_return(rules, order)
    items = pick_items(order, item_ids)
    check_is_goods(items, shipped=True)
    check_left_the_shop(order, items, delivered=True)
    broken = [excluded] if (excluded := exclusion(rules, order, items)) else []
    conditions = []
    if first := first_to_close(rules, order, items):
        item, window = first
        if context.today <= window.last_day:
            conditions.append(
                _("The window ({terms}) is open until {day}.", terms=window.terms, day=window.last_day)
            )
        else:
            closed = _("The return window for {item} ({terms}) closed on {day} (rule {rule}).")
            broken.append(
                closed.filled(item=item.name, terms=window.terms, day=window.last_day, rule=window.rule)
            )
    elif any(window_days(rules, order, item)[0] != "unlimited" for item in items):
        conditions.append(_("The shop has no date for this order, so I could not check the window."))
    if not broken:
        return GoingBack(items, conditions)
    if not exception:
        raise Refusal(
            joined([*broken, _("An approver can make an exception.")]),
            "If staff have asked to take it anyway or say that it is faulty, call again with exception=true. "
            "Otherwise offer that.",
            suggests="exception",
        )
    rule = (
        _("An approver can make an exception to an exclusion.")
        if excluded
        else _("An approver can make an exception to a return window.")
    )
    return GoingBack(items, rule=rule, exception=joined(broken))
