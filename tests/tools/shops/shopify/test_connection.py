"""Settings, tokens, scopes, the rate limit, and Shopify's ways of failing."""

import asyncio
import time

import pytest
from aiohttp import web

from tests.tools.shops.shopify.standin.cost import Bucket
from tests.tools.shops.shopify.standin.execution import parsed
from tests.tools.shops.shopify.standin.store import CLIENT_SECRET
from tools.http import oauth
from tools.model.shop import ShopNeedsFix, ShopRefused, ShopUnavailable
from tools.shops.connectors import open_shop
from tools.shops.contract import Line
from tools.shops.shopify import ShopifySettings, documents


def errors(code, message="no", **more):
    return web.json_response({"errors": [{"message": message, "extensions": {"code": code}}], **more})


def test_every_operation_is_valid_and_uses_nothing_deprecated(store):
    names = [each.name.removesuffix(".graphql") for each in documents.FOLDER.iterdir() if each.is_file()]
    assert "refund_create" in names
    assert {name: parsed(documents.document(name))[1] for name in names} == {name: [] for name in names}
    assert parsed("{ shop { noSuchField } }")[1]
    assert parsed("{ shop { billingAddress { zip } } }")[1]


@pytest.mark.parametrize(
    "typed",
    [
        "northfold",
        "Northfold.myshopify.com",
        " https://northfold.myshopify.com/ ",
        "https://northfold.myshopify.com/admin/api/2025-01/graphql.json",
        "https://admin.shopify.com/store/northfold/orders?query=x",
    ],
)
def test_the_stores_address_is_taken_as_people_copy_it(monkeypatch, typed):
    monkeypatch.setenv("SHOPIFY_URL", typed)
    monkeypatch.setenv("SHOPIFY_ACCESS_TOKEN", "shpat_1")
    assert ShopifySettings.load().url == "https://northfold.myshopify.com"


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"URL": ""}, "SHOPIFY_URL is not set"),
        ({"URL": "http://northfold.myshopify.com"}, "SHOPIFY_URL is wrong: it must start with https://"),
        ({"URL": "my shop"}, "SHOPIFY_URL is wrong"),
        ({"URL": "https://admin.shopify.com/"}, "SHOPIFY_URL is wrong"),
        ({"CLIENT_SECRET": ""}, "Set both SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET"),
        ({"ACCESS_TOKEN": "shpat_1"}, "not both"),
        ({"DELIVERED_AFTER_DAYS": "a week"}, "SHOPIFY_DELIVERED_AFTER_DAYS is wrong"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, settings, says):
    for name, value in ({"URL": "northfold", "CLIENT_ID": "a", "CLIENT_SECRET": "b"} | settings).items():
        monkeypatch.setenv(f"SHOPIFY_{name}", value)
    with pytest.raises(ShopNeedsFix, match=says):
        ShopifySettings.load()


async def test_it_opens_by_name_and_says_what_the_app_lacks(store, tmp_path):
    store.scopes = {"write_orders", "write_returns", "read_customers", "read_products"}
    async with open_shop("shopify", tmp_path) as shop:
        assert shop.currency == "USD"
        assert await shop.check() == (
            "Shopify store Northfold, in USD, API 2026-10. Without read_all_orders, orders over 60 days "
            "old are hidden. Without read_merchant_managed_fulfillment_orders and "
            "read_third_party_fulfillment_orders, a hold or a warehouse's work on part of an order is "
            "missed. Without read_locations, returned goods are not restocked. Without write_gift_cards, "
            "there is no store credit and a returned gift refunds its buyer. "
            "Add write_order_edits to offer add_order_items, change_order_items and replace_items. "
            "Add write_customers to offer change_customer_address and change_customer_details. "
            "Add write_discounts to offer create_discount_code. "
            "Add write_merchant_managed_fulfillment_orders and write_third_party_fulfillment_orders to "
            "offer hold_order and release_order. Add read_locations, read_merchant_managed_fulfillment_orders"
            " and read_third_party_fulfillment_orders to offer remove_order_items."
        )


@pytest.mark.parametrize(
    ("grant_error", "says"),
    [
        (None, "Copy them again"),
        ("shop_not_permitted", "different organisations"),
        ("app_not_installed", "not installed"),
    ],
)
async def test_refused_credentials_name_the_fix(bench, store, grant_error, says):
    store.grant_error = grant_error
    with pytest.raises(ShopNeedsFix, match=says) as refusal:
        await bench.connect(client_secret=CLIENT_SECRET[:-1])
    assert CLIENT_SECRET[:-1] not in str(refusal.value)


async def test_a_fixed_token_serves_until_it_is_revoked(bench, store):
    shop = await bench.connect(client_id=None, client_secret=None, access_token=store.issue_token())
    store.tokens.clear()
    with pytest.raises(ShopNeedsFix, match="SHOPIFY_ACCESS_TOKEN"):
        await shop.get_order("#1001")


async def test_a_token_is_renewed_once_before_it_ends(bench, store, monkeypatch):
    await bench.shop.check()
    assert len(store.tokens) == 1
    monkeypatch.setattr(oauth, "time", lambda: time.time() + 23 * 3600)
    await asyncio.gather(*(bench.shop.check() for _ in range(5)))
    assert len(store.tokens) == 2


