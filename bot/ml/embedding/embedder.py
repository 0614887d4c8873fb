"""The models that search uses. Each is loaded on first use."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bot.ml.downloads import Progress
from bot.ml.embedding.assets import DIMENSIONS, NAME, is_prepared, prepared_model, prepared_reranker
from bot.ml.embedding.loader import Loader
from bot.ml.embedding.vectors import Reading, Vectors

if TYPE_CHECKING:
    from bot.ml.embedding.encoder import Encoder
    from bot.ml.embedding.reranker import Reranker


class Embedder:
    name = NAME

    def __init__(
        self, progress: Progress, download_after: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        """Downloads wait for `download_after`, so that a more urgent one has the line to itself."""
        after = None if is_prepared() else download_after
        self._encoder = Loader(
            prepared_model,
            _encoder,
            progress,
            name="embedding model",
            without_it="Searching by keywords only.",
            after=after,
        )
        self._reranker = Loader(
            prepared_reranker,
            _reranker,
            progress,
            name="reranker",
            without_it="Searching less sharply.",
            after=after,
        )

    @property
    def is_at_hand(self) -> bool:
        """`start` would not have to download anything."""
        return is_prepared()

    async def start(self) -> None:
        """Wait until it can embed, however long the download takes."""
        await self._encoder.start()

    async def start_reranker(self) -> None:
        await self._reranker.start()

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text. Only a text's first 128 tokens count."""
        if not texts:
            return np.empty((0, DIMENSIONS), np.float32)
        encoder = await self._encoder.ready_soon()
        return np.stack([await asyncio.to_thread(encoder.encode, text) for text in texts])

    async def embed_words(self, text: str) -> list[tuple[str, Vectors]]:
        """Each word, with a vector of length 1 for what it means in this text."""
        encoder = await self._encoder.ready_soon()
        return await asyncio.to_thread(encoder.encode_words, text)

    async def read(self, question: str, heading: str, text: str) -> Reading | None:
        """None unless both are English."""
        reranker = await self._reranker.ready_soon()
        return await asyncio.to_thread(reranker.read, question, heading, text)

    async def close(self) -> None:
        await self._encoder.close()
        await self._reranker.close()


def _encoder(folder: Path) -> "Encoder":
    from bot.ml.embedding.encoder import Encoder

    return Encoder(folder)


def _reranker(folder: Path) -> "Reranker":
    from bot.ml.embedding.reranker import Reranker

    return Reranker(folder)
