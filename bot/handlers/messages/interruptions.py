"""What arrives while a turn runs: more of the same request, or "stop"."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import TypeVar

from bot.access.check import AccessCheck
from bot.conversation import phrases
from bot.inbox.jobs import MAX_MESSAGE_CHARACTERS, IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.runtime.tasks import cancel

MAX_MERGED = 10

T = TypeVar("T")


class Stop(Exception):
    pass


async def with_follow_ups(
    work: RunningJob,
    incoming: IncomingMessage,
    attempt: Callable[[Sequence[IncomingMessage]], Coroutine[None, None, T]],
    access_check: AccessCheck,
    *,
    merges: bool,
) -> T:
    """Start the turn at once, and over again with each message that continues it. Raises Stop.

    An attempt must leave nothing behind when it is cancelled. Unless it `merges`, it can only be stopped.
    """
    messages = [incoming]
    if merges:
        await _take_in(work, messages, access_check, in_sequence=True)
    while True:
        turn = asyncio.create_task(attempt(tuple(messages)))
        try:
            while True:
                arrival = asyncio.create_task(work.arrival())
                try:
                    await asyncio.wait([turn, arrival], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    arrival.cancel()
                if turn.done():
                    return turn.result()
                if await _take_in(work, messages, access_check, in_sequence=merges):
                    break
        finally:
            await cancel([turn])


async def _take_in(
    work: RunningJob, messages: list[IncomingMessage], access_check: AccessCheck, *, in_sequence: bool
) -> bool:
    """Add the waiting messages that continue the request. True if there were any."""
    before = len(messages)
    held_up: list[bytes] = []  # the requester's own, waiting behind something else
    for entry, job in await work.following():
        here = isinstance(job, IncomingMessage) and job.place == messages[0].place
        if isinstance(job, IncomingMessage) and here and phrases.asks_to_stop(job.text):
            if job.stops in (None, work.trace_id) and not await access_check.refusal(
                job.caller, job.place.channel, private_answer=job.private
            ):
                for stopped in (*held_up, entry):
                    work.absorb(stopped)
                raise Stop
        elif isinstance(job, IncomingMessage) and here and in_sequence and _continues(messages, job):
            work.absorb(entry)
            messages.append(job)
        else:
            in_sequence = False
            if isinstance(job, IncomingMessage) and here and job.caller.user == messages[0].caller.user:
                held_up.append(entry)
    return len(messages) > before


def _continues(messages: Sequence[IncomingMessage], incoming: IncomingMessage) -> bool:
    is_typed = (incoming.text or incoming.files) and incoming.via == "typing"
    is_plain = is_typed and not (
        incoming.addressee == "colleague" or incoming.too_long or phrases.needs_no_model(incoming.text)
    )
    size = sum(len(each.text) for each in (*messages, incoming))
    fits = len(messages) < MAX_MERGED and size <= MAX_MESSAGE_CHARACTERS
    return bool(is_plain) and fits and incoming.caller.user == messages[0].caller.user
