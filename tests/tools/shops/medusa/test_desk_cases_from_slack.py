"""Goodwill, edits before shipping, contact details and the whole return: from a message through a click.

Each order has 8% tax and a shipping charge of 7, which is taxed too.
"""

import asyncio
import re
from decimal import Decimal

import pytest

from tests.support.office import AGENT, LEAD
from tests.tools.shops.medusa.bench import STOCK
from tools.model.orders import Label
from tools.shops.contract import Line, OrderSeed
from tools.shops.contract.clerk import HOME, NEW_HOME, unique_word

pytestmark = [pytest.mark.medusa, pytest.mark.timeout(1800)]


@pytest.fixture
def approved(desk):
    async def carried_out(tool, text, **arguments):
        thread = await desk.proposes(tool, text, **arguments)
        await desk.clicks(LEAD, thread.card)
        return thread.card.all_text

    return carried_out


async def held(clerk, order):
    return sorted((each.list_price, each.price) for each in (await clerk.reread(order)).items)


async def stock(clerk, item_id):
    return (await clerk.shop.get_product(item_id)).variant(item_id).stock


async def test_an_amount_a_percentage_and_the_shipping_are_not_paid_again(clerk, merchant, sell, approved):
    record, order = await sell(Line(clerk.small), percent_off=15)
    about = {"order_id": order.id, "reason": "goodwill"}
    assert "$20.00 is refunded" in await approved("refund_amount", "refund $20", amount=20, **about)
    assert "$18.27 is refunded" in await approved("refund_amount", "refund 10%", percent=10, **about)
    assert "$7.56 is refunded" in await approved(
        "refund_amount", "refund the shipping", shipping=True, **about
    )
    assert (sorted(merchant.refunds(record)), merchant.balance(record)) == ([7.56, 18.27, 20], 0)
    assert "already refunded" in await clerk.refusal("refund_amount", order, shipping=True, reason="late")

    await clerk.carry_out("cancel_order", order, reason="no longer needed")
    assert [round(each, 2) for each in sorted(merchant.refunds(record))] == [7.56, 18.27, 20, 144.41]


@pytest.mark.parametrize(
    ("text", "figure", "off"), [("$10", {"amount": 10}, 10), ("10%", {"percent": 10}, 21.49)]
)
async def test_a_code_works_once_and_for_that_customer(clerk, merchant, sell, approved, text, figure, off):
    _, order = await sell(Line(clerk.small))
    card = await approved(
        "create_discount_code",
        f"give {order.customer.email} a code for {text}",
        customer="[EMAIL_1]",
        reason="late",
        **figure,
    )
    code, email = re.search(r"CARE\w+", card)[0], order.customer.email
    assert merchant.discount_at_checkout(code, "someone@example.com", clerk.small) == 0
    seed = OrderSeed((Line(clerk.small),), email, "Ingrid Okafor", HOME)
    assert round((await asyncio.to_thread(merchant.sell, seed, code=code))["discount_total"], 2) == off
    assert merchant.discount_at_checkout(code, email, clerk.small) == 0
    (promotion,) = merchant.get("promotions", code=code)["promotions"]
    assert promotion["campaign"]["ends_at"]


@pytest.mark.parametrize(
    ("delivered", "percent_off", "price"), [(0, 15, 182.68), (1, 15, 182.68), (2, 0, 214.92)]
)
async def test_a_unit_that_has_not_left_is_taken_off(
    clerk, merchant, sell, approved, delivered, percent_off, price
):
    record, order = await sell(Line(clerk.small, 3, delivered), percent_off=percent_off)
    card = await approved("remove_order_items", "take one off", order_id=order.id, item_ids=[clerk.small])
    assert f"${price} is refunded" in card
    assert (merchant.refunds(record), merchant.balance(record)) == ([price], 0)
    assert await held(clerk, order) == [(199, Decimal(str(price)))] * 2
    assert await stock(clerk, clerk.small) == STOCK - 2


