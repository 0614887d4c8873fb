"""Gives a ticket its one thread, and shows there what the customer has written since it was last read."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel

from bot.access.check import AccessCheck
from bot.config.policy import PolicyFile
from bot.config.settings import Settings
from bot.handlers.tickets.watcher import waiting_key
from bot.inbox.jobs import (
    TICKET_CALLER,
    Caller,
    IncomingMessage,
    Place,
    TicketChanged,
    TicketMessage,
    TicketsHeld,
)
from bot.inbox.lanes import thread_of
from bot.inbox.queue import Inbox, Postpone, Thread
from bot.inbox.running_job import RunningJob
from bot.locale import say, worded
from bot.ml.warmup import SCRUBBER, Warmup
from bot.privacy.scanner import Scanner
from bot.privacy.scrubber import without_never_kept
from bot.slack.client.api import SlackRefused
from bot.slack.client.outbox import Outbox
from bot.slack.views.blocks import Content, content, context, notice, sections, trace_line
from bot.slack.views.markup import escape, quoted
from bot.storage.keys import key
from tools.model.helpdesk import (
    Comment,
    CustomerTicket,
    HelpdeskRefused,
    HelpdeskUnavailable,
    WatchedHelpdesk,
)

MOST_CHARACTERS = 6000  # of the customer's messages in one turn
SHOWN_CHARACTERS = 1500
RETRY_SECONDS = 30.0
# Stands where staff's own words would. All that follows it is quoted, and so gives no order or amount.
_HAND_OVER = "Handle this ticket."


class _Known(BaseModel, frozen=True):
    """Holds nothing personal."""

    place: Place | None = None
    read: int = 0  # how many of the customer's messages


@dataclass(frozen=True)
class TicketIntake:
    helpdesk: WatchedHelpdesk | None
    inbox: Inbox
    outbox: Outbox
    access_check: AccessCheck
    scanner: Scanner
    warmup: Warmup
    settings: Settings
    policy: PolicyFile

    async def on_change(self, work: RunningJob, job: TicketChanged) -> None:
        if not self.warmup.is_ready(SCRUBBER):
            raise Postpone(RETRY_SECONDS if self.warmup.has_failed(SCRUBBER) else 0.5)
        stored = await self.inbox.redis.get(key("ticket", work.lane))
        known = _Known.model_validate_json(stored) if stored else _Known()
        ticket, channel = await self._read(work, job), self.settings.ticket_channel
        if ticket is None or channel is None or not (new := ticket.customer_messages[known.read :]):
            return
        waits = _waits_for_an_answer(ticket)
        if known.place is None and not waits:
            return
        place, ts = await self._show(work, ticket, new, known.place, channel)
        retention, read = self.policy.current.retention, len(ticket.customer_messages)
        # Someone who is copied in has no say over the requester's orders.
        own = [each for each in new if waits and _is_by_requester(each, ticket)]
        text = _request(ticket, own) if own else ""
        message = TicketMessage(
            ticket_id=ticket.id,
            requester=ticket.requester_email or "",
            read=read,
            is_cut=sum(len(each.text) for each in own) > MOST_CHARACTERS,
            incoming=IncomingMessage(
                caller=Caller(user=TICKET_CALLER), place=place, ts=ts, text=text, via="ticket"
            ),
        )
        thread = Thread(thread_of(place, direct=False), True, retention.conversation_seconds)
        # Its own conversation even where the channel shares one history: that would mix customers.
        await self.inbox.put(thread.name, message, once=work.trace_id, thread=thread)
        now_known = _Known(place=place, read=read).model_dump_json()
        await work.record(
            "known", also=[("SET", key("ticket", work.lane), now_known, "EX", retention.audit_seconds)]
        )

    async def _read(self, work: RunningJob, job: TicketChanged) -> CustomerTicket | None:
        """A later try gets the same ticket, so that its post and its turn agree."""
        if (recorded := work.recorded("ticket")) is not None:
            return CustomerTicket.model_validate_json(recorded)
        await self.inbox.redis.zrem(waiting_key(self.settings), job.ticket_id)
        try:
            ticket = await self.helpdesk.read_ticket(job.ticket_id) if self.helpdesk else None
        except (HelpdeskRefused, HelpdeskUnavailable) as trouble:
            wait = max(getattr(trouble, "wait_seconds", 0), min(1 + work.age / 2, RETRY_SECONDS))
            if isinstance(trouble, HelpdeskRefused):
                await self._warn(work, "refused", job.ticket_id, escape(worded(str(trouble))))
                wait = 10 * RETRY_SECONDS
            raise Postpone(wait) from None
        if ticket is not None:
            await work.record("ticket", ticket.model_dump_json())
        return ticket

    async def _show(
        self, work: RunningJob, ticket: CustomerTicket, new: list[Comment], place: Place | None, channel: str
    ) -> tuple[Place, str]:
        """The thread, and the ts of the post. A thread that can't be used any more gives way to a new one."""
        if place is not None and await self.access_check.is_internal(place.channel):
            with suppress(SlackRefused):
                follow_up = await self._post_of(ticket, new, say("New message on ticket {ticket}"))
                # Nobody follows a thread that the bot began, and it may be days up the channel.
                return place, await self.outbox.post(
                    work, "follow-up", place, follow_up, also_in_channel=True
                )
        try:
            await self.access_check.require_internal(channel)
            opening = await self._post_of(ticket, new, say("Ticket {ticket}"))
            ts = await self.outbox.post(work, "opening", Place(channel=channel), opening)
        except SlackRefused as refusal:
            await self._warn(
                work, "unposted", ticket.id, say("Slack said `{code}`.", code=escape(refusal.code))
            )
            raise Postpone(RETRY_SECONDS) from None
        return Place(channel=channel, thread_ts=ts), ts

    async def _post_of(self, ticket: CustomerTicket, new: list[Comment], title: str) -> Content:
        number = f"<{escape(ticket.link)}|{escape(ticket.id)}>" if ticket.link else escape(ticket.id)
        said = await without_never_kept(self.scanner, _text_of(new, MOST_CHARACTERS))
        subject = await without_never_kept(self.scanner, _one_line(ticket.subject))
        others = sorted({str(each.author_email) for each in new if not _is_by_requester(each, ticket)})
        footnote = say("From {sender}", sender=escape(_sender(ticket)))
        if others:
            footnote = say(
                "Written by {others}, who did not open the ticket. I prepare nothing from their words.",
                others=escape(", ".join(others)),
            )
        blocks = [
            *sections(f"*{title.format(ticket=number)}* {escape(subject)}"),
            *sections(quoted(escape(_beginning(said, SHOWN_CHARACTERS)))),
            context(footnote),
        ]
        return content(title.format(ticket=escape(ticket.id)), blocks)

    async def give_up(self, work: RunningJob, job: TicketChanged) -> None:
        await self.inbox.redis.zrem(waiting_key(self.settings), job.ticket_id)
        await self._warn(work, "given-up", job.ticket_id, say("Please answer it in the helpdesk."))

    async def _warn(self, work: RunningJob, step: str, ticket_id: str, mrkdwn: str) -> None:
        what = say("I could not bring in ticket {ticket}.", ticket=escape(ticket_id))
        await self._tell(work, step, notice(f":warning: {what} {mrkdwn}", trace_line(work.trace_id)))

    async def on_held(self, work: RunningJob, held: TicketsHeld) -> None:
        texts = {
            "flood": say(
                "{count} tickets are waiting. I bring in {pace} a minute, oldest first, and lose none.",
                count=f"{held.count:,}",
                pace=self.settings.tickets_per_minute,
            ),
            "budget": say(
                "This channel has reached its daily cost limit for the model. "
                "New tickets wait until midnight UTC, or until the limit is raised."
            ),
            "helpdesk": say(
                "I can't get new tickets from the helpdesk, and will keep trying. {why}",
                why=escape(worded(held.cause)),
            ),
            "channel": say(
                "Tickets are waiting: I am not in {channel}, or a guest or another organisation can read it.",
                channel=f"<#{self.settings.ticket_channel}>",
            ),
        }
        await self._tell(work, "held", notice(f":hourglass_flowing_sand: {texts[held.why]}"))

    async def _tell(self, work: RunningJob, step: str, news: Content) -> None:
        """In the tickets' channel or, where that can't be used, to the first approver who can be reached."""
        channel = self.settings.ticket_channel or ""
        for target in filter(None, [channel, *self.access_check.approvers(channel)]):
            with suppress(SlackRefused):
                if place := await self.access_check.private_place(target):
                    await self.outbox.post(work, f"{step}-{target}", place, news)
                    return


