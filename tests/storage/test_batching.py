"""Commands that travel together keep their own answers and their own errors."""

import asyncio

import pytest
from redis import exceptions

from bot.storage.clients import open_client
from tests.support.redis_servers import Server


async def test_each_of_many_commands_gets_its_own_answer_in_few_round_trips(tmp_path):
    with Server(tmp_path) as server:
        async with open_client(server.url) as redis:
            await redis.set("word", "text")
            before = server.client.info("stats")["total_reads_processed"]
            dropped = asyncio.create_task(redis.echo("nobody waits for this"))
            await asyncio.sleep(0)
            dropped.cancel()
            wrong_type, unsendable, *counts = await asyncio.gather(
                redis.incr("word"),
                redis.set("none", None),
                *(redis.incr("count") for _ in range(200)),
                return_exceptions=True,
            )

            assert counts == list(range(1, 201))
            assert isinstance(wrong_type, exceptions.ResponseError)
            assert isinstance(unsendable, exceptions.DataError)
            assert server.client.info("stats")["total_reads_processed"] - before < 10


async def test_a_late_answer_is_not_taken_for_the_next_commands(tmp_path, monkeypatch):
    with Server(tmp_path) as server:
        async with open_client(server.url) as redis:
            with monkeypatch.context() as patch, pytest.raises(exceptions.TimeoutError):
                patch.setattr("bot.storage.batching.ANSWER_SECONDS", 0.05)
                server.client.client_pause(400)
                await redis.echo("late")
            assert await redis.echo("next") == b"next"

            server.kill()
            with pytest.raises(exceptions.ConnectionError):
                await redis.ping()
            server.start()
            assert await redis.echo("again") == b"again"
