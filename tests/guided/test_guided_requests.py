"""Messages with several requests, on the demo's shop, with the embedding model and before it is there."""

import asyncio
import tomllib
from pathlib import Path

import pytest
import pytest_asyncio

from benchmarks import local_emails
from benchmarks.local_desk import open_desk
from benchmarks.local_emails import judged
from bot.guided.driver import GuidedModel
from bot.local.model import local_model
from tests.support.guided import ScriptedEngine, Thread

pytestmark = pytest.mark.asyncio(loop_scope="module")

EMAILS = tomllib.loads((Path(local_emails.__file__).parent / "local_messages/emails.toml").read_text())[
    "email"
]
CANCEL_AND_RETURN = (
    "Please cancel my order #A1004646. I would also like to return the rain jacket from order #A1004841"
)


@pytest_asyncio.fixture(
    scope="module",
    loop_scope="module",
    params=[False, pytest.param(True, marks=pytest.mark.long)],
    ids=["spelling", "meaning"],
)
async def new_thread(request, detector, embedder, tmp_path_factory):
    model = local_model("local", embedder, print)
    await model.learn_examples(by_meaning=request.param)
    async with open_desk(model, detector, tmp_path_factory.mktemp("desk")) as new:
        yield new


@pytest.mark.parametrize("opening", ["handle this:\n", "> "], ids=["handed over", "by the shortcut"])
@pytest.mark.parametrize(
    ("text", "requests"),
    [
        (CANCEL_AND_RETURN, ["cancel_order #A1004646", "return_items #A1004841 Jacket"]),
        (
            "I want to return the reading lamp from order #A1004295. Also the kettle arrived broken, "
            "please send a replacement.",
            ["return_items #A1004295 Lamp", "replace_items #A1004295 Kettle"],
        ),
    ],
)
async def test_each_plain_request_gets_its_own_card(new_thread, opening, text, requests):
    assert judged(requests, await new_thread().says(opening + text)) == (["card", "card"], [])


@pytest.mark.parametrize(
    ("text", "requests"),
    [
        (
            "Remove the candle from #A1004906 and add a mug.",
            ["remove_order_items #A1004906", "add_order_items #A1004906"],
        ),
        (
            "Return the kettle and the lamp from #A1004295 and cancel #A1004490.",
            ["return_items #A1004295 Kettle Lamp", "cancel_order #A1004490"],
        ),
        (
            "Please return the mug from #A1004399.\nThanks!\nAlso, take the kettle out of #A1004594.",
            ["return_items #A1004399 Mug", "remove_order_items #A1004594"],
        ),
        (
            "Don't cancel #A1004243, just deliver it to 5 Birch Lane, Boulder, CO 80301. Cancel #A1004438.",
            ["change_order_address #A1004243 Birch", "cancel_order #A1004438"],
        ),
    ],
)
async def test_a_less_plain_request_gets_a_card_or_a_form(new_thread, text, requests):
    fates, wrong = judged(requests, await new_thread().says(f"handle this:\n{text}"))
    assert (set(fates) - {"card", "form"}, wrong) == (set(), [])


@pytest.mark.long
async def test_no_email_gives_a_wrong_card_and_most_give_every_card_or_form(new_thread):
    results = [judged(e["requests"], await new_thread().says(f"handle this:\n{e['text']}")) for e in EMAILS]
    assert [wrong for _, wrong in results if wrong] == []
    assert sum(set(fates) <= {"card", "form"} for fates, _ in results) >= 0.8 * len(EMAILS)


class EmbedderOnItsWay(ScriptedEngine):
    can_embed = False

    async def embed(self, texts):
        await asyncio.Future()


async def test_it_answers_while_the_embedding_model_downloads():
    usable, engine = asyncio.Event(), EmbedderOnItsWay()
    model = GuidedModel(engine, print, usable=usable.set)
    starting = asyncio.create_task(model.start())
    await usable.wait()
    thread = Thread(model)

    await thread.says("cancel #W1000002")
    assert [tool for tool, _ in thread.writes] == ["cancel_order"]
    for unclear in ("#W1000003 was ordered by mistake", "return the earbuds from #W1000001", "zzz qqq"):
        assert await thread.says(unclear)
        assert thread.writes == []
    assert (engine.chats, starting.done()) == ([], False)
    starting.cancel()
