"""A message in a conversation's lane: whether it is for the bot, and whether it takes a turn."""

import time
from dataclasses import dataclass

from bot.access.check import SHARED_OUTSIDE, AccessCheck
from bot.approvals.record import State
from bot.approvals.store import ApprovalStore
from bot.conversation import phrases
from bot.conversation.answer import Answer, plainly
from bot.conversation.history import History
from bot.conversation.turn_runner import is_a_look_up
from bot.handlers.messages.delivery import Delivery
from bot.handlers.messages.reading import not_read_again
from bot.handlers.messages.turns import Turns, joins_a_thread
from bot.inbox.jobs import MAX_MESSAGE_CHARACTERS, IncomingMessage
from bot.inbox.lanes import thread_of
from bot.inbox.queue import Postpone
from bot.inbox.running_job import RunningJob
from bot.locale import language_of_question, say, speaking, worded
from bot.memory.callers import Callers
from bot.memory.store import Memory
from bot.ml.warmup import MODEL, SCRUBBER, Warmup
from bot.slack.client.directory import Directory
from bot.slack.client.live import LiveMessage
from bot.slack.client.outbox import Outbox
from bot.slack.client.screens import Screens
from bot.slack.client.signs import Signs
from bot.slack.views.blocks import notice, trace_line
from bot.slack.views.markup import escape, mention

PATIENCE_SECONDS = 15


