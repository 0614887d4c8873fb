"""Errors that are meant for the operator."""

from pydantic_core import ErrorDetails


class SetupError(Exception):
    """Something must be put right before the product can run. The text is one line: cause, then fix."""


def describe_problem(problem: ErrorDetails) -> str:
    """One of pydantic's findings as part of a sentence, without the value, which may be a secret."""
    if problem["type"] == "extra_forbidden":
        return "there is no such key; check its spelling and its table"
    return problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
