"""Taxed, discounted and partly refunded orders: on cards, before the model, and in the check on replies."""

import json
from dataclasses import replace
from decimal import Decimal
from unittest.mock import AsyncMock, Mock

import pytest

from bot.guided.draft import _news
from bot.guided.wording import order_text, shipment_text
from bot.locale import CHINESE, ENGLISH, speaking
from bot.memory.records import Note
from bot.slack.views.customer_card import customer_card
from bot.slack.views.order_card import order_card, parcels_card
from tests.evidence.evidence_scenes import NOW, card_outcome, set_up
from tools import Ok, Rules
from tools.lookups.describe import customer_view, order_view, shipment_view
from tools.model.orders import Case, Customer, Item, Order, Parcel, PaymentMethod, Transaction, Transfer
from tools.values.postal import Address

ID = "#2001-2"
VISA = PaymentMethod(id="visa", source="credit_card", brand="visa", last_four="4242")
ADA = Customer(id="ada", name="Ada Quill", email="ada@example.com", payment_methods=(VISA,))
LAMP = Item(item_id="lamp", product_id="p1", name="Lamp", price="102.60", list_price="110", line_id="l1")
GUIDE = Item(item_id="guide", product_id="p2", name="Guide", price=0, ships=False)
PAYMENT = Transaction(kind="payment", payment_method_id="visa", amount="109.60")
PARCEL = Parcel(tracking_numbers=("1Z999",), item_ids=("lamp",), status="delivered")
ORDER = Order(
    id=ID,
    customer=ADA,
    status="delivered",
    state="delivered",
    currency="USD",
    address=Address(address1="4 Elm Row", city="Salem", country="USA"),
    items=(LAMP,),
    transactions=(PAYMENT,),
    parcels=(PARCEL,),
    stated_total="109.60",
    discount=15,
    discount_codes=("SPRING15",),
    tax="7.60",
    shipping=7,
)
REPLACED = Case(
    reference="REP-1", kind="replacement", stage="completed", item_ids=("lamp",), awaits_shipping=True
)


def order_with(**fields):
    return ORDER.model_copy(update=fields)


def returned(status, kind="return"):
    """As Shopify has it: still delivered, with a total of what was kept."""
    money = {"payment_method_id": "visa", "amount": "102.60"}
    case = Case(
        reference="RET-1", kind=kind, stage="completed", item_ids=("lamp",), refunds=(Transfer(**money),)
    )
    refund = Transaction(kind="refund", status=status, by_card=True, at=NOW, **money)
    return order_with(cases=(case,), transactions=(PAYMENT, refund), stated_total=Decimal(7))


def text_of(card):
    return json.dumps(card.blocks, ensure_ascii=False)


def card_of(order):
    return text_of(order_card(order_view(order, Rules()), order))


async def after_reading(order, tmp_path, *cards):
    scene = await set_up("hello", tmp_path)
    scene.seen += [Note(text="It was approved.", executed=True, card=card) for card in cards]
    scene.says(f"check {ID}")
    await scene.gets("track_shipment", {"order_id": ID}, Ok(shipment_view(order)))
    await scene.gets("get_order", {"order_id": ID}, Ok(order_view(order, Rules())))
    return scene


def test_the_card_shows_what_was_paid_and_what_stands_in_the_way():
    card = card_of(order_with(on_hold=True, dispute="open", tags=("vip", "<!channel>")))
    for shown in (
        "Lamp, $102.60 · list price $110.00",
        "tax of $7.60",
        "shipping of $7.00",
        "discount of $15.00",
    ):
        assert shown in card
    for shown in ("SPRING15", "On hold", "Payment disputed", "vip, &lt;!channel&gt;"):
        assert shown in card


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ("settled", "settled"),
        ("sent", "sent, not yet"),
        ("failed", ":warning: failed"),
        ("manual", ":warning: manual"),
    ],
)
def test_a_refund_is_called_paid_only_once_it_is_settled(status, words):
    order = returned(status)
    view, is_paid = order_view(order, Rules()), status == "settled"
    assert f"$102.60 → Visa ending 4242 · {words}" in card_of(order)
    assert "made by a card here" in card_of(order)
    assert bool(view.refunds[0].paid_on) == is_paid
    assert ("4242, paid" in order_text(view)) == is_paid
    assert ("We have refunded" in " ".join(_news(view, []))) == is_paid


@pytest.mark.parametrize(
    ("status", "money"),
    [
        ("settled", "paid $109.60, refunded $102.60"),
        ("manual", "paid $109.60, refund of $102.60 not yet settled"),
        ("failed", "paid $109.60\\n"),
    ],
)
def test_a_customers_returned_order_says_what_was_paid_and_what_went_back(status, money):
    orders = [returned(status)]
    assert f"Returned · {money}" in text_of(customer_card(customer_view(ADA, orders, "USD"), orders, []))


def test_a_replacement_is_not_shipped_until_it_leaves():
    order = order_with(cases=(REPLACED,))
    assert "replacement of Lamp, not shipped" in card_of(order)
    assert "*Not shipped*\\nLamp" in text_of(parcels_card(order))
    assert shipment_view(ORDER).not_shipped == ()


def test_a_download_never_waits_for_a_parcel():
    order = order_with(state="pending", status="pending", parcels=(), items=(LAMP, GUIDE))
    assert shipment_view(order).not_shipped == ("Lamp",)
    only = order.model_copy(update={"items": (GUIDE,)})
    assert "Not shipped" not in text_of(parcels_card(only))
    assert "no parcel yet" not in shipment_text(shipment_view(only))


