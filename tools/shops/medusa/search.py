"""Medusa cannot filter orders by parcel or product, so they are skimmed, and the likely ones read whole."""

import asyncio
from contextlib import suppress
from datetime import datetime

from tools.model.orders import Order, OrderState
from tools.model.search import OrderQuery, OrdersFound, is_same_carrier, tracking_key
from tools.model.shop import ShopUnavailable
from tools.shops.medusa import records
from tools.shops.medusa.api import Api, TooMany
from tools.shops.medusa.orders import Orders

SEARCH_SECONDS = 9.0
READ_TOGETHER = 25

_NOT_IN_MEDUSA = ("on hold", "disputed", "delayed", "lost")


async def search(api: Api, orders: Orders, query: OrderQuery, limit: int) -> OrdersFound:
    if query.flag in _NOT_IN_MEDUSA:
        return OrdersFound([])
    found: list[Order] = []
    seen: set[str] = set()  # a new order pushes an old one onto the next page too
    back_to: datetime | None = None
    newest_first = {"order": "-display_id", "fields": records.Outline.FIELDS}
    with suppress(TimeoutError, TooMany):
        async with asyncio.timeout(SEARCH_SECONDS):
            async for page in api.pages(records.Outline, "orders", newest_first):
                likely = [each for each in page if each.id not in seen and _may_match(query, each)]
                seen.update(each.id for each in likely)
                for start in range(0, len(likely), READ_TOGETHER):
                    some = likely[start : start + READ_TOGETHER]
                    sales = await orders.with_ids([each.id for each in some])
                    found += [sale.order for sale in sales if query.matches(sale.order)]
                    back_to = some[-1].created_at
                    if len(found) >= limit:
                        return OrdersFound(found, complete=False, back_to=back_to)
                back_to = page[-1].created_at if page else back_to
            return OrdersFound(found)
    if back_to is None:
        raise ShopUnavailable("Medusa did not list its orders in time")
    return OrdersFound(found, complete=False, back_to=back_to)


def _may_match(query: OrderQuery, order: records.Outline) -> bool:
    standing = [each for each in order.fulfillments if not each.canceled_at]
    asks_of_parcel = query.carrier or query.tracking_number or query.quiet_before
    return (
        (not query.states or any(_may_be(state, order.status, standing) for state in query.states))
        and (not query.flag or bool(order.returns))
        and (not query.product_ids or any(line.product_id in query.product_ids for line in order.items))
        and (not asks_of_parcel or any(_may_fit(query, each) for each in standing))
    )


def _may_be(state: OrderState, status: str, standing: list[records.Fulfillment]) -> bool:
    if status == "canceled":
        return state == "cancelled"
    has_left = any(each.shipped_at and each.requires_shipping for each in standing)
    if state == "cancelled":  # one with a fulfilled download is only emptied
        return bool(standing) and not has_left
    if state in ("pending", "items changed"):
        return not has_left
    return bool(standing)


def _may_fit(query: OrderQuery, parcel: records.Fulfillment) -> bool:
    numbers = (tracking_key(each.tracking_number) for each in parcel.labels)
    since = None if parcel.delivered_at else parcel.shipped_at
    return (
        (not query.carrier or is_same_carrier(query.carrier, parcel.carrier))
        and (not query.tracking_number or query.tracking_number in numbers)
        and (not query.quiet_before or (since is not None and since <= query.quiet_before))
    )
