"""Checks and prices the swap of items for other variants, before shipping or after delivery."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from tools.core.context import Context
from tools.core.forms import LEAVE_OUT, MOST_OPTIONS, SWAP, Form, Input, choice, method_field, numbered
from tools.core.proposal import Detail, FormField, Option
from tools.core.rows import NO_MONEY, left_owing, refund_sentence, units_of
from tools.model.orders import STORE_CREDIT, Item, Order, Product, Transfer
from tools.model.shop import Abilities
from tools.rules.eligibility import check_is_goods, check_undisputed
from tools.rules.ledger import back_to_origin, line_ids, pick_items, unit_id
from tools.rules.payments import check_payer
from tools.values.money import ZERO, formatted, total
from tools.values.result import Refusal
from tools.values.text import _

_MOST_PRODUCTS = 10
# By whether the customer pays, and whether that is now.
_DIFFERENCE = {
    (True, True): _("Charges the difference of {amount} to {method} now."),
    (True, False): _("Charges the difference of {amount} to {method} once the goods are back, not now."),
    (False, True): _("Refunds the difference of {amount} to {method} now."),
    (False, False): _("Refunds the difference of {amount} to {method} once the goods are back, not now."),
}


@dataclass(frozen=True)
class PricedSwap:
    order: Order
    olds: Sequence[Item]
    news: Sequence[Item]
    difference: Decimal
    method_id: str
    old_lists: Sequence[Decimal]  # today's list prices of the old items
    list_currency: str  # of those, and of the new items' prices
    abilities: Abilities
    waived: Decimal = ZERO  # what the customer would have paid

    @property
    def amount(self) -> Decimal:
        """The money that moves or the goods' added value, whichever is more."""
        added = (max(new.price - old, ZERO) for old, new in zip(self.old_lists, self.news, strict=True))
        return max(
            abs(self.difference),
            self.waived,
            total(added) if self.list_currency == self.order.currency else ZERO,
        )

    def details(self) -> list[Detail]:
        details = [
            Detail(
                label=old.name,
                before=f"{old.label}, {formatted(old_list, self.list_currency)}",
                value=f"{new.label}, {formatted(new.price, self.list_currency)}",
                goods=True,
            )
            for old, old_list, new in zip(self.olds, self.old_lists, self.news, strict=True)
        ]
        paid = total(old.price for old in self.olds)
        if (
            paid != total(self.old_lists)
            or self.difference + self.waived != total(new.price for new in self.news) - paid
        ):
            paid_text = formatted(paid, self.order.currency)
            details.append(
                Detail(
                    label=_("Prices"), value=_("Today's list prices. {amount} was paid.", amount=paid_text)
                )
            )
        return details

    def money(self, *, now: bool) -> str:
        if self.waived:
            waived = formatted(self.waived, self.order.currency)
            return _("No money moves. The difference of {amount} is waived.", amount=waived)
        if not self.difference:
            return NO_MONEY
        amount = formatted(abs(self.difference), self.order.currency)
        if self.difference > 0 and not self.abilities.charges:
            return left_owing(amount)
        if self.difference < 0 and not self.abilities.charges:  # no payment gets back more than it gave
            refunds = back_to_origin(self.order, -self.difference, self.method_id)
            if [each.payment_method_id for each in refunds] != [self.method_id]:
                return refund_sentence(self.order, refunds, now=now)
        if self.difference < 0 and self.order.customer.is_manual(self.method_id):
            refund = Transfer(payment_method_id=self.method_id, amount=-self.difference)
            return refund_sentence(self.order, [refund], now=now)
        method = self.order.customer.method_label(self.method_id)
        return _DIFFERENCE[self.difference > 0, now].filled(amount=amount, method=method)

    def change_fields(self) -> dict[str, Any]:
        """Those of a `Swap`."""
        return units_of(self.order, self.olds) | {
            "new_item_ids": tuple(new.item_id for new in self.news),
            "difference": self.difference,
            "payment_method_id": self.method_id,
        }


