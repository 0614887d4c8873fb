"""A bot as a process, between the local workspace and a scripted model, and the means to time it."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil
from aiohttp import web
from aiohttp.typedefs import Handler
from faker import Faker
from redis import Redis

from benchmarks.speed.model import ANSWERED, StreamingModel
from bot.app.web import listening
from bot.evals.idle import eventually
from bot.fake_slack import Channel, Person, Workspace
from bot.fake_slack.message import Message
from bot.slack.views.buttons import Button
from tests.support import redis_servers
from tests.support.office import SECRET, free_port
from tests.support.process import COMMAND, status_of
from tests.support.small_shop import large_shop, order_id
from tools.shops.builtin import BuiltinShop

COUNTERSIGN = (COMMAND, "serve")
BASELINE = (sys.executable, "-m", "benchmarks.speed.baseline")
SHIPPED_REDIS = Path(__file__).parents[2] / "infra" / "redis.conf"

_COLLEAGUES = [Person(f"U0OLD{at}", f"Colleague {at}") for at in range(5)]
_WITH_NAME = (
    "{name} is asking about {order}, what is its status?",
    "can you check {order} for {name}? They have been waiting since Monday",
    "I have {name} on the phone, where do we stand with {order}?",
)
_WITHOUT = (
    "what is the status of {order}?",
    "can you check {order}? The customer has been waiting since Monday",
    "where do we stand with {order}?",
)


@dataclass(frozen=True)
class Timing:
    acknowledged: float
    answered: float
    asked: Message


def _questions() -> Iterator[str]:
    """A quarter name someone unusual, and a quarter someone in lower case. `{order}` is left open."""
    usual, unusual = Faker("en_US"), Faker(["zu_ZA", "yo_NG", "et_EE", "lv_LV", "id_ID"])
    usual.seed_instance(1)
    unusual.seed_instance(1)
    for number in count():
        names = {1: unusual, 3: usual}.get(number % 4)
        if names is None:
            yield _WITHOUT[number % 3]
        else:
            name = f"{names.first_name()} {names.last_name()}"
            yield _WITH_NAME[number % 3].replace("{name}", name.lower() if names is usual else name)


class Rig:
    redis: Redis
    process: psutil.Process

    def __init__(self, orders: int) -> None:
        self.slack = Workspace(_COLLEAGUES, [])
        self.slack.ack_seconds = 600  # a late acknowledgement is to be measured, not retried
        self.slack.directory.members = self._members
        self.model = StreamingModel()
        self._orders, self._numbers, self._questions = orders, count(), _questions()
        self._awaited: dict[str, asyncio.Future[float]] = {}
        self.app = web.Application(middlewares=[self._watch])
        self.slack.attach(self.app)
        self.app.router.add_post("/model/chat/completions", self.model.complete)

    def cpu_seconds(self) -> float:
        """Of the bot's processes and its Redis together."""
        used = self.redis.info("cpu")
        return sum(sum(each.cpu_times()[:2]) for each in self._processes()) + float(
            used["used_cpu_sys"] + used["used_cpu_user"]
        )

    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in self._processes()) / 1e6

    def next_order(self) -> str:
        return order_id(next(self._numbers) * 7919 % self._orders)

    def newcomer(self) -> tuple[str, str]:
        """A person and a channel that the bot has not met."""
        people, channels = self.slack.directory.people, self.slack.directory.channels
        person = Person(f"U0NEW{len(channels)}", f"Desk {len(channels)}")
        channel = Channel(f"C{person.id[1:]}", f"desk-{len(channels)}")
        people[person.id], channels[channel.id] = person, channel
        return person.id, channel.id

    async def look_up(self, after: Message | None = None) -> Timing:
        """By a newcomer, or in the thread of `after`."""
        return await self._ask(next(self._questions), after)

    async def cancel(self) -> None:
        """A turn with a card, and the click on it."""
        asked = (await self._ask("can you cancel {order}? It is no longer needed")).asked
        [card] = [
            each for each in self.slack.messages(asked.channel, asked.ts) if Button.APPROVE in each.buttons
        ]
        await self.slack.click(asked.user, card, Button.APPROVE)
        await self.slack.until(lambda: "Done" in card.all_text)

    async def _ask(self, wording: str, after: Message | None = None) -> Timing:
        order = self.next_order()
        user, channel = (after.user, after.channel) if after else self.newcomer()
        answered = self._awaited[order] = asyncio.get_running_loop().create_future()
        started = time.perf_counter()
        text = f"@Countersign {wording.format(order=order)}"
        message = await self.slack.say(user, channel, text, after.ts if after else None)
        acknowledged = time.perf_counter() - started
        return Timing(acknowledged, await asyncio.wait_for(answered, 120) - started, after or message)

    def _processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def _members(self, channel: Channel) -> list[str]:
        """The local workspace would put everyone in every channel."""
        return [f"U{channel.id[1:]}", self.slack.bot_user_id, *(each.id for each in _COLLEAGUES)]

    @web.middleware
    async def _watch(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        response = await handler(request)
        if "/chat." in request.path:
            for found in ANSWERED.finditer(await request.text()):
                if answered := self._awaited.pop(found[1] or found[2], None):
                    answered.set_result(time.perf_counter())
        return response


def _shipped_redis_settings() -> str:
    return "".join(each for each in SHIPPED_REDIS.read_text().splitlines(True) if not each.startswith("dir "))


@asynccontextmanager
async def open_rig(command: tuple[str, ...], folder: Path, orders: int = 1000) -> AsyncIterator[Rig]:
    shop = BuiltinShop(folder)
    shop.import_data(large_shop(orders))
    await shop.close()
    rig, port = Rig(orders), free_port()
    rig.slack.request_url = f"http://127.0.0.1:{port}/slack/events"
    with (
        redis_servers.single(folder / "redis", config=_shipped_redis_settings()) as redis,
        (folder / "bot.log").open("wb") as log,
    ):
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
                "TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": "",  # or stock Presidio would fetch a list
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
                for _ in range(40):
                    await rig.look_up()
                yield rig
            finally:
                with suppress(ProcessLookupError):
                    bot.terminate()
                await bot.wait()
