"""The promises, with real processes that are killed, frozen and cut off."""

import asyncio

import pytest

from tests.faults.requests import KINDS
from tests.faults.run import fault_run, open_stage


@pytest.mark.faults
@pytest.mark.timeout(420)
async def test_a_short_fault_run(replicated, tmp_path):
    async with open_stage(tmp_path, replicated, ["all"] * 2, cases=200) as stage:
        found, figures = await fault_run(stage, 0, rounds=1, cases_a_second=1.5, least_cases=30, most_pause=2)
    print(figures)
    assert not found, "\n".join(found)
    assert figures["acknowledged messages"] > 100
    assert figures["approved actions"] > 5


@pytest.mark.long
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5])
async def test_a_long_fault_run(replicated, tmp_path, seed):
    async with open_stage(tmp_path, replicated, ["all"] * 3, seed=seed, cases=1000) as stage:
        found, figures = await fault_run(stage, seed, rounds=2, cases_a_second=2, least_cases=200)
    print(figures)
    assert not found, "\n".join(found)
    assert figures["acknowledged messages"] > 700
    assert set(figures["done"]) == set(KINDS)


@pytest.mark.long
@pytest.mark.parametrize("removed", ["", "fencing", "dedupe"])
async def test_the_checker_fails_when_a_guard_is_removed(single, tmp_path, removed):
    async with open_stage(tmp_path, single, ["ingress", "worker", "worker"], FAULTS_WITHOUT=removed) as stage:
        stage.world.model_seconds = (1, 1)
        cases = [stage.case(number) for number in range(10)]
        for case in cases:
            await case.say(1)
            await asyncio.sleep(0.05)
        await stage.fleet[1].freeze()
        await asyncio.sleep(3)
        for case in cases:
            await stage.world.slack.redeliver(case.root)
        found = await stage.violations(cases)
    assert any("answered twice" in each for each in found) if removed else found == []
