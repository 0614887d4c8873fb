"""Finds and reads scenario files. A mistake is one line with the file, the scenario and the key."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bot.config.policy import Policy
from bot.evals.own_shop import policy_of, shop_of
from bot.evals.scenario import Many, Part, Scenario, Text
from bot.evals.strict_yaml import read_yaml
from bot.runtime.errors import SetupError, describe_problem
from tools.shops.builtin import ShopDataError
from tools.shops.builtin.importing import check_shop
from tools.shops.builtin.records import Json

SHIPPED = Path(__file__).parent / "scenarios"

_PLAINER = {
    "extra_forbidden": "there is no such key; check its spelling and its indentation",
    "missing": "it is missing",
    "model_type": "it should hold keys with values",
    "dict_type": "it should hold keys with values",
    "tuple_type": "it should be a list",
    "string_type": "it should be text; put it in quotes",
    "string_too_short": "it is empty",
    "too_short": "it is empty",
}


class _File(Part, frozen=True):
    tags: Many[Text] = ()
    scenarios: tuple[Any, ...]


def load_scenarios(paths: Sequence[Path], shop: Json, tags: Sequence[str] = ()) -> list[Scenario]:
    """Those with any of `tags`, which may also be names. No path means the shipped ones."""
    found: dict[str, Scenario] = {}
    for path in dict.fromkeys(file for each in paths or [SHIPPED] for file in _files(each)):
        for scenario in _read(path, shop):
            if found.setdefault(scenario.name, scenario) is not scenario:
                raise SetupError(f"{path}: scenario {scenario.name}: name is taken; give each its own.")
    known = {tag for scenario in found.values() for tag in scenario.tags}
    if unknown := [tag for tag in tags if tag not in known and tag not in found]:
        raise SetupError(
            f"{unknown[0]} is no tag or scenario; the tags are: {', '.join(sorted(known)) or 'none'}."
        )
    return [each for each in found.values() if not tags or {each.name, *each.tags} & set(tags)]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted(each for each in path.rglob("*") if each.suffix.lower() in (".yaml", ".yml")):
        return files
    raise SetupError(f"{path} holds no .yaml file.")


def _read(path: Path, shop: Json) -> Iterator[Scenario]:
    document = read_yaml(path)
    if not isinstance(document, dict) or not document.get("scenarios"):
        raise SetupError(f"{path}: scenarios is missing or empty; list them under `scenarios:`.")
    try:
        file = _File.model_validate(document)
    except ValidationError as error:
        raise SetupError(f"{path}: {_explain(error, document)}.") from None
    for number, given in enumerate(file.scenarios, 1):
        name = given.get("name") if isinstance(given, dict) else None
        place = f"{path}: scenario {' '.join(str(name or number).split())}"
        try:
            scenario = Scenario.model_validate(given)
        except ValidationError as error:
            raise SetupError(f"{place}: {_explain(error, given)}.") from None
        if problem := next(_misfits(scenario, shop), None):
            raise SetupError(f"{place}: {problem.rstrip('.')}.")
        yield scenario.model_copy(update={"tags": tuple(dict.fromkeys(file.tags + scenario.tags))})


def _explain(error: ValidationError, given: Any) -> str:
    # A misspelt key also makes the right one missing, and the misspelling is the more useful to hear of.
    problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    cause = _PLAINER.get(problem["type"]) or describe_problem(problem)
    return f"{key} is wrong: {cause}" if (key := _key(problem, given)) else cause


def _key(problem: ErrorDetails, given: Any) -> str:
    """As it stands in the file, with lists counted from 1."""
    parts = []
    for part in problem["loc"]:
        if isinstance(part, int) and isinstance(given, list):
            parts.append(str(part + 1))
            given = given[part]
        elif isinstance(part, str) and part != "[key]":
            parts.append(" ".join(part.split()))
            given = given.get(part) if isinstance(given, dict) else None
    return ".".join(parts)


def _misfits(scenario: Scenario, sample: Json) -> Iterator[str]:
    today = datetime.now(UTC).date()
    try:
        Policy.model_validate(tables := policy_of(scenario, today))
    except ValidationError as error:
        yield _explain(error, tables)
    shop, which = shop_of(scenario, sample, today), "the sample shop"
    if scenario.shop is not None:
        which = "the scenario's shop"
        try:
            check_shop(shop)
        except ShopDataError as error:
            yield f"shop is wrong: {error}"
            return
    for section, records in scenario.final_shop:
        for key in records.keys() - shop[section].keys():
            yield f"final_shop.{section} is wrong: {which} has no {key}"
    for number, turn in enumerate(scenario.turns, 1):
        for order_id, fields in turn.change_orders.items():
            wrong = f"turns.{number}.change_orders is wrong"
            if order_id not in shop["orders"]:
                yield f"{wrong}: {which} has no {order_id}"
                continue
            try:
                check_shop(shop | {"orders": shop["orders"] | {order_id: shop["orders"][order_id] | fields}})
            except ShopDataError as error:
                yield f"{wrong}: {error}"
