"""The built-in shop: the `Shop` protocol over a SQLite file, with import and export."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from tools.model.changes import Change, Movement
from tools.model.orders import Customer, Label, Order, Product
from tools.model.search import OrderQuery, OrdersFound
from tools.model.shop import Abilities, CustomerQuery, Receipt, ShopNeedsFix, ShopUnavailable
from tools.rules.ledger import pick_items
from tools.shops.builtin.importing import Imported, ShopDataError, check_shop, summarize
from tools.shops.builtin.records import Json
from tools.shops.builtin.swaps import added_items, price_swap
from tools.shops.builtin.tables import FORMAT_VERSION, SCHEMA, UPGRADES, Tables
from tools.shops.builtin.writes.base import writes
from tools.shops.builtin.writes.returns import keep_label
from tools.storage.database import Database, StorageError
from tools.values.money import total
from tools.values.text import _

T = TypeVar("T")
_MOVEMENTS: TypeAdapter[tuple[Movement, ...] | None] = TypeAdapter(tuple[Movement, ...] | None)


class AppliedAction(Receipt, frozen=True):
    action_id: str
    kind: str


class BuiltinShop:
    """Opening it and its synchronous methods raise `StorageError` when the file cannot be used."""

    abilities = Abilities(
        changes=writes.kinds,
        idempotent_changes=writes.kinds,
        notifies_customers=False,
        charges=True,
        store_credit=True,
        restocks=True,
        return_fees=True,
        exchanges_products=True,
        waives_differences=True,
        varies_replacements=True,
        finds_orders=True,
    )

    def __init__(self, data_dir: Path, clock: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self._database = Database(
            data_dir / "shop.sqlite3", FORMAT_VERSION, SCHEMA, upgrades=UPGRADES, keeps_open=True
        )
        self._clock = clock
        self._writes: set[asyncio.Task[Receipt]] = set()
        with self._tables() as tables:
            self._learn(tables)
            lacks_index = tables.lacks_index()
        if lacks_index:
            with self._tables(write=True) as tables:
                tables.index_orders()

    def _learn(self, tables: Tables) -> None:
        self.currency = tables.currency
        self.abilities = replace(self.abilities, time_zone=tables.zone.key)

    async def get_order(self, order_id: str) -> Order | None:
        stored = await self._run(lambda tables: tables.stored_order(order_id))
        return stored.order if stored else None

    async def get_customer(self, customer_id: str) -> Customer | None:
        return await self._run(lambda tables: tables.customer(customer_id))

    async def find_customers(self, query: CustomerQuery, limit: int) -> list[Customer]:
        return await self._run(lambda tables: tables.find_customers(query, limit))

    async def customer_orders(self, customer_id: str) -> list[Order]:
        return await self._run(lambda tables: tables.orders_of(customer_id))

    async def recent_orders(self, limit: int) -> list[Order]:
        return await self._run(lambda tables: tables.recent_orders(limit))

    async def search_orders(self, query: OrderQuery, limit: int) -> OrdersFound:
        orders = await self._run(lambda tables: tables.search_orders(query, limit))
        return OrdersFound(orders, complete=len(orders) < limit)

    async def get_product(self, product_id: str) -> Product | None:
        return await self._run(lambda tables: tables.product(product_id))

    async def search_products(self, query: str, limit: int) -> list[Product]:
        return await self._run(lambda tables: tables.search_products(query, limit))

    async def quote_refund(self, order: Order, item_ids: Sequence[str]) -> Decimal:
        return total(item.price for item in pick_items(order, item_ids))

    async def quote_swap(self, order: Order, item_ids: Sequence[str], new_item_ids: Sequence[str]) -> Decimal:
        if not item_ids:
            return total(
                item.price for item in await self._run(lambda tables: added_items(tables, new_item_ids))
            )
        olds = pick_items(order, item_ids)
        return (
            await self._run(lambda tables: price_swap(tables, order, olds, new_item_ids, any_product=True))
        )[0]

    async def check(self) -> str:
        orders = await self._run(lambda tables: tables.count("orders"))
        return f"The built-in shop, in {self.currency}, with {orders} orders."

    async def vocabulary(self) -> set[str]:
        return await self._run(Tables.vocabulary)

    async def apply(self, action_id: str, change: Change) -> Receipt:
        return await writes.apply(self, action_id, change)

    async def attach_label(self, order_id: str, reference: str, label: Label) -> None:
        await self._run(lambda tables: keep_label(tables, order_id, reference, label), write=True)

    async def once(
        self, action_id: str, kind: str, work: Callable[[Tables, datetime, str], Receipt]
    ) -> Receipt:
        """Does a handler's work, and keeps its receipt in the same transaction."""

        def once(tables: Tables) -> Receipt:
            if receipt := _receipt(tables, action_id):
                return receipt
            receipt = work(tables, self._clock(), f"CHG-{tables.count('receipts') + 1:04}")
            receipt = receipt.model_copy(update={"movements": receipt.movements or ()})
            row = (action_id, kind, receipt.reference, receipt.summary, receipt.refund)
            moved = _MOVEMENTS.dump_json(receipt.movements).decode()
            tables.sql("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)", (*row, moved))
            return receipt

        # A thread writes on after its caller has timed out, so `find_receipt` must be able to wait for it.
        write = asyncio.create_task(self._run(once, write=True))
        self._writes.add(write)
        write.add_done_callback(self._writes.discard)
        return await asyncio.shield(write)

    async def find_receipt(self, action_id: str, change: Change | None = None) -> Receipt | None:
        await self._finish_writes()
        # The write lock waits for another process that is in the middle of this action.
        return await self._run(lambda tables: _receipt(tables, action_id), write=True)

    async def close(self) -> None:
        await self._finish_writes()
        self._database.close()

    def is_empty(self) -> bool:
        with self._tables() as tables:
            return tables.is_empty()

    def receipts(self) -> list[AppliedAction]:
        """Every action that was applied, oldest first."""
        with self._tables() as tables:
            rows = tables.sql("SELECT action_id, kind, reference, summary FROM receipts ORDER BY rowid")
            return [
                AppliedAction(action_id=action_id, kind=kind, reference=reference, summary=summary)
                for action_id, kind, reference, summary in rows
            ]

    def import_data(self, data: Json, *, replace: bool = False) -> Imported:
        """Put the data in place of what the shop holds, or raise `ShopDataError` and change nothing."""
        checked = check_shop(data)
        with self._tables(write=True) as tables:
            if not replace and (applied := tables.count("receipts")):
                raise ShopDataError(
                    f"The shop holds approved changes ({applied}) that an import would erase. "
                    "Save them with `countersign shop export`, then import with --replace."
                )
            tables.replace_all(data, checked)
        with self._tables() as tables:
            self._learn(tables)
        return summarize(checked)

    def export_data(self) -> Json:
        with self._tables() as tables:
            return tables.export()

    async def _finish_writes(self) -> None:
        if self._writes:
            await asyncio.wait(self._writes)

    @contextmanager
    def _tables(self, *, write: bool = False) -> Iterator[Tables]:
        with self._database.transaction(write=write) as connection:
            yield Tables(connection)

    async def _run(self, work: Callable[[Tables], T], *, write: bool = False) -> T:
        def in_transaction() -> T:
            with self._tables(write=write) as tables:
                self._learn(tables)  # another process may have imported since
                return work(tables)

        try:
            return await asyncio.to_thread(in_transaction)
        except StorageError as error:
            if error.lasting:
                sentence = _(
                    "The shop's data can't be used ({cause}); an admin needs to check the data folder.",
                    cause=error.lasting,
                )
                raise ShopNeedsFix(sentence) from error
            raise ShopUnavailable(str(error)) from error


def _receipt(tables: Tables, action_id: str) -> Receipt | None:
    row = tables.sql(
        "SELECT reference, summary, refund, movements FROM receipts WHERE action_id = ?", (action_id,)
    ).fetchone()
    return (
        Receipt(
            reference=row[0],
            summary=row[1],
            refund=row[2],
            unfinished=row[2] == "manual",
            movements=_MOVEMENTS.validate_json(row[3] or "null"),
        )
        if row
        else None
    )
