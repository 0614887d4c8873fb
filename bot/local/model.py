"""COUNTERSIGN_MODEL=local: a small model on this machine, behind the guided driver."""

from collections.abc import Callable, Sequence
from pathlib import PurePath

from bot.guided.driver import GuidedModel
from bot.local.llama_engine import LlamaEngine
from bot.ml.catalogue import LANGUAGE_MODEL
from bot.ml.downloads import Progress
from bot.ml.embedding import Embedder, Vectors
from bot.runtime import child


class LocalEngine(LlamaEngine):
    """Embeds in this process, which needs no language model. Whoever made the embedder closes it."""

    def __init__(self, name: str, embedder: Embedder, progress: Progress) -> None:
        shown = PurePath(name.partition(":")[2].strip() or LANGUAGE_MODEL).name
        super().__init__(child.command("bot.local.llama_child", name), progress, shown)
        self._embedder = embedder

    @property
    def can_embed(self) -> bool:
        return self._embedder.is_at_hand

    async def embed(self, texts: Sequence[str]) -> Vectors:
        await self._embedder.start()  # waits for it to load, the first time
        return await self._embedder.embed(texts)


def local_model(
    name: str, embedder: Embedder, progress: Progress, usable: Callable[[], None] = lambda: None
) -> GuidedModel:
    """`name` is "local" or "local:…". Nothing is downloaded or launched before `start()`."""
    return GuidedModel(LocalEngine(name, embedder, progress), progress, usable=usable)
