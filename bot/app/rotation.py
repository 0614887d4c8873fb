"""After a change of secret, all that Redis holds is sealed and keyed anew before anything else runs.

The writes are first listed in Redis and only then made, so a start that is cut short is finished by the next.
"""

import asyncio
import json
from base64 import b64decode, b64encode

import structlog
from redis.asyncio import Redis
from redis.asyncio.lock import Lock
from redis.exceptions import OutOfMemoryError

from bot.app.renewal import Renewal
from bot.inbox.scripts import WAKE_CHANNEL
from bot.ml.downloads import Progress
from bot.privacy.keyring import Keyring, check_secret, open_keyring
from bot.runtime.errors import SetupError
from bot.storage.clients import each_server
from bot.storage.compaction import compact

log = structlog.get_logger()

LOCK_SECONDS = 30
PATIENCE_SECONDS = 5.0

_LOCK = "cs:{rotation}:lock"
_DRAFT = "cs:{rotation}:draft"
_WRITES = "cs:{rotation}:writes"
_BATCH = 200


async def open_renewed_keyring(
    redis: Redis, secret: str, previous_secret: str | None, report: Progress
) -> Keyring:
    if not await check_secret(redis, secret, previous_secret):
        keyring = await open_keyring(redis, secret)
        if keyring.is_renewed and not await redis.exists(_WRITES):
            return keyring
    async with redis.lock(_LOCK, timeout=LOCK_SECONDS, thread_local=False) as lock:
        rotating = await check_secret(redis, secret, previous_secret)
        if rotating and await _workers_run(redis):
            raise SetupError(
                "COUNTERSIGN_SECRET has changed, but a worker still runs with the old one: "
                "stop them all, then start again."
            )
        if await redis.exists(_WRITES):  # by a start that was cut short
            its_secret = previous_secret if rotating and previous_secret else secret
            await _make_writes(redis, await open_keyring(redis, its_secret), lock)
        keyring = await open_keyring(redis, secret, previous_secret)
        if keyring.is_renewed:
            return keyring
        if await _workers_run(redis):
            log.warning("old records will be sealed anew at a start when no other worker runs")
            return keyring
        report("Sealing what is stored under the new secret")
        await _list_writes(redis, keyring, lock)
        await _make_writes(redis, keyring, lock)
    await compact(redis)
    return keyring.renewed()


async def _workers_run(redis: Redis) -> bool:
    """Each worker listens for wake-ups. One that has just stopped gets a moment to go."""
    async with each_server(redis) as servers:
        for _ in range(50):
            if not any([(await server.pubsub_numsub(WAKE_CHANNEL))[0][1] for server in servers]):
                return False
            await asyncio.sleep(PATIENCE_SECONDS / 50)
    return True


async def _list_writes(redis: Redis, keyring: Keyring, lock: Lock) -> None:
    batch: list[list[str]] = []

    async def add() -> None:
        await lock.reacquire()
        await redis.rpush(_DRAFT, keyring.seal(json.dumps(batch).encode(), _WRITES))
        batch.clear()

    await redis.delete(_DRAFT)
    try:
        async for command in Renewal(redis, keyring, lock.reacquire).writes():
            words = (each if isinstance(each, bytes) else str(each).encode() for each in command)
            batch.append([b64encode(each).decode() for each in words])
            if len(batch) == _BATCH:
                await add()
        await add()
    except OutOfMemoryError:
        await redis.delete(_DRAFT)
        raise SetupError(
            "Redis has no room to seal its records under the new secret, and none was changed: "
            "raise its `maxmemory`, then start again."
        ) from None
    await redis.rename(_DRAFT, _WRITES)


async def _make_writes(redis: Redis, keyring: Keyring, lock: Lock) -> None:
    """A batch that was cut short is made again from its start."""
    while isinstance(sealed := await redis.lindex(_WRITES, 0), bytes):
        await lock.reacquire()
        async with redis.pipeline(transaction=False) as batch:
            for command in json.loads(keyring.open(sealed, _WRITES)):
                name, *words = map(b64decode, command)
                batch.execute_command(name.decode(), *words)
            answers = await batch.execute(raise_on_error=False)
        for each in answers:
            if isinstance(each, Exception) and "equal or smaller" not in str(each):  # an entry that is there
                raise each
        await redis.lpop(_WRITES)
