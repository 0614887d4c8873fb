"""Wires the side that faces Slack: it stores what arrives, and needs no model, scrubber or shop."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from redis.exceptions import RedisError, ResponseError

from bot.app.stores import Stores, open_stores
from bot.config.settings import Settings
from bot.handlers.messages.busy import BusyNotices
from bot.ml.downloads import Progress
from bot.runtime.tasks import alongside
from bot.slack.client.api import Installation, SlackApi, open_session
from bot.slack.client.directory import Directory
from bot.slack.client.joins import Joins
from bot.slack.client.outbox import Outbox
from bot.slack.incoming import action_listeners, listeners
from bot.slack.incoming.catch_up import CatchUp
from bot.slack.incoming.connection import SlackIngress
from bot.storage.connection import try_a_write
from bot.storage.eviction import require_no_eviction


@dataclass(frozen=True)
class Service:
    """What every role has."""

    stores: Stores
    ingress: SlackIngress | None

    async def not_ready(self) -> str | None:
        """Why it could not do its part for a message now; None when it can."""
        try:
            await try_a_write(self.stores.redis)
        except ResponseError as refusal:
            return f"Redis refuses writes: {refusal}"
        except RedisError:
            return "Redis does not answer"
        return None if self.ingress is None or await self.ingress.is_connected() else "Connecting to Slack"


@asynccontextmanager
async def open_slack(settings: Settings) -> AsyncIterator[tuple[SlackApi, Installation]]:
    assert settings.slack_bot_token is not None
    async with open_session() as session:
        api = SlackApi(settings.slack_bot_token.get_secret_value(), settings.slack_api_url, session)
        yield api, await api.installation()


@asynccontextmanager
async def open_ingress(
    settings: Settings, stores: Stores, api: SlackApi, installation: Installation
) -> AsyncIterator[SlackIngress]:
    ingress = SlackIngress(api, installation, settings)
    action_listeners.register(ingress.app, stores.inbox, api)
    directory = Directory(api, installation)
    intake = listeners.MessageIntake(stores.inbox, stores.policy, directory, installation.bot_user_id)
    listeners.register(ingress.app, intake, api, Joins(stores.redis))
    catch_up = CatchUp(api, installation, stores.redis, intake.on_missed)
    is_first = await catch_up.is_first_start()
    busy = BusyNotices(stores.inbox, Outbox(api, installation), settings.busy_backlog)
    stores.inbox.on_stored = busy.consider
    try:
        await ingress.connect()
        complete = await ingress.connection() if is_first else None
        async with alongside(busy.run(), catch_up.run(ingress.connection, complete)):
            yield ingress
    finally:
        await ingress.close()


@asynccontextmanager
async def run_ingress(settings: Settings, report: Progress) -> AsyncIterator[Service]:
    settings.require_slack()
    async with open_stores(settings, report, check_shop=False) as stores:
        await require_no_eviction(stores.redis)
        async with (
            open_slack(settings) as (api, installation),
            open_ingress(settings, stores, api, installation) as ingress,
        ):
            yield Service(stores, ingress)
