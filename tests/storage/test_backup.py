"""Backup and restore, step by step as docs/operations.md gives them, on a Redis with infra/redis.conf."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.data import ROOT
from tests.support.office import AGENT
from tests.support.redis_servers import Server, wait_until
from tests.support.small_shop import ALSO_PENDING, PENDING
from tools.shops.builtin import BuiltinShop


@pytest.fixture
def server(tmp_path):
    config = (ROOT / "infra" / "redis.conf").read_text().replace("dir /data\n", "")
    with Server(tmp_path / "redis", config) as running:
        yield running


@pytest.fixture
def redis_url(server):
    return server.url


def back_up(server, data, backup):
    backup.mkdir()
    client = server.binary.with_name(server.binary.name.replace("server", "cli"))
    subprocess.run([client, "-u", server.url, "--rdb", backup / "dump.rdb"], check=True, capture_output=True)
    for file in data.glob("*.sqlite3"):
        with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect(backup / file.name)) as copy:
            live.backup(copy)


def restore(server, backup):
    server.kill()
    shutil.rmtree(server.folder / "appendonlydir")
    shutil.copy(backup / "dump.rdb", server.folder)
    server.start("--appendonly", "no")
    server.client.config_set("appendonly", "yes")
    wait_until(
        lambda: not any(map(server.client.info().get, ("aof_rewrite_in_progress", "aof_rewrite_scheduled")))
    )
    server.kill()
    (server.folder / "dump.rdb").unlink()
    server.start()


async def test_a_restored_backup_has_its_cards_and_history_and_repeats_no_change(
    desk, bots, shop, server, tmp_path
):
    waiting, decided_since = [
        await desk.proposes("cancel_order", order_id=order, reason="no longer needed")
        for order in (PENDING, ALSO_PENDING)
    ]
    value = decided_since.card.all_buttons[0]["value"]
    back_up(server, tmp_path / "data", tmp_path / "backup")
    await desk.clicks(AGENT, decided_since.card)

    await bots.stop()
    restore(server, tmp_path / "backup")
    await desk.redis.connection_pool.disconnect()
    await bots.start()

    await desk.clicks(AGENT, decided_since.card, value=value)
    assert len(shop.writes) == 1
    await desk.clicks(AGENT, waiting.card)
    assert "Done." in waiting.card.all_text
    await waiting.says("what did I ask for?")
    assert "please see to this" in desk.model.last_prompt
    assert (await bots.stores.audit.verify())[0] >= 4
    assert (await BuiltinShop(tmp_path / "backup").get_order(PENDING)).status == "pending"
