"""A client for one server that sends waiting commands together: one round trip and one disk sync for all."""

import asyncio
from contextvars import Context
from typing import Any, NamedTuple

from redis import exceptions
from redis.asyncio import Redis
from redis.asyncio.connection import Connection

from bot.runtime.tasks import cancel

ANSWER_SECONDS = 5


class _Command(NamedTuple):
    words: tuple[Any, ...]
    options: dict[str, Any]
    answer: asyncio.Future[Any]


class BatchingRedis(Redis):
    """Not for commands that block. Pipelines and subscriptions take connections of their own, as ever."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._waiting: list[_Command] = []
        self._sending: asyncio.Task[None] | None = None
        self._line: Connection | None = None

    async def execute_command(self, *words: Any, **options: Any) -> Any:
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append(_Command(words, options, answer))
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send_all(), context=Context())
        return await answer

    async def aclose(self, close_connection_pool: bool | None = None) -> None:
        await cancel([self._sending] if self._sending else [])
        await super().aclose(close_connection_pool)

    async def _send_all(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            failure: Exception = exceptions.ConnectionError("The client was closed.")
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    await self._send(batch)
            except TimeoutError:
                failure = exceptions.TimeoutError("Redis did not answer in time")
            except Exception as error:
                failure = error
                if self._line is not None:  # answers may be left on it
                    await self._line.disconnect(nowait=True)
            finally:
                for command in batch:
                    _fail(command, failure)

    async def _send(self, batch: list[_Command]) -> None:
        if self._line is None:
            self._line = await self.connection_pool.get_connection()  # type: ignore[no-untyped-call]
            self._line.socket_timeout = None  # the batch has one limit, which is cheaper than one a command
        line = self._line
        if not await _is_usable(line):
            await self.connection_pool.ensure_connection(line)
        sent, packed = [], list[bytes]()
        for command in (each for each in batch if not each.answer.done()):
            try:
                packed += line.pack_command(*command.words)
                sent.append(command)
            except (exceptions.DataError, UnicodeError) as error:
                _fail(command, error)
        await line.send_packed_command(packed)
        for command in sent:
            try:
                result = await self.parse_response(line, command.words[0], **command.options)
            except exceptions.ResponseError as error:
                _fail(command, error)
            else:
                if not command.answer.done():
                    command.answer.set_result(result)


async def _is_usable(line: Connection) -> bool:
    try:
        return line.is_connected and not await line.can_read()
    except exceptions.ConnectionError:
        return False


def _fail(command: _Command, error: Exception) -> None:
    if not command.answer.done():
        command.answer.set_exception(error)
