"""Keeps everything that hangs on an approval record in step with it: cards, timers, audit and history."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from bot.access.check import AccessCheck
from bot.approvals.audit import AuditTrail
from bot.approvals.authority import STRANGE_CONTACT, approvers_of
from bot.approvals.decisions import Roster
from bot.approvals.offers import Offers
from bot.approvals.record import Approval, Copy, Event, Identity, State
from bot.approvals.store import ApprovalStore
from bot.approvals.timing import due_nudge, seconds_to_next_review
from bot.approvals.waiting import changes_outstanding
from bot.cards.batches import batch_outcome
from bot.cards.leftovers import take_down
from bot.cards.news import for_people
from bot.cards.outcomes import for_history
from bot.cards.ticket_notes import TicketNotes
from bot.config.policy import PolicyFile
from bot.config.settings import Settings
from bot.inbox.jobs import CardPost, Review
from bot.inbox.lanes import card_lane
from bot.inbox.queue import Inbox
from bot.inbox.running_job import RunningJob
from bot.memory.notes import NoteStore
from bot.slack.client.outbox import Outbox
from bot.slack.views.approval_card import Card
from bot.slack.views.batch_card import BatchOrders
from tools.core.proposal import Batch

MOST_PRIVATE_COPIES = 10
PROGRESS_SECONDS = 3
_CLOSES_MEMBERS = (Event.REJECTED, Event.EXPIRED, Event.REPLACED, Event.WITHDRAWN)
# What one order of a batch tells the thread by itself.
_NEEDS_A_PERSON = (Event.LOST_TRACK, Event.REFUND_FAILED, Event.REFUND_MANUAL)
_CHANGES_THE_ORDER = (Event.EXECUTED, Event.LOST_TRACK, Event.REFUND_FAILED)


@dataclass(frozen=True)
class Cards:
    store: ApprovalStore
    offers: Offers
    audit: AuditTrail
    inbox: Inbox
    outbox: Outbox
    access_check: AccessCheck
    roster: Roster
    settings: Settings
    policy: PolicyFile
    notes: TicketNotes
    team_notes: NoteStore

    async def post(self, work: RunningJob, approval_id: str) -> None:
        """Show a prepared card. Older ones for the same request can't be clicked from before it appears."""
        approval = await self.store.get(approval_id)
        if approval is None:
            return
        if approval.state is State.POSTING:
            members = await self.store.members(approval)
            for new in (approval, *members):
                for older in await self.offers.superseded_by(new):
                    await self._move_from_outside(work, older, Event.REPLACED, approval.requester)
            for member in members:
                if member.state is State.POSTING:
                    member = await self.store.move(member, Event.PROPOSED, work.trace_id, member.requester)
                await self.audit.record(member)
            card = await self.card(approval)
            if card.details is None:
                return
            ts = await self.outbox.post(work, approval.id, approval.place, card.draw())
            copies = (Copy(channel=approval.place.channel, ts=ts),)
            approval = await self.store.move(
                approval, Event.PROPOSED, work.trace_id, approval.requester, copies=copies
            )
        await self.audit.record(approval)
        await self.schedule(work, approval)
        if await self.copies_due(approval):
            await self.review(approval.id, work.trace_id)

    async def doubt_identity(self, work: RunningJob, approval: Approval) -> None:
        """Contact details that are not the customer's have come up since the card was made."""
        await self._move_from_outside(
            work, approval, Event.DOUBTED, None, identity=Identity.MISMATCH, needs_approver=STRANGE_CONTACT
        )

    async def close_as_outdated(self, work: RunningJob, approval: Approval, why: str) -> None:
        """What was asked for may not be wanted any more."""
        if details := await self.store.details(approval):
            explained = details.model_copy(update={"remark": why})
            await self._move_from_outside(work, approval, Event.WENT_STALE, None, details=explained)

    async def _move_from_outside(
        self, work: RunningJob, approval: Approval, event: Event, user: str | None, **changes: Any
    ) -> None:
        """From a conversation's lane. The card's own lane redraws it, even after a crash here."""
        await self.review(approval.id, f"{event} {work.trace_id}, in case", delay=5)
        await self.store.move(approval, event, work.trace_id, user, **changes)
        await self.review(approval.id, f"{event} {work.trace_id}")

    async def publish(self, work: RunningJob, approval: Approval) -> None:
        """After any change to the record. Runs in the card's lane, so the newest state is drawn last."""
        await self.audit.record(approval)
        await self._close_members(work, approval)
        card = await self.card(approval)
        if card.details or approval.state is not State.DONE:  # nobody can ask about an erased one's refund
            await self.schedule(work, approval)
        if approval.steps[-1].event in _CHANGES_THE_ORDER:
            await self._review_others(approval)
        elif not approval.is_reply and not approval.batch:
            await self._review_replies(approval)
        if approval.batch:
            await self._tell_of_member(work, approval, approval.batch)
            return
        members = [each for each, _its in card.orders.members] if card.orders else []
        if (
            outcome := batch_outcome(approval, card.details, members)
            if members
            else for_history(approval, card.details)
        ):
            await self.inbox.put(approval.conversation, outcome, once=f"{approval.id} {len(approval.steps)}")
        await self.notes.add_outcome(approval, card.details)
        moved_now = any(step.trace_id == work.trace_id for step in approval.steps)
        shown = [await self._redraw(copy, card) for copy in approval.copies]
        news = for_people(card, self.policy.current.approvals.backup) if moved_now else None
        if news:
            await self._post_later(work, approval, "news")
        if await self.copies_due(approval):
            await self._post_later(work, approval, "copies")
        if moved_now and not shown[0] and not (news and news[0] == approval.place):
            # The message may be gone or locked, and what happened must still be said.
            await self._post_later(work, approval, "outcome")
        if moved_now or approval.state is State.REPLACED:
            await take_down(self.outbox, approval)

    async def _close_members(self, work: RunningJob, batch: Approval) -> None:
        ending = next((step for step in batch.steps if step.event in _CLOSES_MEMBERS), None)
        for member in await self.store.members(batch) if ending else ():
            if ending and member.state is State.PENDING:
                member = await self.store.move(member, ending.event, work.trace_id, ending.user)
            await self.audit.record(member)

    async def _tell_of_member(self, work: RunningJob, member: Approval, batch_id: str) -> None:
        batch = await self.store.get(batch_id)
        if batch is None or not batch.copies:
            return
        step = member.steps[-1]
        if batch.state is not State.EXECUTING:  # or its timer redraws it
            await self._review_in_step(batch.id, 0.2)
        if step.event in _NEEDS_A_PERSON and step.trace_id == work.trace_id:
            await self._post_later(work, member, "news")

    async def _post_later(
        self, work: RunningJob, approval: Approval, what: Literal["news", "copies", "outcome"]
    ) -> None:
        """As a job of its own, since a post may have to wait its turn in a busy channel."""
        job = CardPost(approval_id=approval.id, what=what, steps=len(approval.steps))
        await self.inbox.put(card_lane(approval.id), job, once=f"{what} {work.trace_id} {job.steps}")

    async def _review_in_step(self, batch_id: str, seconds: float) -> None:
        """On the clock's next beat, so that many calls make one job."""
        beat = int(time.time() / seconds + 1.5)
        await self.review(batch_id, f"beat {seconds} {beat}", delay=max(0.01, beat * seconds - time.time()))

    async def _redraw(self, copy: Copy, card: Card) -> bool:
        internal = await self.access_check.is_internal(copy.channel)
        return await self.outbox.update(copy.channel, copy.ts, card.draw() if internal else card.draw_bare())

    async def nudge(self, approval: Approval, trace_id: str) -> Approval:
        """Record the reminder or the call for a backup, if one is due. `publish` then sends it."""
        event = due_nudge(approval, self.policy.current.approvals)
        return await self.store.move(approval, event, trace_id) if event else approval

    async def schedule(self, work: RunningJob, approval: Approval) -> None:
        if approval.members and approval.state is State.EXECUTING:
            await self._review_in_step(approval.id, PROGRESS_SECONDS)
        elif delay := seconds_to_next_review(approval, self.policy.current.approvals):
            await self.review(approval.id, f"timer {work.trace_id} {len(approval.steps)}", delay=delay)

    async def review(
        self, approval_id: str, once: str, delay: float = 0, *, order_changed: bool = False
    ) -> None:
        job = Review(approval_id=approval_id, order_changed=order_changed)
        await self.inbox.put(card_lane(approval_id), job, once=once, delay=delay)

    async def _review_others(self, done: Approval) -> None:
        """The customer's waiting cards may now be over the day's limit, or no longer possible."""
        for other in await self.store.of_customer(done.customer):
            if other.state is State.PENDING and not (done.batch and other.batch == done.batch):
                changed = other.order_id == done.order_id and not other.server
                await self.review(other.id, f"after {done.id} {len(done.steps)}", order_changed=changed)

    async def _review_replies(self, change: Approval) -> None:
        for other in await self.store.of_customer(change.customer):
            if other.state is State.PENDING and any(each.startswith(change.id) for each in other.waits_for):
                await self.review(other.id, f"after {change.id} {len(change.steps)}")

    async def card(self, approval: Approval) -> Card:
        others = [await self.store.get(each) for each in approval.other_cards]
        approvers = approvers_of(approval, self.settings, self.policy.current)
        details, orders, notes = await self.store.details(approval), None, []
        if details and isinstance(batch := details.proposal.change, Batch):
            members = [(each, await self.store.details(each)) for each in await self.store.members(approval)]
            orders = BatchOrders(approval, batch, members)
        if details and details.with_notes:
            notes = await self.team_notes.team_notes(approval.customer)
        return Card(
            approval,
            details,
            approvers,
            await self.roster.members(approvers) if approval.needs_approver else (),
            [other for other in others if other is not None and other.is_open],
            orders,
            notes,
            await changes_outstanding(self.store, approval),
        )

    async def copies_due(self, approval: Approval) -> list[str]:
        """The channel or the people who should have this card too, and do not yet."""
        options, escalated = self.policy.current.approvals, approval.last(Event.ESCALATED) is not None
        if approval.state is not State.PENDING or not (approval.needs_approver or escalated):
            return []
        if approval.is_unclaimed and not escalated:  # an approver who clicked first could not approve it
            return []
        targets = [options.channel] if options.channel else []
        if not targets and approval.place.channel.startswith("D"):
            # Nobody else can see a direct message, so the card goes to an approver's own.
            backup = await self.roster.members(options.backup) if escalated else []
            people = dict.fromkeys([*await self._first_approvers(approval), *backup])
            targets = [each for each in people if each not in approval.authors]
        return [each for each in targets if not any(each in (c.channel, c.person) for c in approval.copies)]

    async def _first_approvers(self, approval: Approval) -> list[str]:
        """The first person or group that is listed, and that holds someone who has yet to see the card."""
        named, involved = approvers_of(approval, self.settings, self.policy.current), set(approval.authors)
        if approval.from_api:  # its card is in the first approver's direct messages already
            involved.update((await self.roster.members(named))[:1])
        for entry in named:
            if people := [each for each in await self.roster.members([entry]) if each not in involved]:
                return people[:MOST_PRIVATE_COPIES]
        return []
