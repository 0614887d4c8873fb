"""The only place that calls an MCP tool which is not read-only. Nobody can be asked about it afterwards."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import structlog

from bot.approvals.record import Approval, Details, Event, State
from bot.approvals.store import ApprovalStore
from bot.privacy.scanner import Scanner, ScrubberUnavailable
from bot.privacy.scrubber import without_never_kept
from bot.trace import recording
from tools.core.proposal import ToolCall
from tools.mcp.answers import NoAnswer, NotSent
from tools.mcp.servers import Servers

log = structlog.get_logger()


@dataclass(frozen=True)
class ServerWriter:
    servers: Servers
    store: ApprovalStore
    scanner: Scanner
    on_write: Callable[[], None]

    async def write(self, approval: Approval, details: Details, trace_id: str) -> Approval:
        call = details.proposal.change
        assert approval.state is State.EXECUTING
        assert isinstance(call, ToolCall)
        try:
            with recording.step("tool", "mcp_write", server=call.server, tool=call.tool):
                answer = await self.servers.send(
                    call.server, call.address, call.tool, json.loads(call.arguments)
                )
        except NotSent:
            return await self.store.move(approval, Event.NOT_REACHED, trace_id)
        except NoAnswer:
            log.error("the MCP server's write gave no answer", approval=approval.id)
            return await self.store.move(approval, Event.LOST_TRACK, trace_id)
        finally:
            self.on_write()  # the server may have changed an order
        answered = details.model_copy(update={"remark": await self._fit_to_keep(answer.remark())})
        event = Event.REFUSED if answer.failed else Event.EXECUTED
        return await self.store.move(approval, event, trace_id, details=answered)

    async def recover(self, approval: Approval, details: Details | None, trace_id: str) -> Approval:
        """A worker died after the click, before or after it made the call."""
        if approval.state is State.EXECUTING:
            return await self.store.move(approval, Event.LOST_TRACK, trace_id)
        return approval

    async def _fit_to_keep(self, answer: str) -> str:
        try:
            return await without_never_kept(self.scanner, answer)
        except ScrubberUnavailable:
            return ""
