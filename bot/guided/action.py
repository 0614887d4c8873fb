"""One thing that staff can ask for, and the case that it works on. The actions are in `actions/`.

An action is a plain function from top to bottom. A call whose result is not there yet interrupts it; the loop
runs the call, and at the next step the action starts again and gets further.
"""

import json
import re
import secrets
import tomllib
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar

from pydantic import BaseModel

from bot.guided.engine import Engine
from bot.guided.names import names_any
from bot.guided.questions import Question
from bot.guided.thread import Step, Turn
from bot.guided.wording import paragraphs
from bot.guided.words import Words
from bot.locale import say, worded
from bot.memory.records import Facts
from bot.models.protocol import Choice, Reply, ToolCall
from tools import OPERATIONS
from tools.values.text import _

# Between the parts of what a button says. Nobody types it, so a click is never taken for anything else.
CLICK_SEPARATOR = " · "

_EXAMPLES: dict[str, str] = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
_LONGEST_LABEL = 75
V = TypeVar("V", bound=BaseModel)
UNNAMED = re.compile("(?!)")  # the cue of an action that only its examples make known
CANNOT = _("I can't do that here.")
_MOST_BUTTONS, _MOST_FORMS = 10, 3
# What tells two calls of a tool apart. Free text does not, as it may come back scrubbed differently.
_SUBJECTS = ("order_id", "product_id", "customer", "email", "phone", "name")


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
    covers: tuple[str, ...] = ()  # actions whose words are part of asking for this one
    amends: Callable[[Words, Turn], bool] | None = None  # whether a message corrects that turn's call

    @property
    def examples(self) -> list[str]:
        return _EXAMPLES[self.name].splitlines()

    @property
    def has_effect(self) -> bool:
        return self.kind in ("write", "errand")

    @property
    def opens_form(self) -> bool:
        return self.kind == "write" and self.cue is UNNAMED

    @property
    def takes_any_text(self) -> bool:
        """What follows its words is a ticket's or a note's text, and no request."""
        return self.kind == "errand" and not self.verb

    @property
    def label(self) -> str:
        deed = worded(self.deed)
        return deed[:1].upper() + deed[1:]

    def wording(self, question: Question) -> str:
        return worded(question.value.filled(deed=self.deed, verb=self.verb, fate=self.fate))

    def button(self, order_id: str | None = None, answer: str = "") -> Choice:
        """Its text names the action and the order, so that it still holds when clicked much later."""
        text = CLICK_SEPARATOR.join(filter(None, [self.label, order_id, answer]))
        return Choice((answer or self.label)[:_LONGEST_LABEL], text)


class Interruption(Exception):
    def __init__(self, reply: Reply) -> None:
        self.reply = reply


@dataclass(frozen=True)
class Utterance:
    words: Words
    answers: Question | None = None


