"""Every tool: the look-ups and actions of these modules, and every operation that has been declared."""

from collections import ChainMap
from collections.abc import Mapping
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules
from types import MappingProxyType
from typing import Any

from tools import operations
from tools.actions import notes, tickets
from tools.core.abilities import SEND_REPLY
from tools.core.operation import OPERATIONS
from tools.core.tool import Effect, Tool
from tools.lookups import calculator, customers, finding, knowledge, orders, policy, products, shipping

PLUG_INS = "countersign.operations"

_MODULES = (orders, finding, shipping, customers, products, policy, knowledge, calculator, tickets, notes)


class BrokenPlugIn(Exception):
    """The text names it and the cause, for the operator."""


def load_plug_ins() -> None:
    """Importing a plug-in's module declares its operations. It imports `tools`, so that can't do this."""
    for entry in entry_points(group=PLUG_INS):
        try:
            entry.load()
            if taken := OPERATIONS.keys() & {*_with("read"), *_with("low_risk")}:
                raise ValueError(f"There is already a tool called {min(taken)!r}.")
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise BrokenPlugIn(
                f"The operations of the plug-in {entry.name} cannot be loaded: {error}"
            ) from error


def _with(effect: Effect) -> dict[str, Tool]:
    found = (each for module in _MODULES for each in vars(module).values())
    return {each.name: each for each in found if isinstance(each, Tool) and each.effect == effect}


for _file in iter_modules(operations.__path__):
    import_module(f"{operations.__name__}.{_file.name}")

CHANGE_KINDS = frozenset(OPERATIONS) - {SEND_REPLY}  # a shop's, without those of plug-ins

# A fixed order keeps the start of each model request the same, which providers cache. A chain is listed
# from its end, and follows what plug-ins add.
_CHAIN: list[Any] = [_with("low_risk"), OPERATIONS, _with("read")]
TOOLS: Mapping[str, Tool] = MappingProxyType(ChainMap(*_CHAIN))
