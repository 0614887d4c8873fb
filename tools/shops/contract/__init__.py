"""The tests that every connector must pass. It needs pytest and pytest-asyncio; see docs/plug-ins.md."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.checks", f"{__name__}.clerk", f"{__name__}.suite")

from tools.shops.contract.bench import Bench, Cut, Line, LossyTransport, OrderSeed  # noqa: E402
from tools.shops.contract.suite import ShopContract  # noqa: E402

__all__ = ["Bench", "Cut", "Line", "LossyTransport", "OrderSeed", "ShopContract"]
