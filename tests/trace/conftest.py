import asyncio

import pytest
from typer.testing import CliRunner

from bot.app import replaying
from bot.cli.trace import app
from bot.runtime.errors import SetupError


@pytest.fixture
def traces(bots):
    return bots.stores.traces


@pytest.fixture
def latest(bots):
    async def of_kind(kind="message"):
        traces = bots.stores.traces  # a restart opens them anew
        return await traces.get((await traces.search(kind)).items[0].id)

    return of_kind


@pytest.fixture
def command(detector, monkeypatch):
    """`countersign trace`, beside the running bot. Gives what it printed, or its complaint."""
    monkeypatch.setattr(replaying, "load_detector", lambda _: detector)

    def run(*words):
        try:
            return CliRunner().invoke(app, words, catch_exceptions=False).stdout
        except SetupError as error:
            return f"error: {error}"

    return lambda *words: asyncio.to_thread(run, *words)
