"""A run: one model through every scenario or task, with a bot for each job."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from typing import TypeVar

from bot.evals.candidate import Candidate
from bot.evals.results import Attempt, Run
from bot.evals.stage import Scene, Stage, open_stages
from bot.ml.downloads import Progress
from bot.runtime.tasks import cancel

T = TypeVar("T")


async def fill_run(
    run: Run,
    model: Candidate,
    scene: Scene,
    cases: Sequence[T],
    play: Callable[[Stage, T], Awaitable[Attempt]],
    repeat: int,
    report: Progress,
    jobs: int = 1,
) -> None:
    """Adds to `run` as it goes, so that one that is cut short keeps what it has."""
    rounds = [*cases] * repeat
    waiting, starting = deque(rounds), asyncio.Lock()

    async def play_all(stage: Stage) -> None:
        while waiting:
            attempt = await play(stage, waiting.popleft())
            run.attempts.append(attempt)
            verdict = "pass" if attempt.passed else "FAIL"
            report(f"{len(run.attempts)}/{len(rounds)} {verdict} {attempt.scenario}")

    async def job() -> None:
        async with AsyncExitStack() as stack:
            async with starting:  # in turn, or they would all start too slowly for their time limits
                if not waiting:
                    return
                stage = await stack.enter_async_context(open_one())
            # In a task of its own, as Redis's client can swallow the one cancellation of a Ctrl-C.
            playing = asyncio.create_task(play_all(stage))
            try:
                await asyncio.shield(playing)
            finally:
                await cancel([playing])

    async with open_stages(model, scene, report) as open_one:
        tasks = [asyncio.create_task(job()) for _ in range(jobs)]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
            for task in filter(asyncio.Task.done, tasks):
                task.result()
        finally:
            for task in tasks:
                task.cancel()  # once, so that each bot shuts down in order
            await asyncio.gather(*tasks, return_exceptions=True)
    run.finished = True
