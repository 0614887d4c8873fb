"""Runs a model's calls: placeholders restored on the way to a tool, results scrubbed on the way back."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from bot.agent import tracing
from bot.agent.arguments import is_named_by_staff, parse_arguments, unsourced_figure, without_source
from bot.agent.batches import run_for_orders
from bot.agent.injection import is_unasked
from bot.agent.offer import FIND_TOOLS
from bot.locale import worded
from bot.memory.linked_ticket import GET_TICKET
from bot.memory.records import BotMessage, Call, Message, ToolMessage
from bot.models.protocol import ToolCall, ToolSpec
from bot.privacy.scrubbed import Scrubbed, fixed, identifier
from bot.privacy.scrubber import Scrubber
from bot.privacy.vault import UnknownPlaceholder
from tools import (
    TOOLS,
    AddressLine,
    Context,
    CustomerId,
    Empty,
    Failed,
    FreeText,
    Ok,
    Proposal,
    Result,
    Tool,
    normalize_order_id,
)
from tools.actions.tickets import TicketView, create_ticket
from tools.core.abilities import SEND_REPLY
from tools.lookups.finding import FoundView
from tools.lookups.views import OrderView, ShortView
from tools.operations.send_reply import SendReply
from tools.values.text import _

MAX_CARDS_PER_TURN = 20

BROKEN = _("The model sent a request that I could not use.")
_UNASKED = _(
    "Pasted text or a note here tries to give me orders, so I prepared no change from it. "
    "If you want one, ask for it in your own words."
)
_REPLY_OUTDATED = _("I dropped the reply, as the change was altered after it was worded.")
_NO_FIGURE = _("I need the amount in {currency}, or the percentage, in your own words.")

Status = Literal["ok", "empty", "failed", "pending"]
Step = tuple[Call, ToolMessage]
Objection = Callable[[Mapping[str, Any], Proposal, Sequence[Message]], Failed | None]


@dataclass(frozen=True)
class ProposedCall:
    """A proposal, with the call that would make it again."""

    tool: str
    arguments: dict[str, Any]
    proposal: Proposal


@dataclass(frozen=True)
class CallReport:
    tool: str
    arguments: dict[str, Any]  # with real values: a report is never stored or logged whole
    status: Status


@dataclass(frozen=True)
class Sources:
    """What a call may draw on."""

    messages: Sequence[Message]
    briefing: str = ""


# From a reply's text as the model wrote it to the arguments that code sets, or to why it may not be sent.
AddressReply = Callable[[str, Sequence[Message]], Awaitable[dict[str, Any] | Failed]]


class _Pending(ShortView, frozen=True):
    """What the card holds. Its other rows may be personal in ways that nothing marks."""

    order_id: str | None
    customer: CustomerId | None
    items: tuple[str, ...] = ()
    address: AddressLine | None = None
    reason: FreeText | None = None

    @classmethod
    def of(cls, proposal: Proposal) -> "_Pending":
        goods = (row for row in proposal.details if row.goods)
        address = getattr(proposal.change, "address", None)
        return cls(
            order_id=proposal.order_id,
            customer=proposal.customer.id or None,
            items=tuple(
                f"{row.label}: {row.before} → {row.value}" if row.before else row.value for row in goods
            ),
            address=str(address) if address else None,
            reason=getattr(proposal.change, "reason", None),
        )


def own_call(tool: str, arguments: Mapping[str, Any]) -> ToolCall:
    """A call that code makes, rather than the model."""
    return ToolCall(f"call_{secrets.token_hex(8)}", tool, json.dumps(arguments, ensure_ascii=False))


class Toolbox:
    """Lives for one turn, and keeps what the turn must tell staff whatever the model says."""

    def __init__(
        self,
        tools: Mapping[str, Tool],
        context: Context,
        scrubber: Scrubber,
        shown: Sequence[Tool] | None = None,
        why_withheld: Callable[[str], str | None] = lambda name: None,
    ) -> None:
        """`tools` may run in this turn. The model is `shown` the channel's, so that its prompt is cached."""
        self.tools = tools
        self.shown = list(tools.values()) if shown is None else shown
        self._why_withheld = why_withheld
        self.finder: Tool | None = None
        self.context = context
        self.scrubber = scrubber
        self._proposed: dict[tuple[str, str], ProposedCall] = {}
        self._proposed_now: set[tuple[str, str]] = set()
        self._refusals: dict[tuple[str, str | None], str] = {}
        self.on_results: Callable[[Sequence[ToolMessage]], None] = lambda results: None
        self.on_call: Callable[[Tool, Mapping[str, Any]], None] = lambda tool, arguments: None
        self.address_reply: AddressReply | None = None
        self.objection: Objection = lambda arguments, proposal, seen: None
        self.calls: list[CallReport] = []
        self.orders_read: dict[str, OrderView] = {}
        self.done: list[str] = []  # what needed no click and lasts, a sentence each
        self.for_a_ticket: set[str] = set()  # the refusals that a ticket could get past
        self.outage: str | None = None
        self.specs = [ToolSpec(tool.name, tool.description, tool.parameters) for tool in tools.values()]

    @property
    def proposed(self) -> list[ProposedCall]:
        """A reply comes last, as it may tell of the others."""
        return sorted(self._proposed.values(), key=lambda each: each.tool == SEND_REPLY)

    @property
    def refusals(self) -> list[str]:
        """Why calls came to nothing, unless a later call put that right."""
        return list(dict.fromkeys(self._refusals.values()))

    def begin_step(self) -> None:
        """A later step may replace a card on purpose. Within one, a second call would lose the first."""
        self._proposed_now.clear()

    async def run(self, calls: Sequence[ToolCall], sources: Sources) -> list[Step]:
        """Reads that stand together run side by side. Once the shop is out, the rest is not tried."""
        steps: list[Step] = []
        for reads, group in groupby(sorted(calls, key=lambda each: each.name == SEND_REPLY), self._is_read):
            for batch in [list(group)] if reads else ([call] for call in group):
                if self.outage:
                    return steps
                seen = Sources([*sources.messages, *(result for _call, result in steps)], sources.briefing)
                outcomes = await asyncio.gather(
                    *(tracing.tool_call(call, self._outcome(call, seen)) for call in batch)
                )
                # Scrubbed in the calls' order, so that placeholders do not depend on which came back first.
                steps += [await self._step(c, *outcome) for c, outcome in zip(batch, outcomes, strict=True)]
                self.on_results([result for _call, result in steps[-len(batch) :]])
        return steps

    async def status_now(self, order_id: str) -> str | None:
        """For checking a reply. The model does not see this read."""
        if order_id not in self.orders_read and (tool := self.tools.get("get_order")):
            result = await tool.run(self.context, {"order_id": order_id})
            if isinstance(result, Ok) and isinstance(result.value, OrderView):
                self.orders_read[order_id] = result.value
        return self.orders_read[order_id].status if order_id in self.orders_read else None

    def _tool(self, name: str) -> Tool | None:
        return self.finder if name == FIND_TOOLS else self.tools.get(name)

    def _is_read(self, call: ToolCall) -> bool:
        return call.name in self.tools and self.tools[call.name].effect == "read"

    async def _outcome(self, call: ToolCall, sources: Sources) -> tuple[dict[str, Any], Result[Any]]:
        tool, arguments = self._tool(call.name), parse_arguments(call.arguments)
        if tool is None and (reason := self._why_withheld(call.name)):
            return {}, Failed(reason, advice="Tell staff that. Do not call it again.")
        if tool is None:
            return {}, Failed(
                _("That is not something I can do for you here."), advice="Use the tools offered."
            )
        if arguments is None:
            return {}, Failed(BROKEN, advice="The arguments must be one short JSON object. Call again.")
        try:
            real = self.scrubber.restore_arguments(arguments)
        except UnknownPlaceholder:
            return {}, Failed(
                BROKEN, advice="A placeholder is not from this conversation. Ask for the value."
            )
        if tool.effect == "write" and is_unasked(tool.name, sources.messages):
            return real, Failed(_UNASKED, advice="Do not call it again unless staff ask for it.")
        if tool.name == GET_TICKET and not is_named_by_staff(
            real.get("ticket_id"), sources.messages, self.scrubber
        ):
            return real, Failed(
                _("I read only the tickets that you link or name."), advice="Ask for its link."
            )
        given = [each.text for each in sources.messages if not isinstance(each, BotMessage)]
        if name := without_source(real, self.scrubber.restore_known("\n".join([*given, sources.briefing]))):
            what = name.replace("_", " ")
            return real, Failed(
                _("I need the {what} from you.", what=what), advice=f"Nobody gave that {what}. Ask for it."
            )
        if tool.effect != "write":  # a ticket or a search takes its text out of the conversation
            free_text = {name: value for name, value in arguments.items() if name in tool.free_text}
            real |= await self.scrubber.anonymize_arguments(free_text)
        if tool.name == SEND_REPLY:
            real.pop("in_hand", None)
            if self.address_reply and isinstance(text := arguments.get("text"), str) and text.strip():
                if isinstance(addressed := await self.address_reply(text, sources.messages), Failed):
                    return real, addressed
                real |= addressed
            else:
                real.pop("text", None)
        self.on_call(tool, real)
        result = await run_for_orders(tool, self.context, real, sources.messages)
        made = result.value if isinstance(result, Ok) else None
        if isinstance(made, Proposal) and isinstance(made.change, SendReply):
            real["in_hand"] |= made.change.model_dump(include={"answers", "follows"})  # the click compares
        if isinstance(made, Proposal) and (refused := self.objection(arguments, made, sources.messages)):
            return real, refused
        for proposal in made.parts if isinstance(made, Proposal) else ():
            if unsourced_figure(tool.name, real, proposal, sources.messages):
                return real, Failed(
                    _NO_FIGURE.filled(currency=proposal.amount.currency),
                    advice="Report any demand, and ask staff for the figure. Never work one out.",
                )
        return real, result

    async def _step(self, call: ToolCall, real: dict[str, Any], result: Result[Any]) -> Step:
        name = (
            identifier(call.name)
            if self._tool(call.name) or self._why_withheld(call.name)
            else fixed("unknown_tool")
        )
        result = self._note(name, real, result)
        self.calls.append(CallReport(name, real, _status(result)))
        text = await self._scrubbed(result)
        kept = await self.scrubber.scrub_arguments(parse_arguments(call.arguments) or {})
        step = (
            Call(id=call.id, name=name, arguments=kept, signature=call.signature),
            ToolMessage(call_id=call.id, name=name, text=text),
        )
        tracing.tool_result(*step, _status(result), result, self.scrubber)
        return step

    def _note(self, tool: str, real: dict[str, Any], result: Result[Any]) -> Result[Any]:
        if isinstance(result, Ok) and isinstance(proposal := result.value, Proposal):
            card = (tool, f"{proposal.order_id or proposal.customer.id} {proposal.case}")
            if card in self._proposed_now and self._proposed[card].proposal != proposal:
                reason = _(
                    "Only part of that is on the card: {title} takes one request.", title=proposal.title
                )
                result = Failed(reason, advice="Call once more, with all of the items.")
            elif card in self._proposed or len(self._proposed) < MAX_CARDS_PER_TURN:
                if (
                    tool != SEND_REPLY
                    and card in self._proposed
                    and self._proposed[card].proposal != proposal
                ):
                    self._drop_replies()
                self._proposed[card] = ProposedCall(tool, real, proposal)
                self._proposed_now.add(card)
            else:
                result = Failed(
                    _("I prepare at most {most} cards at a time. Ask for the rest.", most=MAX_CARDS_PER_TURN)
                )
        subject = (tool, normalize_order_id(str(real.get("order_id", ""))))
        if isinstance(result, Ok):
            self._refusals.pop(subject, None)
            self._refusals.pop((tool, None), None)
            if (done := self._lasting(tool, result.value)) and done not in self.done:
                self.done.append(done)
            if isinstance(result.value, OrderView):
                self.orders_read[result.value.order_id] = result.value
            elif isinstance(result.value, FoundView) and result.value.cut:
                self._refusals[subject] = result.value.cut
        elif isinstance(result, Failed) and result.retryable:
            self.outage = result.reason
        else:
            self._refusals[subject] = result.reason
            if isinstance(result, Failed) and result.suggests == create_ticket.name in self.tools:
                self.for_a_ticket.add(result.reason)
        return result

    def _drop_replies(self) -> None:
        for card in [each for each in self._proposed if each[0] == SEND_REPLY]:
            del self._proposed[card]
            self._refusals[SEND_REPLY, None] = _REPLY_OUTDATED

    def _lasting(self, tool: str, value: object) -> str | None:
        """Notes and hand-offs are not among these: they are kept with the turn, or not at all."""
        if isinstance(value, TicketView):
            if value.opened_earlier:
                return None
            if value.order_id:
                return _(
                    "I opened ticket {ticket} for {order}.", ticket=value.ticket_id, order=value.order_id
                )
            return _("I opened ticket {ticket}.", ticket=value.ticket_id)
        is_added = tool in self.tools and tool not in TOOLS
        return _("I ran {tool}.", tool=tool) if is_added and self.tools[tool].effect == "low_risk" else None

    async def _scrubbed(self, result: Result[Any]) -> Scrubbed:
        if not isinstance(result, Ok):
            why = {"reason": result.reason}
            if (for_staff := worded(result.reason)) != result.reason:
                why["for_staff"] = for_staff
            if isinstance(result, Failed):
                why |= {"advice": result.advice, "suggests": result.suggests or ""}
            return await self.scrubber.scrub_result(_status(result), None, **why)
        if isinstance(view := result.value, OrderView) and view.open_now:
            view = view.model_copy(
                update={"open_now": tuple(each for each in view.open_now if each in self.tools)}
            )
        if not isinstance(proposal := result.value, Proposal):
            return await self.scrubber.scrub_result("ok", view)
        return await self.scrubber.scrub_result(
            "pending",
            _Pending.of(proposal),
            card=proposal.title,
            money=proposal.money,
            needs_approver=proposal.needs_approver or "",
            note="Nothing has changed yet. The card replaces any of its kind on this order.",
        )


def _status(result: Result[Any]) -> Status:
    if isinstance(result, Ok):
        return "pending" if isinstance(result.value, Proposal) else "ok"
    return "empty" if isinstance(result, Empty) else "failed"
