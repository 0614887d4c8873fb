import pytest

from tools.rules.settings import Returns
from tools.rules.stated_windows import other_window

RULES = Returns(window_days=10, category_window_days={"Electronics": 7})


@pytest.mark.parametrize(
    "text",
    [
        "Items can be returned or exchanged within 30 days of delivery.",
        "We have a 30-day return policy.",
        "You have thirty days from delivery to send it back.",
        "The return window is 4 weeks.",
        "Returns are accepted within thirty (30) days.",
        "Electronics can be returned within 10 days.",
        "签收后30天内可以退货。",
    ],
)
def test_another_window_is_noticed(text):
    assert "That rule applies" in other_window(RULES, text)


@pytest.mark.parametrize(
    "text",
    [
        "Returns are accepted within 10 days. Electronics can be returned within 7 days.",
        "Returns are processed within 5 days.",
        "A return is paid within 2 business days.",
        "A parcel is lost when its tracking has not moved for 14 days.",
    ],
)
def test_other_spans_of_time_are_left_alone(text):
    assert other_window(RULES, text) is None
