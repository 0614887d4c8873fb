"""Searching the shop's orders."""

import hashlib
import re
from datetime import timedelta
from typing import Annotated, cast

from pydantic import AfterValidator, Field

from tools.core.context import Context
from tools.core.tool import tool
from tools.lookups.describe import order_status
from tools.lookups.tracking import stalled_days as days_stalled
from tools.lookups.tracking import tracking_url
from tools.lookups.views import ShortView
from tools.model.orders import Order, Product
from tools.model.search import OrderQuery, OrderSearch, tracking_key
from tools.rules.settings import UNSHIPPED
from tools.values.countries import folded
from tools.values.money import formatted
from tools.values.personal import FreeText
from tools.values.result import NotFound, Refusal
from tools.values.statuses import status_text
from tools.values.text import ShownText, _, joined, one_of
from tools.values.wording import day

MOST_FOUND = 200
DESCRIBED = 15
PRODUCTS_SEARCHED = 50

STATUSES = {
    "pending": OrderQuery(states=frozenset(UNSHIPPED)),
    "shipped": OrderQuery(states=frozenset({"processed", "partly delivered"})),
    "delivered": OrderQuery(states=frozenset({"delivered"})),
    "cancelled": OrderQuery(states=frozenset({"cancelled"})),
    "on hold": OrderQuery(flag="on hold"),
    "disputed": OrderQuery(flag="disputed"),
    "return requested": OrderQuery(flag="open return"),
    "exchange requested": OrderQuery(flag="open exchange"),
    "returned": OrderQuery(flag="returned"),
    "delayed": OrderQuery(flag="delayed"),
    "lost": OrderQuery(flag="lost"),
    "stalled": OrderQuery(),
}
_OTHER_WORDS = {
    "processed": "shipped",
    "in transit": "shipped",
    "fulfilled": "shipped",
    "unfulfilled": "pending",
    "unshipped": "pending",
    "canceled": "cancelled",
}


def _known_status(status: str) -> str:
    word = status.casefold().replace("_", " ")
    if (word := _OTHER_WORDS.get(word, word)) not in STATUSES:
        raise ValueError(f"give one of {', '.join(STATUSES)}")
    return word


Status = Annotated[str | None, AfterValidator(_known_status), Field(json_schema_extra={"enum": [*STATUSES]})]
Words = Annotated[str | None, Field(max_length=200)]


class FoundOrder(ShortView, frozen=True):
    order_id: str
    status: ShownText
    placed_on: str | None = None
    total: str
    on_hold: bool = False
    # Of the parcel that was asked about, or else of the last one.
    carrier: str | None = None
    tracking_numbers: tuple[str, ...] = ()
    tracking_url: FreeText | None = None
    parcel_status: ShownText | None = None
    stalled_days: int | None = None


class FoundView(ShortView, frozen=True):
    """The result of `find_orders`."""

    count: int
    products: tuple[str, ...] = ()  # those that `product` was taken to mean
    order: FoundOrder | None = None  # the only match, which becomes the order in hand
    orders: tuple[FoundOrder, ...] = ()  # newest first
    other_order_ids: tuple[str, ...] = ()
    cut: ShownText | None = None  # why more may match
    list_id: str | None = None
    hint: str | None = None


