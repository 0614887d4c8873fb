import copy
import json
import pickle

import pytest
from pydantic import BaseModel, ValidationError

from bot.locale import CHINESE, speaking, worded
from bot.privacy.fields import dump_marked
from tools.lookups.views import ReturnView
from tools.values.result import NotFound, Refusal
from tools.values.statuses import status_text
from tools.values.text import ShownText, StoredText, _, all_of, joined, ngettext, one_of

NO_ORDER = _("There is no order {order}.", order="#W1")
NESTED = joined(
    [NO_ORDER, None, _("The reason must be {reasons}.", reasons=one_of([_("lost"), all_of("abc")]))]
)


class Record(BaseModel, frozen=True):
    stored: StoredText = ""
    several: tuple[StoredText, ...] = ()
    shown: ShownText | None = None


def in_chinese(text):
    with speaking(CHINESE):
        return worded(text)


def test_a_text_is_its_english_until_it_is_worded():
    assert NESTED == worded(NESTED) == "There is no order #W1. The reason must be lost or a, b and c."
    assert in_chinese(NESTED) == "没有找到订单 #W1。原因必须是 丢失或a、b和c。"


@pytest.mark.parametrize("words", ["There is no order #W1.", "lost", "Birthday card", ""])
def test_other_peoples_words_are_never_translated(words):
    assert in_chinese(words) == words
    assert in_chinese(_("There is no order {order}.", order=words)) == f"没有找到订单 {words}。"


@pytest.mark.parametrize("value", ["{order}", "{", "{0.__class__}", "100%s", "好。 好"])
def test_a_value_is_put_in_as_it_is(value):
    assert (
        joined([_("There is no order {order}.", order=value), value]) == f"There is no order {value}. {value}"
    )


@pytest.mark.parametrize(
    "travel",
    [
        lambda text: pickle.loads(pickle.dumps(text)),
        copy.deepcopy,
        lambda text: str(NotFound(text)),
        lambda text: str(Refusal(text, "Ask staff.")),
        lambda text: _("{nested}", nested=NotFound(text)),
        lambda text: Record(shown=text).shown,
        lambda text: Record.model_validate(Record(stored=text).model_dump()).stored,
        lambda text: Record.model_validate_json(Record(stored=text).model_dump_json()).stored,
        lambda text: Record.model_validate_json(Record(several=[text]).model_dump_json()).several[0],
    ],
)
def test_a_text_stays_whole(travel):
    assert travel(NESTED) == NESTED
    assert in_chinese(travel(NESTED)) == in_chinese(NESTED) != NESTED


@pytest.mark.parametrize(("count", "english"), [(0, "0 cards"), (1, "1 card"), (2, "2 cards")])
def test_a_count_picks_the_form_of_each_language(count, english):
    stored = Record(stored=ngettext("{count} card", "{count} cards", count)).model_dump_json()
    text = Record.model_validate_json(stored).stored

    assert (text, in_chinese(text)) == (english, f"{count} 张卡片")


def test_a_declared_message_is_filled_later():
    assert in_chinese(_("There is no order {order}.").filled(order="#W1")) == in_chinese(NO_ORDER)


def test_plain_words_that_were_stored_still_load_and_other_things_do_not():
    assert Record.model_validate_json('{"stored": "Cancel {it}"}').stored == "Cancel {it}"
    for other in (3, None, {}, {"message": "{a}", "values": {"b": "c"}}, {"joint": "and", "parts": [1]}):
        with pytest.raises(ValidationError, match="must be text"):
            Record(stored=other)


def test_the_model_reads_a_view_in_english_with_its_personal_fields_marked():
    view = ReturnView(
        reference="RET-1",
        kind=status_text("return"),
        stage=status_text("on the van"),
        items=(),
        item_ids=(),
        destination=all_of([_("store credit"), "PayPal"]),
        reason="Ann said so",
    )
    with speaking(CHINESE):
        dumped = json.loads(json.dumps(dump_marked(view, lambda kind, value: kind)))

    assert [dumped[name] for name in ("kind", "stage", "destination", "reason")] == [
        "return",
        "on the van",
        "store credit and PayPal",
        "FREE_TEXT",
    ]
    assert json.loads(view.model_dump_json())["kind"] == "return"
    assert (in_chinese(view.kind), in_chinese(view.stage)) == ("退货", "on the van")
