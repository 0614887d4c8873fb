"""Stands between the worker and the handlers, and keeps a trace of each job."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import structlog

from bot.inbox.jobs import (
    API_CALLER,
    Asked,
    CardPost,
    Click,
    Command,
    Forget,
    IncomingMessage,
    Rated,
    Review,
    Revised,
    ShortcutUsed,
    Submitted,
    TicketMessage,
)
from bot.inbox.lanes import card_lane
from bot.inbox.queue import Postpone
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import ActionId, UiAction
from bot.inbox.worker import Handler
from bot.memory.store import MemoryStore
from bot.privacy.scanner import Scanner, ScrubberUnavailable
from bot.privacy.scrubber import Scrubber
from bot.slack.command_words import understood
from bot.trace import recording, subjects
from bot.trace.record import Feedback, Trace
from bot.trace.recording import Recording
from bot.trace.size import shortened
from bot.trace.store import TraceStore
from bot.trace.tries import summed_up

log = structlog.get_logger()

# The lane waits for its trace, so that an erasure behind it in the lane can't be overtaken.
STORE_SECONDS = 3
SCRUB_SECONDS = 3
MAX_COMMENT_CHARACTERS = 2000

# Told of each try, and of all the job's tries so far.
Listener = Callable[[Trace, Trace], None]

_ASKED_BY_PEOPLE = ("command", "click", "form")
_CARD_LANE = card_lane("")


@dataclass(frozen=True)
class Tracer:
    handler: Handler
    traces: TraceStore
    memories: MemoryStore
    scanner: Scanner
    listeners: Sequence[Listener] = ()

    async def handle(self, work: RunningJob) -> None:
        await self._traced(work, self._handle)

    async def give_up(self, work: RunningJob) -> None:
        await self._traced(work, self._give_up)

    async def _handle(self, work: RunningJob) -> None:
        # Unlike storing a trace, erasing one must not fail unnoticed: the job is then tried again.
        if isinstance(work.job, Forget):
            await self.traces.erase([subjects.conversation(work.lane)])
        elif isinstance(work.job, Revised) and work.job.text is None:
            await self.traces.erase([subjects.message(work.lane, work.job.ts)])
        await self.handler.handle(work)

    async def _give_up(self, work: RunningJob) -> None:
        why = "It failed on every try and was set aside."
        recording.note("job", "set aside", "failed")
        recording.describe(status="failed", ended=why)
        await self.handler.give_up(work)

    async def _traced(self, work: RunningJob, do: Callable[[RunningJob], Awaitable[None]]) -> None:
        with recording.recording(_opened(work)) as active:
            if isinstance(work.job, IncomingMessage):
                recording.draws_on(subjects.message(work.lane, work.job.ts))
            elif work.lane.startswith(_CARD_LANE):
                recording.draws_on(subjects.card(work.lane.removeprefix(_CARD_LANE)))
            try:
                await do(work)
            except BaseException as error:
                _note_interruption(active.trace, error)
                raise
            finally:
                active.trace.seconds = round(time.time() - active.trace.at, 6)
                await self._keep(work, active)

    async def _keep(self, work: RunningJob, active: Recording) -> None:
        """Each part goes on without those before it, so that metrics still count while Redis is away."""
        trace = active.trace
        if trace.status == "done" and any((s.kind, s.status) == ("rule", "failed") for s in trace.steps):
            trace.status, trace.ended = "stopped", "Something that it needed did not answer."
        whole = trace if _is_of_interest(trace) else None
        with recording.guarded():
            summed_up(trace)
            async with asyncio.timeout(SCRUB_SECONDS):
                await self._scrub(work, active)
        try:
            async with asyncio.timeout(STORE_SECONDS):
                if active.forgets_conversation:
                    await self.traces.erase([subjects.conversation(work.lane)])
                    trace.steps = [step for step in trace.steps if step.kind != "memory"]
                for given in active.feedback:
                    await self.traces.add_feedback(given)
                # A try that did nothing of note still ends the trace that an earlier try began.
                if whole or await self.traces.has(trace.id):
                    whole = await self.traces.save(trace, active.subjects)
        except Exception:
            log.exception("trace not stored")
        if whole:
            for listener in self.listeners:
                with recording.guarded():
                    listener(trace, whole)

    async def _scrub(self, work: RunningJob, active: Recording) -> None:
        """In the conversation's placeholders. What that adds to the vault is not saved."""
        trace, unread = active.trace, _unread_message(work, active)
        if not (active.unscrubbed or unread):
            return
        origin = await self.traces.get(trace.origin) if trace.origin and not trace.conversation else None
        memory = await self.memories.peek(origin.conversation if origin else trace.conversation)
        scrubber = Scrubber(self.scanner, memory.vault)
        with suppress(ScrubberUnavailable):
            if unread:
                trace.input = await scrubber.scrub(unread)
            for holder, text in active.unscrubbed:
                # Cut afterwards: half of an email address would not be recognised.
                scrubbed = shortened(await scrubber.scrub(text), MAX_COMMENT_CHARACTERS)
                if isinstance(holder, Feedback):
                    holder.comment = scrubbed
                else:
                    holder.data["reason"] = scrubbed
                    trace.output = trace.output or scrubbed


