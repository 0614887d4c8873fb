import pytest

from tests.support.console import TOKEN, Console, serving
from tests.support.office import RETURNS


@pytest.fixture(autouse=True)
def _console_settings(_no_real_settings, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_CONSOLE_TOKEN", TOKEN)
    monkeypatch.setenv("COUNTERSIGN_API_CHANNEL", RETURNS)


@pytest.fixture
async def console(bots):
    async with serving(lambda: bots.running[0]) as client:
        yield Console(client, bots)
