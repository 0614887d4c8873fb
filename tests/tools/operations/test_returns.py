from datetime import UTC, datetime, timedelta

import pytest

from tests.support.counter import order, payment
from tools import ShopRefused


def on(month, day):
    return datetime(2026, month, day, 23, tzinfo=UTC)


async def test_a_return_is_refunded_when_it_is_completed_and_not_before(counter):
    receipt = await counter.does("return_items", item_ids=["black"], reason="too tight")
    (opened,) = (await counter.ok("get_order")).returns
    assert (opened.reference, opened.stage, opened.amount) == (receipt.reference, "requested", "$250.00")
    assert counter.payments() == []

    counter.now = on(3, 25)
    await counter.does("complete_return")

    view = await counter.ok("get_order")
    assert (view.status, view.returns[0].stage) == ("delivered", "completed")
    assert [(refund.amount, refund.destination, refund.paid_on) for refund in view.refunds] == [
        ("$250.00", "Visa ending 4242", "2026-03-25")
    ]
    assert "already completed" in await counter.refused("complete_return")


async def test_two_like_units_go_back_one_at_a_time_and_no_third(counter):
    first = await counter.ok("return_items", item_ids=["small"])
    await counter.approve(first)
    assert await counter.ok("return_items", item_ids=["small"]) != first
    await counter.does("return_items", item_ids=["small"])

    assert str(first.amount) == "$20.00"
    assert "already part of return RET-B1001-2" in await counter.refused("return_items", item_ids=["small"])
    assert "only 1 × Mug" in await counter.refused("return_items", item_ids=["blue", "blue"])


async def test_of_several_open_returns_the_one_to_complete_must_be_named(counter):
    await counter.does("return_items", item_ids=["black"])
    await counter.does("return_items", item_ids=["blue"], payment_method_id="voucher")

    assert "RET-B1001-2: return of Mug" in await counter.refused("complete_return")
    await counter.does("complete_return", reference="ret-b1001-2")
    assert (counter.balance(), counter.record()["status"]) == (39.99, "return requested")


async def test_a_proposal_is_the_same_after_time_and_unrelated_changes(counter):
    before = await counter.ok("return_items", item_ids=["black"], payment_method_id="voucher")

    for item_id, method in [("blue", "voucher"), ("small", "store_credit")]:
        await counter.does("return_items", item_ids=[item_id], payment_method_id=method)
        await counter.does("complete_return")
    counter.now += timedelta(days=3)

    after = await counter.ok("return_items", item_ids=["black"], payment_method_id="voucher")
    assert (after.change, after.amount, after.basis) == (before.change, before.amount, before.basis)
    assert counter.balance("store_credit") == 20


async def test_the_window_includes_its_last_day_and_then_takes_an_exception(counter):
    counter.now = on(4, 4)
    assert (await counter.ok("return_items", item_ids=["black"], exception=True)).needs_approver is None

    counter.now = on(4, 5)
    assert "closed on 2026-04-04 (rule returns.window_days)" in await counter.refused(
        "return_items", item_ids=["black"]
    )
    assert "window_days" in await counter.refused(
        "exchange_items", item_ids=["small"], new_item_ids=["large"]
    )
    excepted = await counter.ok("return_items", item_ids=["black"], exception=True)
    assert "returns.window_days" in excepted.exception
    assert excepted.needs_approver

    counter.now = on(4, 6)
    assert await counter.ok("return_items", item_ids=["black"], exception=True) == excepted


async def test_an_order_without_dates_has_no_window(counter):
    counter.has(order(placed_at=None, delivered_at=None))
    counter.now = on(12, 31)

    assert (await counter.ok("return_items", item_ids=["black"])).exception is None


async def test_a_category_has_its_own_window(counter):
    counter.follows(returns={"category_window_days": {"Electronics": 14}})

    assert "category_window_days" in await counter.refused("return_items", item_ids=["small", "black"])
    await counter.ok("return_items", item_ids=["small"])
    assert "within 14 days" in (await counter.ok("return_policy", category="headphones")).terms[0]
    assert "For Electronics: within 14 days of delivery." in (await counter.ok("return_policy")).terms


@pytest.mark.parametrize(("bought_from", "allowed"), [("2026-03-01", True), ("2026-03-02", False)])
async def test_a_holiday_window_extends_orders_placed_within_it(counter, bought_from, allowed):
    holiday = {"bought_from": bought_from, "bought_until": "2026-03-10", "return_until": "2026-05-31"}
    counter.follows(returns={"holiday_windows": [holiday]})
    counter.now = on(5, 31)

    assert hasattr(await counter.run("return_items", item_ids=["black"]), "value") == allowed


