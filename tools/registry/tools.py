"""Every built-in tool. A `@tool` function in one of these modules is picked up by itself."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import get_args

from tools.actions import notes, tickets
from tools.core.tool import Effect, Tool
from tools.lookups import calculator, knowledge, policy, products, shipping
from tools.operations import claims, customers, orders, returns

_MODULES = (
    orders,
    shipping,
    customers,
    products,
    policy,
    knowledge,
    calculator,
    returns,
    claims,
    tickets,
    notes,
)

# A fixed order keeps the start of each model request the same, which providers cache.
TOOLS: Mapping[str, Tool] = MappingProxyType(
    {
        found.name: found
        for effect in get_args(Effect)
        for module in _MODULES
        for found in vars(module).values()
        if isinstance(found, Tool) and found.effect == effect
    }
)
