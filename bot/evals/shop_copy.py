"""The part of any shop that a turn was about, as a built-in shop with made-up people.

Orders are read now and set back to what the turn saw. Free text is taken only from the trace, where it
is scrubbed.
"""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from pydantic_core import to_jsonable_python

from bot.evals.sightings import Sightings
from bot.evals.stand_ins import Person, StandIns
from tools.lookups.views import NOT_SHIPPED
from tools.model.orders import Case, Customer, Item, Order, Parcel, Product
from tools.model.shop import ShopReader
from tools.shops.builtin.records import MANUAL_SOURCES, STATE_OF_STATUS, Json

MAX_ORDERS = 25
MAX_PRODUCTS = 100
_STATUS_OF_STATE = {state: status for status, state in reversed(STATE_OF_STATUS.items())}
_PERSONAL = ("customer", "name", "email", "phone", "address")


async def copy_of(shop: ShopReader, seen: Sightings, people: StandIns) -> Json:
    """Tells `people` whose each placeholder is."""
    wanted = list(dict.fromkeys([*seen.named, *seen.ids("order_id")]))[:MAX_ORDERS]
    orders = [order for each in wanted if (order := await shop.get_order(each))]
    _link(seen, {order.id: people.customer(order.customer.id) for order in orders}, people)
    ordered = [item.product_id for order in orders for item in order.items]
    product_ids = list(dict.fromkeys([*ordered, *seen.ids("product_id")]))[:MAX_PRODUCTS]
    products = [product for each in product_ids if (product := await shop.get_product(each))]
    catalogue = {variant.item_id: each.item(variant) for each in products for variant in each.variants}
    copy: Json = {
        "currency": orders[0].currency if orders else shop.currency,
        "time_zone": shop.abilities.time_zone,
        "products": {each.id: _product(each) for each in products},
        "users": {},
        "orders": {},
        "returns": {},
    }
    for order in orders:
        person = people.customer(order.customer.id)
        user = copy["users"].setdefault(person.id, _user(person))
        user["payment_methods"] |= _methods(order.customer)
        user["orders"].append(order.id)
        copy["orders"][order.id], cases = _order(order, seen, people, catalogue)
        copy["returns"] |= {order.id: cases} if cases else {}
    lean: Json = _lean(to_jsonable_python(copy))
    return lean


def _link(seen: Sightings, buyers: Mapping[str, Person], people: StandIns) -> None:
    for call in seen.calls:
        about = [call.result, *call.result.get("orders", ())]
        ids = (each.get("order_id", "") for each in about if isinstance(each, dict))
        if person := next((buyers[each] for each in ids if each in buyers), None):
            for name in _PERSONAL:
                people.link(call.result.get(name), person)
            if call.tool == "find_customer":  # staff may have typed a part of the name
                for given in call.arguments.values():
                    people.link(given, person)


def _product(product: Product) -> Json:
    variants = {each.item_id: each.model_dump() for each in product.variants}
    return {
        "product_id": product.id,
        "name": product.name,
        "category": product.category,
        "description": product.description,
        "tags": product.tags or None,
        "variants": variants,
    }


def _user(person: Person) -> Json:
    return {
        "user_id": person.id,
        "name": dict(zip(("first_name", "last_name"), person.names, strict=True)),
        "email": person.value("EMAIL"),
        "phone": person.value("PHONE"),
        "address": person.address,
        "payment_methods": {},
        "orders": [],
    }


def _methods(customer: Customer) -> Json:
    return {
        each.id: each.model_dump(exclude={"manual"})
        | ({"source": "manual"} if each.manual and each.source not in MANUAL_SOURCES else {})
        for each in customer.payment_methods
    }


def _order(
    order: Order, seen: Sightings, people: StandIns, catalogue: Mapping[str, Item]
) -> tuple[Json, list[Json]]:
    sighting, tracked = seen.latest("get_order", order.id), seen.latest("track_shipment", order.id)
    view, buyer = sighting.result if sighting else {}, people.customer(order.customer.id)
    if sighting and not sighting.outdated:
        order = _set_back(order, view)
    parcels = {
        tuple(each.get("tracking_numbers", ())): each
        for each in (tracked.result.get("parcels", ()) if tracked else ())
    }
    record = {
        "order_id": order.id,
        "user_id": buyer.id,
        "status": order.status
        if order.status in STATE_OF_STATUS
        else _STATUS_OF_STATE.get(order.state, "processed"),
        "address": (people.owner(view["address"]) if "address" in view else buyer).address,
        "items": [_item(each) for each in order.items],
        "fulfillments": [
            _parcel(each, parcels.get(each.tracking_numbers, {}), people) for each in order.parcels
        ],
        "payment_history": [
            {"transaction_type": each.kind, **each.model_dump(exclude={"kind"})}
            for each in order.transactions
        ],
        "placed_at": order.placed_at,
        "delivered_at": order.delivered_at,
        "gift": order.gift or None,
        **{name: getattr(order, name) or None for name in ("discount", "tax", "shipping", "on_hold")},
        "disputed": order.dispute,
        **{name: list(map(people.fill, view.get(name, ()))) or None for name in ("discount_codes", "tags")},
        "note": people.fill(view["note"]) if view.get("note") else None,
    }
    cases = [_case(each, catalogue) for each in order.cases]
    if refunding := [each for each in cases if each["refunds"]]:
        refunding[-1]["shipping"] = order.shipping_refunded or None
    return record, cases


