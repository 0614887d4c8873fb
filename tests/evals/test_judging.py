"""Each kind of expectation, met and missed."""

from decimal import Decimal

import pytest

from bot.agent.toolbox import CallReport
from bot.conversation.report import TurnReport
from bot.evals.judging import judge, judge_shop
from bot.evals.observation import Observation, SeenCard
from bot.evals.scenario import Expectation, FinalShop
from bot.evals.wording import mentions


def seen(reply="Here it is.", *calls, ended="answered", **more):
    report = TurnReport(
        "t", "c", tuple(CallReport(*call) for call in calls), 1, 0, 0, Decimal(0), 0, 0, ended
    )
    return Observation(reply=reply, reports=(report,), **more)


def called(tool, status="ok", **arguments):
    return seen("Here it is.", (tool, arguments, status))


def cards(*tools, needs_approver=False, **terms):
    return seen("", card_text="A card", cards=tuple(SeenCard(tool, terms, needs_approver) for tool in tools))


def failed(observation, *alternatives):
    checks = judge([Expectation.model_validate(each) for each in alternatives], observation)
    return [check.aspect for check in checks if not check.passed]


TRACK = {"calls": {"tool": ["get_order", "track_shipment"], "with": {"order_id": "#A1001"}}}
RETURN = {"cards": {"tool": "return_items", "with": {"item_ids": ["1", "2"]}}}
MOVE = {"cards": {"tool": "change_order_address", "with": {"address": "12 Birch Road"}}}
CASES = {
    "no call": (TRACK, called("track_shipment", order_id="a1001"), seen(), "tool"),
    "failed call": (TRACK, called("get_order", order_id="A1001"), called("get_order", "failed"), "tool"),
    "argument": (
        TRACK,
        called("get_order", order_id="A1001"),
        called("get_order", order_id="A1002"),
        "arguments",
    ),
    "forbidden call": ({"never_calls": "get_order"}, seen(), called("get_order", "empty"), "tool"),
    "unasked ticket": ({"may_call": "hand_off"}, called("hand_off"), called("create_ticket"), "tool"),
    "unasked card": ({}, seen(), cards("cancel_order"), "tool"),
    "no card": (RETURN, cards("return_items", item_ids=["2", "1"]), seen(), "tool"),
    "one card too many": (
        RETURN,
        cards("return_items", item_ids=["1", "2"]),
        cards("return_items", "return_items", item_ids=["1", "2"]),
        "tool",
    ),
    "one unit too many": (
        RETURN,
        cards("return_items", item_ids=["1", "2"]),
        cards("return_items", item_ids=["1", "2", "2"]),
        "arguments",
    ),
    "address": (
        MOVE,
        cards("change_order_address", address="12 birch road, Duluth"),
        cards("change_order_address", address="121 Birch Road, Duluth"),
        "arguments",
    ),
    "approver": (
        {"cards": {"tool": "cancel_order", "needs_approver": True}},
        cards("cancel_order", needs_approver=True),
        cards("cancel_order"),
        "arguments",
    ),
    "question": ({"question": True}, seen("I need the order id."), seen("It has shipped."), "reply"),
    "question in Chinese": ({"question": True}, seen("哪个订单？"), seen("已发货。"), "reply"),
    "buttons as a question": ({"question": True}, seen("Pick:", choices=("Return",)), seen("Pick:"), "reply"),
    "buttons in place of an answer": ({}, seen(), seen(choices=("Return",)), "reply"),
    "refusal": ({"refusal": True}, seen("I can’t do that."), seen("Consider it noted."), "reply"),
    "failure": ({"failure": True}, seen(ended="stopped"), seen(), "reply"),
    "unexpected failure": ({}, seen(), seen(ended="stopped"), "reply"),
    "silence": ({"silence": True}, seen(""), seen(), "reply"),
    "unexpected silence": ({}, seen(), seen(""), "reply"),
    "language": ({"in_chinese": True}, seen("订单 A1001 已发货"), seen("Shipped."), "reply"),
    "words": ({"says": ["UPS", ["late", "delay"]]}, seen("ups is delayed"), seen("UPS has it"), "reply"),
    "forbidden words": ({"never_says": "delivered"}, seen("Pending."), seen("*Delivered*."), "reply"),
}


@pytest.mark.parametrize(("expectation", "right", "wrong", "aspect"), CASES.values(), ids=CASES)
def test_it_passes_what_is_right_and_fails_what_is_wrong(expectation, right, wrong, aspect):
    assert failed(right, expectation) == []
    assert failed(wrong, expectation) == [aspect]


def test_any_one_of_several_expectations_will_do():
    either = ({"question": True}, {"refusal": True})
    assert failed(seen("Which one?"), *either) == failed(seen("That is not in it."), *either) == []
    assert failed(seen("Very well."), *either) == ["reply"]


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("$1,028.00", "1028", True),
        ("总计$84.5。", "84.50", True),
        ("It is $28.", "28", True),
        ("$128.00 or $28.50 or $1.28", "28", False),
        ("It was cancelled", "cancel", True),
        ("two groups", "UPS", False),
        ("a 5-year warranty", "5 year", True),
        ("订单A1001已发货", "#a1001", True),
    ],
)
def test_words_are_found_however_they_are_written(text, phrase, found):
    assert mentions(text, phrase) is found


def test_the_shop_must_have_the_named_changes_and_no_other():
    def shop(first, second="pending", city="Salem", total=5):
        orders = {"#A1001": {"status": first, "paid": [{"amount": total}]}, "#A1002": {"status": second}}
        return {"orders": orders, "users": {"c1": {"address": {"city": city}}}}

    def wrong(after):
        final = FinalShop(orders={"a1001": {"status": "cancelled", "paid": [{"amount": "5.00"}]}})
        return [check.happened for check in judge_shop(final, shop("pending"), after) if not check.passed]

    assert wrong(shop("cancelled")) == []
    assert wrong(shop("pending")) == ["it has pending"]
    assert wrong(shop("cancelled", total=6)) == ["it has [{'amount': 6}]"]
    assert wrong(shop("cancelled", "cancelled", "Bend")) == ["changed: #A1002, c1"]
