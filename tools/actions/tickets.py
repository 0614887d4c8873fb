"""Passing work on to people: tickets and hand-offs."""

import asyncio
from typing import Annotated

from pydantic import Field

from tools.core.arguments import OptionalOrderId, OrderId
from tools.core.context import Context
from tools.core.loading import load_order
from tools.core.tool import tool
from tools.lookups.views import View
from tools.model.helpdesk import HelpdeskRefused, HelpdeskUnavailable, NewTicket, Ticket
from tools.rules.eligibility import check_state
from tools.values.personal import FreeText
from tools.values.result import Refusal
from tools.values.text import ShownText, _

TIMEOUT_SECONDS = 10.0

Notes = Annotated[FreeText, Field(max_length=4000)]
# Goes to colleagues in Slack and is not stored, so it keeps its names and numbers.
ForStaff = Annotated[str, Field(max_length=4000)]


class TicketView(View, frozen=True):
    ticket_id: str
    order_id: str | None = None
    opened_earlier: bool  # this call found the ticket and opened none
    closed: bool = False
    handling_time: ShownText | None = None
    link: str | None = None


class HandOffView(View, frozen=True):
    handed_off: bool = True


@tool(effect="low_risk")
async def urge_shipment(context: Context, order_id: OrderId, note: Notes = "") -> TicketView:
    """Ask the warehouse to hurry or chase an order that has not arrived. Opens one ticket a day per order."""
    order = await load_order(context, order_id)
    check_state(context.rules, "urge_shipment", order)
    parcels = [f"Parcel {', '.join(parcel.tracking_numbers)} is {parcel.status}." for parcel in order.parcels]
    new = NewTicket(
        subject=f"Urge the shipment of order {order.id}",
        body=" ".join([f"The order is {order.status}.", *parcels, note]).strip(),
        order_id=order.id,
        urgent=True,
        opened_at=context.now,
    )
    ticket, is_new = await _open(context, f"urge:{order.id}:{context.today}", new)
    return _view(ticket, is_new, _("within {hours} hours", hours=context.rules.shipping.urge_handling_hours))


@tool(effect="low_risk")
async def create_ticket(
    context: Context,
    subject: Annotated[FreeText, Field(max_length=200)],
    details: Notes = "",
    order_id: OptionalOrderId = None,
) -> TicketView:
    """Open a helpdesk ticket for something that no other tool can do, when staff want one."""
    if order_id:
        order_id = (await load_order(context, order_id)).id
    new = NewTicket(subject=subject, body=details, order_id=order_id, opened_at=context.now)
    # The wording is not in the key: a retried turn words the same ticket differently.
    return _view(*await _open(context, f"request:{context.request_id}:{order_id or ''}", new))


@tool(effect="low_risk")
async def hand_off(
    context: Context, asked: ForStaff, found: ForStaff = "", tried: ForStaff = ""
) -> HandOffView:
    """Pass the case to a person, saying what was asked, found and tried. For what the tools or rules do
    not allow, when staff want that.
    """
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            handed_off = await context.team.hand_off(asked, found, tried)
    except (TimeoutError, ConnectionError):
        raise Refusal(_("The hand-off may not have gone through."), retryable=True) from None
    if not handed_off:
        raise Refusal(_("Nobody is set up to take hand-offs."), "Offer create_ticket instead.")
    return HandOffView()


async def _open(context: Context, key: str, ticket: NewTicket) -> tuple[Ticket, bool]:
    if context.origin:  # a ticket holds no personal data, so it points to where that is
        ticket = ticket.model_copy(update={"body": f"{ticket.body}\nAsked in {context.origin}".strip()})
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            return await context.helpdesk.open_ticket(key, ticket)
    except HelpdeskRefused as refusal:
        raise Refusal(str(refusal)) from None
    except (HelpdeskUnavailable, TimeoutError, ConnectionError):
        raise Refusal(
            _("The helpdesk did not answer. The ticket may be there, so look before you ask again."),
            retryable=True,
        ) from None


def _view(ticket: Ticket, is_new: bool, handling_time: str | None = None) -> TicketView:
    return TicketView(
        ticket_id=ticket.id,
        order_id=ticket.order_id,
        opened_earlier=not is_new,
        closed=ticket.closed_at is not None,
        handling_time=handling_time,
        link=ticket.link,
    )
