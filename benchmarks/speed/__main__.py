"""Speed and memory, from signed event to posted answer, beside the baseline."""

import argparse
import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import uvloop

from benchmarks.speed.rig import BASELINE, COUNTERSIGN, Rig, Timing, open_rig

ROUNDS = 5
TURNS = 60

Turn = Callable[[], Awaitable[object]]


def show(measure: str, ours: float, other: float, unit: str, target: float | None) -> None:
    verdict = "" if target is None else f"{target:g}{', missed' if round(ours / other, 2) > target else ''}"
    print(
        f"| {measure} | {ours:.3g} {unit} | {other:.3g} {unit} | {ours / other:.2f} | {verdict} |", flush=True
    )


def percentile(timings: Sequence[Timing], share: int, of: str = "answered") -> float:
    return float(np.percentile([getattr(each, of) for each in timings], share))


async def cpu_milliseconds(rig: Rig, turns: Sequence[Turn]) -> float:
    """For a turn, with one at a time."""
    before = rig.cpu_seconds()
    for turn in turns:
        await turn()
    return (rig.cpu_seconds() - before) / len(turns) * 1000


async def in_turns(*rigs: Rig) -> list[float]:
    rounds = [[await cpu_milliseconds(rig, [rig.look_up] * TURNS) for rig in rigs] for _ in range(ROUNDS)]
    return list(np.median(rounds, axis=0))


async def at_once(rig: Rig, conversations: int) -> list[Timing]:
    rig.model.seconds = 1
    timings = await asyncio.gather(*(rig.look_up() for _ in range(conversations)))
    rig.model.seconds = 0
    await asyncio.sleep(0.5)
    return timings


async def beside_baseline(folder: Path) -> None:
    async with (
        open_rig(COUNTERSIGN, folder / "ours") as ours,
        open_rig(BASELINE, folder / "baseline") as other,
    ):
        crowd, others, alone, twenty = [], [], [], []
        for _ in range(3):
            crowd += await at_once(ours, 200)
            others += await at_once(other, 200)
        acknowledged = [percentile(each, 99, "acknowledged") for each in (crowd, others)]
        show("p99 acknowledgement, 200 at once, to the baseline", *acknowledged, "s", 1)
        look_up, theirs = await in_turns(ours, other)
        show("CPU for a look-up, to the baseline", look_up, theirs, "ms", 0.4)
        show("p95 at 200 at once, to the baseline", percentile(crowd, 95), percentile(others, 95), "s", 0.4)
        for _ in range(ROUNDS):
            twenty += await at_once(ours, 20)
            for _ in range(4):
                alone += await at_once(ours, 1)
        show("p95 at 20 at once, to one alone", percentile(twenty, 95), percentile(alone, 95), "s", 1.2)
        card = await cpu_milliseconds(ours, [ours.cancel] * TURNS)
        show("CPU for a card and its click, to a look-up", card, look_up, "ms", None)


async def with_size(folder: Path) -> None:
    async with open_rig(COUNTERSIGN, folder / "small") as small:
        async with open_rig(COUNTERSIGN, folder / "large", orders=100_000) as large:
            show("CPU among 100,000 orders, to 1,000", *await in_turns(large, small), "ms", 1.2)
        # As many threads as keep each within Slack's one post a second.
        threads = [partial(small.look_up, (await small.look_up()).asked) for _ in range(20)]
        costs = {turn: await cpu_milliseconds(small, threads) for turn in range(2, 203)}
        late, early = (float(np.mean([costs[turn + at] for at in range(-2, 3)])) for turn in (200, 20))
        show("CPU for turn 200 of a thread, to turn 20", late, early, "ms", 1.2)


async def over_time(folder: Path) -> None:
    async with open_rig(COUNTERSIGN, folder) as rig:
        stored, calls = rig.redis.info("memory")["used_memory"], len(rig.slack.calls)
        cpu, megabytes = rig.cpu_seconds(), []
        for _ in range(5):
            for _ in range(50):
                await asyncio.gather(*(rig.look_up() for _ in range(20)))
            megabytes.append(rig.megabytes())
        show("Memory after 5,000 turns, to 1,000", megabytes[-1], megabytes[0], "MB", None)
        print(
            f"\nUnder load a turn takes {(rig.cpu_seconds() - cpu) / 5:.1f} ms of CPU, "
            f"{(rig.redis.info('memory')['used_memory'] - stored) / 5e6:.1f} kB in Redis and "
            f"{(len(rig.slack.calls) - calls) / 5e3:.1f} calls to Slack."
        )


PARTS = {"baseline": beside_baseline, "size": with_size, "memory": over_time}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, default="baseline")
    part = PARTS[parser.parse_args().only]
    print("| Measure | Countersign | Compared with | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        uvloop.run(part(Path(scratch)))
