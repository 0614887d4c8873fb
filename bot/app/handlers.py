"""Wires the handler of each kind of job."""

from bot.app.services import Services
from bot.approvals.batches import BatchWriter
from bot.approvals.decisions import Decisions
from bot.approvals.execution import ShopWriter
from bot.approvals.mail import Mailer
from bot.approvals.replies import ReplyWriter
from bot.approvals.server_calls import ServerWriter
from bot.approvals.writer import Writers
from bot.conversation.adoption import Adoptions
from bot.conversation.hand_off import HandOffs
from bot.conversation.history import History
from bot.conversation.open_hand_offs import OpenHandOffs
from bot.conversation.pipeline import Pipeline
from bot.conversation.spending import Spending
from bot.conversation.threads import Threads
from bot.conversation.turn_runner import TurnRunner
from bot.handlers.api.handler import ApiMessages
from bot.handlers.api.requests import ApiRequests
from bot.handlers.cards.clicks import Clicks
from bot.handlers.cards.forms import OperationForms
from bot.handlers.commands.forget import ForgetCommand
from bot.handlers.commands.handler import Commands
from bot.handlers.commands.memory import MemoryCommand
from bot.handlers.commands.question import QuestionCommand
from bot.handlers.dispatch import Dispatcher
from bot.handlers.home.handler import Home
from bot.handlers.home.settings_forms import SettingsForms
from bot.handlers.home.workload import Workload
from bot.handlers.messages.delivery import Delivery
from bot.handlers.messages.handler import SlackMessages
from bot.handlers.messages.private_answers import PrivateAnswers
from bot.handlers.messages.progress import ProgressDisplay
from bot.handlers.messages.reading import Reading
from bot.handlers.messages.shortcuts import Shortcuts
from bot.handlers.tickets.handler import TicketMessages
from bot.handlers.tickets.intake import TicketIntake
from bot.handlers.tickets.watcher import TicketWatcher
from bot.handlers.ui_actions import UiActions
from bot.memory.callers import Callers
from bot.slack.client import threads as slack_threads
from bot.slack.client.files import Files
from bot.slack.client.screens import Screens
from tools.model.helpdesk import ReplyingHelpdesk, WatchedHelpdesk


def build_dispatcher(services: Services) -> Dispatcher:
    stores, settings, bot_user_id = services.stores, services.settings, services.installation.bot_user_id
    policy, access_check, outbox = stores.policy, services.access_check, services.outbox
    directory, lookups, notes = services.directory, services.lookups, services.ticket_notes
    callers, open_hand_offs = Callers(stores.redis), OpenHandOffs(stores.redis)
    screens = Screens(services.api, outbox)
    threads = Threads(stores.inbox, outbox, access_check, callers, policy)
    workload = Workload(
        approvals=stores.approvals,
        hand_offs=open_hand_offs,
        helpdesk=services.helpdesk,
        reporter=stores.reporter,
        audit=stores.audit,
        threads=threads,
        redis=stores.redis,
    )
    commands = Commands(
        lookups=lookups,
        workload=workload,
        watch_list=services.follow_ups.watch_list,
        memory=MemoryCommand(stores.notes, stores.memories, callers, lookups, policy),
        forget=ForgetCommand(threads, stores.erasure),
        question=QuestionCommand(stores.inbox),
        access_check=access_check,
        directory=directory,
        outbox=outbox,
        bot_user_id=bot_user_id,
    )
    private = PrivateAnswers(threads, stores.approvals, services.scanner, screens)
    ui_actions = UiActions(
        commands=commands,
        private=private,
        adoptions=Adoptions(stores.approvals, stores.memories, services.scanner, policy),
        operations=OperationForms(
            lookups, services.offers, services.cards, threads, stores.memories, services.scanner, screens
        ),
        settings=SettingsForms(
            services.adjustments,
            services.knowledge,
            stores.audit,
            access_check,
            services.cards.roster,
            outbox,
            screens,
            settings,
            policy,
            stores.shop,
        ),
        workload=workload,
        home=Home(
            workload,
            services.follow_ups,
            lookups,
            services.cards,
            services.knowledge,
            directory,
            screens,
            settings,
            bot_user_id,
        ),
        access_check=access_check,
        directory=directory,
        callers=callers,
        screens=screens,
        outbox=outbox,
    )
    pipeline = _pipeline(services, HandOffs(open_hand_offs, notes, access_check, outbox, policy))
    earlier = slack_threads.Threads(services.api, services.installation)
    messages = SlackMessages(
        pipeline=pipeline,
        callers=callers,
        reading=Reading(Files(services.api), earlier, access_check, stores.memories.erased),
        display=ProgressDisplay(outbox, screens, access_check),
        delivery=Delivery(pipeline, notes, access_check, outbox, private),
        access_check=access_check,
        directory=directory,
        outbox=outbox,
    )
    shortcuts = Shortcuts(stores.inbox, access_check, directory, outbox, policy)
    api = ApiMessages(pipeline, ApiRequests(stores.inbox, policy), settings.api_channel, access_check, outbox)
    history, clicks = pipeline.history, _clicks(services)
    return Dispatcher(
        messages,
        shortcuts,
        history,
        commands,
        clicks,
        ui_actions,
        api,
        _intake(services),
        TicketMessages(pipeline, messages.delivery),
        notes,
        stores.inbox,
        outbox,
    )


async def watch_tickets(services: Services) -> None:
    stores, settings, helpdesk = services.stores, services.settings, services.helpdesk
    if (channel := settings.ticket_channel) and isinstance(helpdesk, WatchedHelpdesk):
        spending = Spending(stores.redis)
        await TicketWatcher(
            helpdesk, channel, stores.inbox, spending, services.access_check, settings, stores.policy
        ).run()


def _intake(services: Services) -> TicketIntake:
    return TicketIntake(
        services.helpdesk if isinstance(services.helpdesk, WatchedHelpdesk) else None,
        services.stores.inbox,
        services.outbox,
        services.access_check,
        services.scanner,
        services.warmup,
        services.settings,
        services.stores.policy,
    )


def _pipeline(services: Services, hand_offs: HandOffs) -> Pipeline:
    stores, policy = services.stores, services.stores.policy
    history = History(
        stores.memories, stores.notes, services.cards, services.scanner, services.warmup, policy
    )
    runner = TurnRunner(
        model=services.model,
        scanner=services.scanner,
        lookups=services.lookups,
        hand_offs=hand_offs,
        notes=stores.notes,
        embedder=services.embedder,
        spending=Spending(stores.redis),
        policy=policy,
    )
    return Pipeline(history, runner, services.offers, services.cards, services.warmup, services.observe)


def _clicks(services: Services) -> Clicks:
    stores, approvals, note_write = services.stores, services.stores.approvals, services.shop_guard.note_write
    access_check, directory, outbox = services.access_check, services.directory, services.outbox
    helpdesk = services.helpdesk if isinstance(services.helpdesk, ReplyingHelpdesk) else None
    writers = Writers(
        ShopWriter(stores.shop, approvals, services.scanner, note_write),
        ServerWriter(services.servers, approvals, services.scanner, note_write),
        BatchWriter(approvals, stores.inbox),
        ReplyWriter(helpdesk, Mailer(services.settings), approvals, services.settings.read_only),
    )
    decisions = Decisions(
        approvals, services.offers, services.tool_runner, writers, directory, services.settings, stores.policy
    )
    return Clicks(
        stores.approvals, decisions, services.cards, services.scanner, access_check, directory, outbox
    )
