"""What the contract needs from a connector's author: a shop to fill, and a connection to cut."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol, runtime_checkable

import httpx

from tools.model.shop import Shop
from tools.values.postal import Address


@dataclass(frozen=True)
class Line:
    item_id: str
    quantity: int = 1
    delivered: int = 0  # how many of the units have arrived; the rest have not left the shop


@dataclass(frozen=True)
class OrderSeed:
    """An order placed today and paid in full with one method. The shop may add tax and shipping."""

    lines: tuple[Line, ...]
    email: str  # orders with the same email belong to the same customer
    name: str
    address: Address
    guest: bool = False
    percent_off: int = 0
    currency: str | None = None  # None is the shop's own; "JPY" charges the same numbers in yen


@dataclass
class Cut:
    writes_left: int

    @property
    def happened(self) -> bool:
        return self.writes_left == 0


class Bench(Protocol):
    @property
    def shop(self) -> Shop:
        """The connector, after `check`."""

    async def add_product(self, name: str, prices: dict[str, Decimal]) -> str:
        """One variant in stock for each size, under the option "Size". Returns the product's id."""

    async def add_order(self, seed: OrderSeed) -> str:
        """Returns the order's id, as staff would type it."""

    def cut_after(self, writes: int) -> AbstractContextManager[Cut]:
        """That write takes effect, but its answer is lost, and so is every later request of the block."""


@runtime_checkable
class CodeBench(Protocol):
    """The bench of a connector that makes discount codes, which `Shop` cannot read back."""

    async def count_codes(self, customer_id: str) -> int: ...


class LossyTransport(httpx.AsyncBaseTransport):
    """Provides `cut_after` for a connector that uses httpx."""

    def __init__(
        self,
        inner: httpx.AsyncBaseTransport,
        is_write: Callable[[httpx.Request], bool] = lambda request: request.method != "GET",
    ) -> None:
        self._inner = inner
        self._is_write = is_write
        self._cut: Cut | None = None

    @contextmanager
    def cut_after(self, writes: int) -> Iterator[Cut]:
        self._cut = Cut(writes)
        try:
            yield self._cut
        finally:
            self._cut = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        cut = self._cut
        if cut and cut.happened:
            raise httpx.ReadError("the connection is cut", request=request)
        response = await self._inner.handle_async_request(request)
        if cut and self._is_write(request):
            cut.writes_left -= 1
            if cut.happened:
                await response.aread()
                raise httpx.ReadError("the connection is cut", request=request)
        return response

    async def aclose(self) -> None:
        await self._inner.aclose()
