import tomllib
from decimal import Decimal

import pytest

from bot.app.web import listening
from bot.config.models import ModelOptions
from bot.config.settings import Settings
from bot.models import hosted
from bot.models.routing import build_model
from tests.models.stand_ins.provider import Provider


@pytest.fixture
async def provider():
    provider = Provider()
    async with listening(provider.app, "127.0.0.1", 0) as port:
        provider.url = f"http://127.0.0.1:{port}/v1"
        yield provider
    assert provider.faults == []


@pytest.fixture
async def connect(provider, monkeypatch):
    """Builds a model from the text of `[models]`, where $URL is the provider's, and from settings."""
    monkeypatch.setattr(hosted, "FIRST_WAIT_SECONDS", 0.01)
    built = []

    def connect(toml="", **settings):
        options = tomllib.loads(toml.replace("$URL", provider.url), parse_float=Decimal)
        settings = {"model": "main", "model_url": provider.url, "model_key": "main-key"} | settings
        built.append(build_model(Settings(**settings), ModelOptions.model_validate(options), pytest.fail))
        return built[-1]

    yield connect
    for model in built:
        await model.close()
