"""Goodwill, edits before shipping, contact details and the whole return: from a message through a click.

Each order has 8% tax and a shipping charge of 7, which is taxed too.
"""

import asyncio
import re
from decimal import Decimal

import pytest

from tests.support.office import AGENT, LEAD
from tests.tools.shops.medusa.bench import STOCK
from tools.shops.contract import Line, OrderSeed
from tools.shops.contract.clerk import HOME, unique_word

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
