"""What every page's handler works with."""

from collections.abc import Callable, Mapping
from typing import Any

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from yarl import URL

from bot.app import Bot, Stores
from bot.config.settings import Settings
from bot.console.access import Access
from bot.console.formats import FILTERS
from bot.console.names import Names
from bot.evals.shelf import Shelf


class Problem(Exception):
    """Ends a request with a sentence that names the cause."""

    def __init__(self, status: int, sentence: str) -> None:
        super().__init__(sentence)
        self.status = status


class Site:
    def __init__(self, settings: Settings, bot: Callable[[], Bot | None]) -> None:
        self.settings = settings
        self.access = Access(settings)
        self.names = Names(lambda: self.bot.services.api)
        self.shelf = Shelf(settings.data_dir)
        self._bot = bot
        self._templates = Environment(
            loader=PackageLoader("bot.console"),
            autoescape=True,
            enable_async=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters |= FILTERS | {"person": self.names.person, "channel": self.names.channel}

    @property
    def bot(self) -> Bot:
        if (bot := self._bot()) is None:
            raise Problem(503, "Countersign is still starting. Try again in a moment.")
        return bot

    @property
    def stores(self) -> Stores:
        return self.bot.stores

    async def page(
        self, request: web.Request, template: str, status: int = 200, **values: Any
    ) -> web.Response:
        def here_with(**changes: object) -> URL:
            query = {**request.query, **changes}
            return request.rel_url.with_query({name: str(each) for name, each in query.items() if each})

        html = await self._templates.get_template(f"{template}.html").render_async(
            path=request.path.rstrip("/"),
            query=request.query,
            here_with=here_with,
            form_key=self.access.form_key(request),
            signed_in=self.access.has_session(request),
            **values,
        )
        body = html.encode(errors="replace")
        return web.Response(body=body, status=status, content_type="text/html", charset="utf-8")


SITE = web.AppKey("site", Site)


async def fields_of(request: web.Request) -> Mapping[str, object]:
    try:
        return await request.post()
    except (ValueError, LookupError, web.RequestPayloadError):
        raise Problem(400, "The form could not be read. Reload its page and send it again.") from None


async def form_of(request: web.Request) -> dict[str, str]:
    """The text fields, with the line ends that were typed."""
    fields = await fields_of(request)
    return {
        name: each.replace("\r\n", "\n").strip() for name, each in fields.items() if isinstance(each, str)
    }


def whole_number(request: web.Request, name: str) -> int | None:
    given = request.query.get(name, "").strip()
    if given and not (given.isdecimal() and len(given) < 16):
        raise Problem(400, f"`{name}` in the address must be a whole number.")
    return int(given) if given else None