async def price_swap(
    context: Context,
    order: Order,
    olds: Sequence[Item],
    new_item_ids: Sequence[str],
    method_id: str | None,
    *,
    any_product: bool = False,
    waive: bool = False,
) -> PricedSwap:
    if len(olds) != len(new_item_ids):
        raise Refusal(
            _("Each item needs exactly one new item."), "Give item_ids and new_item_ids of equal length."
        )
    check_is_goods(olds, shipped=False)
    lists, news = [], []
    for old, item_id in zip(olds, new_item_ids, strict=True):
        own = await context.shop.get_product(old.product_id)
        product = own if own and own.variant(item_id) else None
        if any_product and not product and not (product := await context.shop.get_product(item_id)):
            raise Refusal(_("The shop does not sell that item."), "get_product lists a product's item ids.")
        news.append(in_stock(product or await load_product_of(context, old), item_id))
        lists.append(own.list_price(old) if own else old.worth)
    difference = await context.shop.quote_swap(
        order, line_ids(order, olds) or [old.item_id for old in olds], new_item_ids
    )
    if difference < 0:
        check_undisputed(order)
    shop, waived = context.shop, max(difference, ZERO) if waive else ZERO
    if waived and not shop.abilities.waives_differences:
        raise Refusal(_("From here, this shop cannot waive a price difference."), "Offer to hand off.")
    difference -= waived
    method_id = check_payer(context.rules.payments, order, method_id, difference)
    return PricedSwap(order, olds, news, difference, method_id, lists, shop.currency, shop.abilities, waived)


async def load_product_of(context: Context, item: Item) -> Product:
    product = await context.shop.get_product(item.product_id)
    if product is None:
        raise Refusal(
            _("The shop no longer sells {item}.", item=item.name), "Offer a refund or a return instead."
        )
    return product


def in_stock(product: Product, item_id: str) -> Item:
    variant = product.variant(item_id)
    advice = f"get_product with {product.id} lists the variants. If none clearly fits, ask."
    if variant is None:
        raise Refusal(
            _("{item} can be swapped only for a variant of the same product.", item=product.name), advice
        )
    if not variant.available:
        raise Refusal(_("{item} is out of stock.", item=product.item(variant).label), advice)
    return product.item(variant)


def variants_input(
    same_will_do: Callable[[Context], bool] = lambda context: False,
    any_product: Callable[[Context], bool] = lambda context: False,
) -> Input:
    """A menu for each unit that is swapped. A card's also asks who settles the difference."""

    async def fields(form: Form) -> list[FormField]:
        if form.change:
            return await _chosen_variants(form)
        return [
            await _variants_in_stock(form, index, same_will_do(form.context), any_product(form.context))
            for index in range(len(form.items))
        ]

    return fields


async def _variants_in_stock(form: Form, index: int, same_will_do: bool, any_product: bool) -> FormField:
    """A menu cannot hold a catalogue, so of other products it has those of the item's category."""
    old, shop = form.items[index], form.context.shop
    products = [await load_product_of(form.context, old)]
    if any_product and old.category:
        alike = await shop.search_products(old.category, _MOST_PRODUCTS)
        products += [each for each in alike if each.id != old.product_id]
    options = [
        Option(
            value=each.item_id,
            label=f"{_variant_name(old, product.item(each))}, {formatted(each.price, shop.currency)}",
        )
        for product in products
        for each in product.variants
        if each.available and (same_will_do or each.item_id != old.item_id)
    ]
    if not options:
        raise Refusal(_("No other variant of {item} is in stock.", item=old.name))
    return choice(
        f"{SWAP}{index}.{unit_id(form.order, old)}", _("In place of {item}", item=old.label), options
    )


def _variant_name(old: Item, new: Item) -> str:
    return (new.product_id == old.product_id and ", ".join(new.options.values())) or new.label


async def _chosen_variants(form: Form) -> list[FormField]:
    order, fields = form.order, []
    olds = pick_items(order, form.change.units)
    units = numbered(unit_id(order, old) for old in olds)
    for unit, old, new_id in zip(units, olds, form.change.new_item_ids, strict=True):
        own = await form.context.shop.get_product(old.product_id)
        other = None if own and own.variant(new_id) else await form.context.shop.get_product(new_id)
        news = [product.item(each) for product in (other, own) if product for each in product.variants]
        news = sorted(news, key=lambda each: each.item_id != new_id)[: MOST_OPTIONS - 1]
        options = [Option(value=each.item_id, label=_variant_name(old, each)) for each in news]
        options.append(Option(value=LEAVE_OUT, label=_("Leave this item as it is")))
        field = choice(SWAP + unit, _("In place of {item}", item=old.label), options)
        fields.append(field.model_copy(update={"values": (new_id,)}))
    methods = [method.id for method in order.customer.payment_methods if method.id != STORE_CREDIT]
    return [*fields, method_field(_("Price difference to"), order, methods, form.change.payment_method_id)]