@dataclass(frozen=True)
class Case:
    action: Action
    said: Sequence[Utterance]  # the request, then the answers to our questions about it
    earlier: Sequence[Turn]  # the turns before the request
    steps: Sequence[Step]  # taken for the latest message
    facts: Facts
    tools: Collection[str]
    topics: Sequence[str]
    engine: Engine
    among_others: bool = False  # only one question can be open, so a form stands in for each
    doubts: Sequence[Action] = ()  # what the words may mean, if they are too unclear for a card

    @property
    def request(self) -> Words:
        return self.said[0].words

    @property
    def text(self) -> str:
        return "\n".join(said.words.text for said in self.said)

    def can(self, action: Action) -> bool:
        return not action.tools or any(tool in self.tools for tool in action.tools)

    def answer_to(self, *questions: Question) -> Words | None:
        return next((said.words for said in reversed(self.said) if said.answers in questions), None)

    def call_all(self, calls: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Step]:
        """Several calls in one step."""
        if any(tool not in self.tools for tool, _ in calls):
            self.finish(worded(CANNOT))
        taken = [self._taken(*call) for call in calls]
        for (tool, arguments), step in zip(calls, taken, strict=True):
            # A second card of a kind would replace the first.
            clashes = step and step.arguments.get("item_ids") != arguments.get("item_ids")
            if tool in OPERATIONS and (self.doubts or (self.among_others and clashes)):
                self.form(arguments.get("order_id") or arguments["customer"], **arguments)
        if missing := [tool_call(*call) for call, step in zip(calls, taken, strict=True) if not step]:
            raise Interruption(Reply(calls=missing))
        return [step for step in taken if step]

    def call_each(self, tool: str, each: Iterable[Mapping[str, Any]]) -> list[Step]:
        return self.call_all([(tool, arguments) for arguments in each])

    def call(self, tool: str, **arguments: Any) -> Step:
        return self.call_each(tool, [arguments])[0]

    def read(self, view: type[V], tool: str, **arguments: Any) -> V:
        """A call's result. Without one, its reason is the answer."""
        step = self.call(tool, **arguments)
        if step.status != "ok":
            self.finish(step.refusal)
        return view.model_validate(step.result)

    def propose(self, tool: str, **arguments: Any) -> str:
        """Nothing is left to say if a card came of it."""
        step = self.call(tool, **arguments)
        return "" if step.status == "pending" else step.refusal

    def ask(
        self,
        question: Question,
        *,
        before: str = "",
        after: str = "",
        answers: Sequence[str] = (),
        order_id: str | None = None,
    ) -> NoReturn:
        """Each of `answers` becomes a button."""
        order_id = order_id or (next(iter(self.request.order_ids), None) if self.among_others else None)
        if self.among_others and self.action.kind == "write" and order_id:
            self.form(order_id, before)
        asking = self.action.wording(question) + ("\n" if after.startswith("- ") else " ") + after
        buttons = [self.action.button(order_id, answer) for answer in answers[:_MOST_BUTTONS]]
        text = paragraphs(before, asking.strip())
        raise Interruption(Reply(text=text, choices=buttons, asks=(self.action.name, question.name)))

    def offer(
        self, *actions: Action, before: str = "", order_id: str | None = None, as_forms: bool = False
    ) -> NoReturn:
        """Leave it to staff whether to do a thing, or which of several."""
        if not (possible := [action for action in actions if self.can(action)]):
            self.finish(before or worded(CANNOT))
        wants_forms = as_forms or self.among_others or any(action.opens_form for action in possible)
        if order_id and wants_forms and all(action.kind == "write" for action in possible):
            replace(self, action=possible[0], doubts=possible).form(order_id, before)
        first, question = possible[0], Question.ACTION if possible[1:] else Question.CONFIRM
        text = paragraphs(before, first.wording(question))
        buttons = [action.button(order_id) for action in possible]
        raise Interruption(Reply(text=text, choices=buttons, asks=(first.name, question.name)))

    def form(self, subject: str, before: str = "", /, **filled: object) -> NoReturn:
        """Buttons that open the forms of what may be meant, with what is known filled in."""
        is_an_order = subject.startswith("#")
        order = self.call("get_order", order_id=subject) if is_an_order else None
        if order and order.status != "ok":
            self.finish(order.refusal)
        known: dict[str, Any] = order.result if order else {"customer": subject}
        buttons = []
        if not filled.get("item_ids"):
            named = [i for i in known.get("items", ()) if names_any(self.request.own, [i["name"]])]
            filled["item_ids"] = [i["item_id"] for i in named] if len(named) == 1 else []
        actions = dict.fromkeys([self.action, *self.doubts])
        for tool in dict.fromkeys(tool for action in actions for tool in action.tools if tool in self.tools):
            if (operation := OPERATIONS[tool]).about == "customer":
                buttons.append(Choice(worded(operation.button), f"{tool} {known['customer']}", filled))
            elif order and tool in known.get("open_now", [tool]):
                buttons.append(Choice(f"{worded(operation.button)} · {subject}", f"{tool} {subject}", filled))
        request = say("Request: {deed}", deed=self.action.deed) + (f" ({subject})." if order else ".")
        if not any(button.text.split()[0] in self.action.tools for button in buttons):
            request += " " + say("The state of the order, or the rules, do not allow that.")
        if order and self.doubts[1:] and buttons and not self.action.cue.search(self.text):
            request = say("A request about {order} may mean one of these.", order=subject)
        advice = say("Open the form to check it and fill in the rest.") if buttons else ""
        raise Interruption(Reply(text=f"{request} {advice} {before}".strip(), choices=buttons[:_MOST_FORMS]))

    def finish(self, text: str) -> NoReturn:
        raise Interruption(Reply(text=text))

    def _taken(self, tool: str, arguments: Mapping[str, Any]) -> Step | None:
        subject = {name: arguments[name] for name in _SUBJECTS if arguments.get(name)}
        return next(
            (s for s in self.steps if s.tool == tool and subject.items() <= s.arguments.items()), None
        )


def tool_call(tool: str, arguments: Mapping[str, Any]) -> ToolCall:
    given = {name: value for name, value in arguments.items() if value is not None}
    return ToolCall(f"call_{secrets.token_hex(6)}", tool, json.dumps(given, ensure_ascii=False))
