"""Runs one turn of the agent on a conversation's memory. Nothing is stored or posted from here."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from bot.agent.budget import Budget
from bot.agent.loop import Answered, Stopped, run_turn
from bot.agent.progress import Progress
from bot.agent.toolbox import Toolbox
from bot.agent.turn import Question, Turn
from bot.cards.ticket_notes import ticket_in_hand
from bot.config.policy import PolicyFile
from bot.conversation.hand_off import HandOff, HandOffs
from bot.conversation.lookups import Lookups
from bot.conversation.phrases import asks_for_a_draft, bare_order_id
from bot.conversation.report import answered_by_code, traced_turn
from bot.conversation.spending import Spending
from bot.inbox.jobs import TICKET_CALLER, IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.memory.corrections import find_correction
from bot.memory.facts import learn_from_tools
from bot.memory.notebook import Notebook
from bot.memory.notes import NoteStore
from bot.memory.ranking import Embeds
from bot.memory.records import Facts, Message, Note, Recalled, StaffMessage
from bot.memory.store import Memory
from bot.models.protocol import Model
from bot.privacy.scanner import Scanner
from bot.privacy.scrubbed import Scrubbed, fill, fixed, joined
from bot.privacy.scrubber import Scrubber
from bot.toolbox.confinement import ConfinedShop, Confinement
from tools import TOOLS, Context, find_order_ids, why_not
from tools.core.outcome import CardOutcome
from tools.values.pasted import own_words
from tools.values.text import _

LATEST_KEPT = 6

_FILE_ALONE = Note(text=fixed("A file was sent, which was not read."))


@dataclass
class Material:
    """Each entry of `earlier` and `photos` starts with the message that it came from."""

    earlier: list[tuple[str, str]] = field(default_factory=list)
    photos: list[tuple[str, str]] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # mrkdwn, about what was not read

    def __add__(self, other: "Material") -> "Material":
        return Material(
            self.earlier + other.earlier, self.photos + other.photos, self.caveats + other.caveats
        )


@dataclass(frozen=True)
class TurnResult:
    """A finished turn that has not been kept yet."""

    incoming: Sequence[IncomingMessage]
    texts: Sequence[Scrubbed]
    earlier: Sequence[tuple[str, Note]]
    material: Material
    corrected: Sequence[Scrubbed]
    memory: Memory
    turn: Turn
    outcome: Answered | Stopped
    notebook: Notebook
    team: HandOff
    seconds: float


@dataclass(frozen=True)
class TurnRunner:
    model: Model
    scanner: Scanner
    lookups: Lookups
    hand_offs: HandOffs
    notes: NoteStore
    embedder: Embeds
    spending: Spending
    policy: PolicyFile

    async def work_out(
        self,
        work: RunningJob,
        incoming: Sequence[IncomingMessage],
        memory: Memory,
        progress: Progress,
        material: Material,
        waiting: Sequence[CardOutcome] = (),
    ) -> TurnResult:
        """Can be cancelled at any point. Only `memory`, which the caller then discards, is changed."""
        started, policy, conversation = time.monotonic(), self.policy.current, memory.conversation
        channel, scrubber = incoming[0].place.channel, Scrubber(self.scanner, memory.vault)
        earlier = [(source, Note(text=await scrubber.scrub(text))) for source, text in material.earlier]
        for_ticket = incoming[0].via == "ticket"
        texts = [await scrubber.scrub(await self._with_parcels(each)) for each in incoming]
        await _take_up_order(memory, [note for _source, note in earlier], scrubber)
        if not for_ticket:
            conversation.turn_to(joined(texts))
        staff_said = [each.text for each in conversation.messages if isinstance(each, StaffMessage)]
        notebook = Notebook(
            self.notes,
            self.embedder,
            scrubber,
            channel=channel,
            conversation=memory.id,
            source=incoming[-1].source,
            staff_said=[own_words(each) for each in (*staff_said, *texts)],
        )
        notebook.turn_to(conversation.facts.customer, conversation.messages)
        corrected = (
            [] if for_ticket else await _apply_corrections(incoming, texts, memory, scrubber, notebook)
        )
        asked = joined(filter(None, texts))
        applied = [
            Note(text=fill("The correction has been applied. It now reads: {}", each)) for each in corrected
        ]
        team, drafting = self.hand_offs.taking(incoming[0]), asks_for_a_draft(own_words(asked))
        context = self.lookups.tool_runner.context(work.trace_id, team, notebook, incoming[0], scrubber.meet)
        confinement = None
        if (requester := conversation.facts.requester) is not None:
            words = () if for_ticket else _staff_words(memory, asked, scrubber)
            confinement = Confinement(scrubber.restore_known(requester), words)
            context = replace(context, shop=ConfinedShop(context.shop, confinement))
        history, facts = (
            _customers_side(memory) if for_ticket else (conversation.messages, conversation.facts)
        )
        limited = policy.limits.channel_daily_cost is not None
        turn = Turn(
            question=Question(
                conversation=memory.id,
                history=[*history, *(note for _source, note in earlier), *applied],
                asked=StaffMessage(text=asked),
                parts=texts,
                drafting=drafting,
                ticket=ticket_in_hand(memory),
                waiting=waiting,
                for_ticket=for_ticket,
            ),
            model=self.model,
            toolbox=await self._toolbox(incoming[0], context, scrubber, confinement, only_reading=drafting),
            notebook=_NoNotes() if for_ticket else notebook,
            budget=Budget(policy.limits, await self.spending.today(channel) if limited else Decimal(0)),
            voice=policy.agent,
            progress=progress,
            read_only=context.shop.abilities.read_only,
            facts=facts,
        )
        try:
            outcome = await _run(turn, memory)
        finally:
            await self.spending.add(channel, turn.budget.cost)
        seconds = time.monotonic() - started
        return TurnResult(
            incoming, texts, earlier, material, corrected, memory, turn, outcome, notebook, team, seconds
        )

    async def _with_parcels(self, message: IncomingMessage) -> str:
        if message.via == "ticket":  # the search is over everybody's orders
            return message.text
        return await self.lookups.with_order_of_parcel(
            message.text, message.caller.user, message.place.channel
        )

    async def _toolbox(
        self,
        incoming: IncomingMessage,
        context: Context,
        scrubber: Scrubber,
        confinement: Confinement | None,
        *,
        only_reading: bool,
    ) -> Toolbox:
        runner, channel = self.lookups.tool_runner, incoming.place.channel
        tools = runner.tools
        permitted = await self.lookups.permitted(tools, incoming.caller.user, channel)
        shown = runner.worth_offering(channel)
        if confinement:
            permitted = [name for name in permitted if confinement.allows(tools[name])]
            shown = list(filter(confinement.allows, shown))
        usable = {name: tools[name] for name in permitted if tools[name].effect == "read" or not only_reading}

        def why_withheld(name: str) -> str | None:
            if name not in tools:
                return why_not(name, TOOLS[name].effect, context.shop.abilities) if name in TOOLS else None
            if confinement and not confinement.allows(tools[name]):
                return confinement.why_withheld(tools[name])
            if name in permitted:
                return _("You asked for a draft, so I did nothing else. Ask for that by itself.")
            if self.policy.current.allows(name, channel, approver=True):
                return _("The shop's settings let only approvers ask for that.")
            return _("The shop's settings turn that off here.")

        toolbox = Toolbox(usable, context, scrubber, shown, why_withheld)
        if confinement:
            toolbox.objection = confinement.objection
        return toolbox


class _NoNotes:
    """What the team has noted must not reach a text for the customer."""

    def turn_to(self, customer: Scrubbed | None, seen: Sequence[Message]) -> None:
        pass

    async def relevant(self, question: Scrubbed) -> tuple[Recalled, ...]:
        return ()


def _is_from_ticket(source: str) -> bool:
    return source.endswith(TICKET_CALLER)


def _customers_side(memory: Memory) -> tuple[list[Message], Facts]:
    """A ticket's conversation without anything that staff said or looked up in it."""
    turns, facts = memory.conversation.turns, memory.conversation.facts
    history = [message for turn in turns if _is_from_ticket(turn.source) for message in turn.messages]
    return history, learn_from_tools(
        Facts(ticket=facts.ticket, requester=facts.requester, ticket_read=facts.ticket_read), history
    )


