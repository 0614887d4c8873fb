"""Finding Medusa's orders, and reading each with its exchanges and claims."""

import asyncio

from tools.model.shop import ShopRefused
from tools.shops import sentences
from tools.shops.medusa import records
from tools.shops.medusa.api import Api
from tools.shops.medusa.cases import dossiers
from tools.shops.medusa.customers import is_id
from tools.shops.medusa.sale import Sale, name_of

NAMES_KEPT = 10_000


class Orders:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._ids: dict[str, str] = {}

    async def named(self, name: str) -> Sale | None:
        order_id = self._ids.get(name) or await self._search(name)
        return next(iter(await self._read({"id": order_id})), None) if order_id else None

    async def require(self, name: str) -> Sale:
        if (sale := await self.named(name)) is None:
            raise ShopRefused(sentences.NO_ORDER.filled(order=name))
        return sale

    async def of_customers(self, customer_ids: list[str]) -> list[Sale]:
        return await self._read({"customer_id[]": customer_ids})

    async def with_ids(self, order_ids: list[str]) -> list[Sale]:
        return await self._read({"id[]": order_ids}) if all(map(is_id, order_ids)) else []

    async def _search(self, name: str) -> str | None:
        """Medusa cannot filter by number. Its search also matches inside numbers, emails and addresses."""
        query = {"q": name.removeprefix("#"), "order": "display_id", "fields": records.OrderName.FIELDS}
        by_number = None
        async for found in self._api.each(records.OrderName, "orders", query):
            if name_of(found) == name:
                if len(self._ids) >= NAMES_KEPT:
                    self._ids.clear()
                self._ids[name] = found.id
                return found.id
            if f"#{found.display_id}" == name:
                by_number = found.id
        return by_number

    async def _read(self, which: dict[str, str | list[str]]) -> list[Sale]:
        query = which | {"order": "-display_id", "fields": records.Order.FIELDS}
        return await asyncio.gather(*map(self._sale, await self._api.every(records.Order, "orders", query)))

    async def _sale(self, order: records.Order) -> Sale:
        exchanges: list[records.Exchange] = []
        claims: list[records.Claim] = []
        if any(each.exchange_id for each in order.returns):
            query = {"order_id": order.id, "fields": records.Exchange.FIELDS}
            exchanges = await self._api.every(records.Exchange, "exchanges", query)
        if any(each.claim_id for each in order.returns) or any(
            line.detail.written_off_quantity for line in order.items
        ):
            query = {"order_id": order.id, "fields": records.Claim.FIELDS}
            claims = await self._api.every(records.Claim, "claims", query)
        return Sale(order, dossiers(order, exchanges, claims))
