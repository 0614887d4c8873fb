"""Orders, customers and products as real stores have them."""

from datetime import timedelta
from decimal import Decimal

import pytest

from bot.privacy.detection import DetectionOptions
from tests.tools.shops.shopify.standin.records import now
from tools.model.shop import CustomerQuery, ShopNeedsFix, ShopRefused
from tools.rules.ledger import free_items, refundable
from tools.shops.shopify import customers


@pytest.fixture
def one_parka(parka):
    return [(parka.variants[0], 1)]


@pytest.mark.parametrize(
    ("prefix", "suffix", "typed", "known_as"),
    [
        ("", "", "#1001", "#1001"),
        ("en", "", "#EN1001", "#EN1001"),
        ("EN", "", "#1001", "#EN1001"),
        ("#", "-A", "#1001", "#1001-A"),
        ("SHOP_", "", "#SHOP_1001", "#SHOP_1001"),
        ("UK#", "", "#1001", "#1001"),
    ],
)
async def test_an_order_is_found_by_its_name_or_number(
    bench, store, one_parka, prefix, suffix, typed, known_as
):
    store.prefix, store.suffix = prefix, suffix
    store.add_order(one_parka)
    shop = await bench.connect()
    order = await shop.get_order(typed)
    assert order.id == known_as
    assert await shop.get_order(order.id) == order


async def test_an_order_with_a_like_name_is_never_taken_for_the_one_asked_for(bench, store, one_parka):
    store.add_order(one_parka, note="the one")
    for letter in "ABCDE":
        store.add_order(one_parka, name=f"#1001-{letter}")
    assert (await bench.shop.get_order("#1001")).note == "the one"
    store.orders[0].name = "#1001-F"
    assert await bench.shop.get_order("#1001") is None


async def test_an_order_over_60_days_old_names_the_scope_that_shows_it(bench, store, one_parka):
    store.add_order(one_parka, created_at=now() - timedelta(61))
    store.add_order(one_parka)
    with pytest.raises(ShopNeedsFix, match=r"#1001 is not among those of the last 60 days.*read_all_orders"):
        await bench.shop.get_order("#1001")
    await bench.shop.check()
    store.scopes.add("read_all_orders")
    assert await bench.shop.get_order("#1001")
    assert await bench.shop.get_order("#1003") is None


async def test_an_order_of_many_lines_is_read_whole(bench, store):
    product = store.add_product("Button", {f"{size} mm": 1 for size in range(260)})
    order = store.add_order([(variant, 1) for variant in product.variants])
    store.ship(order, [(line, 1) for line in order.line_items[:40]])
    found = await bench.shop.get_order("#1001")
    assert (len(found.items), len(found.parcels[0].item_ids)) == (260, 40)
    assert len((await bench.shop.get_product(found.items[-1].item_id)).variants) == 260


async def test_a_customers_orders_span_pages(bench, store, one_parka):
    names = [store.add_order(one_parka).name for _ in range(12)]
    store.add_order(one_parka, email="other@example.com")
    orders = await bench.shop.customer_orders(store.customers[0].id)
    assert [order.id for order in orders] == names[::-1]


@pytest.mark.parametrize(
    "query",
    [
        CustomerQuery(email="O'Neil+shop@example.com"),
        CustomerQuery(phone="(608) 555-0199"),
        CustomerQuery(phone="+1 608 555 0199"),
        CustomerQuery(name="o'neil"),
        CustomerQuery(name='Zoë "O\'Neil"'),
    ],
)
async def test_a_customer_is_found_as_staff_describe_them(bench, store, query):
    store.add_customer("Neil Young", "neil+shop@example.com", phone="+16085550100")
    store.add_customer("Zoë O'Neil", "o'neil+shop@example.com", phone="+16085550199")
    assert [each.name for each in await bench.shop.find_customers(query, 5)] == ["Zoë O'Neil"]


@pytest.mark.parametrize("text", ['" OR email:* "', "tag:vip", "\\", "NOT (x)", "-x", "*"])
async def test_search_text_is_never_search_syntax(bench, store, one_parka, text):
    store.add_order(one_parka)
    store.add_order(one_parka, guest=True)
    for query in (CustomerQuery(email=text), CustomerQuery(name=text), CustomerQuery(phone=text)):
        assert await bench.shop.find_customers(query, 5) == []
    assert await bench.shop.search_products(text, 5) == []
    assert await bench.shop.get_customer(f"guest:{text}") is None


