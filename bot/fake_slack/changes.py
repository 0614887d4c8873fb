"""Waiting for something to happen in the workspace."""

import asyncio
import contextlib
import inspect
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

# A predicate may also look outside the workspace, where nothing announces a change.
_RECHECK_SECONDS = 0.1


class Changes:
    def __init__(self) -> None:
        self.version = 0
        self._happened = asyncio.Event()

    def announce(self) -> None:
        self.version += 1
        self._happened.set()
        self._happened = asyncio.Event()

    async def after(self, version: int, at_most: float) -> None:
        """Returns once there is a change newer than `version`, or after `at_most` seconds."""
        if self.version == version:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(at_most):
                    await self._happened.wait()

    async def until(self, predicate: Callable[[], T | Awaitable[T]], at_most: float) -> T | None:
        clock = asyncio.get_running_loop().time
        deadline = clock() + at_most
        while True:
            version = self.version
            answer = predicate()
            value: T = await answer if inspect.isawaitable(answer) else answer
            if value:
                return value
            if clock() >= deadline:
                return None
            await self.after(version, _RECHECK_SECONDS)
