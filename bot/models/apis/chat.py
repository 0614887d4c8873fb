"""Chat Completions, with the differences between the servers that speak it."""

import json
import re
import secrets
from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from bot.memory.records import BotMessage, Message, ToolMessage
from bot.models.apis.api import OUTPUT_TOKENS, Api, Json
from bot.models.apis.history import arguments_text, briefed, tool_name, user_text, with_ids_like
from bot.models.failures import NO_ANSWER, NOT_WHOLE, Failure, from_error_object
from bot.models.protocol import Prompt, Reply, ToolCall
from bot.models.usage import Tokens, count

_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_BAD_ID = re.compile(r"tool_calls\[\d+\]\.id|tool call id|duplicate.{0,30}tool_call", re.IGNORECASE)
_WHOLE = ("stop", "tool_calls", "function_call", "tool_use", "end_turn", "stop_sequence", "eos", "eos_token")
_REASONING = ("reasoning_content", "reasoning")
_LACKING = re.compile("missing|passed back|required", re.IGNORECASE)


class ChatCompletions(Api):
    name = "chat"
    defaults: ClassVar[Json] = {"max_tokens": OUTPUT_TOKENS}

    def __init__(self) -> None:
        super().__init__()
        self._reasoning: Literal["as made", "always", "never"] = "as made"
        self._reasoning_field = _REASONING[0]  # as this server last named it
        self._needs_signatures = False
        self._needs_plain_ids = False

    def request(self, prompt: Prompt, fields: Json) -> Json:
        history, _ = briefed(prompt)  # not as a second system message, which some templates refuse
        if self._needs_plain_ids:
            history = list(with_ids_like("[A-Za-z0-9]{9}", history))
        content = self.cacheable(prompt.instructions, "text", fields) or prompt.instructions
        system = {"role": "system", "content": content}
        body: Json = {"messages": [system, *map(self._message, history)]}
        if prompt.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": t.name,
                        "description": t.description,
                        "parameters": dict(t.parameters),
                    },
                }
                for t in prompt.tools
            ]
        if fields.get("stream"):
            body["stream_options"] = {"include_usage": True}
        return body | fields

    def _message(self, message: Message) -> Json:
        if isinstance(message, ToolMessage):
            return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
        if not isinstance(message, BotMessage):
            return {"role": "user", "content": user_text(message)}
        wire: Json = {"role": "assistant", "content": message.text or None}
        if self._reasoning == "always" or (self._reasoning == "as made" and message.reasoning is not None):
            wire[self._reasoning_field] = message.reasoning or ""
        if message.calls:
            wire["tool_calls"] = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": tool_name(c), "arguments": arguments_text(c)},
                }
                | c.signature
                for c in message.calls
            ]
            if self._needs_signatures:  # Gemini signs, and checks, only the first of parallel calls
                wire["tool_calls"][0].setdefault("extra_content", _UNSIGNED)
        return wire

    def learn(self, complaint: str, sent: Json) -> None:
        if "reasoning_effort" in complaint and "reasoning_effort" not in sent:
            self.learned["reasoning_effort"] = "none"
        elif re.search("thought.signature", complaint, re.IGNORECASE):
            self._needs_signatures = True
        elif "reasoning_content" in complaint:
            self._reasoning = "always" if _LACKING.search(complaint) else "never"
            self._reasoning_field = "reasoning_content"
        elif re.search(r"\breasoning\b", complaint) and any("reasoning" in m for m in sent["messages"]):
            self._reasoning = "never"
        elif "enable_thinking" in complaint and "enable_thinking" not in sent:
            self.learned["enable_thinking"] = False
        elif _BAD_ID.search(complaint):
            self._needs_plain_ids = True
        else:
            self.leave_out(complaint, sent, "temperature", "max_tokens", "stream_options")
            if "max_completion_tokens" in complaint and "max_tokens" in complaint and "max_tokens" in sent:
                self.learned["max_completion_tokens"] = sent.get("max_completion_tokens", sent["max_tokens"])

    def join(self, events: Iterable[Json]) -> Json:
        message: Json = {}
        calls: list[Json] = []
        finish_reason = usage = None
        for event in events:
            if event.get("error"):
                raise from_error_object(event["error"])
            usage = event.get("usage") or usage  # Gemini sends a running total
            for choice in (event.get("choices") or [])[:1]:
                finish_reason = choice.get("finish_reason") or finish_reason
                delta = choice.get("delta") or {}
                for field in ("content", *_REASONING):
                    if delta.get(field) is not None:
                        message[field] = message.get(field, "") + _flat(delta[field])
                for part in delta.get("tool_calls") or ():
                    _extend(_call_for(part, calls), part)
        if finish_reason is None:
            raise Failure(NOT_WHOLE, passing=True)
        choice = {"message": message | {"tool_calls": calls}, "finish_reason": finish_reason}
        return {"choices": [choice], "usage": usage}

    def text_in(self, event: Json) -> str:
        return "".join(_flat(each["delta"].get("content")) for each in event["choices"][:1])

    def read(self, answer: Json, sent: Json) -> tuple[Reply, Tokens]:
        choice = answer["choices"][0]
        ending = str(choice.get("finish_reason") or "stop").lower()
        if ending == "insufficient_system_resource":  # DeepSeek ran short of machines
            raise Failure(NO_ANSWER, passing=True, said=ending)
        if ending not in _WHOLE:
            raise Failure(NOT_WHOLE, said=ending)
        message = choice["message"]
        field = next((each for each in _REASONING if isinstance(message.get(each), str)), None)
        self._reasoning_field = field or self._reasoning_field
        reply = Reply(
            text=_flat(message.get("content")).rpartition("</think>")[2].strip(),
            calls=[_call(call) for call in message.get("tool_calls") or ()],
            reasoning=message[field] if field else None,
        )
        return reply, _tokens(answer.get("usage"))


def _flat(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return str(content or "")


def _json_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _call(call: Json) -> ToolCall:
    return ToolCall(
        id=str(call.get("id") or f"call_{secrets.token_hex(8)}"),
        name=str(call["function"]["name"]),
        arguments=_json_text(call["function"].get("arguments") or "{}"),
        signature={"extra_content": call["extra_content"]} if call.get("extra_content") else {},
    )


def _call_for(part: Json, calls: list[Json]) -> Json:
    """The call that a delta belongs to. Where the index is missing, or always 0, a new id starts one."""
    index, call_id = part.get("index"), part.get("id")
    starts = call_id and (index is None or (part.get("function") or {}).get("name"))
    for call in reversed(calls):
        if index in (None, call["index"]) and not (starts and call["id"] and call["id"] != call_id):
            return call
    calls.append({"index": index, "id": None, "function": {"name": "", "arguments": ""}})
    return calls[-1]


def _extend(call: Json, part: Json) -> None:
    for field in ("id", "extra_content"):
        call[field] = call.get(field) or part.get(field)
    function = part.get("function") or {}
    call["function"]["name"] = call["function"]["name"] or function.get("name") or ""
    call["function"]["arguments"] += _json_text(function.get("arguments") or "")


def _tokens(usage: object) -> Tokens:
    prompt = count(usage, "prompt_tokens")
    beyond_prompt = (
        count(usage, "total_tokens") - prompt if prompt else 0
    )  # Gemini's thinking shows only here
    return Tokens(
        input=prompt,
        output=max(count(usage, "completion_tokens"), beyond_prompt),
        cached=count(usage, "prompt_tokens_details", "cached_tokens")
        or count(usage, "prompt_cache_hit_tokens"),
        cache_written=count(usage, "prompt_tokens_details", "cache_write_tokens"),
    )