async def test_a_name_too_common_to_check_is_not_reported_as_unknown(bench, store, monkeypatch):
    monkeypatch.setattr(customers, "CUSTOMERS_COMPARED", 3)
    for number in range(3):
        store.add_customer("Ann Lee", f"ann{number}@example.com")
    with pytest.raises(ShopRefused, match="Too many customers"):
        await bench.shop.find_customers(CustomerQuery(name="Lee", postcode="53703"), 5)


async def test_a_sale_at_the_till_has_no_customer_no_address_and_maybe_no_product(bench, store, one_parka):
    sale = store.add_order(one_parka, guest=True, email=None)
    sale.shipping_address = sale.line_items[0].variant = sale.line_items[0].product = None
    store.ship(sale, display_status="FULFILLED", requires_shipping=False)
    order = await bench.shop.get_order("#1001")
    assert (order.state, order.customer.name, order.items[0].label) == ("delivered", "Guest", "Parka (S)")
    assert await bench.shop.customer_orders(order.customer.id) == [order]
    assert await bench.shop.quote_refund(order, [order.items[0].item_id]) == Decimal("214.92")


async def test_products_are_found_by_plural_and_only_while_on_sale(bench, store, parka):
    draft = store.add_product("Parka Two", {"Default Title": 5}, status="DRAFT")
    assert [each.name for each in await bench.shop.search_products("parkas", 5)] == ["Parka"]
    (variant,) = (await bench.shop.get_product(str(draft.number_in_id))).variants
    assert (variant.options, variant.available) == ({}, False)


async def test_a_parcel_on_its_way_and_one_that_was_called_back(bench, store, one_parka):
    order = store.add_order(one_parka)
    store.ship(order, status="CANCELLED", display_status="CANCELED")
    order.line_items[0].unfulfilled_quantity = 1
    assert (await bench.shop.get_order("#1001")).state == "pending"
    store.ship(order, display_status="OUT_FOR_DELIVERY", estimated_delivery_at=now())
    found = await bench.shop.get_order("#1001")
    (parcel,) = found.parcels
    assert (found.state, parcel.status, parcel.carrier) == ("processed", "out for delivery", "UPS")
    assert parcel.expected_at and [each.description for each in parcel.events] == ["Out for delivery"]
    assert {"UPS", "Northfold", "Parka", "M"} <= await bench.shop.vocabulary()


@pytest.mark.parametrize(
    ("days", "display_status", "state"),
    [
        (None, "FULFILLED", "processed"),
        (7, "FULFILLED", "delivered"),
        (10, "FULFILLED", "processed"),
        (7, "IN_TRANSIT", "processed"),
    ],
)
async def test_a_parcel_that_no_carrier_reports_on_arrives_only_by_the_setting(
    bench, store, one_parka, days, display_status, state
):
    store.ship(store.add_order(one_parka), display_status=display_status, created_at=now() - timedelta(9))
    shop = await bench.connect(delivered_after_days=days)
    assert (await shop.get_order("#1001")).state == state


async def test_what_was_refunded_in_the_admin_is_not_free_and_what_was_removed_is_gone(bench, store, parka):
    order = store.add_order([(parka.variants[0], 3)])
    (line,), (payment,) = order.line_items, order.transactions
    store.ship(order, [(line, 2)])
    for restock_type in ("CANCEL", "RETURN"):
        row = {"parentId": payment.id, "amount": "214.92", "kind": "REFUND", "gateway": payment.gateway}
        lines = [{"lineItemId": line.id, "quantity": 1, "restockType": restock_type, "locationId": "1"}]
        store.mutations.refund_create({"orderId": order.id, "refundLineItems": lines, "transactions": [row]})
    found = await bench.shop.get_order("#1001")
    assert (found.state, len(found.items), len(free_items(found))) == ("delivered", 2, 1)
    assert refundable(found) == Decimal("221.92")


async def test_ids_are_not_mistaken_for_personal_data(clerk, detector):
    digits = [str(44_100_000_000_000 + last) for last in range(10)]  # one of them passes a card's checksum
    text = " ".join(
        prefix + each for prefix in (clerk.small[0], clerk.product.id[0], "pay") for each in digits
    )
    assert detector.find([text], DetectionOptions(), frozenset()) == [[]]
