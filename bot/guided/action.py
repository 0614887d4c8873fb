"""One thing that staff can ask for. To cover another tool, add an Action to `actions/`, and its examples."""

import re
import tomllib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from bot.guided.questions import Question
from bot.guided.thread import Turn
from bot.guided.words import Words
from bot.locale import say
from bot.models.protocol import Choice

if TYPE_CHECKING:
    from bot.guided.case import Case

# Between the parts of what a button says. Nobody types it, so a click is never taken for anything else.
CLICK_SEPARATOR = " · "

_EXAMPLES: dict[str, str] = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
_LONGEST_LABEL = 75


@dataclass(frozen=True, eq=False)
class Action:
    name: str  # what the model answers, and the key of its examples
    meaning: str  # for the model
    kind: Literal["read", "write", "errand", "talk", "declined"]  # an errand takes effect with no click
    cue: re.Pattern[str]  # words that name it outright. With a declined action they rule out any write
    run: Callable[["Case"], Awaitable[str]]  # called afresh at each step, until it returns the answer
    tools: tuple[str, ...] = ()  # it needs one of these
    deed: str = ""  # completes "Do you want me to …?", and is on its button
    verb: str = ""  # completes "Which order should I …?"
    fate: str = ""  # completes "Which items should …?"
    topic: str = ""  # in the list of what the bot can help with
    asks: tuple[Question, ...] = ()
    states: tuple[str, ...] = ("",)  # how the statuses begin of the orders that it usually suits
    covers: tuple[str, ...] = ()  # actions whose words are part of asking for this one
    amends: Callable[[Words, Turn], bool] | None = None  # whether a message corrects that turn's call

    @property
    def examples(self) -> list[str]:
        return _EXAMPLES[self.name].splitlines()

    @property
    def has_effect(self) -> bool:
        return self.kind in ("write", "errand")

    @property
    def label(self) -> str:
        deed = say(self.deed)
        return deed[:1].upper() + deed[1:]

    def wording(self, question: Question) -> str:
        return say(question.value, deed=say(self.deed), verb=say(self.verb), fate=say(self.fate))

    def button(self, order_id: str | None = None, answer: str = "") -> Choice:
        """Its text names the action and the order, so that it still holds when clicked much later."""
        text = CLICK_SEPARATOR.join(filter(None, [self.label, order_id, answer]))
        return Choice((answer or self.label)[:_LONGEST_LABEL], text)
