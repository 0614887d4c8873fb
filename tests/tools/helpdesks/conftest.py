import pytest

from tests.support.zendesk import open_zendesk


@pytest.fixture
async def zendesk(monkeypatch):
    async with open_zendesk(monkeypatch) as running:
        yield running
