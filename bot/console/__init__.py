"""The console's pages and the HTTP API."""

from collections.abc import Callable
from pathlib import Path

from aiohttp import web

from bot.app import Bot
from bot.config.settings import Settings
from bot.console import api, guard
from bot.console.pages import approvals, audit, evals, overview, report, rerun, review, traces
from bot.console.relay import Streams
from bot.console.site import SITE, Site


def mount(
    app: web.Application, settings: Settings, bot: Callable[[], Bot | None], *, local: bool = False
) -> None:
    """Adds `/console` and `/api`, if there is a token. `local`, for a loopback address, needs none."""
    if settings.console_token is None and not local:
        return
    site = Site(settings, bot)
    pages, calls = web.Application(middlewares=[guard.guard]), web.Application(middlewares=[api.guard])
    pages.router.add_static("/static", Path(__file__).parent / "static", name="static")
    for module in (guard, overview, report, traces, rerun, review, approvals, audit, evals):
        pages.add_routes(module.routes)
    calls.add_routes(api.routes)
    calls[api.STREAMS] = Streams()
    calls.on_shutdown.append(api.end_streams)
    for prefix, part in (("/console", pages), ("/api", calls)):
        part[SITE] = site
        part.on_response_prepare.append(guard.add_headers)
        app.add_subapp(prefix, part)
