"""A connector's own settings, from the environment or `.env`."""

import os
from typing import Annotated, Self

from dotenv import dotenv_values
from pydantic import AfterValidator, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from tools.http.policy import fits_a_header
from tools.model.shop import ShopNeedsFix
from tools.shops.near_misses import corrections, given_names, misspelt


def _fit_for_a_header(value: SecretStr) -> SecretStr:
    if not fits_a_header(value.get_secret_value()):
        raise ValueError("it holds a character that no key has")
    return value


ShopKey = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]


class ShopSettings(BaseSettings):
    """A subclass sets `env_prefix`. Each field's description says what to write there."""

    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    @classmethod
    def load(cls) -> Self:
        """Raises `ShopNeedsFix`, which names the variable and never its value."""
        cls._refuse_near_misses()
        try:
            return cls()
        except ValidationError as error:
            problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
        if not problem["loc"]:
            raise ShopNeedsFix(f"{cause}.")
        name = str(problem["loc"][0])
        field = cls.model_fields.get(name)
        variable = (cls.model_config.get("env_prefix", "") + name if field else name).upper()
        fault = "is not set" if problem["type"] == "missing" else f"is wrong: {cause}"
        raise ShopNeedsFix(f"{variable} {fault}. {(field and field.description) or ''}".strip())

    @classmethod
    def _refuse_near_misses(cls) -> None:
        if prefix := cls.model_config.get("env_prefix"):
            given = given_names(dotenv_values(".env", encoding="utf-8-sig")) | given_names(os.environ)
            fields = cls.model_fields.items()
            ours = [str(field.validation_alias or prefix + name).upper() for name, field in fields]
            if meant := misspelt(given, ours):
                raise ShopNeedsFix(corrections(meant))
