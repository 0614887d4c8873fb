"""Passing a case to the people configured for it."""

import html
import re
import time
from contextlib import suppress
from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.cards.ticket_notes import TicketNotes
from bot.config.policy import HandOffOptions, PolicyFile
from bot.conversation.open_hand_offs import OpenHandOff, OpenHandOffs
from bot.inbox.jobs import API_CALLER, IncomingMessage, Place
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.slack.client.api import SlackRefused
from bot.slack.client.outbox import Outbox
from bot.slack.views.blocks import notice
from bot.slack.views.markup import escape, mention, mentions
from tools import find_order_ids

_LABEL = re.compile(r"^\*(\w+:)\*", re.MULTILINE)


@dataclass
class HandOff:
    """Takes a tool's hand-off during the turn. It is posted with the answer, and so only once."""

    options: HandOffOptions
    approvers: tuple[str, ...]
    incoming: IncomingMessage
    reaches_helpdesk: bool = False
    summary: str | None = None

    @property
    def _people(self) -> tuple[str, ...]:
        return self.options.people or self.approvers

    @property
    def _elsewhere(self) -> str | None:
        # People who are only mentioned in a direct message never see it.
        person = (
            next((each for each in self._people if each[0] != "S"), None) if self.incoming.direct else None
        )
        return self.options.channel or person

    async def hand_off(self, asked: str, found: str, tried: str) -> bool:
        if not (self._elsewhere or (self._people and not self.incoming.direct) or self.reaches_helpdesk):
            return False
        parts = {"Asked": asked, "Found": found, "Tried": tried}
        self.summary = "\n".join(f"*{label}:* {escape(text)}" for label, text in parts.items() if text)
        return True

    async def post(
        self, summary: str, work: RunningJob, outbox: Outbox, access_check: AccessCheck
    ) -> tuple[Place, str] | None:
        """Where it was posted, and the message's `ts`. None when there is no fit place."""
        incoming = self.incoming
        who = say("{person} is handing a case over.", person=mention(incoming.caller.user))
        text = f"{mentions(self._people)} {who}\n{summary}".strip()
        if self._elsewhere and (place := await access_check.private_place(self._elsewhere)):
            link = None if incoming.direct else await outbox.link(incoming.place.channel, incoming.ts)
            with suppress(SlackRefused):
                message = notice(text, *([f"<{link}|{say('Open the thread')}>"] if link else []))
                return place, await outbox.post(work, "hand-off", place, message)
        # Nobody has checked an API request's channel, which may be unset or shared outside.
        if incoming.caller.user == API_CALLER and not await access_check.is_internal(incoming.place.channel):
            return None
        unseen = (
            [":warning: " + say("I could not deliver this hand-off. Please pass it on yourself.")]
            if incoming.direct and not self.reaches_helpdesk
            else []
        )
        return incoming.place, await outbox.post(work, "hand-off-here", incoming.place, notice(text, *unseen))


@dataclass(frozen=True)
class HandOffs:
    """A hand-off goes to its people in Slack, into the queue, and to an outside helpdesk."""

    queue: OpenHandOffs
    notes: TicketNotes
    access_check: AccessCheck
    outbox: Outbox
    policy: PolicyFile

    def taking(self, incoming: IncomingMessage) -> HandOff:
        approvers = self.access_check.approvers(incoming.place.channel)
        return HandOff(self.policy.current.hand_off, approvers, incoming, self.notes.helpdesk is not None)

    async def post(
        self,
        work: RunningJob,
        incoming: IncomingMessage,
        summary: str,
        *,
        ticket: str | None = None,
        order_id: str | None = None,
    ) -> bool:
        """False when it reached nobody. `order_id` is the last one read, which may be of another case."""
        named = find_order_ids(html.unescape(summary)) or find_order_ids(incoming.text)
        if named and order_id not in named:
            order_id = named[0]
        await self.notes.add_hand_off(
            work, incoming, html.unescape(_LABEL.sub(r"\1", summary)), ticket, order_id
        )
        if (
            posted := await self.taking(incoming).post(summary, work, self.outbox, self.access_check)
        ) is None:
            return self.notes.helpdesk is not None
        place, ts = posted
        await self.queue.add(
            OpenHandOff(
                id=work.trace_id,
                requester=incoming.caller.user,
                place=place,
                ts=ts,
                at=time.time(),
                order_id=order_id,
                asked_in=None if incoming.caller.user == API_CALLER else incoming.place,
            )
        )
        return True
