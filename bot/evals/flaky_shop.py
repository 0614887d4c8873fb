"""The built-in shop, made to fail on demand."""

import asyncio
import inspect
from pathlib import Path
from typing import Any

from tools import ShopUnavailable
from tools.model.changes import Change
from tools.model.shop import ShopReader
from tools.shops.builtin import BuiltinShop

READS = frozenset(name for name, _ in inspect.getmembers(ShopReader, inspect.iscoroutinefunction))


class FlakyShop:
    """It counts the writes that it is sent, and fails or stalls where it is told to."""

    def __init__(self, data_dir: Path) -> None:
        self.real = BuiltinShop(data_dir)
        self.writes: list[Change] = []
        self.down: set[str] = set()  # names of methods
        self.failures = 0
        self.cut_after_write = False
        # A method waits for its event after its work; "before_apply" waits ahead of a write.
        self.pause: dict[str, asyncio.Event] = {}
        self.paused = asyncio.Event()

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self.real, name)
        if not inspect.iscoroutinefunction(attribute):
            return attribute

        async def method(*arguments: Any, **more: Any) -> Any:
            if name in self.down:
                self.failures += 1
                raise ShopUnavailable
            if name == "apply":
                await self._wait("before_apply")
                self.writes.append(arguments[1])
            result = await attribute(*arguments, **more)
            await self._wait(name)
            if name == "apply" and self.cut_after_write:
                raise ShopUnavailable
            return result

        return method

    async def _wait(self, point: str) -> None:
        if point in self.pause:
            self.paused.set()
            await self.pause[point].wait()

    def order(self, order_id: str) -> dict[str, Any]:
        order: dict[str, Any] = self.real.export_data()["orders"][order_id]
        return order

    def alter(self, order_id: str, **fields: Any) -> None:
        """A change made in the shop itself, behind the bot's back."""
        data = self.real.export_data()
        data["orders"][order_id] |= fields
        self.real.import_data(data, replace=True)
