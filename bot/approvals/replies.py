"""The only place that writes to a customer."""

import time
from contextlib import suppress
from dataclasses import dataclass

import structlog

from bot.approvals import execution
from bot.approvals.mail import Mailer, MailInDoubt, MailNotSent, MailRefused
from bot.approvals.record import Approval, Details, Event, State
from bot.approvals.store import ApprovalStore
from bot.inbox.lease import ensure_held
from bot.locale import speaking, worded
from bot.trace import recording
from tools.core.read_only import READ_ONLY
from tools.model.helpdesk import (
    CustomerWroteAgain,
    HelpdeskRefused,
    HelpdeskUnavailable,
    PublicReply,
    ReplyingHelpdesk,
)
from tools.operations.send_reply import TAG, WROTE_AGAIN, SendReply
from tools.values.text import Text, _

log = structlog.get_logger()


@dataclass(frozen=True)
class ReplyWriter:
    """A `Writer`. A helpdesk can be asked afterwards whether a reply went out. A mail server can't."""

    helpdesk: ReplyingHelpdesk | None
    mailer: Mailer
    store: ApprovalStore
    read_only: bool

    async def write(self, approval: Approval, details: Details, trace_id: str) -> Approval:
        reply = details.proposal.change
        assert approval.state is State.EXECUTING
        assert isinstance(reply, SendReply)
        try:
            with recording.step("tool", "reply_write", ticket=reply.ticket_id):
                await self._send(approval, reply)
        except CustomerWroteAgain:
            event, why = Event.WENT_STALE, str(WROTE_AGAIN)
        except (HelpdeskRefused, MailRefused) as refusal:
            event, why = Event.REFUSED, str(refusal)
        except MailNotSent as trouble:
            log.warning("the mail server could not be used", cause=str(trouble))
            event, why = Event.NOT_REACHED, ""
        except MailInDoubt:
            event, why = Event.LOST_TRACK, ""
        except HelpdeskUnavailable:
            unanswered = await self.store.move(approval, Event.UNANSWERED, trace_id)
            return await self.recover(unanswered, details, trace_id)
        else:
            return await self._sent(approval, reply, trace_id)
        return await self.store.move(
            approval, event, trace_id, details=details.model_copy(update={"remark": why})
        )

    async def recover(self, approval: Approval, details: Details | None, trace_id: str) -> Approval:
        reply = details.proposal.change if details else None
        is_lost = approval.state is State.UNKNOWN
        if not (isinstance(reply, SendReply) and reply.ticket_id and self.helpdesk):
            return approval if is_lost else await self.store.move(approval, Event.LOST_TRACK, trace_id)
        is_early = not is_lost and time.time() < approval.steps[-1].at + execution.GRACE_SECONDS
        try:
            is_there = await self.helpdesk.has_reply(reply.ticket_id, approval.action_id)
        except (HelpdeskRefused, HelpdeskUnavailable):
            is_there = None
        if not is_there:
            event = Event.LOST_TRACK if is_there is None else Event.NOT_REACHED
            return approval if is_early or is_lost else await self.store.move(approval, event, trace_id)
        try:
            with suppress(HelpdeskRefused):  # the card will say that the ticket is still open
                await self.helpdesk.finish_reply(reply.ticket_id, approval.action_id, _public(reply))
        except HelpdeskUnavailable:
            if is_early:
                return approval
        return await self._sent(approval, reply, trace_id)

    async def _send(self, approval: Approval, reply: SendReply) -> None:
        if self.read_only:
            raise MailRefused(READ_ONLY)
        if reply.ticket_id is None:
            with speaking(approval.language):
                subject = worded(reply.subject)
            return await self.mailer.send(approval.action_id, reply.to, subject, reply.text)
        assert self.helpdesk is not None  # or the card would have gone stale
        ensure_held()
        return await self.helpdesk.send_reply(reply.ticket_id, approval.action_id, _public(reply))

    async def _sent(self, approval: Approval, reply: SendReply, trace_id: str) -> Approval:
        summary, unfinished = _("The mail server has taken the reply."), False
        if reply.ticket_id and reply.solve:
            summary, unfinished = await self._solved_or_not(reply.ticket_id, reply)
        elif reply.ticket_id:
            summary = _("The reply was sent on ticket {ticket}.", ticket=reply.ticket_id)
        return await self.store.move(
            approval, Event.EXECUTED, trace_id, summary=summary, unfinished=unfinished
        )

    async def _solved_or_not(self, number: str, reply: SendReply) -> tuple[Text, bool]:
        """What the ticket itself shows, and whether that leaves something for a person to do."""
        assert self.helpdesk is not None
        ticket = None
        with suppress(HelpdeskRefused, HelpdeskUnavailable):
            ticket = await self.helpdesk.read_ticket(number)
        if ticket is None:
            return _("The reply was sent. I could not see if ticket {ticket} is solved.", ticket=number), True
        if ticket.is_solved:
            return _("The reply was sent, and ticket {ticket} is solved.", ticket=number), False
        if len(ticket.customer_messages) > (reply.answers or 0):
            return _(
                "The reply was sent. Ticket {ticket} is open, as the customer has written again.",
                ticket=number,
            ), False
        return _(
            "The reply was sent, but ticket {ticket} is still open. Solve it in the helpdesk.", ticket=number
        ), True


def _public(reply: SendReply) -> PublicReply:
    return PublicReply(text=reply.text, tags=[TAG], solve=reply.solve, answers=reply.answers)
