import pytest


@pytest.mark.parametrize(
    ("expression", "result", "rounded"),
    [
        ("0.1 + 0.2", "0.30", False),
        ("(1,250.50 - 0.5) × 2", "2500", False),
        ("135.24 - 153.23", "-17.99", False),
        ("1 / 3 * 3", "1", False),
        ("2 / 3", "0.666667", True),
    ],
)
async def test_arithmetic_is_exact(counter, expression, result, rounded):
    view = await counter.ok("calculate", expression=expression)

    assert (view.result, view.rounded) == (result, rounded)


@pytest.mark.parametrize(
    "expression", ["9 ** 9 ** 9", "len('a')", "1,5 + 2", "1e999", "1 +", "...", "(" * 250 + "1"]
)
async def test_anything_else_is_refused(counter, expression):
    assert "only with numbers" in await counter.refused("calculate", expression=expression)


async def test_division_by_zero_is_refused(counter):
    assert await counter.refused("calculate", expression="1 / (2 - 2)") == "That divides by zero."
