"""All that belongs to a request: its files, its thread, and the messages that continue or stop it."""

import asyncio
import re
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import TypeVar

from bot.access.check import AccessCheck
from bot.agent.progress import Progress
from bot.conversation import phrases
from bot.conversation.phrases import only_points
from bot.conversation.turn_runner import Material
from bot.inbox.jobs import MAX_MESSAGE_CHARACTERS, File, IncomingMessage, Revised
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.memory.erased import ErasedCustomers
from bot.memory.store import Memory
from bot.runtime.tasks import cancel
from bot.slack.client.files import Files, NotRead
from bot.slack.client.threads import Earlier, Threads
from bot.slack.views.markup import escape, quoted
from tools import find_order_ids

MAX_EARLIER_CHARACTERS = 2000  # of each message but the thread's first
MAX_THREAD_CHARACTERS = 16_000
MAX_FILES = 10  # as many as Slack lets one message have, before forwards

_MAYBE_HALF = re.compile(r"\d|[!-~]+\Z")


@dataclass(frozen=True)
class Reading:
    files: Files
    threads: Threads
    access_check: AccessCheck
    erased: ErasedCustomers

    async def attachments(
        self, incoming: IncomingMessage, progress: Progress
    ) -> tuple[IncomingMessage, Material]:
        """The message with its files' words in its text."""
        found = Material()
        if not incoming.files:
            return incoming, found
        progress.step(say("Reading the attachment…"))
        text = await self._with_files(
            incoming.text, incoming.files, incoming.source, incoming.caller.user, found
        )
        if await self.erased.since(incoming.place.channel, None, [(incoming.ts, text)]):
            return incoming, Material(caveats=[not_read_again()])
        return incoming.model_copy(update={"text": text}), found

    async def thread(self, incoming: IncomingMessage, known: Sequence[str], progress: Progress) -> Material:
        """What staff and apps wrote before this message, less the messages that are `known`."""
        progress.step(say("Reading the thread…"))
        messages = await self.threads.before(incoming.place, incoming.ts)
        if messages is None:
            return Material(caveats=[say("Slack would not show me the earlier messages of this thread.")])
        found = await self._read(messages, incoming, known)
        texts = [*found.earlier, *((each.ts, each.text) for each in messages)]
        if erased_at := await self.erased.since(incoming.place.channel, incoming.place.thread_ts, texts):
            found = await self._read(
                [each for each in messages if float(each.ts) > erased_at], incoming, known
            )
            found.caveats.append(not_read_again())
        return found

    async def _read(
        self, messages: Sequence[Earlier], incoming: IncomingMessage, known: Sequence[str]
    ) -> Material:
        found, room = Material(), MAX_THREAD_CHARACTERS
        # The first says what the case is, and the latest where it stands.
        for each in (*messages[:1], *reversed(messages[1:])):
            if each.ts in known or room <= 0:
                continue
            most = MAX_MESSAGE_CHARACTERS if each is messages[0] else MAX_EARLIER_CHARACTERS
            if text := _beginning(await self._words_of(each, incoming, found), min(most, room)):
                found.earlier.append((each.ts, text))
                room -= len(text)
        found.earlier.sort()
        return found

    async def _words_of(self, message: Earlier, incoming: IncomingMessage, found: Material) -> str:
        if message.is_ours:  # a card holds the shop's records, which are read afresh
            return " ".join(find_order_ids(message.text))
        if message.author and await self.access_check.refusal(message.author, incoming.place.channel):
            return ""
        return await self._with_files(message.text, message.files, message.ts, None, found)

    async def _with_files(
        self, text: str, files: Sequence[File], source: str, asker: str | None, found: Material
    ) -> str:
        own, pasted = [text], list[str]()
        room = MAX_MESSAGE_CHARACTERS - len(text)
        if len(files) > MAX_FILES:
            found.caveats.append(say("I read only the first {most} files.", most=MAX_FILES))
        for listed in files[:MAX_FILES]:
            file = await self.files.settled(listed, asker)
            if file.kind == "photo":
                found.photos.append((source, file.url))
                continue
            name = escape(file.name) or say("a file")
            try:
                words, caveat = await self.files.text_of(file)
            except NotRead as cause:
                found.caveats.append(say("I did not read {file}: {cause}.", file=name, cause=cause))
                continue
            found.caveats += [f"{name}: {escape(caveat)}"] if caveat else []
            words = words if file.dictated else quoted(words)
            if len(words) > room:
                words = _beginning(words, room)
                found.caveats.append(
                    say("{file} is long, so I read only its beginning.", file=name)
                    if words.strip("> ")
                    else say("I did not read {file}: {cause}.", file=name, cause=say("the rest left no room"))
                )
            (own if file.dictated else pasted).append(words)
            room -= len(words)
        return "\n".join(filter(None, [*own, *pasted]))


