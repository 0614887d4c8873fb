"""The shop's tables. Each record is stored as it was imported, beside the columns that find it."""

import json
import sqlite3
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from zoneinfo import ZoneInfo

from tools.model.orders import Customer, Order, Product
from tools.model.search import OrderQuery
from tools.model.shop import CustomerQuery
from tools.shops import search_keys
from tools.shops.builtin import order_index
from tools.shops.builtin.cases import implied_cases
from tools.shops.builtin.records import (
    TAGS,
    CaseRecord,
    Json,
    OrderRecord,
    ProductRecord,
    ShopRecord,
    UserRecord,
)
from tools.shops.builtin.translate import to_customer, to_order, to_product
from tools.values.order_ids import normalize_order_id

FORMAT_VERSION = 4
SCHEMA = (
    "CREATE TABLE header (record TEXT NOT NULL)",
    "CREATE TABLE products (id TEXT PRIMARY KEY, category TEXT, record TEXT NOT NULL)",
    "CREATE TABLE variants (id TEXT PRIMARY KEY, product_id TEXT NOT NULL)",
    "CREATE TABLE product_words (word TEXT, product_id TEXT, weight INT, PRIMARY KEY (word, product_id))",
    "CREATE TABLE customers (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "CREATE TABLE customer_keys (customer_id TEXT, kind TEXT, key TEXT, UNIQUE (customer_id, kind, key))",
    "CREATE INDEX customers_by_key ON customer_keys (kind, key)",
    "CREATE TABLE orders (id TEXT PRIMARY KEY, customer_id TEXT, placed_at REAL, record TEXT, cases TEXT)",
    "CREATE INDEX orders_by_customer ON orders (customer_id, placed_at)",
    "CREATE INDEX orders_by_date ON orders (placed_at)",
    "CREATE TABLE receipts (action_id TEXT PRIMARY KEY, kind TEXT, reference TEXT, summary TEXT, "
    "refund TEXT, movements TEXT)",
    *order_index.SCHEMA,
)
UPGRADES = {
    2: ("ALTER TABLE receipts ADD COLUMN refund TEXT",),
    3: ("ALTER TABLE receipts ADD COLUMN movements TEXT",),
    4: order_index.SCHEMA,
}
_TABLES = (
    "header",
    "products",
    "variants",
    "product_words",
    "customers",
    "customer_keys",
    "orders",
    "order_keys",
    "receipts",
)
_SECTIONS = ("products", "users", "orders", "returns")
_NEWEST_FIRST = "ORDER BY placed_at DESC, rowid DESC"  # without dates, later in the file is newer
_NAME_WEIGHT, _CATEGORY_WEIGHT, _OPTION_WEIGHT = 10, 3, 1
_MOST_SEARCH_WORDS = 30


@dataclass
class StoredOrder:
    """An order as tools see it, and the records that a write edits."""

    order: Order
    record: Json
    cases: list[Json]
    user: Json


