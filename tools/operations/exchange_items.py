from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from tools.core.arguments import DifferenceMethod, ItemIds, MakeException, NewItemIds
from tools.core.context import Context
from tools.core.forms import Form, flag_field
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail, FormField
from tools.core.rows import same_item_cases, same_item_details
from tools.model.changes import Swap
from tools.model.orders import Order
from tools.proposals.going_back import REPLACED, can_go_back, check_can_go_back, check_delivered
from tools.proposals.labels import WantsLabel, label_input, plan_label
from tools.proposals.swaps import price_swap, variants_input
from tools.rules.ledger import came_by_exchange, was_replaced
from tools.rules.settings import ARRIVED, StateRule
from tools.values.money import ZERO
from tools.values.result import Refusal
from tools.values.text import _


class ExchangeItems(Swap, frozen=True):
    kind: Literal["exchange_items"] = "exchange_items"
    waived: Decimal = ZERO  # what the customer would have paid; `difference` is then zero
    label: bool = False


def _any_product(context: Context) -> bool:
    return context.rules.returns.exchange_for_other_product and context.shop.abilities.exchanges_products


async def _waiver_input(form: Form) -> list[FormField]:
    change, context = form.change, form.context
    may_waive = context.rules.returns.waive_differences and context.shop.abilities.waives_differences
    if not may_waive or (change and change.difference + change.waived <= 0):
        return []
    meanings = {False: _("The customer pays it"), True: _("Waive it (needs an approver)")}
    return [flag_field("waive_difference", _("A higher price"), meanings, bool(change and change.waived))]


@operation(
    change=ExchangeItems,
    button=_("Exchange items"),
    position=20,
    asked_by="exchange|swap|换",
    done=_("An exchange is open for order {order}."),
    counts_as=("exchange",),
    states=StateRule(
        _("items can be exchanged"),
        _("Items can be exchanged when the order is {state}."),
        default=ARRIVED,
        possible=ARRIVED,
        strict=("delivered",),
    ),
    check_states=check_delivered,
    check_open=can_go_back,
    form=[
        variants_input(lambda context: context.rules.returns.exchange_for_same_item, _any_product),
        _waiver_input,
        label_input,
    ],
    picks_items_first=True,
)
async def exchange_items(
    context: Context,
    order: Order,
    item_ids: ItemIds,
    new_item_ids: NewItemIds,
    payment_method_id: DifferenceMethod = None,
    exception: MakeException = False,
    waive_difference: bool = False,
    label: WantsLabel = None,
) -> Draft:
    """Propose to exchange delivered items for others. Put all of an order's exchanges in one call."""
    if waive_difference and not context.rules.returns.waive_differences:
        raise Refusal(_("A price difference cannot be waived (rule returns.waive_differences)."))
    going_back = check_can_go_back(context, order, item_ids, exception)
    swap = await price_swap(
        context,
        order,
        going_back.items,
        new_item_ids,
        payment_method_id,
        any_product=_any_product(context),
        waive=waive_difference,
    )
    for old, new in zip(swap.olds, swap.news, strict=True):
        if old.item_id == new.item_id and not context.rules.returns.exchange_for_same_item:
            raise Refusal(
                _(
                    "{item} can be exchanged only for another variant (rule returns.exchange_for_same_item).",
                    item=old.name,
                )
            )
    label, label_details = plan_label(context, label, gift=order.gift)
    change = ExchangeItems(**swap.change_fields(), waived=swap.waived, label=label)
    warning = Detail(
        label=_("Gift"), value=_("The price difference is settled with the buyer, not the recipient.")
    )
    return Draft(
        change,
        title=_("Exchange from order {order}", order=order.id),
        details=[
            *swap.details(),
            *([warning] if order.gift and swap.difference else []),
            *label_details,
            *same_item_details(order, change.item_ids),
        ],
        amount=swap.amount,
        money=swap.money(now=False),
        rule=going_back.rule,
        conditions=going_back.conditions,
        needs_approver=_("The price difference is waived.")
        if swap.waived
        else _sent_again_before(order, change.item_ids),
        exception=going_back.exception,
        basis=same_item_cases(order, change.item_ids),
    )


def _sent_again_before(order: Order, item_ids: Sequence[str]) -> str | None:
    if was_replaced(order, item_ids):
        return REPLACED
    return _("The item has been exchanged before.") if came_by_exchange(order, item_ids) else None
