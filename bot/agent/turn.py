"""The state of one turn, and the steps that the loop is made of."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, Protocol

from bot.agent import tracing
from bot.agent.arguments import linked_tickets, parse_arguments
from bot.agent.budget import Budget
from bot.agent.offer import Offer, offer_of, unwrapped
from bot.agent.plan import PLAN, InvalidPlan, Plan
from bot.agent.progress import Checklist, Preview, Progress, Unwatched, doing
from bot.agent.prompt import DRAFT, DRAFTING, FOR_FOLLOW_UP, FOR_TICKET, briefing, instructions
from bot.agent.toolbox import BROKEN, CallReport, Sources, Step, Toolbox, own_call
from bot.config.agent import Voice
from bot.evidence import needs_status, objection
from bot.evidence.audience import Audience
from bot.memory.facts import learn_from_tools
from bot.memory.linked_ticket import GET_TICKET, customer_messages_read, orders_named_in_tickets, tickets_read
from bot.memory.records import BotMessage, Call, Facts, Message, Note, Recalled, StaffMessage, ToolMessage
from bot.memory.window import last_exchange
from bot.memory.wording import swapped_value
from bot.models.protocol import Model, ModelUnavailable, Prompt, Reply, Stage, ToolCall
from bot.privacy.scrubbed import Scrubbed, fill, fixed
from bot.privacy.vault import UnknownPlaceholder
from bot.runtime.tasks import cancel
from tools import Failed, View, find_order_ids
from tools.core.abilities import SEND_REPLY
from tools.core.outcome import CardOutcome
from tools.operations.send_reply import InHand
from tools.values.text import _

MAX_CALLS_PER_STEP = 30
MAX_REPLY_CHARACTERS = 12_000
MAX_ORDERS_AHEAD = 5

_UNCHECKED_REPLY = _("I prepared no reply to the customer, as its wording did not pass my checks.")
_DRAFT_MARK = re.compile(rf"\A\**{DRAFT}\**\s*")
_PARCEL = re.compile(
    r"parcel|package|track|shipment|carrier|where(?:'s|’s| is)|物流|快递|包裹", re.IGNORECASE
)
# What can have changed since the order was last read.
_ASKS_FOR_NEWS = re.compile(
    r"\bstatus\b|\bwhere(?:'s|’s| is| are)\b|\b(?:has|have|is|was|did)\b[^.?!]{0,40}"
    r"\b(?:ship(?:ped)?|arrived?|delivered|dispatched|refunded|cancell?ed)\b|状态|到哪|发货了|到了",
    re.IGNORECASE,
)


class Notebook(Protocol):
    def turn_to(self, customer: Scrubbed | None, seen: Sequence[Message]) -> None:
        """This customer is the one in hand from now on."""

    async def relevant(self, question: Scrubbed) -> tuple[Recalled, ...]:
        """The notes to put before the model."""


class _PlanOutcome(View, frozen=True):
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Question:
    """What a turn is asked, and after what."""

    asked: StaffMessage
    history: Sequence[Message] = ()
    conversation: str = ""
    parts: Sequence[Scrubbed] = ()  # the messages that were merged into `asked`, if several
    drafting: bool = False  # staff asked for a text to send to the customer
    ticket: str | None = None  # the one in hand when the turn began
    waiting: Sequence[CardOutcome] = ()  # the conversation's open cards, of which a reply may tell
    for_ticket: bool = False  # the customer's own message leads the turn
    today: date = field(default_factory=lambda: datetime.now(UTC).date())


@dataclass
class Turn:
    question: Question
    facts: Facts
    model: Model
    voice: Voice
    toolbox: Toolbox
    notebook: Notebook
    budget: Budget
    progress: Progress = field(default_factory=Unwatched)
    read_only: bool = False  # the shop is

    def __post_init__(self) -> None:
        self.scrubber = self.toolbox.scrubber
        self.steps: list[Message] = []  # a call and its result are always added together
        self.checklist: Checklist = ()  # how the last plan ended
        self.held_back = 0
        self._glossed: dict[Scrubbed, Scrubbed] = {}
        self._trimmed = False  # the model could not take the whole history
        self._calls_made: set[tuple[str, str]] = set()
        self.toolbox.on_results = self._learn
        self.toolbox.address_reply = self._address_reply
        self.toolbox.on_call = lambda tool, arguments: self.progress.step(doing(tool, arguments))
        self.preview = Preview(self.progress, self._cleared)

    def _learn(self, results: Sequence[ToolMessage]) -> None:
        # At once, as the next call of the same step may be a note on the customer just found.
        self.facts = learn_from_tools(self.facts, results)
        self.notebook.turn_to(self.facts.customer, [*self.seen, *results])

    @property
    def seen(self) -> list[Message]:
        return [*self.question.history, self.question.asked, *self.steps]

    @property
    def _told(self) -> list[Message]:
        return (
            [*last_exchange(self.question.history), self.question.asked, *self.steps]
            if self._trimmed
            else self.seen
        )

    @property
    def _sources(self) -> Sources:
        asked = [StaffMessage(text=each) for each in self.question.parts] or [self.question.asked]
        return Sources(
            [*self.question.history, *asked, *self.steps], briefing(self.facts, self.question.today)
        )

    async def read_linked_tickets(self) -> None:
        if GET_TICKET in self.toolbox.tools:
            ids = linked_tickets(self.toolbox.context, self.scrubber.restore_known(self.question.asked.text))
            calls = [own_call(GET_TICKET, {"ticket_id": each}) for each in ids]
            self._add(await self.toolbox.run(calls, self._sources))

    async def look_ahead(self, order_id: str | None = None) -> None:
        """Fetch the orders that the message names, which saves the model a step."""
        tools = (
            ["get_order", "track_shipment"]
            if self.question.drafting or _PARCEL.search(self.question.asked.text)
            else ["get_order"]
        )
        taken_back = find_order_ids((swapped_value(self.question.asked.text) or ("",))[0])
        found = [order_id] if order_id else find_order_ids(self.question.asked.text)
        found = found or orders_named_in_tickets(self.steps)
        if self.question.drafting and not found and self.facts.order_id:
            found = [self.facts.order_id]
        named = [each for each in found if each not in taken_back][:MAX_ORDERS_AHEAD]
        calls = [own_call(t, {"order_id": each}) for each in named for t in tools if t in self.toolbox.tools]
        self._add(await self.toolbox.run(calls, self._sources))

    async def ask_model(self, correction: Scrubbed | None) -> Reply:
        try:
            return await self._ask(correction)
        except ModelUnavailable as error:
            if (
                not error.overflowed
                or self._trimmed
                or last_exchange(self.question.history) == list(self.question.history)
            ):
                raise
        self._trimmed = True
        return await self._ask(correction)

    async def _ask(self, correction: Scrubbed | None) -> Reply:
        notes = await self.notebook.relevant(self.question.asked.text)
        self.facts = self.facts.model_copy(update={"notes": notes})
        stage: Stage = "retry" if correction else "answer" if self.budget.steps else "decide"
        self.preview.take_back()
        guided = self.model.guided
        told = self._told if guided else map(self._for_model, self._told)
        prompt = Prompt(
            instructions=self._instructions,
            facts=self.facts,
            messages=[*told, *([Note(text=correction)] if correction else [])],
            tools=self.toolbox.specs if guided else self._offer.listed,
            briefing="" if guided else self._briefing(),
            stage=stage,
            conversation=self.question.conversation,
            drafting=self.question.drafting,
            for_ticket=self.question.for_ticket,
            on_text=None if self.question.drafting else self.preview.hear,
        )
        previewing = asyncio.create_task(self.preview.follow())
        try:
            reply = await tracing.model_call(prompt, self.model.reply(prompt))
        finally:
            await cancel([previewing])
        self.budget.charge(reply.usage)
        return reply

    @cached_property
    def _instructions(self) -> str:
        return instructions(self.voice, read_only=self.read_only)

    @cached_property
    def _offer(self) -> Offer:
        offer = offer_of(self.toolbox.shown, self.toolbox.context.rules, [PLAN], self._instructions)
        self.toolbox.finder = offer.finder if offer.unlisted else None
        return offer

    @cached_property
    def _opening_facts(self) -> Facts:
        """What later steps find stands in their results, so the briefing before them need not change."""
        return self.facts

    def _briefing(self) -> str:
        known = briefing(
            self._opening_facts.model_copy(update={"notes": self.facts.notes}), self.question.today
        )
        task = DRAFTING if self.question.drafting else FOR_TICKET if self.question.for_ticket else ""
        if self.question.for_ticket and self.question.history:
            task += FOR_FOLLOW_UP
        return known + task + self._offer.hint(self.question.asked.text)

    def _for_model(self, message: Message) -> Message:
        """A text keeps its glosses for the turn, as a change would void the cache and signed thinking."""
        if isinstance(message, BotMessage):
            return message
        is_a_result = isinstance(message, ToolMessage)
        text = message.text if is_a_result else self.scrubber.scrub_again(message.text)
        if text not in self._glossed:
            self._glossed[text] = self.scrubber.glossed(text, links=not is_a_result)
        return message.model_copy(update={"text": self._glossed[text]})

    async def _cleared(self, written: str) -> str | None:
        if DRAFT.startswith(written.lstrip("*")[: len(DRAFT)]):
            return None
        text = await self.scrubber.scrub_reply(written[:MAX_REPLY_CHARACTERS])
        if self.skipped_the_tools(text) or await self.objection_to(text):
            return None
        return self.scrubber.restore(text)

    def only_repeats(self, calls: Sequence[ToolCall]) -> bool:
        """Notes the calls, and tells whether the model has made every one of them before."""
        made = {
            (c.name, json.dumps(parse_arguments(c.arguments) or c.arguments, sort_keys=True)) for c in calls
        }
        repeated = made <= self._calls_made
        self._calls_made |= made
        return repeated

    async def run_calls(self, reply: Reply) -> None:
        self.preview.take_back()
        self.toolbox.begin_step()
        calls = [unwrapped(call) for call in reply.calls[:MAX_CALLS_PER_STEP]]
        plan = next((call for call in calls if call.name == PLAN.name), None)
        steps = await self.toolbox.run([call for call in calls if call is not plan], self._sources)
        planned: list[Step] = []
        if plan is not None:
            outcome, planned = await self._run_plan(plan)
            steps.insert(calls.index(plan), outcome)
        tracing.model_called(call for call, _ in steps)
        self._add(steps, await self.as_message(reply))
        self._add(planned)

    async def as_message(self, reply: Reply) -> BotMessage:
        scrub = self.scrubber.scrub_reply
        reasoning = None if reply.reasoning is None else await scrub(reply.reasoning[:MAX_REPLY_CHARACTERS])
        written, marks = _DRAFT_MARK.subn("", reply.text[:MAX_REPLY_CHARACTERS])
        if (
            marks and not reply.calls and not self.question.for_ticket
        ):  # the model knows a request for a draft in any words
            self.question = replace(self.question, drafting=True)
        text = await scrub(written)
        return tracing.model_said(
            BotMessage(text=text, reasoning=reasoning, replay=reply.replay, asks=reply.asks)
        )

    def skipped_the_tools(self, text: Scrubbed) -> bool:
        """Whether news of the order in hand was asked for, and the model answered without looking."""
        asked_for_news = self.facts.order_id is not None and bool(
            _ASKS_FOR_NEWS.search(self.question.asked.text)
        )
        return asked_for_news and not (self.model.guided or self.steps or text.endswith(("?", "？")))

    async def objection_to(self, text: Scrubbed) -> Scrubbed | None:
        if not text:
            return None if self.toolbox.proposed else fixed("it was empty")
        return await self._objection(text, self.seen, self.facts, for_customer=self.question.drafting)

    async def _address_reply(self, written: str, seen: Sequence[Message]) -> dict[str, Any] | Failed:
        text, restore = await self.scrubber.scrub_reply(written), self.scrubber.restore_known
        audience = Audience(seen, self.facts, text)
        # It is sent only once the waiting cards have succeeded, so it may tell of them as done.
        done = [
            Note(text=fixed(""), card=each.model_copy(update={"state": "done"}))
            for each in self._waiting_cards()
            if audience.may_hear_of(each.order_id)
        ]
        if problem := audience.objection() or await self._objection(
            text, [*audience.seen, *done], audience.facts, for_customer=True
        ):
            return Failed(_UNCHECKED_REPLY, advice=f"Word it again: {restore(problem)}.")
        ticket = (
            self.facts.ticket
            if self.question.ticket or tickets_read(seen[len(self.question.history) :])
            else None
        )
        if audience.customer and self.facts.ticket_customer not in (None, audience.customer):
            ticket = None  # the talk has turned to someone whom it is not about
        in_hand = InHand(
            ticket_id=ticket,
            answers=customer_messages_read(seen) or self.facts.ticket_read if ticket else None,
            order_id=audience.order_id,
            customer_id=audience.customer and self.scrubber.restore(audience.customer),
        )
        body, signature = self.scrubber.restore(text).strip(), self.voice.signature.strip()
        return {
            "text": f"{body.removesuffix(signature).rstrip()}\n\n{signature}".strip(),
            "in_hand": in_hand.model_dump(),
        }

    def _waiting_cards(self) -> list[CardOutcome]:
        proposed = [
            CardOutcome(
                tool=call.tool,
                title=each.title,
                counts_as=each.counts_as,
                order_id=each.order_id,
                state="pending",
                amount=each.amount,
            )
            for call in self.toolbox.proposed
            if call.tool != SEND_REPLY and call.proposal.amount is not None  # a replay's has none
            for each in call.proposal.parts
        ]
        return [*self.question.waiting, *proposed]

    async def _objection(
        self, text: Scrubbed, seen: Sequence[Message], facts: Facts, *, for_customer: bool
    ) -> Scrubbed | None:
        try:
            self.scrubber.restore(text)
        except UnknownPlaceholder:
            return fixed("it has a placeholder that is not from this conversation")
        if name := self._invented_name(text, seen, for_customer):
            return fill('neither a tool nor staff gave the name "{}"', name)
        return objection(
            text,
            seen,
            facts,
            card_waits=bool(self.toolbox.proposed),
            statuses=await self._statuses(text) if needs_status(text) else {},
            banned_words=self.voice.banned_words,
            instructions=instructions(self.voice),
            briefing=f"{briefing(facts, self.question.today)}\n{self.scrubber.towns()}",
            today=self.question.today,
            for_customer=for_customer,
        )

    def _invented_name(self, text: Scrubbed, seen: Sequence[Message], for_customer: bool) -> Scrubbed | None:
        """Only a full name, or one that a draft greets: any other may be an ordinary word."""
        for name in self.scrubber.names_in(text):
            is_greeted = for_customer and re.match(rf"\w+ {re.escape(name)}[,!]", text)
            if name.istitle() and (" " in name or is_greeted):
                given = [each.text for each in seen if not isinstance(each, BotMessage)]
                if name.casefold() not in "\n".join([*given, self._instructions]).casefold():
                    return name
        return None

    async def _statuses(self, text: Scrubbed) -> dict[str, str]:
        given = "\n".join(each.text for each in self.seen if not isinstance(each, BotMessage)).upper()
        named = [each for each in find_order_ids(text) if each.lstrip("#") in given]
        orders = named[:MAX_ORDERS_AHEAD] or ([self.facts.order_id] if self.facts.order_id else [])
        return {each: status for each in orders if (status := await self.toolbox.status_now(each))}

    async def _run_plan(self, call: ToolCall) -> tuple[Step, list[Step]]:
        arguments, ran = parse_arguments(call.arguments), []
        try:
            plan = Plan.checked(arguments, self.toolbox.tools)
        except InvalidPlan as fault:
            self.toolbox.calls.append(CallReport(PLAN.name, {}, "failed"))
            result = await self.scrubber.scrub_result("failed", reason=BROKEN, advice=str(fault))
        else:
            self.toolbox.calls.append(CallReport(PLAN.name, {}, "ok"))
            ran = await plan.run(self.toolbox, self._sources, self.progress.plan)
            self.checklist = plan.progress
            # Numbered, not labelled: an order id in a skipped step has no source, and must not gain one here.
            outcome = _PlanOutcome(
                steps=tuple(f"{n}: {state}" for n, state in enumerate(plan.states.values(), 1))
            )
            result = await self.scrubber.scrub_result("ok", outcome)
            await self._keep_what_is_left(plan.progress)
        name, kept = fixed("plan"), await self.scrubber.scrub_arguments(arguments or {})
        step = Call(id=call.id, name=name, arguments=kept, signature=call.signature)
        return (step, ToolMessage(call_id=call.id, name=name, text=result)), ran

    async def _keep_what_is_left(self, progress: Checklist) -> None:
        given = "\n".join(each.text for each in self.seen if not isinstance(each, BotMessage)).upper()
        left = [
            await self.scrubber.scrub(label)
            for label, state in progress
            if state in ("failed", "skipped") and all(each[1:] in given for each in find_order_ids(label))
        ]
        self.facts = self.facts.model_copy(update={"plan": tuple(left)})

    def _add(self, steps: Sequence[Step], said: BotMessage | None = None) -> None:
        if steps:
            calls, results = zip(*steps, strict=True)
            said = said or BotMessage(text=fixed(""))
            self.steps += [said.model_copy(update={"calls": calls}), *results]
