"""Orders that are named as Shopify and Medusa name them."""

import pytest

from bot.privacy.detection import DetectionOptions
from tests.support import guided
from tests.support.guided import ScriptedEngine, Thread, scripted_model

NAMES = ["#7", "#1001", "#EN1001", "#SO-10023", "#SHOP-UK-1001", "#1001-A"]
STREET = "58 Juniper Avenue, Portland, OR 97205"


@pytest.fixture(params=NAMES)
def name(request, monkeypatch):
    renamed = guided.ORDERS["#W1000001"].model_copy(update={"order_id": request.param})
    monkeypatch.setitem(guided.ORDERS, request.param, renamed)
    return request.param


@pytest.mark.parametrize(
    "text",
    [
        "new address for {} " + STREET,
        "order {}, " + STREET,
        "send {} to " + STREET,
        "{} goes to " + STREET + " now",
    ],
)
def test_the_scrubber_takes_the_address_and_leaves_the_order(detector, name, text):
    text = text.format(name)
    (spans,) = detector.find([text], DetectionOptions(), frozenset())
    assert [text[span.start : span.end] for span in spans] == [STREET]


def test_the_scrubber_still_takes_a_flat_number(detector):
    text = f"send it to #12, {STREET}"
    (spans,) = detector.find([text], DetectionOptions(), frozenset())
    assert [text[span.start : span.end] for span in spans] == [f"#12, {STREET}"]


@pytest.mark.parametrize("typed", ["#{}", "order {}"])
async def test_the_guided_driver_takes_no_part_of_a_name_for_a_quantity(name, typed):
    thread = Thread(scripted_model(ScriptedEngine()))
    await thread.says(f"return the headphones from {typed.format(name[1:].lower())}")
    assert thread.writes == [("return_items", {"order_id": name, "item_ids": ["headphones"]})]


@pytest.mark.parametrize("name", NAMES[:5], indirect=True)
async def test_a_name_without_its_mark_answers_which_order(name):
    thread = Thread(scripted_model(ScriptedEngine()))
    assert "Which order" in await thread.says("return the headphones")
    await thread.says(name[1:])
    assert thread.writes == [("return_items", {"order_id": name, "item_ids": ["headphones"]})]


async def test_a_number_alone_is_looked_up_without_the_model(desk):
    thread = await desk.asks("1001")
    assert "#1001" in thread.answer
    assert desk.model.requests == []
