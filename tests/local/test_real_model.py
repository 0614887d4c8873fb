"""The real model, scrubber, loop and tools, on the demo's shop."""

import asyncio
import time

import httpx
import psutil
import pytest
import pytest_asyncio

from benchmarks.local_desk import open_desk
from benchmarks.local_model import cases, is_right
from bot.demo.run import MORE_SUGGESTIONS
from bot.local.model import local_model
from tools import SUGGESTIONS

pytestmark = [pytest.mark.local_model, pytest.mark.asyncio(loop_scope="module"), pytest.mark.timeout(1800)]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def model(embedder):
    started = local_model("local", embedder, print)
    await started.start()
    yield started
    await started.close()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def new_thread(model, detector, tmp_path_factory):
    async with open_desk(model, detector, tmp_path_factory.mktemp("desk")) as new_thread:
        yield new_thread


@pytest.fixture
def says(new_thread):
    """Gives the last message's reply, and its cards as text."""

    async def says(*texts):
        thread = new_thread()
        outcomes = [await thread.says(text) for text in texts]
        return outcomes[-1].text, outcomes[-1].cards

    return says


async def test_nine_in_ten_of_a_sample_of_the_development_messages_end_right(new_thread):
    single = [(messages[0], expected) for messages, expected in cases("development") if len(messages) == 1]
    misses = [
        text for text, expected in single[::24] if not is_right(await new_thread().says(text), expected)
    ]
    assert len(misses) <= len(single[::24]) / 10, misses


async def test_every_suggestion_of_the_demo_works(says):
    expected = [
        ("Return from", "Headphones"),
        ("Parcel for", "in transit"),
        ("Cancel order", "ordered by mistake"),
        ("Change the address", "48 Juniper Lane, Apt 3"),
        ("Marta Okafor", "Orders, newest first"),
        ("Replace items", "Mug"),
        ("refund an amount", "#A1004321"),
        ("Orders found: 4", "no scan for"),
        ("Refund an amount: 4 orders",),
        ("Opened headphones", "Source"),
    ]
    for suggestion, phrases in zip([*SUGGESTIONS, *MORE_SUGGESTIONS[:-1]], expected, strict=True):
        reply, cards = await says(suggestion)
        (shown,) = [*cards, *filter(None, [reply])]
        assert all(phrase in shown for phrase in phrases), shown


async def test_chinese_gets_the_tracking_and_the_card(says):
    reply, (card,) = await says("查一下 #A1004217 的物流，顺便把耳机退了")
    assert "的包裹" in reply
    assert "Headphones" in card


async def test_questions_answers_and_a_correction_add_up(says):
    _, (card,) = await says("she wants to return her earphones", "it's #A1004217", "actually the watch too")
    assert "Headphones" in card
    assert "Field Watch" in card
    assert "Candle" not in card


async def test_an_address_is_asked_for_and_understood(says):
    _, (card,) = await says("wrong address on #A1004256", "9 Alder Street, Salem, OR 97301")
    assert "9 Alder Street" in card


async def test_a_question_makes_no_card(says):
    reply, cards = await says("was #A1004243 already cancelled?")
    assert ("**pending**" in reply, cards) == (True, [])


async def test_a_refusal_reaches_staff_in_the_shops_words(says):
    reply, cards = await says("cancel #A1004217")
    assert ("only when the order is pending" in reply, cards) == (True, [])


async def test_the_models_port_is_local_and_refuses_callers(model):
    (holder,) = [each for each in psutil.Process().children() if "bot.local.llama_child" in each.cmdline()]
    (listening,) = [each.laddr for each in holder.net_connections() if each.status == psutil.CONN_LISTEN]
    assert listening.ip == "127.0.0.1"
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{listening.port}", trust_env=False) as http:
        assert (await http.post("/completion", json={"prompt": "hello"})).status_code == 401
        assert not (await http.get("/")).is_success


async def test_a_cancelled_choice_frees_the_model(model):
    engine, long_chat = model._engine, [{"role": "user", "content": "one more word " * 500}]

    async def seconds_for(text):
        began = time.monotonic()
        await engine.choose([{"role": "user", "content": text}], ["order"])
        return time.monotonic() - began

    a_twentieth = await seconds_for("some other words " * 25)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(engine.choose(long_chat, ["order"]), 0.5)
    assert await seconds_for("hello") < 5 * a_twentieth
