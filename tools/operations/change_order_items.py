from collections import Counter
from collections.abc import Sequence
from typing import Literal

from tools.core.arguments import DifferenceMethod, ItemIds, NewItemIds
from tools.core.context import Context
from tools.core.operation import Draft, operation, states_allowing
from tools.core.rows import items_detail
from tools.model.changes import Movement, Swap, paid_back
from tools.model.orders import Item, Order, Transfer
from tools.proposals.swaps import price_swap, variants_input
from tools.rules.ledger import pick_items
from tools.rules.settings import UNPACKED, UNSHIPPED, StateRule
from tools.values.result import Refusal
from tools.values.text import _


class ChangeOrderItems(Swap, frozen=True):
    kind: Literal["change_order_items"] = "change_order_items"

    @property
    def movements(self) -> tuple[Movement, ...]:
        if self.difference > 0:  # a shop that charges it says so in its receipt
            return (Movement(kind="invoiced", amount=self.difference),)
        return paid_back([Transfer(payment_method_id=self.payment_method_id, amount=-self.difference)])


@operation(
    change=ChangeOrderItems,
    button=_("Change items"),
    position=60,
    asked_by="change|swap|换|改",
    done=_("The items of order {order} are changed."),
    counts_as=("items", "exchange", "replace"),
    states=StateRule(
        _("an order's items can be changed"),
        _("An order's items can be changed when the order is {state}."),
        default=UNPACKED,
        possible=UNSHIPPED,
        strict=("pending",),
    ),
    form=[variants_input()],
    picks_items_first=True,
)
async def change_order_items(
    context: Context,
    order: Order,
    item_ids: ItemIds,
    new_item_ids: NewItemIds,
    payment_method_id: DifferenceMethod = None,
) -> Draft:
    """Propose to swap items of an order that has not shipped for other variants of the same products.
    Put all of the order's swaps in one call.
    """
    swap = await price_swap(context, order, pick_items(order, item_ids), new_item_ids, payment_method_id)
    for old, new in zip(swap.olds, swap.news, strict=True):
        if old.item_id == new.item_id:
            raise Refusal(
                _("Order {order} already has {item}.", order=order.id, item=old.label),
                "List only the items that change.",
            )
    change, alike = ChangeOrderItems(**swap.change_fields()), _same_product_units(order, swap.olds)
    conditions = []
    if "items changed" not in context.rules.states[change.kind]:
        conditions.append(_("They can be changed only once."))
    if "items changed" not in states_allowing(context.rules, "cancel"):
        conditions.append(_("Afterwards the order cannot be cancelled."))
    before = [items_detail(order, alike, _("In the order before this change"))] if alike else []
    return Draft(
        change,
        title=_("Change items in order {order}", order=order.id),
        details=[*swap.details(), *before],
        amount=swap.amount,
        money=swap.money(now=True),
        conditions=conditions,
        basis=[item.item_id for item in alike],
    )


def _same_product_units(order: Order, items: Sequence[Item]) -> list[Item]:
    """A swap before shipping leaves no case behind, so here the order's units make a second card go stale."""
    units = Counter(item.product_id for item in order.items)
    several = {item.product_id for item in items if units[item.product_id] > 1}
    return [item for item in order.items if item.product_id in several]
