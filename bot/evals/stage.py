"""The whole bot in this process, with a workspace, a Redis and a shop of its own."""

import asyncio
import tempfile
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal, cast

import tomli_w
from aiohttp import web
from pydantic import SecretStr

from bot.app import Bot, run_bot
from bot.app.web import listening
from bot.config.settings import EVERYONE, Settings
from bot.conversation.report import TurnReport
from bot.evals.candidate import Candidate
from bot.evals.documents import set_documents
from bot.evals.flaky_shop import FlakyShop
from bot.evals.idle import eventually, until_idle
from bot.evals.scenario import GivenPassage, Persona
from bot.fake_slack import Channel, Person, Workspace
from bot.ml.downloads import Progress
from bot.ml.embedding import Embedder
from bot.privacy.detection import DetectionOptions, Span
from bot.privacy.scanner import Finder, load_detector
from bot.runtime.errors import SetupError
from bot.storage.connection import FORMAT_KEY
from tools import Shop
from tools.helpdesks.builtin import BuiltinHelpdesk
from tools.shops.builtin.records import Json

HOST = "127.0.0.1"
PEOPLE: dict[Persona, Person] = {
    "agent": Person("U0AGENT", "Agent"),
    "colleague": Person("U0COLLEAGUE", "Colleague"),
    "lead": Person("U0LEAD", "Lead"),
}
# On top of the bot's own limit on a turn: only a bot that hangs gets here.
PATIENCE_SECONDS = 900
_POLICY_FILE = "countersign.toml"


@dataclass(frozen=True)
class Scene:
    """What each scenario starts from."""

    shop: Json
    preset: Literal["standard", "strict"] = "standard"
    documents: bool = True  # the sample shop's policy
    detector: Callable[[Progress], Finder] = load_detector


@dataclass
class Stage:
    bot: Bot
    workspace: Workspace
    shop: FlakyShop
    scene: Scene
    data_dir: Path
    tables: Json  # of countersign.toml, before a scenario's own
    reports: list[TurnReport] = field(default_factory=list)
    _passages: Sequence[GivenPassage] | None = None

    async def settled(self) -> None:
        patience = PATIENCE_SECONDS + self.bot.stores.policy.current.limits.turn_seconds
        try:
            await until_idle(self.bot.stores.redis, patience)
        except TimeoutError:
            raise SetupError(f"The bot was still busy after {patience:g} s, so the run ends.") from None

    def new_channel(self) -> str:
        """Slack's pacing, and a channel's notes and budget, start afresh with it."""
        channels = self.workspace.directory.channels
        channel = Channel(f"C0EVAL{len(channels)}", f"eval-{len(channels)}")
        channels[channel.id] = channel
        return channel.id

    async def reset(
        self,
        shop: Json | None = None,
        tables: Json | None = None,
        passages: Sequence[GivenPassage] | None = None,
    ) -> None:
        """Leaves nothing of the scenario before. What is given stands in for the scene's."""
        _write_policy(self.data_dir, self.tables | (tables or {}))
        if passages != self._passages:
            await set_documents(self.bot.services.knowledge, passages, sample=self.scene.documents)
            self._passages = passages
        self.shop.down.clear()
        self.shop.cut_after_write = False
        self.shop.real.import_data(self.scene.shop, replace=True)
        if self.shop.failures:
            await eventually(self._reads_the_shop, PATIENCE_SECONDS)
            self.shop.failures = 0
        if shop is not None and shop is not self.scene.shop:
            self.shop.real.import_data(shop, replace=True)
        if (vocabulary := frozenset(await self.shop.vocabulary())) != self.bot.services.scanner.vocabulary:
            self.bot.services.scanner.vocabulary = vocabulary
        await self._empty_redis()
        for file in self.data_dir.glob("helpdesk.sqlite3*"):
            file.unlink()
        BuiltinHelpdesk(self.data_dir)
        self.reports.clear()

    async def _reads_the_shop(self) -> bool:
        """A read that works closes the circuit breaker and clears its count. A bare id needs no model."""
        self.reports.clear()
        order_id = next(iter(self.scene.shop["orders"]))
        await self.workspace.say(PEOPLE["agent"].id, self.new_channel(), f"@Countersign {order_id}")
        await self.settled()
        if any(call.status == "ok" for report in self.reports for call in report.calls):
            return True
        await asyncio.sleep(1)
        return False

    async def _empty_redis(self) -> None:
        redis = self.bot.stores.redis
        # The running bot holds the keyring, and its fencing tokens must only ever rise.
        kept = {*await redis.keys("cs:keyring"), *await redis.keys(FORMAT_KEY), *await redis.keys("*}:fence")}
        if names := set(await redis.keys()) - kept:
            await redis.delete(*names)


