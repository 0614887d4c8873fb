"""The whole bot in the test's process, reached over Socket Mode, on a shop that can be made to fail."""

import asyncio
from contextlib import AsyncExitStack

from bot.app import run_bot
from bot.config.settings import load_settings
from bot.evals.idle import eventually


class Bots:
    def __init__(self, office, shop, detector, monkeypatch, policy_file):
        self.running = []
        self._office, self._shop, self._detector = office, shop, detector
        self._monkeypatch, self._policy_file = monkeypatch, policy_file
        self._stack = AsyncExitStack()

    @property
    def stores(self):
        return self.running[0].stores

    async def start(self, model=None, **environment):
        """One more worker."""
        for name, value in environment.items():
            self._monkeypatch.setenv(name, value)
        started, stop = asyncio.get_running_loop().create_future(), asyncio.Event()

        async def live():
            bot = run_bot(
                load_settings(),
                lambda _: None,
                shop=self._shop,
                model=model,
                detector=lambda _: self._detector,
            )
            async with bot as running:
                started.set_result(running)
                await stop.wait()

        task = asyncio.create_task(live())
        await asyncio.wait([task, started], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            await task
        self._stack.push_async_callback(asyncio.wait_for, task, 30)
        self._stack.callback(stop.set)
        self.running.append(bot := started.result())

        async def ready():
            return await bot.not_ready() is None

        await eventually(ready)

    async def stop(self):
        await self._stack.aclose()
        self.running.clear()

    async def restart(self, **environment):
        await self.stop()
        await self.start(**environment)

    def set_policy(self, toml):
        self._policy_file.write_text(toml)
