"""From a message in Slack through a click to what Medusa's own API then shows."""

import asyncio
import re
from decimal import Decimal

import pytest

from tests.support.office import AGENT, LEAD
from tests.tools.shops.medusa.bench import CARD, MANUAL
from tools.shops.contract import Line, OrderSeed
from tools.shops.contract.clerk import HOME, NEW_HOME, unique_word

pytestmark = [pytest.mark.medusa, pytest.mark.timeout(1800)]


async def sell(merchant, line, provider=CARD, arrives=True, **terms):
    seed = OrderSeed((line,), f"{unique_word()}@example.com", "Ingrid Okafor", HOME, **terms)
    order = await asyncio.to_thread(merchant.sell, seed, provider=provider, arrives=arrives)
    return order, f"#{order['display_id']}"


def says_what_became_of(amount, card, provider):
    if provider == CARD:
        assert f"{amount} is refunded" in card.all_text
    else:
        assert f"{amount} is recorded; pay by hand" in card.all_text
        assert not re.search(r"(?<!not )(?<!can be )refunded|refunds (\$|the)", card.all_text, re.IGNORECASE)


# Each of these orders has 15% off, 8% tax and a shipping charge of 7, which is taxed too.
either_payment = pytest.mark.parametrize("provider", [CARD, MANUAL])


@either_payment
async def test_real_money_in_a_partial_return(clerk, merchant, desk, provider):
    order, name = await sell(
        merchant, Line(clerk.small, 2, delivered=2), provider, percent_off=15, guest=True
    )
    desk.model.will_call("get_order", order_id=name)
    desk.model.will_propose("return_items", order_id=name, item_ids=[clerk.small], reason="too small")
    thread = await desk.asks(f"return one parka from order {name[1:]}, too small")
    assert "$182.68" in thread.card.all_text  # 199, less 15%, plus 8% tax
    assert merchant.get("returns", order_id=order["id"])["returns"] == []

    await desk.clicks(AGENT, thread.card)
    (opened,) = merchant.get("returns", order_id=order["id"], fields="*items")["returns"]
    assert (opened["status"], [each["quantity"] for each in opened["items"]]) == ("requested", [1])
    assert f"RET-{opened['display_id']}" in thread.card.all_text
    assert (merchant.refunds(order), merchant.balance(order)) == ([], Decimal("-182.68"))
    assert ("is refunded when" in thread.card.all_text) == (provider == CARD)

    thread = await desk.proposes("complete_return", "the parka is back", order_id=name)
    await desk.clicks(LEAD, thread.card)
    assert merchant.get(f"returns/{opened['id']}")["return"]["status"] == "received"
    assert (merchant.refunds(order), merchant.balance(order)) == ([182.68], 0)
    says_what_became_of("$182.68", thread.card, provider)
    for personal in ("Okafor", "Larkspur", "@example.com", order["id"]):
        assert personal not in str(desk.model.requests) + await desk.everything_in_redis()


@either_payment
async def test_real_money_for_a_lost_parcel(clerk, merchant, desk, provider):
    line = Line(clerk.medium, 3, delivered=3)
    order, name = await sell(merchant, line, provider, arrives=False, percent_off=15)
    assert round(order["total"], 2) == 924.64 and order["shipping_total"] == 7.56
    thread = await desk.proposes(
        "refund_items",
        f"refund {name}, it is lost",
        order_id=name,
        item_ids=[clerk.medium] * 3,
        reason="lost",
    )
    assert "$924.64" in thread.card.all_text and "$7.56" in thread.card.all_text
    assert merchant.refunds(order) == []

    await desk.clicks(LEAD, thread.card)
    assert (merchant.refunds(order), merchant.balance(order)) == ([924.64], 0)
    says_what_became_of("$924.64", thread.card, provider)
    after = await clerk.shop.get_order(name)
    assert after.shipping == after.shipping_refunded == Decimal("7.56")


@either_payment
async def test_real_money_in_a_size_swap(clerk, merchant, desk, provider):
    order, name = await sell(merchant, Line(clerk.large, 2), provider, percent_off=15)
    swap = {"item_ids": [clerk.large], "new_item_ids": [clerk.small]}
    thread = await desk.proposes("change_order_items", f"make one in {name} an S", order_id=name, **swap)
    assert "$231.34" in thread.card.all_text  # 451 - 199, less 15%, plus 8% tax

    await desk.clicks(LEAD, thread.card)
    assert (merchant.refunds(order), merchant.balance(order)) == ([231.34], 0)
    says_what_became_of("$231.34", thread.card, provider)
    lines = merchant.order(order["id"])["items"]
    held = {line["variant_id"]: round(line["total"], 2) for line in lines if line["quantity"]}
    assert held == {clerk.large: 414.02, clerk.small: 182.68}


async def test_real_money_stays_put_in_an_exchange_of_sizes_at_one_price(clerk, merchant, desk):
    product = await clerk.shop.get_product(merchant.add_product(f"Cap {unique_word()}", {"S": 41, "L": 41}))
    old, new = (each.item_id for each in product.variants)
    order, name = await sell(merchant, Line(old, delivered=1), percent_off=15)
    merchant.reprice(product, 55)
    swap = {"item_ids": [old], "new_item_ids": [new]}
    thread = await desk.proposes("exchange_items", f"other size for {name}", order_id=name, **swap)
    assert "No money moves" in thread.card.all_text

    await desk.clicks(LEAD, thread.card)
    thread = await desk.proposes("complete_return", "the cap is back", order_id=name)
    assert "Goods worth $55.00" in thread.card.all_text
    await desk.clicks(LEAD, thread.card)
    assert (merchant.refunds(order), merchant.balance(order)) == ([], 0)
    (item,) = (await clerk.shop.get_order(name)).items
    assert (item.item_id, item.price, item.list_price) == (new, Decimal("37.64"), 55)


async def test_an_order_is_cancelled_once(clerk, merchant, desk):
    order, name = await sell(merchant, Line(clerk.large))
    thread = await desk.proposes(
        "cancel_order", "cancel it, no longer needed", order_id=name, reason="no longer needed"
    )
    card = thread.card
    await desk.clicks(AGENT, card)
    assert merchant.order(order["id"])["status"] == "pending"  # over the limit

    await desk.clicks(LEAD, card)
    assert merchant.order(order["id"])["status"] == "canceled"
    assert merchant.refunds(order) == [494.64]  # 451 and 7 postage, plus 8% tax
    assert "$494.64 is refunded" in thread.card.all_text


async def test_an_address_is_changed(clerk, merchant, desk):
    order, name = await sell(merchant, Line(clerk.small))
    desk.model.will_propose("change_order_address", order_id=name, address="[ADDRESS_1]")
    thread = await desk.asks(f"new address for {name} {NEW_HOME}")
    await desk.clicks(AGENT, thread.card)  # who spoke to the customer attests first
    await desk.clicks(LEAD, thread.card)
    address = merchant.order(order["id"])["shipping_address"]
    shown = [
        address[each] for each in ("last_name", "address_1", "address_2", "city", "province", "postal_code")
    ]
    assert shown == ["Okafor", "58 Juniper Avenue", "", "Portland", "OR", "97205"]
