import ast
import re
from collections import defaultdict

import pytest

from bot.cards.news import WORTH_TELLING
from bot.handlers.home import rule_inputs
from bot.locale import CHINESE, speaking, worded
from bot.slack.views.buttons import OPERATIONS
from bot.slack.views.help import USAGE
from bot.slack.views.outcome import UNPAID_REFUNDS
from tests.support.data import ROOT


def fixed_texts():
    """Each literal that the code passes to `say`, or refuses a command or a click with."""
    for path in (ROOT / "bot").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_said = isinstance(call, ast.Call) and getattr(call.func, "id", "") in (
                "say",
                "NoAnswer",
                "Denied",
            )
            if is_said and call.args and isinstance(call.args[0], ast.Constant):
                yield call.args[0].value
    for table in (OPERATIONS, USAGE, WORTH_TELLING, UNPAID_REFUNDS, rule_inputs.LABELS, rule_inputs.HINTS):
        yield from table.values()


def test_every_fixed_text_has_its_chinese():
    assert sorted({each for each in fixed_texts() if each not in CHINESE}) == []


def test_a_translation_has_the_slots_of_its_english():
    def slots(text):
        return set(re.findall(r"\{(\w+)\}", text))

    assert [english for english, chinese in CHINESE.items() if slots(english) != slots(chinese)] == []


def test_no_phrase_has_two_translations():
    translations = defaultdict(set)
    for area in CATALOGUES.values():
        for english, chinese in area.items():
            translations[english].add(chinese)
    assert {english: each for english, each in translations.items() if len(each) > 1} == {}


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("There is no order #W1.", "没有找到订单 #W1。"),
        (
            "Refunds $20.00 to PayPal and $1,005.00 to gift card now.",
            "立即退款：$20.00 退至 PayPal、$1,005.00 退至 礼品卡。",
        ),
        ("$14.00 to Visa ending 4242", "$14.00 退至 Visa（尾号 4242）"),
        ("No money moves. Something unforeseen.", "不涉及款项变动。Something unforeseen."),
        ("wants to give it to her son", "wants to give it to her son"),
        ("Birthday card", "Birthday card"),
    ],
)
def test_finished_sentences_are_retold_and_other_words_are_left_alone(english, chinese):
    assert worded(english) == english
    with speaking(CHINESE):
        assert worded(english) == chinese


@pytest.mark.parametrize(
    ("text", "chinese"),
    [("查一下 #W2378156 的物流", True), ("where is 王伟's order?", False), ("注文はどこですか", False)],
)
def test_the_language_of_a_question(text, chinese):
    assert asks_in_chinese(text) is chinese
