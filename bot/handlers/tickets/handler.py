"""A customer's message on a ticket: the same turn as for staff, confined, and answered in its thread."""

from dataclasses import dataclass

from bot.agent.progress import Unwatched
from bot.approvals.record import State
from bot.conversation.answer import Answer, plainly
from bot.conversation.pipeline import Pipeline, Request, RunTurn, Settled
from bot.conversation.turn_runner import Material, TurnResult
from bot.handlers.messages.delivery import Delivery
from bot.handlers.messages.reading import not_read_again
from bot.inbox.jobs import TicketMessage
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.memory.store import Memory
from bot.privacy.scrubbed import ticket_number
from bot.privacy.scrubber import Scrubber
from bot.slack.views.blocks import notice, trace_line
from tools.values.text import _

_WROTE_AGAIN = _("The customer has written again since this card was made.")


@dataclass(frozen=True)
class TicketMessages:
    pipeline: Pipeline
    delivery: Delivery

    async def handle(self, work: RunningJob, message: TicketMessage) -> None:
        await self.pipeline.handle(_TicketRequest(self, work, message))

    async def give_up(self, work: RunningJob, message: TicketMessage) -> None:
        text = say("Something went wrong on my side, and I set this aside. Please answer it in the helpdesk.")
        failed = Answer(messages=(notice(text, trace_line(work.trace_id)),))
        await self.delivery.deliver(work, message.incoming, failed, step="given-up")
        if recorded := work.recorded("result"):
            await self.delivery.finish_posted_cards(work, Answer.model_validate_json(recorded))


class _TicketRequest(Request):
    def __init__(self, tickets: TicketMessages, work: RunningJob, message: TicketMessage) -> None:
        super().__init__(work, message.incoming)
        self._tickets = tickets
        self._message = message

    async def screen(self) -> Settled | None:
        incoming, erased = self.incoming, self._tickets.pipeline.history.memories.erased
        if await erased.since(
            incoming.place.channel, incoming.place.thread_ts, [(incoming.ts, incoming.text)]
        ):
            return plainly(not_read_again()), None
        if not incoming.text:
            return Answer(), await self._tie(await self._tickets.pipeline.history.load(self.work))
        await self._close_earlier_cards()
        return None

    async def _close_earlier_cards(self) -> None:
        """The message may say "never mind", and Approve on the reply to it would approve them too.

        A change that staff have asked for, edited or confirmed is theirs, and stays.
        """
        pipeline = self._tickets.pipeline
        for each in (await pipeline.history.load(self.work)).conversation.cards:
            card = await pipeline.cards.store.get(each)
            if card and card.state is State.PENDING and (card.is_unclaimed or card.is_reply):
                await pipeline.cards.close_as_outdated(self.work, card, _WROTE_AGAIN)

    async def take_turn(self, run: RunTurn, memory: Memory) -> TurnResult | Answer:
        cut = say("The message is long, and I read only a part. Read it in the helpdesk.")
        material = Material(caveats=[cut] if self._message.is_cut else [])
        return await run([self.incoming], await self._tie(memory), Unwatched(), material)

    async def _tie(self, memory: Memory) -> Memory:
        """To the ticket. With a requester, every turn of the conversation is confined."""
        message, scrubber = self._message, Scrubber(self._tickets.pipeline.runner.scanner, memory.vault)
        if message.requester:
            memory.vault.keep("EMAIL", message.requester)
        memory.conversation.update_facts(
            ticket=ticket_number(message.ticket_id),
            requester=await scrubber.scrub(message.requester),
            ticket_customer=None,
            ticket_read=message.read,
        )
        memory.conversation.note_read(self.incoming.place.thread_ts)
        return memory

    async def deliver(self, answer: Answer) -> None:
        await self._tickets.delivery.deliver(self.work, self.incoming, answer)
