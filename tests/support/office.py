"""What surrounds the bot in a test: a Slack workspace with people in it, a scripted model, and Redis."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from redis.asyncio import Redis

from bot.admin.manifest import manifest
from bot.app.web import listening
from bot.evals.idle import until_idle
from bot.fake_slack import Channel, Person, Workspace, attach_page
from bot.storage.clients import open_client
from tests.support.model import ScriptedModel
from tests.support.redis_servers import free_ports

AGENT, COLLEAGUE, LEAD, SECOND_LEAD = "U0AGENT", "U0COLLEAGUE", "U0LEAD", "U0LEAD2"
GUEST, OUTSIDER, OTHER_BOT = "U0GUEST", "U0OUTSIDER", "U0OTHERBOT"
SUPPORT, RETURNS, APPROVALS, PARTNERS = "C0SUPPORT", "C0RETURNS", "C0APPROVALS", "C0PARTNERS"
LEADS_GROUP = "S0LEADS"
SECRET = "a secret that is only ever used in tests"


def free_port():
    return free_ports(1)[0]


@dataclass
class Thread:
    office: "Office"
    root: object

    @property
    def _ts(self):
        return None if self.root.channel.startswith("D") else self.root.ts

    @property
    def _from_bot(self):
        return [each for each in self.office.slack.messages(self.root.channel, self._ts) if each.from_bot]

    @property
    def replies(self):
        return [each for each in self._from_bot if each.visible_to is None]

    @property
    def cards(self):
        marks = ("Asked by", "were erased", "发起")
        return [each for each in self.replies if any(mark in each.all_text for mark in marks)]

    @property
    def card(self):
        return self.cards[-1]

    @property
    def answer(self):
        return self.replies[-1].all_text

    def whispers(self, user):
        return [each for each in self._from_bot if each.visible_to == user]

    async def says(self, text, user=AGENT, **more):
        message = await self.office.slack.say(user, self.root.channel, text, self._ts, **more)
        await self.office.settled()
        return message


@dataclass
class Office:
    slack: Workspace
    model: ScriptedModel
    url: str
    redis_url: str
    redis: Redis

    def page(self, **window):
        """The workspace in Chromium, as AGENT. Use it with `async with`."""
        from tests.support.browser import open_workspace  # slow to import

        return open_workspace(f"{self.url}/", **window)

    def environment(self, data_dir):
        return {
            "SLACK_BOT_TOKEN": self.slack.bot_token,
            "SLACK_API_URL": f"{self.url}/workspace/api/",
            "REDIS_URL": self.redis_url,
            "COUNTERSIGN_SECRET": SECRET,
            "COUNTERSIGN_MODEL": "scripted",
            "COUNTERSIGN_MODEL_URL": f"{self.url}/v1",
            "COUNTERSIGN_DATA_DIR": str(data_dir),
            "COUNTERSIGN_STAFF": "everyone",
            "COUNTERSIGN_APPROVERS": f"{LEAD},{SECOND_LEAD}",
        }

    async def starts(self, text, user=AGENT, channel=SUPPORT, **more):
        """Mentions the bot, and does not wait for it."""
        mention = "" if channel.startswith("D") else "@Countersign "
        return Thread(self, await self.slack.say(user, channel, mention + text, **more))

    async def asks(self, text, user=AGENT, channel=SUPPORT, **more):
        thread = await self.starts(text, user, channel, **more)
        await self.settled()
        return thread

    async def proposes(self, tool, text=None, user=AGENT, channel=SUPPORT, **arguments):
        self.model.will_propose(tool, **arguments)
        about = arguments.get("order_id", "")
        text = text or "please see to this"
        return await self.asks(text if about in text else f"{about}: {text}", user, channel)

    async def clicks(self, user, card, button="approve", **more):
        await self.slack.click(user, card, f"approval_{button}", **more)
        await self.settled()

    async def submits(self, user, **values):
        await self.slack.submit(user, values)
        await self.settled()

    async def presses(self, user, surface, label, nth=0):
        """Clicks the button with this label or action id, on a message, a modal or a Home tab."""
        found = [each for each in surface.all_buttons if label in (each["text"]["text"], each["action_id"])]
        assert found, f"no button {label!r} on {surface!r}"
        await self.slack.click(user, surface, found[nth]["action_id"], value=found[nth].get("value"))
        await self.settled()

    async def opens_home(self, user=AGENT):
        await self.slack.open_home(user)
        await self.settled()
        return self.slack.home(user)

    async def shortcuts(self, message, user=AGENT):
        """Hands a message to the bot, and gives the thread that it is in."""
        await self.slack.shortcut(user, message, "ask_about_message")
        await self.settled()
        return Thread(self, self.slack.history.root_of(message.channel, message.ts))

    def called(self, prefix=""):
        """The names of the Web API methods that the bot has called, in order."""
        return [call.method for call in self.slack.calls if call.method.startswith(prefix)]

    async def commands(self, text, user=AGENT, channel=SUPPORT):
        """The text of the private answer."""
        return (await self.command_answer(text, user, channel)).all_text

    async def command_answer(self, text, user=AGENT, channel=SUPPORT):
        before = self.slack.messages(channel)
        await self.slack.command(user, channel, text)
        await self.settled()
        (answer,) = [each for each in self.slack.messages(channel) if each not in before]
        assert answer.visible_to == user
        return answer

    async def settled(self, seconds=30):
        await until_idle(self.redis, seconds)

    async def everything_in_redis(self):
        readers = {
            b"string": self.redis.get,
            b"hash": self.redis.hgetall,
            b"stream": self.redis.xrange,
            b"zset": lambda name: self.redis.zrange(name, 0, -1),
        }
        names = [name async for name in self.redis.scan_iter(count=1000)]
        return repr(
            {name: await readers.get(await self.redis.type(name), self.redis.get)(name) for name in names}
        )


@asynccontextmanager
async def open_office(redis_url):
    people = [
        *(Person(each, each[2:].title()) for each in (AGENT, COLLEAGUE, LEAD, SECOND_LEAD)),
        Person(GUEST, "Guest", guest=True),
        Person(OUTSIDER, "Outsider", team_id="T0ELSEWHERE"),
        Person(OTHER_BOT, "Other bot", is_bot=True),
    ]
    channels = [Channel(each, each[2:].lower()) for each in (SUPPORT, RETURNS, APPROVALS)]
    slack = Workspace(
        people, [*channels, Channel(PARTNERS, "partners", shared_outside=True)], groups={LEADS_GROUP: [LEAD]}
    )
    model, app = ScriptedModel(), web.Application()
    slack.install(manifest())
    slack.attach(app)
    model.attach(app)

    async def shop_rows():
        return []

    attach_page(app, slack, personas=[AGENT, LEAD], suggestions=[], status=lambda: None, shop_rows=shop_rows)
    async with listening(app, "127.0.0.1", 0) as port, open_client(redis_url) as redis:
        yield Office(slack, model, f"http://127.0.0.1:{port}", redis_url, redis)
    assert model.faults == []
