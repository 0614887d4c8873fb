"""Reads of the shop: a time-out, one retry, a circuit breaker, and a brief cache."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from decimal import Decimal
from typing import Any, TypeVar, cast

from tools import (
    Abilities,
    Customer,
    CustomerQuery,
    Order,
    OrderQuery,
    OrderSearch,
    OrdersFound,
    Product,
    ShopNeedsFix,
    ShopReader,
    ShopUnavailable,
)

FAILURES_TO_OPEN = 5
OPEN_SECONDS = 10.0
CACHE_SECONDS = 5.0
# A search or a price takes a real shop several requests in a row; Shopify needs five to price a swap.
LONG_READ_FACTOR = 4

T = TypeVar("T")


class ShopGuard:
    def __init__(self, shop: ShopReader, read_seconds: Callable[[], float]) -> None:
        self.shop = shop
        self.writes = 0
        self._read_seconds = read_seconds
        self._failures = 0
        self._open_until = 0.0

    def note_write(self) -> None:
        self.writes += 1

    def reader(self, on_read: Callable[[object], None] | None = None) -> ShopReader:
        """Each turn and each click gets its own cache, so that neither starts from an old status."""
        return _Reader(self, on_read)

    async def read(self, fetch: Callable[[], Awaitable[T]], *, long: bool = False) -> T:
        if self._failures >= FAILURES_TO_OPEN:
            if time.monotonic() < self._open_until:
                raise ShopUnavailable
            self._open_until = time.monotonic() + OPEN_SECONDS  # this read alone tries the shop again
        for _ in range(2):
            try:
                async with asyncio.timeout(self._read_seconds() * (LONG_READ_FACTOR if long else 1)):
                    found = await fetch()
            except ShopNeedsFix:
                self._failures = 0  # the shop is there, and staff must hear what it said
                raise
            except (ShopUnavailable, TimeoutError, ConnectionError) as error:
                if long and isinstance(error, TimeoutError):
                    break  # it has had the time of both tries
                continue
            self._failures = 0
            return found
        self._failures += 1
        self._open_until = time.monotonic() + OPEN_SECONDS
        raise ShopUnavailable


class _Reader:
    def __init__(self, guard: ShopGuard, on_read: Callable[[object], None] | None) -> None:
        self._guard = guard
        self._on_read = on_read
        self._cache: dict[tuple[object, ...], tuple[float, Any]] = {}

    @property
    def currency(self) -> str:
        return self._guard.shop.currency

    @property
    def abilities(self) -> Abilities:
        return self._guard.shop.abilities

    async def _cached(self, method: Callable[..., Awaitable[T]], *arguments: object, long: bool = False) -> T:
        entry = (self._guard.writes, method, *arguments)
        read_at, found = self._cache.get(entry, (None, None))
        if read_at is None or time.monotonic() - read_at > CACHE_SECONDS:
            found = await self._guard.read(lambda: method(*arguments), long=long)
            self._cache[entry] = (time.monotonic(), found)
            if self._on_read:
                self._on_read(found)
        return cast(T, found)

    async def get_order(self, order_id: str) -> Order | None:
        return await self._cached(self._guard.shop.get_order, order_id)

    async def get_customer(self, customer_id: str) -> Customer | None:
        return await self._cached(self._guard.shop.get_customer, customer_id)

    async def find_customers(self, query: CustomerQuery, limit: int) -> list[Customer]:
        return await self._cached(self._guard.shop.find_customers, query, limit, long=True)

    async def customer_orders(self, customer_id: str) -> list[Order]:
        return await self._cached(self._guard.shop.customer_orders, customer_id, long=True)

    async def search_orders(self, query: OrderQuery, limit: int) -> OrdersFound:
        return await self._cached(cast(OrderSearch, self._guard.shop).search_orders, query, limit, long=True)

    async def get_product(self, product_id: str) -> Product | None:
        return await self._cached(self._guard.shop.get_product, product_id)

    async def search_products(self, query: str, limit: int) -> list[Product]:
        return await self._cached(self._guard.shop.search_products, query, limit, long=True)

    async def quote_refund(self, order: Order, item_ids: Sequence[str]) -> Decimal:
        return await self._guard.read(lambda: self._guard.shop.quote_refund(order, item_ids), long=True)

    async def quote_swap(self, order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
        return await self._guard.read(
            lambda: self._guard.shop.quote_swap(order, item_ids, new_item_ids), long=True
        )
