"""A connector's handlers, one for each kind of change. What it registers is what it can do."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any, Generic, TypeVar

from tools.model.changes import Change
from tools.model.shop import Receipt, ShopRefused
from tools.values.text import _

S = TypeVar("S")
C = TypeVar("C", bound=Change)


class Write(ABC, Generic[S, C]):
    """One action's change. `shop` is whatever the connector hands its handlers to work with."""

    def __init__(self, shop: S, action_id: str, change: C) -> None:
        self.shop, self.action_id, self.change = shop, action_id, change

    @abstractmethod
    async def apply(self) -> Receipt:
        """Keeps the promises of `Shop.apply`."""

    @abstractmethod
    async def find_receipt(self) -> Receipt | None:
        """Keeps the promises of `Shop.find_receipt`."""


W = TypeVar("W", bound=Write[Any, Any])


class Writes:
    def __init__(self, package: str | None = None) -> None:
        """The modules of `package` are imported at first use, so that its handlers need no list."""
        self._package = package
        self._registered: dict[str, type[Write[Any, Any]]] = {}

    def handles(self, *changes: type[Change]) -> Callable[[type[W]], type[W]]:
        def register(handler: type[W]) -> type[W]:
            for change in changes:
                if (kind := change.model_fields["kind"].default) in self._registered:
                    raise ValueError(f"{kind} has a handler already: {self._registered[kind].__name__}")
                self._registered[kind] = handler
            return handler

        return register

    @property
    def kinds(self) -> frozenset[str]:
        """For `Abilities.changes`."""
        return frozenset(self._handlers)

    async def apply(self, shop: object, action_id: str, change: Change) -> Receipt:
        if (handler := self._handlers.get(change.kind)) is None:
            raise ShopRefused(_("The shop cannot make that change."))
        return _with_movements(await handler(shop, action_id, change).apply(), change)

    async def find_receipt(self, shop: object, action_id: str, change: Change) -> Receipt | None:
        handler = self._handlers.get(change.kind)
        receipt = await handler(shop, action_id, change).find_receipt() if handler else None
        return _with_movements(receipt, change) if receipt else None

    @cached_property
    def _handlers(self) -> dict[str, type[Write[Any, Any]]]:
        if self._package:
            for module in pkgutil.iter_modules(import_module(self._package).__path__):
                import_module(f"{self._package}.{module.name}")
        return self._registered


def _with_movements(receipt: Receipt, change: Change) -> Receipt:
    """Where only a part took effect, the handler alone knows what moved."""
    if receipt.movements is not None or (receipt.unfinished and receipt.refund != "manual"):
        return receipt
    return receipt.model_copy(update={"movements": change.movements})
