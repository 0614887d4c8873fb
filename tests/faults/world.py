"""Slack, a model and a shop behind one HTTP server, which fails as seeded dice say."""

import asyncio
import json
import pickle
import random
import re
from collections import Counter
from contextlib import asynccontextmanager

from aiohttp import web

from bot.admin.manifest import manifest
from bot.app.web import listening
from bot.fake_slack import Channel, Person, Workspace
from tests.support.model import ScriptedModel, fault_in
from tests.support.office import GUEST, LEAD, SECRET
from tests.support.small_shop import large_shop
from tools import ShopRefused
from tools.shops.builtin import BuiltinShop

STAFF = [f"U0STAFF{number}" for number in range(20)]
CHANNELS = [f"C0DESK{number}" for number in range(20)]
FAULTS = ("hang", "429", "500", "cut before the work", "cut after the work")
# Past the shop's and the model's time limits in a run, and most of a lease.
HANG_SECONDS = 8


def memos_in(text):
    return [int(each) for each in re.findall(r"memo (\d+)", text)]


class World:
    def __init__(self, seed, shop):
        people = [Person(each, each[2:].title()) for each in (*STAFF, LEAD)]
        channels = [Channel(each, each[2:].lower()) for each in CHANNELS]
        self.slack = Workspace([*people, Person(GUEST, "Guest", guest=True)], channels)
        self.slack.install(manifest())
        self.slack.retry_delays = (0, 2, 15)
        self.shop = shop
        self.fault_rate = 0
        self.model_seconds = (0, 0.4)
        self.thinking = 0
        self.injected = Counter()
        self.writes = Counter()  # by order, each that reached the shop, even if the shop knew its action id
        self.torn_requests = []
        self._dice = random.Random(seed)
        self._calls = ScriptedModel()
        self.app = web.Application(middlewares=[self._failing])
        self.slack.attach(self.app)
        self.app.router.add_post("/model/chat/completions", self._complete)
        self.app.router.add_post("/shop/{method}", self._serve_shop)

    def environment(self):
        return {
            "SLACK_BOT_TOKEN": self.slack.bot_token,
            "SLACK_APP_TOKEN": self.slack.app_token,
            "SLACK_API_URL": f"{self.url}/workspace/api/",
            "COUNTERSIGN_SECRET": SECRET,
            "COUNTERSIGN_MODEL": "scripted",
            "COUNTERSIGN_MODEL_URL": f"{self.url}/model",
            "COUNTERSIGN_MODEL_TIMEOUT_SECONDS": "6",
            "COUNTERSIGN_STAFF": "everyone",
            "COUNTERSIGN_APPROVERS": LEAD,
            "FAULTS_SHOP_URL": f"{self.url}/shop",
        }

    async def drop_socket_mode(self):
        await self.slack._sockets.close()

    @web.middleware
    async def _failing(self, request, handler):
        # A bot that can't check its tokens or its shop refuses to start, and would only be started again.
        spared = request.path.endswith(("auth.test", "apps.connections.open", "/check"))
        rate = self.fault_rate * (5 if request.path.endswith("/apply") else 1)
        if spared or "/socket/" in request.path or self._dice.random() >= rate:
            return await handler(request)
        fault = self._dice.choice(FAULTS)
        self.injected[request.path.split("/")[1], fault] += 1
        await request.read()
        if fault in ("429", "500"):
            return web.json_response({"ok": False}, status=int(fault), headers={"Retry-After": "1"})
        if fault == "hang" and request.path.startswith("/shop"):
            await asyncio.sleep(HANG_SECONDS)  # the write lands late, perhaps after its worker has died
            return await handler(request)
        if fault == "cut before the work":
            response = web.Response()
        else:
            response = await handler(request)
        if fault == "hang":
            await asyncio.sleep(HANG_SECONDS)
        elif request.transport:
            request.transport.abort()
        return response

    async def _serve_shop(self, request):
        method, arguments = request.match_info["method"], pickle.loads(await request.read())
        if method == "apply":
            self.writes[arguments[1].order_id] += 1
        try:
            result = await getattr(self.shop, method)(*arguments)
        except ShopRefused as refusal:
            result = refusal
        return web.Response(body=pickle.dumps(result))

    async def _complete(self, request):
        """Names the memos that it has not answered yet, and cancels an order when asked to."""
        messages = (await request.json())["messages"]
        if fault := fault_in(messages):
            self.torn_requests.append(fault)
        self.thinking += 1
        await asyncio.sleep(self._dice.uniform(*self.model_seconds))
        self.thinking -= 1
        said = [
            index for index, each in enumerate(messages) if each["role"] == "assistant" and each["content"]
        ]
        turn = messages[max(said, default=0) + 1 :]
        texts = [each["content"] for each in turn if each["role"] == "user"]
        asked = "\n".join(each for each in texts if not each.startswith("(Context"))
        order = re.search(r"please cancel (#W\d+)", asked)
        if order and "cancel_order" not in json.dumps(turn):
            reply = self._calls.calling(
                ("cancel_order", {"order_id": order[1], "reason": "no longer needed"})
            )
        else:
            reply = {"content": "I have read " + " and ".join(f"memo {n}" for n in memos_in(asked)) + "."}
        choice = {"message": {"role": "assistant", **reply}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice]})


@asynccontextmanager
async def open_world(seed, folder, orders):
    shop = BuiltinShop(folder / "shop")
    shop.import_data(large_shop(orders))
    world = World(seed, shop)
    async with listening(world.app, "127.0.0.1", 0) as port:
        world.url = f"http://127.0.0.1:{port}"
        yield world
    await shop.close()
