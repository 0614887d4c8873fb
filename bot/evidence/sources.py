"""What a reply may draw on. Each part is worked out when a check first needs it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from bot.evidence.text import plain
from bot.memory.records import BotMessage, Facts, Message, Note, StaffMessage, ToolMessage
from tools.values.order_ids import find_order_ids, normalize_order_id

Json = dict[str, Any]

_QUESTION = re.compile(r"(?:^|(?<=[.!?\n。,]))[^.!?\n。,]{0,300}[?吗]")
# When something was written down, which is not when anything happened to an order.
_DATE_STAMP = re.compile(r'(?:Today is |"on": ?")\d{4}-\d\d-\d\d')


@dataclass(frozen=True)
class Result:
    """A tool's result. An old one may have lost any of its fields."""

    tool: str
    call_id: str
    position: int
    is_fresh: bool  # of this turn
    body: Json

    @property
    def status(self) -> str:
        return str(self.body.get("status", "ok"))

    @cached_property
    def records(self) -> list[Json]:
        """Every object in it, however deep."""
        return list(_objects(self.body))

    @cached_property
    def order_id(self) -> str | None:
        return next(filter(None, map(order_id_of, self.records)), None)

    def texts(self, *fields: str) -> Iterator[str]:
        """The text under these field names, or under all."""
        for record in self.records:
            for field in fields or record:
                yield from strings(record.get(field))


@dataclass
class Evidence:
    seen: Sequence[Message]
    facts: Facts
    card_waits: bool
    statuses: Mapping[str, str]
    instructions: str
    briefing: str
    today: date
    for_customer: bool = False  # then "we" is the shop, and not the bot

    @cached_property
    def turn_start(self) -> int:
        return max((n for n, each in enumerate(self.seen) if isinstance(each, StaffMessage)), default=0)

    @cached_property
    def request(self) -> str:
        """What staff wrote in this turn."""
        return plain("".join(m.text for m in self.seen[self.turn_start :] if isinstance(m, StaffMessage)))

    @cached_property
    def requested_orders(self) -> list[str]:
        return find_order_ids(self.request)

    @cached_property
    def results(self) -> list[Result]:
        return results_in(self.seen, self.turn_start)

    @cached_property
    def fresh(self) -> list[Result]:
        return [result for result in self.results if result.is_fresh]

    @cached_property
    def records(self) -> list[Json]:
        return [record for result in self.results for record in result.records]

    @cached_property
    def orders(self) -> list[tuple[str, Json]]:
        """Each record that is about one order, oldest first."""
        return [(order_id, record) for record in self.records if (order_id := order_id_of(record))]

    @cached_property
    def order_ids(self) -> set[str]:
        return {order_id for order_id, _ in self.orders}

    @cached_property
    def from_tools(self) -> str:
        """Less the calculator's, which says whatever the model puts in."""
        return plain("\n".join(text for r in self.results if r.tool != "calculate" for text in r.texts()))

    @cached_property
    def from_people(self) -> str:
        """Staff, cards' outcomes, what is remembered of both, and the shop's instructions."""
        facts = self.facts
        texts = [
            *(message.text for message in self.seen if isinstance(message, StaffMessage | Note)),
            *(each.text for each in facts.constraints),
            *(f"{note.about or ''} {note.text}" for note in facts.notes),
            *(line.text for line in facts.summary),
            *(contact.placeholder for contact in facts.contacts),
            *filter(None, [facts.order_id, facts.customer]),
            *self.statuses,
        ]
        return plain("\n".join([*texts, _DATE_STAMP.sub("", self.briefing), self.instructions]))

    @cached_property
    def stated_by_people(self) -> str:
        """Asking whether it comes tomorrow is no evidence that it does."""
        return _QUESTION.sub("", self.from_people).lower()

    @cached_property
    def text(self) -> str:
        """All of it, with earlier replies: their values passed this check while the results were whole."""
        earlier = self.seen[: self.turn_start]
        replies = "\n".join(each.text for each in earlier if isinstance(each, BotMessage) and not each.calls)
        stamps = [*_DATE_STAMP.findall(self.briefing), *(str(note.on) for note in self.facts.notes)]
        return "\n".join([self.from_tools, self.from_people, plain(replies), *stamps])

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()


def results_in(seen: Sequence[Message], turn_start: int = 0) -> list[Result]:
    return [
        Result(message.name, message.call_id, position, position >= turn_start, _parse(message.text))
        for position, message in enumerate(seen)
        if isinstance(message, ToolMessage)
    ]


def order_id_of(record: Json) -> str | None:
    order_id = record.get("order_id")
    return (normalize_order_id(order_id) or order_id) if isinstance(order_id, str) else None


def strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [str(each) for each in values if isinstance(each, str | int | float)]


def children(record: Json, field: str) -> list[Json]:
    value = record.get(field)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _parse(text: str) -> Json:
    try:
        body = json.loads(text)
    except ValueError:
        body = text
    return body if isinstance(body, dict) else {"result": body}


def _objects(value: object) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            if isinstance(each, dict | list):
                yield from _objects(each)
