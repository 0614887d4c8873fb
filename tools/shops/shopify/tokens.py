"""The access token: a fixed one, or one from the client credentials grant, renewed before it ends."""

import httpx

from tools.http.oauth import ClientCredentials, Grant
from tools.model.shop import ShopNeedsFix, ShopUnavailable
from tools.shops.shopify import faults
from tools.shops.shopify.settings import ShopifySettings
from tools.values.text import _

_GRANT_FAULTS = {
    "shop_not_permitted": _(
        "The Shopify app and the store belong to different organisations. Create the app in the Dev "
        "Dashboard of the store's own organisation (docs/shopify.md)."
    ),
    "app_not_installed": _(
        "The Shopify app is not installed in the store at SHOPIFY_URL. Install it from the Dev Dashboard "
        "(docs/shopify.md)."
    ),
}
_WRONG_PAIR = _(
    "Shopify does not accept SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET. Copy them again from the "
    "app's Settings page in the Dev Dashboard."
)
_WRONG_TOKEN = _(
    "Shopify does not accept SHOPIFY_ACCESS_TOKEN. Check that it is the Admin API token of the store "
    "at SHOPIFY_URL, or set SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET in its place."
)


class Tokens:
    def __init__(self, settings: ShopifySettings, http: httpx.AsyncClient) -> None:
        self._http = http
        self._fixed = settings.access_token.get_secret_value() if settings.access_token else ""
        pair = [
            each.get_secret_value() if each else "" for each in (settings.client_id, settings.client_secret)
        ]
        self._granted = ClientCredentials(pair[0], pair[1], self._ask)
        self.discard = self._granted.discard

    async def current(self) -> str:
        return self._fixed or await self._granted.token()

    def rejection(self) -> ShopNeedsFix:
        return ShopNeedsFix(_WRONG_TOKEN if self._fixed else _WRONG_PAIR)

    async def _ask(self, form: dict[str, str]) -> Grant:
        response = await self._http.post("/admin/oauth/access_token", data=form)
        if response.status_code in (400, 401):
            # The cause comes as JSON or inside a page of HTML.
            fixes = (fix for cause, fix in _GRANT_FAULTS.items() if cause in response.text)
            raise ShopNeedsFix(next(fixes, _WRONG_PAIR))
        if response.status_code != 200:
            raise faults.of_status(response.status_code)
        try:
            return Grant.model_validate_json(response.content)
        except ValueError:
            raise ShopUnavailable("the answer is not Shopify's") from None
