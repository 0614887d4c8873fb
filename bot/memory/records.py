"""What a conversation remembers. Every text in it is scrubbed."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue

from bot.privacy.scrubbed import Scrubbed
from tools.core.outcome import CardOutcome


class Call(BaseModel, frozen=True):
    id: str
    name: Scrubbed
    arguments: Scrubbed  # JSON text
    signature: dict[str, JsonValue] = {}  # opaque provider fields that must be replayed with the call


class StaffMessage(BaseModel, frozen=True):
    role: Literal["staff"] = "staff"
    text: Scrubbed


class BotMessage(BaseModel, frozen=True):
    role: Literal["bot"] = "bot"
    text: Scrubbed
    calls: tuple[Call, ...] = ()
    reasoning: Scrubbed | None = None
    asks: tuple[str, str] | None = None  # the guided driver's open question: its action and its name
    # What a provider wants back untouched within a turn, such as signed thinking. It is never stored.
    replay: dict[str, JsonValue] = Field(default={}, exclude=True, repr=False)


class ToolMessage(BaseModel, frozen=True):
    """A call's result, as JSON text with a `status`.

    ok has a `result`; empty a `reason`, which is also there `for_staff` if they read another language;
    failed has `advice` and `suggests` besides; pending, when a card waits for its click, has the `card`'s
    title, its `money`, and a `result` that names the order and the customer.
    """

    role: Literal["tool"] = "tool"
    call_id: str
    name: Scrubbed
    text: Scrubbed


class Note(BaseModel, frozen=True):
    """Context that asks for no answer: a card's outcome, or a colleague's remark in the thread."""

    role: Literal["note"] = "note"
    text: Scrubbed
    executed: bool = False  # set by code alone, when the note reports a change that the shop made
    card: CardOutcome | None = None  # what an outcome's text was made from. Format 1 kept only the text


Message = Annotated[StaffMessage | BotMessage | ToolMessage | Note, Field(discriminator="role")]


class Constraint(BaseModel, frozen=True):
    text: Scrubbed  # word for word
    source: str  # the Slack message that stated it
    at: float = 0
    customer: Scrubbed | None = None  # who was being discussed


class SummaryLine(BaseModel, frozen=True):
    """What is left of a turn that has left the window."""

    text: Scrubbed
    source: str
    at: float
    executed: bool = False
    card: CardOutcome | None = None


class Contact(BaseModel, frozen=True):
    """An email address or phone number that staff gave, as opposed to one that the shop did."""

    placeholder: Scrubbed
    source: str
    at: float
    used: bool = False  # it matched the customer of a card


class Recalled(BaseModel, frozen=True):
    """A long-term note or past case, in this conversation's placeholders."""

    text: Scrubbed
    on: date
    about: Scrubbed | None = None  # a customer's placeholder; None for the channel


class Facts(BaseModel, frozen=True):
    """What code extracted from tool results and staff's words. It outlives the history window."""

    order_id: Scrubbed | None = None
    customer: Scrubbed | None = None  # a placeholder such as [CUSTOMER_1]
    ticket: Scrubbed | None = None  # the helpdesk's ticket that outcomes and drafts go back to
    ticket_customer: Scrubbed | None = None
    requester: Scrubbed | None = None  # set in a ticket's own thread: their email's placeholder, or empty
    ticket_read: int | None = None  # there, how many of the customer's messages have come in
    constraints: tuple[Constraint, ...] = ()
    contacts: tuple[Contact, ...] = ()
    summary: tuple[SummaryLine, ...] = ()
    plan: tuple[Scrubbed, ...] = ()  # the steps of the last plan that failed or were skipped
    notes: tuple[Recalled, ...] = Field(default=(), exclude=True)  # loaded for each turn
