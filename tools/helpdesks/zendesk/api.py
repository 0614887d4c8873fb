"""Zendesk's REST API: signing in, rate limits and paging. Only the configured host is ever asked."""

from base64 import b64encode
from collections.abc import AsyncIterator
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from tools.helpdesks.connection import MOST_PAGES, Connection
from tools.helpdesks.zendesk.records import Page
from tools.helpdesks.zendesk.settings import ZendeskSettings
from tools.http.oauth import ClientCredentials, Grant
from tools.model.helpdesk import HelpdeskRefused
from tools.values.text import _

TOKEN_SECONDS = 3600

_WRONG_CLIENT = _(
    "Zendesk did not accept the OAuth client. Check ZENDESK_CLIENT_ID and ZENDESK_CLIENT_SECRET "
    "against Admin Center > Apps and integrations > APIs > OAuth clients, and that its kind is "
    "Confidential."
)
_WRONG_SCOPE = _(
    "Zendesk's OAuth client does not allow what the bot needs. In Admin Center, add read and write to"
    " its allowed scopes. With COUNTERSIGN_READ_ONLY, read is enough."
)
_WRONG_TOKEN = _(
    "Zendesk did not accept ZENDESK_EMAIL with ZENDESK_API_TOKEN. It switches a token off after 30 "
    "idle days, and all of them on 30 April 2027: set ZENDESK_CLIENT_ID and ZENDESK_CLIENT_SECRET "
    "instead."
)
_FORBIDDEN = _(
    "Zendesk does not let the bot's user do that. In Admin Center, give that user access to all "
    "tickets and brands."
)
_WRONG_ADDRESS = _("There is no Zendesk API at ZENDESK_URL. Write it as https://yourshop.zendesk.com.")
_READ_ONLY = _("Nothing is written to Zendesk while COUNTERSIGN_READ_ONLY is set.")

T = TypeVar("T", bound=BaseModel)
P = TypeVar("P", bound=Page)


class Rejected(HelpdeskRefused):
    """Zendesk understood the request and turned it down. Its own words may hold personal data."""

    def __init__(self, status: int) -> None:
        super().__init__(
            _(
                "Zendesk turned the request down (HTTP {status}). Check its required ticket fields.",
                status=status,
            )
        )
        self.status = status


class Api:
    def __init__(self, settings: ZendeskSettings, *, read_only: bool, patience_seconds: float) -> None:
        """`patience_seconds` is the longest rate limit that a request waits out."""
        self.url = settings.url
        self.uses_oauth = settings.client_id is not None
        self.wrong_credentials = _WRONG_CLIENT if self.uses_oauth else _WRONG_TOKEN
        self._settings = settings
        self._read_only = read_only
        self._connection = Connection("Zendesk", self.url, patience_seconds)
        self.parsed = self._connection.parsed
        secret = settings.client_secret.get_secret_value() if settings.client_secret else ""
        self._oauth = ClientCredentials(settings.client_id or "", secret, self._sign_in)

    async def close(self) -> None:
        await self._connection.close()

    async def get(self, shape: type[T], path: str, **query: str | int) -> T:
        return self.parsed(shape, await self.request("GET", path, params=query))

    async def pages(self, shape: type[P], path: str, **query: str | int) -> AsyncIterator[P]:
        """By cursor rather than by the answer's own link, which could take the token to another host."""
        query["page[size]"] = 100
        for _page in range(MOST_PAGES):
            page = await self.get(shape, path, **query)
            yield page
            if not page.meta.has_more:
                return
            query["page[after]"] = page.meta.after_cursor or ""
        raise HelpdeskRefused(
            _(
                "That list in Zendesk has over {most} entries, which is too many.",
                most=f"{MOST_PAGES * 100:,}",
            )
        )

    async def request(self, method: str, path: str, *, key: str = "", **content: Any) -> httpx.Response:
        """A request is repeated only after a 401 or a 429, which say that it had no effect."""
        if self._read_only and method != "GET":
            raise HelpdeskRefused(_READ_ONLY)
        for _try in range(2):
            headers = {"Authorization": await self._authorization()}
            headers |= {"Idempotency-Key": key} if key else {}
            response = await self._send(method, f"/api/v2/{path}", headers=headers, **content)
            if response.status_code != 401 or not self.uses_oauth:
                break
            self._oauth.discard(headers["Authorization"].removeprefix("Bearer "))  # revoked early
        if response.is_success:
            return response
        if response.status_code in (401, 403):
            raise HelpdeskRefused(self.wrong_credentials if response.status_code == 401 else _FORBIDDEN)
        raise Rejected(response.status_code)

    async def _authorization(self) -> str:
        settings = self._settings
        if settings.client_secret is None:
            assert settings.api_token is not None
            pair = f"{settings.email}/token:{settings.api_token.get_secret_value()}"
            return f"Basic {b64encode(pair.encode()).decode()}"
        return f"Bearer {await self._oauth.token()}"

    async def _sign_in(self, fields: dict[str, str]) -> Grant:
        terms = {"scope": "read" if self._read_only else "read write", "expires_in": TOKEN_SECONDS}
        response = await self._send("POST", "/oauth/tokens", json=fields | terms)
        if not response.is_success:
            raise HelpdeskRefused(_WRONG_SCOPE if "invalid_scope" in response.text else _WRONG_CLIENT)
        return self.parsed(Grant, response)

    async def _send(self, method: str, path: str, **content: Any) -> httpx.Response:
        response = await self._connection.send(method, path, **content)
        # A missing record and a subdomain that nobody has are both a 404.
        no_such_account = response.status_code == 404 and "RecordNotFound" not in response.text
        if response.is_redirect or (no_such_account and "/help_center/" not in response.request.url.path):
            raise HelpdeskRefused(_WRONG_ADDRESS)
        return response
