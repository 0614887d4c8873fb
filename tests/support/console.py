"""The console and the API of a test's bot, over HTTP."""

import html
import json
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx

from bot.app.web import Routes, listening
from bot.config.settings import load_settings
from bot.console import mount
from bot.slack.views.controls import FEEDBACK
from tests.support.office import AGENT

TOKEN = "a-console-token-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@asynccontextmanager
async def serving(bot, *, local=False):
    """Yields a client that has not signed in."""
    routes = Routes()
    mount(routes.app, load_settings(), bot, local=local)
    async with (
        listening(routes.app, "127.0.0.1", 0) as port,
        httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):
        yield client


def words_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def events_in(body):
    found = re.findall(r"^event: (\w+)\ndata: (.*)\n\n", body, re.MULTILINE)
    return [(name, json.loads(data)) for name, data in found]


async def rates(desk, thread, thumb, user=AGENT):
    answer = thread.replies[-1]
    buttons = [each for each in answer.all_buttons if each["action_id"] == FEEDBACK]
    (value,) = [each["value"] for each in buttons if each["value"].startswith(thumb)]
    await desk.slack.click(user, answer, FEEDBACK, value=value)
    await desk.settled()


@dataclass
class Console:
    http: httpx.AsyncClient
    bots: object

    async def get(self, path, **query):
        return await self.http.get(
            f"/console{path}", params=query or None, headers=BEARER, follow_redirects=True
        )

    async def reads(self, path, **query):
        response = await self.get(path, **query)
        assert response.status_code == 200, words_of(response)
        return words_of(response)

    async def post(self, path, **form):
        return await self.http.post(f"/console{path}", data=form, headers=BEARER, follow_redirects=True)

    async def chat(self, text, conversation="case-1"):
        """The events, in order."""
        body = {"conversation": conversation, "text": text}
        response = await self.http.post("/api/chat", json=body, headers=BEARER)
        assert response.headers["Content-Type"] == "text/event-stream", response.text
        return events_in(response.text)

    async def last_turn(self):
        return next(
            each.id for each in (await self.bots.stores.traces.recent()).items if each.kind == "message"
        )
