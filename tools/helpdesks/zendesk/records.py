"""The parts of Zendesk's answers that are used."""

from datetime import datetime

from pydantic import BaseModel


class User(BaseModel):
    id: int | None  # None for a visitor who is not signed in
    name: str
    email: str | None = None
    role: str

    @property
    def is_staff(self) -> bool:
        return self.role in ("agent", "admin")


class Me(BaseModel):
    user: User


class TicketRecord(BaseModel):
    id: int
    subject: str | None = None
    description: str | None = None
    status: str
    priority: str | None = None
    external_id: str | None = None
    requester_id: int | None = None
    assignee_id: int | None = None
    created_at: datetime
    updated_at: str  # goes back as it came


class CommentRecord(BaseModel):
    author_id: int
    body: str
    public: bool
    created_at: datetime


class Article(BaseModel):
    id: int
    title: str
    body: str | None = None
    html_url: str
    draft: bool
    user_segment_id: int | None = None
    user_segment_ids: list[int] | None = None

    @property
    def is_public(self) -> bool:
        return not (self.draft or self.user_segment_id or self.user_segment_ids)


class WithUsers(BaseModel):
    users: list[User] = []


class OneTicket(WithUsers):
    ticket: TicketRecord


class Tickets(BaseModel):
    tickets: list[TicketRecord]


class SearchResults(WithUsers):
    results: list[TicketRecord]


class Locales(BaseModel):
    locales: list[str]
    default_locale: str


class Cursor(BaseModel):
    has_more: bool
    after_cursor: str | None = None


class Page(WithUsers):
    meta: Cursor


class Comments(Page):
    comments: list[CommentRecord]


class Articles(Page):
    articles: list[Article]
