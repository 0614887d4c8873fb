"""A message from the HTTP API: the same turn as in Slack, reported to whoever holds the connection."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import BaseModel

from bot.access.check import AccessCheck
from bot.agent.loop import Answered
from bot.agent.progress import Unwatched
from bot.approvals.record import State
from bot.cards.posting import Cards
from bot.conversation import phrases
from bot.conversation.history import History
from bot.conversation.turn_runner import TurnResult, TurnRunner, is_a_look_up
from bot.handlers.api.requests import ApiRequests, Ending, News, Proposed, Result, Row
from bot.inbox.jobs import API_CALLER, Asked, Caller, IncomingMessage, Place
from bot.inbox.queue import Postpone
from bot.inbox.running_job import RunningJob
from bot.locale import language_of_question, speaking
from bot.memory.store import Memory
from bot.ml.warmup import MODEL, SCRUBBER, Warmup
from bot.runtime.tasks import cancel
from bot.slack.client.api import SlackRefused
from bot.slack.client.outbox import Outbox
from bot.trace import recording

WATCH_SECONDS = 0.1
# Stands for the channel in notes, budgets and figures where none is configured.
NO_CHANNEL = "API"
_DROPPED = "The connection was dropped, so I stopped and prepared nothing."
_NO_PLACE = (
    "That needs a card for a person to confirm, and I have no place in Slack for it, so I prepared none. "
    "COUNTERSIGN_API_CHANNEL must name a channel that I am in and that is not shared outside."
)
_NOT_HANDED_OFF = (
    "I have no place in Slack for this hand-off, so nobody was told. Please pass it on yourself."
)


class _Settled(BaseModel, frozen=True):
    """Saved with the history, so that a later try delivers this and no other."""

    result: Result
    cards: tuple[str, ...] = ()
    hand_off: str | None = None
    ticket: str | None = None
    order_id: str | None = None


class _Steps(Unwatched):
    def __init__(self) -> None:
        self.unreported = [News(text="Working")]

    def step(self, doing: str) -> None:
        self.unreported.append(News(text=doing))

    def text(self, checked: str) -> None:
        self.unreported.append(News(event="preview", text=checked))


@dataclass(frozen=True)
class ApiTurns:
    requests: ApiRequests
    channel: str | None
    history: History
    runner: TurnRunner
    cards: Cards
    access_check: AccessCheck
    outbox: Outbox
    warmup: Warmup

    async def handle(self, work: RunningJob, asked: Asked) -> None:
        # `direct`, as nobody in the channel sees the request: a hand-off must go to its own place.
        incoming = IncomingMessage(
            caller=Caller(user=API_CALLER),
            place=Place(channel=self.channel or NO_CHANNEL),
            ts=f"{time.time():.6f}",
            text=asked.text,
            direct=True,
        )
        recording.describe(channel=incoming.place.channel, user=API_CALLER)
        with speaking(language_of_question(asked.text)):
            if (recorded := work.recorded("result")) is not None:
                settled = _Settled.model_validate_json(recorded)
                await self.requests.take_up(work.lane, asked.request_id)
            else:
                settled, changed = await self._consider(work, asked.request_id, incoming)
                await self.history.save(work, changed, settled.model_dump_json())
            await self.requests.finish(asked.request_id, await self._deliver(work, incoming, settled))

    async def give_up(self, work: RunningJob, asked: Asked) -> None:
        text = "Something went wrong on my side, and I had to set this aside. Please ask again."
        await self.requests.finish(asked.request_id, _ended(work, "failed", text).result)

    async def forget(self, conversation: str) -> None:
        await self.requests.forget(conversation)

    async def _consider(
        self, work: RunningJob, request_id: str, incoming: IncomingMessage
    ) -> tuple[_Settled, Memory | None]:
        if not await self.requests.has_listener(request_id):
            return _ended(work, "stopped", _DROPPED), None
        memory = await self.history.load(work)
        if phrases.asks_to_forget(incoming.text):
            await self.forget(work.lane)
            recording.forget_conversation()
            memory.clear()
            return _ended(work, "answered", "I have forgotten this conversation."), memory
        if phrases.is_consent(incoming.text) and await self._card_waits(memory):
            text = "A typed answer changes nothing. Someone must click the button on the card in Slack."
            return _ended(work, "answered", text), None
        needed = [SCRUBBER] if is_a_look_up(incoming.text, memory) else [SCRUBBER, MODEL]
        if not all(map(self.warmup.is_ready, needed)):
            if failure := self.warmup.failure:
                return _ended(work, "failed", f"I can't answer yet. {failure}"), None
            raise Postpone(0.5)
        await self.requests.take_up(work.lane, request_id)
        if (worked := await self._while_listening(work, request_id, incoming, memory)) is None:
            return _ended(work, "stopped", _DROPPED), None
        if worked.turn.toolbox.proposed:
            # The whole turn is let go, or its history would tell of a card that waits.
            if (place := await self._place_for_cards()) is None:
                return _ended(work, "failed", _NO_PLACE), None
            worked = replace(worked, incoming=[incoming.model_copy(update={"place": place})])
        answer, outcome = await self.runner.keep(work, worked), worked.outcome
        choices = outcome.choices if isinstance(outcome, Answered) else ()
        result = Result(
            status="answered" if isinstance(outcome, Answered) else "failed",
            trace_id=work.trace_id,
            text=answer.text,
            choices=tuple(worked.turn.scrubber.restore(each.text) for each in choices),
            orders=tuple(worked.turn.toolbox.orders_read.values()),
        )
        owed = answer.model_dump(include={"cards", "hand_off", "ticket", "order_id"})
        return _Settled(result=result, **owed), memory

    async def _place_for_cards(self) -> Place | None:
        """Without a channel of its own, the API's cards go where those for approvers do."""
        target = self.channel or self.cards.policy.current.approvals.channel
        if not target:
            target = next(
                iter(await self.cards.roster.members(self.access_check.approvers(NO_CHANNEL))), None
            )
        return await self.access_check.private_place(target) if target else None

    async def _while_listening(
        self, work: RunningJob, request_id: str, incoming: IncomingMessage, memory: Memory
    ) -> TurnResult | None:
        steps = _Steps()
        turn = asyncio.create_task(self.runner.work_out(work, [incoming], memory, steps))
        try:
            while True:
                finished, _ = await asyncio.wait([turn], timeout=WATCH_SECONDS)
                while steps.unreported:
                    news = steps.unreported.pop(0)
                    if not (finished and news.event == "preview"):  # the answer itself is next
                        await self.requests.report(request_id, news)
                if not await self.requests.has_listener(request_id):
                    return None
                if finished:
                    return turn.result()
        finally:
            await cancel([turn])

    async def _card_waits(self, memory: Memory) -> bool:
        cards = [await self.cards.store.get(each) for each in memory.conversation.cards]
        waiting = any(card is not None and card.state is State.PENDING for card in cards)
        return waiting and not memory.conversation.ends_in_question

    async def _deliver(self, work: RunningJob, incoming: IncomingMessage, settled: _Settled) -> Result:
        result, proposals = settled.result, []
        try:
            for card in settled.cards:
                await self.cards.post(work, card)
                proposals += await self._proposed(card)
            if settled.hand_off is not None and not await self.runner.hand_offs.post(
                work, incoming, settled.hand_off, ticket=settled.ticket, order_id=settled.order_id
            ):
                result = _ended(work, "failed", _NOT_HANDED_OFF).result
        except SlackRefused as refusal:
            what = "hand-off" if len(proposals) == len(settled.cards) else "card"
            text = f"I could not post the {what}: Slack said {refusal.code}."
            if what == "card":
                text += " Check that I am in the channel for the API's cards (COUNTERSIGN_API_CHANNEL)."
            result = _ended(work, "failed", text).result
        return result.model_copy(update={"proposals": tuple(proposals)})

    async def _proposed(self, approval_id: str) -> list[Proposed]:
        """Empty when the customer was erased meanwhile."""
        card = await self.cards.store.get(approval_id)
        if card is None or not card.copies or (details := await self.cards.store.details(card)) is None:
            return []
        link = None
        with suppress(Postpone):  # the card is there, and the answer need not wait for a link to it
            link = await self.outbox.link(card.copies[0].channel, card.copies[0].ts)
        proposed = Proposed(
            id=card.id,
            tool=card.tool,
            title=card.title,
            order_id=card.order_id,
            amount=str(card.amount.amount),
            currency=card.amount.currency,
            details=tuple(Row(**each.model_dump()) for each in details.proposal.details),
            needs_approver=card.needs_approver,
            channel=card.place.channel,
            link=link,
        )
        return [proposed]


def _ended(work: RunningJob, status: Ending, text: str) -> _Settled:
    """With a sentence of our own."""
    recording.describe(status=status, output=text, ended=text)
    return _Settled(result=Result(status=status, trace_id=work.trace_id, text=text))
