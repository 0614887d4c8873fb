"""OpenAI's Responses API, with nothing stored at the provider."""

from collections.abc import Iterable
from typing import ClassVar

from bot.memory.records import BotMessage, Message, ToolMessage
from bot.models.apis.api import OUTPUT_TOKENS, Api, Json
from bot.models.apis.history import (
    arguments_text,
    briefed,
    replayed,
    to_replay,
    tool_name,
    user_text,
    with_ids_like,
)
from bot.models.failures import DECLINED, NOT_WHOLE, Failure, from_error_object
from bot.models.protocol import Prompt, Reply, ToolCall
from bot.models.usage import Tokens, count

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Responses(Api):
    name = "responses"
    defaults: ClassVar[Json] = {
        "max_output_tokens": OUTPUT_TOKENS,
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }

    def __init__(self) -> None:
        super().__init__()
        self._has_phases = False

    def request(self, prompt: Prompt, fields: Json) -> Json:
        history = with_ids_like("[A-Za-z0-9_-]{1,64}", briefed(prompt)[0])
        body: Json = {"input": [item for message in history for item in _items(message, self._has_phases)]}
        if marked := self.cacheable(prompt.instructions, "input_text", fields):
            body["input"].insert(0, {"role": "developer", "content": marked})
        else:
            body["instructions"] = prompt.instructions
        if prompt.tools:
            # Left out, `strict` may be taken as true, which makes every optional argument required.
            body["tools"] = [
                {
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": dict(tool.parameters),
                    "strict": False,
                }
                for tool in prompt.tools
            ]
        return body | _translated(fields)

    def learn(self, complaint: str, sent: Json) -> None:
        self.leave_out(complaint, sent, "temperature", "max_output_tokens")
        if "Encrypted content is not supported" in complaint:
            self.learned["include"] = None

    def join(self, events: Iterable[Json]) -> Json:
        output = []
        for event in events:
            if event.get("type") == "error" or event.get("error"):
                raise from_error_object(event.get("error") or event)
            if event["type"] == "response.output_item.done":
                output.append(event["item"])  # the one place where a stream is sure to hold the reasoning
            elif event["type"] in _LAST_EVENTS:
                return {**event["response"], "output": output or event["response"].get("output")}
        raise Failure(NOT_WHOLE, passing=True)

    def text_in(self, event: Json) -> str:
        return str(event["delta"]) if event["type"] == "response.output_text.delta" else ""

    def read(self, answer: Json, sent: Json) -> tuple[Reply, Tokens]:
        if answer.get("status") not in ("completed", None):
            raise Failure(NOT_WHOLE)
        output = answer["output"]
        calls = [
            ToolCall(str(item["call_id"]), str(item["name"]), str(item.get("arguments") or "{}"))
            for item in output
            if item["type"] == "function_call"
        ]
        messages = [item for item in output if item["type"] == "message"]
        self._has_phases |= any(item.get("phase") for item in messages)
        if not calls:
            messages = [item for item in messages if item.get("phase") != "commentary"] or messages
        text = "\n\n".join(map(_text, messages)).strip()
        reasoning = [item for item in output if item["type"] == "reasoning"]
        # Reasoning without its content is a pointer to something that was not stored.
        replayable = reasoning and all(item.get("encrypted_content") for item in reasoning)
        replay = to_replay(output, text, calls) if replayable else {}
        if messages and (phase := messages[-1].get("phase")):
            replay["phase"] = phase
        return Reply(text, calls, replay=replay), _tokens(answer.get("usage"))


def _translated(fields: Json) -> Json:
    """The operator's fields were written for Chat Completions if the model asked for this API itself."""
    fields = dict(fields)
    fields.pop("stream_options", None)
    for name in ("max_tokens", "max_completion_tokens"):
        if limit := fields.pop(name, None):
            fields["max_output_tokens"] = limit
    if effort := fields.pop("reasoning_effort", None):
        fields.setdefault("reasoning", {"effort": effort})
    return fields


def _items(message: Message, has_phases: bool) -> list[Json]:
    if isinstance(message, ToolMessage):
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.text}]
    if not isinstance(message, BotMessage):
        return [{"role": "user", "content": user_text(message)}]
    items: list[Json] = [{"role": "assistant", "content": message.text}] if message.text else []
    usual = "commentary" if message.calls else "final_answer"  # stored history keeps no phase
    if items and (has_phases or "phase" in message.replay):
        items[0]["phase"] = message.replay.get("phase", usual)
    items += [
        {"type": "function_call", "call_id": c.id, "name": tool_name(c), "arguments": arguments_text(c)}
        for c in message.calls
    ]
    return replayed(message, items, lambda item: item["type"] == "reasoning")


def _text(message: Json) -> str:
    if any(part["type"] == "refusal" for part in message["content"]):
        raise Failure(DECLINED)
    return "".join(part["text"] for part in message["content"] if part["type"] == "output_text")


def _tokens(usage: object) -> Tokens:
    return Tokens(
        input=count(usage, "input_tokens"),
        output=count(usage, "output_tokens"),
        cached=count(usage, "input_tokens_details", "cached_tokens"),
        cache_written=count(usage, "input_tokens_details", "cache_write_tokens"),
    )
