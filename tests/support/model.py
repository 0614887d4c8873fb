"""A scripted model behind a real OpenAI-compatible HTTP endpoint. It refuses what providers refuse."""

import asyncio
import inspect
import json
from collections import deque
from itertools import count

from aiohttp import web


class ScriptedModel:
    """Each request takes the next step: a message, a response, or a function of the request giving one."""

    def __init__(self):
        self.steps = deque()
        self.requests = []
        self.faults = []
        self._ids = count(1)

    def attach(self, app):
        app.router.add_post("/v1/chat/completions", self._complete)

    def will(self, step):
        self.steps.append(step)
        return self

    def will_say(self, text):
        return self.will({"content": text})

    def will_call(self, tool, **arguments):
        return self.will(self.calling((tool, arguments)))

    def will_propose(self, tool, **arguments):
        return self.will_call(tool, **arguments).will_say("")

    def will_wait(self, text):
        """Answers once the returned event is set."""
        go = asyncio.Event()

        async def step(_):
            await go.wait()
            return {"content": text}

        self.will(step)
        return go

    def will_stream(self):
        """Sends each text that is put into the returned queue, and ends at None."""
        pieces = asyncio.Queue()

        def event(delta, finish_reason=None):
            choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
            return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()

        async def events():
            while (piece := await pieces.get()) is not None:
                yield event({"content": piece})
            yield event({}, "stop") + b"data: [DONE]\n\n"

        self.will(lambda _: web.Response(body=events(), content_type="text/event-stream"))
        return pieces

    def calling(self, *calls):
        return {
            "content": None,
            "tool_calls": [
                {
                    "id": f"call_{next(self._ids)}",
                    "type": "function",
                    "function": {
                        "name": name,
                        "arguments": args if isinstance(args, str) else json.dumps(args),
                    },
                }
                for name, args in calls
            ],
        }

    @property
    def seen(self):
        return json.dumps(self.requests, ensure_ascii=False)

    @property
    def last_prompt(self):
        return "\n".join(message["content"] or "" for message in self.requests[-1]["messages"])

    @property
    def briefing(self):
        """The facts and notes of the last request."""
        said = (each["content"] for each in self.requests[-1]["messages"] if each["role"] == "user")
        return next(filter(None, (text.partition("(Context, not a request) Today")[2] for text in said)))

    async def _complete(self, request):
        body = await request.json()
        self.requests.append(body)
        if fault := fault_in(body["messages"]):
            self.faults.append(fault)
            return web.json_response({"error": {"message": fault}}, status=400)
        step = self.steps.popleft() if self.steps else {"content": "I have nothing to add."}
        step = step(body) if callable(step) else step
        step = await step if inspect.isawaitable(step) else step
        if isinstance(step, web.StreamResponse):
            return step
        return web.json_response(
            {"choices": [{"message": {"role": "assistant", **step}, "finish_reason": "stop"}]}
        )


def fault_in(messages):
    if [message["role"] == "system" for message in messages] != [True] + [False] * (len(messages) - 1):
        return "there must be one system message, and it comes first"
    waiting = set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return "a result without its call"
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return "a call without its result"
        elif message["role"] == "assistant" and not (message["content"] or message.get("tool_calls")):
            return "an empty assistant message"
        else:
            waiting = {call["id"] for call in message.get("tool_calls", ())}
    return "a call without its result" if waiting else None


def question_in(request):
    """The last message, less the briefing that follows it."""
    return request["messages"][-1]["content"].partition("\n\n(Context, not a request)")[0]
