"""What the loop tells the trace. Only what has been through the screen is passed on."""

import json
import re
from collections.abc import Awaitable, Iterable, Sequence
from datetime import date
from functools import lru_cache
from hashlib import sha256
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from bot.memory.records import BotMessage, Call, Facts, Message, ToolMessage
from bot.models.protocol import ModelUnavailable, Prompt, Reply, ToolCall
from bot.privacy.scrubbed import Scrubbed
from bot.privacy.scrubber import Scrubber
from bot.trace import recording, subjects
from bot.trace.record import Step
from tools import Failed, Ok, Proposal, Result
from tools.core.tool import Effect

T = TypeVar("T")

_RULE = re.compile(r"\(rule ([\w.]+)\)")


class OutsideTool(BaseModel, frozen=True):
    """A helpdesk's or an MCP server's, as the model saw it. A replay can't ask either."""

    name: str
    description: str
    parameters: dict[str, Any]
    effect: Effect
    from_outside: bool = True
    rare: bool = False


class Scene(BaseModel, frozen=True):
    """What a turn started from."""

    message: Scrubbed
    parts: tuple[Scrubbed, ...] = ()  # the messages that were merged into it, if several
    history: tuple[Message, ...] = ()
    facts: Facts = Facts()
    tools: tuple[str, ...] = ()
    shown: tuple[str, ...] | None = None  # the tools that the model was offered, if they were recorded
    read_only: bool = False
    outside_tools: tuple[OutsideTool, ...] = ()
    statuses: dict[str, str] = {}  # by order, as the evidence check read them
    rules: dict[str, Any] | None = None  # those that differ from the defaults, if they were recorded
    today: date
    drafting: bool = False
    guided: bool = False
    look_up: bool = False  # a bare order id, which takes no model


@lru_cache(maxsize=16)
def prompt_version(instructions: str) -> str:
    return sha256(instructions.encode()).hexdigest()[:8]


async def model_call(prompt: Prompt, asking: Awaitable[Reply]) -> Reply:
    recording.describe(prompt_version=prompt_version(prompt.instructions))
    with recording.step("model", "model", stage=prompt.stage) as step:
        if prompt.facts.notes:
            step.data["notes"] = [note.model_dump(mode="json") for note in prompt.facts.notes]
        try:
            reply = await asking
        except ModelUnavailable as error:
            step.name = error.usage.model or step.name
            step.data |= {"reason": str(error), "provider": error.usage.provider}
            raise
        usage = reply.usage
        step.name = usage.model or step.name
        step.data |= {
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "cost": str(usage.cost),
            "variant": usage.variant,
            "provider": usage.provider,
        }
        if reply.calls:
            offered = {tool.name for tool in prompt.tools}
            step.data["calls"] = [
                {"tool": c.name if c.name in offered else "unknown_tool"} for c in reply.calls
            ]
        return reply


def model_said(message: BotMessage) -> BotMessage:
    """The latest reply's words and reasoning, now that they are scrubbed."""
    if step := _latest("model"):
        step.data |= {"text": message.text, "reasoning": message.reasoning}
    return message


def model_called(calls: Iterable[Call]) -> None:
    """The latest reply's calls, now that their arguments are scrubbed."""
    if step := _latest("model"):
        step.data["calls"] = [{"tool": call.name, "arguments": call.arguments} for call in calls]


async def tool_call(call: ToolCall, running: Awaitable[T]) -> T:
    # The name is the model's own text until `tool_result` has the checked one.
    with recording.step("tool", "tool", call=_call_key(call.id)):
        return await running


@recording.guarded()
def tool_result(
    call: Call, message: ToolMessage, status: str, result: Result[Any], scrubber: Scrubber
) -> None:
    if (step := _latest("tool", call=_call_key(call.id))) is None:
        return
    step.name, step.status, step.data = (
        call.name,
        status,
        {"arguments": call.arguments, "result": message.text},
    )
    if isinstance(result, Ok):
        _about_order(step, result.value)
        if isinstance(result.value, Proposal) and result.value.rule:
            _rule_allows(call.name, result.value, scrubber)
    elif isinstance(result, Failed):
        step.data["outage"] = result.retryable
        if rule := _RULE.search(result.reason):
            recording.note("rule", rule[1], "refused", reason=json.loads(message.text).get("reason"))


async def direct_call(tool: str, running: Awaitable[Result[Any]]) -> Result[Any]:
    """A command's or a click's call. No screen stands before it, so its arguments and result stay out."""
    with recording.step("tool", tool) as step:
        result = await running
    _direct_result(step, result)
    return result


@recording.guarded()
def _direct_result(step: Step, result: Result[Any]) -> None:
    if isinstance(result, Ok):
        _about_order(step, result.value)
    else:
        step.status = "failed" if isinstance(result, Failed) else "empty"
        if rule := _RULE.search(result.reason):
            recording.note("rule", rule[1], "refused")


def order_found(order_id: str) -> None:
    """By a read outside the tools. What was typed may be anything, so only the shop's own id is kept."""
    if step := _latest("tool"):
        step.data["order_id"] = order_id
        recording.draws_on(subjects.order(order_id))


def checked(problem: Scrubbed | None) -> Scrubbed | None:
    """The evidence check's verdict on the latest reply."""
    data: dict[str, Any] = {"objection": problem} if problem else {}
    recording.note("evidence", "reply", "held back" if problem else "ok", **data)
    return problem


def _about_order(step: Step, value: object) -> None:
    if isinstance(order_id := getattr(value, "order_id", None), str):
        step.data["order_id"] = order_id
        recording.draws_on(subjects.order(order_id))


def _rule_allows(tool: str, proposal: Proposal, scrubber: Scrubber) -> None:
    texts = {
        "reason": proposal.rule,
        "needs_approver": proposal.needs_approver,
        "exception": proposal.exception,
    }
    # These are the rules' own sentences. Masking known values covers a plug-in that names the customer.
    scrubbed: dict[str, Any] = {
        name: scrubber.scrub_again(cast(Scrubbed, text)) for name, text in texts.items() if text
    }
    recording.note("rule", tool, "allowed", amount=str(proposal.amount), **scrubbed)


def _call_key(call_id: str) -> int:
    """A call's id is the model's own text too."""
    return hash(call_id)


def _latest(kind: str, **data: object) -> Step | None:
    steps: Sequence[Step] = active.trace.steps if (active := recording.current()) else ()
    return next((s for s in reversed(steps) if s.kind == kind and data.items() <= s.data.items()), None)