@dataclass(frozen=True)
class Conversations:
    history: History
    callers: Callers
    turns: Turns
    delivery: Delivery
    approvals: ApprovalStore
    access_check: AccessCheck
    directory: Directory
    outbox: Outbox
    screens: Screens
    warmup: Warmup

    async def on_message(self, work: RunningJob, incoming: IncomingMessage) -> None:
        since = time.monotonic()
        with speaking(await self._language_of(incoming)):
            if (recorded := work.recorded("result")) is not None:
                answer = Answer.model_validate_json(recorded)
            else:
                answer, changed = await self._consider(work, incoming, since)
                # History and answer are stored in one step, so a later try posts this answer and no other.
                await self.history.save(work, changed, answer.model_dump_json())
            await self.delivery.deliver(work, incoming, answer)

    async def give_up(self, work: RunningJob, incoming: IncomingMessage) -> None:
        with speaking(language_of_question(incoming.text)):
            text = say("Something went wrong on my side, and I had to set this aside. Please ask again.")
            failed = Answer(messages=(notice(text, trace_line(work.trace_id)),))
            await self.delivery.deliver(work, incoming, failed, step="given-up")
            if recorded := work.recorded("result"):
                await self.delivery.finish_posted_cards(work, Answer.model_validate_json(recorded))

    async def _language_of(self, incoming: IncomingMessage) -> str:
        """As the question is. One without words, such as a bare order id, goes by the person's profile."""
        reader = await self.directory.reader(incoming.caller.user)
        return language_of_question("" if incoming.stops else incoming.text, reader=reader.language)

    async def _consider(
        self, work: RunningJob, incoming: IncomingMessage, since: float
    ) -> tuple[Answer, Memory | None]:
        """The answer, and the conversation's memory if that changed."""
        thread, user = thread_of(incoming.place, direct=incoming.direct), incoming.caller.user
        for_the_bot, muted = incoming.direct or incoming.mentions_bot, False
        if not for_the_bot:
            has_called, muted = await self.callers.standing(thread, user)
            for_the_bot = has_called and not (muted or incoming.addresses_another)
        refusal = await self.access_check.refusal(
            incoming.caller, incoming.place.channel, private_answer=incoming.private
        )
        if refusal := refusal or (SHARED_OUTSIDE if incoming.shared_outside else None):
            if incoming.prompted or incoming.chosen:
                return await self._whisper(incoming, escape(worded(refusal))), None
            return plainly(escape(worded(refusal))) if for_the_bot else Answer(), None
        if incoming.stops:
            return await self._whisper(incoming, say("That request has ended already.")), None
        if for_the_bot:
            await self.callers.note(
                thread, incoming.place.channel, user, work.lane, self.history.keep_seconds
            )
        if (mute := phrases.asks_to_mute(incoming.text)) is not None:
            return await self._mute(incoming, thread, mute=mute), None
        if muted or (phrases.is_thanks(incoming.text) and not incoming.files):
            return Answer(), None
        # An old message comes back through the shortcut, an edit, or one of its buttons.
        erased = self.history.memories.erased
        if await erased.since(
            incoming.place.channel, incoming.place.thread_ts, [(incoming.ts, incoming.text)]
        ):
            return plainly(not_read_again()) if for_the_bot else Answer(), None
        if not for_the_bot:
            return Answer(), await self.history.with_remark(work, incoming)
        if incoming.chosen and not (incoming.private or await self._is_first_to_choose(work, incoming)):
            return await self._whisper(incoming, say("Someone else has already answered that.")), None
        return await self._answer(work, incoming, since)

    async def _answer(
        self, work: RunningJob, incoming: IncomingMessage, since: float
    ) -> tuple[Answer, Memory | None]:
        memory = await self.history.load(work)
        if incoming.edited and memory.conversation.has_answered(incoming.ts):
            return Answer(), None
        if phrases.asks_to_forget(incoming.text):
            memory.clear()
            memory.conversation.note_read(incoming.place.thread_ts)
            return plainly(say("I have forgotten this conversation.")), memory
        if answer := await self._without_model(incoming, memory) or await self._until_warm(
            work, incoming, memory
        ):
            return answer, None
        answer, changed = await self.turns.take(work, incoming, memory, since)
        # An erasure during the turn could not find what was not stored yet.
        values = "\n".join(entry.value for entry in changed.vault.entries.values()) if changed else ""
        if changed and await self.history.memories.erased.since(
            incoming.place.channel, None, [(incoming.ts, values)]
        ):
            changed.clear()
        return answer, changed

    async def _whisper(self, incoming: IncomingMessage, mrkdwn: str) -> Answer:
        if incoming.private:
            return Answer(messages=(notice(mrkdwn),))
        await self.outbox.whisper(incoming.place, incoming.caller.user, notice(mrkdwn))
        return Answer()

    async def _mute(self, incoming: IncomingMessage, thread: str, *, mute: bool) -> Answer:
        if incoming.direct or incoming.private:
            return plainly(say("Mute is for threads in a channel. Here I answer only what you send me."))
        await self.callers.set_muted(thread, self.history.keep_seconds, muted=mute)
        if mute:
            return plainly(say("Muted. In this thread I now read only mentions. Say `unmute` to undo that."))
        return plainly(say("Unmuted. I follow this thread again."))

    async def _is_first_to_choose(self, work: RunningJob, incoming: IncomingMessage) -> bool:
        channel = incoming.place.channel
        if not await self.callers.is_first_to_choose(
            channel, incoming.ts, work.trace_id, self.history.keep_seconds
        ):
            return False
        chose = say(
            "{person} chose: {choice}", person=mention(incoming.caller.user), choice=escape(incoming.text)
        )
        await self.outbox.update(channel, incoming.ts, notice(chose))
        return True

    async def _without_model(self, incoming: IncomingMessage, memory: Memory) -> Answer | None:
        if incoming.too_long:
            too_long = say(
                "That message is over {most} characters, so I did not read it. "
                "Please shorten it to the part that matters.",
                most=f"{MAX_MESSAGE_CHARACTERS:,}",
            )
            return plainly(too_long)
        if not (incoming.text or incoming.files or joins_a_thread(incoming, memory)):
            return plainly(phrases.hello())
        if phrases.asks_to_stop(incoming.text):
            return plainly(say("Nothing is running. To drop a card, click Reject on it."))
        if phrases.is_consent(incoming.text) and await self._card_waits(memory):
            return plainly(say("A typed answer changes nothing. To go ahead, click the button on the card."))
        return None

    async def _card_waits(self, memory: Memory) -> bool:
        if memory.conversation.ends_in_question:
            return False
        cards = [await self.approvals.get(each) for each in memory.conversation.cards]
        return any(card is not None and card.state is State.PENDING for card in cards)

    async def _until_warm(self, work: RunningJob, incoming: IncomingMessage, memory: Memory) -> Answer | None:
        needed = (
            [SCRUBBER] if is_a_look_up(incoming.text, memory) and not incoming.files else [SCRUBBER, MODEL]
        )
        if all(map(self.warmup.is_ready, needed)):
            return None
        if failure := self.warmup.failure:
            return plainly(say("I can't answer yet. {why}", why=escape(failure)), trace_line(work.trace_id))
        if not LiveMessage(
            self.outbox, work, incoming
        ).was_begun:  # else an earlier try's progress still shows
            await self._show_starting(work, incoming)
        raise Postpone(0.5)

    async def _show_starting(self, work: RunningJob, incoming: IncomingMessage) -> None:
        if work.recorded("signed") is None:
            await work.record("signed")
            await Signs(self.outbox.extras, self.screens, work, incoming).show(say("Starting up…"))
        if work.age > PATIENCE_SECONDS and not incoming.private:
            status = escape(self.warmup.status or "")
            starting = say("I'm still starting up ({status}), and will answer after that.", status=status)
            await self.outbox.post(work, "starting", incoming.place, notice(starting))