def _waits_for_an_answer(ticket: CustomerTicket) -> bool:
    public = [each for each in ticket.comments if each.by != "internal note" and not each.automatic]
    return not ticket.is_solved and public[-1].by == "customer"


def _is_by_requester(comment: Comment, ticket: CustomerTicket) -> bool:
    return not comment.author_email or comment.author_email.lower() == (ticket.requester_email or "").lower()


def _request(ticket: CustomerTicket, messages: list[Comment]) -> str:
    lines = [f"From: {_sender(ticket)}", f"Subject: {_one_line(ticket.subject)}"]
    return "\n".join([_HAND_OVER, *map(quoted, [*lines, _text_of(messages, MOST_CHARACTERS)])]).strip()


def _sender(ticket: CustomerTicket) -> str:
    email = f"({ticket.requester_email})" if ticket.requester_email else ""
    return f"{_one_line(ticket.requester_name or '')} {email}".strip()


def _text_of(messages: list[Comment], most: int) -> str:
    """Of too much, the latest messages are kept, each from its beginning."""
    kept: list[str] = []
    for message in reversed(messages):
        if most > 0:
            kept.insert(0, _beginning(message.text, most))
            most -= len(message.text) + 1
    return "\n".join(kept)


def _one_line(text: str) -> str:
    return _beginning(" ".join(text.split()), 200)


def _beginning(text: str, most: int) -> str:
    """Cut at the end of a line or a sentence: half an address or card number would not be recognised."""
    if len(text) <= most:
        return text
    return text[: max(text.rfind(each, 0, most) for each in ("\n", ". ", "。")) + 1] + "…"
