"""Medusa's admin API: signing in, paging, and what each failure means."""

import json
from collections.abc import AsyncIterator
from decimal import Decimal
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from tools.http.client import open_client
from tools.model.shop import ShopNeedsFix, ShopRefused, ShopUnavailable
from tools.shops.medusa.settings import WHERE_KEYS_ARE, MedusaSettings
from tools.values.text import _

REQUEST_SECONDS = 25.0
PAGE_SIZE = 100
MOST_PAGES = 50

_WRONG_KEY = _(
    "Medusa did not accept MEDUSA_API_KEY; it may have been revoked. {where}", where=WHERE_KEYS_ARE
)
_FORBIDDEN = _(
    "Medusa, or a proxy before it, denied access. Let MEDUSA_API_KEY read and change orders, returns,"
    " exchanges, claims, payments and customers, and read products and the store."
)
_WRONG_ADDRESS = _(
    "There is no Medusa v2 admin API at MEDUSA_URL. Write the backend's own address, not the "
    "storefront's or one that redirects."
)
# Medusa's own words may quote what it was sent, so they are never passed on.
_CAUSES = {
    "required inventory": _("an item is out of stock"),
    "not enough stock": _("an item is out of stock"),
    "location": _("an item is not stocked at the location that the order was sent from"),
    "active order change": _("someone is editing the order in Medusa"),
    "price": _("an item has no price in the order's currency"),
    "published": _("the product is no longer published"),
}

T = TypeVar("T", bound=BaseModel)


class TooMany(ShopUnavailable):
    """A list went on past the last page that is read."""


class Api:
    def __init__(self, settings: MedusaSettings, transport: httpx.AsyncBaseTransport | None) -> None:
        self._client = open_client(
            transport,
            # Node closes an idle connection after 5 s; a write sent just then would have an unknown outcome.
            idle_seconds=2,
            connections=50,
            base_url=settings.admin_url,
            auth=(settings.api_key.get_secret_value(), ""),
            timeout=REQUEST_SECONDS,
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def first(self, shape: type[T], collection: str, query: dict[str, Any], limit: int) -> list[T]:
        return (await self._page(shape, collection, query | {"limit": limit}))[0]

    async def pages(self, shape: type[T], collection: str, query: dict[str, Any]) -> AsyncIterator[list[T]]:
        """Reads the next page only when the caller gets to it."""
        for offset in range(0, MOST_PAGES * PAGE_SIZE, PAGE_SIZE):
            rows, count = await self._page(shape, collection, query | {"limit": PAGE_SIZE, "offset": offset})
            yield rows
            if offset + PAGE_SIZE >= count:
                return
        raise TooMany(f"Medusa's list of {collection} is too long to search")

    async def each(self, shape: type[T], collection: str, query: dict[str, Any]) -> AsyncIterator[T]:
        async for rows in self.pages(shape, collection, query):
            for row in rows:
                yield row

    async def every(self, shape: type[T], collection: str, query: dict[str, Any]) -> list[T]:
        return [row async for row in self.each(shape, collection, query)]

    async def get(self, shape: type[T], path: str, fields: str) -> T:
        return parsed(shape, await self._send("GET", path, params={"fields": fields}))

    async def post(self, path: str, **body: Any) -> dict[str, Any]:
        given = {name: value for name, value in body.items() if value is not None}
        content, headers = json.dumps(given, default=float), {"Content-Type": "application/json"}
        return await self._send("POST", path, content=content, headers=headers)

    async def delete(self, path: str) -> None:
        await self._send("DELETE", path)

    async def _page(self, shape: type[T], collection: str, query: dict[str, Any]) -> tuple[list[T], int]:
        page = await self._send("GET", collection, params={"order": "id"} | query)
        if not isinstance(page.get(collection), list) or not isinstance(page.get("count"), int):
            raise ShopNeedsFix(_WRONG_ADDRESS)
        return [parsed(shape, row) for row in page[collection]], page["count"]

    async def _send(self, method: str, path: str, **content: Any) -> dict[str, Any]:
        """Never repeats a request: Medusa has no idempotency keys."""
        try:
            response = await self._client.request(method, path, **content)
        except httpx.HTTPError as error:
            raise ShopUnavailable(f"no answer from MEDUSA_URL: {type(error).__name__}") from None
        status = response.status_code
        if status >= 500 or status in (408, 409, 429):
            raise ShopUnavailable(f"Medusa answered HTTP {status}")
        if status in (401, 403):
            raise ShopNeedsFix(_WRONG_KEY if status == 401 else _FORBIDDEN)
        try:
            answer = response.json(parse_float=Decimal)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            if response.is_success and method != "GET":
                raise ShopUnavailable("Medusa's answer could not be read")
            raise ShopNeedsFix(_WRONG_ADDRESS)
        if response.is_success:
            return answer
        if "type" not in answer:
            raise ShopNeedsFix(_WRONG_ADDRESS)
        said = str(answer.get("message")).lower()
        if cause := next((ours for theirs, ours in _CAUSES.items() if theirs in said), None):
            raise ShopRefused(_("Medusa refused, as {cause}.", cause=cause))
        raise ShopRefused(_("Medusa refused (HTTP {status}). Its server log gives the cause.", status=status))


def parsed(shape: type[T], answer: object) -> T:
    try:
        return shape.model_validate(answer)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise ShopUnavailable(f"Medusa's answer has no usable {field}") from None
