"""`/cs forget`: a conversation or, for an approver, a customer."""

import re
from dataclasses import dataclass

from bot.conversation.lookups import NoAnswer
from bot.conversation.threads import Threads
from bot.erasure.customer import Erasure, NobodyFound
from bot.inbox.jobs import Command, Forget, Place
from bot.inbox.running_job import RunningJob
from bot.locale import say, worded
from bot.slack.command_words import first_word
from bot.slack.views.blocks import Content, notice
from bot.slack.views.markup import escape
from tools import ShopUnavailable
from tools.values.text import _

_MESSAGE_LINK = re.compile(r"/archives/(\w+)/p(\d{10})(\d{6})(?:\S*?thread_ts=(\d+\.\d+))?")


@dataclass(frozen=True)
class ForgetCommand:
    threads: Threads
    erasure: Erasure

    async def answer(self, work: RunningJob, command: Command, typed: str) -> Content:
        what, who = first_word(typed)
        if what.lstrip("-—") == "customer":
            return await self._erase(work, command, who)
        if not typed:
            conversation = await self.threads.callers.latest(command.channel, command.caller.user)
        elif (found := _MESSAGE_LINK.search(typed)) and found[1] == command.channel:
            place = Place(channel=command.channel, thread_ts=found[4] or f"{found[2]}.{found[3]}")
            conversation = self.threads.conversation(place)
        else:
            raise NoAnswer(
                _("Nothing was forgotten. Give a link to a message in this channel, or `customer EMAIL`.")
            )
        if conversation is None:
            raise NoAnswer(_("I remember no conversation of yours here."))
        await self.threads.inbox.put(conversation, Forget(), once=work.trace_id)
        if typed:
            return notice(say("I have forgotten that thread. Its cards can still be decided."))
        return notice(say("I have forgotten your latest conversation here. Its cards can still be decided."))

    async def _erase(self, work: RunningJob, command: Command, who: str) -> Content:
        if not await self.threads.access_check.is_approver(command.caller.user, command.channel):
            raise NoAnswer(_("Only an approver can erase a customer."))
        if len(who.split()) != 1:
            usage = f"`{escape(command.name)} forget customer EMAIL`"
            return notice(say("Give the customer's email or id: {usage}", usage=usage))
        try:
            erased = await self.erasure.erase(who.strip("`*<>"), work.trace_id, command.caller.user)
        except NobodyFound as nobody:
            raise NoAnswer(str(nobody)) from None
        except ShopUnavailable:
            raise NoAnswer(_("The shop did not answer, so nothing was erased."), outage=True) from None
        return notice(escape(worded(str(erased))))
