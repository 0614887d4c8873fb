"""Takes each model through a turn, and asks for a tool call at the end of a long conversation."""

import asyncio
import json
import time
from dataclasses import asdict, replace

from bot.admin.checks.finding import Finding, Findings, failure, fine, warning
from bot.admin.checks.rehearsal import Rehearsal, rehearse
from bot.admin.checks.their_words import quoted
from bot.config.policy import Policy
from bot.config.settings import Settings
from bot.local.model import local_model
from bot.memory.records import BotMessage, Facts, Message, StaffMessage, ToolMessage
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
# Ten common words, a full stop and a line break: eleven or twelve tokens.
_FILLER = fixed("The team will pack the box and send it today.")
_FILLER_TOKENS = 7_000
_LONG_TOKENS = 11_000  # with instructions and tools. Some servers count the longest allowed reply too
_MORE_CONTEXT = (
    f"give it {CONTEXT_TOKENS:,} tokens or more (for Ollama, set OLLAMA_CONTEXT_LENGTH on its server)"
)


async def check_models(settings: Settings, policy: Policy, report: Progress) -> Findings:
    options = policy.models
    model = build_model(settings, options, lambda name: local_model(name, Embedder(report), report))
    try:
        turn = await rehearse(settings, policy)
        if turn.order and turn.trouble:
            yield failure(f"The look-up of order {turn.order.id} failed: {turn.trouble}")
        if model.guided:
            yield await _about_local(model)
            yield warning("The local model covers common requests only: for daily work see docs/models.md.")
            return
    finally:
        await model.close()
    main = main_endpoint(settings)
    endpoints = [main, *(named_endpoint(name, each, main) for name, each in options.endpoints.items())]
    for found in await asyncio.gather(*(about_hosted(each, policy, turn) for each in endpoints)):
        for finding in found:
            yield finding


async def _about_local(model: Model) -> Finding:
    await model.start()
    tool = TOOLS[_TOOL]
    try:
        reply = await model.reply(
            _asking(Rehearsal("", [ToolSpec(tool.name, tool.description, tool.parameters)]))
        )
    except ModelUnavailable as problem:
        raise SetupError(f"{problem} Check that COUNTERSIGN_MODEL names a chat model.") from None
    if not _looks_it_up(reply):
        return failure(
            f"{reply.usage.model} did not choose to look up an order: set COUNTERSIGN_MODEL=local."
        )
    return fine(f"{reply.usage.model} runs on this machine and made a tool call.")


async def about_hosted(
    endpoint: Endpoint, policy: Policy, turn: Rehearsal, *, briefly: bool = False
) -> list[Finding]:
    """`briefly` stops after the first call."""
    model, name, found = HostedModel(endpoint, None, policy.models.temperatures), endpoint.model, []
    try:
        began, asked = time.monotonic(), _asking(turn)
        reply = await model.reply(asked)
        if not any(call.name == _TOOL for call in reply.calls):
            return [
                failure(
                    f"{name} answered without the tool call that it was asked for: use a model with tool "
                    "calling (vLLM needs --enable-auto-tool-choice and a --tool-call-parser)."
                    + quoted(reply.text)
                )
            ]
        seconds = time.monotonic() - began
        found.append(
            fine(f"{name} was shown {len(turn.tools)} tools and made a tool call in {seconds:.1f} s.")
        )
        if not briefly:
            found.append(await _about_context(model, name, turn))
            await model.reply(_with_result(asked, reply, turn))
            about = f"order {turn.order.id}" if turn.order else "a look-up"
            found.append(fine(f"{name} took the result of {about} and replied."))
    except failures.Failure as problem:
        found.append(failure(_explained(problem, endpoint)))
    finally:
        await model.close()
    return found


def _explained(problem: failures.Failure, endpoint: Endpoint) -> str:
    sentence = str(problem).replace("an admin needs to ", "")
    if problem.overflowed:
        sentence = f"The request is too long for it: {_MORE_CONTEXT}."
    elif str(problem) == failures.BUSY:
        sentence = "The provider's rate limit was reached: wait a minute, or have the limit raised."
    elif str(problem) == failures.NO_ANSWER or not problem.said:
        sentence += f" Check {endpoint.settings.address}."
    secrets = [endpoint.key.get_secret_value()] if endpoint.key else []
    return f"{endpoint.model}: {sentence}{quoted(problem.said, *secrets, *endpoint.headers.values())}"


async def _about_context(model: HostedModel, name: str, turn: Rehearsal) -> Finding:
    """Some servers drop the oldest messages without a word, so the order's id is in the first."""
    noted = BotMessage(text=fixed("Noted."))
    talk: list[Message] = [StaffMessage(text=fixed("Keep the order #W4815162 in mind for later.")), noted]
    for _ in range(10):
        talk += [StaffMessage(text=joined([_FILLER] * (_FILLER_TOKENS // 12 // 10))), noted]
    talk.append(StaffMessage(text=fixed("Now look up that order.")))
    reply = await model.reply(Prompt(turn.instructions, Facts(), talk, turn.tools))
    if _looks_it_up(reply):
        return fine(f"{name} recalled the start of a conversation of about {_LONG_TOKENS:,} tokens.")
    if (read := reply.usage.input_tokens) < _FILLER_TOKENS:
        return failure(f"{name} read only {read:,} of about {_LONG_TOKENS:,} tokens: {_MORE_CONTEXT}.")
    return warning(
        f"{name} did not recall the start of a long conversation: {_MORE_CONTEXT}, or try another."
    )


def _asking(turn: Rehearsal) -> Prompt:
    text = f"Look up the order #{turn.order.id if turn.order else _ORDER}."
    return Prompt(turn.instructions, Facts(), [StaffMessage.model_validate({"text": text})], turn.tools)


def _with_result(asked: Prompt, reply: Reply, turn: Rehearsal) -> Prompt:
    """Of the order only its id and state are sent, as no privacy filter runs here."""
    order = {"order_id": turn.order.id, "status": turn.order.state} if turn.order else None
    text = json.dumps({"status": "ok", "result": order} if order else {"status": "empty"})
    said = {"text": reply.text, "reasoning": reply.reasoning, "replay": reply.replay}
    step = BotMessage.model_validate(said | {"calls": [asdict(call) for call in reply.calls]})
    results = [
        ToolMessage.model_validate({"call_id": c.id, "name": c.name, "text": text}) for c in reply.calls
    ]
    return replace(asked, messages=[*asked.messages, step, *results], stage="answer")


def _looks_it_up(reply: Reply) -> bool:
    return any(call.name == _TOOL and _ORDER in call.arguments.upper() for call in reply.calls)
