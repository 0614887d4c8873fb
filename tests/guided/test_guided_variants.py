import pytest

from bot.guided.variants import wishes
from tools.lookups.products import VariantView

PRESENT = {"color": "blue", "size": "M", "capacity": "1L", "waterproof": "no", "output": "USB-A"}
VARIANTS = [
    VariantView(item_id="1", options=dict(zip(PRESENT, values, strict=True)), price="$1.00", available=True)
    for values in [
        PRESENT.values(),
        ("rose gold", "L", "1.5L", "yes", "USB-C"),
        ("gold", "XL", "2L", "no", "USB-C"),
        ("gray", "S", "2L", "no", "USB-A"),
    ]
]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("swap the blue one for grey", {"color": {"gray"}}),
        ("gold, not grey", {"color": {"gold"}}),
        ("the rose gold one", {"color": {"rose gold"}}),
        ("too small, she's after a large", {"size": {"L"}}),
        ("extra large", {"size": {"XL"}}),
        ("grey, and a size down", {}),
        ("the 2 litre one", {"capacity": {"2L"}}),
        ("1.5l please", {"capacity": {"1.5L"}}),
        ("a waterproof one with usb-c", {}),
        ("one with usb-c", {"output": {"USB-C"}}),
        ("it's in #W1000002, for [PERSON_2]", {}),
    ],
)
def test_options_are_read_from_the_words_whole_or_not_at_all(text, wanted):
    assert wishes(text, VARIANTS, PRESENT) == wanted
