import pytest
from pydantic import TypeAdapter

from tools.core.arguments import ItemIds


@pytest.mark.parametrize("typed", ["杯子, 耳机", "杯子，耳机"])
def test_items_are_split_at_either_comma(typed):
    assert TypeAdapter(ItemIds).validate_python(typed) == ["杯子", "耳机"]
