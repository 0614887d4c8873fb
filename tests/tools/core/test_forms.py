from tests.support.counter import order
from tools import edited_arguments


async def edit(counter, name, arguments, values):
    proposal = await counter.ok(name, **arguments)
    assert await counter.ok(name, **edited_arguments(proposal, arguments, {})) == proposal
    return await counter.ok(name, **edited_arguments(proposal, arguments, values))


async def test_an_edited_return_is_priced_again(counter):
    arguments = {"item_ids": ["black"], "reason": "too tight"}
    items = (await counter.ok("return_items", **arguments)).form[0]
    shirts = [option.value for option in items.options if option.label.startswith("Shirt")]
    assert len(set(shirts)) == 2

    values = {"item_ids": shirts, "reason": [], "payment_method_id": ["voucher"]}
    edited = await edit(counter, "return_items", arguments, values)

    assert (edited.change.item_ids, edited.change.reason) == (("small", "small"), None)
    assert "$40.00 to gift card" in edited.money


async def test_an_edited_exchange_can_pick_another_variant_or_leave_an_item_out(counter):
    arguments = {"item_ids": ["black", "small"], "new_item_ids": ["white", "large"]}

    edited = await edit(counter, "exchange_items", arguments, {"swap.black": ["grey"], "swap.small": ["-"]})

    assert (edited.change.item_ids, edited.change.new_item_ids) == (("black",), ("grey",))
    assert edited.money.startswith("Refunds the difference of $50.01")


async def test_edited_address_fields_stay_in_their_fields(counter):
    counter.has(order("pending"))
    values = {"address.address1": ["9 Pine St, rear: Unit 2"], "address.address2": ["c/o Reno, NV"]}

    edited = await edit(counter, "change_order_address", {"address": "9 Pine St, Bend, OR 97701"}, values)

    assert list(edited.change.address.model_dump().values()) == [
        *("9 Pine St, rear: Unit 2", "c/o Reno, NV", "Bend", "OR", "97701", "USA")
    ]
