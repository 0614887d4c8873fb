"""A bot as a process, between the local workspace and a scripted model, and the means to time it."""

import asyncio
import json
import os
import re
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import psutil
from aiohttp import web
from aiohttp.typedefs import Handler
from faker import Faker
from redis import Redis

from bot.app.web import listening
from bot.evals.idle import eventually
from bot.fake_slack import Channel, Person, Workspace
from tests.support import redis_servers
from tests.support.model import ScriptedModel
from tests.support.office import SECRET, free_port
from tests.support.process import COMMAND, status_of
from tests.support.small_shop import large_shop, order_id
from tools.shops.builtin import BuiltinShop

COUNTERSIGN = (COMMAND, "serve")
BASELINE = (sys.executable, "-m", "benchmarks.speed.baseline")
DESKS = 200  # a person and a channel each, as Slack allows about one post a second in a channel

_ORDER = re.compile(r"#W\d{7}")
_WITH_NAME = (
    "{name} is asking about {order}, what is its status?",
    "can you check {order} for {name}? They have been waiting since Monday",
    "I have {name} on the phone, where do we stand with {order}?",
)
_WITHOUT = (
    "what is the status of {order}?",
    "can you check {order}? The customer has been waiting since Monday",
    "where do we stand with {order}",
)


@dataclass(frozen=True)
class Timing:
    acknowledged: float
    answered: float
    thread: str


class Rig:
    redis: Redis
    process: psutil.Process

    def __init__(self, orders: int) -> None:
        people = [Person(f"U0DESK{at}", f"Desk {at}") for at in range(DESKS)]
        self.slack = Workspace(people, [Channel(f"C0DESK{at}", f"desk-{at}") for at in range(DESKS)])
        self.slack.ack_seconds = 600  # a late acknowledgement is to be measured, not retried
        self.model_seconds = 0.0
        self.model_calls = 0
        self._orders, self._numbers = orders, count()
        self._names = Faker("en_US")
        self._names.seed_instance(1)
        self._awaited: dict[str, asyncio.Future[float]] = {}
        self._model = ScriptedModel()
        self.app = web.Application(middlewares=[self._watch])
        self.slack.attach(self.app)
        self.app.router.add_post("/model/chat/completions", self._complete)

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    def next_order(self) -> tuple[int, str]:
        number = next(self._numbers)
        return number, order_id(number * 7919 % self._orders)

    async def look_up(self, desk: int, thread: str | None = None) -> Timing:
        """Every other message names a person."""
        number, order = self.next_order()
        wording = (_WITH_NAME if number % 2 else _WITHOUT)[number % 3]
        text = "@Countersign " + wording.format(order=order, name=self._names.name())
        answered = self._awaited[order] = asyncio.get_running_loop().create_future()
        started = time.perf_counter()
        message = await self.slack.say(f"U0DESK{desk}", f"C0DESK{desk}", text, thread)
        acknowledged = time.perf_counter() - started
        return Timing(acknowledged, await asyncio.wait_for(answered, 120) - started, thread or message.ts)

    @web.middleware
    async def _watch(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        response = await handler(request)
        if "/chat." in request.path:
            for order in re.findall(r"Order (#W\d{7}) is pending", await request.text()):
                if answered := self._awaited.pop(order, None):
                    answered.set_result(time.perf_counter())
        return response

    async def _complete(self, request: web.Request) -> web.Response:
        """Answers as soon as it has the order, and asks for it otherwise."""
        body = await request.json()
        messages = body["messages"]
        self.model_calls += 1
        await asyncio.sleep(self.model_seconds)
        asked = next(each["content"] for each in reversed(messages) if each["role"] == "user")
        order = _ORDER.findall(asked)[-1]
        reply: dict[str, Any] = {"content": f"Order {order} is pending."}
        if messages[-1]["role"] != "tool":
            reply = self._model.calling(("get_order", {"order_id": order}))
        usage = {"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020}
        if body.get("stream") and reply["content"]:
            deltas = [{"delta": {"content": word}} for word in re.findall(r"\S+ ?", reply["content"])]
            events = [{"choices": [each]} for each in (*deltas, {"delta": {}, "finish_reason": "stop"})]
            lines = [*map(json.dumps, events), json.dumps({"choices": [], "usage": usage}), "[DONE]"]
            return web.Response(
                text="".join(f"data: {each}\n\n" for each in lines), content_type="text/event-stream"
            )
        choice = {"index": 0, "message": {"role": "assistant", **reply}, "finish_reason": "stop"}
        return web.json_response({"id": "1", "model": "scripted", "choices": [choice], "usage": usage})


@asynccontextmanager
async def open_rig(command: tuple[str, ...], folder: Path, orders: int = 1000) -> AsyncIterator[Rig]:
    shop = BuiltinShop(folder)
    shop.import_data(large_shop(orders))
    await shop.close()
    rig, port = Rig(orders), free_port()
    rig.slack.request_url = f"http://127.0.0.1:{port}/slack/events"
    with redis_servers.single(folder / "redis") as redis, (folder / "bot.log").open("wb") as log:
        rig.redis = redis.servers[0].client
        async with listening(rig.app, "127.0.0.1", 0) as own_port:
            settings = {
                "SLACK_BOT_TOKEN": rig.slack.bot_token,
                "SLACK_SIGNING_SECRET": rig.slack.signing_secret,
                "SLACK_API_URL": f"http://127.0.0.1:{own_port}/workspace/api/",
                "PORT": str(port),
                "REDIS_URL": redis.url,
                "COUNTERSIGN_SECRET": SECRET,
                "COUNTERSIGN_MODEL": "scripted",
                "COUNTERSIGN_STAFF": "everyone",
                "COUNTERSIGN_MODEL_URL": f"http://127.0.0.1:{own_port}/model",
                "COUNTERSIGN_DATA_DIR": str(folder),
                "PYTHONPATH": os.pathsep.join(sys.path),
            }
            # In the scratch folder, so that no .env is read.
            bot = await asyncio.create_subprocess_exec(
                *command, env=os.environ | settings, cwd=folder, stdout=log, stderr=log
            )

            async def ready() -> bool:
                assert bot.returncode is None, (folder / "bot.log").read_text()
                return bool(await status_of(f"http://127.0.0.1:{port}/readyz") == 200)

            try:
                await eventually(ready, 600)
                rig.process = psutil.Process(bot.pid)
                for desk in range(DESKS):
                    await rig.look_up(desk)
                yield rig
            finally:
                with suppress(ProcessLookupError):
                    bot.terminate()
                await bot.wait()
