import pytest

from bot.guided.driver import GuidedModel
from bot.guided.spelling import respelled
from bot.memory.records import Facts, StaffMessage
from bot.models.protocol import ModelUnavailable, Prompt
from tests.support.guided import ScriptedEngine

UNCLEAR = "zzz qqq"


@pytest.fixture(scope="module")
def model():
    return GuidedModel(ScriptedEngine(), print)


@pytest.fixture
def engine(model):
    model._engine.chats, model._engine.choice = [], None
    return model._engine


async def reply_to(model, text):
    return await model.reply(Prompt("", Facts(), [StaffMessage(text=text)], []))


async def test_a_clear_message_needs_no_language_model(model, engine):
    reply = await reply_to(model, "cancel #W1000002")
    assert (engine.chats, reply.usage.model, reply.usage.input_tokens) == ([], "scripted", 0)


async def test_the_model_settles_an_unclear_message_and_its_tokens_count_once(model, engine):
    first, again = [(await reply_to(model, UNCLEAR)).usage for _ in range(2)]
    assert (first.input_tokens, first.output_tokens, again.input_tokens) == (90, 2, 0)
    assert len(engine.chats) == 1


async def test_the_model_reads_a_fixed_opening_and_a_short_message(model, engine):
    await reply_to(model, f"{UNCLEAR} vvv")
    await reply_to(model, f"{UNCLEAR} " * 2000)
    first, second = engine.chats
    assert first[0] == second[0]
    assert sum(len(message["content"]) for message in second[1:]) < 600


async def test_an_answer_outside_the_grammar_is_a_plain_failure(model, engine):
    engine.choice = "Sure! Done."
    with pytest.raises(ModelUnavailable):
        await reply_to(model, f"{UNCLEAR} jjj")


def test_slips_are_mended_and_other_words_are_not():
    assert respelled("pls cancle, cust wants a refnud") == "please cancel, customer wants a refund"
    untouched = "charge the returned trace, cancelled by [PERSON_1]'s manager"
    assert respelled(untouched) == untouched
