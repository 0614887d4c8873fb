"""A request of many steps: the model states the graph, and code checks and runs it."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from bot.agent.progress import Checklist, State
from bot.agent.toolbox import Sources, Step, Toolbox, own_call
from bot.models.protocol import ToolSpec
from tools import normalize_order_id

MAX_STEPS = 20

_REFERENCE = re.compile(r"\$([\w-]+)\.([\w.]+)")
_CONDITION = re.compile(r"\s*([\w.]+)\s*(!?)==?\s*(.+?)\s*")
_TEXT = {"type": "string"}

PLAN = ToolSpec(
    "plan",
    "Run calls that depend on each other. A step is skipped if one it depends on fails. An argument can "
    "come from such a step: $step_id.orders.0.order_id",
    {
        "type": "object",
        "properties": {
            "steps": {
                "type": "array",
                "items": {
                    "type": "object",
                    "properties": {
                        "id": _TEXT,
                        "tool": _TEXT,
                        "arguments": {"type": "object"},
                        "depends_on": {"type": "array", "items": _TEXT},
                        "success": _TEXT | {"description": "A test of the result, like status=pending"},
                    },
                    "required": ["id", "tool", "arguments"],
                },
            }
        },
        "required": ["steps"],
    },
)


class InvalidPlan(Exception):
    """The text tells the model what to mend, and quotes none of its words."""


class PlanStep(BaseModel, coerce_numbers_to_str=True):
    id: str = Field(pattern=r"^[\w-]{1,40}$")
    tool: str
    arguments: dict[str, Any] = {}
    depends_on: list[str] = []
    success: str | None = Field(default=None, max_length=300)

    @property
    def label(self) -> str:
        """Made of our own words and an order id, so that it can be shown and kept as it is."""
        order_id = normalize_order_id(str(self.arguments.get("order_id", "")))
        return " ".join(filter(None, [self.tool.replace("_", " "), order_id]))


class _Steps(BaseModel):
    steps: list[PlanStep] = Field(min_length=1, max_length=MAX_STEPS)


@dataclass
class Plan:
    steps: dict[str, PlanStep]
    states: dict[str, State]
    results: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def checked(cls, arguments: dict[str, Any] | None, tools: Collection[str]) -> "Plan":
        try:
            listed = _Steps.model_validate(arguments).steps
        except ValidationError:
            raise InvalidPlan(
                f"Give 1 to {MAX_STEPS} steps, each with a short id, a tool and arguments."
            ) from None
        steps = {step.id: step for step in listed}
        if len(steps) < len(listed):
            raise InvalidPlan("Two steps have the same id.")
        for number, step in enumerate(listed, 1):
            if step.tool not in tools:
                raise InvalidPlan(f"Step {number} names a tool that is not offered.")
            if not steps.keys() >= set(step.depends_on):
                raise InvalidPlan(f"Step {number} depends on a step that is not in the plan.")
            used = {match[1] for match in _REFERENCE.finditer(json.dumps(step.arguments))} & steps.keys()
            if not used <= set(step.depends_on):
                raise InvalidPlan(f"Step {number} uses the result of a step that is not in its depends_on.")
        try:
            TopologicalSorter({step.id: step.depends_on for step in listed}).prepare()
        except CycleError:
            raise InvalidPlan("The steps depend on each other in a circle.") from None
        return cls(steps, dict.fromkeys(steps, "waiting"))

    @property
    def progress(self) -> list[tuple[str, State]]:
        return [(step.label, self.states[name]) for name, step in self.steps.items()]

    async def run(self, toolbox: Toolbox, sources: Sources, show: Callable[[Checklist], None]) -> list[Step]:
        done: list[Step] = []
        order = TopologicalSorter({step.id: step.depends_on for step in self.steps.values()})
        order.prepare()
        while order.is_active():
            show(self.progress)
            ready = order.get_ready()
            calls = {}
            for step in (step for step in self.steps.values() if step.id in ready):
                self.states[step.id] = "skipped"
                if all(self.states[each] in ("succeeded", "card") for each in step.depends_on):
                    try:
                        calls[step.id] = own_call(step.tool, self._filled(step.arguments))
                    except LookupError:
                        self.states[step.id] = "failed"
            seen = Sources([*sources.messages, *(result for _, result in done)], sources.briefing)
            ran = await toolbox.run(list(calls.values()), seen)
            for name, (_, result) in zip(calls, ran, strict=False):
                self._judge(self.steps[name], json.loads(result.text))
            done += ran
            order.done(*ready)
        show(self.progress)
        return done

    def _judge(self, step: PlanStep, outcome: dict[str, Any]) -> None:
        self.results[step.id] = outcome.get("result")
        if outcome["status"] == "pending":
            self.states[step.id] = "card"
        else:
            met = outcome["status"] == "ok" and _holds(step.success, outcome["result"])
            self.states[step.id] = "succeeded" if met else "failed"

    def _filled(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._filled(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._filled(each) for each in value]
        if isinstance(value, str) and (match := _REFERENCE.fullmatch(value)) and match[1] in self.steps:
            return _at(self.results[match[1]], match[2])
        return value


def _holds(success: str | None, result: Any) -> bool:
    """Words that are no test, such as "the order is found", ask only for a result."""
    condition = _CONDITION.fullmatch(success or "")
    if condition is None:
        return True
    path, negated, expected = condition.groups()
    try:
        return (str(_at(result, path)).casefold() == expected.strip("\"'").casefold()) != bool(negated)
    except LookupError:
        return False


def _at(value: Any, path: str) -> Any:
    for part in path.removeprefix("result.").split("."):
        if isinstance(value, list) and part.isdecimal():
            value = value[int(part)]
        elif isinstance(value, dict):
            value = value[part]
        else:
            raise LookupError
    return value
