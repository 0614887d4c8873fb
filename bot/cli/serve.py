import gc
from contextlib import AsyncExitStack
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import structlog
import typer

from bot.cli.running import run_until_stopped, sparingly
from bot.config.settings import Settings, load_settings
from bot.ml.warmup import MODEL, SCRUBBER
from bot.runtime.tasks import alongside, until_cancelled

if TYPE_CHECKING:
    from bot.app import Bot

log = structlog.get_logger()


class Role(StrEnum):
    ALL = "all"
    INGRESS = "ingress"
    WORKER = "worker"


def serve(
    role: Annotated[
        Role,
        typer.Option(help="An ingress stores what Slack sends; a worker answers it.", case_sensitive=False),
    ] = Role.ALL,
) -> None:
    """Run the bot against Slack: Socket Mode if SLACK_APP_TOKEN is set, else HTTP at /slack/events."""
    settings = load_settings()
    settings.require_slack(listens=role is not Role.WORKER)
    if role is not Role.INGRESS:
        settings.require_model()
    settings.require_staff()
    run_until_stopped(_serve(settings, role))


async def _serve(settings: Settings, role: Role) -> None:
    from bot.app import run_bot, run_ingress
    from bot.app.labels import open_karrio, serve_labels
    from bot.app.web import Routes, listening
    from bot.console import mount

    routes, report = Routes(), sparingly(log.info)
    if role is not Role.INGRESS:
        mount(routes.app, settings, lambda: routes.bot)
    service = (
        run_ingress(settings, report)
        if role is Role.INGRESS
        else run_bot(settings, report, listens=role is Role.ALL)
    )
    async with AsyncExitStack() as stack:
        if karrio := await stack.enter_async_context(open_karrio()):
            serve_labels(routes.app, karrio)
        await stack.enter_async_context(listening(routes.app, settings.host, settings.port))
        routes.service = await stack.enter_async_context(service)
        mode = "socket" if settings.slack_app_token else "http"
        log.info("serving", role=role.value, mode=mode, host=settings.host, port=settings.port)
        if not settings.approvers:
            log.warning("COUNTERSIGN_APPROVERS is empty: what needs an approver can't be confirmed")
        async with alongside(_once_loaded(routes.bot)):
            await until_cancelled()


async def _once_loaded(bot: "Bot | None") -> None:
    if bot:
        await bot.warmup.started(SCRUBBER)
        await bot.warmup.started(MODEL)
    gc.freeze()  # or each full collection would stop the loop to walk the libraries and the word lists
    log.info("ready")
