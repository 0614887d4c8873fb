"""The files of τ²-bench retail."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from bot.runtime.errors import SetupError, describe_problem
from tools.shops.builtin import ShopDataError, read_shop_file
from tools.shops.builtin.importing import check_shop
from tools.shops.builtin.records import Json


class GoldCall(BaseModel, frozen=True):
    name: str
    arguments: dict[str, Any]


class _Criteria(BaseModel, frozen=True):
    actions: tuple[GoldCall, ...] | None = None


class _UserScenario(BaseModel, frozen=True):
    persona: str | None = None
    instructions: dict[str, str | None] | str


class Task(BaseModel, frozen=True, coerce_numbers_to_str=True):
    id: str
    user_scenario: _UserScenario
    evaluation_criteria: _Criteria

    @property
    def gold_calls(self) -> tuple[GoldCall, ...]:
        return self.evaluation_criteria.actions or ()

    @property
    def brief(self) -> str:
        """All that the simulated customer knows."""
        given = self.user_scenario.instructions
        parts = {"persona": self.user_scenario.persona}
        parts |= given if isinstance(given, dict) else {"instructions": given}
        return "\n".join(f"{name.replace('_', ' ')}: {text}" for name, text in parts.items() if text)


def load_shop(folder: Path) -> Json:
    try:
        shop: Json = read_shop_file(folder / "db.json")
        check_shop(shop)
    except ShopDataError as error:
        raise SetupError(f"{folder / 'db.json'} can't be used: {error}") from None
    return shop


def load_tasks(folder: Path, name: Path | None = None) -> list[Task]:
    path = folder / name if name else _tasks_file(folder)
    try:
        tasks = TypeAdapter(list[Task]).validate_json(path.read_bytes())
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"])) or "the file"
        raise SetupError(f"{path}: {key} is wrong: {describe_problem(problem)}.") from None
    if not tasks:
        raise SetupError(f"{path} holds no task.")
    return tasks


def _tasks_file(folder: Path) -> Path:
    found = [*folder.glob("tasks.json")] or sorted(folder.glob("tasks*.json"))
    if len(found) != 1:
        raise SetupError(f"{folder} has {len(found)} files named tasks*.json: name one with --tasks.")
    return found[0]
