"""Wires a replay outside the running bot."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from bot.app.stores import Stores
from bot.config.models import ModelOptions
from bot.config.settings import Settings
from bot.conversation.spending import Spending
from bot.knowledge import KnowledgeBase
from bot.local.model import local_model
from bot.ml.downloads import Progress
from bot.ml.embedding import Embedder
from bot.models.routing import build_model
from bot.privacy.scanner import Scanner, load_detector
from bot.replay import Live, Replayer
from tools import ShopUnavailable


def build_replayer(stores: Stores) -> Replayer:
    return Replayer(stores.memories, stores.policy, Spending(stores.redis))


@asynccontextmanager
async def open_live(
    settings: Settings, stores: Stores, report: Progress, other_model: Settings | None = None
) -> AsyncIterator[Live]:
    """Another model answers alone, without the fallback or the A/B split."""
    options = stores.policy.current.models
    if other_model is not None:
        options = ModelOptions(prices=options.prices, temperatures=options.temperatures)
    async with AsyncExitStack() as stack:
        embedder = Embedder(report)
        stack.push_async_callback(embedder.close)
        model = build_model(
            other_model or settings, options, lambda name: local_model(name, embedder, report)
        )
        stack.push_async_callback(model.close)
        knowledge = KnowledgeBase(settings.data_dir, embedder)
        stack.push_async_callback(knowledge.close)
        scanner = Scanner(lambda: load_detector(report), lambda: stores.policy.current.privacy)
        with suppress(ShopUnavailable):  # the trace's results may be all that the replay needs
            scanner.vocabulary = frozenset(await stores.shop.vocabulary())
        await scanner.start()
        await model.start()
        if not knowledge.is_empty():
            await embedder.start()
        yield Live(model, scanner, stores.shop, knowledge)
