"""Answers a replay's calls: from the trace, or else by reading the shop as it is now."""

import json
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, NoReturn, cast

from pydantic import BaseModel

from bot.agent.arguments import parse_arguments
from bot.agent.toolbox import Sources, Toolbox
from bot.agent.tracing import OutsideTool, Scene
from bot.models.protocol import ToolCall
from bot.privacy.scrubbed import Scrubbed
from bot.privacy.scrubber import Scrubber
from bot.trace import recording
from bot.trace.record import Step
from tools import TOOLS, Context, Empty, Failed, Ok, Proposal, Result, Tool, View, normalize_order_id
from tools.core.proposal import Party
from tools.values.result import Refusal

_NOT_RUN = Failed("A replay does not run this call.", advice="Answer without it.")
_PASSED_THE_CHECKS = Failed("")


class Nowhere:
    """In the place of the helpdesk and the team, and of the shop where a replay may not read it."""

    def __getattr__(self, name: str) -> NoReturn:
        raise Refusal(_NOT_RUN.reason)


class ReplayToolbox(Toolbox):
    """Today's checks on a call still apply. The tools behind them are disarmed."""

    def __init__(self, scene: Scene, recorded: Sequence[Step], context: Context, scrubber: Scrubber) -> None:
        known = {**TOOLS, **{each.name: _like(each) for each in scene.outside_tools}}
        offered = {name: _disarmed(known[name]) for name in scene.tools if name in known}
        shown = None if scene.shown is None else [known[name] for name in scene.shown if name in known]
        super().__init__(offered, context, scrubber, shown)
        self._recorded = list(recorded)
        self._statuses = scene.statuses
        self._texts: list[tuple[Result[Any], Scrubbed]] = []

    async def status_now(self, order_id: str) -> str | None:
        if order_id not in self._statuses and order_id not in self.orders_read and self._may_run("get_order"):
            result = await TOOLS["get_order"].run(self.context, {"order_id": order_id})
            return getattr(result.value, "status", None) if isinstance(result, Ok) else None
        return self._statuses.get(order_id) or await super().status_now(order_id)

    async def _outcome(self, call: ToolCall, sources: Sources) -> tuple[dict[str, Any], Result[Any]]:
        real, result = await super()._outcome(call, sources)
        if result is not _PASSED_THE_CHECKS:
            return real, result
        if step := self._recorded_for(call):
            self._texts.append((result := _result_of(step), step.data["result"]))
            return real, result
        if not self._may_run(call.name):
            return real, _NOT_RUN
        recording.note("job", "not in the trace", why=f"{call.name} reads the shop as it is now.")
        return real, await TOOLS[call.name].run(self.context, real)

    async def _scrubbed(self, result: Result[Any]) -> Scrubbed:
        recorded = next((text for each, text in self._texts if each is result), None)
        return recorded or await super()._scrubbed(result)

    def _recorded_for(self, call: ToolCall) -> Step | None:
        """Results of the same call are given out in their order, and the last one again."""
        wanted = _comparable(call.arguments)
        same = [
            s for s in self._recorded if s.name == call.name and _comparable(s.data["arguments"]) == wanted
        ]
        if len(same) > 1:
            self._recorded.remove(same[0])
        return same[0] if same else None

    def _may_run(self, name: str) -> bool:
        if isinstance(self.context.shop, Nowhere) or not may_run_in_a_replay(name):
            return False
        return name != "search_knowledge" or self.context.knowledge is not None


def may_run_in_a_replay(name: str) -> bool:
    """A "write" tool only drafts a card. A "low_risk" one would act."""
    return name in TOOLS and TOOLS[name].effect != "low_risk" and name != "recall"


def _disarmed(tool: Tool) -> Tool:
    async def run(context: Context, arguments: Mapping[str, Any]) -> Result[BaseModel]:
        return _PASSED_THE_CHECKS

    disarmed = copy(tool)
    disarmed.run = run  # type: ignore[method-assign]
    return disarmed


def _like(outside: OutsideTool) -> Tool:
    async def nothing(context: Context) -> View:
        return View()

    tool = Tool(nothing, outside.effect)
    tool.name, tool.description, tool.parameters = outside.name, outside.description, outside.parameters
    tool.from_outside, tool.rare = outside.from_outside, outside.rare
    return tool


def _comparable(arguments: str) -> dict[str, Any]:
    given = {
        name: value for name, value in (parse_arguments(arguments) or {}).items() if value not in (None, "")
    }
    return given | ({"order_id": normalize_order_id(str(given["order_id"]))} if "order_id" in given else {})


class _RecordedView(View, frozen=True):
    order_id: str | None


def _result_of(step: Step) -> Result[Any]:
    """Enough of it for the loop to go the same way. The model gets the recorded text."""
    outcome = json.loads(step.data["result"])
    if step.status == "empty":
        return Empty(outcome.get("reason", ""))
    if step.status == "failed":
        return Failed(outcome.get("reason", ""), retryable=step.data.get("outage", False))
    if step.status == "ok":
        return Ok(_RecordedView(order_id=step.data.get("order_id")))
    about = outcome.get("result", {})
    fields = {
        "change": None,
        "title": outcome.get("card", ""),
        "order_id": about.get("order_id"),
        "customer": Party(id=about.get("customer") or "", name=""),
        "amount": None,
        "rule": "",
    }
    return Ok(Proposal.model_construct(**cast(Any, fields)))
