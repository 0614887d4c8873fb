"""Money that no item stands behind."""

import pytest

from tools.model.changes import Change, Movement
from tools.model.orders import Order
from tools.model.shop import ShopRefused
from tools.rules.ledger import refundable, shipping_left, unexplained_refunds
from tools.shops.contract.bench import CodeBench, Line
from tools.shops.contract.clerk import Clerk, change_of, moved, story


@story("refund_amount")
async def refund_amount(clerk: Clerk) -> tuple[Order, Change]:
    order = await clerk.sell(Line(clerk.medium, 3, delivered=3))
    return order, change_of(await clerk.propose("refund_amount", order, amount=20, reason="late"))


@story("create_discount_code")
async def create_discount_code(clerk: Clerk) -> tuple[Order, Change]:
    if not isinstance(clerk.bench, CodeBench):
        pytest.skip("to test create_discount_code, give the bench `count_codes`")
    order = await clerk.sell(Line(clerk.medium))
    return order, change_of(await clerk.propose("create_discount_code", order, amount=20, reason="late"))


class Checks:
    async def test_goodwill_is_on_the_receipt_and_a_later_claim_does_not_pay_it_again(
        self, clerk: Clerk
    ) -> None:
        clerk.needs("refund_items")
        order, change = await clerk.prepare("refund_amount")
        assert (await clerk.apply(change)).movements == (Movement(kind="refunded", amount=20),)
        assert not unexplained_refunds(await clerk.reread(order))
        await clerk.carry_out("refund_items", order, item_ids=[clerk.medium] * 3, reason="lost")
        order = await clerk.reread(order)
        assert moved(order, "refund") == moved(order, "payment")

    async def test_no_amount_passes_what_is_left(self, clerk: Clerk) -> None:
        clerk.needs("refund_amount")
        order = await clerk.sell(Line(clerk.medium, delivered=1))
        card = await clerk.carry_out("refund_amount", order, amount=refundable(order) - 1, reason="late")
        with pytest.raises(ShopRefused):
            await clerk.apply(change_of(card))
        assert refundable(await clerk.reread(order)) == 1

    async def test_the_shipping_goes_back_once(self, clerk: Clerk) -> None:
        clerk.needs("refund_amount")
        order = await clerk.sell(Line(clerk.medium, delivered=1))
        if not order.shipping:
            pytest.skip("the bench charges no shipping")
        card = await clerk.carry_out("refund_amount", order, shipping=True, reason="late")
        order = await clerk.reread(order)
        assert moved(order, "refund") == order.shipping and not shipping_left(order)
        with pytest.raises(ShopRefused):
            await clerk.apply(change_of(card))