async def test_a_write_with_a_token_that_ended_early_gets_a_new_one(clerk, store):
    _, change = await clerk.prepare("refund_items")
    store.mishaps = [None, None, web.Response(status=401)]
    await clerk.apply(change)
    assert (len(store.tokens), len(store.calls("refundCreate"))) == (2, 1)


async def test_a_missing_read_scope_stops_the_start(bench, store):
    store.scopes -= {"write_returns", "read_products"}
    with pytest.raises(ShopNeedsFix, match="lacks the scope read_returns and read_products"):
        await bench.connect()


@pytest.mark.parametrize(
    ("story", "scope"),
    [
        ("return_items", "write_returns"),
        ("refund_items", "write_orders"),
        ("cancel_order", "write_orders"),
        ("change_order_items", "write_orders"),
        ("replace_items", "write_order_edits"),
        ("change_customer_address", "write_customers"),
    ],
)
async def test_a_missing_write_scope_is_named_and_its_fix_needs_no_restart(clerk, store, story, scope):
    order, change = await clerk.prepare(story)
    before, was_archived = await clerk.effects(order), store.orders[0].closed
    granted, store.scopes = store.scopes, store.scopes - {scope} | {scope.replace("write", "read")}
    store.tokens.clear()
    with pytest.raises(ShopNeedsFix, match=f"lacks the scope {scope}. Add it"):
        await clerk.apply(change)
    assert (await clerk.effects(order), store.orders[0].closed) == (before, was_archived)
    store.scopes = granted
    await clerk.apply(change)
    assert await clerk.effects(order) != before


async def test_an_operation_is_offered_once_its_scope_is_granted(bench, clerk, store, monkeypatch):
    order = await clerk.sell(Line(clerk.small))
    store.scopes.remove("write_third_party_fulfillment_orders")
    clerk.shop = await bench.connect()
    assert "cannot be made in this shop" in await clerk.refusal("hold_order", order, reason="asked")
    store.scopes.add("write_third_party_fulfillment_orders")
    monkeypatch.setattr("tools.shops.shopify.store.SCOPES_KEPT_SECONDS", 0)
    await clerk.reread(order)
    await clerk.carry_out("hold_order", order, reason="asked")


async def test_withheld_customer_data_names_the_fix(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    store.may_see_customers = False
    assert "protected customer data" in await clerk.refusal("get_order", order)


async def test_throttled_requests_wait_their_turn(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    store.bucket = Bucket(size=1000, restore_rate=1000, used=1300)
    assert await asyncio.gather(*(clerk.reread(order) for _ in range(4))) == [order] * 4
    assert store.throttled


async def test_a_wait_that_is_too_long_is_not_begun(bench, store):
    store.bucket = Bucket(size=1000, restore_rate=1, used=1000)
    with pytest.raises(ShopUnavailable, match="limiting the rate"):
        await bench.shop.get_order("#1001")
    assert store.throttled == 1


async def test_a_throttled_write_is_sent_again_as_it_did_not_run(clerk, store):
    _, change = await clerk.prepare("change_order_address")
    bucket = {"currentlyAvailable": 9, "restoreRate": 1000}
    cost = {"cost": {"requestedQueryCost": 10, "throttleStatus": bucket}}
    store.mishaps = [
        None,
        errors("THROTTLED", extensions=cost),
        web.Response(status=429, headers={"Retry-After": "0.0"}),
    ]
    await clerk.apply(change)
    assert len(store.calls("orderUpdate")) == 1


@pytest.mark.parametrize(
    "mishap",
    [
        lambda: web.Response(status=502),
        lambda: web.Response(text="<html>Back soon</html>"),
        lambda: errors("INTERNAL_SERVER_ERROR"),
    ],
)
async def test_after_a_failure_a_read_is_sent_again_and_a_write_is_not(clerk, store, mishap):
    _, change = await clerk.prepare("change_order_address")
    store.mishaps = [mishap(), None, None, mishap()]  # the order, again, its fulfilment orders, the write
    with pytest.raises(ShopUnavailable) as failure:
        await clerk.apply(change)
    assert not isinstance(failure.value, ShopRefused)
    assert (store.mishaps, store.calls("orderUpdate")) == ([], [])


async def test_losing_access_just_after_a_write_is_not_called_a_refusal(clerk, store):
    _, change = await clerk.prepare("change_order_address")
    store.mishaps = [None, None, None, web.Response(status=403)]
    with pytest.raises(ShopUnavailable) as failure:
        await clerk.shop.apply("action", change)
    assert not isinstance(failure.value, ShopRefused)
    assert await clerk.shop.find_receipt("action", change)


@pytest.mark.parametrize(
    ("mishap", "says"),
    [
        (lambda: web.Response(status=404), "no Shopify store at SHOPIFY_URL"),
        (lambda: web.Response(status=301, headers={"Location": "/elsewhere"}), "myshopify.com address"),
        (lambda: web.Response(status=402), "Settle its bill"),
        (lambda: errors("undefinedField"), "Upgrade Countersign"),
    ],
)
async def test_what_asking_again_cannot_mend_names_the_fix(bench, store, mishap, says):
    store.mishaps = [mishap()]
    with pytest.raises(ShopNeedsFix, match=says):
        await bench.shop.get_order("#1001")
