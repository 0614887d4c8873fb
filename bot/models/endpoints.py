"""Where each hosted model is and how to reach it, from the settings and `[models.endpoints]`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import SecretStr

from bot.config.models import EndpointOptions
from bot.config.settings import ModelApi, Settings, read_key
from bot.runtime.errors import SetupError
from tools.values.text import all_of

ANTHROPIC_HOST = "api.anthropic.com"
_PATHS: dict[ModelApi, str] = {
    "chat": "/chat/completions",
    "responses": "/responses",
    "anthropic": "/messages",
}


@dataclass(frozen=True)
class SettingNames:
    """What an admin must look at when a call fails."""

    key: str = "COUNTERSIGN_MODEL_KEY"
    address: str = all_of(["COUNTERSIGN_MODEL", "COUNTERSIGN_MODEL_URL"])
    api: str = "COUNTERSIGN_MODEL_API"
    headers: str = "COUNTERSIGN_MODEL_HEADERS"


@dataclass(frozen=True)
class Endpoint:
    name: str
    model: str
    url: str
    key: SecretStr | None
    api: ModelApi | None  # None: Chat Completions, until the model asks for the Responses API
    stream: bool
    timeout: float
    extra: Mapping[str, Any]  # request fields; None leaves one out
    headers: Mapping[str, str]
    settings: SettingNames

    def url_for(self, api: ModelApi) -> httpx.URL:
        url = httpx.URL(self.url)
        base = url.path.rstrip("/")
        for path in _PATHS.values():
            base = base.removesuffix(path)
        if api == "anthropic" and not base.endswith("/v1"):
            base += "/v1"  # Anthropic gives its base URL without the version, OpenAI with it
        return url.copy_with(path=base + _PATHS[api])


def main_endpoint(settings: Settings) -> Endpoint:
    settings.require_model()
    assert settings.model is not None and settings.model_url is not None
    return Endpoint(
        name="COUNTERSIGN_MODEL",
        model=settings.model,
        url=settings.model_url,
        key=settings.model_key,
        api=settings.model_api or _api_at(settings.model_url),
        stream=settings.model_stream,
        timeout=settings.model_timeout_seconds,
        extra=settings.model_options,
        headers=settings.model_headers,
        settings=SettingNames(),
    )


def named_endpoint(name: str, options: EndpointOptions, main: Endpoint) -> Endpoint:
    table = f"[models.endpoints.{name}]"
    if options.url is None:
        key, key_setting, api, stream = main.key, main.settings.key, main.api, main.stream
    else:  # the main key is for the main server alone
        key, key_setting, api, stream = None, f"key_env in {table}", _api_at(options.url), False
    if options.key_env is not None:
        key, key_setting = read_key(options.key_env), options.key_env
        if key is None:
            raise SetupError(f"{options.key_env} is not set: {table} takes its key from it; put it in .env.")
    return Endpoint(
        name=name,
        model=options.model,
        url=options.url or main.url,
        key=key,
        api=options.api or api,
        stream=stream if options.stream is None else options.stream,
        timeout=options.timeout_seconds or main.timeout,
        extra=options.options | dict.fromkeys(options.omit),
        headers={**(main.headers if options.url is None else {}), **options.headers},
        settings=SettingNames(
            key_setting, f"model and url in {table}", f"api in {table}", f"headers in {table}"
        ),
    )


def _api_at(url: str) -> ModelApi | None:
    address = httpx.URL(url)
    for api, path in _PATHS.items():
        if address.path.rstrip("/").endswith(path):
            return None if api == "chat" else api  # a model may still ask for the Responses API
    return "anthropic" if address.host == ANTHROPIC_HOST else None
