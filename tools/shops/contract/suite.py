"""The contract. A test that needs a change which the connector does not declare is skipped."""

import asyncio
import pkgutil
from contextlib import suppress
from importlib import import_module
from itertools import count

import pytest
import pytest_asyncio

from tools.model.shop import Receipt, ShopRefused, ShopUnavailable
from tools.operations.cancel_order import CancelOrder
from tools.operations.refund_items import RefundItems
from tools.operations.return_items import ReturnItems
from tools.registry.tools import CHANGE_KINDS
from tools.shops.contract.bench import Bench
from tools.shops.contract.clerk import (
    PRICES,
    STORIES,
    Clerk,
    new_action_id,
    unique_word,
)

_FOLDER = f"{__package__}.checks"
_MODULES = [
    import_module(f"{_FOLDER}.{each.name}") for each in pkgutil.iter_modules(import_module(_FOLDER).__path__)
]
_CHECKS = [each.Checks for each in _MODULES if hasattr(each, "Checks")]


@pytest.mark.asyncio
class ShopContract(*_CHECKS):  # type: ignore[misc]
    """Subclass it as `Test…`, beside a fixture `bench` that gives a `Bench`."""

    @pytest_asyncio.fixture
    async def clerk(self, bench: Bench) -> Clerk:
        product = await bench.shop.get_product(await bench.add_product(f"Parka {unique_word()}", PRICES))
        assert product
        return Clerk(bench, product)

    @pytest.mark.parametrize("story", ["return_items", "refund_items", "cancel_order"])
    async def test_an_amount_that_is_not_the_shops_is_refused(self, clerk: Clerk, story: str) -> None:
        order, change = await clerk.prepare(story)
        assert isinstance(change, ReturnItems | RefundItems | CancelOrder)
        more = tuple(each.model_copy(update={"amount": each.amount + 5}) for each in change.refunds)
        before, action_id = await clerk.effects(order), new_action_id()
        greedy = change.model_copy(update={"refunds": more})
        with pytest.raises(ShopRefused):
            await clerk.shop.apply(action_id, greedy)
        assert await clerk.effects(order) == before
        assert await clerk.shop.find_receipt(action_id, greedy) is None

    async def test_an_idempotent_write_that_is_sent_twice_at_once_happens_once(self, clerk: Clerk) -> None:
        kinds = clerk.shop.abilities.idempotent_changes & clerk.shop.abilities.changes
        if not kinds:
            pytest.skip("the connector calls no change idempotent")
        for story in sorted(kinds & STORIES.keys()):
            order, change = await clerk.prepare(story)
            await clerk.apply(change)
            once = await clerk.effects(order)

            order, change = await clerk.prepare(story)
            action_id = new_action_id()
            calls = [clerk.shop.apply(action_id, change) for _ in range(2)]
            for outcome in await asyncio.gather(*calls, return_exceptions=True):
                assert isinstance(outcome, Receipt | ShopRefused | ShopUnavailable), story
            assert await clerk.effects(order) == once, story

    @pytest.mark.parametrize("story", sorted({*CHANGE_KINDS, *STORIES}))
    async def test_a_write_happens_once_wherever_the_connection_is_cut(
        self, clerk: Clerk, story: str
    ) -> None:
        shop, action_id = clerk.shop, new_action_id()
        order, change = await clerk.prepare(story)
        before = await clerk.effects(order)
        assert await shop.find_receipt(action_id, change) is None
        receipt = await shop.apply(action_id, change)
        once = await clerk.effects(order)
        assert once != before and not receipt.unfinished
        for again in (await shop.find_receipt(action_id, change), await shop.apply(action_id, change)):
            assert again and (again.reference, again.unfinished) == (receipt.reference, False)
        assert await clerk.effects(order) == once

        for writes in count(1):
            order, change = await clerk.prepare(story)
            action_id = new_action_id()
            with clerk.bench.cut_after(writes) as cut, suppress(ShopUnavailable):
                await shop.apply(action_id, change)
            if not cut.happened:
                assert writes > 1, "cut_after saw no write"
                return
            with suppress(ShopUnavailable):
                found = await shop.find_receipt(action_id, change)
                if found is None:
                    assert await clerk.effects(order) == before, f"after write {writes}"
                    if writes % 2:  # staff ask again, where otherwise a worker resumes
                        action_id = new_action_id()
                elif not found.unfinished:
                    assert await clerk.effects(order) == once, f"after write {writes}"
            assert not (await shop.apply(action_id, change)).unfinished
            assert await clerk.effects(order) == once, f"after write {writes}"
