"""The slash command. Its answers are private, and need no model unless the words are a question."""

from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.conversation.lookups import LOOKUPS, Lookups, NoAnswer
from bot.handlers.commands.forget import ForgetCommand
from bot.handlers.commands.memory import MemoryCommand
from bot.handlers.commands.question import QuestionCommand
from bot.handlers.home.workload import Workload
from bot.inbox.jobs import Command
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import ActionId
from bot.locale import ENGLISH, language_of_question, say, speaking
from bot.reports.period import period_in
from bot.reports.watch import WatchList
from bot.slack.client.directory import Directory
from bot.slack.client.outbox import Outbox
from bot.slack.command_words import FORMS, meant_verb, understood
from bot.slack.views import help as help_view
from bot.slack.views.blocks import Content, actions, button, content, notice
from bot.slack.views.markup import escape
from bot.slack.views.queue import queue_message
from bot.slack.views.report import report_message
from bot.slack.views.watch import watch_message
from tools import Refusal
from tools.values.text import _

_MAX_VALUE = 2000


@dataclass(frozen=True)
class Commands:
    lookups: Lookups
    workload: Workload
    watch_list: WatchList
    memory: MemoryCommand
    forget: ForgetCommand
    question: QuestionCommand
    access_check: AccessCheck
    directory: Directory
    outbox: Outbox
    bot_user_id: str

    async def handle(self, work: RunningJob, command: Command) -> None:
        if (recorded := work.recorded("result")) is None:
            reader = await self.directory.reader(command.caller.user)
            # The verbs are English for everyone, so only Chinese words say more than the profile does.
            with speaking(
                language_of_question(command.text) if reader.language == ENGLISH else reader.language
            ):
                try:
                    answer = await self._answer(work, command)
                except NoAnswer as reason:
                    reason.trace("command")
                    answer = notice(escape(reason.said(work.trace_id)))
            await work.record("result", recorded := answer.model_dump_json() if answer else "")
        if recorded:
            await self.outbox.respond(command, Content.model_validate_json(recorded))

    async def look_up(
        self, verb: str, rest: str, user: str, channel: str, *, shared: bool = False
    ) -> Content:
        """For someone who has been admitted. Raises NoAnswer."""
        if verb == "queue":
            return queue_message(
                await self.workload.queue(None if shared else user), None if shared else user
            )
        if verb == "watch":
            return watch_message(await self.watch_list.load(), int(rest[:4]) if rest.isdecimal() else 0)
        if verb == "report":
            return await self._report(rest, user, channel)
        if verb not in LOOKUPS:
            raise NoAnswer(_("This button is too old. Look the order up again."))
        return await self.lookups.answer(verb, rest, user, channel)

    async def privately(self, verb: str, rest: str, user: str, channel: str) -> Content:
        answer, words = await self.look_up(verb, rest, user, channel), f"{verb} {rest}".strip()
        if channel.startswith("D") or len(words) > _MAX_VALUE:
            return answer
        return content(
            answer.text, [*answer.blocks, actions(button(say("Share here"), ActionId.SHARE, words))]
        )

    async def _report(self, words: str, user: str, channel: str) -> Content:
        if not await self.access_check.is_approver(user, channel):
            raise NoAnswer(_("Reports are for approvers."))
        reporter = self.workload.reporter
        try:
            period = period_in(words, reporter.zone)
        except Refusal as refusal:
            raise NoAnswer(refusal.reason) from None
        if period is None:
            examples = "today, yesterday, week, last week, month, last month, 30 days, 2026-01-01 2026-03-31"
            raise NoAnswer(_("Which period? For example: {examples}", examples=examples))
        return report_message(await reporter.report(period))

    async def _answer(self, work: RunningJob, command: Command) -> Content | None:
        """None when the agent will answer."""
        if refusal := await self.access_check.refusal(command.caller, command.channel, private_answer=True):
            raise NoAnswer(refusal)
        verb, rest = understood(command.text)
        if verb == "help":
            return help_view.overview(command.name, self.bot_user_id)
        if verb == "forget":
            return await self.forget.answer(work, command, rest)
        if verb == "memory":
            return await self.memory.answer(command, rest)
        if not rest and verb in ("order", "track", "customer", *FORMS):
            return help_view.what_is_missing(command.name, verb)
        if verb in ("queue", "report", *LOOKUPS):
            return await self.privately(verb, rest, command.caller.user, command.channel)
        if meant := meant_verb(command.text):
            return help_view.suggestion(command.name, *meant)
        await self.question.ask(work, command)
        return None
