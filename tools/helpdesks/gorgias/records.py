"""The parts of Gorgias's answers that are used."""

from datetime import UTC, datetime
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, Field

T = TypeVar("T")
Time = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]


class Person(BaseModel):
    name: str | None = None
    email: str | None = None


class Named(BaseModel):
    id: int
    name: str | None = None


class Address(BaseModel):
    address: str | None = None


class Source(BaseModel):
    sender: Address | None = Field(default=None, alias="from")
    to: list[Address] | None = None


class Message(BaseModel):
    id: int
    channel: str
    via: str | None = None
    from_agent: bool
    public: bool = True
    external_id: str | None = None
    rule_id: int | None = None
    sender: Person | None = None
    source: Source | None = None
    subject: str | None = None
    body_text: str | None = None
    stripped_text: str | None = None  # without the quoted thread
    headers: dict[str, object] | None = None
    created_datetime: Time
    sent_datetime: Time | None = None
    failed_datetime: Time | None = None

    @property
    def is_note(self) -> bool:
        return self.channel == "internal-note" or not self.public

    @property
    def has_failed(self) -> bool:
        return bool(self.failed_datetime and not self.sent_datetime)


class TicketRecord(BaseModel):
    id: int
    status: str
    subject: str | None = None
    excerpt: str | None = None
    priority: str | None = None
    external_id: str | None = None
    spam: bool | None = None
    customer: Person | None = None
    assignee_user: Person | None = None
    tags: list[Named] = []
    messages: list[Message] = []  # not in a list of tickets
    created_datetime: Time
    updated_datetime: Time | None = None
    closed_datetime: Time | None = None
    trashed_datetime: Time | None = None

    @property
    def is_open(self) -> bool:
        return self.status == "open" and not (self.spam or self.trashed_datetime)

    @property
    def shop_address(self) -> str | None:
        """The shop's email address that the ticket last used."""
        used = [
            address.address
            for each in self.messages
            if each.channel in ("email", "contact_form", "help-center") and each.source
            for address in ([each.source.sender] if each.from_agent else (each.source.to or [])[:1])
            if address and "@" in (address.address or "")
        ]
        return used[-1] if used else None

    def has_tag(self, name: str) -> bool:
        return any((tag.name or "").casefold() == name.casefold() for tag in self.tags)

    def message(self, marker: str) -> Message | None:
        return next((each for each in self.messages if each.external_id == marker), None)


class Cursor(BaseModel):
    next_cursor: str | None = None


class Page(BaseModel, Generic[T]):
    data: list[T]
    meta: Cursor
