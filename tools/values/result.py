"""The three outcomes of a tool. "No such order" and "the shop is down" are different answers."""

from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from pydantic import BaseModel

T_co = TypeVar("T_co", bound=BaseModel, covariant=True)


@dataclass(frozen=True)
class Ok(Generic[T_co]):
    value: T_co


@dataclass(frozen=True)
class Empty:
    reason: str  # a sentence for staff: "There is no order #W9999999."


@dataclass(frozen=True)
class Failed:
    reason: str  # a sentence for staff, in our wording: an exception's text can hold personal data
    retryable: bool = False  # the shop is in trouble, as opposed to a rule or an argument saying no
    advice: str = ""  # for the model alone: what to ask or call next
    suggests: str | None = None  # what would get past it: another tool, or an argument of this one


Result: TypeAlias = Ok[T_co] | Empty | Failed


class Refusal(Exception):
    """Raised anywhere below a tool to end it with `Failed`: a rule or an argument says no."""

    def __init__(
        self, reason: str, advice: str = "", *, retryable: bool = False, suggests: str | None = None
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.advice = advice
        self.retryable = retryable
        self.suggests = suggests


class NotFound(Exception):
    """Raised anywhere below a tool to end it with `Empty`. The text is the sentence for staff."""
