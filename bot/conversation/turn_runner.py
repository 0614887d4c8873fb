"""Works out the answer to a request. Nothing is posted from here."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.agent.budget import Budget
from bot.agent.loop import Answered, Stopped, run_turn
from bot.agent.progress import Progress
from bot.agent.toolbox import Draft, Toolbox
from bot.agent.turn import Turn
from bot.approvals.offers import Offers
from bot.approvals.record import Details
from bot.cards.ticket_notes import ticket_in_hand
from bot.config.policy import PolicyFile
from bot.conversation.answer import Answer, CaseThread, draft_of, messages_for, text_of
from bot.conversation.hand_off import HandOff, HandOffs
from bot.conversation.identity import identity_in, mark_used
from bot.conversation.lookups import Lookups
from bot.conversation.phrases import asks_for_a_draft, bare_order_id, hello
from bot.conversation.reading import Material
from bot.conversation.report import Observer, report_of
from bot.conversation.spending import Spending
from bot.conversation.turn_trace import answered_by_code, traced_turn
from bot.conversation.watch import checklist_text
from bot.inbox.jobs import IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.memory.corrections import find_correction
from bot.memory.notebook import Notebook
from bot.memory.notes import NoteStore
from bot.memory.ranking import Embeds
from bot.memory.records import Note, StaffMessage
from bot.memory.store import Memory
from bot.memory.wording import own_words
from bot.models.protocol import Model
from bot.privacy.scanner import Scanner
from bot.privacy.scrubbed import Scrubbed, fill, fixed, joined
from bot.privacy.scrubber import Scrubber
from bot.slack.views.blocks import Content, notice
from bot.slack.views.controls import with_controls
from bot.slack.views.order_card import order_card
from bot.toolbox.tool_runner import ToolRunner
from tools import Tool, find_order_ids

MAX_ORDER_CARDS = 3
LATEST_KEPT = 6

_FILE_ALONE = Note(text=fixed("A file was sent, which was not read."))


@dataclass(frozen=True)
class TurnResult:
    """A finished turn that has not been kept yet."""

    said: Sequence[IncomingMessage]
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
    tool_runner: ToolRunner
    lookups: Lookups
    hand_offs: HandOffs
    offers: Offers
    access_check: AccessCheck
    notes: NoteStore
    embedder: Embeds
    spending: Spending
    policy: PolicyFile
    observe: Observer

    async def work_out(
        self,
        work: RunningJob,
        said: Sequence[IncomingMessage],
        memory: Memory,
        progress: Progress,
        material: Material | None = None,
    ) -> TurnResult:
        """Can be cancelled at any point. Only `memory`, which the caller then discards, is changed."""
        started, policy, conversation = time.monotonic(), self.policy.current, memory.conversation
        channel, scrubber, material = (
            said[0].place.channel,
            Scrubber(self.scanner, memory.vault),
            material or Material(),
        )
        earlier = [(source, Note(text=await scrubber.scrub(text))) for source, text in material.earlier]
        texts = [await scrubber.scrub(each.text) for each in said]
        await _take_up_order(memory, [note for _, note in earlier], scrubber)
        conversation.turn_to(joined(texts))
        staff_said = [each.text for each in conversation.messages if isinstance(each, StaffMessage)]
        notebook = Notebook(
            self.notes,
            self.embedder,
            scrubber,
            channel=channel,
            conversation=memory.id,
            source=said[-1].source,
            staff_said=[own_words(each) for each in (*staff_said, *texts)],
        )
        notebook.turn_to(conversation.facts.customer, conversation.messages)
        corrected = await _apply_corrections(said, texts, memory, scrubber, notebook)
        asked = joined(filter(None, texts))
        applied = [
            Note(text=fill("The correction has been applied. It now reads: {}", each)) for each in corrected
        ]
        team, drafting = self.hand_offs.taking(said[0]), asks_for_a_draft(own_words(asked))
        context = self.tool_runner.context(work.trace_id, team, notebook, said[0])
        limited = policy.limits.channel_daily_cost is not None
        turn = Turn(
            model=self.model,
            toolbox=Toolbox(await self._tools_for(said[0], only_reading=drafting), context, scrubber),
            scrubber=scrubber,
            notebook=notebook,
            budget=Budget(policy.limits, await self.spending.today(channel))
            if limited
            else Budget(policy.limits),
            voice=policy.agent,
            progress=progress,
            conversation=memory.id,
            facts=conversation.facts,
            history=[*conversation.messages, *(note for _, note in earlier), *applied],
            asked=StaffMessage(text=asked),
            parts=texts,
            drafting=drafting,
        )
        try:
            outcome = await _run(turn, memory)
        finally:
            await self.spending.add(channel, turn.budget.cost)
        seconds = time.monotonic() - started
        return TurnResult(
            said, texts, earlier, material, corrected, memory, turn, outcome, notebook, team, seconds
        )

    async def keep(self, work: RunningJob, worked: TurnResult, thread: CaseThread | None = None) -> Answer:
        """Prepare the turn's cards and add it to its memory, for the caller to save."""
        turn, memory = worked.turn, worked.memory
        _remember(worked)
        cards = [await self._prepare(draft, worked.said[0], memory, thread) for draft in turn.toolbox.drafts]
        memory.conversation.add_cards(cards)
        for draft in turn.toolbox.drafts:
            mark_used(memory, draft.proposal.customer)
        await worked.notebook.save()
        self.observe(report_of(work.trace_id, turn, worked.outcome, worked.seconds))
        return Answer(
            checklist=notice(checklist_text(turn.checklist)) if turn.checklist else None,
            cards=tuple(cards),
            messages=tuple(await self._messages(work, worked)),
            hand_off=worked.team.summary,
            draft=draft_of(turn, worked.outcome),
            ticket=ticket_in_hand(memory),
            order_id=memory.conversation.facts.order_id,
            text=text_of(turn, worked.outcome),
            shareable=isinstance(worked.outcome, Answered) and not worked.outcome.choices,
        )

    async def _messages(self, work: RunningJob, worked: TurnResult) -> list[Content]:
        turn, outcome, toolbox, said = worked.turn, worked.outcome, worked.turn.toolbox, worked.said[0]
        caveats = worked.material.caveats
        if worked.material.photos and not toolbox.drafts:
            caveats = [*caveats, say("I don't look at photos. I will link them on this order's next card.")]
        messages = messages_for(turn, outcome, worked.corrected, caveats, work.trace_id)
        if not toolbox.drafts and (isinstance(outcome, Stopped) or not outcome.text):
            # With no words to trust, staff get what the tools returned.
            messages[:0] = [
                order_card(view)
                if toolbox.outage
                else await self.lookups.card_for(view, toolbox.context, said.caller.user, said.place.channel)
                for view in list(toolbox.orders_read.values())[:MAX_ORDER_CARDS]
            ]
        if not (messages or toolbox.drafts or turn.asked.text):
            messages = [notice(hello())]
        if messages and isinstance(outcome, Answered) and turn.asked.text and not outcome.choices:
            about = next(iter(toolbox.orders_read)) if len(toolbox.orders_read) == 1 else None
            drafts_on = None if turn.drafting or toolbox.drafts else about
            messages[-1] = with_controls(messages[-1], work.trace_id, drafts_on)
        return messages

    async def _tools_for(self, said: IncomingMessage, *, only_reading: bool) -> Mapping[str, Tool]:
        policy, channel = self.policy.current, said.place.channel
        offered = {}
        for name, tool in self.tool_runner.tools.items():
            limited = name in policy.tools.approvers_only
            approver = limited and await self.access_check.is_approver(said.caller.user, channel, name)
            if policy.allows(name, channel, approver=approver) and (
                tool.effect == "read" or not only_reading
            ):
                offered[name] = tool
        return offered

    async def _prepare(
        self, draft: Draft, said: IncomingMessage, memory: Memory, thread: CaseThread | None
    ) -> str:
        proposal = draft.proposal
        approval = await self.offers.prepare(
            draft.tool,
            Details(
                arguments=draft.arguments, proposal=proposal, photos=memory.album.for_card(proposal.order_id)
            ),
            identity_in(memory, proposal.customer),
            conversation=thread.conversation if thread else memory.id,
            place=thread.place if thread else said.place,
            requester=said.caller.user,
            ticket=ticket_in_hand(memory, proposal.customer.id),
        )
        return approval.id


