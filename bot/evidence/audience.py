"""What one customer may be told: the conversation without its notes and without other customers."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bot.evidence.sources import Result, results_in, strings
from bot.evidence.wording import words_of
from bot.memory.records import BotMessage, Facts, Message, Note, StaffMessage, ToolMessage
from bot.privacy.placeholders import CANONICAL
from bot.privacy.scrubbed import Scrubbed, fixed
from tools.values.order_ids import find_order_ids

RUN_WORDS = 4

_INTERNAL_TOOLS = ("recall", "remember", "hand_off", "create_ticket")
_INTERNAL_FIELDS = ("note", "notes", "tags")


@dataclass
class Audience:
    everything: Sequence[Message]
    known: Facts
    text: Scrubbed

    @cached_property
    def _results(self) -> list[Result]:
        return results_in(self.everything)

    @cached_property
    def _owners(self) -> dict[str, str]:
        """Each order's customer, by placeholder."""
        owners: dict[str, str] = {}
        for result in self._results:
            if len(customers := set(result.texts("customer"))) == 1:
                owners |= dict.fromkeys(result.texts("order_id"), customers.pop())
        return owners

    @cached_property
    def order_id(self) -> str | None:
        """The order that the text names, if it is of the customer in hand. Else the one in hand."""
        customer = self.known.customer
        named = [each for each in find_order_ids(self.text) if each in self._owners]
        return next((each for each in named if customer in (None, self._owners[each])), self.known.order_id)

    @cached_property
    def customer(self) -> str | None:
        return self._owners.get(self.order_id or "") or self.known.customer

    def may_hear_of(self, order_id: str | None) -> bool:
        """An order whose customer no result names counts as a stranger's."""
        return order_id in (None, self.order_id) or self._owners.get(order_id or "", "") == self.customer

    @cached_property
    def _of_others(self) -> list[Result]:
        return [
            result
            for result in self._results
            if not all(map(self.may_hear_of, result.texts("order_id")))
            or any(each.get("customer") not in (None, self.customer) for each in result.records)
        ]

    @cached_property
    def seen(self) -> list[Message]:
        """Earlier answers were worded for staff, so they are no source."""
        others = {each.position for each in self._of_others}
        bodies = {each.position: each.body for each in self._results}
        kept: list[Message] = []
        for position, message in enumerate(self.everything):
            if isinstance(message, ToolMessage):
                if position not in others and message.name not in _INTERNAL_TOOLS:
                    public = json.dumps(_public(bodies[position]), ensure_ascii=False, separators=(",", ":"))
                    kept.append(message.model_copy(update={"text": public}))
            elif isinstance(message, Note) and message.card:
                kept += [message] if self.may_hear_of(message.card.order_id) else []
            elif not isinstance(message, BotMessage):
                kept.append(message)
        return kept

    @property
    def facts(self) -> Facts:
        summary = (each for each in self.known.summary if each.card and self.may_hear_of(each.card.order_id))
        return self.known.model_copy(update={"notes": (), "summary": tuple(summary)})

    def objection(self) -> Scrubbed | None:
        """For words. Values are held against `seen` and `facts` by the usual checks."""
        open_texts = [text for result in results_in(self.seen) for text in result.texts()]
        strangers = _placeholders(*(text for each in self._of_others for text in each.texts()))
        if _placeholders(self.text) & (strangers - _placeholders(*open_texts)):
            return fixed("it holds another customer's details")
        asked = [each.text for each in self.everything if isinstance(each, StaffMessage)][-1:]
        said, sayable = _line(self.text), "\n".join(map(_line, [*open_texts, *asked]))
        if any(run in said and run not in sayable for note in self._internal() for run in _runs(note)):
            return fixed("it repeats an internal note")
        return None

    def _internal(self) -> Iterator[str]:
        yield from (each.text for each in self.known.notes)
        for result in self._results:
            if result.tool == "recall":
                yield from result.texts("text")
            if result.status == "ok":
                yield from result.texts(*_INTERNAL_FIELDS)
                notes = filter(_is_a_note, result.records)
                yield from (text for each in notes for text in strings(each.get("text")))


def _is_a_note(value: Any) -> bool:
    return isinstance(value, dict) and value.get("by") == "internal note"


def _public(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _public(each) for name, each in value.items() if name not in _INTERNAL_FIELDS}
    return [_public(each) for each in value if not _is_a_note(each)] if isinstance(value, list) else value


def _placeholders(*texts: str) -> set[str]:
    return {found[0] for text in texts for found in CANONICAL.finditer(text)}


def _line(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def _runs(note: str) -> set[str]:
    """A short note counts whole, unless it is one word."""
    words = words_of(note)
    starts = range(max(len(words) - RUN_WORDS, 0) + 1) if len(words) > 1 else ()
    return {f" {' '.join(words[start : start + RUN_WORDS])} " for start in starts}
