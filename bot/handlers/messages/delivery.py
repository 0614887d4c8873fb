"""Puts an answer into Slack, in the place of whatever showed that it was on its way."""

from contextlib import suppress
from dataclasses import dataclass

import structlog

from bot.access.check import NO_LONGER_INTERNAL, AccessCheck
from bot.cards.leftovers import take_down
from bot.cards.ticket_notes import TicketNotes
from bot.conversation import report
from bot.conversation.answer import Answer
from bot.conversation.pipeline import Pipeline
from bot.handlers.messages.private_answers import PrivateAnswers
from bot.inbox.jobs import IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.slack.client.api import SlackRefused
from bot.slack.client.live import LiveMessage
from bot.slack.client.outbox import Outbox
from bot.slack.client.signs import Signs
from bot.slack.views.blocks import notice, trace_line
from bot.slack.views.markup import escape

log = structlog.get_logger()


@dataclass(frozen=True)
class Delivery:
    pipeline: Pipeline
    ticket_notes: TicketNotes
    access_check: AccessCheck
    outbox: Outbox
    private: PrivateAnswers

    async def deliver(
        self, work: RunningJob, incoming: IncomingMessage, answer: Answer, step: str = "answer"
    ) -> None:
        if not incoming.private:
            await self._deliver(work, incoming, answer, step)
        elif answer.thread is not None:
            await self._deliver(
                work, await self.private.move(work, incoming, answer, answer.thread), answer, step
            )
            await self.private.point_to(work, incoming, answer.thread)
        else:
            await self.private.deliver(work, incoming, answer)
            if answer.draft is not None:
                await self.ticket_notes.add_draft(work, answer.ticket, answer.draft, incoming.place)

    async def _deliver(self, work: RunningJob, incoming: IncomingMessage, answer: Answer, step: str) -> None:
        live, answered = LiveMessage(self.outbox, work, incoming), bool(answer.messages)
        try:
            if answer.text or answer.cards or answer.hand_off is not None:  # a refusal has none of them
                await self.access_check.require_internal(incoming.place.channel)
            await self._post(work, incoming, answer, live, step)
        except SlackRefused as refusal:
            answered = False
            await self._tell_directly(work, incoming, answer, refusal)
        await Signs(self.outbox.extras, self.private.screens, work, incoming).clear(answered=answered)
        await live.remove()

    async def finish_posted_cards(self, work: RunningJob, answer: Answer) -> None:
        """Of a job that is set aside. A card in Slack that its record does not know of has dead buttons."""
        for card in answer.cards:
            if work.recorded(card) is not None:
                with suppress(SlackRefused):
                    await self.pipeline.cards.post(work, card)

    async def _post(
        self, work: RunningJob, incoming: IncomingMessage, answer: Answer, live: LiveMessage, step: str
    ) -> None:
        if answer.checklist is not None:
            await live.become("plan", answer.checklist)
            await self.outbox.post(work, "plan", incoming.place, answer.checklist)
        # These two call on people, whom only a new message notifies.
        await self.pipeline.post_cards_and_hand_off(work, incoming, answer)
        if answer.messages and not answer.cards and answer.hand_off is None:
            await live.become(f"{step}-0", answer.messages[0])
        for index, message in enumerate(answer.messages):
            await self.outbox.post(work, f"{step}-{index}", incoming.place, message)
        for card in answer.waiting:  # it may have been decided before these words were there
            if approval := await self.pipeline.cards.store.get(card):
                await take_down(self.outbox, approval)
        if answer.draft is not None:
            await self.ticket_notes.add_draft(work, answer.ticket, answer.draft, incoming.place)

    async def _tell_directly(
        self, work: RunningJob, incoming: IncomingMessage, answer: Answer, refusal: SlackRefused
    ) -> None:
        log.error("answer not posted", channel=incoming.place.channel, code=refusal.code)
        report.not_posted(refusal.code)
        channel, code = f"<#{incoming.place.channel}>", escape(refusal.code)
        text = (
            say("I did not answer you in {channel}, as a guest or an outsider has joined.", channel=channel)
            if refusal.code == NO_LONGER_INTERNAL
            else say("I could not answer you in {channel}: Slack said `{code}`.", channel=channel, code=code)
        )
        # Words about a card or a hand-off would mislead without it.
        messages = () if answer.cards or answer.hand_off is not None else answer.messages
        then = say("Here is the answer.") if messages else say("Please ask me again here.")
        with suppress(SlackRefused):
            if place := await self.access_check.private_place(incoming.caller.user):
                opening = notice(f"{text} {then}", trace_line(work.trace_id))
                for index, message in enumerate((opening, *messages)):
                    await self.outbox.post(work, f"undelivered-{index}", place, message)
