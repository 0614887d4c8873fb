"""Single faults, with an ingress and its workers as processes of their own."""

import asyncio
import signal

import pytest

from bot.evals.idle import eventually
from bot.inbox.queue import Inbox
from bot.privacy.keyring import open_keyring
from bot.storage.clients import open_client
from tests.faults.checker import replies_of
from tests.faults.run import open_stage
from tests.faults.worker import POISON
from tests.support.office import SECRET
from tests.support.redis_servers import SERVICE


async def soon(check, seconds=60):
    async def checked():
        return check()

    await eventually(checked, seconds)


@pytest.mark.long
async def test_sigterm_drains_and_a_killed_workers_conversation_resumes(single, tmp_path):
    async with open_stage(tmp_path, single, ["ingress", "worker"]) as stage:
        (_, worker), world, case = stage.fleet, stage.world, stage.case(0)
        world.model_seconds = (3, 3)
        await case.say(1)
        await soon(lambda: world.thinking)
        worker.signal(signal.SIGTERM)
        assert await worker.process.wait() == 0
        assert replies_of(case) == [[1]]

        await case.say(2)
        await soon(lambda: world.thinking)
        worker.signal(signal.SIGKILL)
        # Redis's own record of when another worker may take over, in place of a stopwatch.
        (ready,) = [name async for name in stage.redis.scan_iter("*:ready")]
        ((_, free_at),) = await stage.redis.zrange(ready, 0, -1, withscores=True)
        assert free_at / 1000 - (await stage.redis.time())[0] <= 11
        assert await stage.violations([case]) == []
        assert [each for each in replies_of(case) if each] == [
            [1],
            [2],
        ]  # it may also say that it is starting


@pytest.mark.faults
async def test_nothing_is_acknowledged_while_redis_is_down_and_staff_hear_of_a_backlog(single, tmp_path):
    async with open_stage(tmp_path, single, ["ingress"], COUNTERSIGN_BUSY_BACKLOG="1") as stage:
        stage.world.slack.retry_delays = ()
        case, (server,) = stage.case(0), single.servers
        server.kill()
        await case.say(1)
        assert not await stage.fleet[0].is_ready()
        server.start()
        await eventually(stage.fleet[0].is_ready)
        await case.say(2)
        await case.say(3)
        assert (case.in_doubt, case.acknowledged) == ([1], [2, 3])
        assert (await Inbox(stage.redis, await open_keyring(stage.redis, SECRET)).backlog()).waiting == 2

        async def told():
            await (late := stage.case(1)).say(1)
            await asyncio.sleep(0.3)
            return [each for each in stage.world.slack.messages(late.channel) if each.visible_to == late.user]

        assert "busy" in (await eventually(told))[0].all_text


@pytest.mark.long
async def test_a_message_that_kills_its_worker_is_set_aside_and_takes_no_other_with_it(single, tmp_path):
    async with open_stage(tmp_path, single, ["ingress", "worker"]) as stage:
        stage.world.model_seconds = (1, 1)
        bystander, poisoned = stage.case(0), stage.case(1)
        await bystander.say(1)
        await poisoned.say(1, f", {POISON}")
        await soon(lambda: any(replies_of(poisoned)), 200)
        await poisoned.say(2)
        assert await stage.violations([bystander, poisoned]) == []
        assert stage.fleet[1].starts == 1 + 3
        assert any("set this aside" in each.all_text for each in poisoned.from_bot)
        assert (replies_of(poisoned)[-1], replies_of(bystander)[-1]) == ([2], [1])


@pytest.mark.faults
async def test_a_planned_failover_is_followed_while_the_old_master_still_takes_writes(replicated):
    old = replicated.master
    old.client.execute_command("ACL SETUSER default -replicaof -slaveof")  # so that it is never demoted
    async with open_client(replicated.url) as redis:
        await redis.ping()
        replicated.sentinels[0].client.execute_command("SENTINEL FAILOVER", SERVICE)

        async def moved():
            return (await redis.info("server"))["tcp_port"] != old.port

        await eventually(moved)
    assert old.client.role()[0] == b"master"
