"""The figures of a set of attempts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, comb
from statistics import fmean, median

from bot.evals.results import Aspect, Attempt


@dataclass(frozen=True)
class Figures:
    """None where there was nothing to measure."""

    scenarios: int
    completion: float
    pass_k: dict[int, float]
    tool_accuracy: float | None
    argument_accuracy: float | None
    replies: int
    sent_back: int
    # Means for one attempt.
    steps: float
    input_tokens: float
    output_tokens: float
    cost: Decimal
    # For one message.
    median_seconds: float | None
    p95_seconds: float | None


def outcomes(attempts: Sequence[Attempt]) -> dict[str, list[bool]]:
    by_scenario = defaultdict(list)
    for attempt in attempts:
        by_scenario[attempt.scenario].append(attempt.passed)
    return dict(by_scenario)


def figures(attempts: Sequence[Attempt]) -> Figures:
    tries = list(outcomes(attempts).values())
    exchanges = [exchange for attempt in attempts for exchange in attempt.exchanges]
    seconds = sorted(each.seconds for each in exchanges if each.seconds is not None)
    return Figures(
        scenarios=len(tries),
        completion=sum(attempt.passed for attempt in attempts) / len(attempts),
        pass_k={k: _pass_k(tries, k) for k in range(1, min(map(len, tries)) + 1)},
        tool_accuracy=_accuracy(attempts, "tool"),
        argument_accuracy=_accuracy(attempts, "arguments"),
        replies=sum(each.replies for each in exchanges),
        sent_back=sum(each.sent_back for each in exchanges),
        steps=sum(each.steps for each in exchanges) / len(attempts),
        input_tokens=sum(each.input_tokens for each in exchanges) / len(attempts),
        output_tokens=sum(each.output_tokens for each in exchanges) / len(attempts),
        cost=sum((each.cost for each in exchanges), Decimal(0)) / len(attempts),
        median_seconds=median(seconds) if seconds else None,
        p95_seconds=seconds[ceil(0.95 * len(seconds)) - 1] if seconds else None,
    )


def by_tag(attempts: Sequence[Attempt]) -> dict[str, Figures]:
    tags = sorted({tag for attempt in attempts for tag in attempt.tags})
    return {tag: figures([attempt for attempt in attempts if tag in attempt.tags]) for tag in tags}


def _pass_k(tries: Sequence[Sequence[bool]], k: int) -> float:
    """The chance that k tries of a scenario all pass, as a mean over the scenarios."""
    return fmean(comb(sum(each), k) / comb(len(each), k) for each in tries)


def _accuracy(attempts: Sequence[Attempt], aspect: Aspect) -> float | None:
    verdicts = [check.passed for attempt in attempts for check in attempt.checks if check.aspect == aspect]
    return fmean(verdicts) if verdicts else None
