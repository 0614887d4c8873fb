"""Hands each job to its handler."""

from dataclasses import dataclass

from bot.cards.ticket_notes import TicketNotes
from bot.conversation.history import History
from bot.handlers.api.handler import ApiMessages
from bot.handlers.cards.clicks import Clicks
from bot.handlers.cards.posts import CardPosts
from bot.handlers.commands.handler import Commands
from bot.handlers.messages.handler import SlackMessages
from bot.handlers.messages.shortcuts import Shortcuts
from bot.handlers.tickets.handler import TicketMessages
from bot.handlers.tickets.intake import TicketIntake
from bot.handlers.ui_actions import UiActions
from bot.inbox.jobs import (
    Asked,
    CardPost,
    Click,
    Command,
    Forget,
    ForHelpdesk,
    IncomingMessage,
    Outcome,
    Rated,
    Review,
    Revised,
    ShortcutUsed,
    Submitted,
    TicketChanged,
    TicketMessage,
    TicketsHeld,
    Watch,
)
from bot.inbox.queue import Inbox
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import UiAction
from bot.slack.client.outbox import Outbox
from bot.slack.views.blocks import notice
from bot.slack.views.buttons import approval_id_in


@dataclass(frozen=True)
class Dispatcher:
    messages: SlackMessages
    shortcuts: Shortcuts
    history: History
    commands: Commands
    clicks: Clicks
    ui_actions: UiActions
    api: ApiMessages
    intake: TicketIntake
    tickets: TicketMessages
    ticket_notes: TicketNotes
    inbox: Inbox
    outbox: Outbox

    async def handle(self, work: RunningJob) -> None:
        match job := work.job:
            case IncomingMessage():
                await self.messages.on_message(work, job)
            case ShortcutUsed():
                await self.shortcuts.on_shortcut(work, job)
            case Rated():
                await self.shortcuts.on_rating(job)
            case Revised():
                await self.history.on_revision(work, job)
            case Outcome():
                await self.history.on_outcome(work, job)
            case Forget():
                await self.history.on_forget(work)
                await self.api.requests.forget(work.lane)
            case Asked():
                await self.api.handle(work, job)
            case TicketChanged():
                await self.intake.on_change(work, job)
            case TicketsHeld():
                await self.intake.on_held(work, job)
            case TicketMessage():
                await self.tickets.handle(work, job)
            case Command():
                await self.commands.handle(work, job)
            case Click() | Submitted():
                await self.clicks.handle(work, job)
            case UiAction():
                await self.ui_actions.handle(work, job)
            case ForHelpdesk():
                await self.ticket_notes.deliver(work, job)
            case Watch():
                await self.ui_actions.home.follow_ups.handle(work, job)
            case Review():
                await self.clicks.review(work, job)
            case CardPost():
                await CardPosts(self.clicks.cards).handle(work, job)

    async def give_up(self, work: RunningJob) -> None:
        job, trace = work.job, f"Trace `{work.trace_id}`"
        failed = notice(
            "Something went wrong on my side, and I had to set this aside. Please ask again.", trace
        )
        if isinstance(job, IncomingMessage):
            await self.messages.give_up(work, job)
        elif isinstance(job, ShortcutUsed):
            await self.shortcuts.tell(job, failed)
        elif isinstance(job, Asked):
            await self.api.give_up(work, job)
        elif isinstance(job, TicketChanged):
            await self.intake.give_up(work, job)
        elif isinstance(job, TicketMessage):
            await self.tickets.give_up(work, job)
        elif isinstance(job, UiAction):
            await self.ui_actions.give_up(work, job)
        elif isinstance(job, ForHelpdesk):
            await self.ticket_notes.give_up(work, job)
        elif isinstance(job, Command):
            await self.outbox.respond(job, failed)
        elif isinstance(job, Click | Submitted):
            click = job if isinstance(job, Click) else job.click
            # The click may have got as far as the shop. A review settles that and redraws the card.
            await self.inbox.put(
                work.lane, Review(approval_id=approval_id_in(click.value)), once=work.trace_id
            )
            text = "Something went wrong on my side. Check what the card says before you click again."
            await self.outbox.whisper(click.place, click.caller.user, notice(text, trace))
