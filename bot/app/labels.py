"""Karrio, where it is configured, and the route by which customers fetch their labels."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from bot.runtime.errors import SetupError
from tools import ShopNeedsFix
from tools.carriers.karrio import LINK_PATH, Karrio, LabelTrouble
from tools.carriers.settings import KarrioSettings

_PRIVATE = {"Cache-Control": "no-store", "X-Robots-Tag": "noindex", "X-Content-Type-Options": "nosniff"}


@asynccontextmanager
async def open_karrio() -> AsyncIterator[Karrio | None]:
    """Sends nothing yet, so that the desk works while Karrio is away."""
    try:
        settings = KarrioSettings.load_if_set()
    except ShopNeedsFix as error:
        raise SetupError(str(error)) from None
    karrio = Karrio(settings) if settings else None
    try:
        yield karrio
    finally:
        if karrio:
            await karrio.close()


def serve_labels(app: web.Application, karrio: Karrio) -> None:
    async def label(request: web.Request) -> web.Response:
        try:
            pdf = await karrio.document(request.match_info["shipment"], request.match_info["signature"])
        except LabelTrouble:
            raise web.HTTPServiceUnavailable(
                text="The label cannot be fetched now. Please try later."
            ) from None
        if pdf is None:
            raise web.HTTPNotFound(text="This label is no longer valid. Please ask the shop.")
        return web.Response(body=pdf, content_type="application/pdf", headers=_PRIVATE)

    app.router.add_get(LINK_PATH, label)
