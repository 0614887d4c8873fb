"""What staff do by pointing at a message: hand it to the bot with the shortcut, or rate an answer."""

from contextlib import suppress
from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.config.policy import PolicyFile
from bot.inbox.jobs import Command, IncomingMessage, Rated, ShortcutUsed
from bot.inbox.queue import Inbox
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import HOME
from bot.locale import say, speaking, worded
from bot.slack.client.api import SlackRefused
from bot.slack.client.directory import Directory
from bot.slack.client.outbox import Outbox
from bot.slack.incoming.listeners import put_in_conversation
from bot.slack.views.blocks import Content, notice
from bot.slack.views.markup import escape
from bot.trace import recording


@dataclass(frozen=True)
class Shortcuts:
    inbox: Inbox
    access_check: AccessCheck
    directory: Directory
    outbox: Outbox
    policy: PolicyFile

    async def on_shortcut(self, work: RunningJob, job: ShortcutUsed) -> None:
        """It works on any message. Where the bot can't or mustn't answer, it does so in a direct message."""
        incoming = job.about
        user, channel = incoming.caller.user, incoming.place.channel
        with speaking((await self.directory.reader(user)).language):
            if refusal := await self.access_check.refusal(incoming.caller, HOME):
                await self.tell(job, notice(escape(worded(refusal))))
            elif not (incoming.text or incoming.files or incoming.too_long):
                await self.tell(job, notice(say("I found no words in that message.")))
            elif await self._may_answer_in(channel):
                await self._ask(work, incoming)
            elif (place := await self.access_check.private_place(user)) is None:
                await self.tell(job, notice(say("I can answer neither here nor in a direct message.")))
            else:
                await self._ask(work, incoming.model_copy(update={"place": place, "direct": True}))
                if place.channel != channel:
                    await self.tell(job, notice(say("I can't answer here, so I do in our direct messages.")))

    async def tell(self, job: ShortcutUsed, message: Content) -> None:
        """Privately, as after a command."""
        caller, channel = job.about.caller, job.about.place.channel
        command = Command(caller=caller, channel=channel, name="", text="", response_url=job.response_url)
        with suppress(SlackRefused):
            await self.outbox.respond(command, message)

    async def on_rating(self, job: Rated) -> None:
        if not await self.access_check.refusal(job.caller, job.place.channel, private_answer=True):
            recording.feedback(job.trace_id, "thumbs_up" if job.good else "thumbs_down", job.caller.user)

    async def _may_answer_in(self, channel: str) -> bool:
        if channel.startswith("D"):
            return False
        return await self.directory.can_post_in(channel) and await self.access_check.is_internal(channel)

    async def _ask(self, work: RunningJob, incoming: IncomingMessage) -> None:
        await put_in_conversation(self.inbox, self.policy.current, incoming, work.trace_id)
