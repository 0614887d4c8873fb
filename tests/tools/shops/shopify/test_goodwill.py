"""Money that is not an item: amounts, store credit, gift cards and codes."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import pytest

from tests.tools.shops.shopify.standin.execution import UserError
from tools.model.orders import STORE_CREDIT
from tools.model.shop import ShopRefused, ShopUnavailable
from tools.rules.ledger import refundable
from tools.shops.contract import Line
from tools.shops.contract.clerk import change_of


def moved(receipt):
    return [(each.kind, each.amount) for each in receipt.movements]


async def test_taxed_shipping_and_a_percentage_go_back_once(clerk, store, parka):
    store.ship(sold := store.add_order([(parka.variants[0], 1)], shipping_taxed=True))
    order = await clerk.shop.get_order("#1001")
    card = await clerk.propose("refund_amount", order, reason="late", percent=10, shipping=True)
    assert moved(await clerk.apply(change_of(card))) == [("refunded", Decimal("29.05"))]
    assert sold.shipping_refunded == 7
    with pytest.raises(ShopRefused):
        await clerk.apply(change_of(card))
    await clerk.carry_out("return_items", order, item_ids=[clerk.small])
    card = await clerk.carry_out("complete_return", order)
    assert (card.amount.amount, sold.received) == (Decimal("193.43"), 0)


async def test_store_credit_is_not_paid_again_by_a_cancellation(clerk, store):
    order = await clerk.sell(Line(clerk.small))
    card = await clerk.propose(
        "refund_amount", order, reason="late", amount=20, payment_method_id=STORE_CREDIT
    )
    receipt = await clerk.apply(change_of(card))
    assert receipt.summary == "$20.00 is added to the customer's store credit."
    assert moved(receipt) == [("credited", 20)]
    card = await clerk.propose("cancel_order", order, reason="no longer needed")
    assert moved(await clerk.apply(change_of(card))) == [("refunded", Decimal("201.92"))]
    assert (store.customers[0].store_credit, store.orders[0].received) == (20, 0)


async def test_a_return_goes_to_store_credit(clerk, store):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("return_items", order, item_ids=[clerk.small], payment_method_id=STORE_CREDIT)
    receipt = await clerk.apply(change_of(await clerk.propose("complete_return", order)))
    assert moved(receipt) == [("credited", Decimal("214.92"))]
    assert store.customers[0].store_credit == Decimal("214.92")
    order = await clerk.reread(order)
    assert (refundable(order), order.cases[0].is_open) == (7, False)


async def test_a_guest_gets_no_store_credit(clerk, store):
    order = await clerk.sell(Line(clerk.small, delivered=1), guest=True)
    with pytest.raises(ShopRefused, match="nobody can get store credit"):
        await clerk.carry_out("return_items", order, item_ids=[clerk.small], payment_method_id=STORE_CREDIT)
    assert store.done == []


async def test_legacy_accounts_have_no_store_credit(bench, store):
    store.accounts = "CLASSIC"
    shop = await bench.connect()
    assert not shop.abilities.store_credit and "legacy customer accounts" in await shop.check()


@pytest.mark.parametrize("asked_again", [False, True])
@pytest.mark.parametrize("writes", range(1, 7))
async def test_a_returned_gift_becomes_one_gift_card_wherever_the_connection_is_cut(
    clerk, store, writes, asked_again
):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("return_items", order, item_ids=[clerk.small], gift=True)
    change = change_of(await clerk.propose("complete_return", order))
    with clerk.bench.cut_after(writes) as cut, suppress(ShopUnavailable):
        await clerk.shop.apply("first", change)
    is_open = (await clerk.reread(order)).cases[0].is_open
    receipt = await clerk.shop.apply("second" if asked_again and is_open else "first", change)

    (card,) = store.gift_cards
    assert cut.happened and not receipt.unfinished
    assert (card["initialAmount"]["amount"], store.mails) == ("214.92", [])
    assert card["code"] == receipt.voucher and card["code"] not in receipt.summary
    assert moved(receipt) == [("credited", Decimal("214.92"))]
    assert [each.kind for each in store.orders[0].transactions] == ["SALE"]
    order = await clerk.reread(order)
    assert (refundable(order), order.cases[0].is_open) == (7, False)


async def test_a_gift_card_that_shopify_refuses_stays_owed(clerk, store):
    order = await clerk.sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("return_items", order, item_ids=[clerk.small], gift=True)
    store.refusals["giftCardCreate"] = UserError("Gift cards are turned off")
    receipt = await clerk.shop.apply("first", change_of(await clerk.propose("complete_return", order)))
    assert receipt.unfinished and "not issued yet" in receipt.summary and not receipt.movements
    await clerk.carry_out("complete_return", order)
    assert (len(store.gift_cards), store.orders[0].returns[0].status) == (1, "CLOSED")


@pytest.mark.parametrize(
    ("figure", "value"),
    [
        ({"percent": 15}, {"percentage": 0.15}),
        ({"amount": "12.50"}, {"discountAmount": {"amount": "12.50", "appliesOnEachItem": False}}),
    ],
)
async def test_a_code_is_for_one_use_by_one_customer(clerk, store, figure, value):
    order = await clerk.sell(Line(clerk.small))
    card = (
        await clerk.ask("create_discount_code", customer=order.customer.id, reason="late", **figure)
    ).value
    receipt = await clerk.apply(change_of(card))
    (given,) = (each.given for each in store.discounts)
    assert (given["code"], given["usageLimit"], given["customerGets"]["value"]) == (
        receipt.reference,
        1,
        value,
    )
    assert given["context"] == {"customers": {"add": [store.customers[0].id]}}
    assert (datetime.fromisoformat(given["endsAt"]) - datetime.fromisoformat(given["startsAt"])).days == 90