class Tables:
    """Queries within one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection.execute

    @cached_property
    def currency(self) -> str:
        return str(self._header().get("currency", "USD"))

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self._header().get("time_zone", "UTC"))

    def is_empty(self) -> bool:
        return not any(self.count(table) for table in ("products", "customers", "orders"))

    def count(self, table: str) -> int:
        return int(self.sql(f"SELECT count(*) FROM {table}").fetchone()[0])

    def stored_order(self, order_id: str) -> StoredOrder | None:
        return next(iter(self._orders("WHERE id = ?", normalize_order_id(order_id))), None)

    def orders_of(self, customer_id: str) -> list[Order]:
        return [
            stored.order for stored in self._orders(f"WHERE customer_id = ? {_NEWEST_FIRST}", customer_id)
        ]

    def recent_orders(self, limit: int) -> list[Order]:
        return [stored.order for stored in self._orders(f"{_NEWEST_FIRST} LIMIT ?", limit)]

    def search_orders(self, query: OrderQuery, limit: int) -> list[Order]:
        ids = order_index.candidates(self.sql, query)
        orders = (self._orders("WHERE id = ?", each)[0].order for each in ids)
        return list(islice(filter(query.matches, orders), limit))

    def lacks_index(self) -> bool:
        """As a file does that was written before format 4."""
        asked = "SELECT EXISTS (SELECT 1 FROM orders) AND NOT EXISTS (SELECT 1 FROM order_keys)"
        return bool(self.sql(asked).fetchone()[0])

    def index_orders(self) -> None:
        for key, record, cases in self.sql("SELECT id, record, cases FROM orders"):
            self._index(key, json.loads(record), json.loads(cases))

    def _index(self, key: str | None, record: Json, cases: list[Json]) -> None:
        order_index.index_order(self.sql, key, OrderRecord.model_validate(record, context=self.zone), cases)

    def user(self, customer_id: str) -> Json | None:
        row = self.sql("SELECT record FROM customers WHERE id = ?", (customer_id,)).fetchone()
        return json.loads(row[0]) if row else None

    def customer(self, customer_id: str) -> Customer | None:
        user = self.user(customer_id)
        return self._customer(user) if user else None

    def find_customers(self, query: CustomerQuery, limit: int) -> list[Customer]:
        keys = _customer_keys(query)
        if not keys or (query.name and not search_keys.name_words(query.name)):
            return []
        matching = " INTERSECT ".join(
            ["SELECT customer_id FROM customer_keys WHERE kind = ? AND key = ?"] * len(keys)
        )
        found: list[Customer] = []
        parameters = [part for key in keys for part in key]
        for (record,) in self.sql(
            f"SELECT record FROM customers WHERE id IN ({matching}) ORDER BY id", parameters
        ):
            customer = self._customer(json.loads(record))
            if not query.phone or search_keys.is_same_phone(query.phone, customer.phone or ""):
                found.append(customer)
            if len(found) == limit:
                break
        return found

    def product(self, product_id: str) -> Product | None:
        row = self.sql("SELECT record FROM products WHERE id = ?", (product_id,)).fetchone()
        return self._product(row[0]) if row else self.product_of_variant(product_id)

    def product_of_variant(self, item_id: str) -> Product | None:
        row = self.sql(
            "SELECT record FROM variants JOIN products ON products.id = product_id WHERE variants.id = ?",
            (item_id,),
        ).fetchone()
        return self._product(row[0]) if row else None

    def search_products(self, query: str, limit: int) -> list[Product]:
        words = sorted(search_keys.product_words(query))[:_MOST_SEARCH_WORDS]
        rows = self.sql(
            "SELECT record, sum(weight) AS score FROM product_words JOIN products ON id = product_id "
            f"WHERE word IN ({', '.join('?' * len(words))}) GROUP BY id ORDER BY score DESC, id LIMIT ?",
            (*words, limit),
        ).fetchall()
        # Once a name matches, products that merely come in the same colour are noise.
        return [self._product(record) for record, score in rows if score * 2 > rows[0][1]]

    def vocabulary(self) -> set[str]:
        rows = self.sql(
            "SELECT atom FROM products, json_tree(record) WHERE key IN ('name', 'category', 'brand') "
            "OR path GLOB '*.options' OR path = '$.tags' OR key = 'tags' "
            "UNION SELECT value FROM orders, json_each(record, '$.tags') "
            "UNION SELECT atom FROM orders, json_tree(record, '$.items') "
            "WHERE key IN ('name', 'brand') OR path GLOB '*.options' "
            "UNION SELECT atom FROM customers, json_tree(record, '$.payment_methods') WHERE key = 'brand' "
            "UNION SELECT json_extract(value, '$.carrier') FROM orders, json_each(record, '$.fulfillments')"
        )
        return {word for (word,) in rows if isinstance(word, str) and any(map(str.isalpha, word))}

    def save_order(self, stored: StoredOrder) -> None:
        self.sql(
            "UPDATE orders SET record = ?, cases = ? WHERE id = ?",
            (json.dumps(stored.record), json.dumps(stored.cases), normalize_order_id(stored.order.id)),
        )
        self._index(normalize_order_id(stored.order.id), stored.record, stored.cases)
        self.save_user(stored.user)

    def add_stock(self, item_id: str, units: int) -> None:
        """Where the variant's stock is counted."""
        product = self.product_of_variant(item_id)
        variant = product.variant(item_id) if product else None
        if product and variant and variant.stock is not None:
            (text,) = self.sql("SELECT record FROM products WHERE id = ?", (product.id,)).fetchone()
            record = json.loads(text)
            record["variants"][item_id]["stock"] = variant.stock + units
            self.sql("UPDATE products SET record = ? WHERE id = ?", (json.dumps(record), product.id))

    def save_user(self, user: Json) -> None:
        customer = self._customer(user)
        self.sql(
            "INSERT INTO customers VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record",
            (customer.id, json.dumps(user)),
        )
        self.sql("DELETE FROM customer_keys WHERE customer_id = ?", (customer.id,))
        names = f"{customer.name} {user['name']['first_name']} {user['name']['last_name']}"
        postcode = customer.address.zip if customer.address else None
        for kind, key in _customer_keys(CustomerQuery(customer.email, customer.phone, names, postcode)):
            self.sql("INSERT INTO customer_keys VALUES (?, ?, ?)", (customer.id, kind, key))

    def replace_all(self, data: Json, checked: ShopRecord) -> None:
        for table in _TABLES:
            self.sql(f"DELETE FROM {table}")
        header = {name: value for name, value in data.items() if name not in _SECTIONS}
        self.sql("INSERT INTO header VALUES (?)", (json.dumps(header),))
        self.currency = checked.currency
        for key, product in checked.products.items():
            self._insert_product(product, data["products"][key])
        for user in data["users"].values():
            self.save_user(user)
        for key, order in checked.orders.items():
            placed_at = order.placed_at.timestamp() if order.placed_at else None
            record, cases = json.dumps(data["orders"][key]), json.dumps(data.get("returns", {}).get(key, []))
            self.sql(
                "INSERT INTO orders VALUES (?, ?, ?, ?, ?)",
                (normalize_order_id(key), order.user_id, placed_at, record, cases),
            )
            order_index.index_order(self.sql, normalize_order_id(key), order, json.loads(cases))

    def export(self) -> Json:
        data = self._header()
        for section, table in (("products", "products"), ("users", "customers")):
            rows = self.sql(f"SELECT id, record FROM {table} ORDER BY rowid")
            data[section] = {key: json.loads(record) for key, record in rows}
        data["orders"] = {}
        for record, cases in self.sql("SELECT record, cases FROM orders ORDER BY rowid"):
            order = json.loads(record)
            for row in order["payment_history"]:
                row.pop("booked_at", None)
            data["orders"][order["order_id"]] = order
            if cases := json.loads(cases):
                data.setdefault("returns", {})[order["order_id"]] = cases
        return data

    def _header(self) -> Json:
        row = self.sql("SELECT record FROM header").fetchone()
        return dict(json.loads(row[0])) if row else {}

    def _customer(self, user: Json) -> Customer:
        return to_customer(UserRecord.model_validate(user), self.currency)

    def _product(self, record: str) -> Product:
        return to_product(ProductRecord.model_validate(json.loads(record)), self.currency)

    def _orders(self, clause: str, parameter: object) -> list[StoredOrder]:
        rows = self.sql(f"SELECT record, cases FROM orders {clause}", (parameter,)).fetchall()
        return [self._stored(json.loads(record), json.loads(cases)) for record, cases in rows]

    def _stored(self, raw: Json, cases: list[Json]) -> StoredOrder:
        record = OrderRecord.model_validate(raw, context=self.zone)
        user = self.user(record.user_id) or {}
        customer = self._customer(user)
        product_ids = json.dumps([item.product_id for item in record.items])
        rows = self.sql(
            "SELECT id, category, json_quote(json_extract(record, '$.tags')) FROM products "
            "WHERE id IN (SELECT value FROM json_each(?))",
            (product_ids,),
        )
        groups = {key: (category, TAGS.validate_json(tags)) for key, category, tags in rows}

        def translated() -> Order:
            case_records = [CaseRecord.model_validate(case, context=self.zone) for case in cases]
            return to_order(record, case_records, customer, groups, self.currency)

        order = translated()
        if not cases and (cases := implied_cases(record, order, self.product_of_variant)):
            order = translated()
        return StoredOrder(order, raw, cases, user)

    def _insert_product(self, product: ProductRecord, raw: Json) -> None:
        self.sql(
            "INSERT INTO products VALUES (?, ?, ?)", (product.product_id, product.category, json.dumps(raw))
        )
        for item_id in product.variants:
            self.sql("INSERT INTO variants VALUES (?, ?)", (item_id, product.product_id))
        options = " ".join(
            value for variant in product.variants.values() for value in variant.options.values()
        )
        texts = (
            (options, _OPTION_WEIGHT),
            (product.category or "", _CATEGORY_WEIGHT),
            (product.name, _NAME_WEIGHT),
        )
        weights = {word: weight for text, weight in texts for word in search_keys.product_words(text)}
        for word, weight in weights.items():
            self.sql("INSERT INTO product_words VALUES (?, ?, ?)", (word, product.product_id, weight))


def _customer_keys(query: CustomerQuery) -> list[tuple[str, str]]:
    keys = [("name", word) for word in search_keys.name_words(query.name or "")]
    if query.email:
        keys.append(("email", query.email.strip().casefold()))
    if query.phone:
        keys.append(("phone", search_keys.phone_key(query.phone)))
    if query.postcode:
        keys.append(("postcode", search_keys.postcode_key(query.postcode)))
    return keys
