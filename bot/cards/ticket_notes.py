"""What goes to an outside helpdesk. Each write is a job of its own, so an outage holds up no answer."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import structlog

from bot.approvals.record import Approval, Details
from bot.cards.outcomes import outcome_note
from bot.inbox.jobs import ForHelpdesk, IncomingMessage, Place
from bot.inbox.lanes import CASE_SECONDS, is_running
from bot.inbox.queue import Inbox, Postpone
from bot.inbox.running_job import RunningJob
from bot.locale import say, speaking, spoken, worded
from bot.memory.linked_ticket import tickets_read
from bot.memory.store import Memory
from bot.slack.client.api import SlackRefused
from bot.slack.client.outbox import Outbox
from bot.slack.views.blocks import notice, trace_line
from bot.slack.views.markup import escape
from bot.toolbox.tool_runner import slack_link
from bot.trace import recording
from tools.model.helpdesk import CustomerHelpdesk, HelpdeskRefused, HelpdeskUnavailable, NewTicket
from tools.values.text import _

log = structlog.get_logger()

SHORTEST_WAIT_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 300.0
PATIENCE_SECONDS = 60.0


def ticket_in_hand(memory: Memory, customer_id: str = "") -> str | None:
    """The conversation's ticket, unless the talk has turned to someone whom it is not about."""
    facts = memory.conversation.facts
    customer = customer_id or memory.vault.restore(facts.customer or "")
    if customer and facts.ticket_customer and memory.vault.restore(facts.ticket_customer) != customer:
        return None
    if is_running(memory.id):
        since = datetime.now(UTC).timestamp() - CASE_SECONDS
        if not any(turn.at > since and tickets_read(turn.messages) for turn in memory.conversation.turns):
            return None
    return facts.ticket


@dataclass(frozen=True)
class TicketNotes:
    helpdesk: CustomerHelpdesk | None  # None when there is none, or nothing may be written to it
    inbox: Inbox
    outbox: Outbox
    slack_url: str

    async def add_draft(self, work: RunningJob, ticket_id: str | None, draft: str, place: Place) -> None:
        if ticket_id is not None:
            text = f"Drafted reply. It has not been sent to the customer.\n\n{draft}"
            key = f"draft {work.trace_id}"
            await self._send(
                ForHelpdesk(key=key, text=text, ticket_id=ticket_id, place=place, language=spoken())
            )

    async def add_outcome(self, approval: Approval, details: Details | None) -> None:
        if approval.ticket and details and (text := outcome_note(approval, details)):
            card = slack_link(self.slack_url, approval.copies[0].channel, approval.copies[0].ts)
            job = ForHelpdesk(
                key=f"outcome {approval.id} {len(approval.steps)}",
                text=f"{text}\nIn Slack: {card}",
                place=approval.place,
                ticket_id=approval.ticket,
                language=approval.language,
            )
            await self._send(job)

    async def add_hand_off(
        self,
        work: RunningJob,
        said: IncomingMessage,
        summary: str,
        ticket_id: str | None,
        order_id: str | None,
    ) -> None:
        """On the case's own ticket if it has one, as a second would split the case in two."""
        thread = slack_link(self.slack_url, said.place.channel, said.ts)
        job = ForHelpdesk(
            key=f"hand-off {work.trace_id}",
            text=f"Handed over to a person.\n{summary}\nIn Slack: {thread}",
            place=said.place,
            ticket_id=ticket_id,
            subject=f"Hand-off for order {order_id}" if order_id else "Hand-off from Slack",
            order_id=order_id,
            language=spoken(),
        )
        await self._send(job)

    async def _send(self, job: ForHelpdesk) -> None:
        if self.helpdesk is not None:
            await self.inbox.put(f"helpdesk:{job.ticket_id or job.key}", job, once=job.key)

    async def deliver(self, work: RunningJob, job: ForHelpdesk) -> None:
        if self.helpdesk is None:  # the setting has changed since
            await self._tell(work, job, "unsent", _("Writing to the helpdesk is switched off."))
            return
        try:
            with recording.step("tool", "helpdesk_write", ticket=job.ticket_id):
                await _write(self.helpdesk, job)
        except HelpdeskRefused as refusal:
            await self._tell(work, job, "unsent", str(refusal))
        except HelpdeskUnavailable as outage:
            log.warning("the helpdesk did not answer", cause=str(outage))
            if work.age > PATIENCE_SECONDS:
                await self._tell(work, job, "late", _("The helpdesk does not answer. I will keep trying."))
            backing_off = min(max(SHORTEST_WAIT_SECONDS, work.age / 2), LONGEST_WAIT_SECONDS)
            raise Postpone(max(outage.wait_seconds, backing_off)) from None

    async def give_up(self, work: RunningJob, job: ForHelpdesk) -> None:
        await self._tell(work, job, "unsent", _("I have stopped trying. Please check there."))

    async def _tell(self, work: RunningJob, job: ForHelpdesk, step: str, why: str) -> None:
        with speaking(job.language):
            if job.ticket_id is None:
                what = say("I could not open a ticket for this hand-off.")
            else:
                what = say("I could not add my note to ticket {ticket}.", ticket=job.ticket_id)
            text = notice(f":warning: {what} {escape(worded(why))}", trace_line(work.trace_id))
        with suppress(SlackRefused):
            await self.outbox.post(work, step, job.place, text)


async def _write(helpdesk: CustomerHelpdesk, job: ForHelpdesk) -> None:
    if job.ticket_id is not None:
        await helpdesk.add_note(job.ticket_id, job.key, job.text)
        return
    now = datetime.now(UTC)
    new = NewTicket(subject=job.subject, body=job.text, order_id=job.order_id, hand_off=True, opened_at=now)
    await helpdesk.open_ticket(job.key, new)
