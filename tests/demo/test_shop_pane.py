from datetime import UTC, datetime

import pytest

from bot.demo.shop_pane import shop_rows
from tools import TOOLS, Context, Rules, sample_shop
from tools.shops.builtin import BuiltinShop


@pytest.mark.parametrize(
    ("tool", "arguments", "shown"),
    [
        ("refund_items", {"item_ids": ["610201"], "reason": "cracked"}, " refunded"),
        ("refund_amount", {"amount": "5", "reason": "late"}, "$5.00 refunded"),
        (
            "replace_items",
            {"item_ids": ["610201"], "reason": "cracked"},
            "Replacement of Stoneware Mug: to ship",
        ),
        ("exchange_items", {"item_ids": ["610201"], "new_item_ids": ["610202"]}, "→ Stoneware Mug (oat)"),
    ],
)
async def test_an_orders_row_shows_what_was_done_to_it(tmp_path, tool, arguments, shown):
    now, shop = datetime.now(UTC), BuiltinShop(tmp_path)
    shop.import_data(sample_shop(now.date()))
    proposed = await TOOLS[tool].run(
        Context(shop, Rules(), now, None, None, ""), {"order_id": "#A1004399", **arguments}
    )
    await shop.apply("action", proposed.value.change)

    (row,) = [each for each in await shop_rows(shop) if each["order"] == "#A1004399"]
    await shop.close()
    assert shown in row["since"]
    assert "Stoneware Mug (slate)" in row["items"]
