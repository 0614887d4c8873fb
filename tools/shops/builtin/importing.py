"""Reads a shop's file and checks all of it before anything is stored."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from babel.numbers import is_currency
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tools.shops.builtin.records import SOURCES_WITH_BALANCE, CaseRecord, Json, OrderRecord, ShopRecord
from tools.values.money import rounded, total
from tools.values.order_ids import normalize_order_id

MAX_FILE_BYTES = 200_000_000
_PROBLEMS_SHOWN = 3
_NO_EXPORT = (
    "A spreadsheet or a shop's order export can't be imported. For Shopify or Medusa, run `countersign init` "
    "and choose that connector; in read-only mode it changes nothing. docs/builtin-shop.md has this format."
)
_RECORD_NAMES = {"products": "product", "users": "user", "orders": "order", "returns": "returns of order"}


class ShopDataError(Exception):
    """The data cannot be imported. The text is one line that names the record and the cause."""


@dataclass(frozen=True)
class Imported:
    products: int
    customers: int
    orders: int
    unknown_fields: tuple[str, ...]  # kept for export, but without effect: perhaps misspelt


def read_shop_file(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ShopDataError(f"The file is over {MAX_FILE_BYTES // 10**6} MB. Leave out old orders.")
        return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats, parse_constant=_not_a_number)
    except OSError as error:
        raise ShopDataError(f"The file cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise ShopDataError(
            f"The file is not UTF-8 (at byte {error.start}). Save it as UTF-8. {_NO_EXPORT}"
        ) from error
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise ShopDataError("The file is empty.") from error
        if error.doc.lstrip().startswith("```"):
            raise ShopDataError("The file is in a Markdown block. Remove the lines with ```.") from error
        advice = "" if error.doc.lstrip().startswith("{") else f" {_NO_EXPORT}"
        raise ShopDataError(
            f"The file is not JSON: {error.msg} (line {error.lineno}, column {error.colno}).{advice}"
        ) from error
    except RecursionError as error:
        raise ShopDataError("The file is nested too deeply to be a shop.") from error


def check_shop(data: object) -> ShopRecord:
    if not isinstance(data, dict):
        raise ShopDataError('The top level must be an object with "products", "users" and "orders".')
    try:
        shop = ShopRecord.model_validate(data)
    except ValidationError as error:
        raise _report([_describe(each) for each in error.errors()]) from None
    if problems := list(_broken_links(shop)) or list(_split_coins(shop)):
        raise _report(problems)
    return shop


def summarize(shop: ShopRecord) -> Imported:
    unknown = tuple(dict.fromkeys(_unknown_fields(shop)))
    return Imported(len(shop.products), len(shop.users), len(shop.orders), unknown)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ShopDataError(f'The key "{_repeated(key for key, _ in pairs)[0]}" appears twice in one object.')
    return record


def _not_a_number(word: str) -> None:
    raise ShopDataError(f"The file holds {word}, which is not JSON. Write a number or null.")


def _repeated(values: Iterable[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]


def _report(problems: list[str]) -> ShopDataError:
    more = len(problems) - _PROBLEMS_SHOWN
    return ShopDataError("; ".join(problems[:_PROBLEMS_SHOWN]) + (f"; and {more} more." if more > 0 else "."))


def _describe(error: ErrorDetails) -> str:
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if error["type"] == "missing":
        cause = "is missing"
    elif error["type"] in ("decimal_type", "decimal_parsing"):
        cause = "must be a number such as 12.50"
    elif error["type"] in ("model_type", "dict_type"):
        cause = "must be an object"
    section, *rest = error["loc"]
    if not rest or section not in _RECORD_NAMES:
        return f'"{section}" {cause}'
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in rest[1:]).lstrip(".")
    return f"{_RECORD_NAMES[str(section)]} {rest[0]}: {path} {cause}".replace(":  ", " ")


def _broken_links(shop: ShopRecord) -> Iterator[str]:
    if not is_currency(shop.currency):
        yield f'"currency" must be a code such as USD or EUR, not "{shop.currency}"'
    for key, product in shop.products.items():
        if key != product.product_id:
            yield f"product {key}: product_id differs from its key"
        for item_id, variant in product.variants.items():
            if item_id != variant.item_id:
                yield f"product {key}: the item_id of variant {item_id} differs from its key"
    for item_id in _repeated(item_id for product in shop.products.values() for item_id in product.variants):
        yield f"item {item_id} is a variant of two products"
    for key, user in shop.users.items():
        if key != user.user_id:
            yield f"user {key}: user_id differs from its key"
        for method_id, method in user.payment_methods.items():
            if method_id != method.id:
                yield f"user {key}: the id of payment method {method_id} differs from its key"
            if method.balance is not None and method.source not in SOURCES_WITH_BALANCE:
                yield f"user {key}: {method_id} has a balance, but is no gift_card or store_credit"
    for key, order in shop.orders.items():
        if key != order.order_id:
            yield f"order {key}: order_id differs from its key"
        if order.user_id not in shop.users:
            yield f'order {key}: user {order.user_id} is not in "users"'
        yield from (
            f"order {key}: {problem}" for problem in _order_problems(order, shop.returns.get(key, []))
        )
    for order_id in _repeated(filter(None, map(normalize_order_id, shop.orders))):
        yield f"order {order_id} appears twice, in different spellings"
    for key in shop.returns.keys() - shop.orders.keys():
        yield f'returns of order {key}: that order is not in "orders"'


def _split_coins(shop: ShopRecord) -> Iterator[str]:
    for section, name in _RECORD_NAMES.items():
        for key, record in getattr(shop, section).items():
            for amount in _amounts(record):
                # A sum of floats may be off in its last digits.
                if abs(amount - rounded(amount, shop.currency)) > Decimal("1e-6"):
                    yield f"{name} {key}: {amount} has more decimals than {shop.currency} has"


def _amounts(value: object) -> Iterator[Decimal]:
    if isinstance(value, Decimal):
        yield value
    elif isinstance(value, BaseModel | dict):
        for part in (value if isinstance(value, dict) else vars(value)).values():
            yield from _amounts(part)
    elif isinstance(value, list):
        for part in value:
            yield from _amounts(part)


def _order_problems(order: OrderRecord, cases: list[CaseRecord]) -> Iterator[str]:
    if normalize_order_id(order.order_id) is None:
        yield "an order id is letters, digits and hyphens, with three digits or a leading # and one"
    if any("quantity" in (item.model_extra or {}) for item in order.items):
        yield 'items have no "quantity"; list an item once for each unit'

    if (order.discount or 0) > total(item.price for item in order.items) + (order.shipping or 0):
        yield "the discount is more than the items and the shipping cost"
    cases = [case for case in cases if case.stage != "cancelled"]
    claimed = [item_id for case in cases if case.kind != "replacement" for item_id in case.item_ids]
    swapped = [
        i for case in cases if case.kind == "exchange" and case.stage == "completed" for i in case.item_ids
    ]
    if not cases and order.status == "return requested":
        claimed = order.return_items or []
        if not (claimed and order.return_payment_method_id):
            yield 'the status "return requested" needs return_items and return_payment_method_id'
    if not cases and order.status == "exchange requested":
        claimed = order.exchange_items or []
        if not (claimed and order.exchange_payment_method_id) or len(claimed) != len(
            order.exchange_new_items or []
        ):
            yield (
                'the status "exchange requested" needs exchange_items, as many exchange_new_items, '
                "and exchange_payment_method_id"
            )
    for item_id in Counter(claimed) - Counter([*(item.item_id for item in order.items), *swapped]):
        yield f"item {item_id} is returned more often than it was ordered"
    for case in cases:
        if case.kind == "exchange" and len(case.new_items) != len(case.item_ids):
            yield f"exchange {case.reference} needs one of new_items for each of item_ids"
    for reference in _repeated(case.reference for case in cases):
        yield f"the reference {reference} appears twice"


def _unknown_fields(value: object) -> Iterator[str]:
    if isinstance(value, BaseModel):
        yield from value.model_extra or ()
        value = vars(value)
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _unknown_fields(part)
