"""Order edits. Until it is committed an edit is a draft that only Shopify's calculator sees."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from tools.model.shop import ShopRefused
from tools.shops.shopify.client import Client, Json
from tools.shops.shopify.faults import InputRefused
from tools.shops.shopify.ids import global_id, number_of, to_global
from tools.shops.shopify.records import AddedLine, CalculatedOrder, Line, OrderRecord
from tools.values.text import _


def variant_id(item_id: str) -> str:
    if (found := global_id("ProductVariant", item_id)) is None:
        raise ShopRefused(_("That item is not in Shopify's catalogue, so it cannot be added to an order."))
    return found


def money_input(amount: Decimal, currency: str) -> Json:
    return {"amount": f"{amount:f}", "currencyCode": currency}


@dataclass
class Draft:
    client: Client
    id: str
    currency: str
    owed_before: Decimal
    owed: Decimal

    @classmethod
    async def begin(cls, client: Client, record: OrderRecord) -> Self:
        payload = await client.mutate("edit_begin", id=record.id)
        return cls(client, payload["calculatedOrder"]["id"], record.currency, _owed(payload), _owed(payload))

    @classmethod
    async def adding(cls, client: Client, record: OrderRecord, item_ids: Iterable[str]) -> Self:
        draft = await cls.begin(client, record)
        for variant, quantity in Counter(map(variant_id, item_ids)).items():
            await draft.add(variant, quantity)
        return draft

    @classmethod
    async def giving(
        cls, client: Client, record: OrderRecord, item_ids: Iterable[str], why: str
    ) -> Self | None:
        """None if a new line gets the order's own discount, as Shopify allows it no second one."""
        draft = await cls.begin(client, record)
        for variant, quantity in Counter(map(variant_id, item_ids)).items():
            line = await draft.add(variant, quantity)
            if line.calculated_discount_allocations:
                return None
            try:
                await draft._stage(
                    "edit_add_discount", line=line.id, discount={"percentValue": 100, "description": why}
                )
            except InputRefused:
                return None
        return draft

    @property
    def difference(self) -> Decimal:
        """By how much the edit raises the order's total."""
        return self.owed - self.owed_before

    async def add(self, variant: str, quantity: int) -> AddedLine:
        payload = await self._stage("edit_add_variant", variant=variant, quantity=quantity)
        return AddedLine.read(payload["calculatedLineItem"])

    async def remove(self, units: Iterable[Line]) -> None:
        """Takes a line once for each unit."""
        lines = list(units)
        for line_id, fewer in Counter(line.id for line in lines).items():
            left = next(line.current_quantity for line in lines if line.id == line_id) - fewer
            calculated = to_global("CalculatedLineItem", number_of(line_id))
            await self._stage("edit_set_quantity", line=calculated, quantity=left)

    async def take_off(self, line: AddedLine, per_unit: Decimal, description: str) -> None:
        discount = {"fixedValue": money_input(per_unit, self.currency), "description": description}
        await self._stage("edit_add_discount", line=line.id, discount=discount)

    async def charge(self, title: str, per_unit: Decimal, quantity: int) -> None:
        price = money_input(per_unit, self.currency)
        await self._stage("edit_add_charge", title=title, price=price, quantity=quantity)

    async def commit(self, note: str, *, notify: bool) -> None:
        await self.client.mutate("edit_commit", id=self.id, note=note, notify=notify)

    async def _stage(self, name: str, **variables: object) -> Json:
        payload = await self.client.mutate(name, id=self.id, **variables)
        self.owed = _owed(payload)
        return payload


def _owed(payload: Json) -> Decimal:
    return CalculatedOrder.read(payload["calculatedOrder"]).total_outstanding_set
