"""The demo: the same bot as under `serve`, talking Socket Mode to the local workspace."""

import os
import re
import webbrowser
from datetime import UTC, datetime

from pydantic import SecretStr

from bot.admin.manifest import manifest
from bot.app import run_bot
from bot.app.web import Routes, listening
from bot.config.settings import Settings
from bot.console import mount
from bot.demo.helpdesk import TAG, attach_helpdesk
from bot.demo.shop_pane import shop_rows
from bot.fake_slack import Channel, Message, Person, Workspace, attach_page
from bot.knowledge import KnowledgeBase, add_sample_policy
from bot.ml.downloads import Progress
from bot.ml.embedding import Embedder
from bot.ml.warmup import MODEL, SCRUBBER, Warmup
from bot.runtime.tasks import in_daemon_thread, until_cancelled
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.shops.builtin import BuiltinShop
from tools.shops.sample import SUGGESTIONS, sample_shop

# Anyone who can open the page is staff, so it is for this machine alone.
HOST = "127.0.0.1"
AGENT = Person("U0AGENT", "Agent", "Support agent")
LEAD = Person("U0LEAD", "Lead", "Support lead, an approver")
TICKETS = Channel("C0TICKETS", "tickets")
CHANNELS = (Channel("C0SUPPORT", "support"), Channel("C0RETURNS", "returns"), TICKETS)
MORE_SUGGESTIONS = (
    "Refund $10 on #A1004321 as goodwill for the delay",
    "Which parcels have stalled?",
    "Refund the shipping on all stalled parcels",
    "Can opened headphones go back?",
    "/cs help",
)

_KEPT = ("policy_file", "self_approval_limit", "approval_seconds", "read_only")
_MARKER = re.compile(r"cs-([0-9a-f]+)-")  # by which the bot finds its own posts


async def run_demo(settings: Settings, port: int, report: Progress, *, open_browser: bool) -> None:
    workspace, url = Workspace([AGENT, LEAD], CHANNELS), f"http://{HOST}:{port}/"
    settings = demo_settings(settings, workspace, url)
    settings.require_model()
    shop = BuiltinShop(settings.data_dir)
    if shop.is_empty():  # a folder with a shop of someone's own gets none of the sample's policy either
        await _add_policy(settings, report)
        shop.import_data(sample_shop(datetime.now(UTC).date()))
    routes = Routes()
    starting = "Starting"

    def progress(sentence: str) -> None:
        nonlocal starting
        starting = sentence
        report(sentence)

    workspace.install(manifest())
    workspace.attach(routes.app)
    mount(routes.app, settings, lambda: routes.bot, local=True)
    attach_helpdesk(routes.app, BuiltinHelpdesk(settings.data_dir))
    attach_page(
        routes.app,
        workspace,
        personas=[AGENT.id, LEAD.id],
        suggestions=[*SUGGESTIONS, *MORE_SUGGESTIONS],
        status=lambda: _status(routes.bot.warmup) if routes.bot else starting,
        shop_rows=lambda: shop_rows(shop),
        console_url="/console",
        trace_url=_trace_url,
        ticket_channel=TICKETS.id,
    )
    async with (
        listening(routes.app, HOST, port, "--port"),
        run_bot(settings, progress, shop=shop) as routes.bot,
    ):
        report(f"Countersign's demo is at {url} (Ctrl-C stops it). Its data is in {settings.data_dir}")
        if open_browser:
            await in_daemon_thread(lambda: webbrowser.open(url))
        await until_cancelled()


def demo_settings(settings: Settings, workspace: Workspace, url: str) -> Settings:
    """Starts from the defaults, so that no setting leads to a real workspace, shop, helpdesk or Redis."""
    kept = {name: value for name, value in settings if name.startswith("model") or name in _KEPT}
    # The folder of a real installation holds its shop, its tickets and its Redis.
    if os.environ.get("COUNTERSIGN_DATA_DIR") and settings.slack_bot_token is None:
        kept |= {"data_dir": settings.data_dir, "secret": settings.secret}
    else:
        kept["data_dir"] = settings.data_dir / "demo"
    return Settings.model_construct().model_copy(
        update=kept
        | {
            "slack_bot_token": SecretStr(workspace.bot_token),
            "slack_app_token": SecretStr(workspace.app_token),
            "slack_api_url": f"{url}workspace/api/",
            "model": settings.model or "local",
            "staff": (AGENT.id,),
            "approvers": (LEAD.id,),
            "api_channel": CHANNELS[0].id,
            "ticket_channel": TICKETS.id,
            "ticket_tag": TAG,
            "ticket_poll_seconds": 1,
            "mcp": False,
        }
    )


def _status(warmup: Warmup) -> str | None:
    if warmup.status and warmup.is_ready(SCRUBBER) and warmup.is_ready(MODEL):
        return f"You can ask in plain words. {warmup.status}"
    return warmup.status


def _trace_url(message: Message) -> str | None:
    for block in (*message.replaced_blocks, *message.blocks):
        if marker := _MARKER.match(block.get("block_id", "")):
            return f"/console/traces/{marker[1]}"
    return None


async def _add_policy(settings: Settings, report: Progress) -> None:
    embedder = Embedder(report)
    knowledge = KnowledgeBase(settings.data_dir, embedder)
    try:
        if knowledge.is_empty():
            await add_sample_policy(knowledge)
    finally:
        await knowledge.close()
        await embedder.close()
