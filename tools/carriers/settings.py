"""The KARRIO_* settings. Without any of them, no label is bought."""

import os
from decimal import Decimal
from typing import Annotated

from dotenv import dotenv_values
from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl
from pydantic_settings import NoDecode, SettingsConfigDict

from tools.http.policy import require_https
from tools.shops.near_misses import given_names
from tools.shops.settings import ShopKey, ShopSettings
from tools.values.address import parse_address
from tools.values.postal import Address
from tools.values.result import Refusal


def _private(url: HttpUrl) -> HttpUrl:
    require_https(str(url))
    return url


def _address(text: object) -> object:
    try:
        return parse_address(text) if isinstance(text, str) else text
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None


class KarrioSettings(ShopSettings):
    model_config = SettingsConfigDict(env_prefix="KARRIO_")

    url: Annotated[HttpUrl, AfterValidator(_private)] = Field(
        description="Write the address of Karrio's API."
    )
    api_key: ShopKey = Field(description="Make a key in Karrio's dashboard, under Developers.")
    link_url: Annotated[HttpUrl, AfterValidator(_private)] = Field(
        description="Write the address at which customers reach Countersign's /labels/ path."
    )
    return_name: str = Field(description="Write the name that returns are addressed to.")
    return_address: Annotated[Address, NoDecode, BeforeValidator(_address)] = Field(
        description="Write where returns go, such as 58 Juniper Avenue, Portland, OR 97205, US."
    )
    return_phone: str | None = None
    service: str | None = None  # Karrio's code for it; otherwise the cheapest
    parcel_kg: Decimal = Field(Decimal(1), gt=0, le=1000, description="Write a usual parcel's weight.")

    @classmethod
    def load_if_set(cls) -> "KarrioSettings | None":
        given = given_names(dotenv_values(".env", encoding="utf-8-sig")) | given_names(os.environ)
        return cls.load() if given & {"KARRIO_URL", "KARRIO_API_KEY", "KARRIO_LINK_URL"} else None
