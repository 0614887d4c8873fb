"""Money that goes back: how much, whether it arrives, and what is still owed."""

import json
from decimal import Decimal

import pytest

from tests.tools.shops.shopify.standin.execution import UserError
from tools.model.orders import Transfer
from tools.model.shop import ShopRefused
from tools.operations.return_items import ReturnItems
from tools.rules.ledger import refundable
from tools.shops.contract import Line
from tools.shops.shopify.ids import short_id

PAYING = ["refund_items", "complete_return", "complete_exchange", "change_order_items", "cancel_order"]


@pytest.fixture
def mug(store):
    return store.add_product("Mug", {"Default Title": 50}).variants[0]


@pytest.fixture
def lamp(store):
    return store.add_product("Lamp", {"Default Title": 200}).variants[0]


def paid_back(sold):
    return [each.amount for each in sold.transactions if each.kind == "REFUND" and each.status != "FAILURE"]


def details(card):
    return "\n".join(f"{each.label}: {each.value}" for each in card.details)


async def test_a_refund_by_amount_in_the_admin_is_on_the_card_and_is_not_paid_again(clerk, store, mug, lamp):
    store.ship(sold := store.add_order([(mug, 1), (lamp, 1)], tax_rate=Decimal(0), shipping=Decimal(0)))
    store.refund_outside(sold, 50)
    order = await clerk.shop.get_order("#1001")
    assert [(row.amount, row.by_card) for row in order.transactions if row.kind == "refund"] == [(50, False)]
    card = await clerk.carry_out("return_items", order, item_ids=[short_id(mug.id)])
    assert card.needs_approver and "$50.00" in details(card)
    await clerk.carry_out("complete_return", order)
    await clerk.carry_out("refund_items", order, item_ids=[short_id(lamp.id)], reason="damaged")
    assert paid_back(sold) == [50, 40, 160]


async def test_an_open_return_never_pays_more_than_is_left(clerk, store, mug):
    store.ship(sold := store.add_order([(mug, 1)]))
    order = await clerk.shop.get_order("#1001")
    await clerk.carry_out("return_items", order, item_ids=[short_id(mug.id)])
    store.refund_outside(sold, 41)
    card = await clerk.carry_out("complete_return", order)
    assert (card.amount.amount, sold.received) == (20, 0)
    assert not any(case.is_open for case in (await clerk.reread(order)).cases)


async def test_units_that_go_back_one_by_one_add_up_to_their_line(clerk, store, mug):
    store.ship(sold := store.add_order([(mug, 3)], amount_off="10.01"))
    order = await clerk.shop.get_order("#1001")
    for _ in range(3):
        await clerk.carry_out("return_items", order, item_ids=[short_id(mug.id)])
    for found in sold.returns:
        await clerk.carry_out("complete_return", order, reference=found.name)
    assert sold.received == sold.shipping


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("ours", [False, True])
async def test_a_return_that_another_app_processed_unpaid_is_paid(clerk, store, ours, closed):
    order, _ = await clerk.prepare("complete_return")
    (sold,) = store.orders
    (found,) = sold.returns
    if not ours:
        found.return_line_items[0].return_reason_note = ""
    store.process_outside(found)
    if closed:
        store.mutations.return_close(found.id)
    (case,) = (await clerk.reread(order)).cases
    assert (case.stage, case.refunds[0].amount) == ("received", Decimal("359.64"))
    card = await clerk.carry_out("complete_return", order)
    assert (card.counted_before, paid_back(sold), found.status) == (ours, [Decimal("359.64")], "CLOSED")
    assert "no open return" in await clerk.refusal("complete_return", order)


@pytest.mark.parametrize("story", PAYING)
async def test_a_manual_payment_is_never_called_refunded(clerk, store, story):
    order, change = await clerk.prepare(story)
    store.orders[0].transactions[0].manual_payment_gateway = True
    receipt = await clerk.shop.apply("action", change)
    assert (receipt.refund, receipt.unfinished) == ("manual", True)
    assert "recorded; pay by hand" in receipt.summary and "is refunded" not in receipt.summary
    assert await clerk.shop.apply("action", change) == receipt
    order = await clerk.reread(order)
    assert order.customer.payment_methods[0].manual
    assert [(row.status, row.by_card) for row in order.transactions[1:]] == [("manual", True)]


@pytest.mark.parametrize("status", ["PENDING", "UNKNOWN", "AWAITING_RESPONSE"])
async def test_a_refund_is_only_sent_until_it_settles(clerk, store, status):
    _, change = await clerk.prepare("refund_items")
    store.refund_status = status
    receipt = await clerk.shop.apply("action", change)
    assert (receipt.refund, receipt.summary) == ("sent", "The refund of $359.64 is sent, not settled.")
    store.settle(store.orders[0])
    receipt = await clerk.shop.find_receipt("action", change)
    assert (receipt.refund, receipt.summary) == ("settled", "$359.64 is refunded.")