@tool(effect="read")
async def find_orders(
    context: Context,
    status: Status = None,
    carrier: Words = None,
    tracking_number: Words = None,
    product: Words = None,
    stalled_days: Annotated[int | None, Field(ge=0, le=3650, description="Least days with no scan.")] = None,
) -> FoundView:
    """Search all orders. For one card on many, give a tool their ids, with commas, as order_id."""
    if status == "stalled" and not stalled_days:
        stalled_days = context.rules.shipping.stalled_after_days
    if tracking_number and not tracking_key(tracking_number):
        raise Refusal(_("I need the tracking number."))
    products = await _products_named(context, product) if product else []
    by_status = STATUSES.get(status or "", OrderQuery())
    query = OrderQuery(
        states=by_status.states,
        flag=by_status.flag,
        product_ids=frozenset(each.id for each in products),
        carrier=carrier,
        tracking_number=tracking_key(tracking_number) if tracking_number else None,
        quiet_before=context.now - timedelta(stalled_days) if stalled_days else None,
    )
    if query == OrderQuery():
        raise Refusal(_("I need a status, a carrier, a tracking number or a product to search by."))
    orders, cut = await search(context, query)
    if not orders:
        raise NotFound(joined([_("I found no such order."), cut]))
    is_whole = len(orders) <= MOST_FOUND
    ids = tuple(order.id for order in orders[:MOST_FOUND])
    rows = tuple(_found(context, query, order, link=len(orders) <= 5) for order in orders[:DESCRIBED])
    view = FoundView(count=len(ids), products=tuple(each.name for each in products), cut=cut)
    if len(orders) == 1:
        return view.model_copy(update={"order": rows[0]})
    view = view.model_copy(update={"orders": rows, "other_order_ids": ids[DESCRIBED:] if is_whole else ()})
    if not is_whole:
        return view
    list_id = f"LIST-{hashlib.sha256(' '.join(ids).encode()).hexdigest()[:6]}"
    hint = f'One card can change them all: give a tool order_id "{list_id}", or "{list_id} except ID, ID".'
    return view.model_copy(update={"list_id": list_id, "hint": hint})


async def search(context: Context, query: OrderQuery) -> tuple[list[Order], str | None]:
    """The matches, one more than `MOST_FOUND` at most, and a sentence if there may be others."""
    abilities = context.shop.abilities
    if not abilities.finds_orders:
        raise Refusal(_("This shop's orders cannot be searched from here. I need the order id."))
    found = await cast(OrderSearch, context.shop).search_orders(query, MOST_FOUND + 1)
    orders = [each.in_zone(context.zone) for each in found.orders if query.matches(each)][: MOST_FOUND + 1]
    cut = None
    if len(orders) > MOST_FOUND:
        cut = _("The list is cut: more than {most} orders match. Narrow the search.", most=MOST_FOUND)
    elif not found.complete and found.back_to:
        since = day(found.back_to.astimezone(context.zone))
        cut = _("I looked only at orders placed since {day}, so older ones may match too.", day=since)
    elif not found.complete:
        cut = _("I looked only at the newest orders, so older ones may match too.")
    elif abilities.history_days:
        cut = _("The shop shows me only the orders of the last {days} days.", days=abilities.history_days)
    return orders, cut


async def _products_named(context: Context, asked: str) -> list[Product]:
    """Every word has to fit, as a list may become a card: "wool socks" is not the wool blanket."""
    if re.fullmatch(r"\S*\d\S*", asked) and (by_id := await context.shop.get_product(asked)):
        return [by_id]
    near = await context.shop.search_products(asked, PRODUCTS_SEARCHED)
    stems = [re.sub(r"(?<=\w{3})e?s$", "", folded(word)) for word in asked.split()]
    named = [each for each in near if folded(each.name) == folded(asked)] or [
        each for each in near if all(stem in folded(f"{each.name} {each.category or ''}") for stem in stems)
    ]
    if len(named) >= PRODUCTS_SEARCHED:
        raise Refusal(_("Too many products match those words. Which one do you mean?"))
    if not named:
        nearest = near and _("The nearest is {names}.", names=one_of(each.name for each in near[:3]))
        raise NotFound(joined([_("No product matches those words."), nearest or None]))
    return named


def _found(context: Context, query: OrderQuery, order: Order, *, link: bool) -> FoundOrder:
    row = FoundOrder(
        order_id=order.id,
        status=order_status(order),
        placed_on=day(order.placed_at),
        total=formatted(order.total, order.currency),
        on_hold=order.on_hold,
    )
    if not (parcels := query.parcels(order)):
        return row
    parcel = next((each for each in parcels if each.status == query.flag), parcels[-1])
    return row.model_copy(
        update={
            "carrier": parcel.carrier,
            "tracking_numbers": parcel.tracking_numbers,
            "tracking_url": tracking_url(parcel) if link else None,
            "parcel_status": status_text(parcel.status),
            "stalled_days": days_stalled(order, parcel, context.rules, context.now),
        }
    )
