"""What Shopify itself shows after each change, beyond the contract."""

from datetime import timedelta
from decimal import Decimal

import pytest

from tests.tools.shops.shopify.standin.execution import UserError
from tools.core.read_only import WritesRefused
from tools.model.shop import ShopRefused, ShopUnavailable
from tools.operations.change_customer_address import ChangeCustomerAddress
from tools.operations.change_order_address import ChangeOrderAddress
from tools.rules.eligibility import check_state
from tools.rules.settings import Rules
from tools.shops.contract import Line
from tools.shops.contract.clerk import HOME, NEW_HOME
from tools.shops.shopify.writes import cancellation


@pytest.mark.parametrize(("taxes_included", "refund"), [(False, "305.70"), (True, "283.05")])
async def test_the_card_shows_shopifys_figure_with_tax_and_discount(
    clerk, store, parka, taxes_included, refund
):
    store.ship(store.add_order([(parka.variants[1], 2)], percent_off=15, taxes_included=taxes_included))
    order = await clerk.shop.get_order("#1001")
    card = await clerk.carry_out("return_items", order, item_ids=[clerk.medium], reason="Too small")
    assert order.items[0].price == card.amount.amount == Decimal(refund)
    assert card.money == f"Refunds ${refund} to Visa ending 4242 once the goods are back, not now."
    assert store.orders[0].returns[0].return_line_items[0].return_reason_definition["handle"] == "too-small"
    receipt = await clerk.apply((await clerk.propose("complete_return", order)).change)
    assert receipt.summary.startswith("Return #1001-R1 is completed.") and f"${refund} is" in receipt.summary
    assert (store.orders[0].returns[0].status, store.orders[0].transactions[-1].amount) == (
        "CLOSED",
        Decimal(refund),
    )


@pytest.mark.parametrize("tool", ["exchange_items", "change_order_items"])
@pytest.mark.parametrize("taxes_included", [False, True])
async def test_another_size_at_the_same_price_keeps_its_discount(clerk, store, parka, tool, taxes_included):
    parka.variants[2].price = parka.variants[1].price
    sold = store.add_order([(parka.variants[1], 1)], percent_off=15, taxes_included=taxes_included)
    if tool == "exchange_items":
        store.ship(sold)
    order = await clerk.shop.get_order("#1001")
    card = await clerk.carry_out(tool, order, item_ids=[clerk.medium], new_item_ids=[clerk.large])
    assert card.money == "No money moves."
    if tool == "exchange_items":
        await clerk.carry_out("complete_return", order)
    assert [item.item_id for item in (await clerk.reread(order)).items] == [clerk.large]
    assert (sold.current_total, len(sold.transactions)) == (sold.received, 1)


async def test_a_dearer_item_leaves_the_customer_owing_and_staff_are_told(clerk):
    swap = {"item_ids": [clerk.small], "new_item_ids": [clerk.medium]}
    waiting, arrived = await clerk.sell(Line(clerk.small)), await clerk.sell(Line(clerk.small, delivered=1))
    receipt = await clerk.apply((await clerk.propose("change_order_items", waiting, **swap)).change)
    assert receipt.summary.endswith(f"The customer owes $144.72, and can pay at {receipt.pay_link}")
    await clerk.carry_out("exchange_items", arrived, **swap)
    receipt = await clerk.apply((await clerk.propose("complete_return", arrived)).change)
    assert receipt.summary.endswith(f"until the customer pays $144.72. They can pay at {receipt.pay_link}")


@pytest.mark.parametrize("tool", ["exchange_items", "change_order_items"])
async def test_a_price_that_changed_after_the_card_is_refused(clerk, parka, tool):
    order, change = await clerk.prepare(tool)
    before = await clerk.effects(order)
    parka.variants[0].price += 10
    with pytest.raises(ShopRefused, match="Shopify now works out"):
        await clerk.apply(change)
    assert await clerk.effects(order) == before


