import asyncio
from contextlib import asynccontextmanager

import pytest
from redis.exceptions import ConnectionError as RedisConnectionError

from bot.evals.idle import eventually
from bot.inbox import worker
from bot.inbox.jobs import Review
from bot.inbox.lanes import card_lane, command_lane
from bot.inbox.queue import Backlog, Inbox, Lease, LeaseLost, Postpone
from bot.inbox.running_job import RunningJob
from bot.inbox.ui_actions import ActionId, UiAction, lane_of
from bot.inbox.worker import Worker
from bot.runtime.tasks import alongside, cancel
from bot.storage.keys import shard_of


class Recorder:
    def __init__(self, act=None):
        self.done, self.given_up, self._act = [], [], act

    async def handle(self, work):
        if self._act:
            await self._act(work)
        self.done.append((work.lane, work.job.approval_id))

    async def give_up(self, work):
        self.given_up.append(work.job.approval_id)

    async def reaches(self, count):
        async def reached():
            return len(self.done) >= count

        await eventually(reached)


@pytest.fixture
def inbox(redis, keyring):
    return Inbox(redis, keyring, lease_seconds=2)


@asynccontextmanager
async def working(inbox, handler, count=1):
    workers = [Worker(inbox, handler) for _ in range(count)]
    tasks = [asyncio.create_task(each.run()) for each in workers]
    yield
    for each in workers:
        await each.drain(5)
    await cancel(tasks)


def put(inbox, lane, name, **more):
    return inbox.put(lane, Review(approval_id=name), once=name, **more)


async def test_three_workers_keep_each_lane_in_order_and_leave_nothing_behind(inbox, redis):
    handler = Recorder(lambda work: asyncio.sleep(int(work.job.approval_id) % 3 / 500))
    async with working(inbox, handler, count=3):
        for number in range(15):
            await asyncio.gather(*(put(inbox, f"lane{lane}", str(number)) for lane in range(10)))
        await handler.reaches(150)
    for lane in range(10):
        assert [int(name) for each, name in handler.done if each == f"lane{lane}"] == list(range(15))
    assert {name.split(b":")[2] async for name in redis.scan_iter("cs:{*")} == {b"seen", b"fence"}


async def test_a_repeat_is_dropped(inbox):
    assert [await put(inbox, "lane", "a"), await put(inbox, "lane", "a")] == [True, False]


async def test_a_job_is_sealed_in_redis(inbox, redis):
    await put(inbox, "lane", "plain words")
    (stream,) = [name async for name in redis.scan_iter("*:inbox:*")]
    assert b"plain words" not in repr(await redis.xrange(stream)).encode()


async def test_a_dead_workers_lane_is_taken_over_with_its_steps_and_the_old_lease_can_write_nothing(
    inbox, redis
):
    await put(inbox, "lane", "a")
    ((lease, entry),) = await inbox.claim(shard_of("lane"), 10)
    frozen = RunningJob(lease, entry)
    await frozen.record("posted", "123.4")
    found = []

    async def look(work):
        found.append((work.recorded("posted"), work.tries))

    async with working(inbox, handler := Recorder(look)):
        await handler.reaches(1)

    assert found == [("123.4", 2)]
    with pytest.raises(LeaseLost):
        await frozen.record("late", also=[("SET", "torn", 1)])
    with pytest.raises(LeaseLost):
        await lease.advance(finished=entry)
    assert not await redis.exists("torn")


async def test_a_slow_job_keeps_its_lease(inbox):
    started = []

    async def slowly(work):
        started.append(work.tries)
        await asyncio.sleep(3.5)

    async with working(inbox, handler := Recorder(slowly), count=2):
        await put(inbox, "lane", "a")
        await handler.reaches(1)
    assert started == [1]


async def test_a_job_that_keeps_failing_is_set_aside_and_the_next_one_runs(inbox):
    tries = []

    async def fail_on_poison(work):
        if work.job.approval_id == "poison":
            tries.append(work.tries)
            raise ValueError

    async with working(inbox, handler := Recorder(fail_on_poison)):
        await put(inbox, "lane", "poison")
        await put(inbox, "lane", "next")
        await handler.reaches(1)
    assert (tries, handler.given_up, handler.done) == ([1, 2, 3], ["poison"], [("lane", "next")])


