"""The keys by which orders are searched. An order may have a key too many, but never lacks one."""

import heapq
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from tools.model.search import OrderQuery, carrier_keys, tracking_key
from tools.shops.builtin.records import STATE_OF_STATUS, Json, OrderRecord
from tools.values.countries import folded

SCHEMA = (
    "CREATE TABLE order_keys (key TEXT, placed REAL, order_id TEXT, quiet_since REAL, "
    "PRIMARY KEY (key, placed, order_id)) WITHOUT ROWID",
    "CREATE INDEX keys_by_order ON order_keys (order_id)",
)
_UNDER_WAY = "under way"
_FLAG_OF_STATUS = {
    "return requested": "open return",
    "exchange requested": "open exchange",
    "returned": "returned",
}
_COUNTED = 1000

Sql = Callable[[str, Sequence[Any]], sqlite3.Cursor]


def index_order(sql: Sql, order_id: str | None, record: OrderRecord, cases: Sequence[Json]) -> None:
    sql("DELETE FROM order_keys WHERE order_id = ?", (order_id,))
    scans = [
        at.timestamp()
        for parcel in record.fulfillments
        if STATE_OF_STATUS[record.status] not in ("delivered", "cancelled")
        and (at := max((event.at for event in parcel.events), default=parcel.shipped_at))
    ]
    keys = _keys(record, cases) | ({_UNDER_WAY} if scans else set())
    # Orders without a date come last, and among them later in the file is newer.
    sql(
        "INSERT INTO order_keys SELECT value, coalesce(placed_at, orders.rowid - 1e12), orders.id, ? "
        "FROM orders, json_each(?) WHERE orders.id = ?",
        (min(scans, default=None), json.dumps(list(keys)), order_id),
    )


def candidates(sql: Sql, query: OrderQuery) -> Iterator[str]:
    """Order ids, newest first. It walks the rarest of the conditions, and only as far as it is read."""

    def size(keys: list[str]) -> int:
        counted = "SELECT count(*) FROM (SELECT 1 FROM order_keys WHERE key = ? LIMIT ?)"
        return sum(sql(counted, (key, _COUNTED)).fetchone()[0] for key in keys)

    rarest, *others = sorted(_conditions(query), key=size)
    clauses = "".join(
        " AND EXISTS (SELECT 1 FROM order_keys WHERE placed = found.placed AND order_id = found.order_id "
        f"AND key IN ({', '.join('?' * len(keys))}))"
        for keys in others
    )
    values: list[object] = [key for keys in others for key in keys]
    if query.quiet_before:
        clauses += " AND quiet_since <= ?"
        values.append(query.quiet_before.timestamp())
    select = (
        f"SELECT placed, order_id FROM order_keys AS found WHERE key = ?{clauses} "
        "ORDER BY placed DESC, order_id DESC"
    )
    rows = heapq.merge(*(sql(select, (key, *values)) for key in rarest), reverse=True)
    return (order_id for (_placed, order_id), _same in groupby(rows))


def _keys(record: OrderRecord, cases: Sequence[Json]) -> set[str]:
    flags = {_FLAG_OF_STATUS.get(record.status), record.on_hold and "on hold", record.disputed and "disputed"}
    flags |= {parcel.status for parcel in record.fulfillments if parcel.status in ("delayed", "lost")}
    for case in cases:
        is_open = case.get("stage") != "completed"
        flags.add(f"open {case['kind']}" if is_open else case["kind"] == "return" and "returned")
    return {
        f"state {STATE_OF_STATUS[record.status]}",
        *(f"flag {flag}" for flag in flags if flag),
        *(f"product {item.product_id}" for item in record.items),
        *(f"carrier {key}" for parcel in record.fulfillments for key in carrier_keys(parcel.carrier)),
        *(f"number {tracking_key(each)}" for parcel in record.fulfillments for each in parcel.tracking_id),
    }


def _conditions(query: OrderQuery) -> list[list[str]]:
    """An order has one key of each."""
    # The file has no status for "partly delivered": it follows from the parcels.
    states = {"processed" if each == "partly delivered" else each for each in query.states}
    conditions = [
        [f"state {each}" for each in states],
        [f"flag {query.flag}"] if query.flag else [],
        [f"product {each}" for each in query.product_ids],
        [f"carrier {folded(query.carrier)}"] if query.carrier else [],
        [f"number {query.tracking_number}"] if query.tracking_number else [],
        [_UNDER_WAY] if query.quiet_before else [],
    ]
    return [each for each in conditions if each] or [
        [f"state {each}" for each in {*STATE_OF_STATUS.values()}]
    ]