def _set_back(order: Order, view: Json) -> Order:
    """Without what has happened to it since the turn looked."""
    changes: Json = {}
    if view["status"] == "shipped":  # the file's word for it is another
        view = view | {"status": "processed"}
    if view["status"] != order.status:
        shipped = "processed" if view.get("tracking_numbers") else "pending"
        state = STATE_OF_STATUS.get(view["status"], "delivered" if "delivered_on" in view else shipped)
        parcels = () if state in ("pending", "items changed") else order.parcels
        if state == "processed" and order.state == "delivered":
            parcels = tuple(
                each.model_copy(update={"status": "shipped", "delivered_at": None}) for each in parcels
            )
        arrived = order.delivered_at if state == "delivered" else None
        changes = {"status": view["status"], "state": state, "parcels": parcels, "delivered_at": arrived}
    stages = {
        each["reference"]: each["stage"].replace(NOT_SHIPPED, "completed") for each in view.get("returns", ())
    }
    cases = [
        each.model_copy(update={"stage": stages[each.reference]})
        for each in order.cases
        if each.reference in stages
    ]
    refunds = [each for each in order.transactions if each.kind == "refund"][: len(view.get("refunds", ()))]
    payments = [each for each in order.transactions if each.kind == "payment"]
    items = [_seen_item(each) for each in view["items"] for _ in range(each.get("quantity", 1))]
    changes |= {"on_hold": view.get("on_hold", False), "dispute": view.get("dispute")}
    # A shop's status need not say that items were changed, as Shopify's does not.
    if order.state == "items changed" and "state" not in changes and _ids(items) != _ids(order.items):
        changes["state"] = "pending"
    return order.model_copy(
        update=changes | {"cases": cases, "transactions": [*payments, *refunds], "items": items}
    )


def _seen_item(view: Json) -> Item:
    amounts = {
        name: Decimal(re.sub(r"[^\d.]", "", view[name]).strip("."))
        for name in ("price", "list_price", "duties")
        if view.get(name)
    }
    line = {"item_id": view["variant_id"], "line_id": view["item_id"]} if view.get("variant_id") else {}
    return Item.model_validate(_lean(view) | amounts | line)


def _ids(items: Iterable[Item]) -> list[str]:
    return sorted(each.item_id for each in items)


def _item(item: Item) -> Json:
    listed = item.price if item.list_price is None else item.list_price
    fields = item.model_dump(exclude={"category", "tags", "list_price", "duties"}, exclude_defaults=True)
    return fields | {"price": listed, "paid": item.price}


def _parcel(parcel: Parcel, view: Json, people: StandIns) -> Json:
    return {
        "tracking_id": parcel.tracking_numbers,
        **parcel.model_dump(exclude={"tracking_numbers", "events"}),
        "tracking_url": people.fill(view["tracking_url"]) if view.get("tracking_url") else None,
        "events": [
            {"at": each["on"], "description": people.fill(each["description"])}
            for each in reversed(view.get("events", ()))
        ],
    }


def _case(case: Case, catalogue: Mapping[str, Item]) -> Json:
    def no_longer_sold(item_id: str) -> Item:
        price = case.new_items_value / len(case.new_item_ids)
        return Item(item_id=item_id, product_id=item_id, name=f"Item {item_id}", price=price)

    new_items = [_item(catalogue.get(each) or no_longer_sold(each)) for each in case.new_item_ids]
    return case.model_dump(exclude={"reason", "awaits_shipping", "new_item_ids", "new_items_value"}) | {
        "new_items": new_items
    }


def _lean(value: Any) -> Any:
    """A scenario file has no null."""
    if isinstance(value, dict):
        return {name: _lean(each) for name, each in value.items() if each is not None}
    return [_lean(each) for each in value] if isinstance(value, list) else value