@pytest.mark.parametrize("story", PAYING)
async def test_a_refund_that_fails_later_is_owed_until_a_new_try_pays_it(clerk, store, story):
    order, change = await clerk.prepare(story)
    (sold,), store.refund_status = store.orders, "PENDING"
    assert (await clerk.shop.apply("action", change)).refund == "sent"
    (owed,) = paid_back(sold)
    store.settle(sold, "FAILURE")
    assert (await clerk.shop.find_receipt("action", change)).refund == "failed"

    for action, outcome in (("second", "FAILURE"), ("third", "SUCCESS")):
        card = await clerk.propose("complete_return", order)
        assert card.amount.amount == owed
        receipt = await clerk.shop.apply(action, card.change)
        assert receipt.refund == "sent" and await clerk.shop.apply(action, card.change) == receipt
        store.settle(sold, outcome)
    order = await clerk.reread(order)
    assert paid_back(sold) == [owed] and not any(case.is_open for case in order.cases)
    assert all(row.by_card for row in order.transactions[1:])


@pytest.mark.parametrize("story", PAYING)
async def test_a_failed_refund_that_was_paid_in_the_admin_is_not_owed(clerk, store, story):
    order, change = await clerk.prepare(story)
    store.refund_status = "FAILURE"
    await clerk.shop.apply("action", change)
    store.refund_status = "SUCCESS"
    store.refund_outside(store.orders[0], store.orders[0].transactions[-1].amount)
    assert "no open return" in await clerk.refusal("complete_return", order)


@pytest.mark.parametrize(
    ("status", "dispute"),
    [("NEEDS_RESPONSE", "open"), ("UNDER_REVIEW", "open"), ("LOST", "lost"), ("ACCEPTED", "lost")],
)
async def test_a_dispute_stops_refunds_and_replacements_until_it_is_won(clerk, store, status, dispute):
    order, claim = await clerk.sell(Line(clerk.small, delivered=1)), {"reason": "lost"}
    store.dispute(store.orders[0], "WON")
    assert await clerk.propose("refund_items", order, item_ids=[clerk.small], **claim)
    store.dispute(store.orders[0], status)
    assert (await clerk.reread(order)).dispute == dispute
    for tool in ("refund_items", "replace_items"):
        assert "dispute" in await clerk.refusal(tool, order, item_ids=[clerk.small], **claim)


async def test_a_gift_card_is_not_goods(clerk, store):
    card = store.add_product("Gift card", {"Default Title": 100}, is_gift_card=True, ships=False).variants[0]
    store.ship(store.add_order([(card, 1)]))
    order = await clerk.shop.get_order("#1001")
    for tool in ("refund_items", "replace_items"):
        assert "is a gift card" in await clerk.refusal(
            tool, order, item_ids=[short_id(card.id)], reason="lost"
        )


@pytest.mark.parametrize("place", [0, 1])
async def test_of_two_lines_of_one_variant_staff_choose(clerk, store, mug, place):
    store.ship(sold := store.add_order([(mug, 1), (mug, 1)], line_percents=[75, 0]))
    order = await clerk.shop.get_order("#1001")
    assert "Which one" in await clerk.refusal("return_items", order, item_ids=[short_id(mug.id)])
    await clerk.carry_out("return_items", order, item_ids=[order.items[place].line_id])
    await clerk.carry_out("complete_return", order)
    assert paid_back(sold) == [[Decimal("13.50"), 54][place]]
    assert sold.line_items[place].current_quantity == 0


@pytest.mark.parametrize(("taxes_included", "paid"), [(False, "65.64"), (True, "61")])
async def test_a_lost_parcel_refunds_its_shipping_and_duties(clerk, store, mug, taxes_included, paid):
    terms = {"shipping": Decimal(8), "shipping_taxed": True, "taxes_included": taxes_included}
    store.ship(sold := store.add_order([(mug, 1)], duties=[3], **terms), display_status="DELAYED")
    order = await clerk.shop.get_order("#1001")
    card = await clerk.carry_out("refund_items", order, item_ids=[short_id(mug.id)], reason="lost")
    assert [card.amount.amount] == paid_back(sold) == [Decimal(paid)]
    assert (sold.shipping_refunded, sold.duties[0].refunded, sold.current_total) == (8, 3, 0)
    assert (await clerk.reread(order)).shipping_refunded == order.shipping


async def test_a_return_remembers_the_shipping_and_duties_that_it_was_promised(clerk, store, mug):
    store.ship(sold := store.add_order([(mug, 2)], duties=[6]))
    order = await clerk.shop.get_order("#1001")
    refund = Transfer(payment_method_id=order.transactions[0].payment_method_id, amount=Decimal(64))
    change = ReturnItems(
        order_id=order.id, item_ids=[short_id(mug.id)], refunds=[refund], shipping=7, duties=3
    )
    await clerk.apply(change)
    with pytest.raises(ShopRefused, match=r"works out \$0.00, not the card's \$7.00"):
        await clerk.apply(change)
    await clerk.carry_out("complete_return", order)
    assert (paid_back(sold), sold.shipping_refunded, sold.duties[0].refunded) == ([64], 7, 3)
    assert (await clerk.reread(order)).shipping_refunded == 7


