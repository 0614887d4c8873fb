import pytest

from tests.support.counter import HOME, order, user
from tools import Empty
from tools.lookups.views import CandidatesView


async def test_an_order_shows_what_a_decision_needs(counter):
    view = await counter.ok("get_order")

    assert (view.name, view.address) == ("Ada Quill", "4 Elm Row, Salem, OR 97301, USA")
    assert [(item.name, item.price, item.quantity) for item in view.items] == [
        ("Headphones", "$250.00", 1),
        ("Shirt", "$20.00", 2),
        ("Mug", "$9.99", 1),
    ]
    assert (view.total, view.paid_with, view.delivered_on) == ("$299.99", "Visa ending 4242", "2026-03-05")
    assert [method.payment_method_id for method in view.refund_methods] == ["card", "voucher", "store_credit"]


async def test_tracking_shows_the_newest_event_first_and_what_has_not_shipped(counter):
    events = [
        {"at": "2026-03-02", "description": "Picked up"},
        {"at": "2026-03-03", "description": "At the hub"},
    ]
    parcel = {"tracking_id": ["T1"], "item_ids": ["black", "small"], "carrier": "DHL", "events": events}
    counter.has(order("processed", fulfillments=[parcel]))

    view = await counter.ok("track_shipment")

    assert [event.description for event in view.parcels[0].events] == ["At the hub", "Picked up"]
    assert (view.parcels[0].status, view.not_shipped) == ("shipped", ("Shirt", "Mug"))


@pytest.fixture
def crowd(counter):
    counter.has(
        order(order_id="#B1002", placed_at="2026-03-03"),
        order(order_id="#B1001", placed_at="2026-02-01"),
        users=[
            user(phone="+44 7700 900123"),
            user("ada_2", address=HOME | {"zip": "10001-2222"}, phone="+44 7400 900123"),
            user("ines", "Inés", "O'Neil-Vega"),
            user("wei", "伟", "张"),
        ],
    )
    return counter


@pytest.mark.parametrize(
    ("clues", "customer"),
    [
        ({"email": "ADA_1@EXAMPLE.COM"}, "ada_1"),
        ({"email": "<mailto:ada_2@example.com|ada_2@example.com>"}, "ada_2"),
        ({"phone": "07700 900123"}, "ada_1"),
        ({"name": "quill, ADA", "postcode": 10001}, "ada_2"),
        ({"name": "ines"}, "ines"),
        ({"name": "O’Neil's"}, "ines"),
        ({"name": "张伟"}, "wei"),
    ],
)
async def test_a_customer_is_found(crowd, clues, customer):
    assert (await crowd.ok("find_customer", **clues)).customer == customer


@pytest.mark.parametrize(
    "clues", [{"name": "Ad"}, {"name": "%"}, {"phone": "123"}, {"name": "Ines", "email": "ada_1@example.com"}]
)
async def test_a_near_miss_is_not_a_match(crowd, clues):
    assert isinstance(await crowd.run("find_customer", **clues), Empty)


async def test_a_shared_name_gives_a_question(crowd):
    view = await crowd.ok("find_customer", name="Ada Quill")

    assert isinstance(view, CandidatesView)
    assert [candidate.customer for candidate in view.candidates] == ["ada_1", "ada_2"]
    assert "email, postcode or order id" in view.ask


async def test_a_postcode_alone_finds_nobody(crowd):
    assert "email, phone number or name" in await crowd.refused("find_customer", postcode="97301")


@pytest.mark.parametrize("reference", ["ada_1", "Ada_1@example.com"])
async def test_a_customers_orders_come_newest_first(crowd, reference):
    view = await crowd.ok("get_customer", customer=reference)

    assert [each.order_id for each in view.orders] == ["#B1002", "#B1001"]


@pytest.mark.parametrize(
    ("query", "names"), [("blue SHIRTS", ["Shirt"]), ("kitchen", ["Mug"]), ("headphone", ["Headphones"])]
)
async def test_products_are_found_by_name_or_category(counter, query, names):
    assert [each.name for each in (await counter.ok("search_products", query=query)).products] == names


async def test_a_product_lists_variants_in_stock_first_and_is_found_by_an_items_id_too(counter):
    view = await counter.ok("get_product", product_id="black")

    assert [each.item_id for each in view.variants] == ["grey", "black", "white", "gold"]
    assert view.available_variants == 3
    assert isinstance(await counter.run("search_products", query="' OR 1=1 --"), Empty)
