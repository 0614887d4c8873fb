"""A change that takes a real shop several requests, cut off between two of them."""

import pytest

from bot.approvals import execution
from tests.support.office import AGENT
from tests.support.small_shop import DELIVERED, MUG
from tools import Receipt, ShopRefused, ShopUnavailable

HALF = Receipt(reference="R-7", summary="The goods are booked in. Pay the refund by hand.", unfinished=True)
WHOLE = Receipt(reference="R-7", summary="The refund is paid.")


@pytest.mark.parametrize(
    ("outcomes", "shown"),
    [
        ([HALF], "Partly done"),
        ([ShopUnavailable(), WHOLE], "*Done.* The refund is paid."),
        ([ShopUnavailable(), ShopRefused("No.")], "Pay the refund by hand"),
        ([ShopUnavailable(), ShopUnavailable()], "Outcome unknown"),
    ],
)
async def test_the_rest_is_sent_once_under_the_same_id(desk, shop, monkeypatch, outcomes, shown):
    monkeypatch.setattr(execution, "GRACE_SECONDS", 0.2)
    sent = []

    async def apply(action_id, change):
        sent.append(action_id)
        if isinstance(outcome := outcomes[len(sent) - 1], Exception):
            raise outcome
        return outcome

    async def find_receipt(action_id, change):
        return HALF

    shop.apply, shop.find_receipt = apply, find_receipt
    thread = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])
    await desk.clicks(AGENT, thread.card)
    await desk.slack.until(lambda: shown in thread.card.all_text)

    assert sent == sent[:1] * len(outcomes)
    assert "Nothing was changed" not in thread.card.all_text
