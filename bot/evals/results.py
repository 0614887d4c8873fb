"""What a run leaves behind, and its file."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from bot.evals.observation import Observation
from bot.runtime.errors import SetupError

Aspect = Literal["tool", "arguments", "reply", "shop"]


class Check(BaseModel, frozen=True):
    aspect: Aspect
    passed: bool
    expected: str
    happened: str


class Exchange(BaseModel, frozen=True):
    """One message or click, with what came of it."""

    action: str
    shown: str = ""
    calls: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    steps: int = 0
    replies: int = 0  # that the model wrote for staff
    sent_back: int = 0  # of those, by the evidence check
    input_tokens: int = 0
    output_tokens: int = 0
    cost: Decimal = Decimal(0)
    seconds: float | None = None  # None for a click, and for a message that got no answer

    @classmethod
    def of(cls, action: str, seen: Observation, checks: tuple[Check, ...] = ()) -> "Exchange":
        return cls(
            action=action,
            shown=seen.text,
            calls=tuple(f"{call.tool}({call.arguments}): {call.status}" for call in seen.calls),
            checks=checks,
            steps=sum(report.steps for report in seen.reports),
            replies=sum(each.held_back + each.replied for each in seen.reports),
            sent_back=sum(report.held_back for report in seen.reports),
            input_tokens=sum(report.input_tokens for report in seen.reports),
            output_tokens=sum(report.output_tokens for report in seen.reports),
            cost=sum((report.cost for report in seen.reports), Decimal(0)),
            seconds=seen.seconds,
        )


class Attempt(BaseModel, frozen=True):
    scenario: str
    tags: tuple[str, ...]
    exchanges: tuple[Exchange, ...]

    @property
    def checks(self) -> list[Check]:
        return [check for exchange in self.exchanges for check in exchange.checks]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


class Run(BaseModel):
    format: Literal[1] = 1
    model: str
    started: datetime = Field(default_factory=lambda: datetime.now(UTC))
    finished: bool = False
    attempts: list[Attempt]


def save_run(run: Run, path: Path) -> None:
    try:
        path.write_text(run.model_dump_json(indent=1), "utf-8")
    except OSError as error:
        raise SetupError(f"{path} can't be written: {error.strerror}.") from None


def load_run(path: Path) -> Run:
    try:
        return Run.model_validate_json(path.read_text("utf-8-sig"))
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}.") from None
    except (ValidationError, UnicodeDecodeError):
        raise SetupError(f"{path} is not a run of this version: make one with `eval --out`.") from None
