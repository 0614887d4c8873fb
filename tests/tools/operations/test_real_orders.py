"""Orders with tax, discounts, shipping and a past."""

from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.support.counter import ORDER, item, order, payment, shop_data, user
from tools.shops.builtin import ShopDataError
from tools.values.money import formatted


def taxed(status="delivered", **fields):
    """Headphones and a shirt, $270 less 10%, with 8% tax and $7 shipping."""
    charges = {"discount": 27, "tax": 19.44, "shipping": 7, "payment_history": [payment(269.44)]}
    return order(status, ["black", "small"], **charges | fields)


def rows(card):
    return {row.label: row.value for row in card.details}


async def test_a_return_refunds_its_share_of_discount_and_tax_and_no_shipping(counter):
    counter.has(taxed())

    card = await counter.ok("return_items", item_ids=["small"])
    whole = await counter.ok("return_items", item_ids=["small", "black"])

    assert (str(card.amount), str(whole.amount)) == ("$19.44", "$262.44")
    assert rows(whole)["Shipping"] == "Not refunded"


async def test_a_rule_adds_shipping_to_the_return_that_brings_the_last_item_back(counter):
    counter.has(taxed())
    counter.follows(refunds={"shipping_with_returns": True})

    await counter.does("return_items", item_ids=["black"])
    last = await counter.ok("return_items", item_ids=["small"])

    assert (str(last.amount), last.change.shipping) == ("$26.44", 7)


async def test_shipping_goes_back_with_a_cancellation_and_with_a_claim_for_all_that_was_sent(counter):
    counter.has(taxed("pending"))
    assert str((await counter.ok("cancel_order", reason="late")).amount) == "$269.44"

    counter.has(taxed("processed"))
    await counter.does("refund_items", item_ids=["black"], reason="lost")
    await counter.does("refund_items", item_ids=["small"], reason="lost")
    assert counter.payments() == [("refund", 243, "card"), ("refund", 26.44, "card")]


@pytest.mark.parametrize(
    ("old", "new", "difference", "counted"),
    [
        ("small", "large", "0", "0"),
        ("black", "grey", "-48.61", "48.61"),
        ("black", "white", "30.50", "30.50"),
    ],
)
async def test_a_swap_goes_by_todays_list_prices(counter, old, new, difference, counted):
    counter.has(taxed("pending"))

    card = await counter.ok("change_order_items", item_ids=[old], new_item_ids=[new])
    await counter.approve(card)

    assert (card.change.difference, card.amount.amount) == (Decimal(difference), Decimal(counted))
    assert (await counter.shop.get_order(ORDER)).total == Decimal("269.44") + Decimal(difference)


async def test_a_free_sample_cannot_become_dear_goods_uncounted(counter):
    counter.has(order("pending", ["grey"], discount=199.99, payment_history=[]))
    swap = await counter.ok(
        "change_order_items", item_ids=["grey"], new_item_ids=["white"], payment_method_id="card"
    )
    moved = await counter.ok("change_order_address", address="9 Oak Street, Salem, OR 97301")
    counter.has(order("delivered", ["grey"], discount=199.99, payment_history=[]))
    again = await counter.ok("replace_items", item_ids=["grey"], reason="lost")

    assert [str(card.amount) for card in (swap, moved, again)] == ["$80.51", "$199.99", "$199.99"]


async def test_staff_choose_between_the_paid_and_the_free_one(counter):
    both = order(items=["small", "small"], discount=20, payment_history=[payment(20)])
    both["items"][1]["paid"] = 0
    counter.has(both)
    paid, free = (await counter.shop.get_order(ORDER)).items

    assert "at $20.00 and $0.00. Which" in await counter.refused("return_items", item_ids=["small"])
    assert str((await counter.ok("return_items", item_ids=[paid.line_id])).amount) == "$20.00"
    await counter.does("return_items", item_ids=[free.line_id])
    assert str((await counter.ok("return_items", item_ids=["small"])).amount) == "$20.00"


async def test_a_refund_made_in_the_shop_is_listed_and_calls_for_an_approver(counter):
    counter.has(taxed(payment_history=[payment(269.44), payment(50, kind="refund") | {"at": "2026-03-06"}]))

    card = await counter.ok("return_items", item_ids=["black", "small"])

    assert rows(card)["Earlier refunds"] == "$50.00 to Visa ending 4242 on 2026-03-06"
    assert card.needs_approver == "$50.00 of this order was refunded without a card."
    assert str(card.amount) == "$212.44"


async def test_our_own_refund_and_a_failed_one_are_listed_and_call_for_nobody(counter):
    counter.has(taxed(payment_history=[payment(269.44), payment(50, kind="refund") | {"status": "failed"}]))
    await counter.does("return_items", item_ids=["black"])
    await counter.does("complete_return")

    card = await counter.ok("return_items", item_ids=["small"])

    assert "$50.00 to Visa ending 4242 (failed)\n$243.00" in rows(card)["Earlier refunds"]
    assert (str(card.amount), card.needs_approver) == ("$19.44", None)