@pytest.mark.parametrize("category", ["kitchen", "MUG"])
async def test_an_excluded_category_goes_back_only_as_an_exception(counter, category):
    counter.follows(returns={"excluded_categories": [category]})

    assert "excluded_categories" in await counter.refused("return_items", item_ids=["blue"])
    card = await counter.ok("return_items", item_ids=["blue"], reason="faulty", exception=True)
    assert "excluded_categories" in card.exception
    assert card.needs_approver
    assert not (await counter.ok("return_policy", category="mugs")).returnable
    assert (await counter.ok("return_policy", category="clothing")).returnable


async def test_listed_reasons_are_required(counter):
    counter.follows(returns={"reasons": ["Too small", "Faulty"]})

    assert "returns.reasons" in await counter.refused("return_items", item_ids=["black"])
    assert (await counter.ok("return_items", item_ids=["black"], reason="faulty.")).change.reason == "Faulty"


async def test_a_refund_goes_only_where_the_rules_say(counter):
    assert "refunds.to" in await counter.refused(
        "return_items", item_ids=["black"], payment_method_id="paypal"
    )

    counter.follows(refunds={"to": ["store_credit"]})
    assert "refunds.to" in await counter.refused("return_items", item_ids=["black"], payment_method_id="card")
    assert "to store credit" in (await counter.ok("return_items", item_ids=["black"])).money


@pytest.mark.parametrize(
    ("flag", "arguments"),
    [(True, {}), (False, {"gift": True}), (False, {"payment_method_id": "gift_credit"})],
)
async def test_a_gift_becomes_credit_for_its_recipient_and_the_card_hides_the_buyer(counter, flag, arguments):
    counter.has(order(gift=flag))

    proposal = await counter.ok("return_items", item_ids=["black"], **arguments)
    await counter.approve(proposal)
    await counter.does("complete_return")

    shown = proposal.model_dump_json(exclude={"customer"})
    assert proposal.gift
    assert not any(word in shown for word in ("Ada", "ada_1", "Visa", "4242", "voucher", "Elm"))
    assert counter.payments() == [("refund", 250, "gift_credit")]
    assert "store_credit" not in counter.shop.export_data()["users"]["ada_1"]["payment_methods"]


async def test_money_back_for_a_gift_is_an_exception(counter):
    counter.has(order(gift=True))
    arguments = {"item_ids": ["black"], "payment_method_id": "card"}

    assert "gifts_to_store_credit" in await counter.refused("return_items", **arguments)
    assert (await counter.ok("return_items", **arguments, exception=True)).needs_approver


async def test_a_discount_is_shared_among_the_items(counter):
    counter.has(order(items=["small", "small", "small"], payment_history=[payment(50.0)]))

    for _ in range(3):
        await counter.does("return_items", item_ids=["small"])
        await counter.does("complete_return")

    assert [amount for _, amount, _ in counter.payments()] == [16.67, 16.67, 16.66]
    assert counter.record()["status"] == "returned"


async def test_no_method_gets_back_more_than_it_paid(counter):
    counter.has(order(items=["black"], payment_history=[payment(50.0, "voucher"), payment(200.0)]))

    proposal = await counter.ok("return_items", item_ids=["black"])

    assert "$200.00 to Visa ending 4242 and $50.00 to gift card" in proposal.money


async def test_yen_have_no_cents(counter):
    counter.has(order(items=["small"] * 3, payment_history=[payment(50)]), currency="JPY", products={})

    assert str((await counter.ok("return_items", item_ids=["small"])).amount) == "¥17"


async def test_only_the_delivered_part_of_an_order_can_go_back(counter):
    arrived = {"tracking_id": ["T1"], "item_ids": ["small"], "delivered_at": "2026-03-04"}
    counter.has(order("processed", fulfillments=[arrived, {"tracking_id": ["T2"], "item_ids": ["small"]}]))

    await counter.does("return_items", item_ids=["small"])

    assert "not been delivered" in await counter.refused("return_items", item_ids=["small"])
    assert "not been shipped" in await counter.refused("refund_items", item_ids=["black"], reason="lost")
    assert counter.record()["status"] == "processed"


