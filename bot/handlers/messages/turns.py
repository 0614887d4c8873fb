"""A request in Slack that takes a turn: read, watched, merged with what follows it, or stopped."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.conversation import turn_trace
from bot.conversation.answer import Answer, plainly
from bot.conversation.history import History
from bot.conversation.identity import contacts_in
from bot.conversation.phrases import only_points
from bot.conversation.turn_runner import TurnResult, TurnRunner, is_a_look_up
from bot.handlers.messages.interruptions import Stop, with_follow_ups
from bot.handlers.messages.private_answers import PrivateAnswers
from bot.handlers.messages.progress import ProgressDisplay, SlackProgress
from bot.handlers.messages.reading import Material, Reading
from bot.inbox.jobs import IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.locale import say
from bot.memory.store import Memory
from bot.slack.views.blocks import notice
from bot.slack.views.markup import quoted


def joins_a_thread(incoming: IncomingMessage, memory: Memory) -> bool:
    """Whether it was said under messages that the bot has not read."""
    thread = incoming.place.thread_ts
    return not incoming.direct and thread not in (None, incoming.ts, *memory.conversation.threads_read)


@dataclass(frozen=True)
class Turns:
    history: History
    runner: TurnRunner
    reading: Reading
    display: ProgressDisplay
    access_check: AccessCheck
    private: PrivateAnswers

    async def take(
        self, work: RunningJob, incoming: IncomingMessage, memory: Memory, since: float
    ) -> tuple[Answer, Memory | None]:
        merges = bool(incoming.files) or not is_a_look_up(incoming.text, memory)
        async with self.display.over(work, incoming, since) as progress:
            try:
                attempts = _Attempts(self, work, memory, progress)
                result = await with_follow_ups(
                    work, incoming, attempts.make, self.access_check, merges=merges
                )
            except Stop:
                turn_trace.stopped_by_staff()
                return Answer(messages=(notice(say("Stopped. I prepared nothing from that request.")),)), None
        result.memory.conversation.note_read(None if incoming.direct else incoming.place.thread_ts)
        if incoming.private and (result.turn.toolbox.proposed or result.team.summary is not None):
            return await self._keep_in_a_thread(work, incoming, result)
        return await self.runner.keep(work, result), result.memory

    async def _keep_in_a_thread(
        self, work: RunningJob, incoming: IncomingMessage, result: TurnResult
    ) -> tuple[Answer, Memory | None]:
        memory, proposals = result.memory, [draft.proposal for draft in result.turn.toolbox.proposed]
        if (
            thread := await self.private.thread_for(work, incoming, proposals, memory.conversation.cards)
        ) is None:
            nowhere = say("I can post neither here nor in your direct messages. Invite me to this channel.")
            return plainly(nowhere), None
        answer = await self.runner.keep(work, result, thread)
        given = [each for one in proposals for kind in contacts_in(memory, one.customer) for each in kind]
        thread = thread.model_copy(update={"contacts": tuple(dict.fromkeys(given))})
        return answer.model_copy(update={"thread": thread}), memory


class _Attempts:
    """A turn starts over with each follow-up. What was fetched from Slack is kept for the next start."""

    def __init__(self, turns: Turns, work: RunningJob, memory: Memory, progress: SlackProgress) -> None:
        self._turns = turns
        self._work = work
        self._untouched: Memory | None = memory
        self._watch = progress
        self._thread: Material | None = None
        self._read: list[tuple[IncomingMessage, Material]] = []

    async def make(self, messages: Sequence[IncomingMessage]) -> TurnResult:
        reading, progress = self._turns.reading, self._watch
        memory, self._untouched = self._untouched, None
        memory = memory or await self._turns.history.load(self._work)
        if self._thread is None and joins_a_thread(messages[0], memory):
            self._thread = await reading.thread(messages[0], [*memory.conversation.said_at], progress)
        for each in messages[len(self._read) :]:
            self._read.append(await reading.attachments(each, progress))
        material = sum((found for _, found in self._read), self._thread or Material())
        first, *rest = (incoming for incoming, _ in self._read)
        if material.earlier and only_points(first.text) and not (first.files or rest):
            # What is meant is the thread's first message, as if it had been pasted.
            pasted = quoted(material.earlier.pop(0)[1])
            first = first.model_copy(update={"text": f"{first.text}\n{pasted}".strip()})
        progress.start_over()
        return await self._turns.runner.work_out(self._work, [first, *rest], memory, progress, material)
