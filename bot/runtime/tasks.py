"""Background work that ends when it is told to."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Collection, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import Any, TypeVar

T = TypeVar("T")


async def in_daemon_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, which would make Ctrl-C wait for a download to finish."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


async def cancel(tasks: Collection[asyncio.Task[Any]]) -> None:
    """Cancel, and again until they end: on Python 3.11, redis-py's time-outs can swallow a cancellation."""
    while running := [task for task in tasks if not task.done()]:
        for task in running:
            task.cancel()
        await asyncio.wait(running, timeout=1)


async def until_cancelled() -> None:
    """Ends at once if the task was cancelled earlier, and a call to Redis swallowed that."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
    await asyncio.Future()


@asynccontextmanager
async def alongside(*jobs: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Run jobs for the length of a block. One that fails ends the block, rather than leave the bot deaf."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
            try:
                yield
            finally:
                await cancel(tasks)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
