"""Taking deleted records off Redis's disk.

The append-only file keeps every write until it is rewritten, sealed messages and erased keys included.
"""

import asyncio

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError, ResponseError

from bot.storage.clients import each_server

log = structlog.get_logger()

INTERVAL_SECONDS = 300
_TURN_KEY = "cs:compaction"


async def compact(redis: Redis) -> bool:
    """Rewrite the append-only file, if there is one, and wait. False when Redis would not or could not."""
    async with each_server(redis) as servers:
        return all([await _compact_one(server) for server in servers])


async def may_keep_snapshots(redis: Redis) -> bool:
    """Whether deleted records may outlive `compact` in a snapshot, which no command of ours reaches."""
    async with each_server(redis) as servers:
        return any([await _may_keep_snapshots(server) for server in servers])


async def _may_keep_snapshots(redis: Redis) -> bool:
    try:
        has_file = (await redis.info("persistence")).get("aof_enabled")
        return not has_file or (await redis.config_get("save")).get("save") != ""
    except ResponseError:  # a managed Redis has no CONFIG, and its provider takes the snapshots
        return True


async def _compact_one(redis: Redis) -> bool:
    try:
        if not (await redis.info("persistence")).get("aof_enabled"):
            return True
        async with asyncio.timeout(120):
            await _idle(redis)  # a rewrite under way began before the deletion
            await redis.bgrewriteaof()
            return await _idle(redis)
    except (ResponseError, TimeoutError):
        return False


async def _idle(redis: Redis) -> bool:
    while True:
        state = await redis.info("persistence")
        if not state.get("aof_rewrite_in_progress") and not state.get("aof_rewrite_scheduled"):
            return bool(state.get("aof_last_bgrewrite_status") == "ok")
        await asyncio.sleep(0.05)


async def keep_compact(redis: Redis, interval: float = INTERVAL_SECONDS) -> None:
    """Compact once an interval, whichever worker gets there first."""
    warned = False
    while True:
        try:
            our_turn = await redis.set(_TURN_KEY, 1, nx=True, px=int(interval * 1000))
            if our_turn and not await compact(redis) and not warned:
                warned = True
                log.warning("Redis refused BGREWRITEAOF: deleted records stay on its disk until it compacts")
        except RedisError:
            log.warning("compaction skipped: Redis is away")
        await asyncio.sleep(interval / 10)
