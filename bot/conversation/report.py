"""What a turn started from, did and ended in, for its trace, the logs and evals."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

import structlog

from bot.agent.loop import Answered, Stopped
from bot.agent.toolbox import CallReport
from bot.agent.tracing import OutsideTool, Scene
from bot.agent.turn import Turn
from bot.memory.records import Facts
from bot.trace import recording
from tools import TOOLS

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
    replied: bool = False  # a reply of the model's passed the check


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
        replied=isinstance(outcome, Answered) and bool(outcome.text and budget.steps),
    )


def log_turn(report: TurnReport) -> None:
    calls = [f"{call.tool}: {call.status}" for call in report.calls]
    plain = {"calls": calls, "cost": str(report.cost), "seconds": round(report.seconds, 3)}
    log.info("turn", **vars(report) | plain)


async def traced_turn(
    turn: Turn, running: Awaitable[Answered | Stopped], *, look_up: bool = False
) -> Answered | Stopped:
    recording.note("job", "turn")
    facts = turn.facts
    try:
        outcome = await running
    finally:
        _note_scene(turn, facts, look_up)
    if isinstance(outcome, Stopped):
        end("stopped", outcome.reason, outcome.reason)
    else:
        cards = [draft.proposal.title for draft in turn.toolbox.proposed]
        end("answered", _why(cards, look_up), "\n".join(filter(None, [outcome.text, *map(_card, cards)])))
    return outcome


@recording.guarded()
def _note_scene(turn: Turn, facts: Facts, look_up: bool) -> None:
    again = turn.scrubber.scrub_again
    shown = {tool.name: tool for tool in turn.toolbox.shown}
    scene = Scene(
        message=again(turn.question.asked.text),
        parts=tuple(map(again, turn.question.parts)) if len(turn.question.parts) > 1 else (),
        history=tuple(turn.question.history),
        facts=facts,
        tools=tuple(turn.toolbox.tools),
        shown=tuple(shown),
        read_only=turn.read_only,
        outside_tools=tuple(
            OutsideTool.model_validate(tool, from_attributes=True)
            for name, tool in {**shown, **turn.toolbox.tools}.items()
            if name not in TOOLS
        ),
        statuses={order: view.status for order, view in turn.toolbox.orders_read.items()},
        rules=turn.toolbox.context.rules.beyond_defaults(),
        today=turn.question.today,
        drafting=turn.question.drafting,
        guided=turn.model.guided,
        look_up=look_up,
    )
    recording.describe(input=scene.message, scene=scene.model_dump(mode="json"))
    # The shop's records showed up a name that the scrubber had missed, and the model may have repeated it.
    if scene.message != turn.question.asked.text and (active := recording.current()):
        for step in active.trace.steps:
            step.data = _reworded(step.data, again)


def _reworded(value: Any, again: Callable[[Any], str]) -> Any:
    if isinstance(value, dict):
        return {name: _reworded(each, again) for name, each in value.items()}
    if isinstance(value, list):
        return [_reworded(each, again) for each in value]
    return again(value) if isinstance(value, str) else value


def answered_by_code(text: str) -> None:
    """For a fixed answer, in our own wording."""
    end("answered", "Code answered, without the model.", text)


def stopped_by_staff() -> None:
    end("stopped", "Staff stopped it.", "")


def not_posted(code: str) -> None:
    why = f"Slack refused the answer with {code}."
    recording.note("job", "not posted", "failed", why=why)
    recording.describe(status="stopped", ended=why)


def end(status: str, why: str, output: str) -> None:
    recording.note("job", "end", status, why=why)
    recording.describe(status=status, ended=why, output=output)


def _card(title: str) -> str:
    return f"Card: {title}"


def _why(cards: list[str], look_up: bool) -> str:
    if look_up:
        return "A bare order id is answered with the order, without the model."
    if cards:
        return "A card waits for a click." if len(cards) == 1 else f"{len(cards)} cards wait for a click."
    return "The model answered, and the reply passed the evidence check."
