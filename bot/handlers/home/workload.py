"""The team's open cards, hand-offs and tickets, and who has each."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from redis.asyncio import Redis

from bot.approvals.audit import AuditEntry, AuditTrail
from bot.approvals.record import Approval, State
from bot.approvals.store import ApprovalStore
from bot.config.policy import DAY
from bot.conversation.open_hand_offs import OpenHandOffs
from bot.conversation.threads import Threads, is_direct
from bot.inbox.jobs import API_CALLER, Place
from bot.inbox.running_job import RunningJob
from bot.locale import say, worded
from bot.reports.reporter import Reporter
from bot.slack.client.api import SlackRefused
from bot.slack.views.blocks import notice
from bot.slack.views.markup import escape, mention, mentions
from bot.slack.views.queue import PAGE, SHIFT_HOURS, Queue, Task
from bot.storage.keys import key
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.model.helpdesk import Helpdesk, HelpdeskRefused, HelpdeskUnavailable

MOST_CARDS = 1000
MOST_TICKETS = 100
HELPDESK_SECONDS = 3
OWNER_SECONDS = 90 * DAY


@dataclass(frozen=True)
class Workload:
    approvals: ApprovalStore
    hand_offs: OpenHandOffs
    helpdesk: Helpdesk
    reporter: Reporter
    audit: AuditTrail
    threads: Threads
    redis: Redis

    async def queue(self, reader: str | None, page: int = 0) -> Queue:
        """The reader's own come first, then those with no owner, then the others' by their oldest."""
        tasks, trouble = await self._open()
        tasks.sort(key=lambda task: task.since)
        owners = list(dict.fromkeys([reader, None, *(task.owner for task in tasks)]))
        tasks.sort(key=lambda task: owners.index(task.owner))
        totals = Counter(task.kind for task in tasks)
        shown = [
            task
            for kind, size in PAGE.items()
            for task in [each for each in tasks if each.kind == kind][page * size : (page + 1) * size]
        ]
        return Queue(
            await asyncio.gather(*map(self._linked, shown)),
            totals,
            any(totals[kind] > (page + 1) * size for kind, size in PAGE.items()),
            await self.reporter.activity(time.time() - SHIFT_HOURS * 3600),
            trouble,
        )

    async def take_over(self, work: RunningJob, task_key: str, user: str) -> str:
        """Returns what to tell the person. It gives them no right to approve that they did not have."""
        if (task := await self._find(task_key)) is None:
            return say("That is no longer open.")
        yours = say("It is yours now: {title}", title=task.title)
        if task.owner == user and work.recorded("taking") is None:  # a double click
            return yours
        await work.record("taking")
        await self._note(work, task, user, "taken_over")
        await self.redis.set(key("owner", task.key), user, ex=OWNER_SECONDS)
        places = await self._places_of(task)
        if places and not is_direct(places[0]):
            await self.threads.listen_to(places[0], user)
        await self._tell(work, task, places, user, say("{person} has taken this over.", person=mention(user)))
        return yours

    def can_close(self, task: Task) -> bool:
        """An outside helpdesk's tickets are closed there."""
        return task.kind == "hand-off" or (
            task.kind == "ticket" and isinstance(self.helpdesk, BuiltinHelpdesk)
        )

    async def close(self, work: RunningJob, task_key: str, user: str) -> str:
        task = await self._find(task_key)
        if task is None or not self.can_close(task):
            return say("That is no longer open.")
        if task.owner != user:  # App Home shows what was true when it was last drawn
            return say("Someone else has taken this over, so it stays open.")
        if task.kind == "ticket" and isinstance(self.helpdesk, BuiltinHelpdesk):
            await self._note(work, task, user, "ticket_closed")
            await asyncio.to_thread(self.helpdesk.close_ticket, task.id, datetime.now(UTC))
        else:
            await self._note(work, task, user, "hand_off_closed")
            told = say("{person} has marked this as done.", person=mention(user))
            await self._tell(work, task, await self._places_of(task), user, told)
            await self.hand_offs.close(task.id)
        return say("Marked as done: {title}", title=task.title)

    async def _find(self, task_key: str) -> Task | None:
        return next((each for each in (await self._open())[0] if each.key == task_key), None)

    async def _note(self, work: RunningJob, task: Task, user: str, event: str) -> None:
        card = task.approval
        entry = AuditEntry(
            at=time.time(),
            event=event,
            trace_id=work.trace_id,
            user=user,
            card=card.id if card else None,
            order_id=task.order_id,
            reference=None if card else task.key,
            customer="",
        )
        await self.audit.append(entry, work.trace_id)

    async def _places_of(self, task: Task) -> list[Place]:
        """Where it was asked for, then where else it was posted."""
        if task.approval is not None:
            return [task.approval.place]
        if (
            record := next((each for each in await self.hand_offs.open() if each.id == task.id), None)
        ) is None:
            return []
        asked_in, posted = record.asked_in, record.place
        if asked_in is None and posted.thread_ts is None and record.requester != API_CALLER:
            asked_in = await self.threads.access_check.private_place(record.requester)
        if posted.thread_ts is None and not is_direct(posted):
            posted = Place(channel=posted.channel, thread_ts=record.ts)
        return list(dict.fromkeys(filter(None, [asked_in, posted])))

    async def _tell(self, work: RunningJob, task: Task, places: list[Place], actor: str, news: str) -> None:
        """A direct message has no thread to say what "this" is, so the task is named."""
        concerned = dict.fromkeys(each for each in (task.requester, task.owner) if each and each.isalnum())
        for number, place in enumerate(places):
            called = [] if number or is_direct(place) else [each for each in concerned if each != actor]
            about = " · ".join(filter(None, [escape(task.title), mentions(called)]))
            with suppress(SlackRefused):
                await self.threads.outbox.post(work, f"told-{number}", place, notice(f"{news}\n{about}"))

    async def _open(self) -> tuple[list[Task], str]:
        cards, _ = await self.approvals.open_cards(MOST_CARDS)
        tasks, trouble = [*map(_card_task, cards), *await self._hand_offs()], ""
        try:
            tasks += await self._tickets()
        except HelpdeskRefused as refusal:
            trouble = worded(str(refusal))
        except (HelpdeskUnavailable, TimeoutError):
            trouble = say("The helpdesk did not answer, so its tickets are missing.")
        async with self.redis.pipeline(transaction=False) as batch:
            for task in tasks:
                batch.get(key("owner", task.key))
            owners = await batch.execute()
        pairs = zip(tasks, owners, strict=True)
        return [replace(task, owner=owner.decode()) if owner else task for task, owner in pairs], trouble

    async def _hand_offs(self) -> list[Task]:
        return [
            Task(
                "hand-off",
                each.id,
                say("Hand-off of order {order}", order=each.order_id) if each.order_id else say("Hand-off"),
                each.at,
                note=say("from {person}", person=mention(each.requester)),
                message=(each.place.channel, each.ts),
                requester=each.requester,
                order_id=each.order_id,
            )
            for each in await self.hand_offs.open()
        ]

    async def _tickets(self) -> list[Task]:
        async with asyncio.timeout(HELPDESK_SECONDS):
            tickets = await self.helpdesk.open_tickets(MOST_TICKETS)
        return [
            Task(
                "ticket",
                each.id,
                each.subject,
                each.opened_at.timestamp(),
                note=say("{name} in the helpdesk", name=escape(each.assignee)) if each.assignee else "",
                link=each.link,
            )
            for each in tickets
        ]

    async def _linked(self, task: Task) -> Task:
        return replace(task, link=await self.threads.outbox.link(*task.message)) if task.message else task


def _card_task(card: Approval) -> Task:
    note = f":lock: {say('needs an approver')}" if card.needs_approver else ""
    if card.state is not State.PENDING:
        note = say("outcome unknown") if card.state is State.UNKNOWN else say("being carried out")
    where = card.copies[-1]
    return Task(
        "card",
        card.id,
        worded(card.title),
        card.offered_at,
        card.requester,
        note,
        (where.channel, where.ts),
        approval=card,
        requester=card.requester,
        order_id=card.order_id,
    )
