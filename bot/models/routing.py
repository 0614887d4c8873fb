"""Which model gets a call, and which one gets it when that one fails."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace

import structlog

from bot.config.models import ModelOptions, Split
from bot.config.settings import Settings
from bot.memory.records import BotMessage
from bot.models.easy import is_easy
from bot.models.endpoints import main_endpoint, named_endpoint
from bot.models.hosted import HostedModel
from bot.models.protocol import Model, ModelUnavailable, Prompt, Reply
from bot.runtime.errors import SetupError
from bot.runtime.fairness import FairLock

log = structlog.get_logger()

_FELL_BACK = "fell_back"


def build_model(settings: Settings, options: ModelOptions, local: Callable[[str], Model]) -> Model:
    """`local` makes the guided model from "local" or "local:…". Nothing is called before `reply`."""
    settings.require_model()
    assert settings.model is not None
    if settings.model_is_local:
        # The loop drives a guided model differently from the first step on, so a turn can't change hands.
        if options.roles:
            raise SetupError(
                f"The local model can't share turns with others: remove {' and '.join(options.roles)} from "
                f"[models] in {settings.policy_file}, or set COUNTERSIGN_MODEL to a hosted model."
            )
        return local(settings.model)

    main = main_endpoint(settings)
    others = [named_endpoint(name, each, main) for name, each in options.endpoints.items()]
    first, *rest = (
        HostedModel(each, options.prices.get(each.model), options.temperatures) for each in (main, *others)
    )
    return Router(first, {model.name: model for model in rest}, options)


class Router:
    guided = False

    def __init__(self, main: HostedModel, others: Mapping[str, HostedModel], options: ModelOptions) -> None:
        self._main = main
        self._others = others
        self._split = options.split
        self._cheap = None if options.cheap is None else others[options.cheap]
        self._fallback = None if options.fallback is None else others[options.fallback]
        self._slots = asyncio.Semaphore(options.max_concurrent_calls)
        self._queue = FairLock()

    async def start(self) -> None:
        """Hosted models need no warming, and the bot must start while they are down."""

    async def close(self) -> None:
        for model in (self._main, *self._others.values()):
            await model.close()

    async def reply(self, prompt: Prompt) -> Reply:
        variant, usual = None, self._main
        if self._split and prompt.conversation:
            variant = _variant(self._split, prompt.conversation)
            usual = self._others[self._split.endpoint] if variant == "B" else self._main
        cheap = self._cheap if self._cheap and is_easy(prompt) else None
        # Once a turn has fallen back, its later steps don't wait for the same failure again.
        resumed = self._fallback if _fell_back(prompt) else None
        candidates = dict.fromkeys(filter(None, (resumed, cheap, usual, self._fallback)))

        problems: dict[HostedModel, ModelUnavailable] = {}
        async with self._slot():
            for model in candidates:
                try:
                    reply = await model.reply(prompt)
                except ModelUnavailable as problem:
                    log.warning("model gave up", endpoint=model.name, cause=str(problem))
                    problems[model] = problem
                    continue
                fell_back = model is resumed or usual in problems
                replay = reply.replay | {_FELL_BACK: True} if fell_back else reply.replay
                return replace(reply, usage=replace(reply.usage, variant=variant), replay=replay)
        raise problems[usual]

    @asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
        async with self._queue:  # people take turns for a free slot
            await self._slots.acquire()
        try:
            yield
        finally:
            self._slots.release()


def _variant(split: Split, conversation: str) -> str:
    """The same in every process. Raising the share moves conversations from A to B only."""
    position = int.from_bytes(hashlib.sha256(f"{split.endpoint}:{conversation}".encode()).digest()[:4])
    return "B" if position < split.share * 2**32 else "A"


def _fell_back(prompt: Prompt) -> bool:
    return any(isinstance(each, BotMessage) and _FELL_BACK in each.replay for each in prompt.messages)
