"""Where Medusa differs from what one would expect, and what people do in its admin meanwhile."""

from decimal import Decimal

import pytest

from tests.tools.shops.medusa.bench import NO_REFUNDS
from tools import CustomerQuery, ShopNeedsFix, ShopRefused
from tools.shops.contract import Line
from tools.shops.contract.clerk import NEW_HOME, moved, new_action_id, unique_word
from tools.shops.medusa import MedusaSettings, MedusaShop

pytestmark = [pytest.mark.medusa, pytest.mark.timeout(1800)]


def begin_return(merchant, record):
    path = f"returns/{merchant.post('returns', order_id=record['id'])['return']['id']}"
    merchant.post(f"{path}/request-items", items=[{"id": record["items"][0]["id"], "quantity": 1}])
    return path


async def test_a_wrong_key_or_address_names_the_fix(merchant):
    for url, key, named in (
        (merchant.url, "sk_wrong", "MEDUSA_API_KEY"),
        (f"{merchant.url}/shop", merchant.key, "MEDUSA_URL"),
    ):
        shop = MedusaShop(MedusaSettings(url=url, api_key=key))
        with pytest.raises(ShopNeedsFix, match=named):
            await shop.check()
        await shop.close()


async def test_a_custom_order_name_is_found_as_is_its_number(clerk, sell):
    record, order = await sell(Line(clerk.small), name="EN-70412")
    assert order.id == (await clerk.shop.get_order(f"#{record['display_id']}")).id == "#EN-70412"
    assert await clerk.shop.get_order("#EN-7041") is None


async def test_a_guest_is_found_by_the_name_on_their_order(clerk):
    surname = unique_word().title()
    order = await clerk.sell(
        Line(clerk.small), guest=True, name=f"Ingrid {surname}", email=f"{surname}@Example.com"
    )
    for query in (
        CustomerQuery(name=f"{surname} ingrid"),
        CustomerQuery(email=f"{surname.lower()}@example.com"),
    ):
        assert [each.id for each in await clerk.shop.find_customers(query, 5)] == [order.customer.id]


async def test_a_cancellation_whose_refund_is_declined_says_so(clerk, sell):
    _, order = await sell(Line(clerk.small), provider=NO_REFUNDS)
    card = await clerk.propose("cancel_order", order, reason="no longer needed")
    receipt = await clerk.shop.apply(new_action_id(), card.change)
    assert receipt.unfinished and "did not refund $222.48" in receipt.summary
    assert moved(await clerk.reread(order), "refund") == 0


async def test_a_return_whose_refund_is_declined_stays_open(clerk, sell):
    _, order = await sell(Line(clerk.small, delivered=1), provider=NO_REFUNDS)
    await clerk.carry_out("return_items", order, item_ids=[clerk.small])
    receipt = await clerk.shop.apply(new_action_id(), (await clerk.propose("complete_return", order)).change)
    assert receipt.unfinished and "$214.92 has not been refunded" in receipt.summary
    assert (await clerk.reread(order)).cases[0].stage == "received"


async def test_a_return_made_and_partly_refunded_by_hand_gets_only_the_rest(clerk, merchant, sell):
    record, order = await sell(Line(clerk.small, 2, delivered=2))
    refund = f"payments/{order.transactions[0].payment_method_id}/refund"
    merchant.post(refund, amount=5)  # goodwill, from before the return
    path = begin_return(merchant, record)
    assert (await clerk.reread(order)).cases == ()
    card = await clerk.propose("return_items", order, item_ids=[clerk.small])
    with pytest.raises(ShopRefused, match="Someone has begun"):
        await clerk.apply(card.change)

    merchant.post(f"{path}/request")
    merchant.post(refund, amount=100)
    assert not (await clerk.reread(order)).cases[0].opened_by_card
    await clerk.carry_out("complete_return", order)
    assert sorted(merchant.refunds(record)) == [5, 100, 114.92]
    assert merchant.order(record["id"])["summary"]["pending_difference"] == 0


