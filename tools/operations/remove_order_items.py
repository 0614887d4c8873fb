from collections import Counter
from typing import Annotated, Literal

from pydantic import Field

from tools.core.arguments import ItemIds
from tools.core.context import Context
from tools.core.forms import items_input, text_input
from tools.core.operation import Draft, operation
from tools.core.rows import items_detail, reason_details, refund_sentence, units_of
from tools.model.changes import ItemsChange, Movement, paid_back
from tools.model.orders import Item, Order, Transfer
from tools.rules.eligibility import check_is_goods, check_undisputed
from tools.rules.ledger import back_to_origin, line_ids, pick_items, refund_value, refundable, unshipped_items
from tools.rules.settings import UNPACKED, UNSHIPPED, StateRule
from tools.values.money import total
from tools.values.personal import Personal
from tools.values.result import Refusal
from tools.values.text import _


class RemoveOrderItems(ItemsChange, frozen=True):
    """The units leave the order, and are never shipped."""

    kind: Literal["remove_order_items"] = "remove_order_items"
    refunds: tuple[Transfer, ...]  # to what paid, with the units' duties. Empty when nothing was taken
    reason: str | None = None

    @property
    def movements(self) -> tuple[Movement, ...]:
        return paid_back(self.refunds)


_WHOLE_ORDER = _("That would leave nothing in order {order}. Cancel the order instead.")


def _check_open(context: Context, order: Order) -> list[Item]:
    check_undisputed(order)
    if not (waiting := unshipped_items(order)):
        raise Refusal(
            _("Nothing in order {order} is still waiting to be shipped.", order=order.id), "Offer a return."
        )
    if len(order.items) == 1:
        raise Refusal(_WHOLE_ORDER.filled(order=order.id), "Offer cancel_order.")
    return waiting


@operation(
    change=RemoveOrderItems,
    button=_("Remove items"),
    position=62,
    asked_by="remove|take .{0,40}(?:off|out)|drop|back.?order|删|去掉",
    done=_("The items are taken off order {order}."),
    counts_as=("items", "refund"),
    states=StateRule(
        _("items that have not shipped can be removed"),
        _("Items that have not shipped can be removed when the order is {state}."),
        default=(*UNPACKED, "processed", "partly delivered"),
        possible=(*UNSHIPPED, "processed", "partly delivered"),
        strict=(),
    ),
    check_open=_check_open,
    form=[items_input, text_input("reason", _("Reason"), required=False)],
)
async def remove_order_items(
    context: Context,
    order: Order,
    item_ids: ItemIds,
    reason: Annotated[str | None, Personal("FREE_TEXT"), Field(max_length=500)] = None,
) -> Draft:
    """Propose to take unshipped or back-ordered items off an order, and refund them."""
    waiting = Counter(item.item_id for item in _check_open(context, order))
    items = pick_items(order, item_ids)
    check_is_goods(items, shipped=False)
    if gone := Counter(item.item_id for item in items) - waiting:
        raise Refusal(
            _("{item} in order {order} has already been shipped.", item=order.names(gone)[0], order=order.id),
            "Offer a return.",
        )
    if len(items) == len(order.items):
        raise Refusal(_WHOLE_ORDER.filled(order=order.id), "Offer cancel_order.")
    quote = await context.shop.quote_refund(order, line_ids(order, items) or [i.item_id for i in items])
    amount = min(refund_value(order, items, quote) + total(item.duties for item in items), refundable(order))
    refunds = back_to_origin(order, amount)
    named = {item.item_id for item in items}
    return Draft(
        RemoveOrderItems(**units_of(order, items), refunds=refunds, reason=reason),
        title=_("Remove items from order {order}", order=order.id),
        details=[items_detail(order, items), *reason_details(reason)],
        amount=max(amount, min(quote, order.authorised)),
        money=refund_sentence(order, refunds, now=True),
        # Removing leaves no case behind, so the like units make a second card go stale.
        basis=[item.item_id for item in order.items if item.item_id in named],
    )
