import re
import tomllib
from pathlib import Path

import pytest
from pydantic import ValidationError

from tools import Rules


def test_a_key_in_the_file_wins_over_the_preset():
    rules = Rules.model_validate({"preset": "strict", "returns": {"window_days": 14}})

    assert (rules.returns.window_days, rules.returns.once_per_order) == (14, True)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('preset = "harsh"', "preset"),
        ("returns.window = 3", "returns.window"),
        ("returns.window_days = -1", "returns.window_days"),
        ("returns.window_days = true", "returns.window_days"),
        ('preset = "strict"\nreturns = 3', "returns"),
        ('states.cancel_order = ["shipped"]', "states.cancel_order.0"),
        ('states.cancel_order = ["delivered"]', "states.cancel_order.0"),
        ("refunds.to = []", "refunds.to"),
        (
            'shipping.rates = [{service = "a", base = 1, countries = ["Narnia"]}]',
            "shipping.rates.0.countries.0",
        ),
        (
            "returns.holiday_windows = [{bought_from=2026-12-24, "
            "bought_until=2026-11-01, return_until=2027-01-31}]",
            "returns.holiday_windows.0",
        ),
    ],
)
def test_a_mistake_is_reported_with_its_key(text, key):
    with pytest.raises(ValidationError) as error:
        Rules.model_validate(tomllib.loads(text))

    assert [".".join(map(str, each["loc"])) for each in error.value.errors()] == [key]


def test_the_examples_in_the_docs_are_valid():
    page = (Path(__file__).parents[3] / "docs" / "rules.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)

    assert examples
    assert all(Rules.model_validate(tomllib.loads(example)["rules"]) != Rules() for example in examples)


def test_days_may_be_in_quotes():
    assert Rules.model_validate({"returns": {"window_days": "60"}}).returns.window_days == 60
