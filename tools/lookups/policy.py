"""The shop's return rules in words, from the same settings that the tools enforce."""

from typing import Annotated

from pydantic import Field

from tools.core.abilities import possible_rules
from tools.core.context import Context
from tools.core.operation import states_allowing
from tools.core.tool import tool
from tools.lookups.views import View
from tools.rules.payments import refund_targets
from tools.rules.settings import Returns
from tools.rules.stated_windows import return_term, within
from tools.values.countries import folded
from tools.values.text import ShownText, _, all_of, one_of

ALL_PRODUCTS = _("all products")
OUR_RULES = _("the shop's rules in Countersign")


class PolicyView(View, frozen=True):
    applies_to: ShownText  # a product, a category, or "all products"
    returnable: bool
    terms: tuple[ShownText, ...]  # sentences for staff
    source: ShownText = OUR_RULES


@tool(effect="read")
async def return_policy(
    context: Context,
    category: Annotated[
        str | None, Field(max_length=200, description="A product's name or category. Leave out for all.")
    ] = None,
) -> PolicyView:
    """The enforced return rules: windows, exclusions and where refunds go. They say nothing about opened
    or used goods.
    """
    rules = context.rules.returns
    if not states_allowing(context.rules, "return"):
        return PolicyView(
            applies_to=ALL_PRODUCTS, returnable=False, terms=(_("This shop takes no returns."),)
        )

    names = await _names_for(context, category) if category else []
    keys = {folded(name) for name in names}
    if excluded := next((name for name in rules.excluded_categories if folded(name) in keys), None):
        why = _('"{category}" is excluded from returns and exchanges.', category=excluded)
        return PolicyView(applies_to=names[0], returnable=False, terms=(why,))

    own_days = (days for name, days in rules.category_window_days.items() if folded(name) in keys)
    terms: list[str] = [return_term(next(own_days, rules.window_days))]
    if not names:
        terms += _by_category(rules)
    terms += [
        _(
            "Orders placed from {first} to {last} can go back until at least {day}.",
            first=holiday.bought_from,
            last=holiday.bought_until,
            day=holiday.return_until,
        )
        for holiday in rules.holiday_windows
        if holiday.return_until >= context.today
    ]
    refunds = possible_rules(context.rules, context.shop.abilities).refunds
    terms.append(_("A refund goes to {targets}, once the goods are back.", targets=refund_targets(refunds)))
    if refunds.shipping_with_returns:
        terms.append(_("Shipping is refunded too when the whole order comes back."))
    if refunds.gifts_to_store_credit:
        terms.append(_("A gift is refunded as store credit for its recipient."))
    if rules.once_per_order:
        terms.append(_("An order can have only one return or exchange."))
    if rules.reasons:
        terms.append(_("The reason must be {reasons}.", reasons=one_of(rules.reasons)))
    return PolicyView(applies_to=names[0] if names else ALL_PRODUCTS, returnable=True, terms=tuple(terms))


async def _names_for(context: Context, asked: str) -> list[str]:
    """The shop's own names for what was asked about; none unless that is one product or category."""
    products = await context.shop.search_products(asked, limit=2)
    rules = context.rules.returns
    categories = [
        *rules.excluded_categories,
        *rules.category_window_days,
        *(name for p in products for name in (p.category or "", *p.tags)),
    ]
    named = [product for product in products if folded(product.name) == folded(asked)]
    if not named and (category := next((name for name in categories if folded(name) == folded(asked)), None)):
        return [category]
    if len(meant := named or products) == 1:
        return list(filter(None, [meant[0].name, meant[0].category, *meant[0].tags]))
    return []


def _by_category(rules: Returns) -> list[str]:
    terms: list[str] = [
        _("For {category}: {when}.", category=name, when=within(days))
        for name, days in rules.category_window_days.items()
    ]
    if rules.excluded_categories:
        terms.append(
            _(
                "Excluded from returns and exchanges: {categories}.",
                categories=all_of(rules.excluded_categories),
            )
        )
    return terms
