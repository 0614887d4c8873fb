"""Orders with tax, discounts, downloads and a past."""

from decimal import Decimal

import pytest

from tests.tools.shops.medusa.bench import MANUAL, STOCK
from tools import ShopRefused
from tools.shops.contract import Line
from tools.shops.contract.clerk import NEW_HOME, moved, new_action_id, unique_word

pytestmark = [pytest.mark.medusa, pytest.mark.timeout(1800)]


@pytest.fixture
def stocked(clerk, merchant):
    async def added(prices, **more):
        return await clerk.shop.get_product(merchant.add_product(f"Cap {unique_word()}", prices, **more))

    return added


def size(product, name):
    return next(each.item_id for each in product.variants if each.options["Size"] == name)


async def test_an_order_has_medusas_charges_and_its_products_tags(clerk, merchant, sell, stocked):
    tag, category = unique_word(), unique_word()
    product = await stocked(
        {"S": 199},
        description="Wool.",
        tags=[{"id": merchant.post("product-tags", value=tag)["product_tag"]["id"]}],
        categories=[{"id": merchant.post("product-categories", name=category)["product_category"]["id"]}],
    )
    assert (product.description, product.tags, product.variants[0].stock) == ("Wool.", (tag,), STOCK)
    assert {tag, category} <= await clerk.shop.vocabulary()
    record, order = await sell(Line(size(product, "S"), 3, delivered=3), percent_off=15)
    assert (float(order.tax), float(order.shipping)) == (round(record["tax_total"], 2), 7.56)
    assert (order.discount, len(order.discount_codes)) == (Decimal("89.55"), 1)
    assert {(each.line_id, each.list_price, each.tags) for each in order.items} == {
        (record["items"][0]["id"], 199, (tag,))
    }
    assert sum(each.price for each in order.items) + order.shipping == order.total
    assert order.parcels[0].tracking_url == merchant.url


async def test_piece_by_piece_each_refund_is_what_medusa_owes(clerk, merchant, sell):
    record, order = await sell(Line(clerk.small, 3, delivered=3), percent_off=15)
    for amount in map(Decimal, ("182.68", "182.68", "182.69")):
        card = await clerk.carry_out("return_items", order, item_ids=[clerk.small])
        assert card.amount.amount == amount == -merchant.balance(record)
        await clerk.carry_out("complete_return", order)
    assert moved(await clerk.reread(order), "refund") == order.total - order.shipping


@pytest.mark.parametrize(("percent_off", "quantity"), [(100, 1), (100, 2), (15, 2)])
async def test_a_dearer_variant_costs_the_whole_difference(clerk, merchant, sell, percent_off, quantity):
    record, order = await sell(Line(clerk.small, quantity), percent_off=percent_off)
    swap = {"item_ids": [clerk.small], "new_item_ids": [clerk.large]}
    card = await clerk.carry_out("change_order_items", order, **swap)
    assert card.amount.amount == merchant.balance(record) == Decimal("272.16")  # 451 - 199, plus 8% tax
    assert sorted(each.list_price for each in (await clerk.reread(order)).items) == [199, 451][-quantity:]


async def test_the_last_units_in_stock_stay_on_a_discounted_line(clerk, merchant, sell, stocked):
    product = await stocked({"S": 10, "L": 10}, stock=2)
    small, large = size(product, "S"), size(product, "L")
    record, order = await sell(Line(small, 2), percent_off=15)
    await clerk.carry_out("change_order_items", order, item_ids=[small], new_item_ids=[large])
    assert [each.stock for each in (await clerk.shop.get_product(product.id)).variants] == [1, 1]
    assert merchant.balance(record) == 0


async def test_a_refund_by_amount_is_not_paid_again(clerk, merchant, sell):
    record, order = await sell(Line(clerk.small, delivered=1))
    merchant.post(f"payments/{order.transactions[0].payment_method_id}/refund", amount=50)
    card = await clerk.carry_out("refund_items", order, item_ids=[clerk.small], reason="damaged")
    assert "$50.00" in str(card.details) and card.needs_approver
    assert sorted(merchant.refunds(record)) == [50, 172.48]
    after = await clerk.reread(order)
    assert [row.by_card for row in after.transactions] == [False, False, True]
    assert not after.cases[0].is_open


