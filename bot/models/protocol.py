"""What the agent loop needs of a model, whichever way it is driven."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, Protocol

from bot.memory.records import Facts, Message


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Mapping[str, Any]  # JSON Schema


FOR_STAFF = "STAFF:"

# Choosing what to do; wording the answer from tool results; wording it again after a reply was held back.
Stage = Literal["decide", "answer", "retry"]


@dataclass(frozen=True)
class Prompt:
    instructions: str  # the same on every call, so that a provider can cache it
    facts: Facts
    messages: Sequence[Message]  # earlier turns, then this one: staff's message and the steps so far
    tools: Sequence[ToolSpec]
    briefing: str = ""  # the facts, summary and notes in words. It varies, so it follows the history
    stage: Stage = "decide"
    conversation: str = ""  # an opaque id, the same for all of a conversation's turns
    drafting: bool = False  # the answer is a text for the customer, unless it begins with FOR_STAFF
    for_ticket: bool = False  # a customer's ticket leads the turn, and wants a reply
    # Told the reply's text so far, by a model that streams. None of it has been checked.
    on_text: Callable[[str], None] | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON text as the model wrote it, so possibly broken
    signature: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Usage:
    model: str = ""
    variant: str | None = None  # the side of an A/B split
    input_tokens: int = 0
    output_tokens: int = 0
    cost: Decimal = Decimal(0)
    provider: str = ""  # whose API it speaks, as OpenTelemetry names them


@dataclass(frozen=True)
class Choice:
    """A button under an answer. Clicking it says `text`, as if the clicker had typed it."""

    label: str
    text: str
    form: Mapping[str, object] | None = None  # opens a form with these values; `text` is its tool and subject


@dataclass(frozen=True)
class Reply:
    """One step. With calls the loop goes on; without, the text is the answer (empty beside a card)."""

    text: str = ""
    calls: Sequence[ToolCall] = ()
    reasoning: str | None = None
    choices: Sequence[Choice] = ()
    asks: tuple[str, str] | None = None  # comes back as `BotMessage.asks`
    usage: Usage = Usage()
    replay: dict[str, Any] = field(default_factory=dict)  # comes back as `BotMessage.replay`


class ModelUnavailable(Exception):
    """The text is one sentence for staff, in our wording."""

    overflowed = False  # the prompt was too long, and a shorter one may pass
    usage = Usage()  # whose call it was


class Model(Protocol):
    @property
    def guided(self) -> bool:
        """True when code picks the calls and words the answers, so that it needs no prefetch or nudge."""

    async def start(self) -> None:
        """Return once a reply can be asked for. Raises SetupError; may be called again after that."""

    async def reply(self, prompt: Prompt) -> Reply: ...

    async def close(self) -> None: ...
