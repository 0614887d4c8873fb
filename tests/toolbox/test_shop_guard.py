"""How long a read of the shop may take."""

import asyncio
from types import SimpleNamespace

import pytest

from bot.toolbox import shop_guard
from tools import ShopUnavailable


def reader_of(read, seconds):
    shop = SimpleNamespace(get_order=read, quote_swap=read, customer_orders=read)
    return shop_guard.ShopGuard(shop, lambda: seconds).reader()


async def test_a_read_of_several_requests_outlasts_the_time_for_one(monkeypatch):
    async def slow(*_):
        await asyncio.sleep(0.02)
        return "answer"

    monkeypatch.setattr(shop_guard, "LONG_READ_FACTOR", 100_000)
    reader = reader_of(slow, 0.001)
    assert await reader.quote_swap(None, [], []) == await reader.customer_orders("c1") == "answer"


@pytest.mark.parametrize(("method", "tries"), [("get_order", 2), ("customer_orders", 1)])
async def test_only_a_short_read_that_hangs_is_tried_again(method, tries):
    asked = []

    async def hangs(wanted):
        asked.append(wanted)
        await asyncio.Event().wait()

    with pytest.raises(ShopUnavailable):
        await getattr(reader_of(hangs, 0.001), method)("#1001")
    assert len(asked) == tries
