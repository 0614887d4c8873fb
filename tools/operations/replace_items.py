from typing import Literal

from tools.core.arguments import ItemIds, Reason
from tools.core.context import Context
from tools.core.forms import items_input
from tools.core.operation import Draft, operation, passing_items
from tools.core.rows import items_detail, reason_details, same_item_cases, same_item_details, units_of
from tools.model.changes import ItemsChange
from tools.model.orders import Item, Order
from tools.proposals.claims import (
    NOTHING_COMES_BACK,
    check_claim,
    claim_reason_input,
    claimed,
    earlier_claims,
)
from tools.proposals.swaps import load_product_of
from tools.rules.eligibility import check_is_goods, check_undisputed
from tools.rules.settings import SHIPPED, StateRule
from tools.values.money import ZERO, formatted
from tools.values.postal import Address
from tools.values.result import Refusal
from tools.values.text import _


class ReplaceItems(ItemsChange, frozen=True):
    kind: Literal["replace_items"] = "replace_items"
    reason: str
    new_item_ids: tuple[str, ...] = ()  # in step with `item_ids`, where other variants are sent
    address: Address | None = None  # where it is not the order's

    @property
    def sent_item_ids(self) -> tuple[str, ...]:
        return self.new_item_ids or self.item_ids


def _check_open(context: Context, order: Order) -> list[Item]:
    check_undisputed(order)
    return passing_items(order, lambda item: check_claim(order, [item], shipped=True))


@operation(
    change=ReplaceItems,
    button=_("Send again"),
    position=80,
    asked_by="replace|another|resend|补发|重发",
    done=_("The items of order {order} are sent again."),
    counts_as=("replace",),
    usually_approver=NOTHING_COMES_BACK,
    states=StateRule(
        _("items can be replaced without a return"),
        _("Items can be replaced without a return when the order is {state}."),
        default=SHIPPED,
        possible=SHIPPED,
        strict=(),
    ),
    check_open=_check_open,
    form=[items_input, claim_reason_input],
)
async def replace_items(context: Context, order: Order, item_ids: ItemIds, reason: Reason) -> Draft:
    """Propose to send the same items again, free and with no return, when they were damaged, missing,
    wrong or lost.
    """
    items, reason = claimed(context, order, item_ids, reason)
    check_is_goods(items, shipped=True)
    worth = ZERO
    for item in items:
        variant = (await load_product_of(context, item)).variant(item.item_id)
        if not (variant and variant.available):
            raise Refusal(
                _("{item} is out of stock.", item=item.label),
                "Offer a refund with no return, or an exchange.",
            )
        worth += max(item.worth, variant.price if order.currency == context.shop.currency else ZERO)
    change = ReplaceItems(**units_of(order, items), reason=reason)
    return Draft(
        change,
        title=_("Replace items of order {order}", order=order.id),
        details=[
            items_detail(order, items),
            *reason_details(reason),
            await earlier_claims(context, order),
            *same_item_details(order, change.item_ids),
        ],
        amount=worth,
        money=_(
            "No money moves. Goods worth {amount} are sent again, free.",
            amount=formatted(worth, order.currency),
        ),
        basis=same_item_cases(order, change.item_ids),
    )
