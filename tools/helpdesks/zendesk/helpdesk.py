"""Tickets, replies, internal notes and articles. Each write first looks whether it has been made already."""

from collections.abc import AsyncIterator, Mapping
from datetime import datetime

from tools.helpdesks.connection import PATIENCE_SECONDS, links_to
from tools.helpdesks.polling import Listed, updates_in, view_id
from tools.helpdesks.text import (
    HAND_OFF_TAG,
    MARKER,
    TAG,
    as_html,
    is_auto_reply,
    marker_of,
    without_placeholders,
)
from tools.helpdesks.zendesk import records
from tools.helpdesks.zendesk.api import Api, Rejected
from tools.helpdesks.zendesk.settings import ZendeskSettings
from tools.model.helpdesk import (
    Comment,
    CustomerTicket,
    CustomerWroteAgain,
    HelpdeskRefused,
    HelpdeskUnavailable,
    NewTicket,
    PublicReply,
    Ticket,
    TicketFilter,
    TicketUpdates,
)
from tools.model.shop import ShopNeedsFix
from tools.values.order_ids import find_order_ids
from tools.values.text import _

_TRIES = 3
_SYSTEM_USER = -1


def configured_zendesk(*, read_only: bool, patience_seconds: float = PATIENCE_SECONDS) -> "Zendesk":
    """Raises `HelpdeskRefused` for a wrong setting."""
    try:
        settings = ZendeskSettings.load()
    except ShopNeedsFix as fault:
        raise HelpdeskRefused(str(fault)) from None
    return Zendesk(Api(settings, read_only=read_only, patience_seconds=patience_seconds))


