import re
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from tools.core.context import Context
from tools.core.forms import Form, flag_field
from tools.core.loading import load_customer, load_order
from tools.core.operation import Draft, operation
from tools.core.proposal import Detail, FormField
from tools.model.changes import Change
from tools.model.helpdesk import CustomerTicket, HelpdeskRefused, HelpdeskUnavailable, ReplyingHelpdesk
from tools.model.orders import Customer
from tools.values.order_ids import find_order_ids
from tools.values.result import NotFound, Refusal
from tools.values.text import _

MOST_CHARACTERS = 2500
MOST_ORDERS = 10
TAG = "countersign_replied"
WROTE_AGAIN = _("The customer has written again since this reply was worded. Read the ticket first.")

_ONE_ADDRESS = re.compile(r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+@[\w-]+(?:\.[\w-]+)+")
_DRAFT_INSTEAD = "Give staff the message as a draft instead."
_SOLVE = {False: _("Leave it open"), True: _("Solve it")}


class InHand(BaseModel, frozen=True):
    """What the conversation is about. Code fills it in, and no model sees it."""

    ticket_id: str | None = None
    answers: int | None = None  # how many of the customer's messages on the ticket have been read
    follows: int | None = None  # how many replies the ticket had when the card was made
    order_id: str | None = None
    customer_id: str | None = None


class SendReply(Change, frozen=True):
    kind: Literal["send_reply"] = "send_reply"
    text: str
    to: str
    order_id: str | None = None
    ticket_id: str | None = None  # without one, it goes by mail
    answers: int | None = None
    follows: int | None = None
    solve: bool = False

    @property
    def subject(self) -> str:
        return _("Your order {order}", order=self.order_id) if self.order_id else _("Your request")


async def _inputs(form: Form) -> list[FormField]:
    if not (reply := form.change):
        raise Refusal(_("Ask for a reply in the case's thread."))
    text = FormField(name="text", label=_("Reply"), kind="text", values=(reply.text,), long=True)
    return [text, flag_field("solve", _("Ticket"), _SOLVE, reply.solve)] if reply.ticket_id else [text]


@operation(
    change=SendReply,
    button=_("Send a reply"),
    asked_by="repl|send|tell|answer|respond|mail|write|know|回复|发送|告诉|通知",
    done=_("The reply was sent."),
    form=[_inputs],
)
async def send_reply(
    context: Context,
    text: Annotated[
        str,
        Field(
            max_length=MOST_CHARACTERS, title=_("a reply of up to {most} characters", most=MOST_CHARACTERS)
        ),
    ],
    solve: bool = False,
    in_hand: SkipJsonSchema[InHand | None] = None,
) -> Draft:
    """Propose to message the customer, and to solve their ticket if asked."""
    in_hand = in_hand or InHand()
    if not (in_hand.ticket_id and isinstance(context.helpdesk, ReplyingHelpdesk)):
        return await _by_mail(context, text, in_hand)
    ticket = await _ticket(context.helpdesk, in_hand)
    customer = await _customer(context, text, in_hand)
    to = ticket.requester_email or ""
    is_a_stranger = customer is not None and not (to and to.lower() == (customer.email or "").lower())
    return Draft(
        SendReply(
            text=text,
            to=to,
            order_id=in_hand.order_id,
            ticket_id=ticket.id,
            answers=len(ticket.customer_messages),
            follows=len(ticket.staff_replies),
            solve=solve,
        ),
        title=_("Reply on ticket {ticket}", ticket=ticket.id),
        customer=customer,
        details=[
            Detail(label=_("To"), value=to or ticket.requester_name or ""),
            Detail(label=_("Ticket"), value=_SOLVE[solve]),
            Detail(label=_("Reply"), value=text, exact=True),
        ],
        rule=_("It goes to the ticket's requester, as a public comment."),
        needs_approver=_("The ticket's requester is not the order's customer.") if is_a_stranger else None,
    )


async def _by_mail(context: Context, text: str, in_hand: InHand) -> Draft:
    if not context.sends_mail:
        raise Refusal(
            _(
                "I have nowhere to send a reply: no ticket that I can answer is linked, and mail is not set "
                "up. An admin sets COUNTERSIGN_SMTP_URL and COUNTERSIGN_REPLY_FROM."
            ),
            _DRAFT_INSTEAD,
        )
    if (customer := await _customer(context, text, in_hand)) is None:
        raise Refusal(_("I need the order or the customer that the reply is for."), "Look that up first.")
    if not _ONE_ADDRESS.fullmatch(to := (customer.email or "").strip()):
        raise Refusal(_("The shop has no usable email address for this customer."), _DRAFT_INSTEAD)
    reply = SendReply(text=text, to=to, order_id=in_hand.order_id)
    return Draft(
        reply,
        title=_("Reply by email"),
        customer=customer,
        details=[
            Detail(label=_("To"), value=to),
            Detail(label=_("Subject"), value=reply.subject),
            Detail(label=_("Reply"), value=text, exact=True),
        ],
        rule=_("It goes to the address that the shop has for the customer."),
    )


async def _ticket(helpdesk: ReplyingHelpdesk, in_hand: InHand) -> CustomerTicket:
    try:
        ticket = await helpdesk.read_ticket(in_hand.ticket_id or "")
    except HelpdeskRefused as refusal:
        raise Refusal(str(refusal)) from None
    except HelpdeskUnavailable:
        raise Refusal(_("The helpdesk did not answer."), retryable=True) from None
    if ticket is None:
        raise NotFound(_("The ticket is no longer there."))
    if not (ticket.requester_email or ticket.requester_name):
        raise Refusal(
            _("Ticket {ticket} has no customer as its requester.", ticket=ticket.id), _DRAFT_INSTEAD
        )
    if ticket.why_no_reply:
        raise Refusal(ticket.why_no_reply, _DRAFT_INSTEAD)
    if in_hand.answers is not None and len(ticket.customer_messages) > in_hand.answers:
        raise Refusal(WROTE_AGAIN, "Call get_ticket, and tell staff what is new.")
    if in_hand.follows is not None and len(ticket.staff_replies) > in_hand.follows:
        raise Refusal(_("Someone has answered the ticket since this reply was worded. Read it first."))
    return ticket


async def _customer(context: Context, text: str, in_hand: InHand) -> Customer | None:
    """The one whose details the reply may hold."""
    customer = None
    if in_hand.order_id:
        customer = (await load_order(context, in_hand.order_id)).customer
    elif in_hand.customer_id:
        customer = await load_customer(context, in_hand.customer_id)
    for order_id in find_order_ids(text)[:MOST_ORDERS]:
        if order_id != in_hand.order_id and (order := await context.shop.get_order(order_id)):
            if customer and order.customer.id != customer.id:
                raise Refusal(
                    _("The reply names order {order}, which is another customer's.", order=order.id)
                )
            customer = order.customer
    return customer