async def test_an_uncaptured_payment_keeps_its_authorisation(clerk, merchant, sell):
    record, order = await sell(Line(clerk.large), capture=False)
    swap = {"item_ids": [clerk.large], "new_item_ids": [clerk.small]}
    assert "Capture the payment" in await clerk.refusal("change_order_items", order, **swap)
    card = await clerk.carry_out("cancel_order", order, reason="no longer needed")
    assert (card.amount.amount, card.change.refunds) == (Decimal("494.64"), ())
    assert "authorised" in card.money and not (await clerk.reread(order)).authorised
    assert merchant.order(record["id"])["status"] == "canceled"


async def test_a_packed_order_keeps_its_address_and_no_order_changes_country(clerk, merchant, sell):
    record, order = await sell(Line(clerk.small))
    abroad = "10 Rue Cler, 75007 Paris, France"
    assert "another country" in await clerk.refusal("change_order_address", order, address=abroad)
    card = await clerk.propose("change_order_address", order, address=NEW_HOME)
    merchant.pack(record, [{"id": record["items"][0]["id"], "quantity": 1}])
    assert "is packed" in await clerk.refusal("change_order_address", order, address=NEW_HOME)
    with pytest.raises(ShopRefused, match="packed"):
        await clerk.apply(card.change)


@pytest.mark.parametrize(
    ("tool", "quantity", "delivered"),
    [("change_order_items", 1, 0), ("change_order_items", 2, 0), ("exchange_items", 2, 2)],
)
async def test_a_swap_keeps_its_discount_and_balances_in_medusa(
    clerk, merchant, sell, tool, quantity, delivered
):
    record, order = await sell(Line(clerk.large, quantity, delivered), percent_off=15)
    card = await clerk.carry_out(tool, order, item_ids=[clerk.large], new_item_ids=[clerk.small])
    if delivered:
        await clerk.carry_out("complete_return", order)
    assert card.amount.amount == Decimal("231.34")  # 451 - 199, less 15%, plus 8% tax
    assert merchant.refunds(record) == [231.34]
    assert merchant.order(record["id"])["summary"]["pending_difference"] == 0


async def test_stock_that_runs_out_before_the_click_leaves_no_draft(clerk, merchant, sell):
    product = await clerk.shop.get_product(
        merchant.add_product(f"Cap {unique_word()}", {"S": 10, "L": 10}, stock=1)
    )
    small, large = (each.item_id for each in sorted(product.variants, key=lambda v: v.options["Size"] != "S"))
    record, order = await sell(Line(small, delivered=1))
    card = await clerk.propose("exchange_items", order, item_ids=[small], new_item_ids=[large])
    assert card.money == "No money moves."
    await sell(Line(large))
    assert not (await clerk.shop.get_product(large)).variant(large).available
    with pytest.raises(ShopRefused, match="out of stock"):
        await clerk.apply(card.change)
    assert merchant.get("exchanges", order_id=record["id"])["exchanges"] == []


async def test_a_difference_that_was_never_paid_is_not_refunded(clerk, sell):
    _, order = await sell(Line(clerk.small, 2))
    await clerk.carry_out("change_order_items", order, item_ids=[clerk.small], new_item_ids=[clerk.large])
    back = {"item_ids": [clerk.large], "new_item_ids": [clerk.medium]}
    assert "still owes $272.16" in await clerk.refusal("change_order_items", order, **back)


async def test_goodwill_during_a_return_that_is_called_off_leaves_no_debt(clerk, merchant, sell):
    record, order = await sell(Line(clerk.small, delivered=1))
    await clerk.carry_out("return_items", order, item_ids=[clerk.small])
    await clerk.carry_out("refund_amount", order, amount=3, reason="late")
    await clerk.carry_out("cancel_return", order)
    assert (merchant.refunds(record), merchant.balance(record)) == ([3], 0)


async def test_a_declined_refund_of_an_amount_changes_nothing(clerk, merchant, sell):
    record, order = await sell(Line(clerk.small), provider=NO_REFUNDS)
    with pytest.raises(ShopRefused):
        await clerk.carry_out("refund_amount", order, amount=3, reason="late")
    assert (merchant.refunds(record), merchant.balance(record)) == ([], 0)
