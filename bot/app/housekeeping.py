"""Small jobs that repeat for as long as the bot runs."""

import asyncio
import secrets
from contextlib import suppress

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.approvals.audit import AuditTrail, Tampered
from bot.config.policy import PolicyFile
from bot.config.settings import Settings
from bot.privacy.scanner import Scanner
from tools import Shop, ShopNeedsFix, ShopUnavailable

log = structlog.get_logger()

HOST_CHECK_SECONDS = 10


async def follow_vocabulary(shop: Shop, scanner: Scanner) -> None:
    """New products must not be mistaken for people."""
    while True:
        try:
            vocabulary = frozenset(await shop.vocabulary())
            if vocabulary != scanner.vocabulary:
                scanner.vocabulary = vocabulary
        except ShopNeedsFix as error:
            log.error("the shop did not list its product names", fix=str(error))
        except ShopUnavailable:
            log.warning("the shop did not list its product names")
        await asyncio.sleep(300 if scanner.vocabulary else 5)


async def trim_audit(audit: AuditTrail, policy: PolicyFile) -> None:
    while True:
        try:
            await audit.drop_older_than(policy.current.retention.audit_seconds)
        except (RedisError, Tampered) as error:
            log.error("audit trail not trimmed", cause=type(error).__name__)
        await asyncio.sleep(3600)


async def watch_for_other_hosts(redis: Redis, settings: Settings) -> None:
    """What is kept in SQLite serves the workers that share the data folder, and no others."""
    marker = settings.data_dir / "folder-id"
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError), marker.open("x") as new:
        new.write(secrets.token_hex(8))
    what = "The built-in shop, helpdesk" if settings.shop == "builtin" else "The built-in helpdesk"
    await asyncio.sleep(1)  # for another worker that is just writing the marker
    ours, warned = marker.read_bytes(), False
    while True:
        with suppress(RedisError):
            last = await redis.set("cs:data-folder", ours, ex=3 * HOST_CHECK_SECONDS, get=True)
            if last not in (None, ours) and not warned:
                warned = True
                log.error(
                    f"{what} and documents live in COUNTERSIGN_DATA_DIR, "
                    "but another worker uses another folder"
                )
        await asyncio.sleep(HOST_CHECK_SECONDS)