async def test_waiting_is_not_failing_and_holds_the_order(inbox):
    waits = list(range(6))

    async def wait_a_while(_):
        if waits:
            waits.pop()
            raise Postpone(0.01)

    async with working(inbox, handler := Recorder(wait_a_while)):
        await put(inbox, "lane", "a")
        await put(inbox, "lane", "b")
        await handler.reaches(2)
    assert handler.done == [("lane", "a"), ("lane", "b")]


async def test_a_timer_comes_after_what_is_due_now(inbox):
    await put(inbox, "lane", "later", delay=0.3)
    await put(inbox, "lane", "now")
    async with working(inbox, handler := Recorder()):
        await handler.reaches(2)
    assert [name for _, name in handler.done] == ["now", "later"]


async def test_a_worker_that_cannot_renew_its_lease_stops_before_it_acts(inbox, monkeypatch):
    async def unreachable(_):
        raise RedisConnectionError

    async def first_try_hangs(work):
        tries.append(work.tries)
        if len(tries) == 1:
            await asyncio.Future()

    tries = []
    monkeypatch.setattr(Lease, "renew", unreachable)
    async with working(inbox, handler := Recorder(first_try_hangs)):
        await put(inbox, "lane", "a")
        await handler.reaches(1)
    assert (len(tries), handler.done) == (2, [("lane", "a")])


async def test_redis_being_away_is_not_held_against_a_job(inbox):
    outages = list(range(5))

    async def meet_an_outage(_):
        if outages:
            outages.pop()
            raise RedisConnectionError

    async with working(inbox, handler := Recorder(meet_an_outage)):
        await put(inbox, "lane", "a")
        await handler.reaches(1)
    assert handler.given_up == []


@pytest.mark.parametrize(
    "first",
    [
        card_lane("1"),
        command_lane("C1", "U1"),
        *(lane_of(UiAction(act=act, user="U1", entered={})) for act in (ActionId.LOOK, ActionId.RULES)),
    ],
)
async def test_a_click_goes_first_when_conversations_fill_the_worker(inbox, monkeypatch, first):
    monkeypatch.setattr(worker, "MAX_LANES", 2)
    model_answers, talking = asyncio.Event(), []

    async def talk(work):
        if work.lane != first:
            talking.append(work.lane)
            await model_answers.wait()

    async def full():
        return len(talking) == 2

    lanes = [name for number in range(999) if shard_of(name := f"C1:{number}") == 0][:5]
    for lane in lanes:
        await put(inbox, lane, "message")
    async with working(inbox, handler := Recorder(talk)):
        await eventually(full)
        await put(inbox, first, "click")
        await handler.reaches(1)
        assert (handler.done, len(talking)) == ([(first, "click")], 2)
        assert (await inbox.backlog()).waiting >= 5
        model_answers.set()
        await handler.reaches(6)
    assert await inbox.backlog() == Backlog()


async def test_what_a_stopping_worker_cannot_finish_is_handed_back_at_once_and_is_no_try(redis, keyring):
    inbox, started, tries = Inbox(redis, keyring, lease_seconds=3600), asyncio.Event(), []

    async def hang(_):
        started.set()
        await asyncio.Future()

    async def note(work):
        tries.append(work.tries)

    await put(inbox, "lane", "a")
    stopping = Worker(inbox, Recorder(hang))
    async with alongside(stopping.run()):
        await started.wait()
        await stopping.drain(0.01)
    async with working(inbox, handler := Recorder(note)):
        await handler.reaches(1)
    assert tries == [1]


async def test_a_twin_is_stored_itself_when_the_first_could_not_be(inbox, monkeypatch):
    run, outages = inbox.run, [RedisConnectionError]

    async def fail_once(*arguments):
        await asyncio.sleep(0)
        if outages:
            raise outages.pop()
        return await run(*arguments)

    monkeypatch.setattr(inbox, "run", fail_once)
    first, second = await asyncio.gather(*(put(inbox, "lane", "a") for _ in "12"), return_exceptions=True)
    assert (type(first), second) == (RedisConnectionError, True)
    assert await asyncio.gather(*(put(inbox, "lane", "b") for _ in "12")) == [True, False]
