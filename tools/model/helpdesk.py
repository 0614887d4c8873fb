"""What a helpdesk's connector provides."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Protocol, runtime_checkable

from pydantic import BaseModel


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


class CustomerTicket(BaseModel, frozen=True):
    """A ticket as its customer and the staff wrote it, personal data and all."""

    id: str
    link: str
    state: str
    subject: str
    requester_name: str | None  # None when one of the staff opened it in their own name
    requester_email: str | None
    comments: Sequence[Comment]  # oldest first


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
