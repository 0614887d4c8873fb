"""A client for each way of running Redis: one server, Sentinel, or a Cluster."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any, cast
from urllib.parse import unquote, urlsplit

from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.cluster import ClusterPipeline
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import Sentinel, SentinelConnectionPool
from redis.backoff import ConstantBackoff, NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.exceptions import RedisClusterException, RedisError

from bot.runtime.tasks import alongside
from bot.storage.batching import ANSWER_SECONDS, BatchingRedis

CONNECTIONS = 64
_TIME_OUTS: dict[str, Any] = {"socket_connect_timeout": 2, "socket_timeout": ANSWER_SECONDS}
_POOL: dict[str, Any] = {"max_connections": CONNECTIONS, "timeout": 5}
_SENTINEL = "+sentinel"
_SENTINEL_PORT = 26379
_FOLLOW_SECONDS = 0.5


@asynccontextmanager
async def open_client(url: str) -> AsyncIterator[Redis]:
    """A Cluster is recognised by asking the node that the URL names. Raises ValueError for a bad URL."""
    async with AsyncExitStack() as stack:
        if urlsplit(url).scheme.endswith(_SENTINEL):
            yield await _through_sentinel(url, stack)
            return
        pool = BlockingConnectionPool.from_url(url, **_POOL, **_TIME_OUTS)
        server = await stack.enter_async_context(BatchingRedis.from_pool(pool))
        if not (await server.info("cluster")).get("cluster_enabled"):
            yield server
            return
        cluster = _Cluster.from_url(
            url, max_connections=2**16, retry=Retry(ConstantBackoff(0.1), 2), **_TIME_OUTS
        )
        with _as_connection_errors():
            await stack.enter_async_context(cluster)
        yield cast(Redis, cluster)


def is_cluster(redis: object) -> bool:
    return isinstance(redis, RedisCluster)


@asynccontextmanager
async def each_server(redis: Redis) -> AsyncIterator[list[Redis]]:
    """For commands that concern a server rather than a key. A Cluster's replicas are among them."""
    client: object = redis
    if not isinstance(client, RedisCluster):
        yield [redis]
        return
    pools = (
        BlockingConnectionPool(connection_class=node.connection_class, **node.connection_kwargs)
        for node in client.get_nodes()
    )
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(Redis.from_pool(pool)) for pool in pools]


class _SentinelPool(SentinelConnectionPool, BlockingConnectionPool):  # type: ignore[misc]
    """Waits for a free connection, where Sentinel's own pool would fail."""

    async def follow_master(self) -> None:
        """After a planned failover the old master takes writes for ten seconds more, and then loses them."""
        while True:
            await asyncio.sleep(_FOLLOW_SECONDS)
            with suppress(RedisError):
                await self.get_master_address()  # type: ignore[no-untyped-call]


async def _through_sentinel(url: str, stack: AsyncExitStack) -> Redis:
    parts = urlsplit(url)
    login, at, hosts = parts.netloc.rpartition("@")
    service, _, database = unquote(parts.path).strip("/").partition("/")
    addresses = [urlsplit(f"//{each}") for each in hosts.split(",")]
    if not service or not all(each.hostname for each in addresses):
        raise ValueError("a Sentinel URL needs hosts and a service")
    options = {**_TIME_OUTS, **parse_url(f"redis://{login}{at}master/{database}?{parts.query}")}
    options["ssl"] = parts.scheme.startswith("rediss")
    del options["host"]
    asking = {name: value for name, value in options.items() if name.startswith(("ssl", "socket_"))}
    asking |= {"password": options.pop("sentinel_password", None), "retry": Retry(NoBackoff(), 0)}
    sentinel = Sentinel(
        [(str(each.hostname), each.port or _SENTINEL_PORT) for each in addresses], sentinel_kwargs=asking
    )
    for each in sentinel.sentinels:
        stack.push_async_callback(each.aclose)
    master: Redis = sentinel.master_for(service, connection_pool_class=_SentinelPool, **_POOL, **options)
    await stack.enter_async_context(master)
    await stack.enter_async_context(alongside(cast(_SentinelPool, master.connection_pool).follow_master()))
    return master


@contextmanager
def _as_connection_errors() -> Iterator[None]:
    # "No node answers" is not a RedisError, and so would pass every handler that waits for Redis.
    try:
        yield
    except RedisClusterException as error:
        raise RedisConnectionError(str(error)) from error


class _Pipeline(ClusterPipeline):
    async def execute(self, raise_on_error: bool = True, allow_redirections: bool = True) -> list[Any]:
        with _as_connection_errors():
            return await super().execute(raise_on_error, allow_redirections)


class _Cluster(RedisCluster):
    """Behaves as the client of a single server does."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._room = asyncio.Semaphore(CONNECTIONS)

    async def execute_command(self, *words: Any, **options: Any) -> Any:
        with _as_connection_errors():
            async with self._room:
                return await super().execute_command(*words, **options)

    def pipeline(self, transaction: Any = None, shard_hint: Any = None) -> ClusterPipeline:
        return _Pipeline(self, transaction)  # type: ignore[abstract]
