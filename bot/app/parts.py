"""What every part of the desk is built from."""

from dataclasses import dataclass

from bot.access.check import AccessCheck
from bot.app.stores import Stores
from bot.config.settings import Settings
from bot.conversation.report import Observer
from bot.knowledge import KnowledgeBase
from bot.memory.callers import Callers
from bot.ml.embedding import Embedder
from bot.ml.warmup import Warmup
from bot.models.protocol import Model
from bot.privacy.scanner import Scanner
from bot.slack.client.api import Installation, SlackApi
from bot.slack.client.directory import Directory
from bot.slack.client.outbox import Outbox


@dataclass(frozen=True)
class Parts:
    settings: Settings
    stores: Stores
    api: SlackApi
    installation: Installation
    outbox: Outbox
    directory: Directory
    access_check: AccessCheck
    callers: Callers
    scanner: Scanner
    model: Model
    embedder: Embedder
    knowledge: KnowledgeBase
    warmup: Warmup
    observe: Observer
