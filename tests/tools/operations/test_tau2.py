from typing import get_args

import pytest
from pydantic import BaseModel

from tests.support import tau2
from tests.support.counter import Counter
from tools import TOOLS, Failed, Ok, Personal
from tools.values.address import parse_address


@pytest.fixture(scope="module")
def shop():
    return tau2.load_shop()


def test_export_equals_what_was_imported(counter, shop):
    imported = counter.shop.import_data(shop)

    assert counter.shop.export_data() == shop
    assert imported.unknown_fields == ()


@pytest.mark.parametrize("preset", ["standard", "strict"])
async def test_the_gold_calls_of_every_task_leave_the_expected_shop(tmp_path, shop, preset):
    counter = Counter(tmp_path)
    counter.follows(preset=preset)
    tasks = tau2.load_tasks()
    refused = []
    for task_id, golds in tasks.items():
        before = tau2.shop_for(shop, golds)
        counter.shop.import_data(before, replace=True)
        for name, arguments in map(tau2.our_call, golds):
            result = await counter.run(name, **arguments)
            if isinstance(result, Failed):
                refused.append((task_id, name))
            elif TOOLS[name].effect == "write":
                await counter.approve(result.value)

        expected, writes = tau2.expected_shop(before, golds)
        assert tau2.outcome(counter.shop.export_data()) == expected, f"task {task_id}"
        assert len(counter.shop.receipts()) == writes

    assert len(tasks) == 74
    assert refused == [("105", "exchange_items")]


async def test_a_change_of_payment_leaves_the_expected_shop(counter, shop):
    """No training task has one, so it is tried on the orders of the first customers who could ask."""
    golds = [
        {"name": "modify_pending_order_payment", "arguments": {"order_id": key, "payment_method_id": method}}
        for key, order in list(shop["orders"].items())[:200]
        for method in list(shop["users"][order["user_id"]]["payment_methods"])[-1:]
        if order["status"] == "pending" and method != order["payment_history"][0]["payment_method_id"]
    ]
    before = tau2.shop_for(shop, golds)
    counter.shop.import_data(before)
    for name, arguments in map(tau2.our_call, golds):
        if isinstance(result := await counter.run(name, **arguments), Ok):
            await counter.approve(result.value)

    expected, writes = tau2.expected_shop(before, golds)
    assert 0 < writes < len(golds)
    assert counter.shop.export_data() == expected


@pytest.mark.parametrize(
    "shape",
    [
        "{address1}, {address2}, {city}, {state}, {zip}, {country}",
        "{address1}\n{address2}\n{city}, {state} {zip}",
        "{address1} {address2} {city} {state} {zip}",
    ],
)
def test_every_customers_address_is_read_into_its_fields(shop, shape):
    for user in shop["users"].values():
        assert parse_address(shape.format(**user["address"])).model_dump() == user["address"]


def unmarked_text(value):
    """Every string in a view that its type does not mark as personal."""
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            marks = [
                *field.metadata,
                *(mark for part in get_args(field.annotation) for mark in get_args(part)),
            ]
            if not any(isinstance(mark, Personal) for mark in marks):
                yield from unmarked_text(getattr(value, name))
    elif isinstance(value, tuple):
        for part in value:
            yield from unmarked_text(part)
    else:
        yield str(value)


async def test_no_plain_field_of_a_view_holds_personal_data(counter, shop):
    counter.shop.import_data(shop)
    for user in list(shop["users"].values())[:60]:
        views = [await counter.ok("find_customer", name=user["name"]["last_name"])]
        views.append(await counter.ok("get_customer", customer=user["user_id"]))
        for order_id in user["orders"]:
            views += [await counter.ok(name, order_id=order_id) for name in ("get_order", "track_shipment")]

        plain = "\n".join(unmarked_text(tuple(views)))
        personal = [user["user_id"], user["email"], user["address"]["address1"], user["address"]["city"]]
        assert not [value for value in [*personal, " ".join(user["name"].values())] if value in plain]
        assert all(order_id in plain for order_id in user["orders"])
