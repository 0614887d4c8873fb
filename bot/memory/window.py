"""How turns age: whole at first, then with compressed results, then as a line of the summary.

Code writes the summary, from staff's words and cards' outcomes, so it costs nothing and can't hold a guess.
"""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from bot.memory.records import BotMessage, Message, Note, StaffMessage, SummaryLine, ToolMessage
from bot.privacy.scrubbed import Scrubbed, excerpts, fill, only_fields
from tools.values.pasted import own_words

MAX_TURNS = 10
MAX_TOKENS = 6000
WHOLE_TURNS = 3
SUMMARY_LINES = 6  # of requests, and as many again of changes that were made

# What a later request may refer back to. A status is not among them: it is always read afresh.
_LASTING = frozenset(
    {"order_id", "orders", "customer", "candidates", "name", "reference", "returns", "ticket_id"}
    | {"address", "email", "phone", "order", "other_order_ids", "list_id"}
    | {"items", "item_id", "item_ids", "product_id", "variants", "options", "quantity"}
    | {"price", "total", "amount", "payment_methods", "refund_methods", "payment_method_id", "label"}
)
# Whole words and placeholders: `[PERSON_12]` cut short would be someone else.
_OPENING = re.compile(r"\A(?:\[[A-Z0-9_]+\]|[!-~]{1,40}+|.){0,70}+", re.DOTALL)
_WIDE = re.compile(r"[^\x00-\u024f]")


class Turn(BaseModel, frozen=True):
    """A message and all that answered it. Dropping whole turns keeps each call with its result."""

    source: str
    at: float
    messages: tuple[Message, ...]
    compressed: bool = False

    @property
    def tokens(self) -> int:
        texts = [message.text for message in self.messages]
        texts += [call.arguments for m in self.messages if isinstance(m, BotMessage) for call in m.calls]
        return sum(len(text) // 4 + len(_WIDE.findall(text)) for text in texts)

    def compress(self) -> "Turn":
        def shorter(message: Message) -> Message:
            if isinstance(message, ToolMessage):
                return message.model_copy(update={"text": only_fields(message.text, "result", _LASTING)})
            return message

        if self.compressed:
            return self
        return self.model_copy(update={"messages": tuple(map(shorter, self.messages)), "compressed": True})

    def summary_line(self) -> SummaryLine | None:
        opening = self.messages[0]
        if isinstance(opening, Note) and opening.executed:
            return SummaryLine(
                text=_clipped(opening.text), source=self.source, at=self.at, executed=True, card=opening.card
            )
        if isinstance(opening, StaffMessage) and (words := own_words(opening.text)):
            return SummaryLine(text=fill("Staff: {}", _clipped(words)), source=self.source, at=self.at)
        return None


def _clipped(text: Scrubbed) -> Scrubbed:
    return excerpts(text, _OPENING)[0]


def fit(turns: list[Turn]) -> tuple[list[Turn], list[Turn]]:
    """The turns that stay in the window, and those that leave it. The newest always stays."""
    turns = [*(turn.compress() for turn in turns[:-WHOLE_TURNS]), *turns[-WHOLE_TURNS:]]
    sizes = [turn.tokens for turn in turns]
    start = max(0, len(turns) - MAX_TURNS)
    while start < len(turns) - 1 and sum(sizes[start:]) > MAX_TOKENS:
        start += 1
    return turns[start:], turns[:start]


def last_exchange(messages: Sequence[Message]) -> list[Message]:
    """The least that makes sense of a follow-up: what staff last wrote themselves, and the answer."""
    asked = [at for at, each in enumerate(messages) if isinstance(each, StaffMessage)]
    if not asked:
        return []
    answers = [each for each in messages[asked[-1] :] if isinstance(each, BotMessage) and not each.calls]
    words = own_words(messages[asked[-1]].text)
    return [StaffMessage(text=words), *answers[-1:]] if words else []


def summarized(summary: tuple[SummaryLine, ...], leaving: list[Turn]) -> tuple[SummaryLine, ...]:
    lines = [*summary, *filter(None, (turn.summary_line() for turn in leaving))]
    changes = [line for line in lines if line.executed][-SUMMARY_LINES:]
    requests = [line for line in lines if not line.executed][-SUMMARY_LINES:]
    return tuple(sorted([*changes, *requests], key=lambda line: line.at))
