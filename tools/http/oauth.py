"""OAuth's client credentials grant: one token at a time, renewed before it ends."""

import asyncio
from collections.abc import Awaitable, Callable
from time import time

from pydantic import BaseModel, field_validator

from tools.http.policy import fits_a_header

USED_SHARE = 0.9  # of a token's lifetime
USUAL_SECONDS = 3600


class Grant(BaseModel, hide_input_in_errors=True):
    access_token: str
    expires_in: float | None = None

    @field_validator("access_token")
    @classmethod
    def _can_be_sent(cls, token: str) -> str:
        if not fits_a_header(token):
            raise ValueError("it is no token")
        return token


class ClientCredentials:
    def __init__(
        self, client_id: str, secret: str, ask: Callable[[dict[str, str]], Awaitable[Grant]]
    ) -> None:
        """`ask` posts these fields in the service's own way, and raises what its refusal means."""
        self._fields = {"grant_type": "client_credentials", "client_id": client_id, "client_secret": secret}
        self._ask = ask
        self._lock = asyncio.Lock()
        self._token = ""
        self._renew_at = 0.0

    async def token(self) -> str:
        async with self._lock:
            if time() >= self._renew_at:
                grant = await self._ask(self._fields)
                self._token = grant.access_token
                self._renew_at = time() + (grant.expires_in or USUAL_SECONDS) * USED_SHARE
            return self._token

    def discard(self, token: str | None = None) -> None:
        """Given a token, does nothing if another request has replaced it already."""
        if token in (None, self._token):
            self._renew_at = 0
