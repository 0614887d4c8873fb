"""Carrying a batch out. Each order has a record and a lane of its own, and goes through the one write."""

import time
from dataclasses import dataclass

from bot.approvals.record import Approval, Details, Event, State
from bot.approvals.store import ApprovalStore
from bot.inbox.jobs import Review
from bot.inbox.lanes import card_lane
from bot.inbox.queue import Inbox

# The orders are dealt into this many queues, so that a shop is never asked for all at once.
QUEUES = 4
# A write that has taken longer holds its queue up no more.
PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class BatchWriter:
    """A `Writer`. It sends nothing itself: it wakes the next orders, and notices when none is left."""

    store: ApprovalStore
    inbox: Inbox

    async def write(self, approval: Approval, details: Details | None, trace_id: str) -> Approval:
        members = await self.store.members(approval)
        if not any(each.state in (State.PENDING, State.EXECUTING) for each in members):
            partly = any(each.state is not State.DONE or each.unfinished for each in members)
            return await self.store.move(approval, Event.FINISHED, trace_id, unfinished=partly)
        for queue in (members[start::QUEUES] for start in range(QUEUES)):
            waiting = [each for each in queue if each.state is State.PENDING]
            if waiting and not any(map(_is_being_written, queue)):
                await self._wake(waiting[0].id, trace_id)
        return approval

    recover = write

    async def pass_on(self, member: Approval, batch: Approval, trace_id: str) -> None:
        """To the next order in its queue, or at the end to the batch."""
        for following in batch.members[batch.members.index(member.id) + QUEUES :: QUEUES]:
            if (record := await self.store.get(following)) and record.state is State.PENDING:
                return await self._wake(following, f"after {member.id}")
        return await self._wake(batch.id, trace_id)

    async def _wake(self, approval_id: str, once: str) -> None:
        await self.inbox.put(card_lane(approval_id), Review(approval_id=approval_id), once=once)


def _is_being_written(member: Approval) -> bool:
    return member.state is State.EXECUTING and member.steps[-1].at > time.time() - PATIENCE_SECONDS
