"""What the handlers share. Each service is made once, when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

from bot.access.check import AccessCheck
from bot.app.stores import Stores
from bot.approvals.offers import Offers
from bot.cards.posting import Cards
from bot.cards.ticket_notes import TicketNotes
from bot.config.settings import Settings
from bot.conversation.lookups import Lookups
from bot.conversation.report import Observer
from bot.handlers.home.adjustments import Adjustments
from bot.handlers.home.follow_ups import FollowUps
from bot.knowledge import KnowledgeBase
from bot.ml.embedding import Embedder
from bot.ml.warmup import Warmup
from bot.models.protocol import Model
from bot.privacy.scanner import Scanner
from bot.reports.tool import report_tool
from bot.reports.watch import WatchList
from bot.slack.client.api import Installation, SlackApi
from bot.slack.client.directory import Directory
from bot.slack.client.joins import Joins
from bot.slack.client.outbox import Outbox
from bot.toolbox.shop_guard import ShopGuard
from bot.toolbox.tool_runner import ToolRunner
from tools import Helpdesk, read_only
from tools.mcp.servers import Servers
from tools.model.helpdesk import CustomerHelpdesk


@dataclass(frozen=True)
class Services:
    settings: Settings
    stores: Stores
    api: SlackApi
    installation: Installation
    helpdesk: Helpdesk
    servers: Servers
    scanner: Scanner
    model: Model
    embedder: Embedder
    knowledge: KnowledgeBase
    warmup: Warmup
    observe: Observer

    @cached_property
    def outbox(self) -> Outbox:
        return Outbox(self.api, self.installation)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.api, self.installation)

    @cached_property
    def access_check(self) -> AccessCheck:
        return AccessCheck(self.directory, Joins(self.stores.redis), self.settings, self.stores.policy)

    @cached_property
    def shop_guard(self) -> ShopGuard:
        return ShopGuard(read_only(self.stores.shop), lambda: self.stores.policy.current.limits.read_seconds)

    @cached_property
    def tool_runner(self) -> ToolRunner:
        policy, url = self.stores.policy, self.installation.url
        report = report_tool(self.stores.reporter)
        return ToolRunner(
            self.shop_guard,
            self.helpdesk,
            self.knowledge,
            policy,
            url,
            lambda: {report.name: report, **self.servers.tools},
            sends_mail=self.settings.smtp_url is not None,
        )

    @cached_property
    def offers(self) -> Offers:
        return Offers(self.stores.approvals, self.tool_runner, self.settings, self.stores.policy)

    @cached_property
    def ticket_notes(self) -> TicketNotes:
        outside = self.helpdesk if isinstance(self.helpdesk, CustomerHelpdesk) else None
        writable = None if self.settings.read_only else outside
        return TicketNotes(writable, self.stores.inbox, self.outbox, self.installation.url)

    @cached_property
    def cards(self) -> Cards:
        stores = self.stores
        return Cards(
            stores.approvals,
            self.offers,
            stores.audit,
            stores.inbox,
            self.outbox,
            self.access_check,
            self.directory,
            self.settings,
            stores.policy,
            self.ticket_notes,
            stores.notes,
        )

    @cached_property
    def lookups(self) -> Lookups:
        return Lookups(self.tool_runner, self.access_check, self.stores.policy, self.stores.notes)

    @cached_property
    def follow_ups(self) -> FollowUps:
        stores = self.stores
        watch_list = WatchList(stores.redis, stores.reporter.journal, stores.policy)
        return FollowUps(watch_list, stores.reporter, self.lookups, stores.audit, stores.inbox, self.outbox)

    @cached_property
    def adjustments(self) -> Adjustments:
        stores, folder = self.stores, self.settings.data_dir
        return Adjustments(stores.redis, stores.inbox.keyring, stores.policy, self.knowledge, folder)
