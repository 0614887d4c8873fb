"""Gorgias's REST API and the `GORGIAS_` settings. Only the configured host is ever asked."""

from base64 import b64encode
from collections.abc import AsyncIterator
from typing import Annotated, Any, TypeVar

import httpx
from pydantic import AfterValidator, BaseModel, Field
from pydantic_settings import SettingsConfigDict

from tools.helpdesks.connection import MOST_PAGES, PATIENCE_SECONDS, Connection, origin
from tools.helpdesks.gorgias.records import Page
from tools.model.helpdesk import HelpdeskRefused
from tools.shops.settings import ShopKey, ShopSettings
from tools.values.text import _

_WINDOW_SECONDS = 21  # a long list waits out the rate limit, or it would never reach its end

_WRONG_KEY = _(
    "Gorgias did not accept GORGIAS_EMAIL with GORGIAS_API_KEY. Copy both from Settings > REST API."
)
_FORBIDDEN = _("Gorgias does not let the bot's user do that. Use the key of an admin.")
_WRONG_ADDRESS = _("There is no Gorgias API at GORGIAS_URL. Write it as https://yourshop.gorgias.com.")

T = TypeVar("T", bound=BaseModel)


class GorgiasSettings(ShopSettings):
    model_config = SettingsConfigDict(env_prefix="GORGIAS_")

    url: Annotated[str, AfterValidator(lambda value: origin(value, "gorgias.com"))] = Field(
        description="Write it as https://yourshop.gorgias.com."
    )
    email: str = Field(description="It is the username under Settings > REST API.")
    api_key: ShopKey = Field(description="It is the password under Settings > REST API.")


class Missing(HelpdeskRefused):
    """A missing record and a subdomain that nobody has are both a 404."""


class Api:
    def __init__(self, settings: GorgiasSettings, *, read_only: bool) -> None:
        self.url, self.email = settings.url, settings.email
        pair = f"{settings.email}:{settings.api_key.get_secret_value()}"
        self._headers = {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
        self._read_only = read_only
        self._connection = Connection("Gorgias", self.url, PATIENCE_SECONDS)

    async def close(self) -> None:
        await self._connection.close()

    async def call(self, shape: type[T], method: str, path: str, **content: Any) -> T:
        return self._connection.parsed(shape, await self.request(method, path, **content))

    async def each(self, shape: type[Page[T]], path: str, **query: str | int) -> AsyncIterator[T]:
        query["limit"] = 100
        for number in range(MOST_PAGES):
            page = await self.call(
                shape, "GET", path, params=query, patience=_WINDOW_SECONDS if number else 0
            )
            for record in page.data:
                yield record
            if not page.meta.next_cursor:
                return
            query["cursor"] = page.meta.next_cursor
        raise HelpdeskRefused(
            _(
                "That list in Gorgias has over {most} entries, which is too many.",
                most=f"{MOST_PAGES * 100:,}",
            )
        )

    async def request(self, method: str, path: str, **content: Any) -> httpx.Response:
        if self._read_only and method != "GET":
            raise HelpdeskRefused(_("Nothing is written to Gorgias while COUNTERSIGN_READ_ONLY is set."))
        response = await self._connection.send(method, f"/api/{path}", headers=self._headers, **content)
        if response.is_success:
            return response
        if (status := response.status_code) == 404:
            raise Missing(_WRONG_ADDRESS)
        if response.is_redirect:
            raise HelpdeskRefused(_WRONG_ADDRESS)
        if status in (401, 403):
            raise HelpdeskRefused(_WRONG_KEY if status == 401 else _FORBIDDEN)
        # Its own words may hold personal data.
        raise HelpdeskRefused(_("Gorgias turned the request down (HTTP {status}).", status=status))
