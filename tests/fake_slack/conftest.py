import re
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.fake_slack import Channel, Person, Workspace
from tests.fake_slack.kit import (
    AGENT,
    GUEST,
    LEAD,
    OTHER_BOT,
    OUTSIDER,
    SUPPORT,
)


@pytest.fixture
async def slack():
    workspace = Workspace(
        [
            Person(AGENT, "Agent"),
            Person(LEAD, "Team lead"),
            Person(GUEST, "Guest", guest=True),
            Person(OUTSIDER, "Outsider", team_id="TELSEWHERE"),
            Person(OTHER_BOT, "Alerts", is_bot=True),
        ],
        [
            Channel(SUPPORT, "support"),
            Channel("CSHARED", "partners", shared_outside=True),
            Channel("COLD", "old", archived=True),
            Channel("CAWAY", "away", has_bot=False),
            Channel("CSECRET", "secret", private=True, has_bot=False),
        ],
        groups={"SLEADS": [LEAD]},
    )
    workspace.retry_delays = (0, 0, 0)
    app = web.Application()
    workspace.attach(app)
    async with TestServer(app) as server:
        url = str(server.make_url("/workspace/api/"))
        client = AsyncWebClient(workspace.bot_token, base_url=url, retry_handlers=[])
        yield SimpleNamespace(workspace=workspace, client=client, url=url)


@pytest.fixture
def workspace(slack):
    return slack.workspace


@pytest.fixture
def client(slack):
    return slack.client


@pytest.fixture(params=["socket", "http"])
async def bot(request, workspace, client):
    """A Bolt app that notes what it gets, and answers with whatever `bot.ack` holds."""
    await client.auth_test()
    app = AsyncApp(
        client=client,
        signing_secret=workspace.signing_secret,
        process_before_response=True,
        ignoring_self_events_enabled=False,
    )
    bot = SimpleNamespace(bodies=[], retries=[], ack={}, failures=0, mode=request.param)
    bot.events = lambda: [body["event"] for body in bot.bodies if "event" in body]

    async def listen(ack, body, request):
        bot.bodies.append(body)
        bot.retries.append(int(request.headers.get("x-slack-retry-num", ["0"])[0]))
        if bot.failures:
            bot.failures -= 1
            raise RuntimeError("not now")
        await ack(**bot.ack)

    anything = re.compile(".*")
    for register in (app.event, app.command, app.action, app.view, app.view_closed, app.shortcut):
        register(anything)(listen)
    if request.param == "http":
        async with TestServer(app.web_app()) as server:
            workspace.request_url = str(server.make_url("/slack/events"))
            yield bot
    else:
        handler = AsyncSocketModeHandler(app, workspace.app_token)
        await handler.connect_async()
        yield bot
        await handler.close_async()
