"""The `ZENDESK_` settings."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic_settings import SettingsConfigDict

from tools.helpdesks.connection import origin
from tools.shops.settings import ShopKey, ShopSettings


class ZendeskSettings(ShopSettings):
    model_config = SettingsConfigDict(env_prefix="ZENDESK_")

    url: Annotated[str, AfterValidator(lambda value: origin(value, "zendesk.com"))] = Field(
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
