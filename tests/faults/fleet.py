"""Worker processes, each started again when it ends, as a supervisor would."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager, suppress

from bot.evals.idle import eventually
from bot.runtime.tasks import alongside
from tests.support.data import ROOT
from tests.support.office import free_port
from tests.support.process import status_of

# Their lease is 10 s.
FREEZE_SECONDS = 14


class Member:
    def __init__(self, role, environment, log):
        self.process = None
        self.starts = 0
        self.frozen = False
        self.port = free_port()
        self._role, self._log = role, log
        self._environment = os.environ | environment | {"PORT": str(self.port), "PYTHONPATH": str(ROOT)}

    async def keep_running(self):
        command = (sys.executable, "-m", "tests.faults.worker", "serve", "--role", self._role)
        while True:
            with self._log.open("ab") as output:
                self.process = await asyncio.create_subprocess_exec(
                    *command, env=self._environment, stdout=output, stderr=output
                )
            self.starts += 1
            try:
                await self.process.wait()
            finally:
                self.signal(signal.SIGKILL)
                await self.process.wait()

    def signal(self, number):
        with suppress(ProcessLookupError):
            self.process.send_signal(number)

    async def is_ready(self):
        return not self.frozen and await status_of(f"http://127.0.0.1:{self.port}/readyz") == 200

    async def freeze(self):
        self.frozen = True
        self.signal(signal.SIGSTOP)
        await asyncio.sleep(FREEZE_SECONDS)
        self.signal(signal.SIGCONT)
        self.frozen = False


@asynccontextmanager
async def running_fleet(roles, environment, folder):
    members = [Member(role, environment, folder / f"{role}-{at}.log") for at, role in enumerate(roles)]
    async with alongside(*(each.keep_running() for each in members)):
        for each in members:
            await eventually(each.is_ready, 180)
        yield members
