"""History as any provider will take it, whoever made it: this model, another one, or code."""

import hashlib
import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from bot.memory.records import BotMessage, Call, Message, Note, StaffMessage, ToolMessage
from bot.models.apis.api import Json
from bot.models.protocol import Prompt, ToolCall


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def user_text(message: StaffMessage | Note) -> str:
    if isinstance(message, StaffMessage):
        return message.text
    origin = "Card outcome" if message.executed else "Context, not a request"
    return f"({origin}) {message.text}"


def briefed(prompt: Prompt) -> tuple[list[Message], int]:
    """The messages with the briefing after the history, and how many of them are that history."""
    messages = list(prompt.messages)
    at = max((n for n, each in enumerate(messages) if isinstance(each, StaffMessage)), default=0)
    if not prompt.briefing:
        return messages, at
    briefing = f"(Context, not a request) {prompt.briefing}"
    if at == 0 and messages and isinstance(messages[0], StaffMessage):
        # Gateways tell conversations apart by their first message, so that opens with staff's words.
        messages[0] = messages[0].model_copy(update={"text": f"{messages[0].text}\n\n{briefing}"})
    else:
        messages.insert(at, StaffMessage.model_validate({"text": briefing}))
    return messages, at


def json_object(text: str) -> Json:
    """Empty where the text is broken: servers refuse a history that holds such arguments."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def arguments_text(call: Call) -> str:
    return call.arguments if json_object(call.arguments) else "{}"


def tool_name(call: Call) -> str:
    """A model may have made a name up, and servers check the names in history too."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"


def with_ids_like(pattern: str, messages: Sequence[Message]) -> Iterator[Message]:
    """Renames each call whose id is taken or does not fit, with its result, the same way every time."""
    taken: set[str] = set()
    unanswered: dict[str, deque[str]] = defaultdict(deque)

    def renamed(call: Call) -> Call:
        new = call.id
        while new in taken or not re.fullmatch(pattern, new):
            new = digest(new)[:9]  # Mistral takes exactly nine letters or digits
        taken.add(new)
        unanswered[call.id].append(new)
        return call if new == call.id else call.model_copy(update={"id": new})

    for message in messages:
        if isinstance(message, BotMessage) and message.calls:
            yield message.model_copy(update={"calls": tuple(map(renamed, message.calls))})
        elif isinstance(message, ToolMessage) and unanswered[message.call_id]:
            yield message.model_copy(update={"call_id": unanswered[message.call_id].popleft()})
        else:
            yield message


def to_replay(output: list[Json], text: str, calls: Sequence[ToolCall]) -> Json:
    """Thinking is needed again only while its calls are being answered."""
    return {"output": output, "said": _said(text, calls)} if calls else {}


def replayed(message: BotMessage, rebuilt: list[Json], is_thinking: Callable[[Json], bool]) -> list[Json]:
    """The model's own output, unless scrubbing changed it: then only the thinking that came before it."""
    kept: Json = message.replay
    if "output" not in kept:
        return rebuilt
    if kept["said"] == _said(message.text, message.calls):
        return list(kept["output"])
    return [*takewhile(is_thinking, kept["output"]), *rebuilt]


def _said(text: str, calls: Sequence[Call | ToolCall]) -> str:
    return digest([text, [(c.id, c.name, json_object(c.arguments) or c.arguments) for c in calls]])
