import re

from tests.support.office import AGENT, LEAD, SUPPORT, Thread
from tests.support.small_shop import DELIVERED, HEADPHONES, MUG, PENDING, SHIPPED


def english_in(surface):
    """Two lower-case words in a row are a sentence, where one may be a colour or a size."""
    return re.findall(r"\b[a-z]+ [a-z]+\b", re.sub(r"`.*?`|<!date.*?>", "", surface.all_text))


async def test_a_chinese_reader_gets_commands_forms_cards_and_home_in_chinese(desk):
    for user in (AGENT, LEAD):
        desk.slack.change_person(user, locale="zh-CN")
    for typed in (
        "help",
        f"order {DELIVERED}",
        f"track {SHIPPED}",
        f"customer {PENDING}",
        "policy",
        "order W9999999",
    ):
        assert english_in(await desk.command_answer(f"/cs {typed}")) == []

    forms = [
        (DELIVERED, "退货", {"item_ids": [f"{HEADPHONES}*1"], "reason": "damaged"}),
        (DELIVERED, "补发", {"item_ids": [f"{MUG}*1"], "reason": "damaged"}),
        (PENDING, "修改地址", {"address.address1": "58 Juniper Avenue"}),
        (PENDING, "取消订单", {"reason": "no longer needed"}),
    ]
    for order, label, values in forms:
        await desk.presses(AGENT, await desk.command_answer(f"/cs order {order}"), label)
        assert english_in(desk.slack.modal(AGENT)) == []
        await desk.submits(AGENT, **values)
        await desk.slack.close_modal(AGENT)
        thread = Thread(desk, desk.slack.messages(SUPPORT)[-1])
        assert english_in(thread.replies[0]) == english_in(await desk.opens_home(LEAD)) == []
        await desk.clicks(LEAD, thread.replies[0])
        assert "已完成" in thread.replies[0].all_text
        assert [english_in(each) for each in thread.replies] == [[], []]

    await desk.slack.command(AGENT, SUPPORT, f"/cs cancel {SHIPPED}")
    await desk.settled()
    assert "只有待处理时才可以取消订单" in desk.slack.modal(AGENT).all_text


async def test_a_card_keeps_its_language_whoever_decides_it(desk):
    desk.slack.change_person(LEAD, locale="zh-CN")
    thread = await desk.proposes("return_items", order_id=DELIVERED, item_ids=[MUG])

    await desk.clicks(LEAD, thread.card)

    assert "*Done.*" in thread.card.all_text


async def test_a_command_in_chinese_is_answered_in_chinese_with_dates_in_the_readers_zone(desk):
    answer = await desk.command_answer(f"/cs 订单 {DELIVERED}")

    assert "收货地址" in answer.all_text
    assert str(answer.blocks).count("<!date^") == 2
