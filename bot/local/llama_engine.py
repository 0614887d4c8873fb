"""llama.cpp in a child process, started again if it dies."""

import asyncio
import itertools
import json
import tempfile
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

import structlog

from bot.guided.engine import ChatMessage, Completion
from bot.ml.downloads import Progress
from bot.models.protocol import ModelUnavailable
from bot.runtime import child
from bot.runtime.errors import SetupError
from bot.runtime.fairness import FairLock
from tools.values.text import _

log = structlog.get_logger()

_LONGEST_LINE = 2**24
_HUNG_SECONDS = 240  # reading the whole prompt afresh on busy cores can take minutes
# By default OpenMP's threads spin while they wait, which starves each other on a busy machine.
_THREADING = {"GOMP_SPINCOUNT": "20000"}


class _Died(Exception):
    pass


class LlamaEngine:
    def __init__(self, command: Sequence[str], progress: Progress, name: str = "local") -> None:
        self.name = name
        self._command = command
        self._progress = progress
        self._process: Process | None = None
        self._ready = False
        self._closed = False
        self._one_at_a_time = FairLock()
        self._request_ids = itertools.count()

    async def start(self) -> None:
        self._closed = False
        async with self._one_at_a_time:
            await self._running()

    async def choose(self, chat: Sequence[ChatMessage], options: Sequence[str]) -> Completion:
        async with self._one_at_a_time:
            for _attempt in range(2):
                try:
                    process = await self._running()
                    async with asyncio.timeout(_HUNG_SECONDS):
                        answer = await self._exchange(process, [chat, options])
                except _Died:
                    await self._kill()
                    continue
                except TimeoutError:
                    await self._kill()
                    raise ModelUnavailable(_("The local model took too long to answer.")) from None
                except SetupError as error:
                    if not self._closed:
                        log.error("the local model could not be started again", reason=str(error))
                    raise ModelUnavailable(_("The local model is not running.")) from error
                if "error" in answer:
                    log.error("the local model failed", error=answer["error"])
                    raise ModelUnavailable(_("The local model could not handle that message."))
                return Completion(*answer["result"])
        raise ModelUnavailable(_("The local model keeps stopping; the machine may be short of memory."))

    async def close(self) -> None:
        self._closed = True
        await self._kill()

    async def _exchange(self, process: Process, arguments: object) -> dict[str, Any]:
        request_id = next(self._request_ids)
        _send(process, {"id": request_id, "arguments": arguments})
        try:
            while (answer := await _receive(process))["id"] != request_id:
                pass  # the answer to a request that was cancelled
        except asyncio.CancelledError:
            _send(process, {"cancel": request_id})
            raise
        return answer

    async def _running(self) -> Process:
        if self._process and self._ready and self._process.returncode is None:
            return self._process
        try:
            await self._kill()
            return await self._launch()
        except BaseException:
            await self._kill()
            raise

    async def _launch(self) -> Process:
        with tempfile.TemporaryFile() as complaints:
            self._check_open()
            self._process = process = await asyncio.create_subprocess_exec(
                *self._command,
                stdin=PIPE,
                stdout=PIPE,
                stderr=complaints,
                env=_THREADING | child.environment(),
                limit=_LONGEST_LINE,
                start_new_session=True,  # Ctrl-C is for the bot, which may have a turn to finish
            )
            self._check_open()
            try:
                while "progress" in (news := await _receive(process)):
                    self._progress(news["progress"])
            except _Died:
                status = await process.wait()
                self._check_open()
                complaints.seek(0)
                why = child.last_line(complaints.read().decode(errors="replace"))
                raise SetupError(
                    f"The local model stopped while starting, with status {status}: {why}. "
                    "It needs about 3 GB of free memory and, on x86, a processor with AVX2."
                ) from None
        if "error" in news:
            raise SetupError(news["error"])
        self._ready = True
        return process

    def _check_open(self) -> None:
        if self._closed:
            raise SetupError("The local model was shut down.")

    async def _kill(self) -> None:
        process, self._process, self._ready = self._process, None, False
        if process and process.stdin:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    process.kill()  # safe at any point: downloads resume and conversion is atomic
            process.stdin.close()
            await process.wait()


def _send(process: Process, message: dict[str, object]) -> None:
    assert process.stdin
    if not process.stdin.is_closing():  # uvloop would raise. The next read shows that the child is gone
        process.stdin.write(json.dumps(message).encode() + b"\n")


async def _receive(process: Process) -> dict[str, Any]:
    assert process.stdout
    line = await process.stdout.readline()
    if not line.endswith(b"\n"):
        raise _Died
    return cast(dict[str, Any], json.loads(line))
