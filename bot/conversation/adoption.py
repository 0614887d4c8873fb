"""Tells a thread's conversation of cards that a form or a command put there, and of what led to them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.approvals.store import ApprovalStore
from bot.config.policy import PolicyFile
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import ActionId, UiAction
from bot.memory.records import Note, StaffMessage
from bot.memory.store import MemoryStore
from bot.privacy.scanner import Scanner, ScrubberUnavailable
from bot.privacy.scrubber import Scrubber
from tools import Proposal


def adoption(user: str, cards: Sequence[str], *, request: str = "", contacts: Sequence[str] = ()) -> UiAction:
    """`contacts` were held against the customer, and must count for the thread's next card too."""
    entered = {"request": [request], "contacts": list(contacts)}
    return UiAction(act=ActionId.ADOPT, user=user, value=" ".join(cards), entered=entered)


@dataclass(frozen=True)
class Adoptions:
    approvals: ApprovalStore
    memories: MemoryStore
    scanner: Scanner
    policy: PolicyFile

    async def handle(self, work: RunningJob, ui_action: UiAction) -> None:
        """In the conversation's lane. It then follows the cards as it does its own."""
        if work.recorded("result") is not None:
            return
        proposals = {each: await self._proposal(each) for each in ui_action.value.split()}
        if not all(proposals.values()):  # the customer has been erased
            return
        keep_seconds = self.policy.current.retention.conversation_seconds
        memory, facts = await self.memories.load(work.lane, keep_seconds), []
        for proposal in filter(None, proposals.values()):
            for kind, value in (("CUSTOMER", proposal.customer.id), ("PERSON", proposal.customer.name)):
                if value:
                    memory.vault.keep(kind, value, from_shop=True)
            facts.append(f'The card "{proposal.title}" was posted.')
            facts += [f"Items: {proposal.goods}."] if proposal.goods else []
        entered, scrubber = ui_action.entered or {}, Scrubber(self.scanner, memory.vault)
        facts += [f"The request came from {each}." for each in entered.get("contacts", ())]
        with suppress(ScrubberUnavailable):
            if request := "".join(entered.get("request", ())):
                asked = StaffMessage(text=await scrubber.scrub(request))
                memory.conversation.add_turn(f"{work.trace_id} asked", [asked])
            if facts:
                memory.conversation.add_turn(
                    work.trace_id, [Note(text=await scrubber.scrub(" ".join(facts)))]
                )
        memory.conversation.add_cards(list(proposals))
        await work.record("result", also=self.memories.saving(memory, keep_seconds))

    async def _proposal(self, card: str) -> Proposal | None:
        approval = await self.approvals.get(card)
        details = await self.approvals.details(approval) if approval else None
        return details.proposal if details else None
