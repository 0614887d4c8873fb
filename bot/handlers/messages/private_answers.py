"""Answers that only the asker sees, with a button to share them. A card or a hand-off gets a thread."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.approvals.record import State
from bot.approvals.store import ApprovalStore
from bot.conversation.adoption import adoption
from bot.conversation.answer import Answer, CaseThread
from bot.conversation.lookups import NoAnswer
from bot.conversation.threads import Threads, is_direct
from bot.erasure.copies import SHAREABLE
from bot.inbox.jobs import IncomingMessage
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import ActionId, UiAction
from bot.locale import say
from bot.privacy.scanner import Scanner, ScrubberUnavailable
from bot.privacy.scrubber import without_never_kept
from bot.slack.client.screens import Screens
from bot.slack.views.blocks import Content, actions, button, content, context, notice
from bot.slack.views.controls import without_controls
from bot.slack.views.markup import escape, mention
from bot.storage.keys import key
from tools import Proposal
from tools.values.text import _

ANSWER = "answer"  # stands where the verb of a look-up does, in the Share button's value
SHAREABLE_SECONDS = 1800

_QUOTED_CHARACTERS = 500


@dataclass(frozen=True)
class PrivateAnswers:
    threads: Threads
    approvals: ApprovalStore
    scanner: Scanner
    screens: Screens

    async def deliver(self, work: RunningJob, incoming: IncomingMessage, answer: Answer) -> None:
        messages = [*filter(None, [answer.checklist]), *answer.messages]
        if not messages:
            return
        blocks = [*map(context, await self._quote(incoming)), *(b for each in messages for b in each.blocks)]
        whole = content(messages[-1].text, blocks)
        if answer.shareable and not incoming.direct:
            await self._keep(work, incoming, without_controls(whole))
            share = button(say("Share here"), ActionId.SHARE, f"{ANSWER} {work.trace_id}")
            whole = content(whole.text, [*whole.blocks, actions(share)])
        await self.screens.reply(work, "private", incoming, whole)

    async def kept(self, trace_id: str, ui_action: UiAction) -> Content:
        """Slack does not send a private message back with a click on it."""
        inbox, owner = self.threads.inbox, f"{ui_action.channel}:{ui_action.user}:{trace_id}"
        if not isinstance(sealed := await inbox.redis.get(key(SHAREABLE, owner)), bytes):
            raise NoAnswer(_("This answer is too old to share. Ask again."))
        return Content.model_validate_json(inbox.keyring.open(sealed, owner))

    async def thread_for(
        self,
        work: RunningJob,
        incoming: IncomingMessage,
        proposals: Sequence[Proposal],
        earlier_cards: Sequence[str],
    ) -> CaseThread | None:
        """That of a card which still waits on the same order, so that a new one replaces it; or a new one."""
        subjects = {(each.order_id, self.approvals.keys.reference(each.customer.id)) for each in proposals}
        for card in [await self.approvals.get(each) for each in reversed(earlier_cards)]:
            if card and card.state is State.PENDING and (card.order_id, card.customer) in subjects:
                return CaseThread(place=card.place, ts=card.copies[0].ts, conversation=card.conversation)
        # The channel sees the card, but not what was typed in private.
        about = ", ".join(dict.fromkeys(each.order_id for each in proposals if each.order_id))
        opening = say("A request from {person}", person=mention(incoming.caller.user))
        targets = [incoming.place.channel, incoming.caller.user]
        started = await self.threads.start(work, targets, " · ".join(filter(None, [opening, escape(about)])))
        if started is None:
            return None
        place, ts = started
        return CaseThread(place=place, ts=ts, conversation=self.threads.conversation(place))

    async def move(
        self, work: RunningJob, incoming: IncomingMessage, answer: Answer, thread: CaseThread
    ) -> IncomingMessage:
        """The request as if it had been made in that thread, whose conversation goes on from it."""
        news = adoption(incoming.caller.user, answer.cards, request=incoming.text, contacts=thread.contacts)
        await self.threads.join(work, thread.place, incoming.caller.user, news)
        moved = {"place": thread.place, "ts": thread.ts, "direct": is_direct(thread.place), "private": False}
        return incoming.model_copy(update=moved)

    async def point_to(self, work: RunningJob, incoming: IncomingMessage, thread: CaseThread) -> None:
        if incoming.direct and thread.place.channel == incoming.place.channel:
            return
        text = say("A card or a hand-off needs a thread, so my answer is there.")
        if is_direct(thread.place):
            text = say("I can't answer here, so I do in our direct messages.")
        if link := await self.threads.outbox.link(thread.place.channel, thread.ts):
            text += f" <{link}|{say('Open')}>"
        await self.screens.reply(work, "private", incoming, notice(text))

    async def _keep(self, work: RunningJob, incoming: IncomingMessage, message: Content) -> None:
        inbox, owner = self.threads.inbox, f"{incoming.place.channel}:{incoming.caller.user}:{work.trace_id}"
        sealed = inbox.keyring.seal(message.model_dump_json().encode(), owner)
        await inbox.redis.set(key(SHAREABLE, owner), sealed, ex=SHAREABLE_SECONDS)

    async def _quote(self, incoming: IncomingMessage) -> list[str]:
        """Slack does not show what was typed after a command."""
        with suppress(ScrubberUnavailable):  # staff could not delete a card number from a shared answer
            if words := " ".join((await without_never_kept(self.scanner, incoming.text)).split()):
                shown = words[:_QUOTED_CHARACTERS] + "…" * (len(words) > _QUOTED_CHARACTERS)
                return [say("Asked: {question}", question=escape(shown))]
        return []
