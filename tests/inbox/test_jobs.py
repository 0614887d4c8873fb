import pytest

from bot.conversation.answer import Answer
from bot.inbox.jobs import IncomingMessage

STORED = {"kind": "said", "caller": {"user": "U1"}, "place": {"channel": "C1"}, "ts": "1.0", "text": "hi"}


@pytest.mark.parametrize(
    ("flags", "addressee", "via"),
    [
        ({"mentions_bot": False, "edited": False}, "anyone", "typing"),
        ({"addresses_another": True}, "colleague", "typing"),
        ({"mentions_bot": True, "edited": True}, "bot", "edit"),
        ({"mentions_bot": True, "chosen": True}, "bot", "choice"),
        ({"mentions_bot": True, "prompted": True}, "bot", "prompt"),
    ],
)
def test_a_message_that_waits_in_format_1_means_the_same(flags, addressee, via):
    message = IncomingMessage.model_validate(STORED | flags)
    assert (message.addressee, message.via) == (addressee, via)


def test_an_undelivered_api_answer_in_format_1_keeps_its_words_and_cards():
    answer = Answer.model_validate_json(
        '{"result": {"status": "failed", "trace_id": "a1", "text": "No.", "choices": ["x"]}, "cards": ["c1"]}'
    )
    assert (answer.status, answer.text, answer.choices, answer.cards) == ("failed", "No.", ("x",), ("c1",))
