"""Finding orders by what Shopify itself cannot filter on."""

from datetime import timedelta

import pytest

from tests.tools.shops.shopify.standin.records import now
from tools.model.search import OrderQuery
from tools.shops.shopify import order_search
from tools.shops.shopify.ids import short_id


@pytest.fixture
def mug(store, parka):
    """#1001 is stalled, #1002 moves, #1003 has arrived, #1004 is held and #1005 waits."""
    mug = store.add_product("Mug", {"Default Title": 12})
    stalled, moving, arrived, held = (store.add_order([(parka.variants[0], 1)]) for _ in range(4))
    store.add_order([(mug.variants[0], 1)])
    store.ship(stalled, display_status="IN_TRANSIT").history[0]["happened_at"] -= timedelta(9)
    store.ship(moving, display_status="DELAYED").tracking_info[0] |= {
        "company": "USPS",
        "number": "9400 1118",
    }
    store.ship(arrived)
    store.hold(held)
    return short_id(mug.id)


@pytest.mark.parametrize(
    ("asked", "numbers"),
    [
        ({"states": frozenset({"pending"})}, [1005, 1004]),
        ({"states": frozenset({"delivered"})}, [1003]),
        ({"flag": "on hold"}, [1004]),
        ({"flag": "delayed"}, [1002]),
        ({"flag": "open return"}, []),
        ({"carrier": "ups"}, [1003, 1001]),
        ({"tracking_number": "1Z999AA10123451003"}, [1003]),
        ({"tracking_number": "94001118"}, [1002]),
        ({"quiet_before": now() - timedelta(7)}, [1001]),
    ],
)
async def test_orders_are_found_newest_first(bench, mug, asked, numbers):
    found = await bench.shop.search_orders(OrderQuery(**asked), 10)
    assert ([order.id for order in found.orders], found.complete) == ([f"#{n}" for n in numbers], True)


async def test_a_product_is_found_beyond_the_lines_of_an_outline(bench, store, parka, mug, monkeypatch):
    monkeypatch.setattr(order_search, "LINES_OUTLINED", 2)
    store.add_order([(each, 1) for each in (*parka.variants, *store.products[1].variants)])
    found = await bench.shop.search_orders(OrderQuery(product_ids=frozenset({mug})), 10)
    assert [order.id for order in found.orders] == ["#1006", "#1005"]


async def test_a_search_that_stops_early_says_how_far_it_looked(bench, mug, monkeypatch):
    monkeypatch.setattr(order_search, "OUTLINES_PER_PAGE", 2)
    found = await bench.shop.search_orders(OrderQuery(), 2)
    assert (len(found.orders), found.complete, found.back_to) == (2, False, found.orders[-1].placed_at)
    monkeypatch.setattr(order_search, "SECONDS", 0)
    assert not (await bench.shop.search_orders(OrderQuery(carrier="DHL"), 2)).complete
