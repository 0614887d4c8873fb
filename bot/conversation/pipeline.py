"""The one way from a message to its answer, whether it came from Slack, the API or a ticket."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.agent.loop import Answered
from bot.agent.progress import Progress
from bot.agent.toolbox import ProposedCall
from bot.approvals.offers import Offers
from bot.approvals.record import Approval, Details, State
from bot.approvals.waiting import told_of, waiting_changes
from bot.cards.outcomes import facts_of
from bot.cards.posting import Cards
from bot.cards.ticket_notes import ticket_in_hand
from bot.conversation import phrases
from bot.conversation.answer import (
    Answer,
    CaseThread,
    checklist_text,
    draft_of,
    messages_of,
    plainly,
    text_of,
)
from bot.conversation.history import History
from bot.conversation.identity import contacts_in, identity_in, mark_used
from bot.conversation.report import Observer, report_of
from bot.conversation.state_line import StateLine, cards_in, state_line
from bot.conversation.turn_runner import Material, TurnResult, TurnRunner, is_a_look_up, remember
from bot.inbox.jobs import MAX_MESSAGE_CHARACTERS, IncomingMessage
from bot.inbox.queue import Postpone
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.memory.store import Memory
from bot.ml.warmup import MODEL, SCRUBBER, Warmup
from bot.slack.views.blocks import notice, trace_line
from tools.core.abilities import SEND_REPLY
from tools.core.proposal import Batch

# An answer, and the conversation's memory if that changed.
Settled = tuple[Answer, Memory | None]
RunTurn = Callable[[Sequence[IncomingMessage], Memory, Progress, Material], Coroutine[None, None, TurnResult]]


class Request(ABC):
    """One message, with all that depends on its way in. The pipeline calls these in their order."""

    def __init__(self, work: RunningJob, incoming: IncomingMessage) -> None:
        self.work = work
        self.incoming = incoming

    @abstractmethod
    async def screen(self) -> Settled | None:
        """Settles a message that is refused or is not for the bot. None lets it in."""

    async def forget(self, memory: Memory) -> None:  # noqa: B027
        """The conversation's memory has just been cleared."""

    def is_empty(self, memory: Memory) -> bool:
        return not self.incoming.text

    def where_to_click(self) -> str:
        """For someone who types "yes" while a card waits."""
        return say("A typed answer changes nothing. To go ahead, click the button on the card.")

    async def wait_for_start(self) -> None:  # noqa: B027
        """The models are not ready, and the message will be tried again."""

    @abstractmethod
    async def take_turn(self, run: RunTurn, memory: Memory) -> TurnResult | Answer:
        """Runs the turn and shows its progress. An Answer says why it was broken off."""

    async def place_cards(self, result: TurnResult) -> CaseThread | Answer | None:
        """None is where the message came from. An Answer says that there is no place."""
        return None

    @abstractmethod
    async def deliver(self, answer: Answer) -> None:
        """May be called again after a crash, with the same answer."""


