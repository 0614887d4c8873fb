"""Keeps the watch list fresh, posts it each morning, and takes the steps that need no card."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import structlog
from redis.exceptions import RedisError

from bot.approvals.audit import AuditEntry, AuditTrail
from bot.conversation.lookups import Lookups, NoAnswer
from bot.inbox.jobs import Watch
from bot.inbox.queue import Inbox
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import ActionId, UiAction, lane_of
from bot.locale import say
from bot.reports.concerns import CHASE, DEALT_WITH, Concern
from bot.reports.reporter import Reporter
from bot.reports.watch import CHASED, REFUND_DEALT_WITH, Watched, WatchList
from bot.slack.client.api import SlackRefused
from bot.slack.client.outbox import Outbox
from bot.slack.views.watch import watch_message
from bot.toolbox.tool_runner import Nobody
from tools import Ok
from tools.actions.tickets import create_ticket

log = structlog.get_logger()

LANE = "watch-list"
CLOCK_SECONDS = 30.0


@dataclass(frozen=True)
class FollowUps:
    watch_list: WatchList
    reporter: Reporter
    lookups: Lookups
    audit: AuditTrail
    inbox: Inbox
    outbox: Outbox

    async def refresh_for(self, user: str, shown: Watched, news: str, page: int) -> None:
        """In the list's own lane, so that App Home never waits for the shop. A change draws it again."""
        if not await self.watch_list.is_behind(shown):
            return
        redraw = UiAction(act=ActionId.HOME, user=user, news=news, value=str(page))
        await self.inbox.put(LANE, Watch(redraw=redraw, shown=shown.digest), once=f"{user} {time.time()}")

    async def handle(self, work: RunningJob, job: Watch) -> None:
        watched = await self.watch_list.bring_up_to_date(self.lookups.tool_runner.context("", Nobody()))
        if job.redraw and watched.digest != job.shown:
            await self.inbox.put(lane_of(job.redraw), job.redraw, once=work.trace_id)
        if job.channel and (watched.concerns or not watched.is_whole):
            try:
                if place := await self.lookups.access_check.private_place(job.channel):
                    await self.outbox.post(work, "morning", place, watch_message(watched))
                else:
                    log.error(
                        "no morning post: [watch] channel is not an internal channel that the bot can see"
                    )
            except SlackRefused as refusal:
                log.error("no morning post: invite the bot to the [watch] channel", code=refusal.code)

    async def post_each_morning(self) -> None:
        """Every worker asks for it, and the inbox takes one job a day."""
        while True:
            options = self.lookups.policy.current.watch
            now = datetime.now(self.reporter.zone)
            if options.channel and now.time() >= options.post_at:
                with suppress(RedisError):
                    await self.inbox.put(LANE, Watch(channel=options.channel), once=f"morning {now.date()}")
            await asyncio.sleep(CLOCK_SECONDS)

    async def take_step(self, work: RunningJob, ui_action: UiAction) -> str:
        """Returns what to tell the person."""
        concerns = (await self.watch_list.load()).concerns
        concern = next((each for each in concerns if each.key == ui_action.value), None)
        if concern is None or concern.step not in (CHASE, DEALT_WITH):
            return say("That is no longer open.")
        entry = AuditEntry(
            at=time.time(),
            event=CHASED,
            trace_id=work.trace_id,
            user=ui_action.user,
            order_id=concern.order_id,
            customer="",
        )
        if concern.step == CHASE:
            ticket = await self._chase(concern, ui_action)
            told = say("Ticket {ticket} chases order {order}.", ticket=ticket, order=concern.order_id)
            await self.audit.append(
                entry.model_copy(update={"reference": concern.about}), self._once_a_day(concern)
            )
        else:
            # A failed refund is paid by a new one, which counts by itself.
            paid = await self.reporter.paid_by_hand(
                concern.about, concern.since or 0, ui_action.user, work.trace_id
            )
            cleared = entry.model_copy(update={"event": REFUND_DEALT_WITH, "card": concern.about})
            await self.audit.append(paid or cleared, f"watch {concern.key}")
            told = say("The refund of order {order} is marked as paid.", order=concern.order_id)
        await self.inbox.put(LANE, Watch(), once=work.trace_id)
        return told

    async def _chase(self, concern: Concern, ui_action: UiAction) -> str:
        await self.lookups.require(create_ticket.name, ui_action.user, ui_action.channel)
        arguments = {
            "subject": f"Chase the shipment of order {concern.order_id}",
            "details": f"{concern.text}",
            "order_id": concern.order_id,
        }
        context = self.lookups.tool_runner.context(self._once_a_day(concern), Nobody())
        if not isinstance(result := await create_ticket.run(context, arguments), Ok):
            raise NoAnswer(result.reason)
        return str(result.value.model_dump()["ticket_id"])

    def _once_a_day(self, concern: Concern) -> str:
        return f"watch {concern.key} {datetime.now(self.reporter.zone).date()}"
