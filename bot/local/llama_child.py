"""The process that holds the local model: it downloads, converts and loads it, then answers requests.

Both directions are JSON lines. Out: `{"progress"}` until `{"ready"}` or `{"error"}`, then `{"id", "result"}`
or `{"id", "error"}` for each `{"id", "arguments"}` that comes in. `{"cancel": id}` cuts that
request short. It ends when its input closes.
"""

import ctypes
import json
import math
import os
import queue
import secrets
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bot.local.llama_weights import gguf_file
from bot.runtime.errors import SetupError

_CONTEXT_TOKENS = 2048
_BATCH_TOKENS = 32  # a cancellation is noticed between batches
_MOST_THREADS = 8
_PR_SET_PDEATHSIG = 1


class Llama:
    def __init__(self, weights: Path, context_tokens: int = _CONTEXT_TOKENS) -> None:
        self.is_cancelled: Callable[[], bool] = lambda: False
        try:
            import xllamacpp  # type: ignore[import-untyped]
        except ImportError as error:
            raise SetupError(
                f"llama.cpp cannot be loaded: {error}. On Debian or Ubuntu, install libgomp1."
            ) from error

        params = xllamacpp.CommonParams()
        params.model.path = str(weights)
        params.n_ctx = context_tokens
        params.n_batch = params.n_ubatch = _BATCH_TOKENS
        params.n_parallel = 1
        params.cache_ram_mib = 0
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = min(_usable_cores(), _MOST_THREADS)
        params.warmup = False
        params.verbosity = 1  # errors only
        params.offline = True
        # It opens a port even when called in process. Nobody is told the key.
        params.hostnames = ["127.0.0.1"]
        params.api_keys = [secrets.token_urlsafe(32)]
        params.ui = False
        params.endpoint_slots = False
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError as error:
            raise SetupError(
                f"llama.cpp could not load {weights}. If the file is damaged, delete it and run again."
            ) from error

    def choose(self, chat: Sequence[dict[str, str]], options: Sequence[str]) -> tuple[str, int, int]:
        grammar = "root ::= " + " | ".join(json.dumps(option) for option in options)
        return self.complete(chat, grammar=grammar, max_tokens=max(map(len, options)) + 1)

    def complete(self, chat: Sequence[dict[str, str]], **settings: object) -> tuple[str, int, int]:
        """The assistant's next message, and the tokens in and out."""
        chunks: list[dict[str, Any]] = []

        def should_stop(chunk: dict[str, Any]) -> bool:
            chunks.append(chunk)
            return self.is_cancelled()

        request = {
            "messages": chat,
            "temperature": 0,
            "cache_prompt": True,
            "chat_template_kwargs": {"enable_thinking": False},
            "stream": True,
            "stream_options": {"include_usage": True},
            "return_progress": True,
        }
        self._server.handle_chat_completions(request | settings, should_stop)
        text = "".join(c["delta"].get("content") or "" for chunk in chunks for c in chunk["choices"])
        usage = chunks[-1].get("usage", {})
        return text, usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)


def _usable_cores() -> int:
    """More threads than cores make llama.cpp many times slower, and a container's quota hides from it."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


class _Requests:
    """Read on a thread of their own, so that a cancellation arrives while the model works."""

    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._current = self._cancelled_up_to = -1
        threading.Thread(target=self._read, daemon=True).start()

    def next(self) -> dict[str, Any]:
        while (request := self._waiting.get())["id"] <= self._cancelled_up_to:
            pass
        self._current = request["id"]
        return request

    def is_cancelled(self) -> bool:
        return self._current <= self._cancelled_up_to

    def _read(self) -> None:
        for request in map(json.loads, sys.stdin):
            if "cancel" in request:
                self._cancelled_up_to = request["cancel"]
            else:
                self._waiting.put(request)
        os._exit(0)


def serve(name: str) -> None:
    if sys.platform == "linux":  # loading holds the GIL for seconds, during which closed input goes unnoticed
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # Libraries print to standard output, so the parent's channel moves out of their way.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send(**fields: object) -> None:
        print(json.dumps(fields), file=channel, flush=True)

    requests = _Requests()
    if not find_spec("xllamacpp"):  # before gigabytes are downloaded for it
        return send(error="llama.cpp is not installed. Build the server's image with --build-arg LOCAL=true.")
    try:
        weights = gguf_file(name, lambda sentence: send(progress=sentence))
        send(progress="Loading the language model")
        llama = Llama(weights)
    except SetupError as error:
        return send(error=str(error))
    except OSError as error:
        return send(error=f"The local model could not be prepared: {error}. Put that right and run again.")
    llama.is_cancelled = requests.is_cancelled
    send(ready=True)
    while True:
        request = requests.next()
        try:
            send(id=request["id"], result=llama.choose(*request["arguments"]))
        except Exception as error:
            send(id=request["id"], error=type(error).__name__)


if __name__ == "__main__":
    serve(sys.argv[1])
    os._exit(1)  # a normal exit would wait for the thread that reads our input
