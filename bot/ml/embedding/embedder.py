"""Loads the model on first use, and never keeps a caller waiting for long."""

import asyncio
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bot.ml.downloads import Progress
from bot.ml.embedding.assets import DIMENSIONS, NAME, prepared_model
from bot.runtime.errors import SetupError
from bot.runtime.tasks import cancel, in_daemon_thread

if TYPE_CHECKING:
    from bot.ml.embedding.encoder import Encoder

Vectors: TypeAlias = NDArray[np.float32]

PATIENCE_SECONDS = 2.0
RETRY_SECONDS = 300.0
_CLOSED = "The embedding model has been closed."


class EmbedderUnavailable(SetupError):
    """The model is still loading or could not be loaded. Callers fall back to keywords."""


class Embedder:
    name = NAME

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._encoder: Encoder | None = None
        self._loading: asyncio.Task[None] | None = None
        self._patience_ends = self._retry_at = 0.0
        self._failure = ""
        self._closed = threading.Event()

    async def start(self) -> None:
        """Wait until the model is ready, however long the download takes."""
        if self._encoder is None:
            await asyncio.wait([self._load_once()])
        self._ready()

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text. Only a text's first 128 tokens count."""
        if not texts:
            return np.empty((0, DIMENSIONS), np.float32)
        encoder = await self._ready_soon()
        return np.stack([await asyncio.to_thread(encoder.encode, text) for text in texts])

    async def embed_words(self, text: str) -> list[tuple[str, Vectors]]:
        """Each word, with a vector of length 1 for what it means in this text."""
        encoder = await self._ready_soon()
        return await asyncio.to_thread(encoder.encode_words, text)

    async def close(self) -> None:
        self._closed.set()
        if self._loading:
            await cancel([self._loading])
        self._encoder = None

    async def _ready_soon(self) -> "Encoder":
        if self._encoder is None:
            loading = self._load_once()
            # Counted from the start of loading, so that a long download does not slow every caller.
            await asyncio.wait([loading], timeout=max(0, self._patience_ends - time.monotonic()))
        return self._ready()

    def _ready(self) -> "Encoder":
        if self._closed.is_set():
            raise EmbedderUnavailable(_CLOSED)
        if self._encoder is None:
            raise EmbedderUnavailable(self._failure or "The embedding model is still loading.")
        return self._encoder

    def _load_once(self) -> asyncio.Task[None]:
        if self._closed.is_set():
            raise EmbedderUnavailable(_CLOSED)
        if self._loading is None or (self._failure and time.monotonic() >= self._retry_at):
            self._failure, self._patience_ends = "", time.monotonic() + PATIENCE_SECONDS
            self._loading = asyncio.create_task(self._load())
        return self._loading

    async def _load(self) -> None:
        try:
            self._encoder = await in_daemon_thread(self._open)
        except SetupError as error:
            self._failure, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
            self._progress(f"Searching by keywords only. {error}")

    def _open(self) -> "Encoder":
        try:
            folder = prepared_model(self._report)
        except OSError as error:
            raise SetupError(f"Could not prepare the embedding model: {error}.") from error
        try:
            from bot.ml.embedding.encoder import Encoder

            return Encoder(folder)
        except Exception as error:  # onnxruntime's errors have no common base
            raise SetupError(
                f"Could not load the embedding model ({type(error).__name__}). Delete {folder} and run again."
            ) from error

    def _report(self, sentence: str) -> None:
        if self._closed.is_set():
            raise EmbedderUnavailable(_CLOSED)  # ends the download
        self._progress(sentence)
