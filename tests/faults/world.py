"""Slack, a model, a shop, a helpdesk and a mail server, which fail as seeded dice say."""

import asyncio
import pickle
import random
import re
from collections import Counter
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from aiohttp import web
from aiosmtpd.smtp import SMTP

from bot.admin.manifest import manifest
from bot.app.web import listening
from bot.fake_slack import Channel, Person, Workspace
from tests.faults.requests import calls_for, shop_for
from tests.support.mail import SENDER, MailServer
from tests.support.model import ScriptedModel, fault_in
from tests.support.office import GUEST, LEAD, SECRET
from tests.support.tickets import WATCHING
from tests.support.zendesk import ZendeskStandIn
from tools import ShopRefused
from tools.shops.builtin import BuiltinShop

STAFF = [f"U0STAFF{number}" for number in range(20)]
CHANNELS = [f"C0DESK{number}" for number in range(20)]
TICKETS = "C0TICKETS"
FAULTS = ("hang", "429", "500", "cut before the work", "cut after the work")
# Past the shop's and the model's time limits in a run, and most of a lease.
HANG_SECONDS = 8
# The shop is told to take no idempotency key for these, so each write that arrives counts as one more.
UNKEYED = frozenset({"cancel_order", "create_discount_code", "hold_order", "remove_order_items"})


def memos_in(text):
    return [int(each) for each in re.findall(r"memo (\d+)", text)]


class Helpdesk(ZendeskStandIn):
    def _now(self):
        """The true time, in whole seconds as at Zendesk, so that changes can share a stamp."""
        return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


class Mail(MailServer):
    def __init__(self, next_fault):
        super().__init__()
        self._next_fault = next_fault

    async def handle_DATA(self, server, session, envelope):
        fault = self._next_fault("mail", is_write=True)
        if fault in ("429", "500"):
            return "451 Try again later"
        if fault != "cut before the work":
            await super().handle_DATA(server, session, envelope)
        if fault == "hang":
            await asyncio.sleep(HANG_SECONDS)
        elif fault:
            server.transport.abort()
        return "250 OK"


class World:
    def __init__(self, seed, shop, cases):
        self.cases = cases  # how many the shop has orders for
        people = [Person(each, each[2:].title()) for each in (*STAFF, LEAD)]
        channels = [Channel(each, each[2:].lower()) for each in (*CHANNELS, TICKETS)]
        self.slack = Workspace([*people, Person(GUEST, "Guest", guest=True)], channels)
        self.slack.install(manifest())
        self.slack.retry_delays = (0, 2, 15)
        self.shop, self.helpdesk, self.mail = shop, Helpdesk(), Mail(self._next_fault)
        self.fault_rate = 0
        self.model_seconds = (0, 0.4)
        self.thinking = 0
        self.injected = Counter()
        self.writes = Counter()  # by order or customer: those that a shop would have carried out
        self.unkeyed, self._keys = UNKEYED, set()
        self.torn_requests = []
        self._dice = random.Random(seed)
        self._calls = ScriptedModel()
        self.app = web.Application(middlewares=[self._failing])
        self.slack.attach(self.app)
        self.app.router.add_post("/model/chat/completions", self._complete)
        self.app.router.add_post("/shop/{method}", self._serve_shop)
        self.helpdesk_app = self.helpdesk.app()
        self.helpdesk_app.middlewares.insert(0, self._failing)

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
            "FAULTS_UNKEYED": ",".join(self.unkeyed),
            "COUNTERSIGN_SMTP_URL": self.mail_url,
            "COUNTERSIGN_REPLY_FROM": SENDER,
            **self.helpdesk.environment,
            **WATCHING,
            "COUNTERSIGN_TICKET_CHANNEL": TICKETS,
            "COUNTERSIGN_TICKET_POLL_SECONDS": "1",
        }

    async def drop_socket_mode(self):
        await self.slack._sockets.close()

    def _next_fault(self, service, *, is_write):
        if self._dice.random() >= self.fault_rate * (5 if is_write else 1):
            return None
        self.injected[service, (fault := self._dice.choice(FAULTS))] += 1
        return fault

    @web.middleware
    async def _failing(self, request, handler):
        # A bot that can't check its tokens or its shop refuses to start, and would only be started again.
        spared = request.path.endswith(("auth.test", "apps.connections.open", "/check"))
        is_write = request.path.endswith("/apply") or request.method == "PUT"
        if spared or "/socket/" in request.path:
            return await handler(request)
        if (fault := self._next_fault(request.path.split("/")[1], is_write=is_write)) is None:
            return await handler(request)
        await request.read()
        if fault in ("429", "500"):
            return web.json_response({"ok": False}, status=int(fault), headers={"Retry-After": "1"})
        if fault == "hang" and (is_write or request.path.startswith("/shop")):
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
            action_id, change = arguments
            if change.kind in self.unkeyed or action_id not in self._keys:
                self.writes[getattr(change, "order_id", None) or change.customer_id] += 1
            self._keys.add(action_id)
        try:
            result = await getattr(self.shop, method)(*arguments)
        except ShopRefused as refusal:
            result = refusal
        return web.Response(body=pickle.dumps(result))

    async def _complete(self, request):
        """Names the memos that it has not answered yet, and makes the calls that one asks for."""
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
        called = {call["function"]["name"] for each in turn for call in each.get("tool_calls", ())}
        if calls := [each for each in calls_for(asked) if each[0] not in called]:
            reply = self._calls.calling(calls[0])
        else:
            reply = {"content": "I have read " + " and ".join(f"memo {n}" for n in memos_in(asked)) + "."}
        choice = {"message": {"role": "assistant", **reply}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice]})


@asynccontextmanager
async def open_world(seed, folder, cases):
    shop = BuiltinShop(folder / "shop")
    shop.import_data(shop_for(cases))
    world = World(seed, shop, cases)
    smtp = await asyncio.get_running_loop().create_server(
        lambda: SMTP(world.mail, hostname="mail.test"), "127.0.0.1", 0
    )
    world.mail_url = f"smtp://127.0.0.1:{smtp.sockets[0].getsockname()[1]}"
    try:
        async with (
            listening(world.app, "127.0.0.1", 0) as port,
            listening(world.helpdesk_app, "127.0.0.1", 0) as helpdesk_port,
        ):
            world.url, world.helpdesk.url = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{helpdesk_port}"
            yield world
    finally:
        smtp.close()
        await shop.close()
