"""What the bot writes shows in Slack as it was meant."""

import pytest

from bot.slack.views.blocks import fields, notice
from bot.slack.views.markdown import from_markdown


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("~~old~~ __new__ *soon* ***now***", "~old~ *new* _soon_ _*now*_"),
        ("# Order **1**\n\n- a\n  - b\n\n3. c\n4. d", "*Order 1*\n\n• a\n  • b\n\n3. c\n4. d"),
        ("`**x**`\n```py\n# a <b>\n```", "`**x**`\n```\n# a &lt;b&gt;\n```"),
        ("[pay](https://a.example/x_(1)) <!here>", "pay (https://a.example/x_(1)) &lt;!here&gt;"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a | b\n1 | 2"),
        ("#W12 is 20*30*5, a_b_c@x.example\n[1]: note", "#W12 is 20*30*5, a_b_c@x.example\n[1]: note"),
        ("订单**已发货**了", "订单 *已发货* 了"),
        ("**已发货。**请~~稍~~等", "*已发货。* 请 ~稍~ 等"),
    ],
)
def test_markdown_becomes_mrkdwn(markdown, mrkdwn):
    assert from_markdown(markdown) == mrkdwn


def test_our_own_bold_has_room_in_chinese():
    assert notice("*破例*：是").blocks[0]["text"]["text"] == "*破例* ：是"


def test_no_section_folds():
    assert all(each["expand"] for each in [*notice("line\n" * 900).blocks, *fields(["a", "b"])])


@pytest.mark.parametrize("character", ["a", "é", "货", "😀"])
def test_the_notification_fits_an_update_and_the_blocks_hold_it_all(character):
    message = notice(character * 3500)
    assert 3000 <= len(message.text.encode()) <= 4000
    assert "".join(each["text"]["text"] for each in message.blocks) == character * 3500
