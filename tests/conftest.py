import os
import sys

# Container images often turn bytecode off, and then every process that a test starts compiles the whole bot.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the other worker's core

import asyncio
import gc
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import settings
from redis import Redis as BlockingRedis

from bot.storage.clients import open_client
from tests.support.redis_servers import TOPOLOGIES

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

_OURS = (
    "SLACK_",
    "COUNTERSIGN_",
    "REDIS_URL",
    "HOST",
    "PORT",
    "MEDUSA_",
    "SHOPIFY_",
    "ZENDESK_",
    "GORGIAS_",
    "OTEL_",
)


def pytest_sessionstart():
    """Libraries and collected tests live to the end, so the collector need not keep walking them."""
    gc.set_threshold(50_000, 20, 20)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def _no_real_settings(monkeypatch, tmp_path):
    """A developer's own `.env`, rules and data must never be what a test runs against."""
    for name in list(os.environ):
        if name.startswith(_OURS) and name != "COUNTERSIGN_TEST_DATA":
            monkeypatch.delenv(name)
    monkeypatch.setenv("COUNTERSIGN_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def detector():
    from bot.privacy.detection.detector import Detector

    return Detector(lambda _: None)


@pytest.fixture(scope="session")
def embedder():
    from bot.ml.embedding import Embedder

    loaded = Embedder(lambda _: None)
    asyncio.run(loaded.start())
    asyncio.run(loaded.start_reranker())
    return loaded


@pytest.fixture(scope="session")
def redis_folder():
    from bot.local.redis_server import redis_binary

    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "redis.sock")
        options = [
            "--port",
            "0",
            "--unixsocket",
            socket,
            "--dir",
            folder,
            "--appendonly",
            "yes",
            "--save",
            "",
        ]
        server = subprocess.Popen([redis_binary(lambda _: None), *options], stdout=subprocess.DEVNULL)
        try:
            while not socket.exists():
                assert server.poll() is None, "Redis did not start"
                time.sleep(0.02)
            yield Path(folder)
        finally:
            server.terminate()
            server.wait()


def pytest_addoption(parser):
    parser.addoption("--redis", choices=TOPOLOGIES, help="run against this kind of Redis, over TCP")


@pytest.fixture(scope="session")
def topology(request, tmp_path_factory):
    with TOPOLOGIES[request.config.option.redis](tmp_path_factory.mktemp("redis")) as chosen:
        yield chosen


@pytest.fixture
def redis_url(request):
    if request.config.option.redis:
        (chosen := request.getfixturevalue("topology")).empty()
        return chosen.url
    url = f"unix://{request.getfixturevalue('redis_folder')}/redis.sock"
    with BlockingRedis.from_url(url) as client:
        client.flushall()
    return url


@pytest.fixture
async def redis(redis_url):
    async with open_client(redis_url) as client:
        yield client


@pytest.fixture
async def keyring(redis):
    from bot.privacy.keyring import open_keyring
    from tests.support.office import SECRET

    return await open_keyring(redis, SECRET)


@pytest.fixture
async def office(redis_url):
    from tests.support.office import open_office

    async with open_office(redis_url) as opened:
        yield opened
