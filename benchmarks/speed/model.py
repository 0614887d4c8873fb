"""A scripted Chat Completions server that streams as a real one does, a word at a time."""

import asyncio
import json
import re
from typing import Any

from aiohttp import web

from tests.support.model import ScriptedModel

_ORDER = re.compile(r"#W\d{7}")
_USAGE = {"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020}
# The order comes last, so a message that holds it is the whole answer.
_STATUS = "It has not left the warehouse yet. It holds a desk lamp and a mug. Order {order} is pending."
_CARD = "The card is ready. Click Approve to cancel order {order}."
ANSWERED = re.compile(r"Order (#W\d{7}) is pending|Approve to cancel order (#W\d{7})")


class StreamingModel:
    def __init__(self) -> None:
        self.seconds = 0.0  # for one reply: half until its first word, and half for the words
        self.calls = 0
        self._script = ScriptedModel()

    async def complete(self, request: web.Request) -> web.StreamResponse:
        body = await request.json()
        self.calls += 1
        reply = self._reply(body["messages"])
        finish = "tool_calls" if "tool_calls" in reply else "stop"
        if not body.get("stream"):
            await asyncio.sleep(self.seconds)
            choice = {"index": 0, "message": {"role": "assistant", **reply}, "finish_reason": finish}
            return web.json_response({"id": "1", "model": "scripted", "choices": [choice], "usage": _USAGE})

        if reply["content"]:
            deltas = [{"content": word} for word in re.findall(r"\S+ ?", reply["content"])]
        else:
            deltas = [{"tool_calls": [{"index": 0, **reply["tool_calls"][0]}]}]
        clock = asyncio.get_running_loop().time
        started = clock()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for count, delta in enumerate(deltas, 1):
            await asyncio.sleep(started + self.seconds * (1 + count / len(deltas)) / 2 - clock())
            await response.write(_event({"choices": [{"delta": delta}]}))
        end = _event({"choices": [{"delta": {}, "finish_reason": finish}]})
        await response.write_eof(end + _event({"choices": [], "usage": _USAGE}) + b"data: [DONE]\n\n")
        return response

    def _reply(self, messages: list[dict[str, Any]]) -> dict[str, Any]:
        """Answers as soon as it has what it needs, and asks for that otherwise."""
        at = max(
            at for at, each in enumerate(messages) if "?" in str(each["content"]) and each["role"] == "user"
        )
        asked, since = messages[at]["content"], messages[at + 1 :]
        order = _ORDER.findall(asked)[-1]
        called = {call["function"]["name"] for each in since for call in each.get("tool_calls") or ()}
        if "cancel" in asked:
            if "cancel_order" in called:
                return {"content": _CARD.format(order=order)}
            return self._script.calling(("cancel_order", {"order_id": order, "reason": "no longer needed"}))
        if "get_order" in called:
            return {"content": _STATUS.format(order=order)}
        return self._script.calling(("get_order", {"order_id": order}))


def _event(data: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()
