"""What waits in the inbox. A job can hold raw text, so it is only ever stored sealed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, model_validator

from bot.inbox.ui_actions import UiAction
from bot.locale import ENGLISH, Language
from tools.core.outcome import CardOutcome

MAX_MESSAGE_CHARACTERS = 12_000
# These stand where a Slack member id would.
API_CALLER = "api"
TICKET_CALLER = "ticket"

_FORMAT_1_FLAGS = {
    "addresses_another": ("addressee", "colleague"),
    "mentions_bot": ("addressee", "bot"),
    "edited": ("via", "edit"),
    "chosen": ("via", "choice"),
    "prompted": ("via", "prompt"),
}


class Place(BaseModel, frozen=True):
    """Where an answer goes: a thread, or the top level of a direct message."""

    channel: str
    thread_ts: str | None = None


class Caller(BaseModel, frozen=True):
    user: str
    team: str | None = None


class File(BaseModel, frozen=True):
    id: str
    name: str
    kind: Literal[
        "text", "html", "email", "document", "transcript", "photo", "other", "transcribing", "undisclosed"
    ] = "other"
    url: str = ""  # to download it from; for a photo, to look at it
    size: int = 0
    text: str = ""  # where Slack's event held it
    dictated: bool = False  # a voice clip by the person who asks, and so their own words


class IncomingMessage(BaseModel, frozen=True):
    kind: Literal["said"] = "said"
    caller: Caller
    place: Place
    ts: str
    text: str
    direct: bool = False
    addressee: Literal["bot", "colleague", "anyone"] = "anyone"  # by a mention
    # An edit added the mention afterwards. A choice is a button under the bot's message `ts`. A prompt is any
    # other button, the shortcut or the command, and message `ts` stays as it is. For a ticket it is our post.
    via: Literal["typing", "edit", "choice", "prompt", "ticket"] = "typing"
    shared_outside: bool = False
    too_long: bool = False
    files: tuple[File, ...] = ()
    stops: str | None = None  # the trace id of the turn whose Stop button was clicked
    private: bool = False  # said with the slash command, or a button of its answer, and answered as that is
    response_url: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: Any) -> Any:
        """It had a flag for each addressee and each way."""
        if not isinstance(stored, dict):
            return stored
        return stored | dict(now for flag, now in _FORMAT_1_FLAGS.items() if stored.get(flag))

    @property
    def calls_the_bot(self) -> bool:
        return self.direct or self.addressee == "bot"

    @property
    def source(self) -> str:
        """Its name in history. An edit of message `ts` must not pass for the words of who prompted."""
        if self.via == "ticket":
            return f"{self.ts} {TICKET_CALLER}"
        return f"{self.ts} prompted" if self.via == "prompt" else self.ts


class ShortcutUsed(BaseModel, frozen=True):
    """The message shortcut was used. `about` holds that message, quoted, and its thread."""

    kind: Literal["pointed"] = "pointed"
    about: IncomingMessage
    response_url: str


class Rated(BaseModel, frozen=True):
    kind: Literal["rated"] = "rated"
    caller: Caller
    place: Place
    trace_id: str
    good: bool


class Asked(BaseModel, frozen=True):
    """A message that came through the HTTP API."""

    kind: Literal["asked"] = "asked"
    request_id: str
    text: str


class TicketChanged(BaseModel, frozen=True):
    kind: Literal["ticket_changed"] = "ticket_changed"
    ticket_id: str


class TicketMessage(BaseModel, frozen=True):
    """What a ticket's requester wrote, for a turn in its thread. Without text, nothing is left to answer."""

    kind: Literal["ticket_message"] = "ticket_message"
    ticket_id: str
    requester: str  # their email, if the helpdesk has one
    read: int  # how many of the customer's messages the thread has been shown
    is_cut: bool
    incoming: IncomingMessage


class TicketsHeld(BaseModel, frozen=True):
    """Staff are to hear why tickets come late."""

    kind: Literal["tickets_held"] = "tickets_held"
    why: Literal["flood", "budget", "helpdesk", "channel"]
    count: int = 0
    cause: str = ""


class Revised(BaseModel, frozen=True):
    """A message was edited or, without text, deleted."""

    kind: Literal["revised"] = "revised"
    place: Place
    ts: str
    text: str | None
    direct: bool = False


class Command(BaseModel, frozen=True):
    kind: Literal["command"] = "command"
    caller: Caller
    channel: str
    name: str
    text: str
    response_url: str


class Click(BaseModel, frozen=True):
    kind: Literal["click"] = "click"
    caller: Caller
    place: Place
    message_ts: str
    action: str
    value: str
    view_id: str | None = None  # the modal that this click opened, for the worker to fill
    then: tuple[str, ...] | None = None  # if it came of Approve all: the action ids that are still to follow


class Submitted(BaseModel, frozen=True):
    kind: Literal["submitted"] = "submitted"
    click: Click  # the one that opened the form
    values: dict[str, list[str]]


class Review(BaseModel, frozen=True):
    """Look at a card again: its time may be up, or its record has changed."""

    kind: Literal["review"] = "review"
    approval_id: str
    order_changed: bool = False  # by another card, so its terms may no longer hold


class CardPost(BaseModel, frozen=True):
    """A new message that a card calls for: news of a step, approvers' copies, or itself where it is gone."""

    kind: Literal["card_post"] = "card_post"
    approval_id: str
    what: Literal["news", "copies", "outcome"]
    steps: int  # how many the record had


class Outcome(BaseModel, frozen=True):
    """What became of a card, for its conversation's history."""

    kind: Literal["outcome"] = "outcome"
    text: str
    card: CardOutcome | None = None  # a job of format 1 has only the text
    approval_id: str
    executed: bool
    closes_case: bool
    address: str | None = None  # that an edit left on the card
    customer_id: str


class ForHelpdesk(BaseModel, frozen=True):
    """An internal note for a ticket or, without one, a new ticket."""

    kind: Literal["for_helpdesk"] = "for_helpdesk"
    key: str
    text: str
    place: Place  # where trouble is reported
    ticket_id: str | None = None
    subject: str = ""
    order_id: str | None = None
    language: Language = ENGLISH


class Watch(BaseModel, frozen=True):
    """Bring the watch list up to date."""

    kind: Literal["watch"] = "watch"
    channel: str | None = None  # and post it there
    redraw: UiAction | None = None  # an App Home, if the list no longer has the digest that it showed
    shown: str = ""


class Forget(BaseModel, frozen=True):
    kind: Literal["forget"] = "forget"


Job = (
    IncomingMessage
    | ShortcutUsed
    | Rated
    | Asked
    | TicketChanged
    | TicketMessage
    | TicketsHeld
    | Revised
    | Command
    | Click
    | Submitted
    | Review
    | CardPost
    | Outcome
    | ForHelpdesk
    | Forget
    | Watch
    | UiAction
)


class Envelope(BaseModel, frozen=True):
    trace_id: str
    due_at: float
    job: Annotated[Job, Field(discriminator="kind")]
