"""Puts a message in the lane of its conversation."""

from bot.config.policy import Policy
from bot.inbox.jobs import IncomingMessage, Revised
from bot.inbox.lanes import conversation_lane, thread_of
from bot.inbox.queue import Inbox, Thread


async def put_in_conversation(
    inbox: Inbox, policy: Policy, job: IncomingMessage | Revised, once: str
) -> None:
    shared_history = policy.channel(job.place.channel).shared_history
    lane = conversation_lane(job.place, direct=job.direct, shared_history=shared_history)
    joins = isinstance(job, IncomingMessage) and job.calls_the_bot
    thread = Thread(thread_of(job.place, direct=job.direct), joins, policy.retention.conversation_seconds)
    await inbox.put(lane, job, once=once, thread=thread)