@pytest.mark.parametrize("disputed", [True, "lost"])
async def test_a_dispute_stops_refunds_and_replacements(counter, disputed):
    counter.has(taxed(disputed=disputed), taxed("pending", order_id="#B1002", disputed=disputed))

    for tool in ("return_items", "refund_items", "replace_items"):
        assert "dispute" in await counter.refused(tool, item_ids=["small"], reason="lost")
    assert "dispute" in await counter.refused("cancel_order", order_id="#B1002", reason="late")


async def test_a_gift_card_is_not_goods(counter):
    counter.has(order(items=["small"]) | {"items": [item("small") | {"gift_card": True, "ships": False}]})

    for tool in ("return_items", "refund_items", "replace_items"):
        assert "gift card" in await counter.refused(tool, item_ids=["small"], reason="lost")


async def test_a_refund_in_cash_is_recorded_and_never_called_refunded(counter):
    cash = user(payment_methods={"cash": {"id": "cash", "source": "cash_on_delivery"}})
    counter.has(order(method="cash"), users=[cash])

    card = await counter.ok("refund_items", item_ids=["blue"], reason="broken")
    receipt = await counter.shop.apply("one", card.change)

    assert "Pay it by hand" in card.money
    assert (receipt.refund, receipt.unfinished, "refunded" in receipt.summary) == ("manual", True, False)
    assert await counter.shop.find_receipt("one") == receipt


async def test_a_gift_that_the_shop_cannot_credit_needs_an_approver(counter):
    counter.shop.abilities = replace(counter.shop.abilities, store_credit=False)

    card = await counter.ok("return_items", item_ids=["blue"], gift=True)

    assert "cannot give credit" in card.needs_approver


async def test_a_claim_says_how_far_the_look_for_earlier_ones_went(counter):
    counter.shop.abilities = replace(counter.shop.abilities, history_days=60)

    card = await counter.ok("replace_items", item_ids=["blue"], reason="broken")

    assert rows(card)["Earlier claims"] == "None in orders of the last 60 days. I cannot read older ones."


async def test_a_replacement_can_be_readdressed_until_it_ships(counter):
    await counter.does("replace_items", item_ids=["blue"], reason="lost")

    await counter.does("change_order_address", address="9 Oak Street, Salem, OR 97301")

    assert counter.record()["address"]["address1"] == "9 Oak Street"


@pytest.mark.parametrize(("reason", "stock"), [("too small", 4), ("arrived damaged", 3)])
async def test_only_goods_that_are_fit_to_sell_go_back_into_stock(counter, reason, stock):
    products = shop_data()["products"]
    products["mug"]["variants"]["blue"]["stock"] = 3
    counter.has(order(), products=products)

    await counter.does("return_items", item_ids=["blue"], reason=reason)
    await counter.does("complete_return")

    assert (await counter.shop.get_product("mug")).variants[0].stock == stock


async def test_a_tag_can_be_excluded(counter):
    products = shop_data()["products"]
    products["mug"]["tags"] = ["Final-Sale"]
    counter.has(order(), products=products)
    counter.follows(returns={"excluded_categories": ["final sale"]})

    assert "excluded" in await counter.refused("return_items", item_ids=["blue"])
    assert not (await counter.ok("return_policy", category="mug")).returnable
    assert "Final-Sale" in await counter.shop.vocabulary()


async def test_a_window_ends_at_the_shops_own_midnight(counter):
    counter.has(order(), time_zone="America/Los_Angeles")

    counter.now = datetime(2026, 4, 5, 0, 30, tzinfo=UTC)
    assert "open until 2026-04-04" in (await counter.ok("return_items", item_ids=["blue"])).rule
    counter.now = datetime(2026, 4, 5, 7, 30, tzinfo=UTC)
    assert "closed on 2026-04-04" in await counter.refused("return_items", item_ids=["blue"])


async def test_without_a_delivery_date_a_window_runs_from_shipping_or_else_from_ordering(counter):
    unreported = order("processed")
    unreported["fulfillments"][0]["shipped_at"] = "2026-03-02"
    counter.has(unreported, order(order_id="#B1002", delivered_at=None, placed_at="2026-01-10"))

    rule = (await counter.ok("return_items", item_ids=["blue"])).rule
    closed = await counter.refused("return_items", order_id="#B1002", item_ids=["blue"])

    assert "shipping plus 7 days in transit, as there is no delivery date) is open until 2026-04-08" in rule
    assert "from ordering" in closed
    assert "closed on 2026-02-09" in closed


def test_amounts_keep_the_decimals_that_the_shop_pays():
    assert formatted(Decimal("1333.32"), "HUF") == "HUF1,333.32"
    assert formatted(Decimal("1333"), "JPY") == "¥1,333"


def test_half_a_yen_is_refused_at_import(counter):
    with pytest.raises(ShopDataError, match=r"order #B1001: 1000\.5 has more decimals than JPY"):
        counter.has(order(items=["small"], payment_history=[payment(1000.5)]), currency="JPY", products={})


async def test_a_connector_that_knows_only_plain_replacements_gets_no_other(counter):
    counter.shop.abilities = replace(counter.shop.abilities, varies_replacements=False)
    claim = {"item_ids": ["small"], "reason": "torn"}

    assert "only the same items" in await counter.refused("replace_items", **claim, new_item_ids=["large"])
    assert (await counter.ok("replace_items", **claim)).change.new_item_ids == ()
