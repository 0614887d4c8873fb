"""Opens all that is kept."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import cast

from redis.asyncio import Redis

from bot.app.labels import open_karrio
from bot.app.rotation import open_renewed_keyring
from bot.approvals.audit import AuditTrail
from bot.approvals.store import ApprovalStore
from bot.config.policy import PolicyFile
from bot.config.settings import Settings
from bot.erasure.customer import Erasure
from bot.inbox.queue import Inbox
from bot.local.redis_server import embedded_redis
from bot.memory.notes import NoteStore
from bot.memory.store import MemoryStore
from bot.ml.downloads import Progress
from bot.privacy.customer_keys import CustomerKeys
from bot.privacy.secret import current_secret
from bot.reports.journal import Journal
from bot.reports.reporter import Reporter
from bot.runtime.errors import SetupError
from bot.storage.connection import open_redis
from bot.trace.store import TraceStore
from tools import Shop, ShopNeedsFix
from tools.carriers.labelled_shop import LabelledShop
from tools.core.read_only import WritesRefused
from tools.shops.connectors import open_shop
from tools.shops.emails import customer_emails


@dataclass(frozen=True)
class Stores:
    """All that is kept, for the bot and for the commands that work without Slack."""

    redis: Redis
    policy: PolicyFile
    shop: Shop
    inbox: Inbox
    memories: MemoryStore
    notes: NoteStore
    approvals: ApprovalStore
    audit: AuditTrail
    erasure: Erasure
    traces: TraceStore
    reporter: Reporter


@asynccontextmanager
async def open_stores(
    settings: Settings, report: Progress, shop: Shop | None = None, *, check_shop: bool = True
) -> AsyncIterator[Stores]:
    policy = PolicyFile(settings.policy_file)
    secret, previous_secret = current_secret(settings)
    async with AsyncExitStack() as stack:
        if shop is None:
            opening = open_shop(
                settings.shop, settings.data_dir, read_only=settings.read_only, check=check_shop
            )
            try:
                shop = await stack.enter_async_context(opening)
            except ShopNeedsFix as error:
                raise SetupError(str(error)) from None
            if karrio := await stack.enter_async_context(open_karrio()):
                shop = cast(Shop, LabelledShop(shop, karrio))
        elif settings.read_only:
            shop = WritesRefused(shop)
        if emails := customer_emails(shop):
            emails.chosen = lambda: policy.current.rules.customers.emails
        if settings.redis_url is None:
            url = await stack.enter_async_context(embedded_redis(settings.data_dir, report))
        else:
            url = settings.redis_url.get_secret_value()
        redis = await stack.enter_async_context(open_redis(url))
        keyring = await open_renewed_keyring(redis, secret, previous_secret, report)
        inbox, memories, audit = (
            Inbox(redis, keyring),
            MemoryStore(redis, keyring),
            AuditTrail(redis, keyring),
        )
        keys = CustomerKeys(redis, keyring)
        approvals = ApprovalStore(redis, keys, lambda: policy.current.retention)
        notes = NoteStore(redis, keys, lambda: policy.current.retention.notes_seconds)
        traces = TraceStore(redis, keyring, lambda: policy.current.retention)
        erasure = Erasure(shop, memories, notes, approvals, audit, inbox, redis, traces, settings.data_dir)
        reporter = Reporter(Journal(redis), keys, shop, policy)
        yield Stores(redis, policy, shop, inbox, memories, notes, approvals, audit, erasure, traces, reporter)