def _staff_words(memory: Memory, asked: Scrubbed, scrubber: Scrubber) -> list[str]:
    openings = [turn.messages[0] for turn in memory.conversation.turns if not _is_from_ticket(turn.source)]
    said = [each.text for each in openings if isinstance(each, StaffMessage)]
    return [scrubber.restore_known(own_words(each)) for each in (*said, asked)]


async def _run(turn: Turn, memory: Memory) -> Answered | Stopped:
    if not turn.question.asked.text:
        answered_by_code("The message held no words.")
        return Answered(fixed(""))
    look_up = is_a_look_up(turn.question.asked.text, memory)
    return await traced_turn(turn, (look_up_only if look_up else run_turn)(turn), look_up=look_up)


async def _take_up_order(memory: Memory, earlier: Sequence[Note], scrubber: Scrubber) -> None:
    """A thread that names one order is about that order."""
    named = {order_id for note in earlier for order_id in find_order_ids(note.text)}
    if len(named) == 1 and memory.conversation.facts.order_id not in named:
        memory.conversation.update_facts(order_id=await scrubber.scrub(named.pop()), customer=None)


def remember(result: TurnResult) -> None:
    turn, conversation, earlier = result.turn, result.memory.conversation, result.earlier
    # The middle of a long thread leaves the window before its first message does.
    for source, note in (*earlier[1:-LATEST_KEPT], *earlier[:1], *earlier[1:][-LATEST_KEPT:]):
        conversation.add_turn(source, [note])
    spoken = [
        (incoming.source, text) for incoming, text in zip(result.incoming, result.texts, strict=True) if text
    ]
    for incoming in (each for each in result.incoming if not each.text):
        conversation.add_turn(incoming.source, [_FILE_ALONE])
    for count, (source, text) in enumerate(spoken, 1):
        conversation.add_turn(
            source, [StaffMessage(text=text), *(turn.steps if count == len(spoken) else [])]
        )
    conversation.update_facts(plan=turn.facts.plan)
    conversation.reword(turn.scrubber.scrub_again)
    result.memory.photo_links.keep_only(conversation.said_at)
    for source, url in result.material.photos:
        kept_with = source if source in conversation.said_at else result.incoming[-1].source
        result.memory.photo_links.add(kept_with, url, conversation.facts.order_id)


def is_a_look_up(text: str, memory: Memory) -> bool:
    """A bare order id asks for the order's card, unless it answers "Which order?"."""
    return bare_order_id(text) is not None and not memory.conversation.ends_in_question


async def _apply_corrections(
    incoming: Sequence[IncomingMessage],
    texts: list[Scrubbed],
    memory: Memory,
    scrubber: Scrubber,
    notebook: Notebook,
) -> list[Scrubbed]:
    """Mends `texts`, the conversation and its notes. Returns the sentences as they now read."""
    corrected = []
    for index in range(len(texts)):
        just_before = [(each.source, text) for each, text in zip(incoming, texts[:index], strict=False)]
        if correction := find_correction(texts[index], memory.conversation, just_before, scrubber):
            texts[:index] = map(correction.applied_to, texts[:index])
            memory.conversation.reword(correction.applied_to)
            await notebook.correct(correction)
            corrected.append(correction.after)
    return corrected


async def look_up_only(turn: Turn) -> Answered | Stopped:
    await turn.look_ahead(bare_order_id(turn.question.asked.text))
    if not turn.steps:
        return Stopped(_("The shop's settings don't let you look up orders here."))
    return Stopped(turn.toolbox.outage) if turn.toolbox.outage else Answered(fixed(""))
