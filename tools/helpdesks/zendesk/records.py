"""The parts of Zendesk's answers that are used."""

from datetime import datetime

from pydantic import BaseModel, Field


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


class Via(BaseModel):
    channel: str | int = ""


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
    tags: list[str] = []
    via: Via = Via()
    from_messaging_channel: bool = False

    @property
    def is_chat(self) -> bool:
        return self.from_messaging_channel or self.via.channel in ("chat", "native_messaging", "whatsapp")


class Metadata(BaseModel):
    custom: dict[str, object] | None = None


class CommentRecord(BaseModel):
    id: int
    author_id: int
    body: str
    public: bool
    created_at: datetime
    via: Via = Via()
    metadata: Metadata = Metadata()

    @property
    def reply_marker(self) -> object:
        return (self.metadata.custom or {}).get("countersign_reply")


class EventAuthor(BaseModel):
    type: str = "bot"
    user_id: int | None = Field(default=None, alias="zen:support:user_id")


class EventContent(BaseModel):
    text: str | None = None


class Event(BaseModel):
    id: str
    type: str
    created_at: datetime
    author: EventAuthor = EventAuthor()
    content: EventContent = EventContent()


class View(BaseModel):
    id: int
    title: str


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


class TicketPage(Page):
    tickets: list[TicketRecord]


class Events(Page):
    events: list[Event]


class Views(Page):
    views: list[View]


class Articles(Page):
    articles: list[Article]