async def test_an_exchange_settles_its_difference_on_completion_and_the_new_item_can_go_back(counter):
    await counter.does("exchange_items", item_ids=["black"], new_item_ids=["white"])
    assert counter.payments() == []
    assert "already part of exchange" in await counter.refused("return_items", item_ids=["black"])

    await counter.does("complete_return")

    assert counter.payments() == [("payment", 30.5, "card")]
    assert (await counter.ok("get_order")).returns[0].items == ("Headphones",)
    assert str((await counter.ok("return_items", item_ids=["white"])).amount) == "$280.50"


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"new_item_ids": ["gold"]}, "out of stock"),
        ({"new_item_ids": ["unknown"]}, "does not sell"),
        ({"new_item_ids": ["white", "grey"]}, "exactly one new item"),
        ({"new_item_ids": ["white"], "payment_method_id": "voucher"}, "holds $30.00"),
        ({"new_item_ids": ["white"], "payment_method_id": "other"}, "not one of the customer's"),
    ],
)
async def test_an_exchange_is_refused(counter, arguments, reason):
    assert reason in await counter.refused("exchange_items", item_ids=["black"], **arguments)


async def test_the_strict_preset_allows_one_return_or_exchange_and_no_like_for_like(counter):
    await counter.ok("exchange_items", item_ids=["blue"], new_item_ids=["blue"])
    counter.follows(preset="strict")
    counter.now = on(12, 31)

    assert "exchange_for_same_item" in await counter.refused(
        "exchange_items", item_ids=["blue"], new_item_ids=["blue"]
    )
    assert "refunds.to" in await counter.refused(
        "return_items", item_ids=["blue"], payment_method_id="store_credit"
    )
    await counter.does("return_items", item_ids=["blue"])
    assert "once_per_order" in await counter.refused("return_items", item_ids=["black"])


async def test_of_two_cards_for_one_item_the_shop_takes_only_the_first(counter):
    returning = await counter.ok("return_items", item_ids=["black"])
    exchanging = await counter.ok("exchange_items", item_ids=["black"], new_item_ids=["grey"])

    await counter.approve(returning)

    for late in (returning, exchanging):
        with pytest.raises(ShopRefused, match="already part of return"):
            await counter.approve(late)
    assert len(counter.shop.receipts()) == 1


@pytest.mark.parametrize("second", ["black", "white"])
async def test_exchanging_what_came_by_exchange_needs_an_approver(counter, second):
    first = await counter.ok("exchange_items", item_ids=["black"], new_item_ids=[second])
    await counter.approve(first)
    await counter.does("complete_return")

    again = await counter.ok("exchange_items", item_ids=[second], new_item_ids=["black"])
    another = await counter.ok("exchange_items", item_ids=["small"], new_item_ids=["large"])

    assert (first.needs_approver, another.needs_approver) == (None, None)
    assert again.needs_approver == "The item has been exchanged before."


async def test_a_replaced_item_needs_an_approver_to_go_back_even_as_another_variant(counter):
    await counter.does("replace_items", item_ids=["black"], reason="lost")
    exchange = await counter.ok("exchange_items", item_ids=["black"], new_item_ids=["grey"])
    await counter.approve(exchange)
    await counter.does("complete_return")

    returning = await counter.ok("return_items", item_ids=["grey"])

    assert exchange.needs_approver == returning.needs_approver == "The item has been replaced before."


@pytest.mark.parametrize(("new", "worth"), [("black", "$250.00"), ("white", "$280.50"), ("grey", "$199.99")])
async def test_completing_an_exchange_counts_the_goods_that_it_releases(counter, new, worth):
    await counter.does("exchange_items", item_ids=["black"], new_item_ids=[new])

    proposal = await counter.ok("complete_return")

    assert (str(proposal.amount), proposal.counted_before) == (worth, False)
    assert f"Goods worth {worth} are released." in proposal.money


async def test_a_refund_was_counted_before_only_if_a_card_opened_its_return(counter):
    await counter.does("return_items", item_ids=["blue"])
    assert (await counter.ok("complete_return")).counted_before

    counter.has(order("return requested", return_items=["blue"], return_payment_method_id="card"))
    assert not (await counter.ok("complete_return")).counted_before


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("arguments", [{"gift": True}, {"payment_method_id": "gift_credit"}])
async def test_a_voucher_for_an_order_not_marked_as_a_gift_needs_an_approver(counter, marked, arguments):
    counter.has(order(gift=marked))
    counter.follows(refunds={"to": ["original"]})

    proposal = await counter.ok("return_items", item_ids=["blue"], **arguments)

    assert bool(proposal.needs_approver) != marked
    assert any("not marked as a gift" in detail.value for detail in proposal.details) != marked


async def test_a_claim_paid_as_a_voucher_says_that_the_order_is_not_marked_as_a_gift(counter):
    claim = await counter.ok(
        "refund_items", item_ids=["blue"], reason="lost", payment_method_id="gift_credit"
    )

    assert any("not marked as a gift" in detail.value for detail in claim.details)
