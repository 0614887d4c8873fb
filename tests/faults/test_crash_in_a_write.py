"""The only worker is killed with a write of every kind on its way, and started again."""

import asyncio
import signal
import time

import pytest

from bot.approvals.execution import GRACE_SECONDS
from tests.faults.checker import is_done
from tests.faults.requests import KINDS
from tests.faults.run import PATIENCE_SECONDS, open_stage


@pytest.mark.parametrize(
    "first_write",
    [
        pytest.param("is lost", marks=pytest.mark.faults),
        pytest.param("has landed", marks=pytest.mark.long),
        pytest.param("lands late", marks=pytest.mark.long),
    ],
)
async def test_every_approved_change_is_done_without_the_wait(single, tmp_path, first_write):
    async with open_stage(tmp_path, single, ["all"], FAULTS_FULL_WAITS="1", FAULTS_UNKEYED="") as stage:
        world, (worker,) = stage.world, stage.fleet
        cases = [stage.case(number) for number, kind in enumerate(KINDS) if kind != "mail"]
        apply, cut_off, over, world.unkeyed = world.shop.apply, [], asyncio.Event(), frozenset()
        killed = asyncio.get_running_loop().create_future()

        async def apply_and_never_answer(action_id, change):
            if killed.done():
                return await apply(action_id, change)
            if first_write == "has landed":
                await apply(action_id, change)
            cut_off.append((action_id, change))
            if len(cut_off) == sum(len(each.orders) for each in cases):
                worker.signal(signal.SIGKILL)
                killed.set_result(time.monotonic())
            await over.wait()
            raise asyncio.CancelledError

        world.shop.apply = apply_and_never_answer
        try:
            await asyncio.gather(*(each.play(PATIENCE_SECONDS, most_memos=1) for each in cases))
        finally:
            over.set()
        seconds = max(each.ended_at for each in cases) - killed.result()
        print(f"{len(cut_off)} writes were cut off. The last card said done {seconds:.1f} s after the kill.")
        for action_id, change in cut_off if first_write == "lands late" else ():
            await apply(action_id, change)

        assert await stage.violations(cases) == []
        assert all(map(is_done, cases)) and worker.starts == 2
        assert seconds < GRACE_SECONDS
