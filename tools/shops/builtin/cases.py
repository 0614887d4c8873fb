"""The records of returns, exchanges and claims."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from tools.model.orders import CaseKind, Item, Order, Product, Transfer
from tools.rules.ledger import pick_items, refund_value
from tools.shops.builtin.records import Json, OrderRecord
from tools.values.money import ZERO

_PREFIXES: dict[CaseKind, str] = {"return": "RET", "exchange": "EXC", "replacement": "REP", "refund": "REF"}


def case_record(
    order: Order, kind: CaseKind, item_ids: Sequence[str], earlier: Sequence[Json] = (), **details: object
) -> Json:
    """`earlier` are the order's records, with those that were called off."""
    taken = {case["reference"] for case in earlier} | {case.reference for case in order.cases}
    stem, number = f"{_PREFIXES[kind]}-{order.id.lstrip('#')}", len(taken) + 1
    while f"{stem}-{number}" in taken:
        number += 1
    record = {"reference": f"{stem}-{number}", "kind": kind, "stage": "requested", "item_ids": list(item_ids)}
    return record | {name: value for name, value in details.items() if value}


def transfer_records(transfers: Sequence[Transfer]) -> list[Json]:
    return [{"payment_method_id": each.payment_method_id, "amount": float(each.amount)} for each in transfers]


def item_record(item: Item) -> Json:
    return item.model_dump(include={"item_id", "product_id", "name", "options"}) | {
        "price": float(item.price)
    }


def difference_details(method_id: str, difference: Decimal) -> Json:
    (transfer,) = transfer_records([Transfer(payment_method_id=method_id, amount=abs(difference))])
    return {"charge": transfer} if difference > 0 else {"refunds": [transfer]} if difference < 0 else {}


def _first_units(order: Order, item_ids: Sequence[str]) -> list[Item]:
    """The file does not say which of two lines is meant."""
    items = tuple(item.model_copy(update={"line_id": None}) for item in order.items)
    return pick_items(order.model_copy(update={"items": items}), item_ids)


def implied_cases(
    record: OrderRecord, order: Order, find_product: Callable[[str], Product | None]
) -> list[Json]:
    """The case of an order that was imported with only a status and its `return_*` or `exchange_*` fields."""
    if record.status == "return requested" and record.return_items and record.return_payment_method_id:
        amount = refund_value(order, _first_units(order, record.return_items))
        refund = Transfer(payment_method_id=record.return_payment_method_id, amount=amount)
        return [case_record(order, "return", record.return_items, refunds=transfer_records([refund]))]

    if record.status == "exchange requested" and record.exchange_items and record.exchange_payment_method_id:
        # Both lists are sorted, so which new item stands for which old one is lost, and does not matter.
        olds = _first_units(order, record.exchange_items)
        new_items = []
        for old, item_id in zip(olds, record.exchange_new_items or [], strict=True):
            product = find_product(item_id)
            variant = product.variant(item_id) if product else None
            new = old.model_copy(update={"item_id": item_id, "options": {}})
            if product and variant:
                new = product.item(variant)
            new_items.append(item_record(new))
        money = difference_details(
            record.exchange_payment_method_id, record.exchange_price_difference or ZERO
        )
        return [case_record(order, "exchange", record.exchange_items, new_items=new_items, **money)]
    return []
