"""Checks and prices the swap of items for other variants, before shipping or after delivery."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from tools.core.context import Context
from tools.core.forms import method_field, swap_fields
from tools.core.proposal import Detail, FormField
from tools.model.orders import STORE_CREDIT, Item, Order, Product, Transfer
from tools.model.shop import Abilities
from tools.operations.cards import left_owing, refund_sentence
from tools.rules.eligibility import check_is_goods, check_undisputed
from tools.rules.ledger import back_to_origin, line_ids
from tools.rules.payments import check_payer
from tools.values.money import ZERO, formatted, total
from tools.values.result import Refusal


@dataclass(frozen=True)
class PricedSwap:
    order: Order
    olds: Sequence[Item]
    news: Sequence[Item]
    products: Sequence[Product]
    difference: Decimal
    method_id: str
    old_lists: Sequence[Decimal]  # today's list prices of the old items
    list_currency: str  # of those, and of the new items' prices
    abilities: Abilities

    @property
    def amount(self) -> Decimal:
        """The money that moves or the goods' added value, whichever is more."""
        added = (max(new.price - old, ZERO) for old, new in zip(self.old_lists, self.news, strict=True))
        return max(abs(self.difference), total(added) if self.list_currency == self.order.currency else ZERO)

    def details(self) -> list[Detail]:
        details = [
            Detail(
                label=old.name,
                before=f"{old.label}, {formatted(old_list, self.list_currency)}",
                value=f"{new.label}, {formatted(new.price, self.list_currency)}",
            )
            for old, old_list, new in zip(self.olds, self.old_lists, self.news, strict=True)
        ]
        paid = total(old.price for old in self.olds)
        if paid != total(self.old_lists) or self.difference != total(new.price for new in self.news) - paid:
            paid_text = formatted(paid, self.order.currency)
            details.append(Detail(label="Prices", value=f"Today's list prices. {paid_text} was paid."))
        return details

    def money(self, when: str) -> str:
        if not self.difference:
            return "No money moves."
        amount = formatted(abs(self.difference), self.order.currency)
        if self.difference > 0 and not self.abilities.charges:
            return left_owing(amount)
        if self.difference < 0 and not self.abilities.store_credit:  # no payment gets back more than it gave
            refunds = back_to_origin(self.order, -self.difference, self.method_id)
            if [each.payment_method_id for each in refunds] != [self.method_id]:
                return refund_sentence(self.order, refunds, when)
        if self.difference < 0 and self.order.customer.is_manual(self.method_id):
            refund = Transfer(payment_method_id=self.method_id, amount=-self.difference)
            return refund_sentence(self.order, [refund], when)
        verb = "Charges" if self.difference > 0 else "Refunds"
        return (
            f"{verb} the difference of {amount} to {self.order.customer.method_label(self.method_id)} {when}."
        )

    def form(self) -> list[FormField]:
        methods = [method.id for method in self.order.customer.payment_methods if method.id != STORE_CREDIT]
        return [
            *swap_fields(self.order, self.olds, self.news, self.products),
            method_field("Price difference to", self.order, methods, self.method_id),
        ]


async def price_swap(
    context: Context, order: Order, olds: Sequence[Item], new_item_ids: Sequence[str], method_id: str | None
) -> PricedSwap:
    if len(olds) != len(new_item_ids):
        raise Refusal(
            "Each item needs exactly one new item.", "Give item_ids and new_item_ids of equal length."
        )
    check_is_goods(olds, shipped=False)
    products = [await load_product_of(context, old) for old in olds]
    news = [in_stock(product, item_id) for product, item_id in zip(products, new_item_ids, strict=True)]
    difference = await context.shop.quote_swap(
        order, line_ids(order, olds) or [old.item_id for old in olds], new_item_ids
    )
    if difference < 0:
        check_undisputed(order)
    method_id = check_payer(context.rules.payments, order, method_id, difference)
    shop = context.shop
    lists = [product.list_price(old) for product, old in zip(products, olds, strict=True)]
    return PricedSwap(
        order, olds, news, products, difference, method_id, lists, shop.currency, shop.abilities
    )


async def load_product_of(context: Context, item: Item) -> Product:
    product = await context.shop.get_product(item.product_id)
    if product is None:
        raise Refusal(f"The shop no longer sells {item.name}.", "Offer a refund or a return instead.")
    return product


def in_stock(product: Product, item_id: str) -> Item:
    variant = product.variant(item_id)
    advice = f"get_product with {product.id} lists the variants. If none clearly fits, ask."
    if variant is None:
        raise Refusal(f"{product.name} can be swapped only for a variant of the same product.", advice)
    if not variant.available:
        raise Refusal(f"{product.item(variant).label} is out of stock.", advice)
    return product.item(variant)
