"""Finding orders, and reading each one whole."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tools.model.orders import Order
from tools.model.shop import ShopNeedsFix, ShopRefused
from tools.shops.shopify import search
from tools.shops.shopify.client import Client, Json
from tools.shops.shopify.records import FinancialTransfer, FulfillmentOrder, MovingLine, OrderRecord, Return
from tools.shops.shopify.store import ALL_ORDERS, WAREHOUSE_SCOPES, StoreFacts, scopes_in
from tools.shops.shopify.translate import Beside, order_id, to_order
from tools.values.text import _

# Shopify refuses a query that could cost over 1,000 points, however little it would find.
USUAL: Json = {"size": 12, "returns": 2}
LARGEST: Json = {"size": 250, "returns": 20}
ORDERS_PER_PAGE = 7
NAME_PAGES = 10
FIRST_NUMBER = 1001


@dataclass(frozen=True)
class Loaded:
    record: OrderRecord
    order: Order
    free_orders: Mapping[str, OrderRecord]  # replacements that went as orders of their own, by mark
    work: Sequence[FulfillmentOrder]  # empty once nothing is left to ship


def unprocessed(lines: Sequence[MovingLine]) -> list[Json]:
    return [{"id": each.id, "quantity": left} for each in lines if (left := each.unprocessed_quantity)]


class Orders:
    def __init__(self, client: Client, store: StoreFacts, delivered_after_days: int | None) -> None:
        self._client = client
        self.store = store
        self.delivered_after_days = delivered_after_days

    async def named(self, wanted: str) -> Loaded | None:
        store, bare = await self.store.get(), wanted.lstrip("#")
        in_full = f"{store.order_number_format_prefix}{bare}{store.order_number_format_suffix}"
        query, pages = search.any_of("name", [f"#{bare}", bare, in_full]), 0
        async for nodes in self._client.pages("orders", ["orders"], query=query, first=2, **USUAL):
            exact = [each for each in nodes if order_id(each["name"], each["number"]) == wanted]
            if hits := exact or [each for each in nodes if each["name"].upper() == in_full.upper()]:
                if len(hits) > 1:
                    raise ShopRefused(
                        _("Shopify has several orders called {order}. Use its admin for them.", order=wanted)
                    )
                return await self._load(hits[0])
            if (pages := pages + 1) == NAME_PAGES:
                break
        prefix, suffix = (
            re.escape(each.lstrip("#"))
            for each in (store.order_number_format_prefix, store.order_number_format_suffix)
        )
        if number := re.fullmatch(rf"(?:{prefix})?([0-9]+)(?:{suffix})?", bare, re.IGNORECASE):
            return await self._look_past_60_days(wanted) if await self._is_hidden(int(number[1])) else None
        return None

    async def require(self, wanted: str) -> Loaded:
        if (loaded := await self.named(wanted)) is None:
            raise ShopRefused(_("Shopify has no order {order}.", order=wanted))
        return loaded

    async def by_id(self, global_id: str) -> Loaded | None:
        node = (await self._client.query("order", id=global_id, **USUAL))["order"]
        return await self._load(node) if node else None

    async def matching(self, query: str, limit: int) -> list[Loaded]:
        """Newest first."""
        found: list[Json] = []
        first = min(limit, ORDERS_PER_PAGE)
        async for nodes in self._client.pages("orders", ["orders"], query=query, first=first, **USUAL):
            found += nodes
            if len(found) >= limit:
                break
        return list(await asyncio.gather(*map(self._load, found[:limit])))

    async def _load(self, node: Json) -> Loaded:
        record = await self._whole(node)
        waiting = [each for each in record.live_returns if each.status == "OPEN" and not each.is_processed]
        beside = Beside(
            balances={each.id: await self._balance(each) for each in waiting},
            work=await self._work(record),
            free_orders=await self._free_orders(record),
        )
        order = to_order(record, beside, self.delivered_after_days)
        return Loaded(record, order, beside.free_orders, beside.work)

    async def _work(self, record: OrderRecord) -> list[FulfillmentOrder]:
        await self.store.get()
        if record.cancelled_at or not record.unsent or self.store.scopes.isdisjoint(WAREHOUSE_SCOPES):
            return []
        answer = await self._client.query("fulfillment_orders", id=record.id)
        return [FulfillmentOrder.read(each) for each in answer["order"]["fulfillmentOrders"]["nodes"]]

    async def _free_orders(self, record: OrderRecord) -> dict[str, OrderRecord]:
        found = {}
        for mark, entry in record.entries.items():
            if entry.order:
                nodes = [(await self._client.query("order", id=entry.order, **USUAL))["order"]]
            elif entry.separate:  # the answer with its id was lost
                answer = await self._client.query(
                    "orders", query=search.any_of("tag", [mark]), first=2, **USUAL
                )
                nodes = [each for each in answer["orders"]["nodes"] if mark in each["tags"]]
            else:
                continue
            if nodes and nodes[0]:
                found[mark] = await self._whole(nodes[0])
        return found

    async def _whole(self, node: Json) -> OrderRecord:
        if _is_cut_short(node):
            node = (await self._client.query("order", id=node["id"], **LARGEST))["order"]
            await self._client.read_on(node["lineItems"], "order_lines", ["order", "lineItems"], node["id"])
            if _is_cut_short(node):
                raise ShopRefused(
                    _(
                        "Order {order} has over {returns} returns, or over {size} lines in one "
                        "parcel, return or refund. Use Shopify's admin for it.",
                        order=node["name"],
                        returns=LARGEST["returns"],
                        size=LARGEST["size"],
                    )
                )
        return OrderRecord.read(node)

    async def _balance(self, of: Return) -> Decimal:
        answer = await self._client.query(
            "return_outcome",
            id=of.id,
            returned=unprocessed(of.return_line_items),
            exchanged=unprocessed(of.exchange_line_items),
        )
        transfer = FinancialTransfer.read(
            answer["return"]["suggestedFinancialOutcome"]["financialTransfer"] or {}
        )
        return abs(transfer.invoice) - abs(transfer.refund)

    async def _is_hidden(self, number: int) -> bool:
        """Shopify answers for a hidden order as for none. Its number, below all that show, gives it away."""
        if number < FIRST_NUMBER:
            return False
        answer = await self._client.query("oldest_order")
        oldest = answer["orders"]["nodes"]
        return ALL_ORDERS not in scopes_in(answer) and (not oldest or number < oldest[0]["number"])

    async def _look_past_60_days(self, wanted: str) -> Loaded | None:
        self._client.discard_token()
        self.store.scopes = scopes_in(await self._client.query("oldest_order"))
        if ALL_ORDERS in self.store.scopes:
            return await self.named(wanted)
        raise ShopNeedsFix(
            _(
                "Order {order} is not among those of the last 60 days, and Shopify hides older ones "
                "from the app. Give the app the scope {scope} (docs/shopify.md), or use Shopify's "
                "admin.",
                order=wanted,
                scope=ALL_ORDERS,
            )
        )


def _is_cut_short(value: object) -> bool:
    if isinstance(value, dict):
        return value.get("hasNextPage") is True or any(map(_is_cut_short, value.values()))
    return isinstance(value, list) and any(map(_is_cut_short, value))
