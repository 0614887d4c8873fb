"""The one place where the parts are wired together."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass

from bot.app.handlers import build_dispatcher, watch_tickets
from bot.app.helpdesk import log_trouble, open_helpdesk
from bot.app.housekeeping import follow_vocabulary, trim_audit, watch_for_other_hosts
from bot.app.ingress import Service, open_ingress, open_slack, run_ingress
from bot.app.mcp import open_servers
from bot.app.services import Services
from bot.app.stores import Stores, open_stores
from bot.app.tracing import Tracing, open_tracing
from bot.cards.limit_watch import watch_limits
from bot.config.settings import Settings
from bot.conversation.report import Observer, log_turn
from bot.inbox.worker import Worker
from bot.knowledge import KnowledgeBase
from bot.local.model import local_model
from bot.ml.downloads import Progress
from bot.ml.embedding import Embedder
from bot.ml.warmup import MODEL, SCRUBBER, Warmup
from bot.models.protocol import Model
from bot.models.routing import build_model
from bot.privacy.scanner import Finder, Scanner, load_detector
from bot.runtime.tasks import alongside
from bot.storage.compaction import keep_compact
from bot.storage.eviction import require_no_eviction
from tools import Shop
from tools.storage.database import why_unwritable

__all__ = ["Bot", "Service", "Stores", "open_stores", "run_bot", "run_ingress"]

DRAIN_SECONDS = 8


@dataclass(frozen=True)
class Bot(Service):
    warmup: Warmup
    services: Services
    tracing: Tracing

    async def not_ready(self) -> str | None:
        unwritable = why_unwritable(self.services.settings.data_dir)
        return await super().not_ready() or unwritable or self.warmup.status


@asynccontextmanager
async def run_bot(
    settings: Settings,
    report: Progress,
    *,
    shop: Shop | None = None,
    model: Model | None = None,
    observe: Observer = log_turn,
    detector: Callable[[Progress], Finder] = load_detector,
    embedder: Embedder | None = None,
    listens: bool = True,
) -> AsyncIterator[Bot]:
    """A worker and, if it `listens`, an ingress."""
    settings.require_slack(listens=listens)
    settings.require_ticket_source()
    if model is None:
        settings.require_model()
    async with AsyncExitStack() as stack:
        stores = await stack.enter_async_context(open_stores(settings, report, shop))
        await require_no_eviction(stores.redis)
        api, installation = await stack.enter_async_context(open_slack(settings))

        warmup = Warmup(report)
        scrubber_progress = warmup.expect(SCRUBBER)
        scanner = Scanner(lambda: detector(scrubber_progress), lambda: stores.policy.current.privacy)
        model_progress = warmup.expect(MODEL)
        if embedder is None:
            embedder = Embedder(model_progress, download_after=lambda: warmup.started(SCRUBBER))
            stack.push_async_callback(embedder.close)
        model = model or build_model(
            settings,
            stores.policy.current.models,
            lambda name: local_model(name, embedder, model_progress, lambda: warmup.usable(MODEL)),
        )
        stack.push_async_callback(model.close)
        knowledge = KnowledgeBase(settings.data_dir, embedder)
        stack.push_async_callback(knowledge.close)
        knowledge.warm_up()
        helpdesk = await stack.enter_async_context(open_helpdesk(settings))
        servers = await stack.enter_async_context(open_servers(settings, stores.policy))
        services = Services(
            settings=settings,
            stores=stores,
            api=api,
            installation=installation,
            helpdesk=helpdesk,
            servers=servers,
            scanner=scanner,
            model=model,
            embedder=embedder,
            knowledge=knowledge,
            warmup=warmup,
            observe=observe,
        )
        await services.adjustments.read_rules()  # before any job, or the file alone would judge it
        tracing = await stack.enter_async_context(open_tracing(services))
        worker = Worker(stores.inbox, tracing.around(build_dispatcher(services)))

        listening = open_ingress(settings, stores, api, installation) if listens else nullcontext()
        async with alongside(
            log_trouble(helpdesk),
            watch_limits(services.cards),
            services.adjustments.follow(),
            services.follow_ups.post_each_morning(),
            follow_vocabulary(stores.shop, scanner),
            warmup.start(SCRUBBER, scanner.start),
            warmup.start(MODEL, model.start),
            worker.run(),
            watch_tickets(services),
            watch_for_other_hosts(stores.redis, settings),
            keep_compact(stores.redis),
            trim_audit(stores.audit, stores.policy),
        ):
            try:
                async with listening as ingress:
                    yield Bot(stores, ingress, warmup, services, tracing)
            finally:
                await worker.drain(DRAIN_SECONDS)
