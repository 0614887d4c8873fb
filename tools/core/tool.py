"""Turns a typed function into a tool: a schema for the model, checked arguments, three outcomes."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import ErrorDetails

from tools.core.abilities import why_not
from tools.core.context import Context
from tools.model.shop import ShopRefused, ShopUnavailable
from tools.rules.settings import STATE_RULES, Rules
from tools.values.personal import Personal
from tools.values.result import Empty, Failed, NotFound, Ok, Refusal, Result
from tools.values.text import _, all_of

Effect = Literal["read", "write", "low_risk"]
ToolFunction = Callable[..., Awaitable[Any]]

TIMEOUT_SECONDS = 15.0

_ARGUMENTS_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)
_SCHEMA_KEYS = ("type", "enum", "items", "description")


class Tool:
    """The function takes a `Context` and its arguments. It returns a view or a `Proposal`, or it raises
    `NotFound` or `Refusal`. Its docstring and its arguments' descriptions are written for the model.
    """

    rare: bool = False  # where room is short, a model has to search for it
    from_outside = False  # its name and schema are an MCP server's

    def __init__(self, function: ToolFunction, effect: Effect) -> None:
        self._function = function
        self.name = function.__name__
        self.description = " ".join((function.__doc__ or "").split())
        self.effect = effect
        self.arguments = _arguments_model(self.name, self._parameters())
        self.parameters = _compact_schema(self.arguments)
        self.free_text = frozenset(
            name
            for name, field in self.arguments.model_fields.items()
            if Personal("FREE_TEXT") in field.metadata
        )

    async def run(self, context: Context, arguments: Mapping[str, Any]) -> Result[BaseModel]:
        if reason := why_not(self.name, self.effect, context.shop.abilities):
            return Failed(reason, advice="Tell staff that. Offer to hand off.")
        # Models send null or "" for what they mean to leave out.
        given = {name: value for name, value in arguments.items() if not _is_blank(value)}
        try:
            checked = self.arguments.model_validate(given)
        except ValidationError as error:
            return self._bad_arguments(error.errors())

        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                value = await self._call(context, dict(checked))
        except NotFound as nothing:
            return Empty(str(nothing))
        except Refusal as refusal:
            return Failed(
                refusal.reason, retryable=refusal.retryable, advice=refusal.advice, suggests=refusal.suggests
            )
        except ShopRefused as refused:
            return Failed(str(refused))
        except (ShopUnavailable, TimeoutError, ConnectionError):
            return Failed(_("The shop did not answer."), retryable=True)
        return Ok(value)

    def is_on(self, rules: Rules) -> bool:
        """False when the rules refuse every call."""
        return self.name not in STATE_RULES or bool(rules.states[self.name])

    async def _call(self, context: Context, arguments: dict[str, Any]) -> BaseModel:
        result: BaseModel = await self._function(context, **arguments)
        return result

    def _parameters(self) -> list[inspect.Parameter]:
        """Those that the model gives: all but the context."""
        return list(inspect.signature(self._function, eval_str=True).parameters.values())[1:]

    def _bad_arguments(self, errors: list[ErrorDetails]) -> Failed:
        """Built from our own names and descriptions, as a value or an unknown name may be personal."""
        fields = self.arguments.model_fields
        needed: dict[str, None] = {}
        advice: dict[str, None] = {}
        for error in errors:
            name = str(error["loc"][0]) if error["loc"] else ""
            if name not in fields:
                advice[f"{self.name} takes only: {', '.join(self.parameters['properties'])}."] = None
                continue
            problem = "missing" if error["type"] == "missing" else f"wrong ({error['msg']})"
            advice[f"{name} is {problem}. {fields[name].description or ''}".strip()] = None
            needed[fields[name].title or _("the {argument}", argument=name.replace("_", " "))] = None
        return Failed(
            _("I need {what}.", what=all_of(needed))
            if needed
            else _("I could not make sense of that request."),
            advice=" ".join([*advice, "Correct the call, or ask staff for what you lack. Never guess."]),
        )


def tool(*, effect: Effect) -> Callable[[ToolFunction], Tool]:
    """`effect` has no default: "write" returns a `Proposal`, which takes a click to carry out."""
    return lambda function: Tool(function, effect)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _arguments_model(name: str, parameters: list[inspect.Parameter]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        parameter.name: (
            parameter.annotation,
            ... if parameter.default is parameter.empty else parameter.default,
        )
        for parameter in parameters
    }
    return create_model(name, __config__=_ARGUMENTS_CONFIG, **fields)


def _compact_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Without titles, defaults, limits and null alternatives: they cost tokens on every call."""
    schema = model.model_json_schema()
    return {
        "type": "object",
        "properties": {name: _compact(field) for name, field in schema["properties"].items()},
        "required": schema.get("required", []),
        "additionalProperties": False,
    }


def _compact(field: dict[str, Any]) -> dict[str, Any]:
    merged = field.get("anyOf", [{}])[0] | field
    return {
        key: _compact(merged[key]) if key == "items" else merged[key] for key in _SCHEMA_KEYS if key in merged
    }
