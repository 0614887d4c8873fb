"""Gives a request that came from a command or a form a thread of its own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.config.policy import PolicyFile
from bot.inbox.jobs import Job, Place
from bot.inbox.lanes import conversation_lane, thread_of
from bot.inbox.queue import Inbox, Thread
from bot.inbox.running_job import RunningJob
from bot.memory.callers import Callers
from bot.slack.client.api import SlackRefused
from bot.slack.client.outbox import Outbox
from bot.slack.views.blocks import notice


@dataclass(frozen=True)
class Threads:
    inbox: Inbox
    outbox: Outbox
    access_check: AccessCheck
    callers: Callers
    policy: PolicyFile

    @property
    def keep_seconds(self) -> int:
        return self.policy.current.retention.conversation_seconds

    async def start(self, work: RunningJob, targets: Sequence[str], opening: str) -> tuple[Place, str] | None:
        """The place and the opening's ts, with the first channel or person that the bot can post to."""
        for target in targets:
            with suppress(SlackRefused):
                if place := await self.access_check.private_place(target):
                    ts = await self.outbox.post(work, f"opening-{target}", place, notice(opening))
                    return Place(channel=place.channel, thread_ts=None if is_direct(place) else ts), ts
        return None

    def conversation(self, place: Place) -> str:
        shared_history = self.policy.current.channel(place.channel).shared_history
        return conversation_lane(place, direct=is_direct(place), shared_history=shared_history)

    async def join(self, work: RunningJob, place: Place, user: str, job: Job) -> None:
        """Puts the job into the thread's conversation, which answers this person from now on."""
        await self.listen_to(place, user)
        thread = Thread(thread_of(place, direct=is_direct(place)), True, self.keep_seconds)
        await self.inbox.put(self.conversation(place), job, once=work.trace_id, thread=thread)

    async def listen_to(self, place: Place, user: str) -> None:
        thread = thread_of(place, direct=is_direct(place))
        await self.callers.note(thread, place.channel, user, self.conversation(place), self.keep_seconds)


def is_direct(place: Place) -> bool:
    return place.channel.startswith("D")
