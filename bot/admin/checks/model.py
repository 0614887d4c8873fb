"""Asks each model for a tool call, and for another at the end of a long conversation."""

import asyncio
import time

from bot.admin.checks.finding import Finding, Findings, failure, fine, warning
from bot.config.policy import Policy
from bot.config.settings import Settings
from bot.local.model import local_model
from bot.memory.records import BotMessage, Facts, Message, StaffMessage
from bot.ml.downloads import Progress
from bot.ml.embedding import Embedder
from bot.models import failures
from bot.models.endpoints import Endpoint, main_endpoint, named_endpoint
from bot.models.hosted import HostedModel
from bot.models.protocol import Model, ModelUnavailable, Prompt, Reply, ToolSpec
from bot.models.routing import build_model
from bot.privacy.scrubbed import fixed, joined
from bot.runtime.errors import SetupError
from tools import TOOLS

CONTEXT_TOKENS = 16_000

_TOOL, _ORDER = "get_order", "W4815162"
_INSTRUCTIONS = "You help a shop's staff. To look up an order, call get_order."
_SHORT = (StaffMessage(text=fixed("Look up the order #W4815162.")),)
# Ten common words, a full stop and a line break: eleven or twelve tokens.
_FILLER = fixed("The team will pack the box and send it today.")
_FILLER_TOKENS = 11_000  # some servers count the longest allowed reply against the context too
_MORE_CONTEXT = (
    f"give it {CONTEXT_TOKENS:,} tokens or more (for Ollama, set OLLAMA_CONTEXT_LENGTH on its server)"
)


async def check_models(settings: Settings, policy: Policy, report: Progress) -> Findings:
    options = policy.models
    model = build_model(settings, options, lambda name: local_model(name, Embedder(report), report))
    try:
        if model.guided:
            yield await _about_local(model)
            yield warning("The local model covers common requests only: for daily work see docs/models.md.")
            return
    finally:
        await model.close()
    main = main_endpoint(settings)
    endpoints = [main, *(named_endpoint(name, each, main) for name, each in options.endpoints.items())]
    for found in await asyncio.gather(*(_about_hosted(each, policy) for each in endpoints)):
        for finding in found:
            yield finding


async def _about_local(model: Model) -> Finding:
    await model.start()
    try:
        reply = await model.reply(_prompt(*_SHORT))
    except ModelUnavailable as problem:
        raise SetupError(f"{problem} Check that COUNTERSIGN_MODEL names a chat model.") from None
    if not _looks_it_up(reply):
        return failure(
            f"{reply.usage.model} did not choose to look up an order: set COUNTERSIGN_MODEL=local."
        )
    return fine(f"{reply.usage.model} runs on this machine and made a tool call.")


async def _about_hosted(endpoint: Endpoint, policy: Policy) -> list[Finding]:
    model, name = HostedModel(endpoint, None, policy.models.temperatures), endpoint.model
    try:
        began = time.monotonic()
        reply = await model.reply(_prompt(*_SHORT))
        if not _looks_it_up(reply):
            return [
                failure(
                    f"{name} answered without the tool call that it was asked for: use a model with tool "
                    "calling (vLLM needs --enable-auto-tool-choice and a --tool-call-parser)."
                )
            ]
        called = fine(f"{name} made a tool call in {time.monotonic() - began:.1f} s.")
        return [called, await _about_context(model, name)]
    except ModelUnavailable as problem:
        fix = "" if "an admin needs" in str(problem) else f" Check {endpoint.settings.address}."
        return [failure(f"{name}: {str(problem).replace('an admin needs to ', '')}{fix}")]
    finally:
        await model.close()


async def _about_context(model: HostedModel, name: str) -> Finding:
    """Some servers drop the oldest messages without a word, so the order's id is in the first."""
    noted = BotMessage(text=fixed("Noted."))
    talk: list[Message] = [StaffMessage(text=fixed("Keep the order #W4815162 in mind for later.")), noted]
    for _ in range(10):
        talk += [StaffMessage(text=joined([_FILLER] * (_FILLER_TOKENS // 12 // 10))), noted]
    try:
        reply = await model.reply(_prompt(*talk, StaffMessage(text=fixed("Now look up that order."))))
    except ModelUnavailable as problem:
        cause = "it is too long" if str(problem) == failures.TOO_LONG else str(problem).rstrip(".")
        return failure(
            f"{name} failed on a conversation of {_FILLER_TOKENS:,} tokens ({cause}): {_MORE_CONTEXT}."
        )
    if _looks_it_up(reply):
        return fine(f"{name} recalled the start of a conversation of about {_FILLER_TOKENS:,} tokens.")
    if (read := reply.usage.input_tokens) < _FILLER_TOKENS * 0.75:
        return failure(f"{name} read only {read:,} of about {_FILLER_TOKENS:,} tokens: {_MORE_CONTEXT}.")
    return warning(
        f"{name} did not recall the start of a long conversation: {_MORE_CONTEXT}, or try another."
    )


def _prompt(*messages: Message) -> Prompt:
    tool = TOOLS[_TOOL]
    return Prompt(_INSTRUCTIONS, Facts(), messages, [ToolSpec(tool.name, tool.description, tool.parameters)])


def _looks_it_up(reply: Reply) -> bool:
    return any(call.name == _TOOL and _ORDER in call.arguments.upper() for call in reply.calls)
