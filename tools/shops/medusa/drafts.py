"""Medusa builds each change to an order's items as a draft, and an order can have one draft at a time."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from tools.model.shop import ShopRefused, ShopUnavailable
from tools.shops.medusa import marks, records
from tools.shops.medusa.api import Api
from tools.values.text import _


class Drafts:
    def __init__(self, api: Api, order_id: str) -> None:
        self._api = api
        self._order_id = order_id

    async def confirmed(self, action_id: str) -> records.OrderChange | None:
        ours = (each for each in await self._changes() if each.internal_note == marks.note(action_id))
        return next((each for each in ours if each.status == "confirmed"), None)

    async def clear(self) -> None:
        """Discards a draft that a cut connection left behind. Someone else's is not ours to discard."""
        for draft in await self._changes():
            if draft.status not in ("pending", "requested"):
                continue
            if not marks.is_ours(draft.internal_note):
                raise ShopRefused(
                    _(
                        "Someone has begun a return, exchange, claim or edit of this order in Medusa."
                        " Confirm or cancel it there first."
                    )
                )
            await self._api.delete(self._path(draft))

    @asynccontextmanager
    async def building(self) -> AsyncIterator[None]:
        """A refusal inside the block leaves no draft."""
        await self.clear()
        try:
            yield
        except ShopRefused:
            with suppress(ShopRefused, ShopUnavailable):
                await self.clear()
            raise

    async def _changes(self) -> list[records.OrderChange]:
        path = f"orders/{self._order_id}/changes"
        return (await self._api.get(records.OrderChanges, path, records.OrderChange.FIELDS)).order_changes

    def _path(self, draft: records.OrderChange) -> str:
        return {
            "return_request": f"returns/{draft.return_id}/request",
            "return_receive": f"returns/{draft.return_id}/receive",
            "exchange": f"exchanges/{draft.exchange_id}/request",
            "claim": f"claims/{draft.claim_id}/request",
        }.get(draft.change_type, f"order-edits/{self._order_id}")
