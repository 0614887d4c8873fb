"""Changes to what a conversation remembers. Only the holder of its lane makes them."""

from dataclasses import dataclass

from bot.approvals.record import Event, Identity
from bot.cards.posting import Cards
from bot.config.policy import PolicyFile
from bot.conversation.identity import identity_in
from bot.inbox.jobs import IncomingMessage, Outcome, Revised
from bot.inbox.lanes import is_running
from bot.inbox.queue import Postpone
from bot.inbox.running_job import RunningJob
from bot.memory.notebook import new_note
from bot.memory.notes import NoteStore
from bot.memory.records import Note
from bot.memory.store import Memory, MemoryStore
from bot.ml.warmup import SCRUBBER, Warmup
from bot.privacy.scanner import Scanner
from bot.privacy.scrubbed import joined
from bot.privacy.scrubber import Scrubber
from tools import AddressLine
from tools.lookups.views import View


class _NewAddress(View, frozen=True):
    address: AddressLine


@dataclass(frozen=True)
class History:
    memories: MemoryStore
    notes: NoteStore
    cards: Cards
    scanner: Scanner
    warmup: Warmup
    policy: PolicyFile

    @property
    def keep_seconds(self) -> int:
        return self.policy.current.retention.conversation_seconds

    async def load(self, work: RunningJob) -> Memory:
        return await self.memories.load(work.lane, self.keep_seconds)

    async def save(self, work: RunningJob, memory: Memory | None, result: str = "") -> None:
        if memory is not None:
            await self._doubt_cards(work, memory)
        saving = self.memories.saving(memory, self.keep_seconds) if memory else []
        afresh = [work.starting_afresh] if work.recorded("result") is None else []
        await work.record("result", result, also=[*saving, *work.absorbing, *afresh])

    async def _doubt_cards(self, work: RunningJob, memory: Memory) -> None:
        """A contact that is not the customer's counts against a waiting card too."""
        conversation = memory.conversation
        for approval_id in conversation.cards if conversation.facts.contacts else ():
            card = await self.cards.store.get(approval_id)
            if card is None or not card.can(Event.DOUBTED) or card.identity is Identity.MISMATCH:
                continue
            if (details := await self.cards.store.details(card)) is None:
                continue
            customer = details.proposal.customer
            moved_on = (
                is_running(memory.id)
                and memory.vault.restore(conversation.facts.customer or "") != customer.id
            )
            if not moved_on and identity_in(memory, details.proposal) is Identity.MISMATCH:
                await self.cards.doubt_identity(work, card)

    async def with_remark(self, work: RunningJob, incoming: IncomingMessage) -> Memory | None:
        """What a colleague says in the thread is context."""
        if not incoming.text or self._scrubber_is_broken:
            return None
        memory = await self.load(work)
        memory.conversation.add_turn(
            incoming.ts, [Note(text=await self._scrubber(memory).scrub(incoming.text))]
        )
        return memory

    async def on_revision(self, work: RunningJob, revised: Revised) -> None:
        """An edit changes what is remembered. It never runs the request again."""
        memory = await self.load(work)
        if revised.text is None:
            await self._delete_notes_from(revised, memory)
        # What the shortcut took from a message goes with it too.
        sources = {each for each in memory.conversation.said_at if each.partition(" ")[0] == revised.ts}
        if not (sources if revised.text is None else revised.ts in sources):
            return
        before = memory.conversation.placeholders()
        if revised.text is None or self._scrubber_is_broken:
            memory.conversation.remove(sources)
        else:
            memory.conversation.edit(revised.ts, await self._scrubber(memory).scrub(revised.text))
        memory.vault.drop(before - memory.conversation.placeholders())
        await self.save(work, memory)

    async def _delete_notes_from(self, deleted: Revised, memory: Memory) -> None:
        customers = [entry.value for entry in memory.vault.entries.values() if entry.kind == "CUSTOMER"]
        for subject in (
            self.notes.of_channel(deleted.place.channel),
            *map(self.notes.of_customer, customers),
        ):
            await self.notes.delete_where(
                subject, lambda n: (n.conversation, n.source) == (memory.id, deleted.ts)
            )

    async def on_outcome(self, work: RunningJob, outcome: Outcome) -> None:
        memory = await self.load(work)
        # A conversation that has been forgotten, or has lost this customer, stays so.
        lost = outcome.customer_id and not memory.vault.holds("CUSTOMER", outcome.customer_id)
        if work.recorded("result") is not None or lost:
            return
        if self._scrubber_is_broken:
            return
        scrubber = self._scrubber(memory)
        text = await scrubber.scrub(outcome.text)
        if outcome.address:  # as a typed value, it does not depend on being recognised
            text = joined(
                [text, await scrubber.scrub_result("pending", _NewAddress(address=outcome.address))]
            )
        if outcome.closes_case and outcome.customer_id:
            case = new_note("case", text, scrubber, memory.id, work.trace_id)
            await self.notes.write(self.notes.of_customer(outcome.customer_id), case)
        if outcome.approval_id in memory.conversation.cards:  # else the talk has turned to another customer
            if card := outcome.card:
                texts = card.model_dump(include=set(card.FREE_TEXTS), exclude_none=True)
                card = card.model_copy(
                    update={name: await scrubber.scrub(each) for name, each in texts.items()}
                )
            memory.conversation.add_turn(
                work.trace_id, [Note(text=text, executed=outcome.executed, card=card)]
            )
            await self.save(work, memory)

    async def on_forget(self, work: RunningJob) -> None:
        memory = await self.load(work)
        memory.clear()
        await self.save(work, memory)

    @property
    def _scrubber_is_broken(self) -> bool:
        """Context is then let go: waiting would hold up the messages behind it, which get a plain failure."""
        return self.warmup.has_failed(SCRUBBER)

    def _scrubber(self, memory: Memory) -> Scrubber:
        if not self.warmup.is_ready(SCRUBBER):
            raise Postpone(0.5)
        return Scrubber(self.scanner, memory.vault)
