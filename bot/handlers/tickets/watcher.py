"""Polls the helpdesk, and lets changed tickets into the inbox at a pace. Every worker runs one."""

import asyncio
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import structlog
from redis.exceptions import RedisError

from bot.access.check import AccessCheck
from bot.config.policy import DAY, PolicyFile
from bot.config.settings import Settings
from bot.conversation.spending import Spending
from bot.inbox.jobs import TicketChanged, TicketsHeld
from bot.inbox.queue import Inbox, Postpone
from bot.storage.keys import key
from tools.model.helpdesk import HelpdeskRefused, HelpdeskUnavailable, TicketFilter, WatchedHelpdesk

log = structlog.get_logger()

PAGES_PER_ROUND = 10
OUTAGE_SECONDS = 300  # a shorter one is not worth a message


def waiting_key(settings: Settings) -> str:
    """The ids of changed tickets, by when they were noticed. One leaves just before it is read."""
    return key("tickets-waiting", settings.helpdesk)


@dataclass(frozen=True)
class TicketWatcher:
    helpdesk: WatchedHelpdesk
    channel: str
    inbox: Inbox
    spending: Spending
    access_check: AccessCheck
    settings: Settings
    policy: PolicyFile

    async def run(self) -> None:
        seconds = self.settings.ticket_poll_seconds
        while True:
            try:
                # Saves calls, and no more: rounds that overlap lose and repeat nothing.
                if await self.inbox.redis.set(self._key("round"), 1, nx=True, px=round(seconds * 900)):
                    await self._poll()
                    await self._admit()
            except (RedisError, Postpone) as error:
                log.warning("tickets wait for the next round", cause=type(error).__name__)
            except Exception:
                log.exception("tickets not polled")
            await asyncio.sleep(seconds)

    async def _poll(self) -> None:
        redis, settings = self.inbox.redis, self.settings
        wanted = TicketFilter(view=settings.ticket_view, tag=settings.ticket_tag)
        place = self._key(f"cursor {wanted.model_dump_json()}")
        try:
            for _ in range(PAGES_PER_ROUND):
                cursor: Any = await redis.get(place)
                updates = await self.helpdesk.updated_tickets(wanted, cursor and cursor.decode())
                now = time.time()
                if noticed := {each: now + n / 1e5 for n, each in enumerate(updates.ticket_ids)}:
                    await redis.zadd(waiting_key(settings), noticed, nx=True)
                await redis.set(place, updates.cursor)
                if not updates.more:
                    break
        except (HelpdeskRefused, HelpdeskUnavailable) as trouble:
            log.warning("the helpdesk gave no tickets", cause=str(trouble))
            is_away = isinstance(trouble, HelpdeskUnavailable)
            await self._tell(TicketsHeld(why="helpdesk", cause=str(trouble)), OUTAGE_SECONDS * is_away)
            if wait := getattr(trouble, "wait_seconds", 0):
                await redis.set(self._key("round"), 1, px=round(wait * 1000) + 1)
        else:
            await redis.delete(self._key("helpdesk"))

    async def _admit(self) -> None:
        redis, waiting, pace = self.inbox.redis, waiting_key(self.settings), self.settings.tickets_per_minute
        if not (count := await redis.zcard(waiting)):
            await redis.delete(self._key("flood"))
            return
        if not await self.access_check.is_internal(self.channel):
            log.error("tickets wait: the bot is not in their channel, or outsiders can read it")
            await self._tell(TicketsHeld(why="channel", count=count))
            return
        await redis.delete(self._key("channel"))
        limit = self.policy.current.limits.channel_daily_cost
        if limit is not None and await self.spending.today(self.channel) >= limit:
            await self._put(TicketsHeld(why="budget", count=count), str(datetime.now(UTC).date()))
            return
        if count > pace:
            await self._tell(TicketsHeld(why="flood", count=count))
        minute = self._key(f"minute {int(time.time() / 60)}")
        room = pace - int(await redis.get(minute) or 0)
        first: Any = await redis.zrange(waiting, 0, room - 1, withscores=True) if room > 0 else []
        for member, noticed in first:
            job = TicketChanged(ticket_id=member.decode())
            if await self.inbox.put(
                f"ticket:{self.settings.helpdesk}:{job.ticket_id}", job, once=str(noticed)
            ):
                await redis.incr(minute)
                await redis.expire(minute, 120)

    async def _tell(self, news: TicketsHeld, after_seconds: float = 0) -> None:
        """Once for as long as the cause lasts, and again each day."""
        now = time.time()
        since = float(await self.inbox.redis.set(self._key(news.why), now, nx=True, get=True, ex=DAY) or now)
        if now - since >= after_seconds:
            await self._put(news, str(since))

    async def _put(self, news: TicketsHeld, occasion: str) -> None:
        await self.inbox.put("tickets:held", news, once=f"{news.why} {occasion}")

    def _key(self, name: str) -> str:
        return key("tickets", f"{self.settings.helpdesk} {name}")
