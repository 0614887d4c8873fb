"""Slack's side of the pipeline: whether a message is for the bot, and how its turn is shown."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from bot.access.check import SHARED_OUTSIDE, AccessCheck
from bot.conversation import phrases, report
from bot.conversation.answer import Answer, CaseThread, plainly
from bot.conversation.pipeline import Pipeline, Request, RunTurn, Settled
from bot.conversation.turn_runner import TurnResult, is_a_look_up
from bot.handlers.messages.delivery import Delivery
from bot.handlers.messages.progress import ProgressDisplay
from bot.handlers.messages.reading import (
    Reading,
    RequestReader,
    Stop,
    Withdrawn,
    joins_a_thread,
    not_read_again,
    with_follow_ups,
)
from bot.inbox.jobs import IncomingMessage
from bot.inbox.lanes import thread_of
from bot.inbox.running_job import RunningJob
from bot.locale import language_of_question, say, speaking, worded
from bot.memory.callers import Callers
from bot.memory.store import Memory
from bot.slack.client.directory import Directory
from bot.slack.client.outbox import Outbox
from bot.slack.views.blocks import notice, trace_line
from bot.slack.views.markup import escape, mention


@dataclass(frozen=True)
class SlackMessages:
    pipeline: Pipeline
    callers: Callers
    reading: Reading
    display: ProgressDisplay
    delivery: Delivery
    access_check: AccessCheck
    directory: Directory
    outbox: Outbox

    async def on_message(self, work: RunningJob, incoming: IncomingMessage) -> None:
        request = _SlackRequest(self, work, incoming)
        # A question without words, such as a bare order id, goes by the person's profile.
        reader = await self.directory.reader(incoming.caller.user)
        with speaking(language_of_question("" if incoming.stops else incoming.text, reader=reader.language)):
            await self.pipeline.handle(request)

    async def give_up(self, work: RunningJob, incoming: IncomingMessage) -> None:
        with speaking(language_of_question(incoming.text)):
            text = say("Something went wrong on my side, and I had to set this aside. Please ask again.")
            failed = Answer(messages=(notice(text, trace_line(work.trace_id)),))
            await self.delivery.deliver(work, incoming, failed, step="given-up")
            if recorded := work.recorded("result"):
                await self.delivery.finish_posted_cards(work, Answer.model_validate_json(recorded))


class _SlackRequest(Request):
    def __init__(self, slack: SlackMessages, work: RunningJob, incoming: IncomingMessage) -> None:
        super().__init__(work, incoming)
        self._slack = slack
        self._since = time.monotonic()

    async def screen(self) -> Settled | None:
        work, incoming = self.work, self.incoming
        thread, user = thread_of(incoming.place, direct=incoming.direct), incoming.caller.user
        for_the_bot, muted = incoming.calls_the_bot, False
        if not for_the_bot:
            has_called, muted = await self._slack.callers.standing(thread, user)
            for_the_bot = has_called and not (muted or incoming.addressee == "colleague")
        refusal = await self._slack.access_check.refusal(
            incoming.caller, incoming.place.channel, private_answer=incoming.private
        )
        if refusal := refusal or (SHARED_OUTSIDE if incoming.shared_outside else None):
            if incoming.via in ("prompt", "choice"):
                return await self._whisper(escape(worded(refusal))), None
            return plainly(worded(refusal)) if for_the_bot else Answer(), None
        if incoming.stops:
            return await self._whisper(say("That request has ended already.")), None
        if for_the_bot:
            await self._slack.callers.note(
                thread, incoming.place.channel, user, work.lane, self._slack.pipeline.history.keep_seconds
            )
        if (mute := phrases.asks_to_mute(incoming.text)) is not None:
            return await self._mute(thread, mute=mute), None
        if muted or (phrases.is_thanks(incoming.text) and not incoming.files):
            return Answer(), None
        # An old message comes back through the shortcut, an edit, or one of its buttons.
        erased = self._slack.pipeline.history.memories.erased
        if await erased.since(
            incoming.place.channel, incoming.place.thread_ts, [(incoming.ts, incoming.text)]
        ):
            return plainly(not_read_again()) if for_the_bot else Answer(), None
        if not for_the_bot:
            return Answer(), await self._slack.pipeline.history.with_remark(work, incoming)
        if incoming.via == "choice" and not (incoming.private or await self._is_first_to_choose()):
            return await self._whisper(say("Someone else has already answered that.")), None
        return None

    async def forget(self, memory: Memory) -> None:
        memory.conversation.note_read(self.incoming.place.thread_ts)

    def is_empty(self, memory: Memory) -> bool:
        return not (self.incoming.text or self.incoming.files or joins_a_thread(self.incoming, memory))

    async def wait_for_start(self) -> None:
        await self._slack.display.starting(self.work, self.incoming, self._slack.pipeline.warmup.status or "")

    async def take_turn(self, run: RunTurn, memory: Memory) -> TurnResult | Answer:
        slack, work, incoming = self._slack, self.work, self.incoming
        merges = bool(incoming.files) or not is_a_look_up(incoming.text, memory)
        async with slack.display.over(work, incoming, self._since) as progress:
            reader, untouched = RequestReader(slack.reading, progress), [memory]

            async def attempt(messages: Sequence[IncomingMessage]) -> TurnResult:
                fresh = untouched.pop() if untouched else await slack.pipeline.history.load(work)
                read, material = await reader.read(messages, fresh)
                progress.start_over()
                return await run(read, fresh, progress, material)

            try:
                result = await with_follow_ups(work, incoming, attempt, slack.access_check, merges=merges)
            except (Stop, Withdrawn) as ending:
                report.stopped_by_staff()
                if isinstance(ending, Withdrawn) and not progress.done:
                    return Answer()
                stopped = say("Stopped. I prepared nothing from that request.")
                done = [escape(worded(each)) for each in progress.done]
                return Answer(messages=(notice("\n".join([stopped, *done])),))
        result.memory.conversation.note_read(None if incoming.direct else incoming.place.thread_ts)
        return result

    async def place_cards(self, result: TurnResult) -> CaseThread | Answer | None:
        proposals = [each.proposal for each in result.turn.toolbox.proposed]
        if not (self.incoming.private and (proposals or result.team.summary is not None)):
            return None
        private, earlier = self._slack.delivery.private, result.memory.conversation.cards
        return await private.thread_for(self.work, self.incoming, proposals, earlier) or plainly(
            say("I can post neither here nor in your direct messages. Invite me to this channel.")
        )

    async def deliver(self, answer: Answer) -> None:
        await self._slack.delivery.deliver(self.work, self.incoming, answer)

    async def _whisper(self, mrkdwn: str) -> Answer:
        if self.incoming.private:
            return Answer(messages=(notice(mrkdwn),))
        await self._slack.outbox.whisper(self.incoming.place, self.incoming.caller.user, notice(mrkdwn))
        return Answer()

    async def _mute(self, thread: str, *, mute: bool) -> Answer:
        if self.incoming.direct or self.incoming.private:
            return plainly(say("Mute is for threads in a channel. Here I answer only what you send me."))
        await self._slack.callers.set_muted(thread, self._slack.pipeline.history.keep_seconds, muted=mute)
        if mute:
            return plainly(say("Muted. In this thread I now read only mentions. Say `unmute` to undo that."))
        return plainly(say("Unmuted. I follow this thread again."))

    async def _is_first_to_choose(self) -> bool:
        channel = self.incoming.place.channel
        if not await self._slack.callers.is_first_to_choose(
            channel, self.incoming.ts, self.work.trace_id, self._slack.pipeline.history.keep_seconds
        ):
            return False
        chose = say(
            "{person} chose: {choice}",
            person=mention(self.incoming.caller.user),
            choice=escape(self.incoming.text),
        )
        await self._slack.outbox.update(channel, self.incoming.ts, notice(chose))
        return True
