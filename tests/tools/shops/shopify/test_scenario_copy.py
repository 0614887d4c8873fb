"""A scenario that is saved from a Shopify store's turn plays on a built-in copy of its orders."""

import json
from unittest.mock import AsyncMock

import pytest

from bot.evals.shop_copy import copy_of
from bot.evals.sightings import Sighting, Sightings
from bot.evals.stand_ins import StandIns
from tests.console.test_shop_copy import as_played, shop_in
from tools.shops.builtin import BuiltinShop
from tools.shops.contract.bench import Line


async def copied(clerk, order, folder, view=None):
    view = view or (await clerk.ask("get_order", order_id=order.id)).value.model_dump(mode="json")
    view = {name: each for name, each in view.items() if each is not None} | {"address": "[ADDRESS_1]"}
    copy = await copy_of(clerk.shop, Sightings([], [Sighting("get_order", {}, view)]), StandIns())
    who = order.customer
    assert [each for each in (who.name, who.email, order.address.address1) if each in json.dumps(copy)] == []
    return await shop_in(folder, as_played(copy)).get_order(order.id)


def terms(order):
    return (
        order.state,
        order.currency,
        sorted((each.item_id, each.price) for each in order.items),
        [(each.kind, each.payment_method_id, each.amount) for each in order.transactions],
        [(each.status, each.item_ids) for each in order.parcels],
        [(each.kind, each.stage, each.item_ids, each.new_item_ids, each.refunds) for each in order.cases],
    )


@pytest.mark.parametrize(
    "story",
    [
        "cancel_order",
        "change_order_items",
        "complete_return",
        "complete_exchange",
        "refund_items",
        "replace_items",
    ],
)
async def test_the_copy_is_the_order_as_the_turn_saw_it_whatever_was_done_since(clerk, tmp_path, story):
    before, change = await clerk.prepare(story)
    before = await clerk.reread(before)
    view = (await clerk.ask("get_order", order_id=before.id)).value.model_dump(mode="json")
    await clerk.apply(change)
    after = await clerk.reread(before)

    assert terms(await copied(clerk, after, tmp_path / "after")) == terms(after)
    assert terms(await copied(clerk, after, tmp_path / "before", view)) == terms(before)


@pytest.mark.parametrize("sale", [{"guest": True, "percent_off": 10}, {"currency": "JPY"}])
async def test_a_partly_delivered_order_gives_the_same_card(clerk, tmp_path, sale):
    order = await clerk.sell(Line(clerk.medium, 3, delivered=1), Line(clerk.small, 1), **sale)
    real = await clerk.propose("return_items", order, item_ids=[clerk.medium])
    assert terms(await copied(clerk, order, tmp_path)) == terms(order)

    clerk.shop = BuiltinShop(tmp_path)
    assert (await clerk.propose("return_items", order, item_ids=[clerk.medium])).amount == real.amount


async def test_an_exchange_is_copied_though_its_product_is_no_longer_sold(clerk, tmp_path, monkeypatch):
    order, _ = await clerk.prepare("complete_exchange")
    order = await clerk.reread(order)
    monkeypatch.setattr(clerk.shop, "get_product", AsyncMock(return_value=None))
    assert terms(await copied(clerk, order, tmp_path)) == terms(order)
