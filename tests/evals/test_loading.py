from pathlib import Path

import pytest

from bot.evals.loading import load_scenarios
from bot.runtime.errors import SetupError
from tests.evals.ideal import SAMPLE


def load(text, tags=(), encoding="utf-8"):
    Path("mine.yaml").write_text(text, encoding)
    return load_scenarios([Path("mine.yaml")], SAMPLE, tags)


def with_turn(turn):
    return f"scenarios:\n- name: late\n  turns:\n  - say: hello\n  - {turn}\n"


@pytest.mark.parametrize(
    ("turn", "error"),
    [
        ("{say: hi, expect: {sais: x}}", "turns.2.expect.sais is wrong: there is no such key"),
        (
            "{say: hi, expect: {calls: {tool: get_ordr}}}",
            "turns.2.expect.calls.tool is wrong: there is no tool",
        ),
        (
            "{say: hi, expect: {cards: {tool: get_order}}}",
            "turns.2.expect.cards is wrong: get_order makes no",
        ),
        ("{say: hi, expect: {calls: {tool: get_order, with: {id: x}}}}", "get_order has no argument id"),
        ("{say: hi, expect: {question: maybe}}", "turns.2.expect.question is wrong"),
        ("{say: hi, click: approve}", "turns.2 is wrong: give exactly one of"),
        ("{say: hi, by: boss}", "turns.2.by is wrong: it should be 'agent'"),
        ("{click: approve, thread: other}", "turn 2 clicks in thread other"),
        ("say: note: it is late", None),
        ("change_orders: {A1: {}}", "turns.2.change_orders.A1 is wrong: 'A1' is not an order id"),
        (
            "change_orders: {A7777: {status: pending}}",
            "turns.2.change_orders is wrong: the sample shop has no",
        ),
        ("change_orders: {A1004256: {status: gone}}", "turns.2.change_orders is wrong"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_place(turn, error):
    with pytest.raises(SetupError) as raised:
        load(with_turn(turn))
    message = str(raised.value)
    assert "\n" not in message
    assert message.startswith("mine.yaml: scenario late: " if error else "mine.yaml, line 5: ")
    assert (error or "") in message


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (with_turn("say: where is #A1004256"), "line 5: # starts a comment here"),
        (with_turn("say: #A1004256"), "line 5: # starts a comment here"),
        (with_turn("{say: a, say: b}"), "line 5: say is given twice"),
        (with_turn("say: a") + "- {name: late, turns: [{say: b}]}", "scenario late: name is taken"),
        (with_turn("say: a") + "- turns: [{say: b}]", "scenario 2: name is wrong: it is missing"),
        (with_turn("say: a").replace("  turns", "\tturns"), "line 3: YAML takes no tabs"),
        ("", "scenarios is missing or empty"),
    ],
)
def test_what_yaml_would_pass_over_in_silence_is_an_error(text, error):
    with pytest.raises(SetupError, match=error):
        load(text)


def test_values_stay_as_typed_in_a_file_from_windows():
    text = with_turn("{say: no, expect: {says: [05401, 84.50], question: yes}}  # a comment")
    (scenario,) = load(text.replace("\n", "\r\n"), encoding="utf-8-sig")
    turn = scenario.turns[1]
    assert (turn.say, turn.expect.says, turn.expect.question) == (("no",), (("05401",), ("84.50",)), True)


def test_tags_and_names_select():
    text = "tags: mine\n" + with_turn("say: a") + "- {name: other, tags: [rare], turns: [{say: b}]}"
    assert [each.name for each in load(text, ["rare"])] == ["other"]
    assert [each.name for each in load(text, ["late"])] == ["late"]
    assert len(load(text, ["mine"])) == 2
    with pytest.raises(SetupError, match="rar is no tag or scenario; the tags are: mine, rare"):
        load(text, ["rar"])
