import re
from collections import Counter
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from tools.core.arguments import ItemIds
from tools.core.context import Context
from tools.core.forms import Form, switch_input
from tools.core.operation import Draft, operation
from tools.core.proposal import FormField
from tools.core.rows import items_detail
from tools.model.changes import Movement, OrderChange
from tools.model.orders import Item, Order, Product, Variant
from tools.rules.eligibility import check_undisputed
from tools.rules.payments import check_payer
from tools.rules.settings import UNPACKED, UNSHIPPED, StateRule
from tools.values.money import ZERO, formatted, total
from tools.values.result import Refusal
from tools.values.text import _, one_of

MOST_NAMED = 8


class AddOrderItems(OrderChange, frozen=True):
    kind: Literal["add_order_items"] = "add_order_items"
    new_item_ids: tuple[str, ...] = Field(min_length=1)  # one per unit
    free: bool = False
    cost: Decimal  # to the customer, with tax
    worth: Decimal  # at list prices
    payment_method_id: str | None = None  # in a shop that charges

    @property
    def movements(self) -> tuple[Movement, ...]:
        if self.free:
            return (Movement(kind="given", amount=self.worth),)
        return (Movement(kind="charged" if self.payment_method_id else "invoiced", amount=self.cost),)


async def _products_input(form: Form) -> list[FormField]:
    values = (", ".join(form.change.new_item_ids),) if form.change else ()
    label = _("Items by name or id, one for each unit, with commas between")
    return [FormField(name="new_item_ids", label=label, kind="text", values=values)]


@operation(
    change=AddOrderItems,
    button=_("Add items"),
    position=64,
    asked_by=r"\badd\b|throw in|加",
    done=_("The items are added to order {order}."),
    counts_as=("items",),
    states=StateRule(
        _("items can be added"),
        _("Items can be added when the order is {state}."),
        default=UNPACKED,
        possible=UNSHIPPED,
        strict=(),
    ),
    check_open=lambda context, order: check_undisputed(order),
    form=[_products_input, switch_input("free", _("Price"), no=_("The customer pays"), yes=_("Free"))],
)
async def add_order_items(
    context: Context,
    order: Order,
    new_item_ids: Annotated[ItemIds, Field(description="From get_product, one per unit.")],
    free: bool = False,
) -> Draft:
    """Propose to add items to an unshipped order. free only if staff say so."""
    check_undisputed(order)
    shop = context.shop
    if free and order.discount_codes and not shop.abilities.free_beside_codes:
        raise Refusal(
            _("This shop cannot add a free item to an order that has a discount code."),
            "Offer a discount code or a refund of an amount instead.",
        )
    found = {name: await _find(context, name) for name in dict.fromkeys(new_item_ids)}
    items = [found[name][0].item(found[name][1]) for name in new_item_ids]
    ids = tuple(item.item_id for item in items)
    for product, variant in found.values():
        _check_stock(product.item(variant), variant, Counter(ids)[variant.item_id])
    listed = total(item.price for item in items)
    same_currency = order.currency == shop.currency
    quote = ZERO if free and same_currency else await shop.quote_swap(order, (), ids)
    cost, worth = ZERO if free else quote, listed if same_currency else quote
    method_id = (
        check_payer(context.rules.payments, order, None, cost) if cost and shop.abilities.charges else None
    )
    if not cost:
        money = _("No money moves. Goods worth {amount} are added, free.")
    elif method_id:
        money = _("Charges {amount} to {method} now.")
    elif shop.abilities.invoices:
        money = _(
            "No money moves now. The customer will owe {amount}, to pay by the shop's invoice or pay link."
        )
    else:
        money = _("No money moves. The customer will owe {amount}: collect it in the shop.")
    slots = {"method": order.customer.method_label(method_id)} if method_id else {}
    priced_in_shop = order.model_copy(update={"currency": shop.currency})
    return Draft(
        AddOrderItems(
            order_id=order.id,
            new_item_ids=ids,
            free=free,
            cost=cost,
            worth=worth,
            payment_method_id=method_id,
        ),
        title=_("Add items to order {order}", order=order.id),
        details=[items_detail(priced_in_shop, items)],
        amount=max(cost, worth),
        money=money.filled(amount=formatted(cost or worth, order.currency), **slots),
        usually_approver=_("The goods are given free.") if free else None,
        # Of two cards for the same item, the second goes stale.
        basis=[item.item_id for item in order.items if item.item_id in ids],
    )


async def _find(context: Context, name: str) -> tuple[Product, Variant]:
    """By a variant's id, or by words that fit only one."""
    if product := await context.shop.get_product(name):
        fitting = [(product, each) for each in product.variants if name in (each.item_id, product.id)]
    else:
        fitting = [
            (product, each)
            for product in await context.shop.search_products(name, MOST_NAMED)
            for each in product.variants
            if _words(name) <= _words(product.item(each).label)
        ]
    if len(fitting) == 1:
        return fitting[0]
    advice = "Give a variant's item id from get_product. If none clearly fits, ask."
    if not fitting:
        raise Refusal(_("The shop sells no such item."), advice)
    labels = (product.item(each).label for product, each in fitting[:MOST_NAMED])
    raise Refusal(_("Which is meant, such as {items}?", items=one_of(labels)), advice)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _check_stock(item: Item, variant: Variant, wanted: int) -> None:
    if not variant.available:
        raise Refusal(_("{item} is out of stock.", item=item.label))
    if variant.stock is not None and 0 < variant.stock < wanted:
        raise Refusal(_("Only {count} × {item} is in stock.", count=variant.stock, item=item.label))
