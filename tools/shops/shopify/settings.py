"""The SHOPIFY_ variables."""

import re
from typing import Annotated, Self

import httpx
from pydantic import AfterValidator, Field, model_validator
from pydantic_settings import SettingsConfigDict

from tools.http.policy import require_https
from tools.shops.settings import ShopKey, ShopSettings

_HANDLE = re.compile(r"(?:(?:https://)?admin\.shopify\.com/store/([\w-]+).*|([a-z0-9-]+))", re.IGNORECASE)


def _origin(text: str) -> str:
    """From the store's handle, its domain, or the address of any page of its admin."""
    if handle := _HANDLE.fullmatch(text):
        text = f"{handle[1] or handle[2]}.myshopify.com"
    try:
        url = httpx.URL(text if "://" in text else f"https://{text}")
    except httpx.InvalidURL:
        raise ValueError("it is not an address") from None
    if not re.fullmatch(r"[\w.:-]+", url.host) or url.host == "admin.shopify.com":
        raise ValueError("it is not a store's address")
    require_https(str(url))
    return f"{url.scheme}://{url.netloc.decode()}"


class ShopifySettings(ShopSettings):
    model_config = SettingsConfigDict(env_prefix="SHOPIFY_")

    url: Annotated[str, AfterValidator(_origin)] = Field(
        description="Give the store's own address, such as https://example.myshopify.com."
    )
    client_id: ShopKey | None = Field(None, description="Copy it from the app's Settings page.")
    client_secret: ShopKey | None = Field(None, description="Copy it from the app's Settings page.")
    access_token: ShopKey | None = Field(None, description="Copy the Admin API token (shpat_…).")
    notify_customers: bool = Field(False, description="Write true or false.")
    delivered_after_days: int | None = Field(None, ge=0, le=365, description="Give a number of days.")

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if self.access_token and (self.client_id or self.client_secret):
            raise ValueError(
                "Set either SHOPIFY_ACCESS_TOKEN, or SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET, not both"
            )
        if not self.access_token and not (self.client_id and self.client_secret):
            raise ValueError(
                "Set both SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET, from the app's Settings page in "
                "Shopify's Dev Dashboard. docs/shopify.md has the steps"
            )
        return self