class RequestReader:
    """A turn starts over with each follow-up. What was fetched from Slack is kept for the next start."""

    def __init__(self, reading: Reading, progress: Progress) -> None:
        self._reading = reading
        self._progress = progress
        self._thread: Material | None = None
        self._read: dict[str, tuple[IncomingMessage, Material]] = {}

    async def read(
        self, messages: Sequence[IncomingMessage], memory: Memory
    ) -> tuple[list[IncomingMessage], Material]:
        if self._thread is None and joins_a_thread(messages[0], memory):
            self._thread = await self._reading.thread(
                messages[0], [*memory.conversation.said_at], self._progress
            )
        for each in messages:
            if each.ts not in self._read:
                self._read[each.ts] = await self._reading.attachments(each, self._progress)
        read = [self._read[each.ts] for each in messages]
        material = sum((found for _, found in read), self._thread or Material())
        first, *rest = (incoming for incoming, _ in read)
        if material.earlier and only_points(first.text) and not (first.files or rest):
            # What is meant is the thread's first message, as if it had been pasted.
            pasted = quoted(material.earlier.pop(0)[1])
            first = first.model_copy(update={"text": f"{first.text}\n{pasted}".strip()})
        return [first, *rest], material


def joins_a_thread(incoming: IncomingMessage, memory: Memory) -> bool:
    """Whether it was said under messages that the bot has not read."""
    thread = incoming.place.thread_ts
    return not incoming.direct and thread not in (None, incoming.ts, *memory.conversation.threads_read)


def not_read_again() -> str:
    return say("A customer in this conversation was erased, so I don't read what was written before that.")


def _beginning(text: str, most: int) -> str:
    """Cut at the end of a line or a sentence: half an address or card number would not be recognised."""
    if len(text) <= most:
        return text
    head = text[: max(0, most)]
    end = max(head.rfind(mark) + 1 for mark in ("\n", ". ", "。"))
    if end <= most / 2:  # there is none near, so the cut goes before whatever could be half of one
        tail = max(0, len(head) - 100)
        unsafe = _MAYBE_HALF.search(head, tail)
        end = max(end, unsafe.start() if unsafe else len(head))
    return head[:end].rstrip()


MAX_MERGED = 10

T = TypeVar("T")


class Stop(Exception):
    pass


class Withdrawn(Exception):
    """Every message of the request was deleted."""


async def with_follow_ups(
    work: RunningJob,
    incoming: IncomingMessage,
    attempt: Callable[[Sequence[IncomingMessage]], Coroutine[None, None, T]],
    access_check: AccessCheck,
    *,
    merges: bool,
) -> T:
    """Start the turn at once, and over again with each message that continues it or is deleted.

    Raises Stop or Withdrawn. An attempt must leave nothing behind when it is cancelled. Unless it `merges`,
    it can only be stopped.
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
                is_done = turn.done()
                if await _take_in(work, messages, access_check, in_sequence=merges and not is_done):
                    break
                if is_done:
                    return turn.result()
        finally:
            await cancel([turn])


async def _take_in(
    work: RunningJob, messages: list[IncomingMessage], access_check: AccessCheck, *, in_sequence: bool
) -> bool:
    """Add the waiting messages that continue the request, and drop the deleted. True if there were any."""
    before = list(messages)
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
        elif isinstance(job, Revised) and job.text is None and job.ts in (each.ts for each in messages):
            messages[:] = [each for each in messages if each.ts != job.ts]
            if not messages:
                raise Withdrawn
        else:
            in_sequence = False
            if isinstance(job, IncomingMessage) and here and job.caller.user == messages[0].caller.user:
                held_up.append(entry)
    return messages != before


def _continues(messages: Sequence[IncomingMessage], incoming: IncomingMessage) -> bool:
    is_typed = (incoming.text or incoming.files) and incoming.via == "typing"
    is_plain = is_typed and not (
        incoming.addressee == "colleague" or incoming.too_long or phrases.needs_no_model(incoming.text)
    )
    size = sum(len(each.text) for each in (*messages, incoming))
    fits = len(messages) < MAX_MERGED and size <= MAX_MESSAGE_CHARACTERS
    return bool(is_plain) and fits and incoming.caller.user == messages[0].caller.user
