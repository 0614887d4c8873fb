"""A process that can't store a message must not look healthy."""

import pytest

from bot.storage.clients import each_server

GAUGE = b"\ncountersign_inbox_waiting "


@pytest.mark.parametrize("setting", ["maxmemory", "min-replicas-to-write"])
async def test_a_redis_that_answers_but_refuses_writes_shows_in_the_probe_and_the_metrics(
    bots, redis, setting
):
    (bot,) = bots.running
    async with each_server(redis) as servers:
        try:
            for server in servers:
                await server.config_set(setting, 2)
            assert (await bot.not_ready()).startswith("Redis refuses writes")
            assert GAUGE + b"NaN" in await bot.tracing.metrics_page()
        finally:
            for server in servers:
                await server.config_set(setting, 0)
    assert await bot.not_ready() is None
    assert GAUGE + b"0.0" in await bot.tracing.metrics_page()
