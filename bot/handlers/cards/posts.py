"""A card's new messages. They wait their turn in the channel, and no click or redraw waits for them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

import structlog

from bot.approvals.record import Approval, Copy, Event
from bot.cards.leftovers import news_name
from bot.cards.news import for_people
from bot.cards.posting import Cards
from bot.inbox.jobs import CardPost, Place
from bot.inbox.running_job import RunningJob
from bot.runtime.tasks import cancel
from bot.slack.client.api import SlackBusy, SlackRefused
from bot.slack.views.blocks import Content, notice

log = structlog.get_logger()


class _GiveWay(Exception):
    """Nothing was posted. The job goes to the back of its lane."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


@dataclass(frozen=True)
class CardPosts:
    cards: Cards

    async def handle(self, work: RunningJob, job: CardPost) -> None:
        approval = await self.cards.store.get(job.approval_id)
        if approval is None or len(approval.steps) < job.steps:
            return
        if work.recorded("gave way") is None:
            try:
                await self._post_for(work, job, approval)
            except _GiveWay as wait:
                await work.record("gave way", str(wait.seconds))
        if (seconds := work.recorded("gave way")) is not None:
            await self.cards.inbox.put(work.lane, job, once=f"after {work.trace_id}", delay=float(seconds))

    async def _post_for(self, work: RunningJob, job: CardPost, approval: Approval) -> None:
        match job.what:
            case "news":
                await self._tell(work, approval, job.steps)
            case "copies":
                for target in await self.cards.copies_due(approval):
                    approval = await self._post_copy(work, approval, target)
            case "outcome":
                card = await self.cards.card(approval)
                await self._post(work, "not-redrawn", approval.place, card.draw_bare())

    async def _tell(self, work: RunningJob, approval: Approval, steps: int) -> None:
        if not approval.still_stands(approval.steps[steps - 1]):
            return
        then = approval.model_copy(update={"steps": approval.steps[:steps]})
        if approval.batch and (batch := await self.cards.store.get(approval.batch)):
            then = then.model_copy(update={"copies": batch.copies})
        card = replace(await self.cards.card(approval), approval=then)
        if then.copies and (news := for_people(card, self.cards.policy.current.approvals.backup)):
            await self._post(work, news_name(approval, steps), news[0], notice(news[1]))

    async def _post_copy(self, work: RunningJob, approval: Approval, target: str) -> Approval:
        with suppress(SlackRefused):
            place, card = await self.cards.access_check.private_place(target), await self.cards.card(approval)
            if place and (ts := await self._post(work, f"copy-{target}", place, card.draw())):
                copy = Copy(channel=place.channel, ts=ts, person=None if target == place.channel else target)
                return await self.cards.store.move(
                    approval, Event.COPIED, work.trace_id, copies=(*approval.copies, copy)
                )
        log.error("no copy for approvers: the bot can't post there, or it is shared outside", place=target)
        return approval

    async def _post(self, work: RunningJob, step: str, place: Place, content: Content) -> str | None:
        """None where the bot can't write."""
        outbox = self.cards.outbox
        if ts := await outbox.posted(work, step, place):
            return ts
        waits = [asyncio.create_task(each) for each in (outbox.turn(place.channel), _other_work(work))]
        try:
            done, _waiting = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel(waits)
        for each in done:
            each.result()
        if waits[0] not in done:
            raise _GiveWay
        try:
            return await outbox.send(work, step, place, content)
        except SlackBusy as busy:
            raise _GiveWay(busy.seconds) from None
        except SlackRefused:
            return None


async def _other_work(work: RunningJob) -> None:
    """Returns once something other than a post waits in the lane."""
    while all(isinstance(job, CardPost) for _id, job in await work.following()):
        await work.arrival()