@pytest.mark.parametrize(
    ("url", "is_linked"),
    [
        ("https://carrier.example/t?n=1Z999", True),
        ("javascript:alert(1)", False),
        ("https://a.example|><!here>", False),
    ],
)
def test_only_a_web_address_becomes_the_tracking_link(url, is_linked):
    card = text_of(parcels_card(order_with(parcels=(PARCEL.model_copy(update={"tracking_url": url}),))))
    assert (url in card, "Tracking page" in card) == (is_linked, is_linked)


def test_a_free_unit_has_an_id_of_its_own():
    free = LAMP.model_copy(update={"line_id": "l2", "price": Decimal(0)})
    back = Case(reference="RET-1", kind="return", stage="requested", item_ids=("lamp",), line_ids=("l2",))
    view = order_view(order_with(items=(LAMP, free), cases=(back,)), Rules())
    assert [(each.item_id, each.variant_id, each.price) for each in view.items] == [
        ("l1", "lamp", "$102.60"),
        ("l2", "lamp", "$0.00"),
    ]
    assert view.returns[0].item_ids == ("l2",)


async def test_the_model_reads_no_empty_field_and_no_email_in_a_tag(tmp_path):
    scene = await after_reading(order_with(tags=("from ada@example.com",)), tmp_path)
    order = scene.last_result["result"]
    assert order["tags"] == [f"from {order['email']}"] != ["from ada@example.com"]
    assert not {"on_hold", "dispute", "paid", "refunds"} & set(order)
    assert set(order["items"][0]) == {"item_id", "product_id", "name", "price", "list_price"}


async def test_true_statements_pass_and_others_do_not(tmp_path):
    scene = await after_reading(order_with(on_hold=True), tmp_path)
    true = [
        "The lamp lists at $110.00, and she paid $102.60 for it.",
        "Tax on the lamp was $7.60 and shipping was $7.00.",
        "$7.60 was paid in tax.",
        "A discount of $15.00 was applied with the code SPRING15.",
        f"The order total is $109.60. {ID} is on hold.",
    ]
    false = [
        "The lamp lists at $120.00.",
        "Tax was $8.25.",
        "#2001 was delivered.",
    ]
    assert [(reply, why) for reply in true if (why := scene.objection(reply))] == []
    assert [reply for reply in false if not scene.objection(reply)] == []


async def test_the_line_tells_of_a_hold_and_of_a_refund_that_failed(tmp_path):
    order = returned("failed").model_copy(update={"on_hold": True})
    scene = await after_reading(order, tmp_path)
    scene.context = replace(
        scene.context, shop=Mock(abilities=scene.shop.abilities, get_order=AsyncMock(return_value=order))
    )
    line = await scene.line_under(f"{ID} is not on hold. I applied a discount, and a label has been sent.")
    for fact in ("on hold", "refund of $102.60 failed", "Nothing was changed or sent to the customer"):
        assert fact in line


@pytest.mark.parametrize("kind", ["return", "refund"])
@pytest.mark.parametrize("status", ["settled", "sent", "failed", "manual"])
async def test_only_a_settled_refund_is_evidence_of_one(tmp_path, status, kind):
    scene = await after_reading(returned(status, kind), tmp_path, card_outcome("refund_items", ID))
    for reply in ("She has been refunded $102.60.", "The lamp was refunded.", "已退款 $102.60。"):
        assert (scene.objection(reply) is None) == (status == "settled"), reply
    assert (scene.objection("The refund is on its way.") is None) == (status in ("settled", "sent"))
    if status == "failed":
        assert scene.objection("The refund of $102.60 failed, so she has not been refunded.") is None


@pytest.mark.parametrize(
    ("outcomes", "is_refunded", "is_sent"),
    [
        (["settled"], True, True),
        (["manual"], False, False),
        (["sent"], False, True),
        (["sent", "failed"], False, False),
        (["sent", "settled"], True, True),
    ],
)
async def test_a_cards_outcome_is_evidence_of_no_more_than_it_says(tmp_path, outcomes, is_refunded, is_sent):
    scene = await set_up("hello", tmp_path)
    scene.seen += [
        Note(text="", executed=True, card=card_outcome("cancel_order", ID, refund=each)) for each in outcomes
    ]
    scene.says("did she get her money?")
    assert (scene.objection("She has been refunded.") is None) == is_refunded
    assert (scene.objection("The refund was sent.") is None) == is_sent


async def test_a_replacement_that_waits_is_not_said_to_have_left(tmp_path):
    scene = await after_reading(order_with(cases=(REPLACED,)), tmp_path)
    assert scene.objection("The replacement has shipped.")
    assert scene.objection("A replacement was arranged, and the replacement has not shipped yet.") is None


@pytest.mark.parametrize("chinese", [False, True])
async def test_the_guided_drivers_answers_pass(tmp_path, chinese):
    orders = [returned(status) for status in ("settled", "sent", "failed", "manual")]
    orders += [order_with(cases=(REPLACED,), items=(LAMP, GUIDE), on_hold=True)]
    orders += [order_with(cases=(REPLACED,), parcels=())]
    orders += [order_with(dispute=each) for each in ("open", "lost", "won")]
    stopped = []
    for order in orders:
        scene = await after_reading(order, tmp_path)
        view = type(order_view(order, Rules())).model_validate(scene.last_result["result"])
        with speaking(CHINESE if chinese else ENGLISH):
            replies = [order_text(view), shipment_text(shipment_view(order))]
        stopped += [(reply, why) for reply in replies if (why := scene.objection(reply))]
    assert stopped == []
