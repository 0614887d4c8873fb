"""Finding the order or customer that a tool was asked about."""

from collections.abc import Iterable

from tools.core.context import Context
from tools.model.orders import Customer, Order
from tools.model.shop import CustomerQuery, ShopReader
from tools.values.postal import Address
from tools.values.result import NotFound, Refusal
from tools.values.text import _


async def load_order(context: Context, order_id: str) -> Order:
    order = await context.shop.get_order(order_id)
    if order is None:
        raise NotFound(_("There is no order {order}.", order=order_id))
    return order.in_zone(context.zone)


async def variant_labels(shop: ShopReader, item_ids: Iterable[str]) -> dict[str, str]:
    """By item id, for those that the shop still sells."""
    labels = {}
    for item_id in dict.fromkeys(item_ids):
        if (product := await shop.get_product(item_id)) and (variant := product.variant(item_id)):
            options = ", ".join(variant.options.values())
            labels[item_id] = f"{product.name} ({options})" if options else product.name
    return labels


async def load_orders(context: Context, customer_id: str) -> list[Order]:
    return [order.in_zone(context.zone) for order in await context.shop.customer_orders(customer_id)]


async def load_customer(context: Context, id_or_email: str) -> Customer:
    if customer := await context.shop.get_customer(id_or_email):
        return customer
    if "@" not in id_or_email:
        raise NotFound(_("There is no customer with that id."))
    matches = await context.shop.find_customers(CustomerQuery(email=bare_email(id_or_email)), limit=2)
    if not matches:
        raise NotFound(_("There is no customer with that email."))
    if len(matches) > 1:
        raise Refusal(
            _("Several customers share that email."), "Call find_customer, then use the customer's id."
        )
    return matches[0]


def bare_email(text: str) -> str:
    """Without the `<mailto:…|…>` that Slack puts around it."""
    return text.strip("<>*` .,").partition("|")[0].removeprefix("mailto:")


async def known_addresses(context: Context, customer: Customer) -> list[Address]:
    orders = await context.shop.customer_orders(customer.id)
    return [*filter(None, [customer.address]), *(order.address for order in orders)]
