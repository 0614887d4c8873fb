"""Requests to a helpdesk's own host, within its rate limit."""

import asyncio
import re
import time
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, ValidationError

from tools.http.client import open_client
from tools.http.policy import require_https, retry_after
from tools.model.helpdesk import HelpdeskUnavailable
from tools.values.text import _

REQUEST_SECONDS = 8.0
PATIENCE_SECONDS = 3.0
MOST_PAGES = 200
_RATE_LIMIT_TRIES = 3
_USUAL_RETRY_AFTER = 60

T = TypeVar("T", bound=BaseModel)


def origin(value: str, domain: str) -> str:
    """From a bare subdomain, a host, or any address copied from the browser."""
    if re.fullmatch(r"[A-Za-z0-9-]+", value):
        value += f".{domain}"
    address = urlsplit(value if "://" in value else f"https://{value}")
    if not re.fullmatch(r"[A-Za-z0-9.-]+(?::\d{1,5})?", address.netloc) or address.port == 0:
        raise ValueError("it is not an address")
    require_https(address.geturl())
    return f"{address.scheme}://{address.netloc.lower()}"


def links_to(host: str, path: str) -> re.Pattern[str]:
    """Finds the number that follows this path, on this host and no other."""
    return re.compile(
        rf"(?<![a-z0-9.@/=-])(?:https?://)?{re.escape(host)}/(?:{path})/(\d{{1,18}})(?!\d)",
        re.IGNORECASE | re.ASCII,
    )


class Connection:
    def __init__(self, name: str, url: str, patience_seconds: float) -> None:
        """`patience_seconds` is the longest rate limit that a request waits out."""
        self._name = name
        self._patience_seconds = patience_seconds
        self._client = open_client(base_url=url, timeout=REQUEST_SECONDS)
        self._quiet_until = 0.0

    async def close(self) -> None:
        await self._client.aclose()

    async def send(self, method: str, path: str, *, patience: float = 0, **content: Any) -> httpx.Response:
        """A request is repeated only after a 429, which says that it had no effect."""
        name = self._name
        for _try in range(_RATE_LIMIT_TRIES):
            if (wait := self._quiet_until - time.monotonic()) > max(patience, self._patience_seconds):
                break
            await asyncio.sleep(max(0, wait))
            try:
                response = await self._client.request(method, path, **content)
            except httpx.HTTPError as error:
                raise HelpdeskUnavailable(
                    _("{name} did not answer ({cause}).", name=name, cause=type(error).__name__)
                ) from None
            if response.is_server_error or response.status_code == 408:
                raise HelpdeskUnavailable(
                    _("{name} answered HTTP {status}.", name=name, status=response.status_code)
                )
            if response.status_code != 429:
                return response
            self._quiet_until = time.monotonic() + retry_after(response.headers, _USUAL_RETRY_AFTER)
        raise HelpdeskUnavailable(
            _("{name}'s rate limit is used up for now.", name=name),
            wait_seconds=self._quiet_until - time.monotonic(),
        )

    def parsed(self, shape: type[T], response: httpx.Response) -> T:
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise HelpdeskUnavailable(
                _(
                    "{name}'s answer could not be read. If that lasts, check {setting}.",
                    name=self._name,
                    setting=f"{self._name.upper()}_URL",
                )
            ) from None
