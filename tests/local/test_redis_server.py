import asyncio
import os
import signal
import stat
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
import pytest
from redis.asyncio import Redis
from redis.exceptions import ConnectionError

from bot.local.redis_server import embedded_redis, redis_binary
from bot.runtime.errors import SetupError

OTHER_PROCESS = """
import asyncio, sys, pathlib
from bot.local.redis_server import embedded_redis
async def main():
    async with embedded_redis(pathlib.Path(sys.argv[1]), lambda _: None) as url:
        print(url, flush=True)
        await asyncio.sleep(120)
asyncio.run(main())
"""


def quiet(_):
    pass


@asynccontextmanager
async def another_process(folder):
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", OTHER_PROCESS, folder, stdout=asyncio.subprocess.PIPE
    )
    try:
        yield process, (await process.stdout.readline()).decode().strip()
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def ask(url, *command):
    async with Redis.from_url(url, decode_responses=True) as redis:
        return await redis.execute_command(*command)


async def server_pid(url):
    return (await ask(url, "INFO"))["process_id"]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def ends(pid):
    for _ in range(200):
        if not is_running(pid):
            return True
        await asyncio.sleep(0.05)
    return False


@pytest.mark.parametrize("name", ["a b#c?%20", "very long " * 15 + "é"], ids=["odd", "long"])
async def test_data_outlives_the_server_which_is_private_and_durable(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("r") / name
    async with embedded_redis(folder, quiet) as url, Redis.from_url(url, decode_responses=True) as redis:
        await redis.set("message", "kept")
        pid, config = await server_pid(url), await redis.config_get("*")
        assert stat.S_IMODE((await asyncio.to_thread(Path(config["unixsocket"]).stat)).st_mode) == 0o600
    assert (config["port"], config["save"], config["appendfsync"]) == ("0", "", "always")
    assert not is_running(pid)

    async with embedded_redis(folder, quiet) as url:
        assert await ask(url, "GET", "message") == "kept"


async def test_it_ends_when_its_only_user_is_killed(tmp_path):
    async with another_process(tmp_path) as (process, url):
        pid = await server_pid(url)
        process.kill()
        assert await ends(pid)


async def test_a_restart_right_after_a_kill_finds_the_data(tmp_path):
    async with another_process(tmp_path) as (_, url):
        await ask(url, "SET", "message", "kept")
    async with embedded_redis(tmp_path, quiet) as url:
        assert await ask(url, "GET", "message") == "kept"


async def test_a_second_user_shares_the_server_and_keeps_it_when_the_first_is_killed(tmp_path):
    async with another_process(tmp_path) as (first, first_url):
        pid = await server_pid(first_url)
        async with embedded_redis(tmp_path, quiet) as url:
            first.kill()
            await first.wait()
            await asyncio.sleep(0.3)
            assert await server_pid(url) == pid
    assert await ends(pid)


async def test_users_that_start_at_once_get_one_server(tmp_path):
    together = asyncio.Barrier(3)

    async def use():
        async with embedded_redis(tmp_path, quiet) as url:
            pid = await server_pid(url)
            await together.wait()
            return pid

    assert len(set(await asyncio.gather(use(), use(), use()))) == 1


async def test_a_server_that_dies_comes_back_with_its_data(tmp_path):
    async with embedded_redis(tmp_path, quiet) as url:
        await ask(url, "SET", "message", "kept")
        os.kill(await server_pid(url), signal.SIGKILL)
        async with asyncio.timeout(20):
            while True:
                try:
                    assert await ask(url, "GET", "message") == "kept"
                    break
                except ConnectionError:
                    await asyncio.sleep(0.1)


async def test_a_damaged_data_file_is_reported_in_one_line(tmp_path):
    async with embedded_redis(tmp_path, quiet) as url:
        await ask(url, "SET", "message", "kept")
    next(tmp_path.rglob("*.incr.aof")).write_text("not a command\r\n")

    with pytest.raises(SetupError, match=r"^Redis stopped while starting: .*append only file.*$"):
        async with embedded_redis(tmp_path, quiet):
            pass


async def test_a_data_folder_that_cannot_be_made_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="COUNTERSIGN_DATA_DIR"):
        async with embedded_redis(tmp_path / "file", quiet):
            pass


@pytest.mark.parametrize(("version", "taken"), [("7.2.4", True), ("6.0.16", False)])
def test_a_redis_on_the_path_is_taken_unless_too_old(tmp_path, monkeypatch, version, taken):
    program = tmp_path / "redis-server"
    program.write_text(f"#!/bin/sh\necho Redis server v={version}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (redis_binary(quiet) == program) is taken
