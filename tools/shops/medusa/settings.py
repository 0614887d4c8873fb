"""MEDUSA_URL, MEDUSA_API_KEY and MEDUSA_TIME_ZONE."""

import re
from zoneinfo import ZoneInfo

from pydantic import Field, HttpUrl, SecretStr, field_validator
from pydantic_settings import SettingsConfigDict

from tools.shops.settings import ShopKey, ShopSettings
from tools.values.text import _

WHERE_KEYS_ARE = _("Make a key in Medusa's admin, under Settings > Secret API Keys.")


class MedusaSettings(ShopSettings):
    model_config = SettingsConfigDict(env_prefix="MEDUSA_")

    url: HttpUrl = Field(
        description="Write the address of Medusa's backend, such as https://api.example.com."
    )
    api_key: ShopKey = Field(description=WHERE_KEYS_ARE)
    time_zone: ZoneInfo = Field(
        default=ZoneInfo("UTC"), description="Write the shop's time zone, such as America/Los_Angeles."
    )

    @field_validator("api_key")
    @classmethod
    def _is_secret(cls, key: SecretStr) -> SecretStr:
        if key.get_secret_value().startswith("pk_"):
            raise ValueError("it is a publishable key, which is for a storefront")
        return key

    @property
    def admin_url(self) -> str:
        """People paste the address of the page that they have open."""
        prefix = re.sub(r"/(?:app|admin)(?:/.*)?$", "", self.url.path or "").rstrip("/")
        return f"{self.url.scheme}://{self.url.host}:{self.url.port}{prefix}/admin/"
