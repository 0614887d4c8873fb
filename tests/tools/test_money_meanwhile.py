"""Money that was given back, moved or taken off before a card is carried out."""

from decimal import Decimal

import pytest

from tests.support.counter import ORDER, item, order, payment
from tools import ShopRefused


def meanwhile(counter, *rows):
    data = counter.shop.export_data()
    data["orders"][ORDER]["payment_history"] += rows
    counter.shop.import_data(data, replace=True)


async def test_an_open_return_gives_a_bank_card_no_more_than_it_paid(counter):
    counter.has(order(items=["black", "small"], payment_history=[payment(170), payment(100, "voucher")]))
    await counter.does("return_items", item_ids=["small"])
    meanwhile(counter, payment(165, kind="refund"))

    card = await counter.ok("complete_return")
    await counter.approve(card)

    assert card.money == "Refunds $5.00 to Visa ending 4242 and $15.00 to gift card now."
    assert counter.payments()[-2:] == [("refund", 5, "card"), ("refund", 15, "voucher")]


async def test_the_shop_carries_out_the_card_after_a_refund_of_one_cent(counter):
    counter.has(order(items=["black", "small"]))
    meanwhile(counter, payment(0.01, kind="refund"))

    await counter.does("refund_items", item_ids=["black"], reason="lost")
    await counter.does("refund_items", item_ids=["small"], reason="lost")

    assert counter.payments()[1:] == [("refund", 250, "card"), ("refund", 19.99, "card")]


async def test_a_refund_of_ours_that_failed_does_not_explain_another(counter):
    counter.has(order(items=["black", "small"]))
    await counter.does("refund_items", item_ids=["small"], reason="lost")
    data = counter.shop.export_data()
    data["orders"][ORDER]["payment_history"][-1]["status"] = "failed"
    counter.shop.import_data(data, replace=True)
    meanwhile(counter, payment(20, kind="refund"))

    card = await counter.ok("return_items", item_ids=["black"])

    assert card.needs_approver == "$20.00 of this order was refunded without a card."


async def test_a_free_unit_makes_no_other_dearer_when_the_file_states_no_discount(counter):
    items = [item("small"), item("black") | {"paid": 0}]
    counter.has(order() | {"items": items, "tax": 2, "payment_history": [payment(22)]})

    sold = await counter.shop.get_order(ORDER)

    assert [each.price for each in sold.items] == [Decimal(22), Decimal(0)]
    assert sold.total == 22


@pytest.mark.parametrize("tool", ["cancel_order", "change_order_payment"])
async def test_the_shop_refunds_no_method_that_the_payment_has_moved_away_from(counter, tool):
    counter.has(order("pending"))
    arguments = {"reason": "none"} if tool == "cancel_order" else {"payment_method_id": "paypal"}
    old_card = await counter.ok(tool, **arguments)
    await counter.does("change_order_payment", payment_method_id="paypal")

    with pytest.raises(ShopRefused, match="no longer paid in the way"):
        await counter.approve(old_card)
