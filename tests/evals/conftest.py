from datetime import UTC, datetime

import pytest
from aiohttp import web

from bot.app.web import listening
from tests.support.model import ScriptedModel
from tools.shops.sample import sample_shop


@pytest.fixture
def sample():
    return sample_shop(datetime.now(UTC).date())


@pytest.fixture
async def model():
    """A scripted model, with its base URL as `url`."""
    scripted, app = ScriptedModel(), web.Application()
    scripted.attach(app)
    async with listening(app, "127.0.0.1", 0) as port:
        scripted.url = f"http://127.0.0.1:{port}/v1"
        yield scripted
    assert scripted.faults == []