class _SharedDetector:
    """Loaded once for all stages, and used by one at a time."""

    def __init__(self, load: Callable[[Progress], Finder]) -> None:
        self._load, self._lock = load, threading.Lock()
        self._finder: Finder | None = None

    def load(self, progress: Progress) -> Finder:
        with self._lock:
            self._finder = self._finder or self._load(progress)
        return self

    def find(
        self, texts: Sequence[str], options: DetectionOptions, vocabulary: frozenset[str]
    ) -> list[list[Span]]:
        assert self._finder is not None
        with self._lock:
            return self._finder.find(texts, options, vocabulary)


@asynccontextmanager
async def open_stage(model: Candidate, scene: Scene, report: Progress) -> AsyncIterator[Stage]:
    async with open_stages(model, scene, report) as open_one, open_one() as stage:
        yield stage


@asynccontextmanager
async def open_stages(
    model: Candidate, scene: Scene, report: Progress
) -> AsyncIterator[Callable[[], AbstractAsyncContextManager[Stage]]]:
    """Gives an opener. Its stages share the scrubber's and the search's models, which are their bulk."""
    embedder = Embedder(report)
    scene = replace(scene, detector=_SharedDetector(scene.detector).load)
    try:
        yield partial(_open, model, scene, report, embedder)
    finally:
        await embedder.close()


@asynccontextmanager
async def _open(model: Candidate, scene: Scene, report: Progress, embedder: Embedder) -> AsyncIterator[Stage]:
    workspace, app = Workspace(PEOPLE.values(), []), web.Application()
    workspace.attach(app)
    reports: list[TurnReport] = []
    with tempfile.TemporaryDirectory(prefix="countersign-eval-") as folder:
        data_dir = Path(folder)
        shop = FlakyShop(data_dir)
        shop.real.import_data(scene.shop)
        _write_policy(data_dir, tables := model.tables | {"rules": {"preset": scene.preset}})
        async with (
            listening(app, HOST, 0) as port,
            await asyncio.start_server(_decline_mail, HOST, 0) as mail,
            run_bot(
                _settings(model, workspace, port, mail.sockets[0].getsockname()[1], data_dir),
                report,
                shop=cast(Shop, shop),
                observe=reports.append,
                detector=scene.detector,
                embedder=embedder,
            ) as bot,
        ):
            await _until_ready(bot)
            await set_documents(bot.services.knowledge, None, sample=scene.documents)
            yield Stage(bot, workspace, shop, scene, data_dir, tables, reports)


def _decline_mail(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """A reply gets its card, but no scenario's click may reach the operator's mail server."""
    writer.write(b"554 No mail leaves an eval\r\n")
    writer.close()


def _write_policy(data_dir: Path, tables: Json) -> None:
    """The bot follows the file."""
    (data_dir / _POLICY_FILE).write_text(tomli_w.dumps(tables), "utf-8")


def _settings(model: Candidate, workspace: Workspace, port: int, mail_port: int, data_dir: Path) -> Settings:
    return model.settings.model_copy(
        update={
            "slack_bot_token": SecretStr(workspace.bot_token),
            "slack_app_token": SecretStr(workspace.app_token),
            "slack_api_url": f"http://{HOST}:{port}/workspace/api/",
            "redis_url": None,
            "mcp": False,
            "helpdesk": "builtin",
            "smtp_url": SecretStr(f"smtp://{HOST}:{mail_port}"),
            "reply_from": "help@shop.example",
            "data_dir": data_dir,
            "policy_file": data_dir / _POLICY_FILE,
            "staff": (EVERYONE,),
            "approvers": (PEOPLE["lead"].id,),
        }
    )


async def _until_ready(bot: Bot) -> None:
    """With no time limit, as a first run downloads the model."""
    while await bot.not_ready() is not None:
        if failure := bot.warmup.failure:
            raise SetupError(failure)
        await asyncio.sleep(0.05)