@pytest.mark.parametrize(
    ("restock", "stock", "says"), [(True, 6, "are restocked"), (False, 5, "not restocked")]
)
async def test_goods_go_back_into_stock_unless_they_are_written_off(clerk, parka, restock, stock, says):
    _, change = await clerk.prepare("complete_return")
    parka.variants[1].stock = 5
    receipt = await clerk.apply(change.model_copy(update={"restock": restock}))
    assert clerk.shop.abilities.restocks and says in receipt.summary
    assert (await clerk.shop.get_product(parka.id)).variant(clerk.medium).stock == stock


async def test_an_app_without_the_optional_scopes_still_completes_a_return(bench, clerk, store):
    store.scopes = {each for each in store.scopes if "fulfillment" not in each and "locations" not in each}
    clerk.shop = await bench.connect()
    _, change = await clerk.prepare("complete_return")
    assert not clerk.shop.abilities.restocks and "not restocked" in (await clerk.apply(change)).summary
    assert (await clerk.sell(Line(clerk.small))).state == "pending"


async def test_forints_keep_their_decimals(clerk, store):
    vase = store.add_product("Vase", {"Default Title": "1234.56"}).variants[0]
    store.ship(sold := store.add_order([(vase, 2)], currency="HUF"))
    order = await clerk.shop.get_order("#1001")
    card = await clerk.carry_out("refund_items", order, item_ids=[short_id(vase.id)], reason="damaged")
    assert f"{paid_back(sold)[0]:,}" in card.money and "1,333.3" in card.money


async def test_without_gift_cards_a_gift_return_refunds_the_buyer_and_needs_an_approver(bench, clerk, store):
    store.scopes.remove("write_gift_cards")
    clerk.shop = await bench.connect()
    order = await clerk.sell(Line(clerk.small, delivered=1))
    card = await clerk.propose("return_items", order, item_ids=[clerk.small], gift=True)
    assert "goes to the buyer" in card.needs_approver


@pytest.fixture
def with_download(store, mug):
    book = store.add_product("E-book", {"Default Title": 10}, ships=False).variants[0]
    sold = store.add_order([(book, 1), (mug, 1)])
    store.ship(sold, [(sold.line_items[0], 1)], display_status="FULFILLED")
    return sold


@pytest.mark.parametrize("shopify_cancels", [False, True])
async def test_a_fulfilled_download_does_not_stop_a_cancellation(
    clerk, store, with_download, shopify_cancels
):
    store.cancels_fulfilled = shopify_cancels
    order = await clerk.shop.get_order("#1001")
    assert (order.state, [item.ships for item in order.items]) == ("pending", [False, True])
    card = await clerk.carry_out("cancel_order", order, reason="no longer needed")
    assert [card.amount.amount] == paid_back(with_download) == [Decimal("71.80")]
    order = await clerk.reread(order)
    assert (order.state, len(order.items), order.cases) == ("cancelled", 2, ())
    assert with_download.line_items[1].unfulfilled_quantity == 0


async def test_a_cancellation_by_edit_that_stopped_half_way_is_finished(clerk, store, with_download):
    order = await clerk.shop.get_order("#1001")
    card = await clerk.propose("cancel_order", order, reason="no longer needed")
    store.refusals["refundCreate"] = UserError("The order is locked")
    assert "$71.80 is not refunded" in (await clerk.shop.apply("action", card.change)).summary
    assert not (await clerk.shop.apply("action", card.change)).unfinished
    assert refundable(await clerk.reread(order)) == with_download.received == 0


def as_the_first_release_wrote_them(sold):
    for key, value in sold.stored.items():
        known = ("format", "kind", "at", "lines_before", "refund_to", "refund")
        entry = {name: each for name, each in json.loads(value).items() if name in known}
        if entry["kind"] == "complete_return":
            del entry["refund"]
        sold.stored[key] = json.dumps(entry)


@pytest.mark.parametrize("story", ["complete_return", "complete_exchange"])
async def test_a_case_with_the_first_releases_metafields_is_completed_and_followed(clerk, store, story):
    order, change = await clerk.prepare(story)
    (sold,), store.refund_status = store.orders, "PENDING"
    (promised,) = (await clerk.reread(order)).cases[0].refunds
    as_the_first_release_wrote_them(sold)
    await clerk.shop.apply("action", change)
    assert paid_back(sold) == [promised.amount]
    as_the_first_release_wrote_them(sold)
    store.settle(sold, "FAILURE")
    assert (await clerk.shop.find_receipt("action", change)).refund == "failed"
    assert (await clerk.reread(order)).transactions[-1].by_card
