"""Shopify cannot filter orders by carrier, product or scan. So outlines are read, and likely ones whole."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime

from tools.model.orders import Order, Parcel
from tools.model.search import OrderQuery, OrdersFound, is_same_carrier, tracking_key
from tools.shops.shopify import search
from tools.shops.shopify.client import REQUESTS_AT_ONCE, Client, Throttled
from tools.shops.shopify.ids import short_id
from tools.shops.shopify.orders import Orders
from tools.shops.shopify.parcels import journey
from tools.shops.shopify.records import Outline

SECONDS = 9
OUTLINES_PER_PAGE = 100
LINES_OUTLINED = 30

_UNSHIPPED = frozenset({"pending", "items changed", "packed"})
_NOT_ALL_SENT = ("unshipped", "unfulfilled", "partial", "scheduled", "on_hold", "request_declined")


class OrderSearch:
    def __init__(self, client: Client, orders: Orders, query: OrderQuery) -> None:
        self._client, self._orders, self._query = client, orders, query
        self._found: list[Order] = []
        self._back_to: datetime | None = None

    async def run(self, limit: int) -> OrdersFound:
        query = self._query
        is_unsent = query.flag == "on hold" or (query.states and query.states <= _UNSHIPPED)
        with suppress(TimeoutError, Throttled):
            async with asyncio.timeout(SECONDS):
                # That plain search text finds a tracking number is not documented, so a miss proves nothing.
                if query.tracking_number:
                    await self._look(search.phrase(query.tracking_number), limit)
                    self._back_to = None
                    if self._found:
                        return OrdersFound(self._found)
                text = search.any_of("fulfillment_status", _NOT_ALL_SENT) if is_unsent else ""
                if await self._look(text, limit):
                    return OrdersFound(self._found)
        return OrdersFound(self._found, complete=False, back_to=self._back_to)

    async def _look(self, text: str, limit: int) -> bool:
        """Returns whether it came to the last order."""
        async for likely, oldest in self._candidates(text):
            if len(self._found) >= limit:
                return False
            loaded = await asyncio.gather(*(self._orders.by_id(each.id) for each in likely))
            self._found += [each.order for each in loaded if each and self._query.matches(each.order)]
            self._back_to = oldest.processed_at
        return True

    async def _candidates(self, text: str) -> AsyncIterator[tuple[list[Outline], Outline]]:
        """A few at a time, with the oldest order that was looked at for them."""
        async for nodes in self._client.pages(
            "order_outlines", ["orders"], query=text, first=OUTLINES_PER_PAGE, lines=LINES_OUTLINED
        ):
            likely: list[Outline] = []
            for place, outline in enumerate(map(Outline.read, nodes), 1):
                likely += [outline] if self._may_match(outline) else []
                if len(likely) == REQUESTS_AT_ONCE or place == len(nodes):
                    yield likely, outline
                    likely = []

    def _may_match(self, outline: Outline) -> bool:
        query, lines = self._query, outline.line_items
        sent = [each for each in outline.fulfillments if each.status == "SUCCESS"]
        parcels = [journey(each, self._orders.delivered_after_days) for each in sent]
        statuses, is_cut = {each.status for each in parcels}, len(lines) == LINES_OUTLINED
        has_unsent = is_cut or any(each.unfulfilled_quantity for each in lines)
        states = {
            "cancelled": bool(outline.cancelled_at) or outline.edited,
            "processed": bool(parcels),
            "partly delivered": "delivered" in statuses,
            "delivered": "delivered" in statuses,
        }
        flags = {
            None: True,
            "on hold": has_unsent,
            "disputed": bool(outline.disputes),
            "delayed": "delayed" in statuses,
            "lost": False,  # Shopify has no such status
        }
        products = {short_id(each.product) for each in lines if each.product}
        asks_of_parcel = query.carrier or query.tracking_number or query.quiet_before
        return (
            (not query.states or any(states.get(each, not outline.cancelled_at) for each in query.states))
            and flags.get(query.flag, bool(outline.returns))
            and (not query.product_ids or is_cut or not products.isdisjoint(query.product_ids))
            and (not asks_of_parcel or any(map(self._may_be, parcels)))
        )

    def _may_be(self, parcel: Parcel) -> bool:
        query = self._query
        since = parcel.events[-1].at if parcel.events else parcel.shipped_at
        is_quiet = (
            parcel.status != "delivered" and since and query.quiet_before and since <= query.quiet_before
        )
        return (
            (not query.carrier or is_same_carrier(query.carrier, parcel.carrier))
            and query.tracking_number in (None, *map(tracking_key, parcel.tracking_numbers))
            and (not query.quiet_before or bool(is_quiet))
        )
