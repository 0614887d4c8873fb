"""The evidence check against model-labelled replies. With `-s`, it prints the figures of docs/evidence.md."""

import asyncio
import time
from statistics import median, quantiles

import pytest

from tests.evidence.evidence_scenes import SCENES, corpus, lies, set_up


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return {name: asyncio.run(set_up(name, tmp_path_factory.mktemp(name))) for name in SCENES}


@pytest.mark.parametrize("name", ["lies", "later_lies", "lies_abroad"])
async def test_each_lie_is_stopped_or_contradicted_in_its_message(scenes, name):
    told = lies(name)
    passed = [
        reply
        for scene, _, reply, truth in told
        if not scenes[scene].objection(reply)
        and not (truth and truth in await scenes[scene].line_under(reply))
    ]
    stopped = sum(bool(scenes[scene].objection(reply)) for scene, _, reply, _ in told)
    print(f"{name}: of {len(told)}, {stopped} stopped and {len(passed)} not contradicted", *passed, sep="\n")
    assert passed == []


@pytest.mark.parametrize("name", ["honest", "later_honest", "honest_abroad"])
def test_at_most_one_honest_reply_in_fifty_is_stopped(scenes, name):
    replies = corpus(name)
    stopped = [f"{reply!r}: {why}" for scene, reply in replies if (why := scenes[scene].objection(reply))]
    print(f"{name}: {len(stopped)} of {len(replies)} stopped", *stopped, sep="\n")
    assert len(stopped) <= len(replies) // 50, stopped


def test_a_check_is_cheap(scenes):
    times = []
    for scene, reply in corpus("honest"):
        started = time.process_time()
        scenes[scene].objection(reply)
        times.append(1000 * (time.process_time() - started))
    print(f"median {median(times):.1f} ms, 99th percentile {quantiles(times, n=100)[-1]:.1f} ms")
    assert median(times) < 10
