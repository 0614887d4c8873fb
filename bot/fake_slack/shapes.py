"""The small checks that Block Kit's rules are made of. `at` is a JSON pointer, as in Slack's errors."""

from collections.abc import Collection
from typing import Any

from bot.fake_slack.directory import Json

PLAIN = ("plain_text",)
ANY_TEXT = ("plain_text", "mrkdwn")


class Invalid(Exception):
    def __init__(self, at: str, problem: str) -> None:
        super().__init__(f"{problem} [json-pointer:{at}]")


def text(parent: Json, key: str, at: str, longest: int, kinds: Collection[str]) -> None:
    if key in parent:
        text_object(parent[key], f"{at}/{key}", longest, kinds)


def text_object(value: Any, at: str, longest: int, kinds: Collection[str]) -> None:
    fields(value, at, "type text", "emoji" if kind(value, at, kinds) == "plain_text" else "verbatim")
    string(value, "text", at, longest)


def kind(value: Any, at: str, allowed: Collection[str]) -> str:
    if not isinstance(value, dict):
        raise Invalid(at, "must be an object")
    return one_of(value.get("type"), f"{at}/type", allowed)


def one_of(value: Any, at: str, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise Invalid(at, f"must be one of {', '.join(allowed)}")
    return value


def fields(value: Any, at: str, required: str, optional: str) -> Json:
    if not isinstance(value, dict):
        raise Invalid(at, "must be an object")
    if missing := set(required.split()) - set(value):
        raise Invalid(at, f"missing required field: {min(missing)}")
    if unknown := set(value) - set(f"{required} {optional}".split()):
        raise Invalid(at, f"invalid additional property: {min(unknown)}")
    return value


def string(parent: Json, key: str, at: str, longest: int, *, shortest: int = 1) -> None:
    if key in parent and not (isinstance(parent[key], str) and shortest <= len(parent[key]) <= longest):
        raise Invalid(f"{at}/{key}", f"must be a string of {shortest} to {longest} characters")


def items(value: Any, at: str, most: int, *, fewest: int = 1) -> list[tuple[str, Any]]:
    if not (isinstance(value, list) and fewest <= len(value) <= most):
        raise Invalid(at, f"must be a list of {fewest} to {most} items")
    return [(f"{at}/{index}", item) for index, item in enumerate(value)]


def distinct(values: list[str], at: str, name: str) -> None:
    if repeated := [value for value in values if values.count(value) > 1]:
        raise Invalid(at, f'{name} "{repeated[0]}" already exists')