def _unread_message(work: RunningJob, active: Recording) -> str:
    """One that code answered without a turn. Only staff get as far as memory, so no outsider is quoted."""
    trace = active.trace
    from_staff = any(step.kind == "memory" for step in trace.steps)
    if (
        isinstance(work.job, IncomingMessage | Asked)
        and from_staff
        and not trace.input
        and trace.status == "answered"
    ):
        return "" if active.forgets_conversation else work.job.text
    return ""


def _opened(work: RunningJob) -> Trace:
    trace = Trace(id=work.trace_id, kind=work.job.kind, at=time.time(), user=work.person)
    match job := work.job:
        case IncomingMessage():
            trace.kind, trace.conversation, trace.channel = "message", work.lane, job.place.channel
        case ShortcutUsed():
            trace.kind, trace.channel, trace.input = "click", job.about.place.channel, "shortcut"
            trace.user = job.about.caller.user
        case Asked():
            trace.kind, trace.conversation = "message", work.lane
            trace.channel = trace.user = API_CALLER
        case TicketMessage():
            trace.kind, trace.conversation = "message", work.lane
            trace.channel, trace.user = job.incoming.place.channel, job.incoming.caller.user
        case Command():
            # Its text is never scrubbed, so only a word that is one of ours is kept.
            trace.channel, trace.input = job.channel, f"{job.name} {understood(job.text)[0]}".strip()
        case Click():
            trace.channel, trace.input = job.place.channel, job.action
        case Submitted():
            trace.kind, trace.channel, trace.input = "form", job.click.place.channel, job.click.action
        case Rated():
            trace.kind, trace.channel = "click", job.place.channel
            trace.input = "thumbs_up" if job.good else "thumbs_down"
        case Review() | CardPost():
            trace.kind = "timer"
        case UiAction() if job.act not in (ActionId.HOME, ActionId.ADOPT):
            trace.kind = "click" if job.entered is None else "form"
            trace.channel, trace.user, trace.input = job.channel, job.user, job.act.value
    return trace


def _note_interruption(trace: Trace, error: BaseException) -> None:
    if isinstance(error, Postpone):
        recording.note("job", "postponed", "waiting")
        status, why = "waiting", "It waits for something that is not ready, and will be tried again."
    elif isinstance(error, Exception):
        recording.note("job", "error", "failed", error=type(error).__name__)
        status, why = "retrying", f"It failed with {type(error).__name__}, and will be tried again."
    else:
        recording.note("job", "handed back", "cancelled")
        status, why = "waiting", "Its worker stopped or lost the lane. Another try follows."
    if trace.status != "failed":
        recording.describe(status=status, ended=why)


def _is_of_interest(trace: Trace) -> bool:
    """Not so a remark between colleagues, or a timer that found nothing to do."""
    if trace.kind in _ASKED_BY_PEOPLE or trace.status in ("retrying", "failed"):
        return True
    if trace.kind == "message":
        return trace.status != "done"
    return any(step.kind in ("approval", "tool") for step in trace.steps) and trace.kind != "gesture"