class Zendesk:
    def __init__(self, api: Api) -> None:
        self._api = api
        self.host = api.url.partition("://")[2]
        self._link = links_to(self.host, r"(?:agent/(?:#/)?)?tickets|hc/(?:[\w-]+/)?requests")

    async def aclose(self) -> None:
        await self._api.close()

    async def check(self) -> str:
        me = (await self._api.get(records.Me, "users/me")).user
        if me.id is None:
            raise HelpdeskRefused(self._api.wrong_credentials)
        if not me.is_staff:
            raise HelpdeskRefused(
                _("The bot's Zendesk user is an end user. Make it an agent in Admin Center.")
            )
        await self._with_external_id(marker_of("check"))
        ending = "" if self._api.uses_oauth else ", with an API token, which Zendesk ends on 30 April 2027"
        return f"Zendesk at {self.host}, as an {me.role}{ending}"

    def tickets_linked_in(self, text: str) -> list[str]:
        return list(dict.fromkeys(self._link.findall(text)))

    async def read_ticket(self, ticket_id: str) -> CustomerTicket | None:
        if (found := await self._ticket(ticket_id)) is None:
            return None
        return await self._whole(found, *await self._comments(ticket_id))

    async def _whole(
        self,
        found: records.OneTicket,
        comments: list[records.CommentRecord],
        authors: dict[int | None, records.User],
    ) -> CustomerTicket:
        ticket, users = found.ticket, _by_id(found) | authors
        # The bot's own notes are left out: a draft is no evidence for the next one.
        written = [_comment(each, users) for each in comments if not _is_ours(each)]
        if written and is_auto_reply(ticket.subject):
            written[0] = written[0].model_copy(update={"automatic": True})
        if ticket.is_chat and (chat := await self._chat(ticket.id, users)):
            copies = {str(each.id) for each in comments if each.via.channel == "chat_transcript"}
            written = sorted([*(c for c in written if c.id not in copies), *chat], key=lambda each: each.at)
        requester = users.get(ticket.requester_id)
        customer = None if requester is None or requester.is_staff else requester
        return CustomerTicket(
            id=str(ticket.id),
            link=self._link_to(ticket),
            state=ticket.status,
            subject=ticket.subject or "",
            requester_name=customer.name if customer else None,
            requester_email=customer.email if customer else None,
            comments=written,
            tags=ticket.tags,
            why_no_reply=_why_no_reply(ticket, customer),
        )

    async def add_note(self, ticket_id: str, key: str, text: str) -> None:
        """The ticket's stamp is read before its comments. So if an earlier try lands only after the look
        for its marker, the stamp is out of date and Zendesk turns this one down.
        """
        marker = marker_of(key)
        for _try in range(_TRIES):
            if (found := await self._ticket(ticket_id)) is None:
                raise HelpdeskRefused(_("The ticket is no longer there."))
            comments, _authors = await self._comments(ticket_id)
            if any(marker in each.body for each in comments):
                return
            if found.ticket.status == "closed":
                raise HelpdeskRefused(_("It is closed, and Zendesk takes no notes on a closed ticket."))
            if await self._update(found.ticket, {"comment": _internal(f"{text}\n\n{marker}")}):
                return
        raise HelpdeskUnavailable(_("The ticket keeps changing."))

    async def send_reply(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        """Guarded by the stamp as a note is, which also covers the tags and a last-moment message."""
        marker = marker_of(action_id)
        for _try in range(_TRIES):
            if (found := await self._ticket(ticket_id)) is None:
                raise HelpdeskRefused(_("The ticket is no longer there."))
            comments, authors = await self._comments(ticket_id)
            if any(each.reply_marker == marker for each in comments):
                return
            ticket = await self._whole(found, comments, authors)
            if reply.answers is not None and len(ticket.customer_messages) > reply.answers:
                raise CustomerWroteAgain
            if ticket.why_no_reply:
                raise HelpdeskRefused(ticket.why_no_reply)
            update: dict[str, object] = {
                "comment": {"html_body": as_html(reply.text), "public": True},
                "metadata": {"countersign_reply": marker},
            }
            if reply.tags:
                update["tags"] = list(dict.fromkeys([*ticket.tags, *reply.tags]))
            if reply.solve:
                update["status"] = "solved"
            if await self._update(found.ticket, update):
                return
        raise HelpdeskRefused(_("The ticket keeps changing."))

    async def has_reply(self, ticket_id: str, action_id: str) -> bool:
        if await self._ticket(ticket_id) is None:
            return False
        comments, _authors = await self._comments(ticket_id)
        return any(each.reply_marker == marker_of(action_id) for each in comments)

    async def finish_reply(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        """A reply is one write here."""

    async def updated_tickets(self, wanted: TicketFilter, cursor: str | None) -> TicketUpdates:
        return await updates_in(self._listed(wanted), cursor, by_change=not wanted.view)

    async def open_ticket(self, key: str, ticket: NewTicket) -> tuple[Ticket, bool]:
        """Zendesk forgets an idempotency key after two hours. The external id stays."""
        marker = marker_of(key)
        if earlier := await self._with_external_id(marker):
            return earlier, False
        about = f"Order {ticket.order_id}" if ticket.order_id else ""
        # With no requester it is the bot's own ticket, and no trigger writes to a customer.
        fields = {
            "subject": without_placeholders(ticket.subject),
            "comment": _internal("\n".join(filter(None, [about, ticket.body])) or ticket.subject),
            "priority": "high" if ticket.urgent else "normal",
            "external_id": marker,
            "tags": [HAND_OFF_TAG if ticket.hand_off else TAG],
        }
        for tries_left in reversed(range(_TRIES)):
            try:
                response = await self._api.request("POST", "tickets", key=marker, json={"ticket": fields})
                opened = self._summary(self._api.parsed(records.OneTicket, response).ticket, {})
                return opened, response.headers.get("x-idempotency-lookup") != "hit"
            except (HelpdeskUnavailable, Rejected) as trouble:
                # A rejection may be of a retried turn's other wording under the same key.
                if opened_anyway := await self._with_external_id(marker):
                    return opened_anyway, isinstance(trouble, HelpdeskUnavailable)
                if isinstance(trouble, Rejected) and trouble.status != 409:
                    raise
                if not tries_left:
                    break
        raise HelpdeskUnavailable(_("Zendesk did not say whether it opened the ticket."))

    async def open_tickets(self, most: int) -> list[Ticket]:
        """By search, which lags by some minutes."""
        found = await self._api.get(
            records.SearchResults,
            "search",
            query=f"type:ticket tags:{TAG} status<solved",
            sort_by="created_at",
            sort_order="asc",
            per_page=min(most, 100),
            include="tickets(users)",
        )
        return [self._summary(each, _by_id(found)) for each in found.results]

    async def public_articles(self, locale: str | None) -> tuple[str, list[records.Article]]:
        """The locale, by default the Help Center's own, and what anyone may read in it."""
        try:
            offered = await self._api.get(records.Locales, "help_center/locales")
        except Rejected:
            raise HelpdeskRefused(
                _("{host} has no Help Center. Activate it in Zendesk first.", host=self.host)
            ) from None
        locale = (locale or offered.default_locale).lower().replace("_", "-")
        if locale not in map(str.lower, offered.locales):
            raise HelpdeskRefused(
                _(
                    "The Help Center has no locale {locale}, only {offered}.",
                    locale=locale,
                    offered=", ".join(offered.locales),
                )
            )
        pages = self._api.pages(records.Articles, f"help_center/{locale}/articles")
        return locale, [each async for page in pages for each in page.articles if each.is_public]

    async def _listed(self, wanted: TicketFilter) -> AsyncIterator[Listed]:
        """Not by search, which lags and ends at 1,000."""
        if wanted.view:
            views = [
                (v.id, v.title) async for page in self._api.pages(records.Views, "views") for v in page.views
            ]
            pages = self._api.pages(records.TicketPage, f"views/{view_id(wanted.view, views)}/tickets")
        else:
            pages = self._api.pages(records.TicketPage, "tickets", sort="-updated_at")
        async for page in pages:
            for each in page.tickets:
                tagged = not wanted.tag or wanted.tag.lower() in each.tags
                changed_at = datetime.fromisoformat(each.updated_at)
                yield Listed(str(each.id), changed_at, tagged and each.status not in ("solved", "closed"))

    async def _update(self, ticket: records.TicketRecord, fields: Mapping[str, object]) -> bool:
        """False if the ticket has changed since it was read."""
        update = {**fields, "safe_update": True, "updated_stamp": ticket.updated_at}
        try:
            await self._api.request("PUT", f"tickets/{ticket.id}", json={"ticket": update})
        except Rejected as rejection:
            if rejection.status != 409:
                raise
            return False
        return True

    async def _chat(self, ticket_id: int, users: Mapping[int | None, records.User]) -> list[Comment]:
        return [
            Comment(
                id=event.id,
                by="customer" if event.author.type == "user" else "staff",
                at=event.created_at,
                text=event.content.text,
                author_email=users[event.author.user_id].email if event.author.user_id in users else None,
                automatic=event.author.type == "bot",
            )
            async for page in self._api.pages(records.Events, f"tickets/{ticket_id}/conversation_log")
            for event in page.events
            if event.type != "Comment" and event.content.text
        ]

    async def _ticket(self, ticket_id: str) -> records.OneTicket | None:
        try:
            return await self._api.get(records.OneTicket, f"tickets/{int(ticket_id)}", include="users")
        except Rejected as rejection:
            if rejection.status == 404:
                return None
            raise

    async def _comments(
        self, ticket_id: str
    ) -> tuple[list[records.CommentRecord], dict[int | None, records.User]]:
        comments: list[records.CommentRecord] = []
        authors: dict[int | None, records.User] = {}
        path = f"tickets/{int(ticket_id)}/comments"
        async for page in self._api.pages(records.Comments, path, include="users"):
            comments += page.comments
            authors |= _by_id(page)
        return comments, authors

    async def _with_external_id(self, marker: str) -> Ticket | None:
        found = await self._api.get(records.Tickets, "tickets", external_id=marker)
        return next((self._summary(each, {}) for each in found.tickets if each.external_id == marker), None)

    def _summary(self, ticket: records.TicketRecord, users: Mapping[int | None, records.User]) -> Ticket:
        assignee, first_line = users.get(ticket.assignee_id), (ticket.description or "").partition("\n")[0]
        return Ticket.model_validate(
            {
                "id": str(ticket.id),
                "subject": ticket.subject or "",
                "body": ticket.description or "",
                "order_id": next(iter(find_order_ids(first_line)), None),
                "urgent": ticket.priority in ("high", "urgent"),
                "opened_at": ticket.created_at,
                "closed_at": ticket.updated_at if ticket.status in ("solved", "closed") else None,
                "assignee": assignee.name if assignee else None,
                "link": self._link_to(ticket),
            }
        )

    def _link_to(self, ticket: records.TicketRecord) -> str:
        return f"{self._api.url}/agent/tickets/{ticket.id}"


def _why_no_reply(ticket: records.TicketRecord, customer: records.User | None) -> str | None:
    if ticket.status == "closed":
        return _("It is closed, and Zendesk takes no replies on a closed ticket.")
    if ticket.is_chat and not (customer and customer.email):
        return _("It is a chat with no email address, so answer it in Zendesk.")
    return None


def _is_ours(comment: records.CommentRecord) -> bool:
    return not comment.public and bool(MARKER.search(comment.body))


def _by_id(answer: records.WithUsers) -> dict[int | None, records.User]:
    return {user.id: user for user in answer.users}


def _comment(comment: records.CommentRecord, users: Mapping[int | None, records.User]) -> Comment:
    author = users.get(comment.author_id)
    by_zendesk = comment.author_id == _SYSTEM_USER or comment.via.channel == "rule"
    by_staff = by_zendesk or (author is not None and author.is_staff)
    return Comment(
        id=str(comment.id),
        by=("staff" if comment.public else "internal note") if by_staff else "customer",
        at=comment.created_at,
        text=comment.body,
        author_email=author.email if author else None,
        automatic=by_zendesk or is_auto_reply(comment.body),
        ours=comment.reply_marker is not None,
    )


def _internal(text: str) -> dict[str, object]:
    """Left out, `public` would follow the first comment."""
    return {"html_body": as_html(text), "public": False}
