"""A Redis that evicts would drop waiting cards and messages in silence, as they all have an expiry."""

from contextlib import suppress

from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.runtime.errors import SetupError
from bot.storage.clients import each_server


def eviction_problem(name: str, policy: str | None) -> str | None:
    if policy in (None, "noeviction"):
        return None
    return (
        f"{name} has the eviction policy {policy}, so it drops cards and messages when it is full: "
        "set `maxmemory-policy noeviction` (on a managed Redis, in its parameters)."
    )


async def require_no_eviction(redis: Redis) -> None:
    """By INFO, as a managed Redis has no CONFIG."""
    async with each_server(redis) as servers:
        for server in servers:
            with suppress(RedisError):  # a Cluster works with a node down
                policy = (await server.info("memory")).get("maxmemory_policy")
                if problem := eviction_problem("The Redis at REDIS_URL", policy):
                    raise SetupError(problem)
