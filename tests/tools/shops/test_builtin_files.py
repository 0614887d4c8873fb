"""Files that the built-in shop cannot use."""

import os

import pytest
from structlog.testing import capture_logs

from tests.support.small_shop import small_shop
from tools import ShopNeedsFix
from tools.shops.builtin import BuiltinShop, ShopDataError, read_shop_file
from tools.storage.database import why_unwritable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_an_order_export_is_pointed_to_the_connector(tmp_path, encoding):
    (path := tmp_path / "orders_export.csv").write_text("Name,Billing Name\n#1001,Zoë\n", encoding)
    with pytest.raises(ShopDataError, match=r"Shopify.*read-only mode.*builtin-shop\.md"):
        read_shop_file(path)


async def test_data_that_turns_read_only_is_logged_and_named(tmp_path):
    shop = BuiltinShop(tmp_path)
    shop.import_data(small_shop())
    with (tmp_path / "shop.sqlite3").open("r+b") as file:  # SQLite's own mark, which binds root too
        file.seek(18)
        file.write(b"\x03")
    with capture_logs() as logs, pytest.raises(ShopNeedsFix, match=r"readonly database.*data folder"):
        await shop.once("action-1", "cancel_order", lambda tables, *_: tables.sql("DELETE FROM orders"))
    assert "readonly" in logs[0]["cause"]


def test_a_read_only_folder_is_a_reason_not_to_be_ready(tmp_path, monkeypatch):
    assert why_unwritable(tmp_path) is None
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode keeps root out
    assert why_unwritable(tmp_path) == f"{tmp_path} is read-only"
