"""Walking a tool's result by the personal-data marks on its fields."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from tools.lookups.views import ShortView
from tools.values.personal import Personal

Replace = Callable[[str, str], str]


def dump_marked(view: BaseModel, replace: Replace) -> dict[str, Any]:
    """The view as JSON data, with `replace(kind, value)` in place of each marked value."""
    return {
        name: _dump(value, kind, replace)
        for name, kind in _marks(type(view)).items()
        if (value := getattr(view, name)) is not None
        and not (isinstance(view, ShortView) and value == type(view).model_fields[name].default)
    }


def _dump(value: object, kind: str | None, replace: Replace) -> Any:
    if isinstance(value, BaseModel):
        return dump_marked(value, replace)
    if isinstance(value, list | tuple):
        return [_dump(each, kind, replace) for each in value]
    if isinstance(value, Mapping):
        return {name: _dump(each, kind, replace) for name, each in value.items()}
    if kind is not None and isinstance(value, str) and value.strip():
        return replace(kind, value)
    return to_jsonable_python(value)


@cache
def _marks(view: type[BaseModel]) -> dict[str, str | None]:
    return {name: _kind([*field.metadata, field.annotation]) for name, field in view.model_fields.items()}


def _kind(parts: Iterable[object]) -> str | None:
    for part in parts:
        if kind := part.kind if isinstance(part, Personal) else _kind(get_args(part)):
            return kind
    return None
