"""Fees, waivers, other products, the goods' condition, and calling a return off."""

from decimal import Decimal

import pytest

from tests.support.counter import ORDER, order, payment
from tools import TOOLS, Context, ShopRefused, edited_arguments, read_only


def rows(card):
    return {row.label: row.value for row in card.details}


async def blank(counter, name, picked=()):
    context = Context(read_only(counter.shop), counter.rules, counter.now, None, None, "request")
    return {field.name: field for field in await TOOLS[name].blank_form(context, ORDER, picked)}


@pytest.mark.parametrize(
    ("rule", "item", "refund"),
    [({"fee": 5}, "black", 245), ({"fee": 1, "fee_percent": 15}, "blue", 7.49), ({"fee": 12}, "blue", 0)],
)
async def test_a_fee_comes_off_the_refund_and_never_passes_it(counter, rule, item, refund):
    counter.follows(returns=rule)
    card = await counter.ok("return_items", item_ids=[item])
    assert "taken off the refund" in rows(card)["Return fee"] and not card.needs_approver
    await counter.approve(card)
    await counter.does("complete_return")
    assert counter.payments() == [("refund", refund, "card")]


async def test_a_waived_fee_needs_an_approver_and_a_claim_has_none(counter):
    counter.follows(returns={"fee": 5})
    arguments = {"item_ids": ["small"]}
    card = await counter.ok("return_items", **arguments)
    waived = await counter.ok("return_items", **edited_arguments(card, arguments, {"waive_fee": ["true"]}))
    assert (str(waived.amount), waived.needs_approver) == ("$20.00", "The return fee of $5.00 is waived.")
    assert str((await counter.ok("refund_items", **arguments, reason="damaged")).amount) == "$20.00"


async def test_a_kept_fee_is_not_paid_out_with_the_next_return(counter):
    counter.has(order(items=("small", "small"), payment_history=[payment(40), payment(10, kind="refund")]))
    counter.follows(returns={"fee": 5})
    for _ in range(2):
        await counter.does("return_items", item_ids=["small"])
        await counter.does("complete_return")
    assert counter.payments()[1:] == [("refund", 10, "card")] * 2


async def test_calling_off_leaves_the_order_as_it_was_and_other_returns_open(counter):
    before = counter.record()
    await counter.does("return_items", item_ids=["black"])
    await counter.does("exchange_items", item_ids=["small"], new_item_ids=["large"])
    completion = await counter.ok("complete_return", reference="RET-B1001-1")
    assert "which return is meant" in await counter.refused("cancel_return")

    card = await counter.ok("cancel_return", reference="ret-b1001-1")
    assert card.money == "No money moves. The promised refund of $250.00 to Visa ending 4242 is dropped."
    await counter.approve(card)
    assert counter.record()["status"] == "exchange requested"
    await counter.does("cancel_return")

    assert counter.record() == before
    counter.shop.import_data(counter.shop.export_data(), replace=True)
    assert (await counter.does("return_items", item_ids=["black"])).reference == "RET-B1001-3"
    with pytest.raises(ShopRefused):
        await counter.approve(completion)
    await counter.does("complete_return")
    assert counter.payments() == [("refund", 250, "card")]
    assert "already completed" in await counter.refused("cancel_return")


async def test_goods_that_are_back_cannot_be_called_off(counter):
    case = {"reference": "R1", "kind": "return", "stage": "received", "item_ids": ["blue"]}
    counter.has(order(), returns={ORDER: [case]})
    assert "are back" in await counter.refused("cancel_return")


async def test_an_exchange_for_another_product_keeps_the_old_items_name(counter):
    arguments = {"item_ids": ["blue"], "new_item_ids": ["large"]}
    card = await counter.ok("exchange_items", **arguments)
    assert await counter.ok("exchange_items", **edited_arguments(card, arguments, {})) == card
    assert [each.label for each in card.form[0].options][:3] == ["Shirt (large)", "Shirt (small)", "blue"]
    await counter.approve(card)
    await counter.does("complete_return")
    assert counter.payments() == [("payment", 10.01, "card")]
    assert (await counter.ok("get_order")).returns[0].items == ("Mug",)

    counter.has(order("pending"))
    assert "same product" in await counter.refused("change_order_items", **arguments)


async def test_a_waived_difference_counts_as_goods_given(counter):
    swap = {"item_ids": ["blue"], "new_item_ids": ["white"], "payment_method_id": "voucher"}
    card = await counter.ok("exchange_items", **swap, waive_difference=True)
    assert (str(card.amount), card.needs_approver) == ("$270.51", "The price difference is waived.")
    await counter.approve(card)
    await counter.does("complete_return")
    assert (counter.payments(), counter.balance()) == ([], 30)
    assert [each.price for each in (await counter.shop.get_order(ORDER)).items][-1] == Decimal("9.99")


async def test_the_strict_preset_allows_none_of_it(counter):
    counter.follows(preset="strict")
    assert "same product" in await counter.refused(
        "exchange_items", item_ids=["blue"], new_item_ids=["large"]
    )
    swap = {"item_ids": ["black"], "new_item_ids": ["white"]}
    assert "cannot be waived" in await counter.refused("exchange_items", **swap, waive_difference=True)
    await counter.does("exchange_items", **swap)
    assert "cancel_return" in await counter.refused("cancel_return")


@pytest.mark.parametrize(("reason", "restock"), [("arrived smashed", False), ("undamaged, too big", True)])
async def test_the_form_asks_for_the_condition_and_a_card_says_when_it_presumes(counter, reason, restock):
    await counter.does("return_items", item_ids=["blue"], reason=reason)
    asked = (await blank(counter, "complete_return"))["restock"]
    assert (asked.required, asked.values) == (True, ())

    presumed, chosen = (
        await counter.ok("complete_return"),
        await counter.ok("complete_return", restock=not restock),
    )
    assert (presumed.change.restock, chosen.change.restock) == (restock, not restock)
    assert ["Presumed" in rows(each)["Condition"] for each in (presumed, chosen)] == [True, False]
