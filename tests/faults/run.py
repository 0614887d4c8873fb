"""A fault run: traffic and mishaps side by side, then calm, then the checker."""

import asyncio
import json
import random
import signal
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bot.approvals.audit import AuditTrail
from bot.evals.idle import eventually, until_idle
from bot.memory.store import MemoryStore
from bot.privacy.keyring import open_keyring
from bot.storage.clients import open_client
from tests.faults.checker import is_done, money_moved, replies_of, shortfalls, violations
from tests.faults.fleet import running_fleet
from tests.faults.traffic import case_for
from tests.faults.world import open_world
from tests.support.office import SECRET
from tests.support.process import countersign

MISHAPS = ("kill", "freeze", "restart Redis", "kill", "fail over", "drop Socket Mode", "terminate")
PATIENCE_SECONDS = 150
MOST_WAIT = 20  # seconds' worth of new cases that may be unfinished at once


@dataclass
class Stage:
    world: object
    fleet: list
    topology: object
    redis: object

    def case(self, number, seed=0):
        return case_for(self.world, number, seed)

    async def report(self):
        await until_idle(self.redis, PATIENCE_SECONDS)
        since = str(datetime.now(UTC).date() - timedelta(days=1))
        code, out, err = await countersign(
            "report", "--json", "--since", since, REDIS_URL=self.topology.url, COUNTERSIGN_SECRET=SECRET
        )
        assert code == 0, err
        return json.loads(out)

    async def violations(self, cases, report=None):
        report = report or await self.report()
        keyring = await open_keyring(self.redis, SECRET)
        await AuditTrail(self.redis, keyring).verify()
        return await violations(self.world, cases, MemoryStore(self.redis, keyring), report)

    async def suffer(self, mishap, dice):
        async def ready():
            found = [each for each in self.fleet if await each.is_ready()]
            return found if len(found) >= len(self.fleet) - 1 else []

        victim = dice.choice(await eventually(ready, PATIENCE_SECONDS))
        match mishap:
            case "kill":
                victim.signal(signal.SIGKILL)
            case "terminate":
                victim.signal(signal.SIGTERM)
            case "freeze":
                await victim.freeze()
            case "restart Redis":
                await asyncio.to_thread(self.topology.restart_master)
            case "fail over":
                await asyncio.to_thread(self.topology.fail_over)
            case "drop Socket Mode":
                await self.world.drop_socket_mode()


@asynccontextmanager
async def open_stage(folder, topology, roles, *, seed=0, cases=20, **environment):
    async with open_world(seed, folder, cases) as world, open_client(topology.url) as redis:
        environment = world.environment() | {"REDIS_URL": topology.url} | environment
        async with running_fleet(roles, environment, folder) as fleet:
            yield Stage(world, fleet, topology, redis)


async def fault_run(stage, seed, *, rounds, cases_a_second, least_cases, most_pause=4):
    """Each round has every mishap, in a seeded order. Returns the violations, and the run's figures.

    On a slow machine the mishaps go on past the last round, until enough cases have started.
    """
    dice, cases, playing, suffered = random.Random(seed), [], [], Counter()

    async def mishaps():
        while True:
            for mishap in dice.sample(MISHAPS, len(MISHAPS)):
                if suffered.total() >= rounds * len(MISHAPS) and len(cases) >= least_cases:
                    return
                await asyncio.sleep(dice.uniform(1, most_pause))
                await stage.suffer(mishap, dice)
                suffered[mishap] += 1

    stage.world.fault_rate, started = 0.02, time.monotonic()
    async with asyncio.TaskGroup() as group:
        storm = group.create_task(mishaps())
        while not storm.done() and len(cases) < stage.world.cases:
            # Staff who wait for answers start fewer cases, so a slow machine is not buried.
            if len(playing := [each for each in playing if not each.done()]) < MOST_WAIT * cases_a_second:
                cases.append(case := stage.case(len(cases), seed))
                playing.append(group.create_task(case.play(PATIENCE_SECONDS)))
            await asyncio.sleep(1 / cases_a_second)
        await storm
        stage.world.fault_rate, calm = 0, time.monotonic()
    found = [*await stage.violations(cases), *shortfalls(cases)]
    figures = {
        "acknowledged messages": sum(len(each.acknowledged) for each in cases),
        "not acknowledged": sum(len(each.in_doubt) for each in cases),
        "failure messages": sum(isinstance(reply, str) for each in cases for reply in replies_of(each)),
        "clicks": sum(each.clicks for each in cases),
        "approved actions": sum(each.approved for each in cases),
        "done": dict(Counter(each.kind for each in cases if each.approved and is_done(each))),
        "tickets": len(stage.world.helpdesk.tickets),
        **{kind: str(amount) for kind, amount in money_moved(stage.world.shop.export_data()).items()},
        "seconds of mishaps": round(calm - started),
        "seconds to settle": round(time.monotonic() - calm),
        "failed calls": stage.world.injected.total(),
        **suffered,
    }
    return found, figures
