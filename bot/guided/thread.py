"""A conversation's messages, regrouped as turns."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.guided.ticket import with_ticket
from bot.guided.words import PLACEHOLDER, Words
from bot.locale import worded
from bot.memory.linked_ticket import GET_TICKET
from bot.memory.records import BotMessage, Call, Message, StaffMessage, ToolMessage
from tools.values.text import _


@dataclass(frozen=True)
class Step:
    """A call and what came of it."""

    tool: str
    arguments: dict[str, Any]
    status: str
    result: dict[str, Any]
    reason: str
    refusal: str  # the reason, in staff's language
    suggests: str | None  # see `Failed`


@dataclass
class Turn:
    words: Words
    steps: list[Step] = field(default_factory=list)
    reply: str = ""
    asks: tuple[str, str] | None = None
    settled: bool = False  # a card was carried out after it
    noted: bool = False  # something was noted after it, which may be its card's rejection

    @property
    def left_a_card(self) -> bool:
        return not self.noted and any(step.status == "pending" for step in self.steps)


def turns_of(messages: Sequence[Message]) -> list[Turn]:
    turns: list[Turn] = []
    calls: dict[str, Call] = {}
    for message in messages:
        if isinstance(message, StaffMessage):
            turns.append(Turn(Words.of(message.text)))
        elif not turns:
            continue
        elif isinstance(message, BotMessage):
            calls = {call.id: call for call in message.calls}
            turns[-1].reply, turns[-1].asks = message.text, message.asks
        elif isinstance(message, ToolMessage):
            if call := calls.get(message.call_id):
                step = _step(call, message)
                if step.tool == GET_TICKET:  # a ticket is pasted text
                    turns[-1].words = with_ticket(turns[-1].words, step.result)
                else:
                    turns[-1].steps.append(step)
        else:
            for turn in turns:
                turn.noted, turn.settled = True, turn.settled or message.executed
    return turns


def is_in_chinese(turns: Sequence[Turn]) -> bool:
    """By the latest message that has words. An id alone is in no language."""
    for turn in reversed(turns):
        if turn.words.is_chinese or re.search(r"[A-Za-z]{2}", PLACEHOLDER.sub("", turn.words.typed)):
            return turn.words.is_chinese
    return False


def latest_steps(turns: Sequence[Turn]) -> Iterator[Step]:
    for turn in reversed(turns):
        yield from reversed(turn.steps)


def _step(call: Call, message: ToolMessage) -> Step:
    outcome = _object(message.text)
    reason = outcome.get("reason") or _("I could not read the shop's answer.")
    return Step(
        tool=call.name,
        arguments=_object(call.arguments),
        status=outcome.get("status", "failed"),
        result=outcome.get("result") or {},
        reason=reason,
        refusal=outcome.get("for_staff") or worded(reason),
        suggests=outcome.get("suggests"),
    )


def _object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:  # a long result may have been cut short
        return {}
    return value if isinstance(value, dict) else {}
