"""The web page's server side: its files, a live feed, and what the person in front of it does."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web
from pydantic import ValidationError

from bot.fake_slack import files
from bot.fake_slack.deeds import DEEDS, CompletedAction
from bot.fake_slack.errors import NotPossible
from bot.fake_slack.message import Message
from bot.fake_slack.page_guard import guarded
from bot.fake_slack.snapshot import snapshot
from bot.fake_slack.workspace import Workspace

_STATIC = Path(__file__).parent / "static"
# Named here because the system's own table can be wrong, and a browser runs no module of the wrong type.
_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUS_SECONDS = 0.5
_LARGEST_DEED = 16 * 2**20  # the page attaches 10 MB at most, in base64
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def attach_page(
    app: web.Application,
    workspace: Workspace,
    *,
    personas: Sequence[str],
    suggestions: Sequence[str],
    status: Callable[[], str | None],
    shop_rows: Callable[[], Awaitable[list[dict[str, str]]]] | None = None,
    console_url: str | None = None,
    trace_url: Callable[[Message], str | None] = lambda message: None,
    ticket_channel: str | None = None,
) -> None:
    if not personas:
        raise ValueError("The page needs at least one persona.")
    known = [workspace.directory.person(user_id).id for user_id in personas]
    page = _Page(
        workspace, known, list(suggestions), status, shop_rows, console_url, trace_url, ticket_channel
    )
    app.router.add_get("/", guarded(page.serve_file, linkable=True))
    app.router.add_get("/workspace/static/{name}", guarded(page.serve_file))
    app.router.add_get("/workspace/page/feed", guarded(page.serve_feed))
    app.router.add_get("/workspace/page/shop", guarded(page.serve_shop))
    app.router.add_get(files.PATH + "{file}/page/{name}", guarded(page.serve_upload))
    app.router.add_post(f"/workspace/page/{{deed:{'|'.join(DEEDS)}}}", guarded(page.serve_deed))
    app.on_shutdown.append(page.close_feeds)


@dataclass
class _Page:
    workspace: Workspace
    personas: list[str]
    suggestions: list[str]
    status: Callable[[], str | None]
    shop_rows: Callable[[], Awaitable[list[dict[str, str]]]] | None  # without, the page shows no shop
    console_url: str | None
    trace_url: Callable[[Message], str | None]
    ticket_channel: str | None  # with one, the page shows a helpdesk, whose routes its host adds
    feeds: set[web.WebSocketResponse] = field(default_factory=set)
    files: dict[str, Path] = field(default_factory=lambda: {path.name: path for path in _STATIC.glob("*.*")})

    async def serve_file(self, request: web.Request) -> web.Response:
        path = self.files.get(request.match_info.get("name", "index.html"))
        if path is None or path.suffix not in _CONTENT_TYPES:
            raise web.HTTPNotFound
        body = await asyncio.to_thread(path.read_bytes)
        return web.Response(body=body, content_type=_CONTENT_TYPES[path.suffix], charset="utf-8")

    async def serve_upload(self, request: web.Request) -> web.Response:
        upload = self.workspace.files.upload(request.match_info["file"])
        if upload is None:
            raise web.HTTPNotFound
        if upload.mimetype in _PICTURES:
            return web.Response(body=upload.content, content_type=upload.mimetype)
        # Never under its own type, which could make it a page of this site.
        text = (
            upload.details.get("plain_text") or upload.transcript or upload.content.decode(errors="replace")
        )
        return web.Response(text=text)

    async def serve_shop(self, request: web.Request) -> web.Response:
        return web.json_response(await self.shop_rows() if self.shop_rows else [])

    async def serve_feed(self, request: web.Request) -> web.StreamResponse:
        asked_for = request.query.get("as", "")
        feed = web.WebSocketResponse(timeout=1)
        await feed.prepare(request)
        self.feeds.add(feed)
        pushing = asyncio.create_task(
            self._push(feed, asked_for if asked_for in self.personas else self.personas[0])
        )
        try:
            async for _ in feed:
                pass  # the page sends nothing; reading notices when it leaves
        finally:
            pushing.cancel()
            self.feeds.discard(feed)
        return feed

    async def serve_deed(self, request: web.Request) -> web.Response:
        # A form on another site can't send this type without the browser asking first.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType
        try:
            deed = CompletedAction.model_validate_json(
                await request.clone(client_max_size=_LARGEST_DEED).read()
            )
            if deed.user not in self.personas:
                raise NotPossible("You can't act as that person here.")
            await DEEDS[request.match_info["deed"]](self.workspace, deed)
        except ValidationError:
            return web.json_response({"problem": "The request was not understood."}, status=400)
        except NotPossible as problem:
            return web.json_response({"problem": str(problem)}, status=409)
        return web.json_response({})

    async def close_feeds(self, app: web.Application) -> None:
        await asyncio.gather(*(feed.close() for feed in self.feeds))

    async def _push(self, feed: web.WebSocketResponse, user_id: str) -> None:
        setting = {
            "personas": self.personas,
            "suggestions": self.suggestions,
            "console": self.console_url,
            "ticketChannel": self.ticket_channel,
            "hasShop": self.shop_rows is not None,
        }
        sent = ""
        with contextlib.suppress(ConnectionError):
            while True:
                version = self.workspace.changes.version
                seen = snapshot(self.workspace, user_id, self.trace_url)
                state = json.dumps(seen | setting | {"status": self.status()})
                if state != sent:
                    await feed.send_str(sent := state)
                await self.workspace.changes.after(version, at_most=_STATUS_SECONDS)
