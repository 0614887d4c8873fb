import asyncio
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from tools.core.arguments import ItemIds, NewItemIds, Reason
from tools.core.context import Context
from tools.core.forms import Form, choice, items_input, text_input
from tools.core.loading import known_addresses
from tools.core.operation import Draft, operation, passing_items
from tools.core.proposal import Detail, FormField, Option
from tools.core.rows import (
    address_details,
    items_detail,
    reason_details,
    same_item_cases,
    same_item_details,
    units_of,
)
from tools.model.changes import ItemsChange
from tools.model.orders import Item, Order
from tools.proposals.claims import (
    NOTHING_COMES_BACK,
    check_claim,
    claim_reason_input,
    claimed,
    earlier_claims,
)
from tools.proposals.swaps import in_stock, load_product_of
from tools.rules.eligibility import check_is_goods, check_undisputed
from tools.rules.ledger import pick_items
from tools.rules.settings import SHIPPED, StateRule
from tools.values.address import parse_address
from tools.values.countries import country_code
from tools.values.money import ZERO, formatted, total
from tools.values.personal import Personal
from tools.values.postal import Address
from tools.values.result import Refusal
from tools.values.text import _, joined
from tools.values.wording import counted

MOST_PRODUCTS = 5  # each is a read of the shop, and a form must open at once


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


async def _variant_input(form: Form) -> list[FormField]:
    items = pick_items(form.order, form.change.units) if form.change else form.items
    chosen = set(form.change.new_item_ids) - set(form.change.item_ids) if form.change else set()
    product_ids = list(dict.fromkeys(item.product_id for item in items))[:MOST_PRODUCTS]
    products = await asyncio.gather(*map(form.context.shop.get_product, product_ids))
    options = [
        Option(value=each.item_id, label=product.item(each).label)
        for product in products
        if product and len(product.variants) > 1
        for each in product.variants
        if each.available
    ]
    if not options or len(chosen) > 1:
        return []
    options.sort(key=lambda option: option.value not in chosen)
    field = choice("new_item_ids", _("Send another variant"), options)
    return [field.model_copy(update={"values": tuple(chosen), "required": False})]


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
    form=[
        items_input,
        claim_reason_input,
        _variant_input,
        text_input("address", _("Send to, if not the order's address"), required=False),
    ],
)
async def replace_items(
    context: Context,
    order: Order,
    item_ids: ItemIds,
    reason: Reason,
    new_item_ids: Annotated[NewItemIds | None, Field(description="Only for other variants.")] = None,
    address: Annotated[str | None, Personal("ADDRESS"), Field(max_length=500)] = None,
) -> Draft:
    """Propose to send damaged, missing, wrong or lost items again, free and with no return."""
    items, reason = claimed(context, order, item_ids, reason)
    check_is_goods(items, shipped=True)
    news = await _to_send(context, items, new_item_ids or ())
    is_priced = order.currency == context.shop.currency
    worth = total(
        max(old.worth, new.price if is_priced else ZERO) for old, new in zip(items, news, strict=True)
    )
    others = tuple(new.item_id for new in news)
    others = () if others == tuple(item.item_id for item in items) else others
    details = [items_detail(order, items)]
    if others:
        details.append(
            Detail(label=_("Sent in their place"), value=joined(counted([n.label for n in news]), "lines"))
        )
    elsewhere = None
    if address:
        given = parse_address(address, [order.address, *await known_addresses(context, order.customer)])
        if given != order.address:
            elsewhere = given
            details += _elsewhere_details(context, order, given)
    if (others or elsewhere) and not context.shop.abilities.varies_replacements:
        raise Refusal(_("This shop can send only the same items again, to the order's address."))
    change = ReplaceItems(**units_of(order, items), reason=reason, new_item_ids=others, address=elsewhere)
    return Draft(
        change,
        title=_("Replace items of order {order}", order=order.id),
        details=[
            *details,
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
        changes_address=elsewhere is not None,
    )


async def _to_send(context: Context, items: Sequence[Item], new_item_ids: Sequence[str]) -> list[Item]:
    """One id for several units, as a form gives it, stands for all those of its product."""
    products = [await load_product_of(context, item) for item in items]
    wanted = list(new_item_ids) or [item.item_id for item in items]
    if len(wanted) == 1 and any(product.variant(wanted[0]) for product in products):
        wanted = [
            wanted[0] if p.variant(wanted[0]) else i.item_id for p, i in zip(products, items, strict=True)
        ]
    if len(wanted) != len(items):
        raise Refusal(
            _("Each item needs exactly one new item."), "Give item_ids and new_item_ids of equal length."
        )
    for item, product, item_id in zip(items, products, wanted, strict=True):
        variant = product.variant(item_id)
        if item_id == item.item_id and not (variant and variant.available):
            raise Refusal(
                _("{item} is out of stock.", item=item.label),
                "Offer another variant, or a refund with no return.",
            )
    return [in_stock(product, item_id) for product, item_id in zip(products, wanted, strict=True)]


def _elsewhere_details(context: Context, order: Order, address: Address) -> list[Detail]:
    abilities, details = context.shop.abilities, address_details(order.address, address)
    if not abilities.one_address:
        return details
    if not abilities.changes_country and country_code(address.country) != country_code(order.address.country):
        raise Refusal(_("This shop cannot move an order to another country."), "Offer a refund instead.")
    return [*details, Detail(label=_("Note"), value=_("In this shop, the order's own address changes too."))]