@pytest.mark.parametrize(("kind", "status"), [("AUTHORIZATION", "SUCCESS"), ("SALE", "PENDING")])
async def test_money_that_was_never_taken_is_never_refunded(clerk, store, kind, status):
    order = await clerk.sell(Line(clerk.large))
    vars(store.orders[0].transactions[0]).update(kind=kind, status=status)
    assert (await clerk.reread(order)).status.startswith("unfulfilled, payment ")
    swap = await clerk.carry_out(
        "change_order_items", order, item_ids=[clerk.large], new_item_ids=[clerk.small]
    )
    cancel = await clerk.carry_out("cancel_order", order, reason="no longer needed")
    assert (swap.amount.amount, cancel.change.refunds, len(store.orders[0].transactions)) == (0, (), 1)
    order = await clerk.reread(order)
    assert (order.state, [item.item_id for item in order.items]) == ("cancelled", [clerk.small])


async def test_cancelling_an_authorised_order_counts_its_whole_amount(clerk, store):
    order = await clerk.sell(Line(clerk.large))
    store.orders[0].transactions[0].kind = "AUTHORIZATION"
    card = await clerk.propose("cancel_order", order, reason="no longer needed")
    assert card.amount.amount == Decimal("494.08")
    assert card.money == "Gives up the $494.08 that is authorised and not yet taken."


@pytest.mark.parametrize(("paid_before", "counted_before"), [(True, True), (False, False)])
async def test_a_refund_above_the_opening_cards_meets_the_limit_again(
    clerk, store, paid_before, counted_before
):
    order = await clerk.sell(Line(clerk.large, delivered=1))
    (payment,) = store.orders[0].transactions
    payment.status = "SUCCESS" if paid_before else "PENDING"
    await clerk.carry_out("return_items", order, item_ids=[clerk.large])
    payment.status = "SUCCESS"
    card = await clerk.propose("complete_return", order)
    assert (card.amount.amount, card.counted_before) == (Decimal("487.08"), counted_before)


async def test_a_difference_that_was_never_paid_is_not_refunded(clerk, store):
    order = await clerk.sell(Line(clerk.small, 3))
    await clerk.carry_out("change_order_items", order, item_ids=[clerk.small], new_item_ids=[clerk.medium])
    store.ship(store.orders[0])
    ways = {
        "return_items": {},
        "refund_items": {"reason": "damaged"},
        "exchange_items": {"new_item_ids": [clerk.small]},
    }
    for tool, more in ways.items():
        assert "still owes $144.72" in await clerk.refusal(tool, order, item_ids=[clerk.medium], **more)
    store.pay(store.orders[0], Decimal("144.72"))
    card = await clerk.propose("return_items", order, item_ids=[clerk.medium])
    assert card.amount.amount == Decimal("359.64")


async def test_no_card_releases_goods_that_wait_for_a_payment(clerk, store):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("exchange_items", order, item_ids=[clerk.small], new_item_ids=[clerk.medium])
    first = await clerk.propose("complete_return", order)
    store.refusals["returnClose"] = UserError("The return is locked")
    assert (await clerk.shop.apply("action", first.change)).unfinished
    for card in (first, await clerk.propose("complete_return", order)):
        assert card.money.endswith(
            "$144.72: collect it in the shop. Goods worth $359.64 are due once it is paid."
        )


async def test_a_swaps_card_names_each_payment_that_the_difference_goes_to(clerk, store):
    order = await clerk.sell(Line(clerk.medium))
    store.orders[0].transactions[0].amount -= 50
    store.pay(store.orders[0], Decimal(50), gateway="gift_card")
    gift_card = (await clerk.reread(order)).customer.payment_methods[1].id
    swap = {"item_ids": [clerk.medium], "new_item_ids": [clerk.small], "payment_method_id": gift_card}
    card = await clerk.carry_out("change_order_items", order, **swap)
    assert card.money == "Refunds $50.00 to gift card and $94.72 to Visa ending 4242 now."
    assert [each.amount for each in store.orders[0].transactions[2:]] == [50, Decimal("94.72")]


