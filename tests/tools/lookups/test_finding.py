"""Searching orders, stalled parcels and tracking links, on the sample shop."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest

from tests.support.small_shop import large_shop
from tools import TOOLS, Context, Empty, Failed, OrderQuery, OrdersFound, Rules
from tools.lookups.standing import standing
from tools.lookups.tracking import possible_tracking_numbers, tracking_url
from tools.model.orders import Parcel
from tools.shops.builtin import BuiltinShop
from tools.shops.sample import sample_shop

NOW = datetime(2026, 3, 14, 18, tzinfo=UTC)
NUMBER = "1Z999AA10123456710"


@pytest.fixture
def sample(tmp_path):
    shop = BuiltinShop(tmp_path)
    shop.import_data(sample_shop(NOW.date()))
    return shop


def run(shop, tool="find_orders", rules=None, **arguments):
    return TOOLS[tool].run(Context(shop, rules or Rules(), NOW, None, None, "request"), arguments)


async def test_the_index_loses_no_match(sample):
    everything = await sample.recent_orders(1000)
    flags = (None, "on hold", "disputed", "open return", "open exchange", "returned", "delayed", "lost")
    states = (frozenset(), frozenset({"pending", "items changed"}), frozenset({"processed", "delivered"}))
    products = (frozenset(), frozenset({"520002", "520013"}))
    for each in product(states, flags, products, (None, "ups"), [None], (None, NOW - timedelta(2))):
        query = OrderQuery(*each)
        found = (await sample.search_orders(query, 1000)).orders
        assert sorted(o.id for o in found) == sorted(o.id for o in everything if query.matches(o))
        assert [o.placed_at for o in found] == sorted((o.placed_at for o in found), reverse=True)


async def test_stalled_parcels_are_found_by_the_shops_rule(sample):
    found = (await run(sample, status="stalled", carrier="ups")).value
    assert [each.stalled_days for each in found.orders] == [8, 9, 10, 11]
    assert found.orders[0].status == "shipped"
    patient = Rules.model_validate({"shipping": {"stalled_after_days": 11}})
    assert (await run(sample, rules=patient, status="stalled")).value.count == 1
    (parcel,) = (await run(sample, "track_shipment", order_id=found.orders[0].order_id)).value.parcels
    assert (parcel.stalled_days, parcel.tracking_url) == (8, f"https://www.ups.com/track?tracknum={NUMBER}")


@pytest.mark.parametrize("typed", [NUMBER, "1z 999 aa1 01 2345 6710", "1Z-999AA1-0123456710"])
async def test_a_tracking_number_is_found_however_it_is_spaced(sample, typed):
    assert (await run(sample, tracking_number=typed)).value.order.tracking_numbers == (NUMBER,)


@pytest.mark.parametrize(
    "number", ["1Z 999 AA1 01 2345 6710", "1z 999 aa1 01 2345 6710", "RR 123 456 785 GB", "9400 1000 0000"]
)
def test_a_tracking_number_is_told_from_the_words_around_it(number):
    assert number in possible_tracking_numbers(f"where is UPS {number}, please?")


async def test_a_product_has_to_fit_every_word(sample):
    assert (await run(sample, product="field watches")).value.products == ("Field Watch",)
    missed = await run(sample, product="wool socks")
    assert isinstance(missed, Empty)
    assert "Wool Blanket" in missed.reason


async def test_a_change_moves_an_order_in_the_index(sample):
    order_id = (await run(sample, status="pending")).value.orders[0].order_id
    proposal = (await run(sample, "cancel_order", order_id=order_id, reason="no longer needed")).value
    await sample.apply("once", proposal.change)
    assert order_id in [each.order_id for each in (await run(sample, status="Canceled")).value.orders]
    assert order_id not in [each.order_id for each in (await run(sample, status="pending")).value.orders]


async def test_a_list_that_is_cut_says_so_and_cannot_become_a_card(sample):
    sample.import_data(large_shop(201))
    found = (await run(sample, status="pending")).value
    assert "more than 200" in found.cut
    assert found.list_id is None


async def test_a_connector_only_narrows_and_says_how_far_it_looked(sample):
    async def newest(query, limit):
        return OrdersFound(await sample.recent_orders(30), complete=False, back_to=NOW - timedelta(9))

    sample.search_orders = newest
    found = (await run(sample, status="pending")).value
    assert all(each.status.startswith("pending") for each in found.orders)
    assert "since 2026-03-05" in found.cut
    assert "since 2026-03-05" in (await run(sample, tracking_number="12345678")).reason
    sample.abilities = replace(sample.abilities, finds_orders=False)
    assert isinstance(await run(sample, status="pending"), Failed)


async def test_a_file_from_before_the_index_gets_one(sample, tmp_path):
    before = sample.export_data()
    await sample.close()
    with closing(sqlite3.connect(tmp_path / "shop.sqlite3")) as old:
        old.executescript("DROP TABLE order_keys; PRAGMA user_version = 3")
    upgraded = BuiltinShop(tmp_path)
    assert (await run(upgraded, tracking_number=NUMBER)).value.count == 1
    assert upgraded.export_data() == before


def test_the_shops_link_wins_and_an_unknown_carrier_gets_none():
    parcel = Parcel(tracking_numbers=("12 34",), item_ids=(), status="shipped", carrier="FedEx Ground")
    assert tracking_url(parcel).endswith("trknbr=1234")
    assert (
        tracking_url(parcel.model_copy(update={"tracking_url": "https://a.example"})) == "https://a.example"
    )
    assert tracking_url(parcel.model_copy(update={"carrier": "Groups Courier"})) is None


async def test_an_order_says_what_is_open_and_when_it_was_paid(sample):
    view = (await run(sample, "get_order", order_id="#A1004243")).value
    assert "cancel_order" in view.open_now
    assert "return_items" not in view.open_now
    assert [(each.amount, each.charged_on) for each in view.payments] == [(view.total, "2026-03-13")]


async def test_a_customers_history_says_how_far_it_goes(sample):
    beatriz = await sample.customer_orders("cus_7019")
    assert (
        standing(beatriz, sample.abilities)
        == "3 orders · 1 of 4 items returned (25%) · 0 claims · 0 disputes."
    )
    assert "only at the newest 3" in standing(beatriz, replace(sample.abilities, history_orders=3))