async def test_items_are_added_free_or_to_be_paid_for(clerk, merchant, sell, approved):
    record, order = await sell(Line(clerk.small), percent_off=15)
    await approved(
        "add_order_items", "add an M, free", order_id=order.id, new_item_ids=[clerk.medium], free=True
    )
    assert merchant.balance(record) == 0
    card = await approved("add_order_items", "add an L", order_id=order.id, new_item_ids=[clerk.large])
    assert "owes $487.08" in card and merchant.balance(record) == Decimal("487.08")
    assert await held(clerk, order) == [(199, Decimal("182.68")), (333, 0), (451, Decimal("487.08"))]
    assert await stock(clerk, clerk.medium) == await stock(clerk, clerk.large) == STOCK - 1


async def test_contact_details_are_changed(merchant, clerk, sell, desk):
    _, order = await sell(Line(clerk.small))
    email = f"{unique_word()}@example.com"
    thread = await desk.proposes(
        "change_customer_details",
        f"{order.customer.email} is now called Maria Lindqvist, email {email}, phone +1 608 555 0142",
        customer="[EMAIL_1]",
        name="[PERSON_1]",
        email="[EMAIL_2]",
        phone="[PHONE_1]",
    )
    await desk.clicks(AGENT, thread.card)
    assert merchant.get(f"customers/{order.customer.id}")["customer"]["email"] == order.customer.email
    await desk.clicks(LEAD, thread.card)
    customer = merchant.get(f"customers/{order.customer.id}")["customer"]
    details = [customer[each] for each in ("first_name", "last_name", "email", "phone")]
    assert details == ["Maria", "Lindqvist", email, "+1 608 555 0142"]


@pytest.mark.parametrize("policy", ["[rules.returns]\nfee = 5"], ids=["fee"])
async def test_a_return_is_called_off_and_a_second_one_keeps_its_fee(clerk, merchant, sell, approved):
    record, order = await sell(Line(clerk.small, delivered=1), percent_off=15)
    back = {"order_id": order.id, "item_ids": [clerk.small]}
    await clerk.carry_out("return_items", order, item_ids=[clerk.small])
    reference = (await clerk.reread(order)).cases[0].reference
    await clerk.shop.attach_label(
        order.id, reference, Label(carrier="UPS", tracking_number="1Z5", url=merchant.url)
    )
    assert merchant.order(record["id"])["metadata"][f"countersign_label_{reference}"] == "UPS 1Z5"
    card = await approved("cancel_return", "she is keeping it, call the return off", order_id=order.id)
    assert "is called off" in card and (merchant.balance(record), (await clerk.reread(order)).cases) == (
        0,
        (),
    )

    assert "$177.68" in await approved("return_items", "return it", **back)
    assert "$177.68 is refunded" in await approved("complete_return", "it is back", order_id=order.id)
    assert (merchant.refunds(record), merchant.balance(record)) == ([177.68], 0)
    assert (await clerk.reread(order)).shipping == order.shipping


async def test_an_exchange_for_a_dearer_product_has_its_difference_waived(clerk, merchant, sell, approved):
    cape = await clerk.shop.get_product(merchant.add_product(f"Cape {unique_word()}", {"S": 250}))
    record, order = await sell(Line(clerk.small, delivered=1), percent_off=15)
    swap = {"item_ids": [clerk.small], "new_item_ids": [cape.variants[0].item_id], "waive_difference": True}
    card = await approved(
        "exchange_items", "exchange it for a cape, waive the difference", order_id=order.id, **swap
    )
    assert "$55.08" in card  # 250 - 199, plus tax
    assert clerk.product.name in await approved("complete_return", "it is back", order_id=order.id)
    assert (merchant.refunds(record), merchant.balance(record)) == ([], 0)
    assert await held(clerk, order) == [(250, Decimal("182.68"))]


async def test_a_replacement_is_another_variant_and_goes_elsewhere(clerk, merchant, sell, desk):
    record, order = await sell(Line(clerk.small, delivered=1))
    sent = {"item_ids": [clerk.small], "new_item_ids": [clerk.large], "address": "[ADDRESS_1]"}
    thread = await desk.proposes(
        "replace_items", f"it is lost, resend in L to {NEW_HOME}", order_id=order.id, reason="lost", **sent
    )
    await desk.clicks(AGENT, thread.card)
    await desk.clicks(LEAD, thread.card)
    after = merchant.order(record["id"])
    assert "address is now the new one" in thread.card.all_text
    assert (after["shipping_address"]["city"], merchant.balance(record)) == ("Portland", 0)
    assert [line["total"] for line in after["items"] if line["variant_id"] == clerk.large] == [0]
