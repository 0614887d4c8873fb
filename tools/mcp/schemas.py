"""A server's schema in the form that every provider takes. Calls are still checked against the original."""

import re
from itertools import count
from typing import Any

Json = dict[str, Any]

_KEPT_AT_THE_TOP = ("description", "$defs", "definitions")
_BY_NAME = ("properties", "patternProperties", "$defs", "definitions")
_COMBINING = ("anyOf", "oneOf", "allOf", "not", "if", "then", "else")
_NESTED = ("items", "prefixItems", "contains", "additionalProperties", *_COMBINING)
_DEEPEST = 8  # a reference may lead back to itself


def flattened(schema: Json) -> Json:
    """Providers refuse `anyOf` and its kin at the top, and an array without `items` anywhere."""
    properties, required = _arguments(schema, schema, 0)
    flat = {name: schema[name] for name in _KEPT_AT_THE_TOP if name in schema}
    flat |= {"type": "object", "properties": properties} | ({"required": required} if required else {})
    moved: Json = {}
    flat = dict(_mended(flat, schema, moved))
    return flat | {"$defs": _typed(flat, "$defs", dict) | moved} if moved else flat


def offered(schema: Json) -> tuple[Json, dict[str, str]]:
    """Flattened, under argument names that Anthropic takes; and the server's name for each of them."""
    flat, names = flattened(schema), dict[str, str]()
    for name in flat["properties"]:
        plain = re.sub(r"[^A-Za-z0-9_.-]", "_", name)[:64] or "_"
        tries = (f"{plain[:58]}_{number}" if number else plain for number in count())
        names[next(t for t in tries if t == name or not (t in names or t in flat["properties"]))] = name
    renamed = {name: plain for plain, name in names.items()}
    flat["properties"] = {renamed[name]: each for name, each in flat["properties"].items()}
    if "required" in flat:
        flat["required"] = [renamed.get(name, name) for name in flat["required"]]
    return flat, names


def _arguments(schema: object, root: Json, depth: int) -> tuple[Json, list[str]]:
    """Every argument that some branch takes, and those that all of them need."""
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return {}, []
    properties = dict(_typed(schema, "properties", dict))
    required = [each for each in _typed(schema, "required", list) if isinstance(each, str)]
    choices = [[each] for each in (*_typed(schema, "allOf", list), _referred(schema, root))]
    choices += [_typed(schema, "anyOf", list), _typed(schema, "oneOf", list)]
    choices.append([schema.get("then"), schema.get("else")])
    for choice in filter(None, choices):
        branches = [_arguments(each, root, depth + 1) for each in choice]
        for name in dict.fromkeys(name for taken, _ in branches for name in taken):
            first, *others = forms = [taken[name] for taken, _ in branches if name in taken]
            properties.setdefault(name, {"anyOf": forms} if any(each != first for each in others) else first)
        required += [name for name in branches[0][1] if all(name in needed for _, needed in branches)]
    return properties, list(dict.fromkeys(required))


def _typed(schema: Json, name: str, kind: type) -> Any:
    return schema[name] if isinstance(schema.get(name), kind) else kind()


def _referred(schema: Json, root: Json) -> object:
    start, *path = str(schema.get("$ref")).split("/")
    found: object = root if start == "#" and path else None
    for name in path:
        if isinstance(found, list):
            found = {str(index): each for index, each in enumerate(found)}
        found = found.get(name.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
    return found


def _mended(schema: Any, root: Json, moved: Json) -> Any:
    """What a reference finds outside the definitions is `moved` among them, as its place may be gone."""
    if isinstance(schema, list):
        return [_mended(each, root, moved) for each in schema]
    if not isinstance(schema, dict):
        return schema
    filled = schema | {name: _mended(schema[name], root, moved) for name in _NESTED if name in schema}
    for name in _BY_NAME:
        if named := _typed(schema, name, dict):
            filled[name] = {key: _mended(each, root, moved) for key, each in named.items()}
    if re.match(r"#/(?!\$defs/|definitions/)", target := _typed(schema, "$ref", str)):
        if (name := re.sub(r"\W", "_", target)) not in moved:
            moved[name] = {}  # it may refer to itself
            moved[name] = _mended(_referred(schema, root) or {}, root, moved)
        filled["$ref"] = f"#/$defs/{name}"
    is_array = "array" in (schema.get("type"), *_typed(schema, "type", list))
    return filled | {"items": {}} if is_array and not isinstance(filled.get("items"), dict) else filled
