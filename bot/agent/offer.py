"""The tools that a model is shown: one list for every turn of a channel, and a search for the rest."""

import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from bot.agent.arguments import parse_arguments
from bot.models.protocol import ToolCall, ToolSpec
from tools import CHANGE_KINDS, TOOLS, Context, NotFound, Operation, Rules, Tool, View
from tools.core.abilities import SEND_REPLY
from tools.core.forms import ReasonInput
from tools.values.text import _

MOST_BYTES = 18_000  # of instructions and tools together
SHORTLIST = 5
FIND_TOOLS = "find_tools"
USE_TOOL = ToolSpec(
    "use_tool",
    "Call a tool that is not listed here.",
    {
        "type": "object",
        "properties": {"name": {"type": "string"}, "arguments": {"type": "object"}},
        "required": ["name", "arguments"],
    },
)
_MOST_HINT_CHARACTERS = 200


class _Found(View, frozen=True):
    tools: tuple[dict[str, Any], ...]  # as the operator's servers describe them: nothing personal


@dataclass(frozen=True)
class Offer:
    listed: Sequence[ToolSpec]
    unlisted: Sequence[ToolSpec] = ()

    @property
    def finder(self) -> Tool:
        async def find_tools(context: Context, query: Annotated[str, Field(max_length=500)]) -> _Found:
            if found := _best(self.unlisted, query):
                return _Found(tools=tuple(map(_as_json, found)))
            raise NotFound(_("I have no tool for that."))

        return Tool(find_tools, "read")

    def hint(self, asked: str) -> str:
        """The operator's unlisted tools that a message may be about, which saves the model a search."""
        found = _best([each for each in self.unlisted if each.name not in TOOLS], asked)[:3]
        shown = json.dumps([*map(_as_json, found)], ensure_ascii=False)
        return f"\nFor {USE_TOOL.name}, if one fits: {shown}" if found else ""


_latest: deque[tuple[object, Offer]] = deque(maxlen=8)  # rules can't be hashed


def offer_of(tools: Iterable[Tool], rules: Rules, always: Sequence[ToolSpec], instructions: str) -> Offer:
    given = (tuple(tools), rules, always, instructions)
    if (offer := next((offer for asked, offer in _latest if asked == given), None)) is None:
        _latest.appendleft((given, offer := _offer_of(*given)))
    return offer


def _offer_of(tools: Iterable[Tool], rules: Rules, always: Sequence[ToolSpec], instructions: str) -> Offer:
    """The everyday tools are always listed. What room is left goes to the operator's own, then the rare."""
    ranked = sorted((tool for tool in tools if tool.is_on(rules)), key=_rank)
    specs = [_spec(tool, rules) for tool in ranked]
    everyday = sum(_rank(tool) == 0 for tool in ranked)
    listed, unlisted = [*_said_once(specs[:everyday]), *always], specs[everyday:]
    room = MOST_BYTES - len(json.dumps(instructions)) - _size(listed)
    if _size(unlisted) <= max(room, 0):
        return Offer([*listed, *unlisted])
    room -= _size([_finder_spec("x" * _MOST_HINT_CHARACTERS), USE_TOOL])
    while _size(unlisted[:1]) <= room:
        room -= _size(unlisted[:1])
        listed.append(unlisted.pop(0))
    names = ", ".join(each.name for each in sorted(unlisted, key=lambda each: each.name not in TOOLS))
    if len(names) > _MOST_HINT_CHARACTERS:
        names = names[:_MOST_HINT_CHARACTERS].rpartition(",")[0]
    return Offer([*listed, _finder_spec(names), USE_TOOL], unlisted)


def unwrapped(call: ToolCall) -> ToolCall:
    """A call through `use_tool` as the call that it stands for, which then meets every check."""
    given = parse_arguments(call.arguments) if call.name == USE_TOOL.name else None
    if not given or not isinstance(given.get("name"), str):
        return call
    inner = given.get("arguments") or {}
    arguments = inner if isinstance(inner, str) else json.dumps(inner, ensure_ascii=False)
    return replace(call, name=given["name"], arguments=arguments)


def _rank(tool: Tool) -> int:
    is_a_plug_in = isinstance(tool, Operation) and tool.name not in {*CHANGE_KINDS, SEND_REPLY}
    return 1 if is_a_plug_in or tool.from_outside else 2 if tool.rare else 0


def _spec(tool: Tool, rules: Rules) -> ToolSpec:
    if tool.from_outside:
        return ToolSpec(tool.name, tool.description, tool.parameters)
    properties = dict(tool.parameters["properties"])
    for field in tool.form if isinstance(tool, Operation) else ():
        if isinstance(field, ReasonInput) and (reasons := getattr(rules, field.rule).reasons):
            properties["reason"] = {"type": "string", "enum": list(reasons)}
    required = {"required": tool.parameters["required"]} if tool.parameters.get("required") else {}
    return ToolSpec(tool.name, tool.description, {"type": "object", "properties": properties} | required)


def _said_once(specs: Iterable[ToolSpec]) -> list[ToolSpec]:
    """An argument that several tools share is described where it first stands."""
    said: set[tuple[str, str]] = set()

    def shortened(name: str, field: Mapping[str, Any]) -> Mapping[str, Any]:
        if (described := (name, field.get("description", ""))) in said:
            return {key: value for key, value in field.items() if key != "description"}
        said.add(described)
        return field

    shorter = []
    for spec in specs:
        properties = {name: shortened(name, field) for name, field in spec.parameters["properties"].items()}
        shorter.append(replace(spec, parameters={**spec.parameters, "properties": properties}))
    return shorter


def _finder_spec(examples: str) -> ToolSpec:
    query = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
    return ToolSpec(FIND_TOOLS, f"Search further tools by English keywords. Among them: {examples}", query)


def _as_json(spec: ToolSpec) -> dict[str, Any]:
    return {"name": spec.name, "description": spec.description, "parameters": dict(spec.parameters)}


def _size(specs: Iterable[ToolSpec]) -> int:
    """In the longest form that any of the APIs gives them."""
    return sum(len(json.dumps({"type": "function", "function": _as_json(each)})) + 2 for each in specs)


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W_]{3,}|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    return {word.removesuffix("s")[:6] for word in words} - {"the", "and", "for", "thi", "that", "with"}


def _best(specs: Sequence[ToolSpec], query: str) -> list[ToolSpec]:
    """A word counts for more the fewer tools have it, and double in a tool's name."""
    wanted = _stems(query)
    shared = {each.name: wanted & _stems(f"{each.name} {each.description}") for each in specs}
    having = Counter(word for words in shared.values() for word in words)

    def score(spec: ToolSpec) -> float:
        named = _stems(spec.name)
        return sum((1 + (word in named)) / having[word] for word in shared[spec.name])

    return sorted((each for each in specs if shared[each.name]), key=score, reverse=True)[:SHORTLIST]
