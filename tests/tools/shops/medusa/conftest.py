import os
from contextlib import closing, nullcontext

import httpx
import pytest

from bot.slack.client import outbox
from tests.support.desk import Bots
from tests.tools.shops.medusa import server
from tests.tools.shops.medusa.bench import MedusaBench, Merchant
from tools.shops.contract import LossyTransport, OrderSeed
from tools.shops.contract.clerk import HOME, PRICES, Clerk, unique_word
from tools.shops.medusa import MedusaSettings, MedusaShop


@pytest.fixture(scope="session")
def merchant():
    """In the Medusa that `python -m tests.tools.shops.medusa` keeps running, or else in a new one."""
    kept = os.environ.get("TEST_MEDUSA_URL")
    medusa = nullcontext((kept, os.environ["TEST_MEDUSA_KEY"])) if kept else server.running_medusa()
    with medusa as (url, key), closing(Merchant(url, key)) as opened:
        if not kept:
            opened.open_store()
        opened.look_around()
        yield opened


@pytest.fixture
async def bench(merchant):
    transport = LossyTransport(httpx.AsyncHTTPTransport(limits=httpx.Limits(max_keepalive_connections=0)))
    shop = MedusaShop(MedusaSettings(url=merchant.url, api_key=merchant.key), transport)
    await shop.check()
    yield MedusaBench(merchant, shop, transport)
    await shop.close()


@pytest.fixture
async def clerk(bench):
    return Clerk(
        bench, await bench.shop.get_product(await bench.add_product(f"Parka {unique_word()}", PRICES))
    )


@pytest.fixture
def sell(clerk, merchant):
    async def sold(*lines, percent_off=0, name=None, **payment):
        seed = OrderSeed(
            lines, f"{unique_word()}@example.com", "Ingrid Okafor", HOME, percent_off=percent_off
        )
        record = merchant.sell(seed, name=name, **payment)
        return record, await clerk.shop.get_order(f"#{name or record['display_id']}")

    return sold


@pytest.fixture
def policy():
    return ""


@pytest.fixture
async def desk(office, merchant, detector, monkeypatch, tmp_path, policy):
    """The bot finds Medusa by its settings alone."""
    monkeypatch.setattr(outbox, "POST_INTERVAL_SECONDS", 0)
    (tmp_path / "countersign.toml").write_text(policy)
    bots = Bots(office, None, detector, monkeypatch, tmp_path / "countersign.toml")
    await bots.start(
        **office.environment(tmp_path / "data"),
        SLACK_APP_TOKEN=office.slack.app_token,
        COUNTERSIGN_SHOP="medusa",
        MEDUSA_URL=merchant.url,
        MEDUSA_API_KEY=merchant.key,
    )
    yield office
    await bots.stop()
    assert office.slack.refusals == []
