"""`[models]` in countersign.toml: further models, which one gets a call, and what they cost."""

import json
import re
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from bot.config.settings import Headers, ModelApi, WebAddress, is_local_model


def _variable_name(value: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", value):
        raise ValueError("give the name of an environment variable, such as BACKUP_MODEL_KEY, not the key")
    return value


def _hosted(name: str) -> str:
    if is_local_model(name):
        raise ValueError("the local model can't share turns with others; it can only be COUNTERSIGN_MODEL")
    return name


def _as_json(fields: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(json.loads(json.dumps(fields, default=float, allow_nan=False)))  # TOML gives Decimals
    except (TypeError, ValueError):
        raise ValueError("use only what JSON has: text, numbers, true, false, lists and tables") from None


PerMillionTokens = Annotated[Decimal, Field(ge=0)]
Temperature = Annotated[float, Field(ge=0, le=2)]


class _Table(BaseModel, extra="forbid", frozen=True):
    pass


class EndpointOptions(_Table):
    """Without a `url` it is another model on the main model's server, with that server's key and API."""

    model: Annotated[str, Field(min_length=1), AfterValidator(_hosted)] = Field(
        description="The model's name"
    )
    url: WebAddress | None = Field(None, description="Unset, it shares the main model's server and key")
    key_env: Annotated[str, AfterValidator(_variable_name)] | None = Field(
        None, description="The key's variable"
    )
    api: ModelApi | None = Field(None, description="As COUNTERSIGN_MODEL_API")
    stream: bool | None = Field(None, description="As COUNTERSIGN_MODEL_STREAM")
    timeout_seconds: float | None = Field(None, gt=0, allow_inf_nan=False, description="For one reply")
    options: Annotated[dict[str, Any], AfterValidator(_as_json)] = Field(
        {}, description="Request fields to add"
    )
    headers: Headers = Field({}, description="Request headers to add")
    omit: tuple[str, ...] = Field((), description="Request fields to leave out")


class Price(_Table):
    input: PerMillionTokens = Field(description="Per million tokens, by the model's name")
    output: PerMillionTokens = Field(description="Per million tokens")
    cached_input: PerMillionTokens | None = Field(None, description="Unset, as input")
    cache_write: PerMillionTokens | None = Field(None, description="Unset, as input")


class Temperatures(_Table):
    decide: Temperature | None = Field(None, description="For choosing what to do")
    answer: Temperature | None = Field(None, description="For wording the answer")
    retry: Temperature | None = Field(None, description="For rewording a reply that was held back")


class Split(_Table):
    endpoint: str = Field(description="The endpoint to compare with")
    share: float = Field(0.5, ge=0, le=1, description="Its share of conversations")


class ModelOptions(_Table):
    endpoints: dict[str, EndpointOptions] = {}
    prices: dict[str, Price] = {}  # by the model's name
    fallback: str | None = Field(None, description="The endpoint that takes over after a failure")
    cheap: str | None = Field(None, description="The endpoint for simple questions")
    split: Split | None = None
    temperatures: Temperatures = Temperatures()
    max_concurrent_calls: int = Field(200, ge=1, description="Per process; further calls wait")

    @property
    def roles(self) -> dict[str, str]:
        """The endpoint of each role that is filled."""
        named = {
            "fallback": self.fallback,
            "cheap": self.cheap,
            "split": self.split.endpoint if self.split else None,
        }
        return {role: name for role, name in named.items() if name is not None}

    @model_validator(mode="after")
    def _roles_name_endpoints(self) -> Self:
        for role, name in self.roles.items():
            if name not in self.endpoints:
                raise ValueError(f"{role} names {name!r}, but there is no [models.endpoints.{name}]")
        return self