async def _run(turn: Turn, memory: Memory) -> Answered | Stopped:
    if not turn.asked.text:
        answered_by_code("The message held no words.")
        return Answered(fixed(""))
    look_up = is_a_look_up(turn.asked.text, memory)
    return await traced_turn(turn, (look_up_only if look_up else run_turn)(turn), look_up=look_up)


async def _take_up_order(memory: Memory, earlier: Sequence[Note], scrubber: Scrubber) -> None:
    """A thread that names one order is about that order."""
    named = {order_id for note in earlier for order_id in find_order_ids(note.text)}
    if len(named) == 1 and memory.conversation.facts.order_id not in named:
        memory.conversation.update_facts(order_id=await scrubber.scrub(named.pop()), customer=None)


def _remember(worked: TurnResult) -> None:
    turn, conversation, earlier = worked.turn, worked.memory.conversation, worked.earlier
    # The middle of a long thread leaves the window before its first message does.
    for source, note in (*earlier[1:-LATEST_KEPT], *earlier[:1], *earlier[1:][-LATEST_KEPT:]):
        conversation.add_turn(source, [note])
    spoken = [(said.source, text) for said, text in zip(worked.said, worked.texts, strict=True) if text]
    for said in (each for each in worked.said if not each.text):
        conversation.add_turn(said.source, [_FILE_ALONE])
    for count, (source, text) in enumerate(spoken, 1):
        conversation.add_turn(
            source, [StaffMessage(text=text), *(turn.steps if count == len(spoken) else [])]
        )
    conversation.update_facts(plan=turn.facts.plan)
    conversation.reword(turn.scrubber.scrub_again)
    worked.memory.album.keep_only(conversation.said_at)
    for source, url in worked.material.photos:
        kept_with = source if source in conversation.said_at else worked.said[-1].source
        worked.memory.album.add(kept_with, url, conversation.facts.order_id)


def is_a_look_up(text: str, memory: Memory) -> bool:
    """A bare order id asks for the order's card, unless it answers "Which order?"."""
    return bare_order_id(text) is not None and not memory.conversation.ends_in_question


async def _apply_corrections(
    said: Sequence[IncomingMessage],
    texts: list[Scrubbed],
    memory: Memory,
    scrubber: Scrubber,
    notebook: Notebook,
) -> list[Scrubbed]:
    """Mends `texts`, the conversation and its notes. Returns the sentences as they now read."""
    corrected = []
    for index in range(len(texts)):
        just_before = [(each.source, text) for each, text in zip(said, texts[:index], strict=False)]
        if correction := find_correction(texts[index], memory.conversation, just_before, scrubber):
            texts[:index] = map(correction.applied_to, texts[:index])
            memory.conversation.reword(correction.applied_to)
            await notebook.correct(correction)
            corrected.append(correction.after)
    return corrected


async def look_up_only(turn: Turn) -> Answered | Stopped:
    await turn.look_ahead(bare_order_id(turn.asked.text))
    if not turn.steps:
        return Stopped("The shop's settings don't let you look up orders here.")
    return Stopped(turn.toolbox.outage) if turn.toolbox.outage else Answered(fixed(""))
