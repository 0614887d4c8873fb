"""The only place that writes to a customer."""

import time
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
from tools.values.text import _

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
        is_there = await self._is_on_the_ticket(approval, reply) if isinstance(reply, SendReply) else None
        if is_there and isinstance(reply, SendReply):
            return await self._sent(approval, reply, trace_id)
        if approval.state is State.UNKNOWN:
            return approval
        if is_there is None:
            return await self.store.move(approval, Event.LOST_TRACK, trace_id)
        if time.time() < approval.steps[-1].at + execution.GRACE_SECONDS:
            return approval
        return await self.store.move(approval, Event.NOT_REACHED, trace_id)

    async def _send(self, approval: Approval, reply: SendReply) -> None:
        if self.read_only:
            raise MailRefused(READ_ONLY)
        if reply.ticket_id is None:
            with speaking(approval.language):
                subject = worded(reply.subject)
            return await self.mailer.send(approval.action_id, reply.to, subject, reply.text)
        assert self.helpdesk is not None  # or the card would have gone stale
        ensure_held()
        public = PublicReply(text=reply.text, tags=[TAG], solve=reply.solve, answers=reply.answers)
        return await self.helpdesk.send_reply(reply.ticket_id, approval.action_id, public)

    async def _is_on_the_ticket(self, approval: Approval, reply: SendReply) -> bool | None:
        """None when there is no telling."""
        if reply.ticket_id is None or self.helpdesk is None:
            return None
        try:
            return await self.helpdesk.has_reply(reply.ticket_id, approval.action_id)
        except (HelpdeskRefused, HelpdeskUnavailable):
            return None

    async def _sent(self, approval: Approval, reply: SendReply, trace_id: str) -> Approval:
        summary = _("The mail server has taken the reply.")
        if reply.solve:
            summary = _("The reply was sent, and ticket {ticket} is solved.", ticket=reply.ticket_id)
        elif reply.ticket_id:
            summary = _("The reply was sent on ticket {ticket}.", ticket=reply.ticket_id)
        return await self.store.move(approval, Event.EXECUTED, trace_id, summary=summary)
