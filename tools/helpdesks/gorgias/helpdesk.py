"""Tickets, replies and internal notes. Each write first looks for its own `external_id`.

Gorgias has no conditional write, so a write that got no answer is looked for and never repeated here.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from tools.helpdesks.connection import links_to
from tools.helpdesks.gorgias.api import Api, GorgiasSettings, Missing
from tools.helpdesks.gorgias.records import Message, Named, Page, TicketRecord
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

SENDING_PAUSES = (0.0, 0.5, 1.0, 2.0)
LATEST_TICKETS = 500
_NOT_BY_EMAIL = _("This ticket did not come by email, so answer it in Gorgias.")
_NOT_YET_SENT = _("Gorgias has taken the reply, but has not yet said that it is sent.")


def configured_gorgias(*, read_only: bool) -> "Gorgias":
    """Raises `HelpdeskRefused` for a wrong setting."""
    try:
        return Gorgias(Api(GorgiasSettings.load(), read_only=read_only))
    except ShopNeedsFix as fault:
        raise HelpdeskRefused(str(fault)) from None


class Gorgias:
    def __init__(self, api: Api) -> None:
        self._api = api
        self.host = api.url.partition("://")[2]
        self._link = links_to(self.host, r"app/(?:ticket|views/\d+)")

    async def aclose(self) -> None:
        await self._api.close()

    async def check(self) -> str:
        await self._with_external_id(marker_of("check"))
        return f"Gorgias at {self.host}"

    def tickets_linked_in(self, text: str) -> list[str]:
        return list(dict.fromkeys(self._link.findall(text)))

    async def read_ticket(self, ticket_id: str) -> CustomerTicket | None:
        ticket = await self._ticket(ticket_id)
        return self._whole(ticket) if ticket else None

    async def add_note(self, ticket_id: str, key: str, text: str) -> None:
        ticket, marker = await self._existing(ticket_id), marker_of(key)
        if not ticket.message(marker):
            note = self._message("internal-note", marker, text)
            await self._api.request("POST", f"tickets/{ticket.id}/messages", json=note)

    async def send_reply(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        ticket, marker = await self._existing(ticket_id), marker_of(action_id)
        if not ticket.message(marker):
            if reply.answers is not None and len(self._whole(ticket).customer_messages) > reply.answers:
                raise CustomerWroteAgain
            email = self._message("email", marker, reply.text) | self._envelope(ticket)
            with suppress(HelpdeskUnavailable):  # the ticket will tell
                await self._api.request("POST", f"tickets/{ticket.id}/messages", json=email)
        try:
            ticket, message = await self._once_settled(ticket_id, marker)
            if not message.has_failed:
                return await self._tag_and_close(ticket, message, reply)
        except HelpdeskRefused as refusal:  # too late to mean that nothing was sent
            raise HelpdeskUnavailable(str(refusal)) from None
        raise HelpdeskRefused(_("Gorgias could not send the reply. The ticket says why."))

    async def has_reply(self, ticket_id: str, action_id: str) -> bool:
        ticket = await self._ticket(ticket_id)
        message = ticket.message(marker_of(action_id)) if ticket else None
        if message is None or message.has_failed:
            return False
        if not message.sent_datetime:
            raise HelpdeskUnavailable(_NOT_YET_SENT)
        return True

    async def finish_reply(self, ticket_id: str, action_id: str, reply: PublicReply) -> None:
        ticket = await self._existing(ticket_id)
        if (message := ticket.message(marker_of(action_id))) and message.sent_datetime:
            await self._tag_and_close(ticket, message, reply)

    async def updated_tickets(self, wanted: TicketFilter, cursor: str | None) -> TicketUpdates:
        return await updates_in(self._listed(wanted), cursor, by_change=not wanted.view)

    async def open_ticket(self, key: str, ticket: NewTicket) -> tuple[Ticket, bool]:
        marker = marker_of(key)
        if earlier := await self._with_external_id(marker):
            return earlier, False
        about = f"Order {ticket.order_id}" if ticket.order_id else ""
        text = "\n".join(filter(None, [about, ticket.body])) or ticket.subject
        fields = {
            "subject": without_placeholders(ticket.subject),
            "channel": "api",
            "via": "api",
            "from_agent": True,
            "customer": {"email": self._api.email},
            "messages": [self._message("internal-note", None, text)],
            "priority": "high" if ticket.urgent else "normal",
            "external_id": marker,
            "tags": [{"name": HAND_OFF_TAG if ticket.hand_off else TAG}],
        }
        try:
            return self._summary(await self._api.call(TicketRecord, "POST", "tickets", json=fields)), True
        except HelpdeskUnavailable:
            if opened_anyway := await self._with_external_id(marker):
                return opened_anyway, True
            raise

    async def open_tickets(self, most: int) -> list[Ticket]:
        """Among the latest only, as the list has no filter by tag."""
        latest = []
        async for each in self._api.each(Page[TicketRecord], "tickets", order_by="created_datetime:desc"):
            latest.append(each)
            if len(latest) == LATEST_TICKETS:
                break
        return [self._summary(each) for each in reversed(latest) if each.is_open and each.has_tag(TAG)][:most]

    async def _listed(self, wanted: TicketFilter) -> AsyncIterator[Listed]:
        if wanted.view:
            views = [(each.id, each.name or "") async for each in self._api.each(Page[Named], "views")]
            tickets = self._api.each(Page[TicketRecord], "tickets", view_id=view_id(wanted.view, views))
        else:
            tickets = self._api.each(Page[TicketRecord], "tickets", order_by="updated_datetime:desc")
        async for each in tickets:
            tagged = not wanted.tag or each.has_tag(wanted.tag)
            yield Listed(
                str(each.id), each.updated_datetime or each.created_datetime, tagged and each.is_open
            )

    async def _once_settled(self, ticket_id: str, marker: str) -> tuple[TicketRecord, Message]:
        """Gorgias sends a message some time after it has taken it."""
        message = None
        for pause in SENDING_PAUSES:
            await asyncio.sleep(pause)
            ticket = await self._existing(ticket_id)
            if (message := ticket.message(marker)) and (message.sent_datetime or message.failed_datetime):
                return ticket, message
        raise HelpdeskUnavailable(
            _NOT_YET_SENT if message else _("Gorgias did not say whether it took the reply.")
        )

    async def _tag_and_close(self, ticket: TicketRecord, sent: Message, reply: PublicReply) -> None:
        if names := [name for name in reply.tags if not ticket.has_tag(name)]:
            await self._api.request("POST", f"tickets/{ticket.id}/tags", json={"names": names})
        written = self._whole(ticket).customer_messages
        unanswered = any(each.at > sent.created_datetime for each in written) or (
            reply.answers is not None and len(written) > reply.answers
        )
        if reply.solve and ticket.status != "closed" and not unanswered:
            await self._api.request("PUT", f"tickets/{ticket.id}", json={"status": "closed"})

    def _message(self, channel: str, marker: str | None, text: str) -> dict[str, object]:
        return {
            "channel": channel,
            "via": "api",
            "from_agent": True,
            "sender": {"email": self._api.email},
            "external_id": marker,
            "body_text": without_placeholders(text),
            "body_html": as_html(text),
        }

    def _envelope(self, ticket: TicketRecord) -> dict[str, object]:
        """To the ticket's customer alone, from the shop's address that the ticket last used."""
        whole = self._whole(ticket)
        if whole.why_no_reply:
            raise HelpdeskRefused(whole.why_no_reply)
        customer = whole.requester_email
        source = {"type": "email", "from": {"address": ticket.shop_address}, "to": [{"address": customer}]}
        subject = without_placeholders(ticket.subject or "")
        return {"receiver": {"email": customer}, "source": source, "subject": subject}

    async def _ticket(self, ticket_id: str) -> TicketRecord | None:
        try:
            return await self._api.call(TicketRecord, "GET", f"tickets/{int(ticket_id)}")
        except Missing:
            await self.check()  # raises if it is the account that is missing
            return None

    async def _existing(self, ticket_id: str) -> TicketRecord:
        if (ticket := await self._ticket(ticket_id)) is None:
            raise HelpdeskRefused(_("The ticket is no longer there."))
        return ticket

    async def _with_external_id(self, marker: str) -> Ticket | None:
        found = await self._api.call(Page[TicketRecord], "GET", "tickets", params={"external_id": marker})
        return next((self._summary(each) for each in found.data if each.external_id == marker), None)

    def _whole(self, ticket: TicketRecord) -> CustomerTicket:
        customer = None if _is_ours(ticket.external_id) else ticket.customer
        messages = sorted(ticket.messages, key=lambda each: (each.created_datetime, each.id))
        return CustomerTicket(
            id=str(ticket.id),
            link=self._link_to(ticket),
            state="solved" if ticket.status == "closed" else ticket.status,  # a closed one can reopen
            subject=ticket.subject or "",
            requester_name=customer.name if customer else None,
            requester_email=customer.email if customer else None,
            # The bot's own notes are left out: a draft is no evidence for the next one.
            comments=[
                _comment(each)
                for each in messages
                if not (each.is_note and _is_ours(each.external_id)) and not each.has_failed
            ],
            tags=[tag.name for tag in ticket.tags if tag.name],
            why_no_reply=None if customer and customer.email and ticket.shop_address else _NOT_BY_EMAIL,
        )

    def _summary(self, ticket: TicketRecord) -> Ticket:
        body = (ticket.messages[0].body_text if ticket.messages else ticket.excerpt) or ""
        return Ticket(
            id=str(ticket.id),
            subject=ticket.subject or "",
            body=body,
            order_id=next(iter(find_order_ids(body.partition("\n")[0])), None),
            urgent=ticket.priority in ("high", "critical"),
            opened_at=ticket.created_datetime,
            closed_at=ticket.closed_datetime if ticket.status == "closed" else None,
            assignee=ticket.assignee_user.name if ticket.assignee_user else None,
            link=self._link_to(ticket),
        )

    def _link_to(self, ticket: TicketRecord) -> str:
        return f"{self._api.url}/app/ticket/{ticket.id}"


def _is_ours(external_id: str | None) -> bool:
    return bool(MARKER.fullmatch(external_id or ""))


def _comment(message: Message) -> Comment:
    text = message.stripped_text or message.body_text or ""
    headers = {name.lower(): str(value).lower() for name, value in (message.headers or {}).items()}
    by_rule = message.rule_id is not None or message.via == "rule"
    return Comment(
        id=str(message.id),
        by="internal note" if message.is_note else "staff" if message.from_agent else "customer",
        at=message.created_datetime,
        text=text,
        author_email=message.sender.email if message.sender else None,
        # A contact form's mail is "auto-generated", and a person wrote it.
        automatic=by_rule
        or "auto-replied" in headers.get("auto-submitted", "")
        or is_auto_reply(message.subject, text),
        ours=_is_ours(message.external_id),
    )
