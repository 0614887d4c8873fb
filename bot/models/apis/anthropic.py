"""Anthropic's Messages API."""

import json
from collections.abc import Iterable
from typing import ClassVar

from bot.memory.records import BotMessage, Message, ToolMessage
from bot.models.apis.api import OUTPUT_TOKENS, Api, Json
from bot.models.apis.history import (
    briefed,
    digest,
    json_object,
    replayed,
    to_replay,
    tool_name,
    user_text,
    with_ids_like,
)
from bot.models.failures import DECLINED, NOT_WHOLE, Failure, from_error_object
from bot.models.protocol import Prompt, Reply, ToolCall
from bot.models.usage import Tokens, count

VERSION = "2026-10-21"
_CACHE = {"cache_control": {"type": "ephemeral"}}
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class AnthropicMessages(Api):
    name = "anthropic"
    defaults: ClassVar[Json] = {"max_tokens": OUTPUT_TOKENS}
    takes_temperature = False

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": VERSION} | ({"x-api-key": key} if key else {})

    def request(self, prompt: Prompt, fields: Json) -> Json:
        body: Json = {"messages": []}
        if system := [block | _CACHE for block in _text(prompt.instructions)]:
            body["system"] = system
        if prompt.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": dict(tool.parameters)}
                for tool in prompt.tools
            ]
        messages = body["messages"]
        told, history = briefed(prompt)
        for number, message in enumerate(with_ids_like("[A-Za-z0-9_-]{1,64}", told)):
            if number == history and messages:  # the next turn's prompt is the same up to here
                messages[-1]["content"][-1] = messages[-1]["content"][-1] | _CACHE
            _append(messages, "assistant" if message.role == "bot" else "user", _blocks(message, body))
        if not messages or messages[-1]["role"] != "user":
            _append(messages, "user", _text("(Go on.)"))
        messages[-1]["content"][-1] = messages[-1]["content"][-1] | _CACHE
        if (fields.get("thinking") or {}).get("type") == "enabled" and _resumes_without_thinking(messages):
            fields = fields | {"thinking": None}
        return body | fields

    def join(self, events: Iterable[Json]) -> Json:
        message: Json = {}
        blocks: dict[int, Json] = {}
        for event in events:
            match event["type"]:
                case "error":
                    raise from_error_object(event["error"])
                case "message_start":
                    message = event["message"]
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta" if field := _DELTA_FIELDS.get(event["delta"]["type"]):
                    block = blocks[event["index"]]
                    block[field] = (block.get(field) or "") + event["delta"][field]
                case "message_delta":
                    totals = {name: n for name, n in (event.get("usage") or {}).items() if n is not None}
                    message |= event["delta"] | {"usage": (message.get("usage") or {}) | totals}
                case "message_stop":
                    return message | {"content": [_finished(block) for block in blocks.values()]}
        raise Failure(NOT_WHOLE, passing=True)

    def text_in(self, event: Json) -> str:
        return str(event["delta"]["text"]) if event["type"] == "content_block_delta" else ""

    def read(self, answer: Json, sent: Json) -> tuple[Reply, Tokens]:
        if answer["stop_reason"] not in ("end_turn", "tool_use", "stop_sequence"):
            raise Failure(DECLINED if answer["stop_reason"] == "refusal" else NOT_WHOLE)
        content = answer["content"]
        text = "".join(block["text"] for block in content if block["type"] == "text").strip()
        calls = [
            ToolCall(str(block["id"]), str(block["name"]), json.dumps(block["input"], ensure_ascii=False))
            for block in content
            if block["type"] == "tool_use"
        ]
        replay: Json = {}
        if calls and any(map(_is_thinking, content)):
            output = [block for block in content if block["type"] != "text" or block["text"].strip()]
            replay = to_replay(output, text, calls) | {"prefix": _prefix(sent)}
        return Reply(text, calls, replay=replay), _tokens(answer.get("usage"))


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text.strip() else []  # a blank block is refused


def _is_thinking(block: Json) -> bool:
    return block["type"] in ("thinking", "redacted_thinking")


def _blocks(message: Message, body_so_far: Json) -> list[Json]:
    if isinstance(message, ToolMessage):
        result: Json = {"type": "tool_result", "tool_use_id": message.call_id, "content": message.text}
        return [
            result | {"is_error": True} if json_object(message.text).get("status") == "failed" else result
        ]
    if not isinstance(message, BotMessage):
        return _text(user_text(message))
    blocks = _text(message.text) + [
        {"type": "tool_use", "id": call.id, "name": tool_name(call), "input": json_object(call.arguments)}
        for call in message.calls
    ]
    if "prefix" in message.replay and message.replay["prefix"] == _prefix(body_so_far):
        return replayed(message, blocks, _is_thinking)
    return blocks


def _append(messages: list[Json], role: str, blocks: list[Json]) -> None:
    """Roles must alternate, and the user comes first."""
    if not blocks:
        return
    if not messages and role == "assistant":
        _append(messages, "user", _text("(Earlier messages are left out.)"))
    if messages and messages[-1]["role"] == role:
        messages[-1]["content"] += blocks
    else:
        messages.append({"role": role, "content": blocks})


def _prefix(body: Json) -> str:
    """What a thinking block is bound to: all that came before it, the cache marks aside."""
    blocks = [
        (message["role"], {key: value for key, value in block.items() if key != "cache_control"})
        for message in body["messages"]
        for block in message["content"]
    ]
    return digest([body.get("system"), body.get("tools"), blocks])


def _resumes_without_thinking(messages: list[Json]) -> bool:
    """With a thinking budget, a run of tool calls must open with thinking. One that code began does not."""
    opening = len(messages)
    while messages[opening - 1]["content"][0]["type"] == "tool_result" and opening > 2:
        opening -= 2
    return opening < len(messages) and not _is_thinking(messages[opening]["content"][0])


def _finished(block: Json) -> Json:
    arguments = block.pop("partial_json", "")
    return block | {"input": json.loads(arguments)} if arguments else block


def _tokens(usage: object) -> Tokens:
    cached, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    return Tokens(
        input=count(usage, "input_tokens") + cached + written,
        output=count(usage, "output_tokens"),
        cached=cached,
        cache_written=written,
    )
