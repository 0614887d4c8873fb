"""What a turn did, for logs and evals."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import structlog

from bot.agent.loop import Answered, Stopped
from bot.agent.toolbox import CallReport
from bot.agent.turn import Turn

__all__ = ["CallReport", "Observer", "TurnReport", "log_turn", "report_of"]

log = structlog.get_logger()


@dataclass(frozen=True)
class TurnReport:
    trace_id: str
    conversation: str
    calls: tuple[CallReport, ...]  # those that code made ahead of the model too
    steps: int  # model calls
    input_tokens: int
    output_tokens: int
    cost: Decimal
    seconds: float
    held_back: int  # replies that failed the evidence check
    ended: Literal["answered", "stopped"]
    model: str = ""
    variant: str | None = None


Observer = Callable[[TurnReport], None]


def report_of(trace_id: str, turn: Turn, outcome: Answered | Stopped, seconds: float) -> TurnReport:
    budget = turn.budget
    return TurnReport(
        trace_id=trace_id,
        conversation=turn.question.conversation,
        calls=tuple(turn.toolbox.calls),
        steps=budget.steps,
        input_tokens=budget.input_tokens,
        output_tokens=budget.output_tokens,
        cost=budget.cost,
        seconds=seconds,
        held_back=turn.held_back,
        ended="answered" if isinstance(outcome, Answered) else "stopped",
        model=budget.last.model,
        variant=budget.last.variant,
    )


def log_turn(report: TurnReport) -> None:
    calls = [f"{call.tool}: {call.status}" for call in report.calls]
    plain = {"calls": calls, "cost": str(report.cost), "seconds": round(report.seconds, 3)}
    log.info("turn", **vars(report) | plain)
