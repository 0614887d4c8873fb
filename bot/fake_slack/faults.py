"""Failures that a test asks for."""

from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

Fault: TypeAlias = Literal["rate_limit", "server_error", "cut_before_work", "cut_after_work"]


@dataclass
class Failure:
    how: Fault | Literal["refusal"]
    times: int | None  # None: until `heal`
    retry_after: int = 1
    error: str = ""


class Faults:
    def __init__(self, methods: Collection[str]) -> None:
        self._methods = methods
        self._waiting: defaultdict[str, deque[Failure]] = defaultdict(deque)

    def fail_next(self, method: str, how: Fault, *, times: int | None = 1, retry_after: int = 1) -> None:
        """With `times=None`, every call fails until `heal`."""
        if how not in get_args(Fault):
            raise ValueError(f"There is no fault {how!r}.")
        self._add(method, Failure(how, times, retry_after))

    def refuse_next(self, method: str, error: str, *, times: int | None = 1) -> None:
        """Answers with one of Slack's error codes. It is no mistake of the bot's, so not in `refusals`."""
        self._add(method, Failure("refusal", times, error=error))

    def heal(self) -> None:
        self._waiting.clear()

    def take(self, method: str) -> Failure | None:
        if not (waiting := self._waiting.get(method)):
            return None
        failure = waiting[0]
        if failure.times is not None:
            failure.times -= 1
            if failure.times <= 0:
                waiting.popleft()
        return failure

    def _add(self, method: str, failure: Failure) -> None:
        if method not in self._methods:
            raise ValueError(f"There is no method {method!r}.")
        self._waiting[method].append(failure)
