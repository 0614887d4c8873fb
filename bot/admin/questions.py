"""Asking in a terminal, and trying the answers before any of them is saved."""

import asyncio
import inspect
import os
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager

import typer
from pydantic import TypeAdapter, ValidationError
from pydantic_settings import SettingsError

from bot.admin.checks.finding import Findings
from bot.admin.doctor import collected
from bot.config.settings import VARIABLES, Settings, load_settings
from bot.runtime.errors import describe_problem

CLEAR = "-"

Reader = Callable[[str], str | Awaitable[str]]


class Questions:
    def __init__(self, existing: Mapping[str, str]) -> None:
        self.values = dict(existing)

    def ask(
        self, name: str, question: str, read: Reader = str, *, default: str = "", secret: bool = False
    ) -> str:
        """For a setting. Enter keeps its value."""

        async def checked(typed: str) -> str:
            _check(name, value := await _read(read, typed))
            return value

        self.values[name] = answer(question, checked, self.values.get(name) or default, secret=secret)
        return self.values[name]

    def switch(self, name: str, question: str, *, default: bool) -> None:
        held = self.values.get(name)
        was_on = held.strip().lower() in ("true", "1", "yes", "on", "y", "t") if held else None
        is_on = typer.confirm(question, default=default if was_on is None else was_on)
        if is_on != was_on:
            self.values[name] = str(is_on).lower()

    @property
    def settings(self) -> Settings:
        """As the answers so far would make them. A wrong value that is yet to be asked for is left out."""
        usable = dict(self.values)
        for name, value in self.values.items():
            try:
                _check(name, value)
            except ValueError:
                usable[name] = ""
        with _in_the_environment(usable):
            try:
                return Settings(_env_file=None)
            except (ValidationError, SettingsError):  # the environment's own fault, which this one names
                return load_settings()

    def until_it_works(self, asking: Callable[[], object], check: Callable[[Settings], Findings]) -> None:
        """A failure may be kept, as a server can be down or out of this machine's reach."""
        while asking():
            trial = check(self.settings)
            with _in_the_environment(self.values):  # where connectors read their own settings
                found = asyncio.run(collected(trial))
            for verdict, text in found:
                typer.echo(f"  {verdict:4}  {text}")
            if all(each.verdict != "FAIL" for each in found) or not typer.confirm(
                "Answer again?", default=True
            ):
                return


def answer(question: str, read: Reader, held: str = "", *, secret: bool = False) -> str:
    shown = f"{question} [{'set' if secret else held}]" if held else question
    while True:
        # With piped answers there is no echo to hide, and hiding would read the terminal instead.
        hidden = secret and sys.stdin.isatty()
        typed = _unquoted(typer.prompt(shown, default="", show_default=False, hide_input=hidden))
        value = "" if typed == CLEAR else typed or held
        try:
            return value and asyncio.run(_read(read, value))
        except ValueError as error:
            typer.echo(f"That won't do: {str(error).rstrip('.')}.")


async def _read(read: Reader, typed: str) -> str:
    value = read(typed)
    return await value if inspect.isawaitable(value) else value


def _unquoted(typed: str) -> str:
    typed = typed.replace("\xa0", " ").strip()
    return (
        typed[1:-1].strip() if len(typed) > 1 and typed[0] + typed[-1] in ('""', "''", "“”", "``") else typed
    )


def _check(name: str, value: str) -> None:
    if "${" in value or not value.isprintable():
        raise ValueError(
            ".env can't hold ${ or an invisible character; copy it again, or set it in the environment"
        )
    if field := Settings.model_fields.get(VARIABLES.get(name, "")):
        adapter: TypeAdapter[object] = TypeAdapter(field.rebuild_annotation())
        try:
            adapter.validate_json(value) if field.default == {} else adapter.validate_python(value)
        except ValidationError as error:
            raise ValueError(describe_problem(error.errors()[0])) from None


@contextmanager
def _in_the_environment(values: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update({name: value for name, value in values.items() if value})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
