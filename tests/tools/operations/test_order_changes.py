import pytest

from tests.support.counter import order, payment
from tools import ShopRefused

NEW_ADDRESS = "9 Pine St, Bend, OR 97701"
BEFORE_SHIPPING = {
    "cancel_order": {"reason": "no longer needed"},
    "change_order_address": {"address": NEW_ADDRESS},
    "change_order_items": {"item_ids": ["small"], "new_item_ids": ["large"]},
    "change_order_payment": {"payment_method_id": "paypal"},
}
AFTER_DELIVERY = {
    "return_items": {"item_ids": ["blue"]},
    "exchange_items": {"item_ids": ["small"], "new_item_ids": ["large"]},
}
CLAIMS = {name: {"item_ids": ["blue"], "reason": "lost"} for name in ("replace_items", "refund_items")}


@pytest.fixture
def pending(counter):
    counter.has(order("pending"))
    return counter


@pytest.mark.parametrize(
    ("preset", "status", "allowed"),
    [
        ("standard", "pending", [*BEFORE_SHIPPING, "urge_shipment"]),
        ("standard", "pending (item modified)", [*BEFORE_SHIPPING, "urge_shipment"]),
        ("standard", "processed", [*CLAIMS, "urge_shipment"]),
        ("standard", "delivered", [*AFTER_DELIVERY, *CLAIMS]),
        ("standard", "cancelled", []),
        ("strict", "pending", [*BEFORE_SHIPPING, "urge_shipment"]),
        ("strict", "pending (item modified)", ["change_order_address", "urge_shipment"]),
        ("strict", "processed", ["urge_shipment"]),
        ("strict", "delivered", [*AFTER_DELIVERY]),
    ],
)
async def test_an_orders_state_decides_what_can_be_done(counter, preset, status, allowed):
    counter.has(order(status))
    counter.follows(preset=preset)

    for name, arguments in (BEFORE_SHIPPING | AFTER_DELIVERY | CLAIMS | {"urge_shipment": {}}).items():
        if name in allowed:
            await counter.ok(name, **arguments)
        else:
            assert f"(rule states.{name})" in await counter.refused(name, **arguments)


async def test_a_cancellation_credits_a_gift_card_at_once(counter):
    counter.has(order("pending", method="voucher"))

    await counter.does("cancel_order", reason="found it cheaper")

    assert (counter.record()["status"], counter.record()["cancel_reason"]) == (
        "cancelled",
        "found it cheaper",
    )
    assert counter.balance() == 329.99


async def test_the_strict_preset_takes_two_reasons_for_cancelling(pending):
    pending.follows(preset="strict")

    assert "cancellations.reasons" in await pending.refused("cancel_order", reason="found it cheaper")
    assert (
        await pending.ok("cancel_order", reason="Ordered by mistake")
    ).change.reason == "ordered by mistake"


async def test_after_other_changes_a_cancellation_refunds_what_is_still_held(pending):
    await pending.does("change_order_payment", payment_method_id="paypal")
    await pending.does(
        "change_order_items", item_ids=["black"], new_item_ids=["grey"], payment_method_id="voucher"
    )
    await pending.does("cancel_order", reason="changed her mind")

    assert pending.payments() == [
        ("payment", 299.99, "paypal"),
        ("refund", 299.99, "card"),
        ("refund", 50.01, "voucher"),
        ("refund", 249.98, "paypal"),
    ]


async def test_a_cheaper_variant_refunds_its_share_of_what_was_paid(counter):
    counter.has(order("pending", items=["black"], payment_history=[payment(30.0)]))

    await counter.does("change_order_items", item_ids=["black"], new_item_ids=["grey"])

    assert counter.payments() == [("refund", 6, "card")]


async def test_each_changed_item_gets_its_own_price_and_options(pending):
    await pending.does("change_order_items", item_ids=["small", "black"], new_item_ids=["large", "white"])

    items = [(each["options"]["style"], each["price"]) for each in pending.record()["items"]]
    assert items == [("white", 280.5), ("large", 20), ("small", 20), ("blue", 9.99)]
    assert pending.payments() == [("payment", 30.5, "card")]


async def test_a_change_that_changes_nothing_says_so(pending):
    same_address = await pending.ok("change_order_address", address="4 elm row, salem, or 97301")

    assert "already" in same_address.details[-1].value
    assert "already" in await pending.refused("change_order_payment", payment_method_id="card")
    assert "already" in await pending.refused("change_order_items", item_ids=["blue"], new_item_ids=["blue"])


async def test_a_gift_card_pays_only_in_full_and_only_where_accepted(counter):
    counter.has(order("pending", items=["small"]), order("pending", order_id="#B1002"))
    to_voucher = {"payment_method_id": "voucher"}
    assert "gift_card_cover" in await counter.refused("change_order_payment", order_id="#B1002", **to_voucher)

    counter.follows(payments={"gift_card_cover": "not accepted"})
    assert "cannot pay" in await counter.refused("change_order_payment", **to_voucher)

    counter.follows()
    await counter.does("change_order_payment", **to_voucher)
    assert counter.balance() == 10


async def test_an_address_change_counts_the_orders_value_and_keeps_the_address_out_of_its_title(pending):
    proposal = await pending.ok("change_order_address", address=NEW_ADDRESS)
    receipt = await pending.approve(proposal)

    assert (str(proposal.amount), proposal.changes_address) == ("$299.99", True)
    assert "Pine" not in proposal.title + proposal.money + proposal.rule + receipt.summary
    assert pending.record()["address"]["city"] == "Bend"


async def test_a_customers_new_address_finds_them_and_leaves_their_orders_alone(pending):
    await pending.does("change_customer_address", customer="ada_1@example.com", address=NEW_ADDRESS)

    assert (await pending.ok("find_customer", name="Ada", postcode="97701")).address == f"{NEW_ADDRESS}, USA"
    assert pending.record()["address"]["city"] == "Salem"


async def test_the_shop_itself_refuses_to_cancel_an_order_that_shipped_meanwhile(pending):
    proposal = await pending.ok("cancel_order", reason="too slow")
    pending.has(order("processed"))

    with pytest.raises(ShopRefused, match="which is processed"):
        await pending.approve(proposal)
