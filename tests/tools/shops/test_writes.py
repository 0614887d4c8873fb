"""A connector can do what it has a handler for, and nothing else."""

import pytest

from tools import CancelOrder, CompleteReturn, Receipt, ShopRefused, Write, Writes
from tools.shops.builtin import BuiltinShop


@pytest.fixture
def writes():
    writes = Writes()

    @writes.handles(CompleteReturn)
    class Completion(Write):
        async def apply(self):
            return self.shop.setdefault(
                self.action_id, Receipt(reference=self.change.reference, summary="Done.")
            )

        async def find_receipt(self):
            return self.shop.get(self.action_id)

    return writes


async def test_a_change_reaches_its_handler(writes):
    books, change = {}, CompleteReturn(order_id="#1", reference="RET-1")
    assert writes.kinds == {"complete_return"}
    assert await writes.find_receipt(books, "one", change) is None
    receipt = await writes.apply(books, "one", change)
    assert receipt.reference == books["one"].reference == "RET-1"
    assert await writes.find_receipt(books, "one", change) == receipt


async def test_a_change_without_a_handler_is_refused(writes):
    change = CancelOrder(order_id="#1", reason="no longer needed", refunds=())
    with pytest.raises(ShopRefused):
        await writes.apply({}, "one", change)
    assert await writes.find_receipt({}, "one", change) is None


def test_a_second_handler_for_a_kind_is_an_error(writes):
    with pytest.raises(ValueError, match="complete_return has a handler already"):
        writes.handles(CompleteReturn)(Write)


async def test_the_built_in_shop_refuses_a_change_to_an_order_that_it_lacks(tmp_path):
    shop = BuiltinShop(tmp_path)
    with pytest.raises(ShopRefused, match="There is no order #1"):
        await shop.apply("one", CompleteReturn(order_id="#1", reference="RET-1"))
    await shop.close()
