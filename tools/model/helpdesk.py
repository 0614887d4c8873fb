"""What a helpdesk's connector provides."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Protocol, runtime_checkable

from pydantic import BaseModel

from tools.values.text import StoredText


class HelpdeskUnavailable(Exception):
    """The helpdesk gave no usable answer. Writing again under the same key is safe."""

    def __init__(self, cause: str = "", *, wait_seconds: float = 0) -> None:
        super().__init__(cause)
        self.wait_seconds = wait_seconds  # how long it asked to be left alone


class HelpdeskRefused(Exception):
    """The helpdesk said no. The text names the cause and the fix, without personal data."""


class NewTicket(BaseModel, frozen=True):
    """Refers to an order by id. Only a hand-off to an outside helpdesk holds personal data."""

    subject: str
    body: str
    order_id: str | None = None
    urgent: bool = False
    hand_off: bool = False
    opened_at: datetime


class Ticket(NewTicket, frozen=True):
    id: str
    closed_at: datetime | None = None
    assignee: str | None = None  # by name, where the helpdesk assigns tickets
    link: str | None = None


class Comment(BaseModel, frozen=True):
    by: Literal["customer", "staff", "internal note"]
    at: datetime
    text: str
    id: str = ""  # unique within its ticket, and never changes
    author_email: str | None = None  # a customer's comment may be from someone who is copied in
    automatic: bool = False  # an out-of-office, a bounce or the helpdesk's own acknowledgement
    ours: bool = False  # a reply that this bot sent


class CustomerTicket(BaseModel, frozen=True):
    """A ticket as its customer and the staff wrote it, personal data and all."""

    id: str
    link: str
    state: str
    subject: str
    requester_name: str | None  # None when one of the staff opened it in their own name
    requester_email: str | None
    comments: Sequence[Comment]  # oldest first
    tags: Sequence[str] = ()
    why_no_reply: StoredText | None = None  # for staff, where the helpdesk can't carry a reply on it

    @property
    def is_solved(self) -> bool:
        return self.state in ("solved", "closed")

    @property
    def staff_replies(self) -> list[Comment]:
        return [each for each in self.comments if each.by == "staff" and not each.automatic]

    @property
    def customer_messages(self) -> list[Comment]:
        """What a person on the customer's side wrote, oldest first."""
        return [each for each in self.comments if each.by == "customer" and not each.automatic]


class PublicReply(BaseModel, frozen=True):
    text: str  # plain text: no markup or template in it may take effect
    tags: Sequence[str] = ()  # added to those that the ticket has
    solve: bool = False
    answers: int | None = None  # how many `customer_messages` its writer had seen


class CustomerWroteAgain(Exception):
    """The ticket has more `customer_messages` than the reply answers. Nothing was written."""


class TicketFilter(BaseModel, frozen=True):
    """Exactly one is set."""

    view: str | None = None  # its id or its name
    tag: str | None = None


class TicketUpdates(BaseModel, frozen=True):
    ticket_ids: Sequence[str]  # oldest change first. One may come again, but none is ever skipped
    cursor: str  # opaque: store it once these are dealt with, and pass it next time
    more: bool = False  # ask again at once


class Helpdesk(Protocol):
    async def check(self) -> str:
        """Reach it and prove the credentials, without writing. Returns a line that describes it."""

    async def open_ticket(self, key: str, ticket: NewTicket) -> tuple[Ticket, bool]:
        """The one ticket under this key, and whether this call opened it."""

    async def open_tickets(self, most: int) -> list[Ticket]:
        """Those that the bot opened and nobody has closed, oldest first."""


@runtime_checkable
class CustomerHelpdesk(Helpdesk, Protocol):
    """A helpdesk to which customers write, such as Zendesk."""

    def tickets_linked_in(self, text: str) -> list[str]:
        """The ids in links to this helpdesk's own host. Nothing is fetched."""

    async def read_ticket(self, ticket_id: str) -> CustomerTicket | None: ...

    async def add_note(self, ticket_id: str, key: str, text: str) -> None:
        """One comment under this key, which the customer can't see."""


@runtime_checkable
class ReplyingHelpdesk(Protocol):
    """A helpdesk through which a customer can be answered."""

    async def read_ticket(self, ticket_id: str) -> CustomerTicket | None: ...

    async def send_reply(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        """One public comment under this id, with its tags and state. The customer sees no mark of the id.

        Does nothing if it is there already. After `CustomerWroteAgain` or `HelpdeskRefused` nothing was
        sent. After `HelpdeskUnavailable` it may have been: ask `has_reply`.
        """

    async def has_reply(self, ticket_id: str, action_id: str) -> bool: ...

    async def finish_reply(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        """The tags and the state of a reply that went out, where those take calls of their own."""


@runtime_checkable
class WatchedHelpdesk(Protocol):
    """A helpdesk that can be polled for customers' tickets."""

    async def read_ticket(self, ticket_id: str) -> CustomerTicket | None: ...

    async def updated_tickets(self, wanted: TicketFilter, cursor: str | None) -> TicketUpdates:
        """One page of those that are new or changed since the cursor. Without one: those that are open."""