@pytest.mark.parametrize(("by_hand", "in_all"), [(0, 214.92), (20, 20)])
async def test_a_claim_made_in_medusa_is_open_until_it_has_a_refund(clerk, merchant, sell, by_hand, in_all):
    record, order = await sell(Line(clerk.small, delivered=1))
    path = f"claims/{merchant.post('claims', order_id=record['id'], type='refund')['claim']['id']}"
    merchant.post(f"{path}/claim-items", items=[{"id": record["items"][0]["id"], "quantity": 1}])
    merchant.post(f"{path}/request")
    (case,) = (await clerk.reread(order)).cases
    assert case.is_open and case.refunds[0].amount == Decimal("214.92")
    if by_hand:
        merchant.post(f"payments/{case.refunds[0].payment_method_id}/refund", amount=by_hand)
    else:
        await clerk.carry_out("complete_return", order)
    assert not (await clerk.reread(order)).cases[0].is_open
    assert (merchant.refunds(record), merchant.balance(record)) == ([in_all], 0)


async def test_a_manual_payment_is_left_to_pay_by_hand_when_cancelled(clerk, sell):
    _, order = await sell(Line(clerk.small), provider=MANUAL)
    change, action_id = (await clerk.propose("cancel_order", order, reason="no longer needed")).change, "a1"
    receipt = await clerk.shop.apply(action_id, change)
    assert (receipt.refund, receipt.unfinished) == ("manual", True)
    assert "$222.48 is recorded; pay by hand" in receipt.summary and "refunded" not in receipt.summary
    assert await clerk.shop.find_receipt(action_id, change) == receipt
    refund = (await clerk.reread(order)).transactions[-1]
    assert (refund.status, refund.by_card) == ("manual", True)


@pytest.mark.parametrize(("restock", "stock"), [(True, STOCK), (False, STOCK - 1)])
async def test_only_goods_fit_to_sell_go_back_into_stock(clerk, merchant, sell, restock, stock):
    record, order = await sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("return_items", order, item_ids=[clerk.small])
    await clerk.carry_out("complete_return", order, restock=restock)
    assert (await clerk.shop.get_product(clerk.small)).variant(clerk.small).stock == stock
    assert (merchant.refunds(record), merchant.balance(record)) == ([214.92], 0)


async def test_a_fulfilled_download_blocks_no_change(clerk, merchant, sell, stocked):
    book = size(await stocked({"PDF": 10}, ships=False), "PDF")
    record, order = await sell(Line(book, delivered=1), Line(clerk.large))
    assert (order.state, order.parcels) == ("pending", ())
    await clerk.carry_out("change_order_address", order, address=NEW_HOME)
    await clerk.carry_out("change_order_items", order, item_ids=[clerk.large], new_item_ids=[clerk.small])
    card = await clerk.propose("cancel_order", order, reason="no longer needed")
    action_id = new_action_id()
    receipt = await clerk.shop.apply(action_id, card.change)
    assert await clerk.shop.apply(action_id, card.change) == receipt and not receipt.unfinished
    after = await clerk.reread(order)
    assert (after.state, [each.item_id for each in after.items]) == ("cancelled", [book])
    assert (moved(after, "refund"), merchant.balance(record)) == (order.total, 0)
    assert (await clerk.shop.get_product(clerk.small)).variant(clerk.small).stock == STOCK


async def test_a_replacement_can_be_readdressed_until_it_is_packed(clerk, merchant, sell):
    record, order = await sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("replace_items", order, item_ids=[clerk.small], reason="lost")
    assert (await clerk.reread(order)).cases[0].awaits_shipping
    card = await clerk.carry_out("change_order_address", order, address=NEW_HOME)
    assert str((await clerk.reread(order)).address).startswith(NEW_HOME)

    new = [
        {"id": each["id"], "quantity": 1}
        for each in merchant.order(record["id"])["items"]
        if not each["total"]
    ]
    parcel = merchant.pack(record, new)
    with pytest.raises(ShopRefused, match="packed"):
        await clerk.apply(card.change)
    merchant.post(f"{parcel}/shipments?fields=id", items=new)
    assert not (await clerk.reread(order)).cases[0].awaits_shipping


async def test_a_claim_made_as_a_guest_is_seen_after_registering(clerk, merchant):
    email = f"{unique_word()}@example.com"
    order = await clerk.sell(Line(clerk.small), email=email, guest=True)
    account = merchant.post("customers", email=email.upper())["customer"]["id"]
    assert account != order.customer.id
    assert [each.id for each in await clerk.shop.customer_orders(account)] == [order.id]


async def test_the_old_default_address_stays_in_the_address_book(clerk, merchant, sell):
    _, order = await sell(Line(clerk.small))
    path = f"customers/{order.customer.id}/addresses"
    merchant.post(path, city="Madison", country_code="us", is_default_shipping=True)
    await clerk.carry_out("change_customer_address", order, address=NEW_HOME)
    book = {
        each["city"]: each["is_default_shipping"]
        for each in merchant.get(path, fields="city,is_default_shipping")["addresses"]
    }
    assert book == {"Madison": False, "Portland": True}
