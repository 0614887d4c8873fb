from decimal import Decimal

import pytest

from bot.evals.metrics import by_tag, figures
from bot.evals.reporting import describe_comparison, describe_run
from bot.evals.results import Attempt, Check, Exchange, Run
from bot.runtime.errors import SetupError


def attempt(name, passed, seconds=1.0, tags=()):
    checks = (
        Check(aspect="tool", passed=True, expected="a card", happened="a card"),
        Check(aspect="arguments", passed=passed, expected="the lamp", happened="the\nkettle"),
    )
    exchange = Exchange(
        action="return it", checks=checks, steps=2, input_tokens=100, cost=Decimal("0.01"), seconds=seconds
    )
    return Attempt(scenario=name, tags=tags, exchanges=(exchange, Exchange(action="a click")))


def test_pass_k_is_the_chance_that_k_tries_all_pass():
    steady = [attempt("steady", True, tags=("easy",))] * 3
    shaky = [attempt("shaky", passed) for passed in (True, False, True)]
    overall = figures(steady + shaky)
    assert overall.pass_k == pytest.approx({1: 5 / 6, 2: (1 + 1 / 3) / 2, 3: 1 / 2})
    assert (overall.completion, overall.tool_accuracy, overall.argument_accuracy) == (5 / 6, 1, 5 / 6)
    assert (overall.steps, overall.input_tokens, overall.cost) == (2, 100, Decimal("0.01"))
    assert by_tag(steady + shaky)["easy"].pass_k[3] == 1


def test_latency_leaves_clicks_out():
    overall = figures([attempt(str(seconds), True, seconds) for seconds in range(1, 101)])
    assert (overall.median_seconds, overall.p95_seconds) == (50.5, 95)


def test_a_failure_shows_what_was_expected_and_what_happened():
    report = describe_run(Run(model="m", attempts=[attempt("good", True), attempt("bad", False)]))
    assert report.startswith("FAIL bad\n  return it\n    expected: the lamp\n    happened: the kettle\n")
    assert "m: 1 of 2 passed (cut short)" in report


def test_runs_are_compared_on_the_scenarios_that_both_have():
    first = Run(model="old", attempts=[attempt("a", True), attempt("b", False), attempt("gone", False)])
    second = Run(model="new", attempts=[attempt("a", True), attempt("b", True)])
    lines = [" ".join(line.split()) for line in describe_comparison(first, second).splitlines()]
    assert {"completion 50.0% 100.0%", "Better in B: b", "Left out, as only one run has them: 1"} <= set(
        lines
    )
    with pytest.raises(SetupError, match="no scenario in common"):
        describe_comparison(first, Run(model="other", attempts=[attempt("c", True)]))
