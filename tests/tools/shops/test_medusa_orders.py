"""One order as Medusa 2.21.2 gave it, less the fields that are not read.

Four parkas in M arrived, one in L did not; 15% off, 8% tax. Then one M each was replaced, exchanged for an S,
put on a return, and refunded as lost.
"""

import json
from decimal import Decimal
from pathlib import Path

import httpx
import pytest

from tools import ChangeOrderAddress, RefundItems, ReturnItems, ShopNeedsFix, ShopRefused
from tools.rules.ledger import free_items
from tools.shops.medusa import MedusaSettings, MedusaShop, connect


@pytest.fixture
def recorded():
    return json.loads((Path(__file__).with_name("recorded") / "medusa-order.json").read_text())


@pytest.fixture
def shop(recorded):
    def answer(request):
        assert request.method == "GET"
        collection = request.url.path.rpartition("/")[2]
        return httpx.Response(
            200, json={collection: recorded[collection], "count": len(recorded[collection])}
        )

    return MedusaShop(
        MedusaSettings(url="https://api.example.com", api_key="sk_1"), httpx.MockTransport(answer)
    )


async def test_cases_and_what_they_leave_of_the_order(shop):
    order = await shop.get_order("#89")
    assert (order.state, order.customer.name) == ("partly delivered", "Ingrid Okafor")
    assert [
        (case.kind, case.is_open, [str(each.amount) for each in case.refunds]) for case in order.cases
    ] == [
        ("replacement", False, []),
        ("exchange", False, ["123.01"]),
        ("return", True, ["305.69"]),
        ("refund", False, ["305.69"]),
    ]
    left = {item.options["Size"]: str(item.price) for item in free_items(order)}
    assert left == {"M": "305.69", "L": "414.02", "S": "182.68"} and len(free_items(order)) == 3


@pytest.mark.parametrize(("year", "left"), [(2000, "305.69"), (2999, "205.69")])
async def test_a_refund_by_hand_counts_against_a_return_that_was_open_by_then(shop, recorded, year, left):
    (payment,) = recorded["orders"][0]["payment_collections"][0]["payments"]
    payment["refunds"].append({"id": "ref_1", "amount": 100, "created_at": f"{year}-01-01T00:00:00Z"})
    assert (await shop.get_order("#89")).cases[2].refunds[0].amount == Decimal(left)


async def test_an_action_is_found_by_its_id_and_not_sent_again(shop, recorded):
    case = (await shop.get_order("#89")).cases[2]
    change = ReturnItems(order_id="#89", item_ids=case.item_ids, refunds=case.refunds)
    (opened,) = (each for each in recorded["orders"][0]["returns"] if "exchange_id" not in each)
    assert (await shop.apply(opened["metadata"]["countersign_action"], change)).reference == "RET-44"
    assert await shop.find_receipt("another action", change) is None


async def test_a_shipped_order_keeps_its_address_though_medusa_would_take_a_new_one(shop, recorded):
    new = {
        each["item_id"]
        for case in recorded["exchanges"] + recorded["claims"]
        for each in case.get("additional_items", [])
    }
    for line in recorded["orders"][0]["items"]:
        if line["id"] in new:
            line["detail"] = {"shipped_quantity": line["quantity"]} | line.get("detail", {})
    order = await shop.get_order("#89")
    with pytest.raises(ShopRefused, match="partly delivered"):
        await shop.apply("action", ChangeOrderAddress(order_id=order.id, address=order.address))


async def test_new_goods_that_have_not_left_are_told_apart(shop):
    order = await shop.get_order("#89")
    assert [case.awaits_shipping for case in order.cases] == [True, True, False, False]


async def test_a_refund_to_a_manual_payment_is_only_recorded(shop):
    order = await shop.get_order("#89")
    assert [(row.status, row.by_card) for row in order.transactions[1:]] == [("manual", True)] * 2
    claim = order.cases[3]
    change = RefundItems(order_id="#89", item_ids=claim.item_ids, refunds=claim.refunds, reason="lost")
    receipt = await shop.find_receipt("1ca7cce32aa3293b28d1bfd9a6437971", change)
    assert (receipt.refund, receipt.unfinished) == ("manual", True)
    assert "$305.69 is recorded; pay by hand" in receipt.summary and "refunded" not in receipt.summary


async def test_of_two_lines_of_one_variant_the_one_that_is_named_is_priced(shop, recorded):
    lines = recorded["orders"][0]["items"]
    paid = next(line for line in lines if line["quantity"] == 4)
    sent = {"fulfilled_quantity": 1, "shipped_quantity": 1}
    lines.append(paid | {"id": "free", "quantity": 1, "total": 0, "fulfilled_total": 0, "detail": sent})
    order = await shop.get_order("#89")
    assert await shop.quote_refund(order, ["free"]) == 0
    assert await shop.quote_refund(order, [paid["id"]]) == Decimal("305.69")


async def test_a_gift_card_is_marked(shop, recorded):
    recorded["orders"][0]["items"][1]["is_giftcard"] = True
    assert [item.options["Size"] for item in (await shop.get_order("#89")).items if item.gift_card] == ["L"]


async def test_an_imported_id_needs_no_prefix(shop, recorded):
    recorded["products"] = [{"id": "9007199254740993123-a", "title": "Cap"}]
    assert (await shop.get_product("9007199254740993123-a")).name == "Cap"


def test_days_count_in_the_shops_time_zone(monkeypatch):
    monkeypatch.setenv("MEDUSA_URL", "https://api.example.com")
    monkeypatch.setenv("MEDUSA_API_KEY", "sk_1")
    monkeypatch.setenv("MEDUSA_TIME_ZONE", "America/Los_Angeles")
    assert connect().abilities.time_zone == "America/Los_Angeles"
    monkeypatch.setenv("MEDUSA_TIME_ZONE", "Los Angeles")
    with pytest.raises(ShopNeedsFix, match="MEDUSA_TIME_ZONE is wrong"):
        connect()
