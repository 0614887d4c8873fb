"""A message from the HTTP API: the same turn as in Slack, reported to whoever holds the connection."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.agent.progress import Unwatched
from bot.conversation.answer import Answer, CaseThread, Ending
from bot.conversation.pipeline import Pipeline, Request, RunTurn, Settled
from bot.conversation.turn_runner import Material, TurnResult
from bot.handlers.api.requests import ApiRequests, News, Proposed, Result, Row
from bot.inbox.jobs import API_CALLER, Asked, Caller, IncomingMessage, Place
from bot.inbox.queue import Postpone
from bot.inbox.running_job import RunningJob
from bot.locale import language_of_question, say, speaking
from bot.memory.store import Memory
from bot.runtime.tasks import cancel
from bot.slack.client.api import SlackRefused
from bot.slack.client.outbox import Outbox
from bot.trace import recording

WATCH_SECONDS = 0.1
# Stands for the channel in notes, budgets and figures where none is configured.
NO_CHANNEL = "API"


class _Steps(Unwatched):
    shows_text = True

    def __init__(self) -> None:
        self.unreported = [News(text="Working")]

    def step(self, doing: str) -> None:
        self.unreported.append(News(text=doing))

    def text(self, checked: str) -> None:
        self.unreported.append(News(event="preview", text=checked))


@dataclass(frozen=True)
class ApiMessages:
    pipeline: Pipeline
    requests: ApiRequests
    channel: str | None
    access_check: AccessCheck
    outbox: Outbox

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
        if work.recorded("result") is not None:
            await self.requests.take_up(work.lane, asked.request_id)
        with speaking(language_of_question(asked.text)):
            await self.pipeline.handle(_ApiRequest(self, work, incoming, asked.request_id))

    async def give_up(self, work: RunningJob, asked: Asked) -> None:
        text = say("Something went wrong on my side, and I had to set this aside. Please ask again.")
        await self.requests.finish(asked.request_id, _ended(work, "failed", text))


class _ApiRequest(Request):
    def __init__(
        self, api: ApiMessages, work: RunningJob, incoming: IncomingMessage, request_id: str
    ) -> None:
        super().__init__(work, incoming)
        self._api = api
        self._id = request_id

    async def screen(self) -> Settled | None:
        return None if await self._api.requests.has_listener(self._id) else (_dropped(), None)

    async def forget(self, memory: Memory) -> None:
        await self._api.requests.forget(self.work.lane)
        recording.forget_conversation()

    def where_to_click(self) -> str:
        return say("A typed answer changes nothing. Someone must click the button on the card in Slack.")

    async def take_turn(self, run: RunTurn, memory: Memory) -> TurnResult | Answer:
        requests, steps = self._api.requests, _Steps()
        await requests.take_up(self.work.lane, self._id)
        turn = asyncio.create_task(run([self.incoming], memory, steps, Material()))
        try:
            while True:
                finished, _ = await asyncio.wait([turn], timeout=WATCH_SECONDS)
                while steps.unreported:
                    news = steps.unreported.pop(0)
                    if not (finished and news.event == "preview"):  # the answer itself is next
                        await requests.report(self._id, news)
                if not await requests.has_listener(self._id):
                    return _dropped()
                if finished:
                    return turn.result()
        finally:
            await cancel([turn])

    async def place_cards(self, result: TurnResult) -> CaseThread | Answer | None:
        """Without a channel of its own, the API's cards go where those for approvers do."""
        if not result.turn.toolbox.proposed:
            return None
        api = self._api
        target = api.channel or api.pipeline.cards.policy.current.approvals.channel
        if not target:
            target = next(
                iter(await api.pipeline.cards.roster.members(api.access_check.approvers(NO_CHANNEL))), None
            )
        if target and (place := await api.access_check.private_place(target)):
            return CaseThread(place=place, ts="", conversation=result.memory.id)
        no_place = say(
            "That needs a card for a person to confirm, and I have no place in Slack for it, so I prepared "
            "none. COUNTERSIGN_API_CHANNEL must name a channel that I am in and that is not shared outside."
        )
        return Answer(status="failed", fixed=no_place)

    async def deliver(self, answer: Answer) -> None:
        trouble = await self._post(answer)
        if trouble or answer.fixed:
            result = _ended(self.work, "failed" if trouble else answer.status, trouble or answer.fixed)
        else:
            result = Result(
                status=answer.status,
                trace_id=self.work.trace_id,
                text=answer.text,
                state=answer.state,
                choices=answer.choices,
                orders=answer.orders,
            )
        proposals = [each for card in answer.cards for each in await self._proposed(card)]
        await self._api.requests.finish(self._id, result.model_copy(update={"proposals": tuple(proposals)}))

    async def _post(self, answer: Answer) -> str | None:
        """What went wrong, if anything did."""
        try:
            if await self._api.pipeline.post_cards_and_hand_off(self.work, self.incoming, answer):
                return None
        except SlackRefused as refusal:
            if answer.hand_off is not None and None not in map(self.work.recorded, answer.cards):
                return say("I could not post the hand-off: Slack said {code}.", code=refusal.code)
            return say(
                "I could not post the card: Slack said {code}. "
                "Check that I am in the channel for the API's cards (COUNTERSIGN_API_CHANNEL).",
                code=refusal.code,
            )
        return say(
            "I have no place in Slack for this hand-off, so nobody was told. Please pass it on yourself."
        )

    async def _proposed(self, approval_id: str) -> list[Proposed]:
        """Empty when the customer was erased meanwhile."""
        card = await self._api.pipeline.cards.store.get(approval_id)
        if (
            card is None
            or not card.copies
            or (details := await self._api.pipeline.cards.store.details(card)) is None
        ):
            return []
        link = None
        with suppress(Postpone):  # the card is there, and the answer need not wait for a link to it
            link = await self._api.outbox.link(card.copies[0].channel, card.copies[0].ts)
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


def _dropped() -> Answer:
    return Answer(
        status="stopped", fixed=say("The connection was dropped, so I stopped and prepared nothing.")
    )


def _ended(work: RunningJob, status: Ending, text: str) -> Result:
    """With a sentence of our own."""
    recording.describe(status=status, output=text, ended=text)
    return Result(status=status, trace_id=work.trace_id, text=text)
