"""Who carries an approved change out. To add one, write this protocol and name it in `Writers.of`."""

from dataclasses import dataclass
from typing import Protocol

from bot.approvals.batches import BatchWriter
from bot.approvals.execution import ShopWriter
from bot.approvals.record import Approval, Details
from bot.approvals.replies import ReplyWriter
from bot.approvals.server_calls import ServerWriter


class Writer(Protocol):
    """Both are called under the order's lock, and store what they learn before they return it."""

    async def write(self, approval: Approval, details: Details, trace_id: str) -> Approval:
        """Send the change. The record already says that it is being sent."""

    async def recover(self, approval: Approval, details: Details | None, trace_id: str) -> Approval | None:
        """Find out what became of a write. None only if it has had no effect, and is safe to send now."""


@dataclass(frozen=True)
class Writers:
    shop: ShopWriter
    servers: ServerWriter
    batches: BatchWriter
    replies: ReplyWriter

    def of(self, approval: Approval) -> Writer:
        if approval.is_reply:
            return self.replies
        if approval.members:
            return self.batches
        return self.servers if approval.server else self.shop
