import json
from functools import cache, partial

import httpx
import pytest

from bot.evals.flaky_shop import FlakyShop
from bot.ml.embedding import Embedder
from bot.runtime.logs import configure_logs
from bot.slack.client import outbox
from tests.support.counter import Counter, order
from tests.support.data import ROOT
from tests.support.desk import Bots
from tests.support.small_shop import small_shop

MANIFEST = json.loads((ROOT / "infra" / "slack-manifest.json").read_text())


@pytest.fixture
async def shop(tmp_path):
    flaky = FlakyShop(tmp_path / "data")
    flaky.real.import_data(small_shop())
    yield flaky
    await flaky.close()


@pytest.fixture
def counter(tmp_path):
    """With one delivered order: headphones, two shirts and a mug, paid by card."""
    counter = Counter(tmp_path)
    counter.has(order())
    return counter


@pytest.fixture
def warm_embedder(embedder, monkeypatch):
    """The bot's own would still be loading when a test asks it."""
    for method in ("embed", "embed_words", "read"):
        monkeypatch.setattr(Embedder, method, staticmethod(partial(getattr(Embedder, method), embedder)))
    return embedder


@pytest.fixture(scope="session")
def _remembered():
    """What each bot would work out anew, to the same result: the trusted certificates, and the name model's
    reading of the few passages that most stories share."""
    from bot.privacy.detection.ner import NameModel

    read = cache(NameModel.read)
    return [
        (httpx, "create_ssl_context", cache(httpx.create_ssl_context)),
        (NameModel, "read", lambda model, words: list(read(model, tuple(words)))),
    ]


@pytest.fixture
async def bots(office, shop, detector, _remembered, monkeypatch, tmp_path):
    for each in _remembered:
        monkeypatch.setattr(*each)
    configure_logs()
    monkeypatch.setattr(outbox, "POST_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(
        "bot.handlers.messages.progress.SIGN_SECONDS", 3600
    )  # so a busy machine makes no turn a slow one
    office.slack.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
    running = Bots(office, shop, detector, monkeypatch, tmp_path / "countersign.toml")
    await running.start(**office.environment(tmp_path / "data"), SLACK_APP_TOKEN=office.slack.app_token)
    yield running
    await running.stop()


@pytest.fixture
def desk(office, bots):
    """The office with the bot at work in it. Whatever the bot sent, Slack would have taken."""
    yield office
    assert office.slack.refusals == []