@dataclass(frozen=True)
class Pipeline:
    history: History
    runner: TurnRunner
    offers: Offers
    cards: Cards
    warmup: Warmup
    observe: Observer

    async def handle(self, request: Request) -> None:
        work = request.work
        if (recorded := work.recorded("result")) is not None:
            answer = Answer.model_validate_json(recorded)
        else:
            answer, changed = await request.screen() or await self._answer(request)
            # History and answer are stored in one step, so a later try delivers this answer and no other.
            await self.history.save(work, changed, answer.model_dump_json())
        await request.deliver(answer)

    async def post_cards_and_hand_off(
        self, work: RunningJob, incoming: IncomingMessage, answer: Answer
    ) -> bool:
        """False when a hand-off reached nobody."""
        for card in answer.cards:
            await self.cards.post(work, card)
        return answer.hand_off is None or await self.runner.hand_offs.post(
            work, incoming, answer.hand_off, ticket=answer.ticket, order_id=answer.order_id
        )

    async def _answer(self, request: Request) -> Settled:
        work, incoming = request.work, request.incoming
        memory = await self.history.load(work)
        if incoming.via == "edit" and memory.conversation.has_answered(incoming.ts):
            return Answer(), None
        if phrases.asks_to_forget(incoming.text):
            memory.clear()
            await request.forget(memory)
            return plainly(say("I have forgotten this conversation.")), memory
        if answer := await self._fixed_answer(request, memory) or await self._until_warm(request, memory):
            return answer, None
        waiting = await waiting_changes(self.cards.store, memory.conversation.cards)
        run = partial(self.runner.work_out, work, waiting=[facts_of(*each) for each in waiting])
        result = await request.take_turn(run, memory)
        if isinstance(result, Answer):
            return result, None
        # Without a place the whole turn is let go, or its history would tell of a card that waits.
        if isinstance(thread := await request.place_cards(result), Answer):
            return thread, None
        answer = await self._keep(work, result, thread, [card for card, _details in waiting])
        # An erasure during the turn could not find what was not stored yet.
        values = "\n".join(entry.value for entry in result.memory.vault.entries.values())
        if await self.history.memories.erased.since(incoming.place.channel, None, [(incoming.ts, values)]):
            result.memory.clear()
        return answer, result.memory

    async def _fixed_answer(self, request: Request, memory: Memory) -> Answer | None:
        incoming = request.incoming
        if incoming.too_long:
            too_long = say(
                "That message is over {most} characters, so I did not read it. "
                "Please shorten it to the part that matters.",
                most=f"{MAX_MESSAGE_CHARACTERS:,}",
            )
            return plainly(too_long)
        if request.is_empty(memory):
            return plainly(phrases.hello())
        if phrases.asks_to_stop(incoming.text):
            return plainly(say("Nothing is running. To drop a card, click Reject on it."))
        if phrases.is_consent(incoming.text) and await self._card_waits(memory):
            return plainly(request.where_to_click())
        return None

    async def _card_waits(self, memory: Memory) -> bool:
        if memory.conversation.ends_in_question:
            return False
        cards = [await self.cards.store.get(each) for each in memory.conversation.cards]
        return any(card is not None and card.state is State.PENDING for card in cards)

    async def _until_warm(self, request: Request, memory: Memory) -> Answer | None:
        incoming = request.incoming
        needed = (
            [SCRUBBER] if is_a_look_up(incoming.text, memory) and not incoming.files else [SCRUBBER, MODEL]
        )
        if all(map(self.warmup.is_ready, needed)):
            return None
        if failure := self.warmup.failure:
            text = say("I can't answer yet. {why}", why=failure)
            return plainly(text, trace_line(request.work.trace_id), status="failed")
        await request.wait_for_start()
        raise Postpone(0.5)

    async def _keep(
        self, work: RunningJob, result: TurnResult, thread: CaseThread | None, waiting: Sequence[Approval]
    ) -> Answer:
        """Prepare the turn's cards and add it to its memory, for the caller to save."""
        turn, memory = result.turn, result.memory
        remember(result)
        prepared: list[Approval] = []
        for count, call in enumerate(turn.toolbox.proposed, 1):
            earlier = (
                tuple(each.action_id for each in prepared) if count == len(turn.toolbox.proposed) else ()
            )
            links = {"earlier_cards": earlier}
            if call.tool == SEND_REPLY:
                links["waits_for"] = await told_of(self.offers, call.proposal, [*waiting, *prepared])
            prepared.append(await self._prepare(call, result.incoming[0], memory, thread, links))
        cards = [each.id for each in prepared]
        memory.conversation.add_cards(cards)
        for call in turn.toolbox.proposed:
            mark_used(memory, call.proposal.customer)
        if thread is not None:
            customers = [each.proposal.customer for each in turn.toolbox.proposed]
            given = [
                each for customer in customers for kind in contacts_in(memory, customer) for each in kind
            ]
            thread = thread.model_copy(update={"contacts": tuple(dict.fromkeys(given))})
        await result.notebook.save()
        answered = result.outcome if isinstance(result.outcome, Answered) else None
        offered = answered.choices if answered else ()
        choices = tuple(turn.scrubber.restore(each.text) for each in offered if each.form is None)
        state = StateLine()
        if answered and answered.text and not turn.model.guided:  # the guided driver's words are code's own
            known = await cards_in(self.cards.store, memory.conversation.cards)
            state = await state_line(turn, answered.text, known)
        self.observe(report_of(work.trace_id, turn, result.outcome, result.seconds))
        return Answer(
            checklist=notice(checklist_text(turn.checklist)) if turn.checklist else None,
            cards=tuple(cards),
            messages=tuple(await messages_of(result, state, self.runner.lookups, work.trace_id)),
            hand_off=result.team.summary,
            draft=draft_of(turn, result.outcome),
            ticket=ticket_in_hand(memory),
            order_id=memory.conversation.facts.order_id,
            text=text_of(turn, result.outcome, state),
            state=state.text,
            waiting=state.waiting,
            status="answered" if answered else "failed",
            choices=choices,
            orders=tuple(turn.toolbox.orders_read.values()),
            shareable=bool(answered) and not offered,
            thread=thread,
        )

    async def _prepare(
        self,
        call: ProposedCall,
        incoming: IncomingMessage,
        memory: Memory,
        thread: CaseThread | None,
        links: Mapping[str, tuple[str, ...]],
    ) -> Approval:
        proposal = call.proposal
        request: dict[str, Any] = {
            "conversation": thread.conversation if thread else memory.id,
            "place": thread.place if thread else incoming.place,
            "requester": incoming.caller.user,
            **links,
        }
        if isinstance(proposal.change, Batch):
            return await self.offers.prepare_batch(
                call.tool, proposal, partial(identity_in, memory), **request
            )
        return await self.offers.prepare(
            call.tool,
            Details(
                arguments=call.arguments,
                proposal=proposal,
                photos=memory.photo_links.for_card(proposal.order_id),
            ),
            identity_in(memory, proposal),
            ticket=ticket_in_hand(memory, proposal.customer.id),
            **request,
        )
