import asyncio
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.counter import NOW, ORDER, item, order, payment, shop_data, user
from tools import SUGGESTIONS, ShopRefused, StorageError, Transfer, find_order_ids, sample_shop
from tools.shops.builtin import BuiltinShop, ShopDataError, read_shop_file
from tools.shops.builtin.importing import check_shop

APPLY_IN_ANOTHER_PROCESS = """
import asyncio, pathlib, sys
from tools import Proposal
from tools.shops.builtin import BuiltinShop
change = Proposal.model_validate_json(sys.argv[2]).change
print(asyncio.run(BuiltinShop(pathlib.Path(sys.argv[1])).apply("action-1", change)).reference)
"""


async def test_one_action_is_applied_once_by_many_threads_and_processes(counter):
    proposal = await counter.ok("refund_items", item_ids=["small"], reason="lost")
    assert await counter.shop.find_receipt("action-1") is None
    command = [
        sys.executable,
        "-c",
        APPLY_IN_ANOTHER_PROCESS,
        str(counter.folder),
        proposal.model_dump_json(),
    ]

    *receipts, printed = await asyncio.gather(
        *(counter.shop.apply("action-1", proposal.change) for _ in range(20)),
        asyncio.to_thread(subprocess.check_output, command, text=True),
    )

    assert set(receipts) == {await counter.shop.find_receipt("action-1")}
    assert printed.strip() == receipts[0].reference
    assert counter.payments() == [("refund", 20, "card")]


async def test_a_write_that_outlives_its_caller_is_found_and_reads_do_not_wait_for_it(counter):
    proposal = await counter.ok("return_items", item_ids=["black"])
    with closing(sqlite3.connect(counter.folder / "shop.sqlite3", isolation_level=None)) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(counter.shop.apply("action-1", proposal.change), 0.05)
        assert counter.record()["status"] == "delivered"

    assert (await counter.shop.find_receipt("action-1")).reference == "RET-B1001-1"


@pytest.mark.parametrize(
    ("method", "amount", "reason"),
    [("card", "250.01", "more than was paid"), ("stranger", "1", "not one of")],
)
async def test_a_refund_that_no_tool_would_propose_is_refused(counter, method, amount, reason):
    proposal = await counter.ok("refund_items", item_ids=["black"], reason="lost")
    refunds = (Transfer(payment_method_id=method, amount=Decimal(amount)),)
    before = counter.shop.export_data()

    with pytest.raises(ShopRefused, match=reason):
        await counter.shop.apply("action-1", proposal.change.model_copy(update={"refunds": refunds}))

    assert counter.shop.export_data() == before
    assert await counter.shop.find_receipt("action-1") is None


async def test_returns_survive_export_and_import(counter):
    await counter.does("return_items", item_ids=["small"], reason="too small")
    await counter.does("exchange_items", item_ids=["black"], new_item_ids=["grey"])
    await counter.does("complete_return", reference="EXC-B1001-2")
    before = await counter.ok("get_order")

    counter.shop.import_data(counter.shop.export_data(), replace=True)

    assert await counter.ok("get_order") == before


