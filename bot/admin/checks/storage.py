"""Whether Redis will keep what the bot has acknowledged."""

from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from bot.admin.checks.finding import Finding, Findings, failure, fine, warning
from bot.config.settings import Settings
from bot.local.redis_server import embedded_redis
from bot.ml.downloads import Progress
from bot.privacy.keyring import check_secret
from bot.privacy.secret import current_secret
from bot.runtime.errors import SetupError
from bot.storage.clients import each_server, is_cluster
from bot.storage.connection import open_redis
from bot.storage.eviction import eviction_problem

_OLDEST = (7, 2)
_NEARLY_FULL = 0.8


async def check_redis(settings: Settings, report: Progress) -> Findings:
    async with AsyncExitStack() as stack:
        if settings.redis_url is None:
            url = await stack.enter_async_context(embedded_redis(settings.data_dir, report))
        else:
            url = settings.redis_url.get_secret_value()
        redis = await stack.enter_async_context(open_redis(url))
        servers = await stack.enter_async_context(each_server(redis))
        if settings.redis_url is None:
            named = {f"The embedded one in {settings.data_dir}": redis}
        elif urlsplit(url).scheme.endswith("+sentinel"):
            replicas = [await stack.enter_async_context(each) for each in await _replicas(redis, url)]
            named = {"The master": redis} | {f"The replica at {_address(each)}": each for each in replicas}
        else:
            kind = "The Cluster's node" if is_cluster(redis) else "The server"
            named = {f"{kind} at {_address(each)}": each for each in servers}
        for name, server in sorted(named.items()):
            for finding in await _about_server(name, server):
                yield finding
        try:
            await check_secret(redis, *current_secret(settings))
        except SetupError as error:
            yield failure(str(error))


async def _replicas(master: Redis, url: str) -> list[Redis]:
    """Any of them may become the master, with its own configuration."""
    options = master.connection_pool.connection_kwargs
    shared = ("ssl_", "socket_connect_timeout", "socket_timeout", "username", "password")
    login = {name: value for name, value in options.items() if name.startswith(shared)}
    return [
        Redis(
            host=each["ip"],
            port=each["port"],
            ssl=url.startswith("rediss"),
            retry=Retry(NoBackoff(), 0),
            **login,
        )
        for name, each in (await master.info("replication")).items()
        if name.startswith("slave") and isinstance(each, dict)
    ]


def _address(server: Redis) -> str:
    options = server.connection_pool.connection_kwargs
    return str(options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}")


async def _about_server(name: str, server: Redis) -> list[Finding]:
    try:
        facts = dict(await server.info())
    except RedisError as error:
        return [
            failure(f"{name} does not answer ({str(error).rstrip('.')}): check that it is up and in reach.")
        ]
    with suppress(ResponseError):  # a managed Redis often has no CONFIG
        facts["appendfsync"] = (await server.config_get("appendfsync")).get("appendfsync")
    problems = list(_problems(name, facts))
    try:
        await server.eval("return 1", 0)
    except ResponseError:
        problems.append(failure(f"{name} runs no Lua script for this user: give it +@scripting in its ACL."))
    program = f"Valkey {facts['valkey_version']}" if "valkey_version" in facts else f"Redis {_version(facts)}"
    return problems or [fine(f"{name}: {program}, append-only file on, no eviction.")]


def _version(facts: dict[str, Any]) -> str:
    return str(facts.get("redis_version", "0"))


def _without_a_file(name: str, facts: dict[str, Any]) -> Finding:
    if facts.get("connected_slaves") or facts.get("role") == "slave":
        return warning(
            f"{name} keeps no append-only file and relies on replication: a failover can lose the last "
            "writes, and losing every node loses open cards. Keep automatic failover and backups on."
        )
    return failure(
        f"{name} has no append-only file and no replica, so a restart loses open cards and the record of "
        "what was done: set `appendonly yes` or, where that is not offered, add a replica."
    )


def _problems(name: str, facts: dict[str, Any]) -> Iterator[Finding]:
    if tuple(int(part) for part in _version(facts).split(".")[:2]) < _OLDEST:
        yield failure(f"{name} is Redis {_version(facts)}: upgrade it to 7.2 or later, or use Valkey.")
    if not facts.get("aof_enabled"):
        yield _without_a_file(name, facts)
    elif facts.get("aof_last_write_status", "ok") != "ok":
        yield failure(f"{name} can't write its append-only file: free some space on its disk.")
    elif facts.get("appendfsync") == "no":
        yield warning(f"{name} may lose half a minute of writes in a power cut: set `appendfsync everysec`.")
    if (eviction := facts.get("maxmemory_policy")) is None:
        yield warning(f"{name} does not tell its eviction policy: make sure that it is `noeviction`.")
    elif problem := eviction_problem(name, eviction):
        yield failure(problem)
    if facts.get("maxmemory") and (share := facts["used_memory"] / facts["maxmemory"]) > _NEARLY_FULL:
        yield warning(
            f"{name} uses {share:.0%} of its memory, and refuses writes when full: raise `maxmemory`."
        )
