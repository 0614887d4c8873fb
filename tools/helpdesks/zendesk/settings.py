"""The `ZENDESK_` settings."""

import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator
from pydantic_settings import SettingsConfigDict

from tools.http.policy import require_https
from tools.shops.settings import ShopKey, ShopSettings


def _origin(value: str) -> str:
    """From a bare subdomain, a host, or any address copied from the browser."""
    if re.fullmatch(r"[A-Za-z0-9-]+", value):
        value += ".zendesk.com"
    address = urlsplit(value if "://" in value else f"https://{value}")
    if not re.fullmatch(r"[A-Za-z0-9.-]+(?::\d{1,5})?", address.netloc) or address.port == 0:
        raise ValueError("it is not an address")
    require_https(address.geturl())
    return f"{address.scheme}://{address.netloc.lower()}"


class ZendeskSettings(ShopSettings):
    model_config = SettingsConfigDict(env_prefix="ZENDESK_")

    url: Annotated[str, AfterValidator(_origin)] = Field(
        description="Write it as https://yourshop.zendesk.com."
    )
    client_id: str | None = None
    client_secret: ShopKey | None = Field(default=None, description="Copy the OAuth client's secret again.")
    email: str | None = None
    api_token: ShopKey | None = Field(default=None, description="Copy the token again.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.client_id) != bool(self.client_secret):
            raise ValueError("Set both ZENDESK_CLIENT_ID and ZENDESK_CLIENT_SECRET, from the OAuth client")
        if not (self.client_id or (self.email and self.api_token)):
            raise ValueError(
                "Zendesk needs credentials: set ZENDESK_CLIENT_ID and ZENDESK_CLIENT_SECRET from an OAuth "
                "client, or ZENDESK_EMAIL and ZENDESK_API_TOKEN"
            )
        return self