@pytest.mark.parametrize(
    ("fields", "refund"),
    [
        ({"status": "return requested", "return_items": ["black"], "return_payment_method_id": "card"}, 250),
        (
            {
                "status": "exchange requested",
                "exchange_items": ["black"],
                "exchange_new_items": ["grey"],
                "exchange_payment_method_id": "card",
                "exchange_price_difference": -50.01,
            },
            50.01,
        ),
    ],
)
async def test_a_return_known_only_from_the_orders_fields_can_be_completed(counter, fields, refund):
    counter.has(order(**fields))

    await counter.does("complete_return")

    assert counter.payments() == [("refund", refund, "card")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "The top level must be an object"),
        ({"products": {}, "users": {}}, '"orders" is missing'),
        (shop_data(order("shipped")), "order #B1001: status must be one of: pending, "),
        (shop_data(order(placed_at="01/02/2026")), "order #B1001: placed_at must be an ISO date"),
        (shop_data(order(user_id="nobody")), 'order #B1001: user nobody is not in "users"'),
        (shop_data(order(payment_history=[payment(-1)])), "order #B1001: payment_history[0].amount must be"),
        (shop_data(order(payment_history=[payment("12,50")])), "payment_history[0].amount must be"),
        (shop_data(order(payment_history=[payment(float("nan"))])), "amount must be a finite number"),
        (shop_data(order() | {"items": [item("blue") | {"quantity": 2}]}), "once for each unit"),
        (shop_data(order(), order(order_id="b1001")), "#B1001 appears twice"),
        (shop_data(order(order_id="first one")), "an order id is letters"),
        (shop_data(order("return requested")), "needs return_items"),
        (
            shop_data(order("return requested", return_items=["grey"], return_payment_method_id="card")),
            "item grey",
        ),
        (shop_data(users=[user(name="Ada")]), "user ada_1: name must be an object"),
        (
            shop_data(users=[user(payment_methods={"g": {"id": "g", "source": "Gift Card", "balance": 5}})]),
            "g has a balance",
        ),
        (shop_data(currency="dollars"), '"currency" must be a code'),
    ],
)
def test_a_bad_import_names_the_record_and_changes_nothing(counter, data, message):
    before = counter.shop.export_data()

    with pytest.raises(ShopDataError, match=re.escape(message)):
        counter.shop.import_data(data)

    assert counter.shop.export_data() == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"```json\n{}\n```", "Markdown"),
        (b'{"a": NaN}', "NaN"),
        (b'{"a": 1,\n}', "line 2"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        (b'{"a": 1, "a": 2}', "twice"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "shop.json").write_bytes(content)

    with pytest.raises(ShopDataError, match=message):
        read_shop_file(tmp_path / "shop.json")


def test_unknown_fields_are_kept_and_reported(counter):
    data = shop_data(order(deliverd_at="2026-03-05"), exported_by="till")

    assert set(counter.shop.import_data(data).unknown_fields) == {"deliverd_at", "exported_by"}
    assert counter.shop.export_data() == data


async def test_a_newer_or_damaged_file_is_refused(tmp_path):
    await BuiltinShop(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "shop.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(StorageError, match="Upgrade Countersign"):
        BuiltinShop(tmp_path)

    (tmp_path / "shop.sqlite3").write_text("not a database, " * 20)
    with pytest.raises(StorageError, match="not a database"):
        BuiltinShop(tmp_path)


async def test_the_example_in_the_docs_imports(counter, tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "builtin-shop.md").read_text(encoding="utf-8")
    (tmp_path / "shop.json").write_text(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])

    assert counter.shop.import_data(read_shop_file(tmp_path / "shop.json")).unknown_fields == ()
    assert (await counter.ok("return_items", order_id=ORDER, item_ids=["mug-blue"])).amount.amount == 18


async def test_the_sample_shop_has_every_state_and_suits_its_suggestions(counter):
    data = sample_shop(NOW.date())
    counter.shop.import_data(data)
    orders = await counter.shop.recent_orders(100)
    returning, tracking, cancelling, moving, _, claiming = (find_order_ids(text) for text in SUGGESTIONS)

    assert data == sample_shop(NOW.date())
    assert len({each.status for each in orders}) == 8
    assert orders[0].placed_at <= NOW
    assert {"Headphones", "UPS", "visa", "black", "18 l"} <= await counter.shop.vocabulary()
    headphones = (await counter.ok("get_order", order_id=returning[0])).items[0].item_id
    assert (
        await counter.ok("return_items", order_id=returning[0], item_ids=[headphones])
    ).amount.amount > 200
    assert (await counter.ok("track_shipment", order_id=tracking[0])).parcels[0].status == "in transit"
    assert (await counter.ok("cancel_order", order_id=cancelling[0], reason="mistake")).amount.amount < 200
    await counter.ok("change_order_address", order_id=moving[0], address=SUGGESTIONS[3].partition(" to ")[2])
    assert (await counter.ok("find_customer", email=SUGGESTIONS[4].split()[-1])).orders
    mug = (await counter.ok("get_order", order_id=claiming[0])).items[0].item_id
    await counter.ok("replace_items", order_id=claiming[0], item_ids=[mug], reason="smashed")


def test_a_currency_and_a_date_that_are_clear_are_read_as_typed():
    shop = check_shop(shop_data(order(placed_at="2026/03/04"), currency=" usd"))
    assert (shop.currency, f"{shop.orders[ORDER].placed_at:%d %b}") == ("USD", "04 Mar")
