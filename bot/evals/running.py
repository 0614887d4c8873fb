"""A run: one bot and one model, through every scenario or task."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from bot.evals.candidate import Candidate
from bot.evals.results import Attempt, Run
from bot.evals.stage import Scene, Stage, open_stage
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
) -> None:
    """Adds to `run` as it goes, so that one that is cut short keeps what it has."""
    rounds = [*cases] * repeat

    async def play_all(stage: Stage) -> None:
        for number, case in enumerate(rounds, 1):
            attempt = await play(stage, case)
            run.attempts.append(attempt)
            report(f"{number}/{len(rounds)} {'pass' if attempt.passed else 'FAIL'} {attempt.scenario}")

    async with open_stage(model, scene, report) as stage:
        # In a task of its own, as it polls Redis, whose client can swallow the one cancellation of a Ctrl-C.
        playing = asyncio.create_task(play_all(stage))
        try:
            await asyncio.shield(playing)
        finally:
            await cancel([playing])
    run.finished = True
