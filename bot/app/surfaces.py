"""Wires what staff use without a model: commands, buttons, forms and App Home."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.app.approvals import Counter
from bot.app.parts import Parts
from bot.approvals.recent import RecentAudit
from bot.desk.adjustments import Adjustments
from bot.desk.adoption import Adoptions
from bot.desk.clicks import Clicks
from bot.desk.commands import Commands
from bot.desk.forget_command import ForgetCommand
from bot.desk.gestures import Gestures
from bot.desk.home import Home
from bot.desk.lookups import Lookups
from bot.desk.memory_command import MemoryCommand
from bot.desk.operation_forms import OperationForms
from bot.desk.private_answers import PrivateAnswers
from bot.desk.question_command import QuestionCommand
from bot.desk.settings_forms import SettingsForms
from bot.desk.threads import Threads
from bot.desk.workload import Workload
from bot.slack.screens import Screens
from bot.tasks import alongside


@dataclass(frozen=True)
class Surfaces:
    commands: Commands
    clicks: Clicks
    gestures: Gestures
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
    policy, admission, outbox, directory = stores.policy, parts.admission, parts.outbox, parts.directory
    screens = Screens(parts.api, outbox)
    lookups = Lookups(counter.workbench, admission, policy)
    threads = Threads(stores.inbox, outbox, admission, parts.callers, policy)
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
        admission=admission,
        directory=directory,
        outbox=outbox,
        bot_user_id=bot_user_id,
    )
    private = PrivateAnswers(threads, stores.approvals, parts.scanner, screens)
    gestures = Gestures(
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
            admission,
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
        admission=admission,
        directory=directory,
        callers=parts.callers,
        screens=screens,
        outbox=outbox,
    )
    clicks = Clicks(
        stores.approvals, counter.decisions, counter.cards, parts.scanner, admission, directory, outbox
    )
    return Surfaces(commands, clicks, gestures, lookups, private, screens)
