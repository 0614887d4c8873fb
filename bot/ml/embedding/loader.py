"""Loads a model on first use, and never keeps a caller waiting for long."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Generic, TypeVar

from bot.ml.downloads import Progress
from bot.runtime.errors import SetupError
from bot.runtime.tasks import cancel, in_daemon_thread

Model = TypeVar("Model")

PATIENCE_SECONDS = 2.0
RETRY_SECONDS = 300.0


class EmbedderUnavailable(SetupError):
    """The model is still loading or could not be loaded. Callers do without it."""


class Loader(Generic[Model]):
    def __init__(
        self,
        prepare: Callable[[Progress], Path],
        load: Callable[[Path], Model],
        progress: Progress,
        *,
        name: str,
        without_it: str,
        after: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._prepare, self._load, self._progress = prepare, load, progress
        self._name, self._without_it, self._after = name, without_it, after
        self._model: Model | None = None
        self._loading: asyncio.Task[None] | None = None
        self._patience_ends = self._retry_at = 0.0
        self._failure = ""
        self._closed = threading.Event()

    async def start(self) -> None:
        """Wait until the model is ready, however long the download takes."""
        if self._model is None:
            await asyncio.wait([self._load_once()])
        self._ready()

    async def ready_soon(self) -> Model:
        if self._model is None:
            loading = self._load_once()
            # Counted from the start of loading, so that a long download does not slow every caller.
            await asyncio.wait([loading], timeout=max(0, self._patience_ends - time.monotonic()))
        return self._ready()

    async def close(self) -> None:
        self._closed.set()
        if self._loading:
            await cancel([self._loading])
        self._model = None

    def _ready(self) -> Model:
        self._check_open()
        if self._model is None:
            raise EmbedderUnavailable(self._failure or f"The {self._name} is still loading.")
        return self._model

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise EmbedderUnavailable(f"The {self._name} has been closed.")

    def _load_once(self) -> asyncio.Task[None]:
        self._check_open()
        if self._loading is None or (self._failure and time.monotonic() >= self._retry_at):
            self._failure, self._patience_ends = "", time.monotonic() + PATIENCE_SECONDS
            self._loading = asyncio.create_task(self._try_loading())
        return self._loading

    async def _try_loading(self) -> None:
        if self._after:
            await self._after()
        try:
            self._model = await in_daemon_thread(self._open)
        except SetupError as error:
            self._failure, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS
            self._progress(f"{self._without_it} {error}")

    def _open(self) -> Model:
        try:
            folder = self._prepare(self._report)
        except OSError as error:
            raise SetupError(f"Could not prepare the {self._name}: {error}.") from error
        try:
            return self._load(folder)
        except Exception as error:  # onnxruntime's errors have no common base
            raise SetupError(
                f"Could not load the {self._name} ({type(error).__name__}). Delete {folder} and run again."
            ) from error

    def _report(self, sentence: str) -> None:
        self._check_open()  # ends the download
        self._progress(sentence)
