"""A button or a form outside any card: admits the person, and passes it on."""

from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.conversation.adoption import Adoptions
from bot.conversation.lookups import NoAnswer
from bot.handlers.cards.clicks import FRESH_SECONDS
from bot.handlers.cards.forms import OperationForms
from bot.handlers.commands.handler import Commands
from bot.handlers.home.handler import Home
from bot.handlers.home.settings_forms import SettingsForms
from bot.handlers.home.workload import Workload
from bot.handlers.messages.private_answers import ANSWER, PrivateAnswers
from bot.inbox.jobs import Caller, Place
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import HOME, ActionId, UiAction
from bot.locale import say, speaking, worded
from bot.memory.callers import Callers
from bot.slack.client.api import SlackRefused
from bot.slack.client.directory import USUAL_SECONDS, Directory
from bot.slack.client.outbox import Outbox
from bot.slack.client.screens import Screens
from bot.slack.command_words import first_word
from bot.slack.views.blocks import content, context, sections
from bot.slack.views.markup import escape, mention
from tools.values.text import _

DOUBLE_CLICK_SECONDS = 10


@dataclass(frozen=True)
class UiActions:
    commands: Commands
    private: PrivateAnswers
    operations: OperationForms
    adoptions: Adoptions
    settings: SettingsForms
    workload: Workload
    home: Home
    access_check: AccessCheck
    directory: Directory
    callers: Callers
    screens: Screens
    outbox: Outbox

    async def handle(self, work: RunningJob, ui_action: UiAction) -> None:
        if ui_action.act is ActionId.ADOPT:
            await self.adoptions.handle(work, ui_action)
            return
        with speaking((await self.directory.reader(ui_action.user)).language):
            try:
                if await self._admit(ui_action):
                    await self._act(work, ui_action)
            except NoAnswer as reason:
                reason.trace(ui_action.act)
                await self.screens.tell(work, ui_action, escape(reason.said(work.trace_id)))

    async def give_up(self, work: RunningJob, ui_action: UiAction) -> None:
        failure = NoAnswer(_("Something went wrong on my side. Please try again."), outage=True)
        with speaking((await self.directory.reader(ui_action.user)).language):
            if ui_action.act is ActionId.HOME:
                await self.screens.home(ui_action.user, sections(failure.said(work.trace_id)))
            elif ui_action.act is not ActionId.ADOPT:
                await self.screens.tell(work, ui_action, failure.said(work.trace_id))

    async def _admit(self, ui_action: UiAction) -> bool:
        has_effect = ui_action.entered is not None or ui_action.act is ActionId.SHARE
        refusal = await self.access_check.refusal(
            Caller(user=ui_action.user, team=ui_action.team),
            ui_action.channel,
            max_age=FRESH_SECONDS if has_effect else USUAL_SECONDS,
            private_answer=ui_action.act is not ActionId.SHARE,
        )
        if refusal and ui_action.channel == HOME:
            await self.screens.home(ui_action.user, sections(escape(worded(refusal))))
        if refusal and (ui_action.channel != HOME or ui_action.view_id):
            raise NoAnswer(refusal)
        return refusal is None

    async def _act(self, work: RunningJob, ui_action: UiAction) -> None:
        match ui_action.act:
            case ActionId.OPERATE:
                await self.operations.handle(work, ui_action)
            case ActionId.LOOK:
                answer = await self.commands.privately(
                    *first_word(ui_action.value), ui_action.user, ui_action.channel
                )
                await self.screens.privately(ui_action, answer)
            case ActionId.SHARE:
                await self._share(work, ui_action)
            case ActionId.HOME:
                page = int(ui_action.value[:4]) if ui_action.value.isdecimal() else 0
                await self.home.publish(ui_action.user, news=ui_action.news, page=page)
            case ActionId.TAKE_OVER:
                await self._redraw(
                    ui_action, await self.workload.take_over(work, ui_action.value, ui_action.user)
                )
            case ActionId.CLOSE:
                await self._redraw(
                    ui_action, await self.workload.close(work, ui_action.value, ui_action.user)
                )
            case ActionId.FOLLOW_UP:
                news = f":information_source: {escape(await self.home.follow_ups.take_step(work, ui_action))}"
                if ui_action.channel == HOME:
                    await self.home.publish(ui_action.user, news=news)
                else:
                    await self.screens.tell(work, ui_action, news)
            case ActionId.RULES | ActionId.DOCUMENT:
                await self.settings.handle(work, ui_action)
                if work.recorded("saved") is not None:
                    await self.home.publish(ui_action.user)

    async def _share(self, work: RunningJob, ui_action: UiAction) -> None:
        """A look-up is made again, so nothing has to be kept and the channel sees how it stands now."""
        verb, rest = first_word(ui_action.value)
        if verb == ANSWER:
            answer = await self.private.kept(rest, ui_action)
        else:
            answer = await self.commands.look_up(verb, rest, ui_action.user, ui_action.channel, shared=True)
        pressed = (ui_action.channel, f"share {ui_action.message_ts}", work.trace_id, DOUBLE_CLICK_SECONDS)
        if ui_action.message_ts and not await self.callers.is_first_to_choose(*pressed):
            return
        by = context(say("Shared by {person}", person=mention(ui_action.user)))
        place = Place(channel=ui_action.channel, thread_ts=ui_action.thread_ts)
        try:
            await self.outbox.post(work, "shared", place, content(answer.text, [*answer.blocks, by]))
        except SlackRefused as refusal:
            raise NoAnswer(
                _("I can't post here ({code}). Invite me to the channel first.", code=refusal.code)
            ) from None
        await self.screens.dismiss(ui_action)

    async def _redraw(self, ui_action: UiAction, text: str) -> None:
        news = f":information_source: {escape(worded(text))}"
        if ui_action.channel == HOME:
            await self.home.publish(ui_action.user, news=news)
            return
        queue = await self.commands.privately("queue", "", ui_action.user, ui_action.channel)
        redrawn = content(news, [*sections(news), *queue.blocks])
        await self.screens.privately(ui_action, redrawn, replace=True)
