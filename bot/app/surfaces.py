"""Wires what staff use without a model: commands, buttons, forms and App Home."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.app.approvals import Counter
from bot.app.parts import Parts
from bot.approvals.recent import RecentAudit
from bot.conversation.adoption import Adoptions
from bot.conversation.lookups import Lookups
from bot.conversation.threads import Threads
from bot.handlers.cards.clicks import Clicks
from bot.handlers.cards.forms import OperationForms
from bot.handlers.commands.forget import ForgetCommand
from bot.handlers.commands.handler import Commands
from bot.handlers.commands.memory import MemoryCommand
from bot.handlers.commands.question import QuestionCommand
from bot.handlers.home.adjustments import Adjustments
from bot.handlers.home.handler import Home
from bot.handlers.home.settings_forms import SettingsForms
from bot.handlers.home.workload import Workload
from bot.handlers.messages.private_answers import PrivateAnswers
from bot.handlers.ui_actions import UiActions
from bot.runtime.tasks import alongside
from bot.slack.client.screens import Screens


@dataclass(frozen=True)
class Surfaces:
    commands: Commands
    clicks: Clicks
    ui_actions: UiActions
    lookups: Lookups
    private: PrivateAnswers
    screens: Screens


@asynccontextmanager
async def open_surfaces(parts: Parts, counter: Counter) -> AsyncIterator[Surfaces]:
    stores = parts.stores
    adjustments = Adjustments(
        stores.redis, stores.inbox.keyring, stores.policy, parts.knowledge, parts.settings.data_dir
    )
    await adjustments.read_rules()  # before any job, which would otherwise be judged by the file alone
    async with alongside(adjustments.follow()):
        yield _build(parts, counter, adjustments)


def _build(parts: Parts, counter: Counter, adjustments: Adjustments) -> Surfaces:
    stores, settings, bot_user_id = parts.stores, parts.settings, parts.installation.bot_user_id
    policy, access_check, outbox, directory = stores.policy, parts.access_check, parts.outbox, parts.directory
    screens = Screens(parts.api, outbox)
    lookups = Lookups(counter.tool_runner, access_check, policy)
    threads = Threads(stores.inbox, outbox, access_check, parts.callers, policy)
    workload = Workload(
        approvals=stores.approvals,
        hand_offs=counter.open_hand_offs,
        helpdesk=counter.helpdesk,
        recent=RecentAudit(stores.redis),
        audit=stores.audit,
        threads=threads,
        redis=stores.redis,
    )
    commands = Commands(
        lookups=lookups,
        workload=workload,
        memory=MemoryCommand(stores.notes, stores.memories, parts.callers, lookups, policy),
        forget=ForgetCommand(threads, stores.erasure),
        question=QuestionCommand(stores.inbox),
        access_check=access_check,
        directory=directory,
        outbox=outbox,
        bot_user_id=bot_user_id,
    )
    private = PrivateAnswers(threads, stores.approvals, parts.scanner, screens)
    ui_actions = UiActions(
        commands=commands,
        private=private,
        adoptions=Adoptions(stores.approvals, stores.memories, parts.scanner, policy),
        operations=OperationForms(
            lookups, counter.offers, counter.cards, threads, stores.memories, parts.scanner, screens
        ),
        settings=SettingsForms(
            adjustments,
            parts.knowledge,
            stores.audit,
            access_check,
            counter.cards.roster,
            outbox,
            screens,
            settings,
            policy,
            stores.shop,
        ),
        workload=workload,
        home=Home(
            workload, lookups, counter.cards, parts.knowledge, directory, screens, settings, bot_user_id
        ),
        access_check=access_check,
        directory=directory,
        callers=parts.callers,
        screens=screens,
        outbox=outbox,
    )
    clicks = Clicks(
        stores.approvals, counter.decisions, counter.cards, parts.scanner, access_check, directory, outbox
    )
    return Surfaces(commands, clicks, ui_actions, lookups, private, screens)
