"""The access token: a fixed one, or one from the client credentials grant, renewed before it ends."""

import asyncio
from time import time

import httpx

from tools.model.shop import ShopNeedsFix, ShopUnavailable
from tools.shops.shopify import faults
from tools.shops.shopify.settings import ShopifySettings

_USED_SHARE = 0.9  # of a token's lifetime
_GRANT_FAULTS = {
    "shop_not_permitted": "The Shopify app and the store belong to different organisations. Create the app "
    "in the Dev Dashboard of the store's own organisation (docs/shopify.md).",
    "app_not_installed": "The Shopify app is not installed in the store at SHOPIFY_URL. Install it from the "
    "Dev Dashboard (docs/shopify.md).",
}
_WRONG_PAIR = (
    "Shopify does not accept SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET. Copy them again from the app's "
    "Settings page in the Dev Dashboard."
)
_WRONG_TOKEN = (
    "Shopify does not accept SHOPIFY_ACCESS_TOKEN. Check that it is the Admin API token of the store at "
    "SHOPIFY_URL, or set SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET in its place."
)


class Tokens:
    def __init__(self, settings: ShopifySettings, http: httpx.AsyncClient) -> None:
        self._settings = settings
        self._http = http
        self._lock = asyncio.Lock()
        self._token = ""
        self._renew_at = 0.0

    async def current(self) -> str:
        if self._settings.access_token:
            return self._settings.access_token.get_secret_value()
        async with self._lock:
            if time() >= self._renew_at:
                await self._renew()
            return self._token

    def discard(self, token: str | None = None) -> None:
        """Given a token, does nothing if another request has replaced it already."""
        if token in (None, self._token):
            self._renew_at = 0

    def rejection(self) -> ShopNeedsFix:
        return ShopNeedsFix(_WRONG_TOKEN if self._settings.access_token else _WRONG_PAIR)

    async def _renew(self) -> None:
        client_id, secret = self._settings.client_id, self._settings.client_secret
        assert client_id and secret
        form = {
            "grant_type": "client_credentials",
            "client_id": client_id.get_secret_value(),
            "client_secret": secret.get_secret_value(),
        }
        response = await self._http.post("/admin/oauth/access_token", data=form)
        if response.status_code in (400, 401):
            # The cause comes as JSON or inside a page of HTML.
            fixes = (fix for cause, fix in _GRANT_FAULTS.items() if cause in response.text)
            raise ShopNeedsFix(next(fixes, _WRONG_PAIR))
        if response.status_code != 200:
            raise faults.of_status(response.status_code)
        try:
            grant = response.json()
            self._token, lifetime = grant["access_token"], float(grant["expires_in"])
        except (ValueError, KeyError, TypeError):
            raise ShopUnavailable("the answer is not Shopify's") from None
        self._renew_at = time() + lifetime * _USED_SHARE
