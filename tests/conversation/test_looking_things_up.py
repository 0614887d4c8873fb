"""What code does for a look-up, whichever model asks. The shipped eval scenarios cover the model's side."""

import json

from bot.knowledge import KnowledgeBase, add_sample_policy
from tests.support.guided import ScriptedEngine, scripted_model
from tests.support.small_shop import DELIVERED, HEADPHONES, SHIPPED, small_shop


def last_result(desk):
    return json.loads(desk.model.requests[-1]["messages"][-1]["content"])


async def test_a_shared_name_gives_candidates_and_no_current_customer(desk, shop):
    data = small_shop()
    first, second = data["users"].values()
    second["name"] = first["name"]
    shop.real.import_data(data)
    desk.model.will_call("find_customer", name="[PERSON_1]").will_say("Which one, [EMAIL_1] or [EMAIL_2]?")

    thread = await desk.asks("orders of Ingrid Okafor")

    assert len(last_result(desk)["result"]["candidates"]) == 2
    assert "current_customer" not in desk.model.last_prompt
    assert all(user["email"] in thread.answer for user in (first, second))


async def test_a_policy_question_gets_the_passage_with_its_source_or_a_plain_no(
    desk, warm_embedder, tmp_path
):
    knowledge = KnowledgeBase(tmp_path / "data", warm_embedder)
    await add_sample_policy(knowledge)
    await knowledge.close()

    desk.model.will_call("search_knowledge", query="can opened headphones go back?")
    await desk.asks("can opened headphones go back?")
    passage = last_result(desk)["result"]["passages"][0]
    assert "headphones" in passage["text"].lower()
    assert passage["source"]

    desk.model.will_call("search_knowledge", query="who won the football?")
    thread = await desk.asks("who won the football?")
    assert last_result(desk)["status"] == "empty"
    assert last_result(desk)["reason"] in thread.answer


async def test_chinese_works_as_english_does(desk):
    desk.model.will_call("return_items", order_id=DELIVERED, item_ids=[HEADPHONES])
    desk.model.will_say("包裹已签收。退货请在卡片上确认。")
    thread = await desk.asks(f"查一下{DELIVERED}的物流，顺便把耳机退了")
    assert '"parcels"' in desk.model.last_prompt
    assert "Headphones" in thread.card.all_text
    assert thread.replies[-1].text == "包裹已签收。退货请在卡片上确认。"


async def test_a_refusal_with_buttons_can_be_rated(desk, bots):
    await bots.stop()
    await bots.start(model=scripted_model(ScriptedEngine()))
    thread = await desk.asks(f"cancel order {SHIPPED}, it is no longer needed")
    assert all(each in str(thread.replies[-1].blocks) for each in ("choice_0", "answer_feedback"))
