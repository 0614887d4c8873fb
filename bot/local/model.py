"""COUNTERSIGN_MODEL=local: a small model on this machine, behind the guided driver."""

from pathlib import PurePath

from bot.guided.driver import GuidedModel
from bot.local import child
from bot.local.llama_engine import LlamaEngine
from bot.local.llama_weights import DEFAULT_MODEL
from bot.ml.downloads import Progress
from bot.models.protocol import Model


def local_model(name: str, progress: Progress) -> Model:
    """`name` is "local" or "local:…". Nothing is downloaded or launched before `start()`."""
    shown = PurePath(name.partition(":")[2].strip() or DEFAULT_MODEL).name
    return GuidedModel(LlamaEngine(child.command("bot.local.llama_child", name), progress, shown), progress)
