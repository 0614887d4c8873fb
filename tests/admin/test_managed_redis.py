"""A Redis as providers run it: no CONFIG, no append-only file, and eviction unless told otherwise."""

import pytest

from bot.admin.checks.storage import check_redis
from bot.app import run_bot, run_ingress
from bot.config.settings import load_settings
from bot.runtime.errors import SetupError
from bot.storage.clients import open_client
from bot.storage.compaction import may_keep_snapshots
from tests.support.office import SECRET
from tests.support.redis_servers import HOST, Server, wait_until

MANAGED = 'rename-command CONFIG ""\nappendonly no\n'


async def test_a_replica_stands_in_for_the_append_only_file(monkeypatch, tmp_path):
    async def verdicts():
        return [each.verdict async for each in check_redis(load_settings(), print)]

    monkeypatch.setenv("COUNTERSIGN_SECRET", SECRET)
    with Server(tmp_path / "master", MANAGED) as master:
        monkeypatch.setenv("REDIS_URL", master.url)
        assert await verdicts() == ["FAIL"]
        with Server(tmp_path / "replica", f"{MANAGED}replicaof {HOST} {master.port}\n"):
            wait_until(lambda: master.client.info()["connected_slaves"])
            assert await verdicts() == ["warn"]


@pytest.mark.parametrize("run", [run_bot, run_ingress])
async def test_no_role_starts_on_a_redis_that_evicts(office, monkeypatch, tmp_path, run):
    with Server(tmp_path / "redis", f"{MANAGED}maxmemory-policy volatile-lru\n") as server:
        ours = {"REDIS_URL": server.url, "SLACK_SIGNING_SECRET": "s"}
        for name, value in (office.environment(tmp_path / "data") | ours).items():
            monkeypatch.setenv(name, value)
        with pytest.raises(SetupError, match=r"volatile-lru.*noeviction"):
            async with run(load_settings(), print):
                pass


@pytest.mark.parametrize(("config", "kept"), [("", False), ("save 60 1\n", True), (MANAGED, True)])
async def test_snapshots_are_ruled_out_only_where_redis_says_so(tmp_path, config, kept):
    with Server(tmp_path / "redis", config) as server:
        async with open_client(server.url) as redis:
            assert await may_keep_snapshots(redis) is kept