async def test_an_order_that_the_warehouse_has_begun_is_packed_for_the_rules(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    store.orders[0].being_packed = True
    assert "is packed" in await clerk.refusal("change_order_address", order, address=NEW_HOME)
    opted_in = Rules.model_validate({"states": {"change_order_address": ["pending", "packed"]}})
    assert "is packed" in check_state(opted_in, "change_order_address", await clerk.reread(order))


async def test_read_only_opens_no_draft(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    clerk.shop = WritesRefused(clerk.shop)
    swap = {"item_ids": [clerk.small], "new_item_ids": [clerk.medium]}
    assert "read-only" in await clerk.refusal("change_order_items", order, **swap)
    with pytest.raises(ShopRefused, match="read-only"):
        await clerk.shop.quote_swap(order, **swap)
    assert store.done == []


async def test_a_split_payment_is_refunded_as_the_card_said(clerk, store):
    order = await clerk.sell(Line(clerk.small, 2, delivered=2))
    store.orders[0].transactions[0].amount -= 50
    store.pay(store.orders[0], Decimal(50), gateway="gift_card")
    gift_card = (await clerk.reread(order)).customer.payment_methods[1].id
    card = await clerk.carry_out("return_items", order, item_ids=[clerk.small], payment_method_id=gift_card)
    assert "$50.00 to gift card and $164.92 to Visa ending 4242" in card.money
    await clerk.carry_out("complete_return", order)
    paid_back = [(each.gateway, each.amount) for each in store.orders[0].transactions[2:]]
    assert paid_back == [("gift_card", 50), ("shopify_payments", Decimal("164.92"))]


@pytest.mark.parametrize("story", ["refund_items", "complete_return", "change_order_items", "cancel_order"])
async def test_a_refund_that_the_provider_turns_down_is_not_called_done(clerk, store, story):
    order, change = await clerk.prepare(story)
    store.refund_status = "FAILURE"
    receipt = await clerk.shop.apply("action", change)
    assert receipt.unfinished and "is refunded" not in receipt.summary and "in Shopify" in receipt.summary
    rows = len(store.orders[0].transactions)
    assert await clerk.shop.apply("action", change) == receipt
    refunds = [row.status for row in (await clerk.reread(order)).transactions if row.kind == "refund"]
    assert (len(store.orders[0].transactions), refunds) == (rows, ["failed"])


async def test_a_refusal_of_the_second_step_says_what_is_left(clerk, store):
    _, change = await clerk.prepare("change_order_items")
    store.refusals["refundCreate"] = UserError("The payment is disputed")
    receipt = await clerk.shop.apply("action", change)
    assert receipt.unfinished and receipt.summary == (
        "The items of order #1001 are changed. $144.72 is not refunded yet: refund it in Shopify. "
        "Shopify refused: The payment is disputed."
    )


@pytest.mark.parametrize("story", ["change_order_items", "replace_items"])
async def test_an_edit_that_was_never_committed_does_not_claim_a_later_one(clerk, store, story):
    _, change = await clerk.prepare(story)
    store.refusals["orderEditCommit"] = UserError("The order is locked")
    with pytest.raises(ShopRefused, match="The order is locked"):
        await clerk.shop.apply("first", change)
    await clerk.shop.apply("second", change)
    assert await clerk.shop.find_receipt("first", change) is None


async def test_a_cancellation_whose_job_fails_is_a_refusal(clerk, store):
    order, change = await clerk.prepare("cancel_order")
    store.orders[0].being_packed = True
    with pytest.raises(ShopRefused, match="outstanding fulfillments"):
        await clerk.apply(change)
    assert (await clerk.reread(order)).state == "packed"


async def test_a_slow_cancellation_is_unknown_until_its_job_ends(clerk, store, monkeypatch):
    _, change = await clerk.prepare("cancel_order")
    store.holds_jobs = True
    for ask in (clerk.shop.apply, clerk.shop.find_receipt):
        with pytest.raises(ShopUnavailable, match="not finished cancelling"):
            await ask("action", change)
    monkeypatch.setattr(cancellation, "JOB_TIME", timedelta(0))
    assert await clerk.shop.find_receipt("action", change) is None
    store.run_jobs(store.jobs)
    receipt = await clerk.shop.find_receipt("action", change)
    assert receipt.summary == "Order #1001 is cancelled. $1,085.92 is refunded."


async def test_a_return_made_in_the_admin_is_completed_but_a_mere_request_is_not(clerk, store):
    order, change = await clerk.prepare("complete_return")
    (found,) = store.orders[0].returns
    found.status, found.return_line_items[0].return_reason_note = "REQUESTED", ""
    assert "approved in Shopify" in await clerk.refusal("complete_return", order)
    with pytest.raises(ShopRefused, match="approved in Shopify"):
        await clerk.apply(change)
    found.status = "OPEN"
    card = await clerk.carry_out("complete_return", order)
    assert (card.counted_before, card.amount.amount) == (False, Decimal("359.64"))
    with pytest.raises(ShopRefused, match="not open"):
        await clerk.apply(change)


async def test_a_replaced_item_still_refunds_what_was_paid_for_it(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    (sold,) = store.orders
    store.ship(sold, display_status="DELAYED")
    await clerk.carry_out("replace_items", order, item_ids=[clerk.small], reason="lost " * 99)
    assert (sold.line_items[1].unfulfilled_quantity, sold.current_total) == (1, sold.received)
    store.ship(sold)
    card = await clerk.carry_out("return_items", order, item_ids=[clerk.small], reason="x" * 500)
    assert card.amount.amount == Decimal("214.92")


async def test_a_new_address_keeps_the_recipient_and_is_not_put_back_by_a_repeat(clerk, store):
    order, change = await clerk.prepare("change_order_address")
    store.orders[0].being_packed = True
    assert "tell them too" in (await clerk.shop.apply("action", change)).summary
    place = store.orders[0].shipping_address
    assert (place.last_name, place.phone, place.address2) == ("Okafor", "+16085550142", None)
    place.address1 = "1 Later Street"
    await clerk.shop.apply("action", change)
    assert (await clerk.reread(order)).address.address1 == "1 Later Street"


@pytest.mark.parametrize(
    ("place", "stored"),
    [
        (("Mallow", "Co. Cork", "P51 A1B2", "Ireland"), ("Mallow", "CO", "IE")),
        (("Maidstone", "Kent", "me14 1xx", "UK"), ("Maidstone, Kent", None, "GB")),
        (("Berlin", "", "10115", "Deutschland"), ("Berlin", None, "DE")),
    ],
)
async def test_an_address_abroad_loses_nothing(clerk, store, place, stored):
    customer = store.add_customer("Ann Lee", "ann@example.com")
    address = HOME.model_copy(update=dict(zip(("city", "state", "zip", "country"), place, strict=True)))
    change = ChangeCustomerAddress(customer_id=customer.id, address=address)
    await clerk.shop.apply("action", change)
    home = customer.default_address
    assert (home.city, home.province_code, home.country_code_v2) == stored
    assert await clerk.shop.find_receipt("action", change)


async def test_a_refused_address_is_not_quoted(clerk):
    order = await clerk.sell(Line(clerk.small))
    with pytest.raises(ShopRefused) as refusal:
        await clerk.apply(
            ChangeOrderAddress(order_id=order.id, address=HOME.model_copy(update={"state": "ZZ"}))
        )
    assert str(refusal.value) == "Shopify does not accept the address. Check its state or province."


@pytest.mark.parametrize("notify", [False, True])
async def test_the_card_says_truly_whether_the_customer_is_written_to(bench, clerk, store, notify):
    clerk.shop = await bench.connect(notify_customers=notify)
    order = await clerk.sell(Line(clerk.small))
    assert not (await clerk.propose("change_order_address", order, address=NEW_HOME)).notifies_customer
    card = await clerk.carry_out("cancel_order", order, reason="no longer needed")
    assert card.notifies_customer == store.calls("orderCancel")[0]["notifyCustomer"] == notify


async def test_a_customers_details_are_changed_and_a_refusal_quotes_none(clerk, store):
    order = await clerk.sell(Line(clerk.small))

    async def change(**details):
        card = (await clerk.ask("change_customer_details", customer=order.customer.id, **details)).value
        await clerk.apply(card.change)
        assert await clerk.shop.find_receipt("action", card.change)

    await change(name="Ingrid van Dam", email="Ingrid@New.example", phone="(608) 555-0199")
    account = store.customers[0]
    assert (account.display_name, account.email, account.phone) == (
        "Ingrid van Dam",
        "ingrid@new.example",
        "+16085550199",
    )
    store.add_customer("Tomas Berg", "tomas@example.com", phone="+16085550177")
    with pytest.raises(ShopRefused, match="Another customer may have it") as refusal:
        await change(phone="608-555-0177")
    assert "0177" not in str(refusal.value)


async def test_switching_the_emails_on_voids_a_card_that_promised_none(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    silent = await clerk.propose("cancel_order", order, reason="no longer needed")
    clerk.shop.customer_emails.chosen = lambda: True
    card = await clerk.carry_out("cancel_order", order, reason="no longer needed")
    assert store.calls("orderCancel")[0]["notifyCustomer"]
    assert not silent.terms.cover(card.terms)
