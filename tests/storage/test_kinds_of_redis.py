"""`pytest --redis KIND` runs any test on these. Here one story does so in every run."""

import pytest

from bot.runtime.errors import SetupError
from bot.storage.compaction import compact
from bot.storage.connection import open_redis
from tests.support import redis_servers
from tests.support.office import AGENT
from tests.support.small_shop import PENDING


@pytest.fixture(params=["cluster", "tls"])
def redis_url(request, tmp_path):
    with redis_servers.TOPOLOGIES[request.param](tmp_path / "redis") as topology:
        yield topology.url


async def test_a_card_is_made_approved_and_audited(desk, bots, shop):
    thread = await desk.proposes("cancel_order", order_id=PENDING, reason="no longer needed")
    await desk.clicks(AGENT, thread.card)
    assert "Done." in thread.card.all_text
    assert len(shop.writes) == 1
    assert (await bots.stores.audit.verify())[0] >= 3
    assert await compact(bots.stores.redis)


async def test_a_wrong_login_or_an_unknown_authority_is_named_and_no_password_shown(tmp_path):
    with redis_servers.tls(tmp_path) as topology:
        wrong = {
            "refused the login": topology.url.replace("word", "wort"),
            "ssl_ca_certs": topology.url.partition("?")[0],
            "write it as": "redis+sentinel://:word@127.0.0.1",
        }
        for named, url in wrong.items():
            with pytest.raises(SetupError, match=named) as raised:
                async with open_redis(url):
                    pass
            assert "p%40ss" not in str(raised.value)
